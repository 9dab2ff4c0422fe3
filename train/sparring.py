"""An opponent for training alone, which stands for the many simple styles that no heuristic has."""

from typing import Any, ClassVar

from bidzoo.agents import Agent, load_for
from bidzoo.agents.facts import Facts
from bidzoo.agents.heuristics.base import Ranges
from bidzoo.agents.heuristics.paper_auction import Bidder
from bidzoo.envs import Game
from bidzoo.envs.engine.records import Array
from bidzoo.envs.paper_auction_v0 import PaperAuction


class Wildcard(Bidder):
    """Anything from the same bid for every prize to everything on the largest."""

    label = "wildcard"
    parameters: ClassVar[Ranges] = {
        "smallest": (-0.1, 0.6),
        "largest": (0.1, 1),
        "curve": (-1, 1.5),
        "thrift": (-0.5, 1),
    }

    def varied_settings(self, whims: Array) -> Array:
        return super().varied_settings(4 * whims)  # it has no tuned play to stay near

    def wish(self, facts: Facts) -> Array:
        prizes, budget = self.game.options.prizes, max(self.game.options.tokens)
        size = (facts["prize"] - min(prizes)).clip(min=0) / max(max(prizes) - min(prizes), 1)
        smallest, largest = facts.setting("smallest"), facts.setting("largest")
        share = smallest + (largest - smallest) * size ** (2 ** facts.setting("curve"))
        wish: Array = share * (budget + facts.setting("thrift").clip(min=0) * (facts["me.tokens"] - budget))
        return wish


def load_opponent(name: str, game: Game[Any]) -> Agent:
    return (
        Wildcard(game) if name == Wildcard.label and isinstance(game, PaperAuction) else load_for(name, game)
    )
