"""Reads a table: from events to memory, from memory to a model, and from the model to the worth of bids."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.paper_auction.adaptive.champion import champion_bids
from bidzoo.agents.paper_auction.adaptive.habits.forecasts import LEAF, LISTED, check_forecasts
from bidzoo.agents.paper_auction.adaptive.habits.sales import SALE, SETTING, WIDTHS, put_up
from bidzoo.agents.paper_auction.adaptive.learning import (
    learn,
    rebid_habit,
    standing_splits,
    usual_raise,
)
from bidzoo.agents.paper_auction.adaptive.memory import (
    KEPT_GAMES,
    KEPT_RAISES,
    MOST_GAMES,
    MOST_SALES,
    GameNote,
    Memory,
    no_sales,
)
from bidzoo.agents.paper_auction.adaptive.planning.search import ABSENT, bid_values, working_space
from bidzoo.agents.paper_auction.adaptive.trust import surprise_at
from bidzoo.envs import InputError, Position
from bidzoo.envs.engine.records import NOTHING
from bidzoo.envs.paper_auction_v0.options import Options
from bidzoo.envs.paper_auction_v0.rules import PAYMENTS
from bidzoo.support.arrays import Array

STARTLING = 230
"""A bid that is this much more surprising than the rival's last few is learned from before the game ends."""
FIRST_SALES = 8
"""So is each of this many at the start."""
ROLLOUTS = 12
MOST_ASKED = 2**20
"""Of the champion's chances for one decision, which bounds its time under any rules."""


class TableReader:
    """Holds what follows from the rules alone, and serves any number of memories."""

    def __init__(self, champion: Agent) -> None:
        options: Options = champion.game.options
        self.champion, self.options, self._splits = champion, options, standing_splits(options)
        self._luck = np.random.default_rng(0).random((ROLLOUTS, len(options.prizes), 2))
        self._setting = np.zeros(1, SETTING)
        setting = self._setting[0]
        setting.players, setting.max_rebids = options.players, options.max_rebids
        setting.payment = PAYMENTS.index(options.payment)
        setting.stake, setting.prize_count = sum(options.prizes), len(options.prizes)
        setting.budgets[: options.players] = options.tokens
        setting.prizes[: len(options.prizes)] = options.prizes
        setting.widths = [0, 0.5, 1.5, *np.geomspace(2.5, max(*options.tokens, 8), WIDTHS - 3)]

    def inform(self, memory: Memory, event: Mapping[str, Any]) -> None:
        match event["type"]:
            case "start":
                self._next_game(memory)
                view = event.get("view", {})
                if view.get("prize") and not view.get("tie"):
                    memory.on_sale = self.sale_in(memory, view)
            case "prize":
                memory.on_sale = self._sale(memory, event, event["tokens"], event["points"])
            case "bids" if event["round"]:
                self._note_rebids(memory, event["bids"])
            case "bids" if len(memory.on_sale):
                self._note_bids(memory, event["bids"])
            case "tie":
                memory.tied_bid = event["bid"]
            case "sale":
                memory.last_price, memory.last_winner, memory.tied_bid = event["bid"], event["seat"], NOTHING
            case "result":
                note = memory.this_game._replace(share=float(event["shares"][memory.seat]))
                memory.games = [*memory.games, note][-KEPT_GAMES:]
                self._next_game(memory)

    def habits(self, memory: Memory) -> Array:
        if memory.habits is None:
            memory.habits = learn(memory.sales[: memory.studied], self.setting(memory), self._splits)
        return memory.habits

    def setting(self, memory: Memory) -> Array:
        if memory.setting is None:
            memory.setting, memory.habits, prizes = self._setting.copy(), None, self.options.prizes
            setting = memory.setting[0]
            setting.me = memory.seat
            for sale in memory.sales[memory.sales["game"] < memory.game][-len(prizes) :]:
                places = np.flatnonzero(np.equal(prizes, sale.prize))
                setting.bids_before[places], setting.prices_before[places] = (
                    sale.bids[memory.seat],
                    sale.bids.max(),
                )
        return memory.setting

    def bid_values(self, memory: Memory, view: Position, wanted: Array, known: Array) -> Array:
        """The share of the win that each bid promises, or -1 for one that was not tried.

        Rivals bid by the model where they are `known`, and else as the champion.
        """
        setting, habits, seats = self.setting(memory), self.habits(memory), range(self.options.players)
        setting["raises"][0, : len(seats)] = [usual_raise(raises) or 0 for raises in memory.raises]
        now, tie = self.sale_in(memory, view), view.get("tie") or {"seats": seats, "rebids": 0}
        unknown = [seat for seat in seats if seat != memory.seat and not known[seat] and now[0].tokens[seat]]
        leaves = np.full(len(seats), ABSENT)
        for seat in set(tie["seats"]) - {memory.seat}:
            leaves[seat] = LISTED if seat in unknown else LEAF
        for seat in np.flatnonzero(leaves == LEAF) if tie["rebids"] and memory.tied_bid != NOTHING else ():
            if (habit := rebid_habit(memory.raises[seat], memory.tied_bid, setting)) is not None:
                leaves[seat], habits = len(habits), np.concatenate([habits, habit], dtype=habit.dtype)
        setting["columns"] = NOTHING
        setting["columns"][0, unknown] = range(len(unknown))
        odds, ahead = self._odds(now, unknown, tie["seats"], tie["rebids"]), True
        while True:  # each pass gets one prize further, and gives the sales in which it needs the champion
            values, unanswered = bid_values(
                habits, now, setting, leaves, tie["rebids"], wanted, odds, ahead, self._luck, working_space()
            )
            if not len(unanswered):
                return values
            if ahead := odds[0].size * (len(odds) + len(unanswered)) <= MOST_ASKED:
                odds = np.concatenate([odds, self._odds(unanswered, unknown)])

    def _odds(self, sales: Array, seats: list[int], tied: Sequence[int] = (), rebids: int = 0) -> Array:
        """The champion's chances: sales × seats × bids."""
        shape = len(sales), len(seats), self.champion.game.action_count
        if not seats:
            return np.zeros(shape, np.float32)
        each = sales.repeat(len(seats)), np.tile(seats, len(sales))
        return champion_bids(self.champion, *each, tied, rebids).reshape(shape)

    def _next_game(self, memory: Memory) -> None:
        memory.study()
        if len(memory.sales) and memory.sales["game"][-1] == memory.game:
            memory.game = min(memory.game + 1, MOST_GAMES)
        memory.on_sale, memory.this_game, memory.setting = no_sales(), GameNote(), None
        memory.last_price, memory.last_winner, memory.tied_bid = 0, NOTHING, NOTHING

    def sale_in(self, memory: Memory, view: Position) -> Array:
        tokens, points = ([player[name] for player in view["players"]] for name in ("tokens", "points"))
        return self._sale(memory, view, tokens, points)

    def _sale(self, memory: Memory, prizes: Mapping[str, Any], tokens: list[int], points: list[int]) -> Array:
        sales, setting, unplaced = np.zeros(1, SALE), self.setting(memory), list(self.options.prizes)
        sale = sales[0]
        for prize in [*prizes["bag"], prizes["prize"]]:
            if prize not in unplaced:
                raise InputError(
                    f"An event has a {prize} too many for the prizes {list(self.options.prizes)}."
                )
            place = unplaced.index(prize)
            unplaced[place] = 0
            sale.bag |= 1 << place
        put_up(sale, setting[0], place)
        sale.game, sale.last_price, sale.last_winner = memory.game, memory.last_price, memory.last_winner
        sale.tokens[: len(tokens)], sale.points[: len(points)] = tokens, points
        return sales

    def _note_bids(self, memory: Memory, bids: Sequence[int]) -> None:
        sales, memory.on_sale = memory.on_sale, no_sales()
        sale, setting, habits = sales[0], self.setting(memory), self.habits(memory)
        sale.bids[: len(bids)] = bids
        sale.surprise[: len(bids)] = sale.champion_surprise[: len(bids)] = NOTHING
        for seat in range(len(bids)):
            if seat != memory.seat and sale.tokens[seat]:
                sale.surprise[seat] = surprise_at(check_forecasts(habits, sales, setting, seat)[0, 2])
        lately = memory.sales["surprise"][-5:].sum(axis=0) / 5
        memory.add(sales)
        if (
            (sale.surprise - lately).max() > STARTLING
            or memory.studied < FIRST_SALES
            or len(memory.sales) >= MOST_SALES
        ):
            memory.study()

    def _note_rebids(self, memory: Memory, bids: Sequence[int | None]) -> None:
        if memory.tied_bid == NOTHING or not len(memory.sales):
            return
        for seat, bid in enumerate(bids):
            if bid is not None and memory.tied_bid < memory.sales["tokens"][-1, seat]:
                memory.raises[seat] = [*memory.raises[seat], bid - memory.tied_bid][-KEPT_RAISES:]
