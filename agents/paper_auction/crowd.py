"""Simple ways to bid in the Paper auction, such as people play.

The numbers in the descriptions are those of the standard rules. Under others they follow the budget and the
prizes. Unlike the heuristics these are not tuned, and they keep their style on the last prize and in a tie
unless they say otherwise.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.facts import Facts, Layout
from bidzoo.envs.paper_auction_v0 import PaperAuction
from bidzoo.support.arrays import Array


class Situation:
    """What a bidder looks at, with an entry for each observation."""

    def __init__(self, game: PaperAuction, facts: Facts) -> None:
        prizes, budget = game.options.prizes, sum(game.options.tokens) / game.players
        self.prize, self.tokens, self.points = (
            facts[name].astype(float) for name in ("prize", "me.tokens", "me.points")
        )
        self.rebids, self.left = facts["rebids"], facts["bag.prizes"].astype(float) + 1
        self.to_come = np.maximum(self.prize + facts["bag.points"], 1)
        self.richest = facts.rivals("{}.tokens").max(axis=0).astype(float)
        self.poorest = facts.rivals("{}.tokens").min(axis=0).astype(float)
        self.lead = self.points - facts.rivals("{}.points").max(axis=0)
        self.needed = np.maximum(sum(prizes) // 2 + 1 - self.points, 1)
        self.share = self.tokens * self.prize / self.to_come
        self.progress = (len(prizes) - self.left) / max(len(prizes) - 1, 1)
        self.unit = budget / len(prizes) / 6
        """One token, under the standard rules."""
        self.size = self.prize * 3 * len(prizes) / sum(prizes)
        """The prize on a scale whose mean is 3, as the standard prizes' is."""
        self.worth = self.size * self.unit
        self.top = self.prize == max(prizes)
        self.big = self.top | (self.size > 3)
        self.round = 5 * max(round(self.unit), 1) if self.unit >= 0.5 else 1
        """The least round number."""


Amount = Array | float


class Chance(NamedTuple):
    """A bid that is drawn evenly from `low` to `high`. A style may mix several."""

    low: Amount
    high: Amount
    weight: float = 1


Wish = Callable[[Situation], Amount | list[Chance]]


def _around(wish: Amount, reach: Amount) -> list[Chance]:
    return [Chance(wish - reach, wish + reach)]


def _now_and_then(rare: Amount, chance: float, usual: Amount) -> list[Chance]:
    return [Chance(rare, rare, chance), Chance(usual, usual, 1 - chance)]


STYLES: dict[str, tuple[str, Wish]] = {
    "half_budget": ("Always bids 15", lambda s: 15 * s.unit),
    "six": ("Always bids 6", lambda s: 6 * s.unit),
    "ten": ("Always bids 10", lambda s: 10 * s.unit),
    "double": ("Bids twice the prize", lambda s: 2 * s.worth),
    "quadruple": ("Bids four times the prize", lambda s: 4 * s.worth),
    "triple_and_one": ("Bids three times the prize, and 1 more", lambda s: 3 * s.worth + s.unit),
    "square": ("Bids the square of the prize", lambda s: s.size * s.worth),
    "third": ("Bids a third of its tokens", lambda s: s.tokens / 3),
    "half": ("Bids half of its tokens", lambda s: s.tokens / 2),
    "even": ("Divides its tokens evenly among the prizes left", lambda s: s.tokens / s.left),
    "fair_share": ("Divides its tokens among the points left", lambda s: s.share + 0.5),
    "twice_the_share": ("Bids twice the prize's share of its tokens", lambda s: 2 * s.share),
    "majority": ("Divides its tokens among the points it needs", lambda s: s.tokens * s.prize / s.needed),
    "jackpot": ("Goes all in on the 5, and else bids 2", lambda s: np.where(s.top, s.tokens, 2 * s.unit)),
    "big_game": ("Goes all in on the 4 and the 5, and else bids nothing", lambda s: s.big * s.tokens),
    "top_two": ("Bids 14 on the 4 and the 5, and else 1", lambda s: np.where(s.big, 14, 1) * s.unit),
    "bargain": ("Bids 9 on the 1, 2 and 3, and else 3", lambda s: np.where(s.big, 3, 9) * s.unit),
    "picky": (
        "Skips the 1 and the 2, and else bids 40% of its tokens",
        lambda s: (s.size >= 3) * s.tokens * 0.4,
    ),
    "fives": (
        "Bids three times the prize, to the nearest 5",
        lambda s: np.floor(3 * s.worth / s.round + 0.5) * s.round,
    ),
    "eleven": ("Bids 1 over a round number: 11 on the 4 and 5, else 6", lambda s: (1 + s.big) * s.round + 1),
    "early": ("Starts at 14, and bids 3 less on each prize", lambda s: (14 - 12 * s.progress) * s.unit),
    "late": ("Starts at 2, and bids 4 more on each prize", lambda s: (2 + 16 * s.progress) * s.unit),
    "closer": (
        "Bids twice the prize, and all in on the last two",
        lambda s: np.where(s.left <= 2, s.tokens, 2 * s.worth),
    ),
    "stubborn": (
        "Bids 2.5 times the prize, and 2 more at each tie",
        lambda s: 2.5 * s.worth + 2 * s.rebids * max(s.unit, 1),
    ),
    "chaser": (
        "Bids twice the prize, but four times when it trails",
        lambda s: np.where(s.lead < 0, 4, 2) * s.worth,
    ),
    "bully": (
        "Outbids the richest rival on the 4 and 5, and else bids the prize",
        lambda s: np.where(s.big, s.richest + 1, s.worth),
    ),
    "coaster": (
        "Bids 3.5 times the prize, but only the prize while it leads",
        lambda s: np.where(s.lead > 0, 1, 3.5) * s.worth,
    ),
    "shadow": (
        "Bids 2 over the prize's share of the richest rival's tokens",
        lambda s: s.richest * s.prize / s.to_come + 2 * s.unit,
    ),
    "squeezer": (
        "Bids three times the prize, but at most 1 over the poorest rival's tokens",
        lambda s: np.minimum(3 * s.worth, s.poorest + 1),
    ),
    "flush": (
        "Bids three times the prize, but twice when a rival is richer",
        lambda s: np.where(s.tokens >= s.richest, 3, 2) * s.worth,
    ),
    "shaky": ("Bids three times the prize, give or take 2", lambda s: _around(3 * s.worth, 2 * s.unit)),
    "dice": ("Bids anything from 1 to 12", lambda s: [Chance(s.unit, 12 * s.unit)]),
    "loose_share": (
        "Bids from one to two times the prize's share of its tokens",
        lambda s: [Chance(s.share, 2 * s.share)],
    ),
    "bluffer": (
        "Bids 2.5 times the prize, but goes all in one time in seven",
        lambda s: _now_and_then(s.tokens, 1 / 7, 2.5 * s.worth),
    ),
    "moody": (
        "Bids twice or four times the prize, by the toss of a coin",
        lambda s: _now_and_then(4 * s.worth, 1 / 2, 2 * s.worth),
    ),
    "careless": ("Bids anything up to half of its tokens", lambda s: [Chance(0, s.tokens / 2)]),
}

HELD_OUT = tuple(STYLES)[2::3]
"""Every third. Nothing is trained or tuned on these, so they show how an agent does against strangers."""


class CrowdBidder(Agent):
    """Follows one style, rounding down, as far as its tokens go."""

    game: PaperAuction
    thread_safe = True

    def __init__(self, game: PaperAuction, style: str) -> None:
        super().__init__(game, f"crowd/{style}")
        self.style, self.meaning = style, STYLES[style][0]
        self._layout = Layout(game)

    def probabilities(self, observations: Array, masks: Array) -> Array:
        self._check_shapes(observations, masks)
        wish = STYLES[self.style][1](Situation(self.game, Facts(self._layout, np.asarray(observations))))
        bids = np.arange(self.game.action_count)
        at_most = np.zeros(np.shape(masks))
        for chance in wish if isinstance(wish, list) else [Chance(wish, wish)]:
            low, high = (np.floor(np.reshape(end, (-1, 1)) + 1e-6) for end in (chance.low, chance.high))
            at_most += chance.weight * np.clip((bids + 1 - low) / (high + 1 - low), 0, 1)
        at_most[bids >= np.count_nonzero(masks, axis=1)[:, None] - 1] = 1
        chances: Array = np.diff(at_most, prepend=0).astype(np.float32)
        return chances


def members(game: PaperAuction) -> dict[str, Agent]:
    return {style: CrowdBidder(game, style) for style in STYLES}
