"""A general network's weights, and the ONNX graph that they make under given rules."""

import json
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import onnx
from onnx.numpy_helper import to_array

from bidzoo.agents.networks.architecture import Architecture, Ranges
from bidzoo.agents.networks.graph import BATCH, Graph, Tensor
from bidzoo.agents.networks.graph_facts import GraphFacts
from bidzoo.agents.networks.outputs import CRITIC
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
    """The layers of the architecture's `value`, if it has a critic."""

    @property
    def widths(self) -> tuple[int, ...]:
        return _trunk_widths(self.layers)

    def to_onnx(self, game: Game[Any]) -> onnx.ModelProto:
        architecture, facts = architecture_of(game), GraphFacts(game)
        seen, allowed = architecture.inputs(facts)
        logits = architecture.logits(_Layers(facts.graph, self.layers), seen, architecture.sections())
        masked = logits.reshape(BATCH, game.action_count) + (1 - allowed) * MASKED_LOGIT
        chances = masked.softmax(1) * allowed
        outputs = {"probabilities": chances}
        if self.critic:
            value = architecture.value(_Layers(facts.graph, self.critic, _OF_CRITIC), seen)
            outputs[CRITIC] = value.reshape(BATCH, 1)
        model = facts.graph.model(outputs)
        model.metadata_props.add(
            key=METADATA_KEY, value=json.dumps({"format": FORMAT, "ranges": self.ranges})
        )
        return model

    @classmethod
    def from_onnx(cls, model: onnx.ModelProto, name: str) -> Self | None:
        """The inverse of `to_onnx`, or None for a graph of another kind."""
        notes = [entry.value for entry in model.metadata_props if entry.key == METADATA_KEY]
        if not notes:
            return None
        try:
            note = json.loads(notes[0])
            found, ranges = (
                note["format"],
                {rule: (+low, +high) for rule, (low, high) in note["ranges"].items()},
            )
            layers, critic = _stored_layers(model, ""), _stored_layers(model, _OF_CRITIC)
        except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
            raise _damaged(name) from None
        check_format(found, FORMAT, f"The general network in {name}")
        return cls(layers, ranges, critic)

    def outside(self, game: Game[Any]) -> list[str]:
        """What these rules have that training did not."""
        architecture, strange = architecture_of(game), []
        for rule, values in architecture.spans().items():
            low, high = self.ranges.get(rule, architecture.ranges[rule])
            if beyond := [value for value in values if not low <= value <= high]:
                strange.append(f"{rule} of {beyond[0]:,g} (its range is {low:,g} to {high:,g})")
        return strange + architecture.oddities()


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


def _damaged(name: str) -> InputError:
    return InputError(f"{name} is damaged: its general network cannot be read.")


def _stored_layers(model: onnx.ModelProto, prefix: str) -> Weights:
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    weights, biases = prefix + _WEIGHTS, prefix + _BIASES
    names = [key.removeprefix(weights) for key in stored if key.startswith(weights)]
    return {name: (to_array(stored[weights + name]), to_array(stored[biases + name])) for name in names}


def _trunk_widths(layers: Weights) -> tuple[int, ...]:
    depth = sum(name.startswith("trunk_") for name in layers)
    return tuple(len(layers[f"trunk_{layer}"][1]) for layer in range(depth))


class _Layers:
    def __init__(self, graph: Graph, layers: Weights, prefix: str = "") -> None:
        self._graph, self._layers, self._prefix = graph, layers, prefix
        self.widths: Sequence[int] = _trunk_widths(layers)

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
