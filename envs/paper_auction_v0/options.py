"""The Paper auction's options."""

from dataclasses import dataclass

import numpy as np

from bidzoo.envs.engine.records import record_type
from bidzoo.envs.game import CommonOptions, option
from bidzoo.envs.paper_auction_v0.rules import MAX_PRIZES, MAX_REBIDS, PAYMENTS, Rules
from bidzoo.support import fields
from bidzoo.support.arrays import Array

MAX_TOKENS = 1_000
MAX_PRIZE = 100_000


@dataclass
class Options(CommonOptions):
    tokens: tuple[int, ...] = option(30, f"the budget, or one a seat, 0 to {MAX_TOKENS:,}")
    prizes: tuple[int, ...] = option((1, 2, 3, 4, 5), f"1 to {MAX_PRIZES} prizes, each 1 to {MAX_PRIZE:,}")
    max_rebids: int = option(3, f"rebids before a tie goes by lot, 0 to {MAX_REBIDS}")
    history: bool = option(False, "whether the observation holds the first bids on earlier prizes")
    payment: str = option("first", "the winner pays its bid ('first') or the next ('second'), or 'all' pay")
    tie_history: bool = option(False, "whether the observation holds the bids of the present tie")

    observation_only = ("history", "tie_history")

    def __post_init__(self) -> None:
        super().__post_init__()
        budgets = self.tokens if fields.is_list(self.tokens) else [self.tokens] * self.players
        budgets = fields.listing(budgets, "tokens (one budget a seat)", self.players, self.players)
        self.tokens = tuple(fields.whole(budget, "tokens", 0, MAX_TOKENS) for budget in budgets)
        prizes = [self.prizes] if fields.is_number(self.prizes) else self.prizes
        prizes = fields.listing(prizes, "prizes", 1, MAX_PRIZES)
        self.prizes = tuple(sorted(fields.whole(prize, "Each of prizes", 1, MAX_PRIZE) for prize in prizes))
        self.max_rebids = fields.whole(self.max_rebids, "max_rebids", 0, MAX_REBIDS)
        self.history = fields.flag(self.history, "history")
        self.tie_history = fields.flag(self.tie_history, "tie_history")
        self.payment = fields.one_of(self.payment, "payment", PAYMENTS)

    @property
    def values(self) -> list[int]:
        """The different prizes, rising. The engine knows a prize by its place in this list, its kind."""
        return sorted(set(self.prizes))

    def compile(self) -> Array:
        compiled = np.zeros(1, record_type(Rules))
        rules, values = compiled[0], self.values
        rules.stake = sum(self.prizes)
        rules.tokens[: self.players] = self.tokens
        rules.most_tokens = max(*self.tokens, 1)
        rules.max_rebids = self.max_rebids
        rules.payment = PAYMENTS.index(self.payment)
        rules.history, rules.tie_history = self.history, self.tie_history
        rules.prize_count = len(self.prizes)
        rules.prizes[: len(self.prizes)] = [values.index(prize) for prize in self.prizes]
        rules.kind_count = len(values)
        rules.worth[: len(values)] = values
        rules.copies[: len(values)] = [self.prizes.count(value) for value in values]
        return compiled
