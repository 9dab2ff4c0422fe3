"""Goofspiel's options."""

from dataclasses import dataclass

import numpy as np

from bidzoo.envs.engine.records import MAX_SEATS, record_type
from bidzoo.envs.game import CommonOptions, option
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from goofspiel.rules import MAX_CARDS, Rules


@dataclass
class Options(CommonOptions):
    players: int = option(2, f"seats at the table, 2 to {MAX_SEATS}")
    cards: int = option(13, f"cards in each suit, 1 to {MAX_CARDS}")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.cards = fields.whole(self.cards, "cards", 1, MAX_CARDS)

    @property
    def stake(self) -> int:
        return self.cards * (self.cards + 1) // 2

    def compile(self) -> Array:
        compiled = np.zeros(1, record_type(Rules))
        compiled["cards"], compiled["stake"] = self.cards, self.stake
        return compiled
