"""From observations to the inputs of a network."""

import dataclasses
import itertools
from fnmatch import fnmatch
from typing import Any, Self

import numpy as np

from bidzoo.agents.networks.perceptron import Network, Weights
from bidzoo.envs import Game
from bidzoo.envs.engine.jit import compiled
from bidzoo.support.arrays import Array
from bidzoo.train.recipes import recipe_for

_LEAST_SPREAD = 0.2  # keeps a rare input from being blown up


@dataclasses.dataclass
class Encoding:
    """The inputs of a `Network`, then centred and scaled, which makes training much quicker."""

    columns: Array
    scale: Array
    offset: Array
    ceiling: Array
    mean: Array
    spread: Array

    def __post_init__(self) -> None:
        # A first compile should not come out of the time allowed for training.
        self.write(np.zeros((0, 0), np.float32), np.zeros(0, np.int64), np.zeros((0, 0), np.float32))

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

    def __len__(self) -> int:
        return len(self.columns)

    def write(self, observations: Array, rows: Array, features: Array) -> None:
        """Encode these rows into `features`."""
        parts = self.columns, self.scale, self.offset, self.ceiling, self.mean, 1 / self.spread
        _encode(observations, rows, features, *parts)

    def to_network(self, named: Weights) -> Network:
        """Fold the centring and scaling into the first layer."""
        layers = list(named.values())
        weights, biases = layers[0]
        weights = weights / self.spread[:, None]
        first = weights, biases - self.mean @ weights
        return Network(self.columns, self.scale, self.offset, self.ceiling, (first, *layers[1:]))

    def layers_of(self, network: Network) -> Weights:
        """The inverse of `to_network`."""
        weights, biases = network.layers[0]
        layers = [(weights * self.spread[:, None], biases + self.mean @ weights), *network.layers[1:]]
        return {str(2 * depth): layer for depth, layer in enumerate(layers)}  # a ReLU lies between each two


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
