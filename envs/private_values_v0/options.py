"""The options of Private values."""

from dataclasses import dataclass

import numpy as np

from bidzoo.envs.engine.records import record_type
from bidzoo.envs.game import PayoffOptions, option
from bidzoo.envs.private_values_v0.rules import PAYMENTS, Rules
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.errors import InputError

MAX_TOP = 1_000


@dataclass
class Options(PayoffOptions):
    top: tuple[int, ...] = option(100, f"the highest value, or one a seat, 1 to {MAX_TOP:,}")
    items: int = option(1, "like items that are sold in turn, fewer than there are seats")
    reserve: int = option(0, "the lowest bid that can take an item, 0 to the highest top")
    payment: str = option("first", "the winner pays its bid ('first') or the next ('second'), or 'all' pay")

    def __post_init__(self) -> None:
        super().__post_init__()
        tops = self.top if fields.is_list(self.top) else [self.top] * self.players
        tops = fields.listing(
            tops, f"top (one for each of {self.players} players)", self.players, self.players
        )
        self.top = tuple(fields.whole(top, "top", 1, MAX_TOP) for top in tops)
        self.items = fields.whole(self.items, f"items (for {self.players} players)", 1, self.players - 1)
        self.reserve = fields.whole(self.reserve, "reserve", 0, self.highest_top)
        self.payment = fields.one_of(self.payment, "payment", PAYMENTS)
        if self.payment == "all" and (self.items > 1 or self.reserve):
            raise InputError("payment='all' takes one item and no reserve.")

    @property
    def highest_top(self) -> int:
        """The highest bid, and what rewards and observations are divided by."""
        return max(self.top)

    def compile(self) -> Array:
        compiled = np.zeros(1, record_type(Rules))
        rules = compiled[0]
        rules.stake = self.highest_top
        rules.top[: self.players] = self.top
        rules.items, rules.reserve = self.items, self.reserve
        rules.payment = PAYMENTS.index(self.payment)
        return compiled
