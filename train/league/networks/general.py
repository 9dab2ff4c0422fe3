"""A game's general network, for any rules: rows of one size, whatever the number of seats and actions."""

import math
from typing import Any

import numpy as np
import onnx
from torch import Tensor

from bidzoo.agents.networks.architecture import seated
from bidzoo.agents.networks.compiled import translated
from bidzoo.agents.networks.general import GeneralNetwork, architecture_of
from bidzoo.agents.networks.graph import BATCH
from bidzoo.agents.networks.graph_facts import GraphFacts
from bidzoo.agents.networks.hill import Hill
from bidzoo.agents.networks.perceptron import Weights
from bidzoo.envs import Batch, Game, InputError, Step
from bidzoo.support.arrays import Array
from bidzoo.train.league.config import Config
from bidzoo.train.league.networks.design import Design, Encoder, TorchLayers
from bidzoo.train.recipes.draws import game_at_end


class General(Design):
    """Has room for the most items of each group, and the most actions of each kind, that the run can meet."""

    def __init__(self, config: Config) -> None:
        self.game, drawn = config.game, config.settings.ranges if config.settings.drawn_rules else {}
        games = [self.game, game_at_end(self.game, drawn, 1)] if drawn else [self.game]
        architectures = [architecture_of(game) for game in games]
        met = {name: [*values, *drawn.get(name, ())] for name, values in architectures[0].spans().items()}
        self.ranges = {name: (min(values), max(values)) for name, values in met.items() if values}
        groups = [architecture.inputs(GraphFacts(architecture.game))[0] for architecture in architectures]
        self.architecture = type(architectures[0])
        self.shapes = {name: max(group[name].shape[1:] for group in groups) for name in groups[0]}
        self.sizes = [math.prod(shape) for shape in self.shapes.values()]
        self.sections = np.max([architecture.sections() for architecture in architectures], axis=0).tolist()
        self.inputs, self.actions = sum(self.sizes), sum(self.sections)
        self.seats = max(game.players for game in games)
        # A first compile should not come out of the time allowed for training.
        blank = np.zeros((1, self.inputs), np.float32), np.zeros((1, self.actions), np.int8)
        self.encoder(self.game).write(Batch(self.game, 1).reset(0), np.arange(1), *blank)

    def encoder(self, game: Game[Any]) -> Encoder:
        return _GraphEncoder(self, game)

    def actor(self, layers: TorchLayers, features: Tensor) -> Tensor:
        logits: Tensor = self.architecture.logits(layers, self._groups(features), self.sections)
        return logits.squeeze(1)

    def critic(self, layers: TorchLayers, features: Tensor) -> Tensor:
        """Its layers judge the share of the win, which means the same at a table of any size."""
        seen = self._groups(features)
        rivals, share = seated(seen).sum(1, True), self.architecture.value(layers, seen)
        rewards: Tensor = ((rivals + 1) * share - 1) / rivals
        return rewards.flatten()

    def to_onnx(self, actor: Weights, critic: Weights, hill: Hill | None) -> onnx.ModelProto:
        return GeneralNetwork(actor, self.ranges, critic).to_onnx(self.game)

    def weights_of(self, network: GeneralNetwork) -> tuple[Weights, Weights]:
        return network.layers, network.critic

    def _groups(self, features: Tensor) -> dict[str, Tensor]:
        parts = zip(self.shapes.items(), features.split(self.sizes, 1), strict=True)  # type: ignore[no-untyped-call]
        return {name: part.contiguous().view(len(part), *shape) for (name, shape), part in parts}


class _GraphEncoder(Encoder):
    """Runs the very graph that the trained agent will hold."""

    def __init__(self, design: General, game: Game[Any]) -> None:
        architecture, facts = architecture_of(game), GraphFacts(game)
        groups, allowed = architecture.inputs(facts)
        sizes = [math.prod(group.shape[1:]) for group in groups.values()]
        flat = [group.reshape(BATCH, size) for group, size in zip(groups.values(), sizes, strict=True)]
        row = facts.graph.cat([*flat, allowed], 1)
        program = translated(facts.graph.model({"row": row}), "row", game, row.shape[1])
        if program is None:
            raise InputError(f"The features of {game.title} cannot be compiled under these rules.")
        self._program, self._ends = program, np.cumsum(sizes)
        self._starts = np.cumsum([0, *design.sizes[:-1]])
        firsts = np.cumsum([0, *design.sections[:-1]])
        runs = zip(firsts, architecture.sections(), strict=True)
        self.places = np.concatenate([first + np.arange(length) for first, length in runs])
        """(the game's actions,): the network's id for each."""

    def write(self, step: Step, rows: Array, features: Array, allowed: Array) -> None:
        answers = np.empty((len(rows), self._program.widths[2]), np.float32)
        seen, masks = (part.take(rows, axis=0) for part in step[:2])
        self._program.run(seen, masks, np.arange(len(rows)), answers)
        *groups, narrowed = np.split(answers, self._ends, axis=1)
        features[:] = allowed[:] = 0
        for start, group in zip(self._starts, groups, strict=True):
            features[:, start : start + group.shape[1]] = group
        allowed[:, self.places] = narrowed

    def game_ids(self, actions: Array) -> Array:
        return np.searchsorted(self.places, actions)

    def lesson(self, taught: Array, allowed: Array) -> Array:
        """What the teacher gives to actions that are not allowed goes to the nearest that is."""
        lesson: Array = np.zeros(allowed.shape, np.float32)
        lesson[:, self.places] = taught
        away: Array = np.abs(np.arange(lesson.shape[1]) - (lesson * (1 - allowed)).argmax(axis=1)[:, None])
        nearest = (away + len(away.T) * (allowed == 0)).argmin(axis=1)
        lesson *= allowed
        lesson[np.arange(len(lesson)), nearest] += (1 - lesson.sum(axis=1)).clip(min=0)
        return lesson
