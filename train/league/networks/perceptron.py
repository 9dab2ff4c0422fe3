"""A perceptron, for one set of rules."""

import dataclasses
import itertools
import math
from fnmatch import fnmatch
from typing import Any, Self

import numpy as np
import onnx
from torch import Tensor

from bidzoo.agents.networks.hill import Hill
from bidzoo.agents.networks.perceptron import Layer, Network, Weights
from bidzoo.agents.networks.plain_moves import with_plain_moves
from bidzoo.envs import Game, Step
from bidzoo.envs.engine.jit import compiled
from bidzoo.support.arrays import Array
from bidzoo.train.league.config import Config
from bidzoo.train.league.networks.design import Design, Encoder, TorchLayers
from bidzoo.train.recipes import recipe_for

_LEAST_SPREAD = 0.2  # keeps a rare input from being blown up


@dataclasses.dataclass
class Ramps(Encoder):
    """The inputs of a `Network`, then centred and scaled, which makes training much quicker."""

    columns: Array
    """(inputs,), as are all the fields."""
    scale: Array
    offset: Array
    ceiling: Array
    mean: Array
    spread: Array

    def __post_init__(self) -> None:
        # A first compile should not come out of the time allowed for training.
        self._encode(np.zeros((0, 0), np.float32), np.zeros(0, np.int64), np.zeros((0, 0), np.float32))

    @classmethod
    def for_game(cls, game: Game[Any], sample: Array) -> Self:
        """Each fact as it is, and a ramp from 0 to 1 between each two of its knots."""
        recipe = recipe_for(game)
        inputs = []
        for column, element in enumerate(game.elements):
            if not any(fnmatch(element.name, pattern) for pattern in recipe.ignored):
                inputs.append((column, 1.0, 0.0, element.high))
            for pattern, knots in recipe.knots(game).items():
                for low, high in itertools.pairwise(knots if fnmatch(element.name, pattern) else ()):
                    inputs.append((column, element.scale / (high - low), low / (high - low), 1.0))
        columns, scale, offset, ceiling = np.array(inputs, np.float32).T
        return cls._fitted(columns.astype(np.int64), scale, offset, ceiling, sample)

    @classmethod
    def of_network(cls, network: Network, sample: Array) -> Self:
        return cls._fitted(network.columns, network.scale, network.offset, network.ceiling, sample)

    @classmethod
    def _fitted(cls, columns: Array, scale: Array, offset: Array, ceiling: Array, sample: Array) -> Self:
        inputs = np.clip(sample[:, columns] * scale - offset, 0, ceiling)
        spread = np.maximum(inputs.std(axis=0), _LEAST_SPREAD)
        return cls(*map(np.array, (columns, scale, offset, ceiling, inputs.mean(axis=0), spread)))

    def write(self, step: Step, rows: Array, features: Array, allowed: Array) -> None:
        self._encode(step.observation, rows, features)
        allowed[:] = step.action_mask.take(rows, axis=0)

    def _encode(self, observations: Array, rows: Array, features: Array) -> None:
        parts = self.columns, self.scale, self.offset, self.ceiling, self.mean, 1 / self.spread
        _encode(observations, rows, features, *parts)


class Perceptron(Design):
    def __init__(self, config: Config, ramps: Ramps) -> None:
        self.game, self.settings, self.ramps = config.game, config.settings, ramps
        self.inputs, self.seats, self.actions = len(ramps.columns), self.game.players, self.game.action_count

    def encoder(self, game: Game[Any]) -> Encoder:
        return self.ramps

    def actor(self, layers: TorchLayers, features: Tensor) -> Tensor:
        outputs = 1 if self.settings.spread else self.actions
        chosen: Tensor = layers.dense("choices", _trunk(layers, features), outputs, 0.01)
        return chosen

    def critic(self, layers: TorchLayers, features: Tensor) -> Tensor:
        values: Tensor = layers.dense("value", _trunk(layers, features), 1).flatten()
        return values

    def to_onnx(self, actor: Weights, critic: Weights, hill: Hill | None) -> onnx.ModelProto:
        ramps, kind = self.ramps, self.game.result_kind
        valuing = self._folded(critic, kind.unit, kind.zero) if critic else ()
        inputs = ramps.columns, ramps.scale, ramps.offset, ramps.ceiling
        network = Network(*inputs, self._folded(actor), hill, valuing, (kind.low, kind.high))
        model = network.to_onnx(self.game.observation_size)
        return with_plain_moves(model, self.game) if self.settings.plain_moves else model

    def weights_of(self, network: Network) -> tuple[Weights, Weights]:
        kind = self.game.result_kind
        critic = self._unfolded(network.critic, "value", kind.unit, kind.zero) if network.critic else {}
        return self._unfolded(network.layers, "choices"), critic

    def state(self) -> dict[str, Any]:
        return {"encoding": dataclasses.asdict(self.ramps)}

    def _folded(self, named: Weights, unit: float = 1, zero: float = 0) -> tuple[Layer, ...]:
        """The centring and scaling go into the first layer, and the unit of the output into the last."""
        (weights, biases), *hidden, (last, last_biases) = named.values()
        weights = weights / self.ramps.spread[:, None]
        return (
            (weights, biases - self.ramps.mean @ weights),
            *hidden,
            (unit * last, zero + unit * last_biases),
        )

    def _unfolded(self, layers: tuple[Layer, ...], output: str, unit: float = 1, zero: float = 0) -> Weights:
        (weights, biases), *rest = layers
        first = weights * self.ramps.spread[:, None], biases + self.ramps.mean @ weights
        *hidden, (last, last_biases) = first, *rest
        trunk = {f"trunk_{depth}": layer for depth, layer in enumerate(hidden)}
        return trunk | {output: (last / unit, (last_biases - zero) / unit)}


def _trunk(layers: TorchLayers, features: Tensor) -> Tensor:
    for depth, width in enumerate(layers.widths):
        features = layers.dense(f"trunk_{depth}", features, width, math.sqrt(2)).relu_()
    return features


@compiled("the trainer")
def _encode(
    observations: Array,
    rows: Array,
    features: Array,
    columns: Array,
    scale: Array,
    offset: Array,
    ceiling: Array,
    mean: Array,
    gain: Array,
) -> None:
    for index, row in enumerate(rows):
        seen, inputs = observations[row], features[index]
        for place in range(len(columns)):
            inputs[place] = seen[np.uint64(columns[place])]
        for place in range(len(columns)):  # a loop of its own, which the compiler can vectorise
            ramp = min(max(inputs[place] * scale[place] - offset[place], np.float32(0)), ceiling[place])
            inputs[place] = (ramp - mean[place]) * gain[place]
