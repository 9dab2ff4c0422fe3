"""How Private values is trained: from scratch, by self-play alone."""

from typing import Any

from bidzoo.envs import Game
from bidzoo.train.recipes import Recipe


def _by_rules(game: Game[Any]) -> dict[str, Any]:
    losers = game.players - game.options.items
    return {
        # In a crowd a low value wins, and so learns, only while its rivals' bids stray far.
        "spread": 0.4 if losers >= 4 and game.options.payment != "all" else 0.15,
        # Under all-pay the bids circle the equilibrium, and a pull toward their average damps that. Elsewhere
        # the pull would hold back the low values, which seldom win and so learn slowly.
        "kl_coef": 0.01 if game.options.payment == "all" else 0,
        # All bids below the reserve come to the same. A hill that strayed among them would learn nothing.
        "lowest_bid": min(max(game.options.reserve - 1, 0), game.action_count - 1),
    }


RECIPE = Recipe(
    lambda _: {},
    ignored=(),
    settings={
        "layers": (32, 32),
        "critic_layers": (16,),
        "tables": 2048,
        "tables_per_deal": 4,
        "horizon": 30,  # six seats and five items, none of them sold
        "minibatch": 2**16,
        "learning_rate": 0.003,
        "gae_lambda": 1,
        "averaging": 0.001,
        "thinning": 0,
    },
    by_rules=_by_rules,
)
