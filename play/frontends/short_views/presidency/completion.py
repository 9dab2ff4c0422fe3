"""Fills the gaps of a Presidency view."""

import functools
import math
from collections.abc import Mapping
from typing import Any

from bidzoo.envs import InputError, Position
from bidzoo.envs.presidency_v0.board import STATES
from bidzoo.envs.presidency_v0.money import STEP, card_values, read_amount
from bidzoo.envs.presidency_v0.options import Options
from bidzoo.envs.presidency_v0.position.values import read_cards, read_state, read_states
from bidzoo.envs.presidency_v0.state import CATEGORIES, EVENTS
from bidzoo.envs.seats import seat_list
from bidzoo.play.frontends.short_views.base import stated, stated_players
from bidzoo.play.frontends.short_views.presidency.purses import MAX_MONEY, read_purse
from bidzoo.play.frontends.short_views.presidency.trivia import USUAL_ACCURACY, read_skills, split_question
from bidzoo.support import fields

LONGEST_ROW = 5  # whatever the rules say
TURNS_A_STATE = 1.25  # a trained agent against itself takes about so many turns for each state that is sold


class Completion:
    def __init__(self, options: Options, view: Mapping[str, Any], seat: int) -> None:
        self.options, self.seat, seats = options, seat, options.players
        self.view = stated(view, "view")
        if "players" not in self.view:
            raise InputError("view.players is missing: give one entry a seat.")
        self.players = self.view["players"] = stated_players(self.view["players"], seats)
        for other, player in enumerate(self.players):
            if "history" in player:
                player["history"] = stated(player["history"], f"players[{other}].history")
        self.auction: dict[str, Any] = {}
        self.up = None
        if "auction" in self.view:
            self.auction = self.view["auction"] = stated(self.view["auction"], "auction")
            self.up = options.states[read_state(self.auction.get("state"), "auction.state", options)]
        self.phase = fields.one_of(self.auction.get("phase", "bid"), "auction.phase", ("ask", "call", "bid"))
        bids = fields.listing(self.auction.get("bids", [None] * seats), "auction.bids", seats, seats)
        self.bids = {
            other: STEP * read_amount(bid, f"auction.bids[{other}]", 2 * STEP, MAX_MONEY)
            for other, bid in enumerate(bids)
            if bid is not None
        }

    @functools.cached_property
    def owners(self) -> dict[str, int]:
        owners: dict[str, int] = {}
        for other, player in enumerate(self.players):
            field = f"players[{other}].states"
            for state in read_states(player.get("states", []), field, self.options):
                code = self.options.states[state]
                if owners.setdefault(code, other) != other:
                    raise InputError(f"{field} names {code}, which players[{owners[code]}] owns already.")
        return owners

    def completed(self) -> Position:
        view = self.view
        view.pop("last_turn", None)  # no observation holds it, and it is slow to read
        if "turn" not in view:  # never the last, on which a leader bids all that it has
            view["turn"] = min(int(TURNS_A_STATE * len(self.owners)), max(self.options.max_turns - 2, 0))
        view["event"] = fields.one_of(view["event"], "event", EVENTS) if "event" in view else self._event()
        if "initiator" not in view:
            view["initiator"] = self._initiator()
        view["row"] = self._given_row() if "row" in view else self._row()
        self._fill_knowledge()
        self._fill_purses()
        return view

    def _event(self) -> str:
        if self.up not in self.owners:
            return "standard"
        # Any state can be contested, as a Recount of the one that its owner gained last.
        owner = self.owners[self.up]
        kept = [code for code, holder in self.owners.items() if holder == owner and code != self.up]
        self.players[owner]["states"] = [*kept, self.up]
        return "recount"

    def _initiator(self) -> int:
        passed = seat_list(self.auction.get("passed", []), "auction.passed", self.options.players)
        begun = self.bids or passed or self.phase == "call"
        if begun and ("question" in self.auction or self.up in self.owners):
            raise InputError("view.initiator is missing: say who picked the state.")
        if self.bids:
            return min(self.bids, key=self.bids.__getitem__)
        return passed[0] if passed else self.seat

    def _given_row(self) -> list[str]:
        """If it is longer than the rules allow, the state that is up goes first, to be among those seen."""
        row = [self.options.states[state] for state in read_states(self.view["row"], "row", self.options)]
        if len(row) <= self.options.row_size:
            return row
        fields.listing(row, "row", 1, max(self.options.row_size, LONGEST_ROW))
        if owned := [code for code in row if code in self.owners]:
            raise InputError(f"row names {owned[0]}, which is owned.")
        return sorted(row, key=lambda code: code != self.up)

    def _row(self) -> list[str]:
        """The state that is up, and unowned ones of middling size."""
        raid = self.view["event"] in ("october_surprise", "recount")
        if not self.up and not (raid and set(self.owners.values()) - {self.seat}):
            raise InputError("view needs an auction, or a row of states to pick from or to bid on blind.")
        free = [code for code in self.options.states if code not in self.owners and code != self.up]
        free.sort(key=lambda code: STATES[code].votes)
        middle = len(free) // 2
        first = [self.up] if self.up and self.up not in self.owners else []
        return [*first, *free[middle:], *free[:middle]][: self.options.row_size]

    def _fill_knowledge(self) -> None:
        skills = []
        for other, (player, fixed) in enumerate(zip(self.players, self.options.accuracy, strict=True)):
            given, field = player.get("accuracy"), f"players[{other}].accuracy"
            skills.append(fixed or USUAL_ACCURACY if given is None else read_skills(given, field))
            player["accuracy"] = {category: skills[-1][category] for category in CATEGORIES}
        if "question" not in self.auction:
            return
        if not (question := split_question(self.auction["question"])):
            raise fields.wrong(
                "auction.question", "easy or hard, after any category", self.auction["question"]
            )
        category, difficulty = question
        self.auction["question"] = f"{category if category in CATEGORIES else CATEGORIES[0]} {difficulty}"
        if self.phase == "call":
            own = skills[self.seat]
            self.players[self.seat].setdefault(
                "confidence", own.get(category, own[CATEGORIES[0]])[difficulty]
            )

    def _fill_purses(self) -> None:
        for other, player in enumerate(self.players):
            read_purse(player, f"players[{other}]", self.options.cash_cards)
        if "hand" not in self.players[self.seat]:
            raise InputError(
                f"players[{self.seat}] needs a hand or cash, because it is the seat that is asked."
            )
        for other, player in enumerate(self.players):
            bid = self.bids.get(other, 0)
            if "hand" not in player and "cards" not in player:
                player["cards"] = max(len(self.players[self.seat]["hand"]), self._fewest_cards(other, bid))
            elif "hand" not in player and player["cards"] and bid:  # its cards may be larger than ours
                player["cards"] = max(player["cards"], self._fewest_cards(other, bid - self._credits(other)))

    def _fewest_cards(self, seat: int, debt: float) -> int:
        """Those that its history knows of, and enough others to cover the debt."""
        known = []
        if given := self.players[seat].get("history", {}).get("known"):
            counts = read_cards(given, f"players[{seat}].history.known", self.options)
            known = card_values(self.options.cash_cards, counts)
        return len(known) + math.ceil(max(debt - sum(known), 0) / max(self.options.cash_cards))

    def _credits(self, seat: int) -> float:
        bordering = sum(self.owners.get(code) == seat for code in STATES[str(self.up)].neighbours)
        border = min(bordering * self.options.border_credit, self.options.most_border_credit)
        if "question" not in self.auction or seat != self.auction.get("challenger", self.view["initiator"]):
            return border
        return border + self.options.trivia_credit[self.auction["question"].endswith("hard")]
