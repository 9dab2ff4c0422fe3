"""From observations under any rules to rows of one size, and between their action ids."""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import onnxruntime

from bidzoo.agents.networks.architecture import Ranges
from bidzoo.agents.networks.general import GeneralNetwork, architecture_of
from bidzoo.agents.networks.graph_facts import GraphFacts
from bidzoo.agents.networks.perceptron import Weights
from bidzoo.envs import Game
from bidzoo.support.arrays import Array
from bidzoo.train.league.general.draws import game_at_end


class GeneralEncoding:
    """Has room for the most items of each group, and the most actions of each kind, among `games`."""

    def __init__(self, games: Sequence[Game[Any]], ranges: Ranges) -> None:
        architectures = [architecture_of(game) for game in games]
        groups = [architecture.inputs(GraphFacts(architecture.game))[0] for architecture in architectures]
        self.architecture, self.ranges = type(architectures[0]), ranges
        self.shapes = {name: max(group[name].shape[1:] for group in groups) for name in groups[0]}
        self.sizes = [math.prod(shape) for shape in self.shapes.values()]
        self.sections = np.max([architecture.sections() for architecture in architectures], axis=0).tolist()
        self.seats, self.actions = max(game.players for game in games), sum(self.sections)

    @classmethod
    def for_run(cls, game: Game[Any], drawn: Ranges) -> Self:
        """For a run's own rules, and those that it draws from these ranges, if any."""
        architecture = architecture_of(game)
        met = {name: [*values, *drawn.get(name, ())] for name, values in architecture.spans().items()}
        ranges = {name: (min(values), max(values)) for name, values in met.items() if values}
        return cls([game, game_at_end(game, dict(drawn), 1)] if drawn else [game], ranges)

    def __len__(self) -> int:
        return sum(self.sizes)

    def to_network(self, layers: Weights) -> GeneralNetwork:
        return GeneralNetwork(layers, self.ranges)


class Encoder:
    """Writes one rule set's observations, with the very graph that the trained agent will hold."""

    def __init__(self, encoding: GeneralEncoding, game: Game[Any]) -> None:
        architecture, facts = architecture_of(game), GraphFacts(game)
        groups, allowed = architecture.inputs(facts)
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = settings.inter_op_num_threads = 1
        settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # slow to load
        graph = facts.graph.model({**groups, "allowed": allowed}).SerializeToString()
        self._session = onnxruntime.InferenceSession(graph, settings, ["CPUExecutionProvider"])
        self._starts = np.cumsum([0, *encoding.sizes[:-1]])
        firsts = np.cumsum([0, *encoding.sections[:-1]])
        runs = zip(firsts, architecture.sections(), strict=True)
        self.places = np.concatenate([first + np.arange(length) for first, length in runs])
        """The learner's id for each of the game's actions."""

    def write(self, observations: Array, masks: Array, features: Array, allowed: Array) -> None:
        inputs = {"observation": observations, "action_mask": masks.astype(np.float32)}
        *groups, narrowed = self._session.run(None, inputs)
        features[:] = allowed[:] = 0
        for start, group in zip(self._starts, groups, strict=True):
            features[:, start : start + group[0].size] = group.reshape(len(group), -1)
        allowed[:, self.places] = narrowed
