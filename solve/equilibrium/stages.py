"""The Paper auction cut into stages, each of which is one grid of token counts.

A stage is the moment before a prize is drawn: what is left in the bag and who has how many points.
Only winners pay, so a seat with no points still has its whole budget and adds no axis to the grid.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidzoo.envs.paper_auction_v0 import PaperAuction
from bidzoo.support.errors import InputError

Ints = NDArray[np.int64]

MAX_STAGES = 20_000
MAX_BYTES = 3_500_000_000


class TooLargeError(InputError):
    """A game that will not fit in memory or in reasonable time."""

    def __init__(self, task: str, reason: str) -> None:
        super().__init__(task, reason)
        self.task, self.reason = task, reason

    def __str__(self) -> str:
        return f"This game is too large to {self.task}: {self.reason}; try fewer players, tokens or prizes."


class Stage(NamedTuple):
    """The bag (sorted), each seat's points, and the most tokens that each seat can hold."""

    bag: tuple[int, ...]
    points: tuple[int, ...]
    budgets: tuple[int, ...]

    @classmethod
    def opening(cls, game: PaperAuction, first_seat: int = 0) -> "Stage":
        """The start of a game, with the table turned so that `first_seat` comes first."""
        budgets = game.options.tokens
        return cls(game.options.prizes, (0,) * game.players, budgets[first_seat:] + budgets[:first_seat])

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(most + 1 if won else 1 for won, most in zip(self.points, self.budgets, strict=True))

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def strides(self) -> list[int]:
        """The cell of the grid is the dot product of these with the seats' tokens."""
        shape = self.shape
        return [math.prod(shape[seat + 1 :]) if won else 0 for seat, won in enumerate(self.points)]

    def tokens(self, cells: Ints) -> Ints:
        """Each seat's tokens in the given cells of the grid, as (cells, seats)."""
        held = np.stack(np.unravel_index(cells, self.shape), axis=1)
        return np.where(np.array(self.points) > 0, held, np.array(self.budgets))

    def draws(self) -> list[tuple[int, float]]:
        """Each prize that can come up, with its chance."""
        return [(prize, count / len(self.bag)) for prize, count in Counter(self.bag).items()]

    def count_left(self, prize: int, kinds: list[int]) -> list[int]:
        """How many of each kind stay in the bag once `prize` is drawn."""
        return [self.bag.count(kind) - (kind == prize) for kind in kinds]

    def after(self, prize: int, winner: int) -> "Stage":
        bag, points = list(self.bag), list(self.points)
        bag.remove(prize)
        points[winner] += prize
        return Stage(tuple(bag), tuple(points), self.budgets)

    def leaders(self) -> int:
        """Once points can change nothing, the seats that lead on them, as bits. Until then, 0."""
        top, second = sorted(self.points, reverse=True)[:2]
        if self.bag and top <= second + sum(self.bag):
            return 0
        return sum(1 << seat for seat, won in enumerate(self.points) if won == top)


class Successors(NamedTuple):
    """Where to find the value of the game once a prize is sold, for each seat that may buy it.

    It is `values[offsets[buyer, column] + strides[buyer] @ tokens]`, unless `leaders[buyer]` is set:
    then the game is decided, and those seats compare their tokens.
    """

    offsets: Ints
    strides: Ints
    leaders: Ints

    @classmethod
    def blank(cls, seats: int, columns: int) -> "Successors":
        return cls(*(np.zeros(shape, np.int64) for shape in ((seats, columns), (seats, seats), seats)))


def open_layers(
    openings: list[Stage], kept_as: Callable[[Stage], Stage | None], task: str
) -> list[list[Stage]]:
    """The stages that are still open, by the number of prizes sold. Refuses `task` if they are too many.

    `kept_as` gives the stage under which a stage is filed, or None if it is decided.
    """
    layers: list[list[Stage]] = []
    reached: Iterable[Stage] = openings
    room = MAX_STAGES
    while True:
        layer = set()
        for kept in filter(None, map(kept_as, reached)):
            layer.add(kept)
            if len(layer) > room:
                size = f"some {rough_positions(openings[0]):.0e} positions"
                raise TooLargeError(task, f"it has {size}, in more than the limit of {MAX_STAGES:,} stages")
        if not layer:
            return layers
        room -= len(layer)
        layers.append(sorted(layer))
        reached = (
            stage.after(prize, seat)
            for stage in layers[-1]
            for prize in set(stage.bag)
            for seat in range(len(stage.points))
        )


def check_size(task: str, positions: int, size: int, work: int, max_work: float) -> None:
    """Refuse a task that needs more than MAX_BYTES of memory, or weighs more than `max_work` bids."""
    if size > MAX_BYTES:
        need = f"need {size / 1e9:,.1f} GB, and the limit is {MAX_BYTES / 1e9} GB"
    elif work > max_work:
        need = f"have {work / 1e9:,.0f} billion bids to weigh, and the limit is {max_work / 1e9:.0f} billion"
    else:
        return
    raise TooLargeError(task, f"its {positions:,} positions {need}")


def number_cells(layers: list[list[Stage]]) -> tuple[dict[Stage, int], int]:
    """Lay the grids end to end: each stage's first cell, and the number of cells."""
    offsets, cells = {}, 0
    for layer in layers:
        for stage in layer:
            offsets[stage] = cells
            cells += stage.size
    return offsets, cells


def count_positions(layers: list[list[Stage]]) -> int:
    """Positions with a prize up and no bid made yet."""
    return sum(stage.size * len(set(stage.bag)) for layer in layers for stage in layer)


def rough_positions(opening: Stage) -> float:
    """An estimate of `count_positions` that lists nothing, for games too large to list."""
    seats, prizes = len(opening.points), len(opening.bag)
    bags = np.ones(1)  # the number of different bags of each size
    for count in Counter(opening.bag).values():
        bags = np.convolve(bags, np.ones(count + 1))
    mean_prize = sum(opening.bag) / math.gcd(*opening.bag) / prizes
    total = 0.0
    for sold in range(prizes):
        scores = min(seats**sold, math.comb(round(sold * mean_prize) + seats - 1, seats - 1))
        grid = math.prod(sorted(budget + 1 for budget in opening.budgets)[::-1][:sold])
        total += float(bags[sold]) * scores * grid * min(prizes - sold, len(set(opening.bag)))
    return total
