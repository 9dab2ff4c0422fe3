"""A general network's weights, and the ONNX graph that they make under given rules."""

import json
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import onnx
from onnx.numpy_helper import to_array

from bidzoo.agents.networks.architecture import Architecture, Layers, Ranges
from bidzoo.agents.networks.graph import BATCH, Graph, Tensor
from bidzoo.agents.networks.graph_facts import GraphFacts
from bidzoo.agents.networks.outputs import CRITIC, CRITIC_PREFIX
from bidzoo.agents.networks.perceptron import MASKED_LOGIT, Weights
from bidzoo.envs import Game, InputError
from bidzoo.support.formats import check_format
from bidzoo.support.text import joined

FORMAT = 1
METADATA_KEY = "bidzoo.general"
_WEIGHTS, _BIASES, _OF_CRITIC = "weights.", "biases.", "critic."


class OutsideRangesWarning(UserWarning):
    """An agent is to play under rules unlike any that it was trained on."""


def architecture_of(game: Game[Any]) -> Architecture:
    architecture: Architecture = game.require("architecture", "A network for any rules")(game)
    return architecture


@dataclass(frozen=True)
class GeneralNetwork:
    layers: Weights
    ranges: Ranges
    """Of the rules that it was trained on."""
    critic: Weights = field(default_factory=dict)
    """The layers of its critic, if it has one."""
    fixed: Mapping[str, Any] = field(default_factory=dict)
    """The architecture's `fixed_options` in its run. Until it is first written, those of any game."""

    def to_onnx(self, game: Game[Any]) -> onnx.ModelProto:
        architecture, facts = architecture_of(game), GraphFacts(game)
        seen, allowed = architecture.inputs(facts)
        logits = architecture.logits(_Layers(facts.graph, self.layers), seen, architecture.sections())
        masked = logits.reshape(BATCH, game.action_count) + (1 - allowed) * MASKED_LOGIT
        chances = masked.softmax(1) * allowed
        outputs = {"probabilities": chances}
        if self.critic:
            outputs[CRITIC] = architecture.critic(
                critic_layers(facts.graph, self.critic), self.critic, facts, seen
            )
        model = facts.graph.model(outputs)
        note = {"format": FORMAT, "ranges": self.ranges, "fixed": self._fixed_options(game)}
        model.metadata_props.add(key=METADATA_KEY, value=json.dumps(note))
        return model

    @classmethod
    def from_onnx(cls, model: onnx.ModelProto, name: str) -> Self | None:
        """The inverse of `to_onnx`, or None for a graph of another kind."""
        notes = {entry.key: entry.value for entry in model.metadata_props}
        if METADATA_KEY not in notes:
            return None
        try:
            note = json.loads(notes[METADATA_KEY])
            found = note["format"]
            ranges = {rule: (+low, +high) for rule, (low, high) in note["ranges"].items()}
            # A file from before "fixed" was written has its run's rules in its stamp.
            fixed = dict(note["fixed"] if "fixed" in note else json.loads(notes["bidzoo"])["rules"])
            layers, critic = _stored_layers(model, ""), stored_critic(model)
        except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
            raise _damaged(name) from None
        check_format(found, FORMAT, f"The general network in {name}")
        return cls(layers, ranges, critic, fixed)

    def outside(self, game: Game[Any]) -> list[str]:
        """What these rules have that training did not."""
        architecture, strange = architecture_of(game), []
        for rule, values in architecture.spans().items():
            low, high = self.ranges.get(rule, architecture.ranges[rule])
            if beyond := [value for value in values if not low <= value <= high]:
                strange.append(f"{rule} of {beyond[0]:,g} (its range is {low:,g} to {high:,g})")
        rules, known = game.options.as_json(), self._fixed_options(game)
        return strange + [f"{name}={rules[name]!r}" for name, value in known.items() if rules[name] != value]

    def _fixed_options(self, game: Game[Any]) -> dict[str, Any]:
        rules = game.options.as_json()
        return {name: self.fixed.get(name, rules[name]) for name in architecture_of(game).fixed_options}


def refit(model: onnx.ModelProto, game: Game[Any], name: str) -> onnx.ModelProto | None:
    """A stored general network's graph for other rules, with a warning if they are outside its ranges."""
    network = GeneralNetwork.from_onnx(model, name)
    if network is None:
        return None
    try:
        refitted = network.to_onnx(game)
    except (KeyError, IndexError, TypeError):
        raise _damaged(name) from None
    if strange := network.outside(game):
        message = f"{name} was not trained for {joined(strange, 'or')}, so it may play badly."
        warnings.warn(message, OutsideRangesWarning, stacklevel=2)
    return refitted


def critic_layers(graph: Graph, critic: Weights) -> Layers:
    """Writes the weights into a graph under the names that `stored_critic` looks for."""
    return _Layers(graph, critic, _OF_CRITIC)


def stored_critic(model: onnx.ModelProto) -> Weights:
    """The layers of a general critic, also if `with_critic` gave it to a perceptron. Empty if it has none."""
    return _stored_layers(model, _OF_CRITIC) or _stored_layers(model, CRITIC_PREFIX + _OF_CRITIC)


def _damaged(name: str) -> InputError:
    return InputError(f"{name} is damaged: its general network cannot be read.")


def _stored_layers(model: onnx.ModelProto, prefix: str) -> Weights:
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    weights, biases = prefix + _WEIGHTS, prefix + _BIASES
    names = [key.removeprefix(weights) for key in stored if key.startswith(weights)]
    return {name: (to_array(stored[weights + name]), to_array(stored[biases + name])) for name in names}


def trunk_widths(layers: Weights) -> tuple[int, ...]:
    depth = sum(name.startswith("trunk_") for name in layers)
    return tuple(len(layers[f"trunk_{layer}"][1]) for layer in range(depth))


class _Layers:
    def __init__(self, graph: Graph, layers: Weights, prefix: str = "") -> None:
        self._graph, self._layers, self._prefix = graph, layers, prefix
        self.widths: Sequence[int] = trunk_widths(layers)

    def dense(self, name: str, inputs: Tensor, width: int, gain: float = 1) -> Tensor:
        weights, biases = self._layers[name]
        if (weights.shape, biases.shape) != ((inputs.shape[-1], width), (width,)):
            raise KeyError(name)
        product = inputs @ self._graph.constant(weights, self._prefix + _WEIGHTS + name)
        return product + self._graph.constant(biases, self._prefix + _BIASES + name)

    def cat(self, parts: Sequence[Tensor]) -> Tensor:
        return self._graph.cat(parts, -1)

    def arange(self, count: int) -> Tensor:
        return self._graph.constant(np.arange(count))
