"""What follows a benchmark's games for more than their payoffs."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.playing import Ply
from bidzoo.envs import Batch, Game
from bidzoo.envs.text.transcript import Counts, Transcript
from bidzoo.support.arrays import Array


class Observer:
    """Follows one batch of games at a time. A subclass writes the methods that it needs."""

    needs_probabilities = False
    """Whether `before_step` is called, which makes play a little slower."""

    def begin(self, agents: Sequence[Agent], lineup: Array, seeds: Array, number: int) -> None:
        """Game `number` of a series starts. `lineup` is tables × seats, with 0 for the measured agent."""

    def before_step(self, ply: Ply, actions: Array, probabilities: Array) -> None: ...

    def after_step(self, batch: Batch, rows: Array, actions: Array) -> None: ...

    def read(self, transcripts: dict[int, Transcript]) -> None:
        """Just before `finish`: by table, the games in which language models played."""

    def finish(self, payoffs: Array) -> None:
        """Every game of the batch has ended. `payoffs` is tables × seats."""


class ModelCounts(Observer):
    """How each language model did, by name: its replies, tokens and answers."""

    def __init__(self) -> None:
        self.totals: defaultdict[str, Counts] = defaultdict(Counts)

    def begin(self, agents: Sequence[Agent], lineup: Array, seeds: Array, number: int) -> None:
        self._agents, self._lineup = agents, lineup

    def read(self, transcripts: dict[int, Transcript]) -> None:
        for table, transcript in transcripts.items():
            for seat, counts in transcript.counts.items():
                self.totals[self._agents[self._lineup[table, seat]].name] += counts


class Figures(Observer):
    """The means of the game's own figures, such as revenue."""

    def __init__(self, game: Game[Any]) -> None:
        self.game = game
        self._totals: defaultdict[str, Array] = defaultdict(
            lambda: np.zeros(2)
        )  # a sum, and what it is out of

    def after_step(self, batch: Batch, rows: Array, actions: Array) -> None:
        self._states = batch.states

    def finish(self, payoffs: Array) -> None:
        for name, figure in self.game.figures(self._states).items():
            self._totals[name] += figure.amounts.sum(), figure.out_of.sum()

    def means(self) -> dict[str, float | None]:
        return {
            name: float(total / count) if count else None for name, (total, count) in self._totals.items()
        }
