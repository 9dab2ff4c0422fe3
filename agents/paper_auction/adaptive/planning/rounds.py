"""One sale as the planner sees it: which bids are worth trying, and how each may end.

A rival who wins is taken to do so at one typical price, which keeps the tree of a game small.
"""

from typing import Protocol

from bidzoo.agents.paper_auction.adaptive.habits.forecasts import (
    Forecast,
    Real,
    chance_under,
    foresee,
    foresee_listed,
    leaf_for,
)
from bidzoo.agents.paper_auction.adaptive.habits.sales import OnSale, Setting, best_rival_points
from bidzoo.envs.engine.jit import rule
from bidzoo.envs.engine.records import NOBODY, NOTHING, record_type
from bidzoo.envs.paper_auction_v0.rules import ALL_PAY, SECOND_PRICE
from bidzoo.support.arrays import Array

UNDECIDED = -1.0


class RivalBid(Forecast, Protocol):
    winning_bid: int
    strength: Real  # its chance to beat the other rivals
    threat: Real  # its chance to take the prize from the bid that was last weighed


RIVAL_BID = record_type(RivalBid)


@rule
def size_up(rivals: Array, habits: Array, sale: OnSale, setting: Setting, odds: Array) -> None:
    """Forecast the first bids. `odds` are the champion's, for unknown rivals × bids, or else empty.

    My own entry of `rivals` is a seat that does not bid.
    """
    for seat in range(setting.players):
        if seat == setting.me:
            withdraw(rivals[seat])
        elif len(odds) and setting.columns[seat] != NOTHING:
            foresee_listed(rivals[seat], odds[setting.columns[seat]], sale.tokens[seat])
        else:
            foresee(rivals[seat], habits, leaf_for(habits, sale, setting, seat), sale, setting, seat)
    rank(rivals, habits, setting, setting.max_rebids)


@rule
def withdraw(rival: RivalBid) -> None:
    rival.ceiling = rival.usual = rival.high = -1


@rule
def rank(rivals: Array, habits: Array, setting: Setting, rebids_left: int) -> None:
    for seat in range(setting.players):
        rival = rivals[seat]
        bid, tied = rival.usual + (rival.high - rival.usual + 1) // 3, False
        rival.strength = 1.0 if rival.ceiling >= 0 else 0.0
        for other in range(setting.players if rival.ceiling >= 0 else 0):
            if other != seat and rivals[other].ceiling >= 0:
                under = chance_under(rivals[other], habits, setting, bid)
                rival.strength *= (under + chance_under(rivals[other], habits, setting, bid + 1)) / 2 + 1e-6
                tied |= rivals[other].usual == bid
        rival.winning_bid = min(max(bid + tied * rebids_left * setting.raises[seat], 0), rival.ceiling)


@rule
def to_beat(rivals: Array, setting: Setting) -> tuple[int, int]:
    """The highest of the usual bids, and of the high ones."""
    usual = high = 0
    for seat in range(setting.players):
        usual, high = max(usual, rivals[seat].usual), max(high, rivals[seat].high)
    return usual, high


@rule
def yielding_bid(usual: int, high: int, setting: Setting) -> int:
    """How to lose. At second price a losing bid costs the winner."""
    return max(2 * usual - high - 1, 0) if setting.payment == SECOND_PRICE else 0


@rule
def weigh(rivals: Array, habits: Array, setting: Setting, bid: int) -> float:
    """My chance to take the prize with a bid. Sets the rivals' threats, which make up the rest."""
    all_under = none_over = 1.0
    level = threats = 0.0
    outraised = False
    for seat in range(setting.players):
        rival = rivals[seat]
        under = chance_under(rival, habits, setting, bid)
        not_over = chance_under(rival, habits, setting, bid + 1)
        all_under, none_over = all_under * under, none_over * not_over
        level += (not_over - under) / max(not_over, 1e-9)
        outraised |= setting.raises[seat] > 0 and rival.usual == bid < rival.ceiling
        rival.threat = rival.strength * (1 - under)
        threats += rival.threat
    tie = none_over - all_under
    chance = all_under if outraised or tie <= 0 else all_under + tie / (1 + level * none_over / tie)
    for seat in range(setting.players):
        rivals[seat].threat *= (1 - chance) / max(threats, 1e-30)
    return chance


@rule
def chief_threats(rivals: Array, setting: Setting) -> tuple[int, int]:
    """The two likeliest winners but me. Either is NOBODY if it hardly counts."""
    first = second = NOBODY
    for seat in range(setting.players):
        if rivals[seat].threat > (rivals[first].threat if first != NOBODY else 0):
            first, second = seat, first
        elif rivals[seat].threat > (rivals[second].threat if second != NOBODY else 0):
            second = seat
    return first, (NOBODY if second == NOBODY or rivals[second].threat < rivals[first].threat / 8 else second)


@rule
def settle(sale: OnSale, rivals: Array, setting: Setting, winner: int, my_bid: int, at_least: int) -> None:
    """Hand over the prize, and take the payments. A rival who wins bids `at_least` if it can."""
    bid = my_bid
    if winner != setting.me:
        bid = min(max(rivals[winner].winning_bid, at_least), rivals[winner].ceiling)
    runner_up = 0
    for seat in range(setting.players):
        if seat != winner:
            losing = min(my_bid if seat == setting.me else max(rivals[seat].usual, 0), bid)
            runner_up = max(runner_up, losing)
            if setting.payment == ALL_PAY:
                sale.tokens[seat] -= my_bid if seat == setting.me else losing
    sale.tokens[winner] -= runner_up if setting.payment == SECOND_PRICE else bid
    sale.points[winner] += sale.prize
    sale.last_price, sale.last_winner = bid, winner


@rule
def outcome(sale: OnSale, setting: Setting) -> float:
    """My share of the win after a sale is settled, or UNDECIDED."""
    me, rest = setting.me, sale.to_come - sale.prize
    lead = sale.points[me] - best_rival_points(sale, setting, me)
    if abs(lead) > rest:
        return 1.0 if lead > 0 else 0.0
    if rest:
        return UNDECIDED
    winners = 0
    for seat in range(setting.players):
        if sale.points[seat] == sale.points[me]:
            if sale.tokens[seat] > sale.tokens[me]:
                return 0.0
            winners += sale.tokens[seat] == sale.tokens[me]
    return 1 / winners
