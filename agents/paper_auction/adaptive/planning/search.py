"""Expectimax over every order of the prizes that are left.

Positions are listed breadth first, each once, with the options in them. Values then flow back through the
options in reverse, since Numba cannot cache a recursive function.
"""

import threading
from typing import Annotated, NamedTuple, Protocol

import numpy as np

from bidzoo.agents.paper_auction.adaptive.habits.forecasts import (
    LEAF,
    LISTED,
    SUBJECT,
    Real,
    foresee,
    foresee_listed,
    leaf_for,
)
from bidzoo.agents.paper_auction.adaptive.habits.sales import (
    LAST_PRICE,
    SALE,
    WON_LAST,
    Setting,
    put_up,
    richest_rival,
)
from bidzoo.agents.paper_auction.adaptive.planning.rollouts import rolled_out
from bidzoo.agents.paper_auction.adaptive.planning.rounds import (
    RIVAL_BID,
    UNDECIDED,
    chief_threats,
    outcome,
    rank,
    settle,
    size_up,
    to_beat,
    weigh,
    withdraw,
    yielding_bid,
)
from bidzoo.envs.engine.jit import compiled, rule
from bidzoo.envs.engine.records import NOBODY, record_type
from bidzoo.support.arrays import Array

SEARCHED_PRIZES = 6
MOST_POSITIONS = 2**14
ABSENT = -2
"""In place of a rival's leaf, when it is out of a tie."""

_TOO_MANY = -1
_OWN_STEPS = 9  # about how many bids are tried across the range of the rivals'
_SCRAMBLE = 0x2545F4914F6CDD1D


class Option(Protocol):
    """One bid on one prize in one position."""

    position: int
    draw: Real  # the chance of this prize, on the first of its options; 0 on the others
    decided: Real  # what its endings that decide the game add to its value
    chances: Annotated[Array, np.float64, 3]  # of the other endings
    children: Annotated[Array, np.int32, 3]


_OPTION = record_type(Option)


class _Tree(NamedTuple):
    sales: Array
    """(room,) The first is the sale in hand. The others are positions: sales that are settled."""
    keys: Array
    """(room,) Each position's hash."""
    places: Array
    """(2 × room,) A hash table of the positions."""
    recalls: bool
    """Whether a habit goes by the last sale, which then tells positions apart."""
    odds: Array
    """(sales, unknown rivals, bids) The champion's chances, in the order in which the sales are met."""
    unanswered: Array
    """(4 × room,) For the sales that `odds` do not reach yet."""


_threads = threading.local()


def working_space() -> tuple[Array, ...]:
    """This thread's own. Fresh pages for each search would cost more than most searches do."""
    if not hasattr(_threads, "space"):
        shapes = ((1, SALE), (1, np.int64), (2, np.int32), (4, _OPTION), (4, SALE))
        _threads.space = tuple(np.empty(size * MOST_POSITIONS, kind) for size, kind in shapes)
    return tuple(_threads.space)


@rule
def _place_of(tree: _Tree, count: int, setting: Setting) -> int:
    """Where position `count` is listed already, or else `count`. Equal keys are taken for equal positions."""
    sale, last = tree.sales[count], len(tree.places) - 1
    key = np.int64(sale.bag) + tree.recalls * ((sale.last_price * 8 + sale.last_winner) << 20)
    for seat in range(setting.players):
        key = (key ^ key >> 29) * _SCRAMBLE
        key = (key ^ key >> 29) + (np.int64(sale.points[seat]) << 10) + sale.tokens[seat]
    slot = ((key ^ key >> 29) * _SCRAMBLE >> 32) & last
    while tree.places[slot] and tree.keys[tree.places[slot]] != key:
        slot = (slot + 1) & last
    if not tree.places[slot]:
        tree.places[slot], tree.keys[count] = count, key
    return int(tree.places[slot])


@rule
def _follow(
    option: Option,
    bid: int,
    now: bool,
    tree: _Tree,
    count: int,
    rivals: Array,
    habits: Array,
    setting: Setting,
) -> int:
    """Fill in a bid, and list the positions that it leads to. Returns how many are listed in all."""
    mine = weigh(rivals, habits, setting, bid)
    first, second = chief_threats(rivals, setting)
    if not bid and mine < 0.1:  # a bid that is meant to lose gets no credit for luck, which spares a branch
        mine = 0.0
    part = 0.0 if second == NOBODY else rivals[second].threat / (rivals[first].threat + rivals[second].threat)
    option.decided = option.draw = 0.0
    for ending in range(3):
        winner = setting.me if ending == 0 else first if ending == 1 else second
        chance = (mine, (1 - mine) * (1 - part), (1 - mine) * part)[ending]
        option.chances[ending] = option.children[ending] = 0
        if winner == NOBODY or not chance:
            continue
        tree.sales[count] = tree.sales[0]
        settle(tree.sales[count], rivals, setting, winner, bid, bid * now)
        share = outcome(tree.sales[count], setting)
        if share == UNDECIDED:
            option.chances[ending], option.children[ending] = chance, _place_of(tree, count, setting)
            count += option.children[ending] == count
        else:
            option.decided += chance * share
    return count


@rule
def _value(option: Option, values: Array) -> float:
    value = option.decided
    for ending in range(3):
        value += option.chances[ending] * values[option.children[ending]]
    return value


@rule
def _search(
    tree: _Tree, count: int, options: Array, values: Array, rivals: Array, habits: Array, setting: Setting
) -> int:
    """Add up the `values` of the listed positions. Returns how many sales are unanswered, or _TOO_MANY."""
    position, listed, sale, met, unanswered = 1, 0, tree.sales[0], 0, 0
    while position < count:
        for place in range(setting.prize_count):
            if not tree.sales[position].bag >> place & 1:
                continue
            if (
                count + 12 >= len(tree.sales)
                or listed + 4 >= len(options)
                or unanswered == len(tree.unanswered)
            ):
                return _TOO_MANY
            tree.sales[0] = tree.sales[position]
            put_up(sale, setting, place)
            met += tree.odds.shape[1] > 0
            if met >= len(tree.odds):
                tree.unanswered[unanswered] = sale
                unanswered += 1
                continue
            size_up(rivals, habits, sale, setting, tree.odds[met])
            usual, high = to_beat(rivals, setting)
            tokens, tried, begin = int(sale.tokens[setting.me]), -1, listed
            for wish in (yielding_bid(usual, high, setting), usual + 1, high + 1, 0 if sale.bag else tokens):
                if min(wish, tokens) > tried:
                    tried, option = min(wish, tokens), options[listed]
                    count = _follow(option, tried, False, tree, count, rivals, habits, setting)
                    option.position, listed = position, listed + 1
            options[begin].draw = 1 / sale.left
        position += 1
    if unanswered:
        return unanswered
    best = 0.0
    for at in range(listed - 1, -1, -1):
        best = max(best, _value(options[at], values))
        if options[at].draw:
            values[options[at].position] += options[at].draw * best
            best = 0.0
    return 0


@rule
def _recalls(habits: Array) -> bool:
    for at in range(len(habits)):
        habit = habits[at]
        if LAST_PRICE in (habit.asks, habit.term, habit.second_term) or habit.asks == WON_LAST:
            return True
    return False


@compiled(SUBJECT)
def bid_values(
    habits: Array,
    now: Array,
    settings: Array,
    leaves: Array,
    rebids: int,
    wanted: Array,
    odds: Array,
    ahead: bool,
    luck: Array,
    space: tuple[Array, ...],
) -> tuple[Array, Array]:
    """My share of the win after each bid, or -1 for a bid that was not worth trying; and further sales.

    If there are any, the values are void: call again with the champion's odds in those sales added.

    Args:
        habits: The model of the rivals.
        now: One sale.
        settings: One setting.
        leaves: For each seat: the leaf that it bids by now, or LEAF to ask the tree, LISTED or ABSENT.
        rebids: How many there have been.
        wanted: Bids to try in any case.
        odds: The champion's, as `_Tree` has them.
        ahead: Whether to search. Rollouts take every rival to bid by the model.
        luck: For the rollouts.
        space: From `working_space`.
    """
    setting, sale, rivals = settings[0], now[0], np.empty(len(leaves), RIVAL_BID)
    for seat in range(setting.players):
        leaf = leaf_for(habits, sale, setting, seat) if leaves[seat] == LEAF else leaves[seat]
        if leaf == ABSENT:
            withdraw(rivals[seat])
        elif leaf == LISTED:
            foresee_listed(rivals[seat], odds[0, setting.columns[seat]], sale.tokens[seat])
        else:
            foresee(rivals[seat], habits, leaf, sale, setting, seat)
    rank(rivals, habits, setting, setting.max_rebids - rebids)
    usual, high = to_beat(rivals, setting)
    tokens, values = int(sale.tokens[setting.me]), np.full(sale.tokens[setting.me] + 1, -1.0)
    lowest, highest = max(2 * usual - high, 0), 2 * high - usual + 3
    for bid in range(lowest, highest + 1, 1 + (highest - lowest) // _OWN_STEPS):
        values[min(bid, tokens)] = 0
    enough = richest_rival(sale, setting, setting.me) + 1
    for bid in (0, yielding_bid(usual, high, setting), usual + 1, high + 1, enough):
        values[min(bid, tokens)] = 0
    for at in range(len(wanted)):
        values[min(wanted[at], tokens)] = 0

    sales, keys, places, options, further = space
    room = MOST_POSITIONS if 3 < sale.left <= SEARCHED_PRIZES else MOST_POSITIONS // 8
    places[: 2 * room] = 0
    tree = _Tree(sales[:room], keys, places[: 2 * room], _recalls(habits), odds, further)
    own, worth, count = np.empty(tokens + 1, _OPTION), np.zeros(room), 1
    tree.sales[0] = sale
    for bid in range(tokens + 1):
        if values[bid] == 0:
            count = _follow(own[bid], bid, True, tree, count, rivals, habits, setting)
    unanswered = _TOO_MANY
    if ahead and sale.left <= SEARCHED_PRIZES:
        unanswered = _search(tree, count, options, worth, rivals, habits, setting)
    if unanswered == _TOO_MANY:
        for position in range(1, count):
            worth[position] = rolled_out(tree.sales, position, rivals, habits, setting, luck, odds[0, :0])
    for bid in range(tokens + 1):
        if values[bid] == 0:
            values[bid] = _value(own[bid], worth)
    return values, further[: max(unanswered, 0)]
