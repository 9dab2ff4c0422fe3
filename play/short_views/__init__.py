"""Completes a view that holds only what a frontend knows.

The engine would deal the gaps at random. Here each gets a fixed, ordinary value, so that one request always
has the same probabilities, and the exported module (`js/`) can give them too. Anything that is
malformed is left for the engine to refuse, or refused with the engine's own readers.
"""

import functools
import itertools
import math
from collections.abc import Mapping
from typing import Any

from bidzoo.envs import Game, InputError, Position
from bidzoo.envs.presidency_v0 import Presidency
from bidzoo.envs.presidency_v0.board import STATES
from bidzoo.envs.presidency_v0.campaign import SKILL_PAIRS
from bidzoo.envs.presidency_v0.money import STEP, read_amount
from bidzoo.envs.presidency_v0.options import Options, read_accuracy
from bidzoo.envs.presidency_v0.position.values import read_state, read_states
from bidzoo.envs.presidency_v0.state import CATEGORIES, DIFFICULTIES, EVENTS, QUESTIONS
from bidzoo.envs.seats import seat_list
from bidzoo.support import fields

# The work of paying grows with cards × debt, so a request gets lower limits than the engine has.
MAX_CARDS = 1_000
MAX_MONEY = 10_000
TURNS_A_STATE = 1.25  # a trained agent against itself takes about so many turns for each state that is sold
USUAL_ACCURACY = {
    category: dict(zip(DIFFICULTIES, pair, strict=True))
    for category, pair in zip(CATEGORIES, SKILL_PAIRS, strict=True)
}


def complete(game: Game[Any], view: Mapping[str, Any], seat: int) -> Position:
    """`view`, with all that `seat` observes filled in."""
    if isinstance(game, Presidency):
        return _Campaign(game.options, view, seat).completed()
    if "prize" not in view:
        raise InputError("view.prize is missing: say which prize is up.")
    paper: Position = {"prize": None} | _stated(view, "view")  # a null prize means that the game is over
    if "players" in paper:
        paper["players"] = _stated_players(paper["players"], game.players)
    if "tie" in paper:
        paper["tie"] = _stated(paper["tie"], "tie")
    if isinstance(paper.get("history"), list):
        paper["history"] = [_stated(sale, f"history[{at}]") for at, sale in enumerate(paper["history"])]
    return paper


def _stated(value: object, field: str) -> dict[str, Any]:
    """A copy of a mapping without its nulls, which many serialisers write for what is not known."""
    if not isinstance(value, Mapping):
        raise fields.wrong(field, "a mapping of names to values", value)
    return {name: entry for name, entry in value.items() if entry is not None}


def _stated_players(players: object, seats: int) -> list[dict[str, Any]]:
    listed = fields.listing(players, "players", seats, seats)
    return [_stated(player, f"players[{seat}]") for seat, player in enumerate(listed)]


class _Campaign:
    def __init__(self, options: Options, view: Mapping[str, Any], seat: int) -> None:
        self.options, self.seat, seats = options, seat, options.players
        self.view = _stated(view, "view")
        if "players" not in self.view:
            raise InputError("view.players is missing: give one entry a seat.")
        self.players = self.view["players"] = _stated_players(self.view["players"], seats)
        self.auction: dict[str, Any] = {}
        self.up = None
        if "auction" in self.view:
            self.auction = self.view["auction"] = _stated(self.view["auction"], "auction")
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
        return {
            self.options.states[state]: other
            for other, player in enumerate(self.players)
            for state in read_states(player.get("states", []), f"players[{other}].states", self.options)
        }

    def completed(self) -> Position:
        view = self.view
        view.pop("last_turn", None)  # no agent observes it, and it is slow to read
        if "turn" not in view:
            view["turn"] = min(int(TURNS_A_STATE * len(self.owners)), self.options.max_turns - 1)
        if "event" not in view:
            view["event"] = self._event()
        if "initiator" not in view:
            view["initiator"] = self._initiator()
        if "row" not in view:
            view["row"] = self._row()
        self._fill_purses()
        self._fill_knowledge()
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

    def _row(self) -> list[str]:
        """The state that is up, and unowned ones of middling size."""
        raid = fields.one_of(self.view["event"], "event", EVENTS) in ("october_surprise", "recount")
        if not self.up and not (raid and set(self.owners.values()) - {self.seat}):
            raise InputError("view needs an auction, or a row of states to pick from or to bid on blind.")
        free = [code for code in self.options.states if code not in self.owners and code != self.up]
        free.sort(key=lambda code: STATES[code].votes)
        middle = len(free) // 2
        first = [self.up] if self.up and self.up not in self.owners else []
        return [*first, *free[middle:], *free[:middle]][: self.options.row_size]

    def _fill_purses(self) -> None:
        for other, player in enumerate(self.players):
            field = f"players[{other}]"
            if "cash" in player:
                if "hand" in player:
                    raise InputError(f"{field} has both hand and cash; give one.")
                cash = fields.number(player.pop("cash"), f"{field}.cash", 0, MAX_MONEY)
                player["hand"] = self._as_cards(cash)
            fields.listing(player.get("hand", []), f"{field}.hand", 0, MAX_CARDS)
            fields.whole(player.get("cards", 0), f"{field}.cards", 0, MAX_CARDS)
        if "hand" not in self.players[self.seat]:
            raise InputError(
                f"players[{self.seat}] needs a hand or cash, because it is the seat that is asked."
            )
        for other, player in enumerate(self.players):
            if "hand" not in player and "cards" not in player:
                fewest = math.ceil(self.bids.get(other, 0) / max(self.options.cash_cards))
                player["cards"] = max(len(self.players[self.seat]["hand"]), fewest)

    def _as_cards(self, cash: float) -> list[float]:
        """One of each card in turn, largest first, as far as they fit."""
        values, hand = sorted(self.options.cash_cards, reverse=True), []
        for value in itertools.cycle(values):
            if cash < values[-1]:
                break
            if value <= cash:
                hand.append(value)
                cash -= value
        return hand

    def _fill_knowledge(self) -> None:
        for player, fixed in zip(self.players, self.options.accuracy, strict=True):
            player.setdefault("accuracy", fixed or USUAL_ACCURACY)
        if "question" not in self.auction:
            return
        question = fields.one_of(self.auction["question"], "auction.question", (*QUESTIONS, *DIFFICULTIES))
        self.auction["question"] = f"{CATEGORIES[0]} {question}" if question in DIFFICULTIES else question
        own = self.players[self.seat]
        if self.phase == "call" and "confidence" not in own:
            category, difficulty = self.auction["question"].split()
            accuracy = read_accuracy(own["accuracy"], f"players[{self.seat}].accuracy")
            own["confidence"] = accuracy[category][difficulty]
