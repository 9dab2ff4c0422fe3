"""How the Paper auction is trained."""

from typing import Any, ClassVar

import numpy as np

from bidzoo.agents.facts import Facts
from bidzoo.agents.heuristics.base import Ranges
from bidzoo.agents.paper_auction.heuristics import Bidder
from bidzoo.envs import Game, Position
from bidzoo.support.arrays import Array
from bidzoo.train.recipes import Knots, Recipe, Variety
from bidzoo.train.recipes.dice import Dice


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


def _draw_rules(game: Game[Any], dice: Dice) -> dict[str, Any]:
    own, rng, players = game.options, dice.rng, dice.whole("players")
    budget, kind = dice.whole("tokens", max(own.tokens)), rng.random()
    if (kept := dice.keeps()) and players == own.players:
        tokens = [round(dice.within("tokens", budget * share / max(*own.tokens, 1))) for share in own.tokens]
    elif kept or kind < 0.5:
        tokens = [budget] * players
    elif kind < 0.8:  # budgets far apart settle most games before they begin
        tokens = [round(dice.within("tokens", budget * rng.normal(1, 0.1))) for _ in range(players)]
    else:
        tokens = [dice.whole("tokens") for _ in range(players)]
    prizes = list(own.prizes)
    if not dice.keeps(prize_count=[len(prizes)], prize=prizes):
        prizes = [dice.whole("prize") for _ in range(dice.whole("prize_count"))]
    rebids = dice.whole("max_rebids", own.max_rebids)
    return {"players": players, "tokens": tokens, "prizes": prizes, "max_rebids": rebids}


def _draw_position(game: Game[Any], rng: np.random.Generator) -> Position:
    prizes = rng.permutation(game.options.prizes).tolist()
    sold = int(rng.integers(len(prizes)))
    points = np.bincount(rng.integers(game.players, size=sold), prizes[:sold], game.players)
    players = [
        {"tokens": int(rng.integers(budget + 1)), "points": int(won)}
        for budget, won in zip(game.options.tokens, points, strict=True)
    ]
    return {"prize": prizes[sold], "bag": prizes[sold + 1 :], "players": players}


_GENERAL = {
    "drawn_rules": 1,
    "drawn_positions": 0.5,
    "layers": (96, 64),
    "critic_layers": (96, 64),
    "minibatch": 1024,
    "learning_rate": 0.003,
    "averaging": 0.2,
    "entropy": 0.08,
    "final_entropy": 0.01,
    "kl_coef": 0,
    "exploiter_tables": 0,
}
RECIPE = Recipe(
    _knots,
    ignored=(),
    settings={"entropy": 0.03, "averaging": 0.15},
    sparring=(Wildcard,),
    variety=Variety(_draw_rules, _draw_position, _GENERAL),
)
