"""The worth of a position that has too many prizes left to search: the best of a few simple plans."""

import math

from bidzoo.agents.paper_auction.adaptive.habits.sales import OnSale, Setting, best_rival_points, put_up
from bidzoo.agents.paper_auction.adaptive.planning.rounds import (
    outcome,
    settle,
    size_up,
    to_beat,
    weigh,
    yielding_bid,
)
from bidzoo.envs.engine.jit import rule
from bidzoo.support.arrays import Array

AIMS = (0.45, 0.75, 1.1, 1.6)
"""A plan spreads its tokens over this many fair shares of the points to come, and buys what that affords."""


@rule
def rolled_out(
    sales: Array, start: int, rivals: Array, habits: Array, setting: Setting, luck: Array, no_odds: Array
) -> float:
    """`sales[0]` is overwritten. `luck` is rollouts × prizes × 2, the same for all that are compared."""
    best = 0.0
    for aim in AIMS:
        total = 0.0
        for rollout in range(len(luck)):
            sales[0] = sales[start]
            total += _play_out(
                sales[0], rivals, habits, setting, luck[rollout], no_odds, aim / setting.players
            )
        best = max(best, total / len(luck))
    return best


@rule
def _play_out(
    sale: OnSale, rivals: Array, habits: Array, setting: Setting, luck: Array, no_odds: Array, aim: float
) -> float:
    me = int(setting.me)
    while sale.bag:
        drawn = -1
        for place in range(setting.prize_count):
            if sale.bag >> place & 1 and (drawn < 0 or luck[place, 0] < luck[drawn, 0]):
                drawn = place
        put_up(sale, setting, drawn)
        size_up(rivals, habits, sale, setting, no_odds)
        usual, high = to_beat(rivals, setting)
        limit = int(sale.tokens[me] * sale.prize / max(aim * sale.to_come, sale.prize))
        bid = min(high + 1 if limit > usual else yielding_bid(usual, high, setting), limit)
        winner, ticket = me, luck[drawn, 1] - weigh(rivals, habits, setting, bid)
        for seat in range(setting.players):
            if ticket > 0 and rivals[seat].threat > 0:
                winner, ticket = seat, ticket - rivals[seat].threat
        settle(sale, rivals, setting, winner, bid, bid)
    # So few rollouts say little by wins alone, so the margin counts too.
    margin = (sale.points[me] - best_rival_points(sale, setting, me)) * setting.prize_count / setting.stake
    return (outcome(sale, setting) + 2 / (1 + math.exp(-2 * margin))) / 3
