"""Presidency's plainly right raises. Every truth here is a tensor of 0 and 1, so `*` is "and"."""

from typing import NamedTuple

import numpy as np

from bidzoo.agents.networks.graph import Tensor
from bidzoo.agents.networks.graph_facts import GraphFacts
from bidzoo.envs.presidency_v0.money import STEP


class _Endings(NamedTuple):
    """What the lot's sale would decide. Equal votes decide nothing here, since the rivals' cash is hidden."""

    i_take_and_win: Tensor
    i_take_and_lose: Tensor
    rival_takes_and_i_lose: Tensor  # one row for each rival


def narrow(facts: GraphFacts) -> Tensor:
    """No pass where a raise is free, wins, or stops a loss. To win, only the highest bid is left."""
    options = facts.game.options
    passing, others, bids = facts.mask.split([1, options.first_bid - 1, options.bid_steps], 0)
    steps = np.arange(options.bid_steps)[:, None]
    endings = _endings(facts)

    credits = facts["me.trivia_credit"] + facts["me.border_credit"]
    covered = bids * (facts["lowest_bid"] + STEP * steps <= credits)
    free = covered.amax(0, keepdim=True) * (1 - facts["me.owns_lot"])
    # While no bid stands, a lot that would end the game in my loss may yet stay unsold.
    fatal = endings.i_take_and_lose * (1 - facts.rivals("{}.leading").amax(0, keepdim=True))
    due = free.maximum(_last_chance(facts, endings.rival_takes_and_i_lose)) * (1 - fatal)
    must_bid = due.maximum(endings.i_take_and_win) * bids.amax(0, keepdim=True)

    # Money is worth nothing after a win, and an outbid player pays nothing, so no lower bid can do better.
    ranks = bids * (steps + 1)
    lower = ranks < ranks.amax(0, keepdim=True)
    return facts.graph.cat([passing * (1 - must_bid), others, bids * (1 - endings.i_take_and_win * lower)], 0)


def _endings(facts: GraphFacts) -> _Endings:
    lot, owns, majority = facts["lot.votes"], facts.seats("{}.owns_lot"), facts.game.options.majority
    without = facts.seats("{}.votes") - lot * owns
    mine, theirs = without[:1], without[1:]
    best = theirs.amax(0, keepdim=True)
    board_is_sold = lot.eq(facts["unowned.votes"]) * (1 - owns.amax(0, keepdim=True))
    ends = (without + lot >= majority).maximum(board_is_sold.maximum(facts["turns_left"].eq(1)))
    return _Endings(
        i_take_and_win=ends[:1] * (mine + lot > best),
        i_take_and_lose=ends[:1] * (mine + lot < best),
        rival_takes_and_i_lose=ends[1:] * (mine < best.maximum(theirs + lot)),
    )


def _last_chance(facts: GraphFacts, deadly: Tensor) -> Tensor:
    """Whether a rival may take the lot and end the game. Others might stop it too, but a pass is for good."""
    most_cash: Tensor = facts.rivals("{}.cards") * max(facts.game.options.cash_cards)
    most_power = most_cash + facts.rivals("{}.trivia_credit") + facts.rivals("{}.border_credit")
    may_raise = (1 - facts.rivals("{}.passed")) * (most_power >= facts["lowest_bid"])
    may_take = may_raise.maximum(facts.rivals("{}.leading"))
    stopped = (facts.rivals("{}.leading") * (1 - deadly)).amax(0, keepdim=True)  # as the bids stand
    return (may_take * deadly).amax(0, keepdim=True) * (1 - stopped)
