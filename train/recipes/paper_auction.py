"""How the Paper auction is trained."""

from typing import Any, ClassVar

import numpy as np

from bidzoo.agents.facts import Facts
from bidzoo.agents.heuristics.base import Ranges
from bidzoo.agents.heuristics.paper_auction import Bidder
from bidzoo.envs import Game
from bidzoo.support.arrays import Array
from bidzoo.train.recipes import Knots, Recipe


class Wildcard(Bidder):
    """Stands for the many simple styles that no heuristic has: from one bid for all to all on the largest."""

    label = "wildcard"
    parameters: ClassVar[Ranges] = {
        "smallest": (-0.1, 0.6),
        "largest": (0.1, 1),
        "curve": (-1, 1.5),
        "thrift": (-0.5, 1),
    }

    def varied_settings(self, noise: Array) -> Array:
        return super().varied_settings(4 * noise)  # it has no tuned play to stay near

    def wish(self, facts: Facts) -> Array:
        prizes, budget = self.game.options.prizes, max(self.game.options.tokens)
        size = (facts["prize"] - min(prizes)).clip(min=0) / max(max(prizes) - min(prizes), 1)
        smallest, largest = facts.setting("smallest"), facts.setting("largest")
        share = smallest + (largest - smallest) * size ** (2 ** facts.setting("curve"))
        wish: Array = share * (budget + facts.setting("thrift").clip(min=0) * (facts["me.tokens"] - budget))
        return wish


def _every_unit(most: int, ranges: int) -> list[float]:
    return list(np.linspace(0, most, min(most, ranges) + 1))


def _knots(game: Game[Any]) -> Knots:
    # One token or point more than a rival decides a game, so the network must see them exactly.
    points = sum(game.options.prizes)
    tokens = _every_unit(max(game.options.tokens), 30)
    return {
        "*.tokens": tokens,
        "me.points": _every_unit(points * 2 // 3, 10),
        "rival*.points": _every_unit(points * 2 // 3, 10),
    }


RECIPE = Recipe(_knots, ignored=(), settings={}, sparring=(Wildcard,))
