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
from bidzoo.support.intervals import standard_errors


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

    def end_rotation(self) -> None:
        """Every series so far has been played from every seat."""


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
    """The game's own figures, such as revenue. Their intervals are over series, whose games are alike."""

    def __init__(self, game: Game[Any]) -> None:
        self.game = game
        self._unsummed: defaultdict[str, list[tuple[Array, Array, Array]]] = defaultdict(list)
        self._moments: defaultdict[str, Array] = defaultdict(lambda: np.zeros((3, 3)))
        """Sums over series of the products of 1, its amount, and what that is out of."""

    def begin(self, agents: Sequence[Agent], lineup: Array, seeds: Array, number: int) -> None:
        if not number:
            self._first_seeds = seeds

    def after_step(self, batch: Batch, rows: Array, actions: Array) -> None:
        self._states = batch.states

    def finish(self, payoffs: Array) -> None:
        for name, figure in self.game.figures(self._states).items():
            self._unsummed[name].append((self._first_seeds, figure.amounts, figure.out_of))

    def end_rotation(self) -> None:
        for name, batches in self._unsummed.items():
            seeds, *by_game = map(np.concatenate, zip(*batches, strict=True))
            distinct, series = np.unique(seeds, return_inverse=True)
            sums = np.array([np.ones(len(distinct)), *(np.bincount(series, each) for each in by_game)])
            self._moments[name] += sums @ sums.T
        self._unsummed.clear()

    def means(self) -> dict[str, float | None]:
        return {
            name: float(own[0, 1] / own[0, 2]) if own[0, 2] else None for name, own in self._moments.items()
        }

    def with_intervals(self) -> dict[str, float | None]:
        """`means`, each with its NAME_low and NAME_high. One series gives no interval."""
        figures: dict[str, float | None] = {}
        for name, mean in self.means().items():
            (count, _, out_of), low, high = self._moments[name][0], None, None
            if mean is not None and count > 1:
                residual = np.array([0, 1, -mean])  # the delta method, for a ratio of sums
                squares = max(residual @ self._moments[name] @ residual, 0) * count / (count - 1)
                reach = float(standard_errors(count) * squares**0.5 / out_of)
                low, high = mean - reach, mean + reach
            figures |= {name: mean, f"{name}_low": low, f"{name}_high": high}
        return figures
