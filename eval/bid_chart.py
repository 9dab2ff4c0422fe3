"""A picture of how an agent bids, by what is at stake, with the known equilibrium beside it."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from bidzoo.agents.base import Agent, short_name
from bidzoo.agents.facts import Facts, Layout
from bidzoo.agents.playing import Ply
from bidzoo.envs import Game, InputError
from bidzoo.eval.observers import Observer
from bidzoo.support.arrays import Array
from bidzoo.support.text import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_PANELS_A_ROW = 3
_MOST_MARKERS = 20


class BidChart(Observer, ABC):
    """Adds up the measured agent's probabilities. It serves a game in which action k is a bid of k."""

    needs_probabilities = True
    axis: ClassVar[str]
    """What the bids are drawn by."""

    def __init__(self, game: Game[Any]) -> None:
        self.game, self._layout = game, Layout(game)
        self._known = self.equilibrium()
        self._bids: defaultdict[str, defaultdict[int, Array]] = defaultdict(
            lambda: defaultdict(lambda: np.zeros((2, game.action_count)))
        )
        """By panel and stake, (2, actions): the summed probabilities of the agent, and of the equilibrium."""

    @abstractmethod
    def stakes(self, facts: Facts) -> Array:
        """(decisions,): the whole number on the axis."""

    @abstractmethod
    def panels(self, facts: Facts, seats: Array) -> dict[str, Array]:
        """By title, in order: which of the decisions belong in each panel."""

    def equilibrium(self) -> Agent | None:
        return None

    def begin(self, agents: Sequence[Agent], lineup: Array, seeds: Array, number: int) -> None:
        self._name, self._lineup = short_name(agents[0]), lineup

    def before_step(self, ply: Ply, actions: Array, probabilities: Array) -> None:
        if not len(own := np.flatnonzero(self._lineup[ply.rows, ply.seats] == 0)):
            return
        seen, masks = ply.seen(own)
        known = self._known.probabilities(seen, masks) if self._known else np.zeros(masks.shape)
        chances, facts = np.stack([probabilities[own], known], axis=1), Facts(self._layout, seen)
        stakes = self.stakes(facts).astype(int)
        for title, inside in self.panels(facts, ply.seats[own]).items():
            by_stake = self._bids[title]
            for stake in np.unique(stakes[inside]).tolist():
                by_stake[stake] += chances[inside & (stakes == stake)].sum(axis=0)

    def draw(self) -> "Figure":
        from matplotlib.figure import Figure  # here, because Matplotlib is slow to import

        panels = {title: by_stake for title, by_stake in self._bids.items() if by_stake}
        columns, rows = min(len(panels), _PANELS_A_ROW), -(-len(panels) // _PANELS_A_ROW)
        figure = Figure((2.6 + 3.8 * columns, 0.9 + 3.8 * rows), dpi=110, layout="constrained")
        for place, (title, by_stake) in enumerate(panels.items(), 1):
            axes = figure.add_subplot(rows, columns, place, sharey=figure.axes[0] if figure.axes else None)
            self._draw_panel(axes, by_stake)
            axes.set(title=title, xlabel=self.axis, ylabel="Bid")
        figure.legend(
            *figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False
        )
        heading = f"{printable(self._name)}: {self.game.title}, {self.game.players} players"
        figure.suptitle(heading, parse_math=False, wrap=True)
        return figure

    def _draw_panel(self, axes: "Axes", by_stake: dict[int, Array]) -> None:
        stakes, bids = sorted(by_stake), np.arange(self.game.action_count)
        summed = np.array([by_stake[stake] for stake in stakes])
        own, known = np.moveaxis(summed / summed[:, :1].sum(axis=2, keepdims=True), 1, 0)
        low, high = ((own.cumsum(axis=1) >= part).argmax(axis=1) for part in (0.1, 0.9))
        if few := len(stakes) <= _MOST_MARKERS:
            axes.vlines(stakes, low, high, linewidth=12, alpha=0.25, label="the middle 80% of its bids")
            axes.set_xticks(stakes)
        else:
            axes.fill_between(stakes, low, high, alpha=0.25, linewidth=0, label="the middle 80% of its bids")
        axes.plot(stakes, own @ bids, marker="o" if few else "", label="its mean bid")
        if self._known:
            axes.plot(stakes, known @ bids, "k--", linewidth=1, label="the equilibrium")
        axes.update_datalim([(stakes[0], 0)])
        axes.spines[["top", "right"]].set_visible(False)


def chart_for(game: Game[Any]) -> BidChart:
    kind = getattr(game.part("style"), "bid_chart", None)
    if kind is None:
        raise InputError(f"--picture draws sealed bids, and {game.id} has no such picture.")
    chart: BidChart = kind(game)
    return chart
