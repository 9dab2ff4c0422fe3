"""What the champion would bid in a rival's place. All that it needs there is public."""

from collections.abc import Sequence

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.envs.engine import sets
from bidzoo.support.arrays import Array


def champion_bids(
    champion: Agent, sales: Array, seats: Array, tied: Sequence[int] = (), rebids: int = 0
) -> Array:
    """Its chances, sales × bids, with one of `seats` for each sale. In a tie only the `tied` bid."""
    game, rows = champion.game, np.arange(len(sales))
    count = len(game.options.prizes)
    states = game.deal(0).repeat(len(sales))
    states["tokens"], states["points"], states["sold"] = (
        sales["tokens"],
        sales["points"],
        count - sales["left"],
    )
    states["seat"], states["rebids"] = seats, rebids
    states["bidders"] = sum(1 << seat for seat in tied) or sets.first(game.players)
    bag_last = np.argsort(sales["bag"][:, None] >> np.arange(count) & 1, axis=1)
    states["order"][:, :count] = game.rules["prizes"][0, bag_last]
    states["order"][rows, states["sold"]] = np.searchsorted(game.options.values, sales["prize"])
    seen = np.empty((len(sales), game.observation_size), np.float32)
    masks = np.empty((len(sales), game.action_count), np.int8)
    game.kernels.look_many(states, game.rules, rows, seats, seen, masks)
    return champion.probabilities(seen, masks)
