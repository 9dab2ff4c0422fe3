"""Paper auction positions to and from observations, by the names of their elements."""

from typing import NamedTuple

import numpy as np

from bidzoo.envs.paper_auction_v0 import PaperAuction
from bidzoo.envs.seats import relative_names
from bidzoo.solve.equilibrium.stages import Ints, Stage
from bidzoo.support.arrays import Array
from bidzoo.support.errors import InputError


class Positions(NamedTuple):
    """One row a position. The observer is seat 0, and the others follow clockwise."""

    prize: Ints  # 0 once the game is over
    bag: Ints  # how many are left of each kind of prize, rising
    on_offer: Ints  # the points of the prize and the bag together
    tokens: Ints
    points: Ints
    bidders: Ints  # the seats still bidding for this prize, as bits
    rebids: Ints
    may_bid: Array  # False if id 0 is all that the observer has, as when it is not asked

    def take(self, rows: Ints) -> "Positions":
        return Positions(*(fact[rows] for fact in self))


class Columns(NamedTuple):
    """Where facts stand in an observation (for each seat, from the observer on), and what divides each."""

    scales: Array
    tokens: Ints
    points: Ints
    bidding: Ints
    rebids: int


class Codec:
    def __init__(self, game: PaperAuction) -> None:
        self.kinds = game.options.values
        self._max_rebids = game.options.max_rebids
        self._column = {name: column for column, name in enumerate(game.observation_names)}
        self._bag = [self._column[f"bag.holds_{kind}"] for kind in self.kinds]
        tokens, points, bidding = (
            np.array([self._column[f"{seat}.{fact}"] for seat in relative_names(game.players)])
            for fact in ("tokens", "points", "bidding")
        )
        scales = np.array([element.scale for element in game.elements], np.float32)
        self.columns = Columns(scales, tokens, points, bidding, self._column["rebids"])

    def read(self, observations: Array, masks: Array) -> Positions:
        """Compiled code checks no index, so whatever the input, no fact comes out beyond its range."""
        seen, columns = np.asarray(observations, np.float32), self.columns
        if not 0 <= seen.min(initial=0) <= seen.max(initial=0) <= 1:
            raise InputError("Observations of the Paper auction must be numbers from 0 to 1.")
        whole = np.rint(seen * columns.scales).astype(np.int64)
        prize, bag = whole[:, self._column["prize"]].copy(), whole.take(self._bag, axis=1)
        bidders = whole.take(columns.bidding, axis=1) @ (1 << np.arange(len(columns.bidding)))
        return Positions(
            prize=prize,
            bag=bag,
            on_offer=prize + bag @ self.kinds,
            tokens=np.minimum(whole.take(columns.tokens, axis=1), np.shape(masks)[1] - 1),
            points=whole.take(columns.points, axis=1),
            bidders=bidders,
            rebids=np.minimum(whole[:, columns.rebids], self._max_rebids),
            may_bid=np.asarray(masks)[:, 1:2].any(axis=1) & np.isin(prize, self.kinds) & (bidders & 1 == 1),
        )

    def write_prizes(self, stage: Stage, prize: int) -> Array:
        """An observation that holds the prize and the bag, and 0 for all else."""
        seen = np.zeros_like(self.columns.scales)
        facts = {
            "prize": prize,
            f"prize.is_{prize}": 1,
            "bag.points": sum(stage.bag) - prize,
            "bag.prizes": len(stage.bag) - 1,
        }
        seen[[self._column[name] for name in facts]] = list(facts.values())
        seen[self._bag] = stage.count_left(prize, self.kinds)
        seen /= self.columns.scales
        return seen

    def openings(self, stage: Stage, prize: int) -> Array:
        """What each seat sees at the start of a game, with `prize` up."""
        seats, columns = len(stage.budgets), self.columns
        seen = np.tile(self.write_prizes(stage, prize), (seats, 1))
        held = np.array([np.roll(stage.budgets, -seat) for seat in range(seats)])
        seen[:, columns.tokens], seen[:, columns.bidding] = held / columns.scales[columns.tokens], 1
        return seen

    def bag_of(self, positions: Positions, row: int) -> list[int]:
        return list(np.repeat(self.kinds, positions.bag[row]).tolist())
