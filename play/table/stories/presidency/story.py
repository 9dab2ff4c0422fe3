"""Presidency's scenes and narration."""

from collections.abc import Sequence
from typing import Any

from bidzoo.envs import Game, Position
from bidzoo.envs.presidency_v0 import narration
from bidzoo.envs.presidency_v0.board import STATES
from bidzoo.envs.replay import Move
from bidzoo.play.table.stories.base import Json, Story, amount_of, frame, line
from bidzoo.play.table.stories.presidency import prompts, review
from bidzoo.play.table.stories.presidency.payments import Receipt, cards, lot_name, lot_votes, money, stakes

_EVENT_NOTES = {
    "standard": "",
    "october_surprise": "A rival's largest state goes up for auction, and its owner is paid.",
    "recount": "A rival's latest state goes up for auction, and its owner is paid.",
    "super_tuesday": "The whole row goes to the highest blind bid. No trivia, no credits.",
    "debate": "Hard questions for all. The last one standing takes the state for free.",
}


class PresidencyStory(Story):
    def __init__(self, game: Game[Any], names: Sequence[str], person: int | None) -> None:
        super().__init__(game, names, person)
        self._turns: list[review.Ended] = []
        self._ladder: list[Json] = []  # this turn's bids and passes, in order
        self._outcome: Json | None = None  # the latest turn's

    @staticmethod
    def board(options: Any) -> Json:
        states = {
            code: {"name": state.name, "votes": state.votes, "borders": sorted(state.neighbours)}
            for code, state in STATES.items()
            if code in options.states
        }
        return {
            "title": "Presidency",
            "states": states,
            "majority": options.majority,
            "votes": options.total_votes,
        }

    def opening(self, view: Position) -> Json:
        told = [line(view["initiator"], _heading(view), "turn")]
        if note := _EVENT_NOTES[view["event"]]:
            told.append(line(None, note))
        return frame(self._scene(view), told, "result" if note else "turn")

    def tell(self, before: Position, move: Move, after: Position) -> list[Json]:
        if "answered" in after:
            return []
        ended = after["turn"] != before["turn"]
        turn = after["last_turn"] if ended else after["auction"]
        told = self._proceedings(before, move, turn)
        if not ended:
            return [
                frame(
                    self._scene(after),
                    told,
                    "move" if before.get("auction", {}).get("phase") == "bid" else "turn",
                )
            ]
        frames = [frame(self._settled(before, after, told), told, "result")]
        self._ladder = []
        return frames if narration.is_over(after) else [*frames, self.opening(after)]

    def prompt(self, view: Position, legal: list[str]) -> Json:
        assert self.person is not None
        return prompts.prompt(self, view, legal, self.person)

    def review(self, view: Position, winners: list[int]) -> Json:
        return review.review(self, self._turns, view, winners)

    def _proceedings(self, before: Position, move: Move, turn: Position) -> list[Json]:
        """What a move showed the table. `turn` is the auction after it, or the turn that it ended."""
        name = self.names[move.seat]
        if before["event"] == "super_tuesday":
            bids = turn.get("bids", [None] * len(self.names))
            return [self._bid(seat, bid) for seat, bid in enumerate(bids)]
        if "auction" not in before:
            state = STATES[turn["state"]]
            return [line(move.seat, f"{name} put up {state.name}, {state.votes} votes.")]
        if before["auction"]["phase"] == "bid":
            return [self._bid(move.seat, None if move.action == "pass" else amount_of(move.action))]
        if before["event"] == "debate":
            return self._debate(turn["answers"])
        credit = f"a credit of {money(stakes(turn['question'])[0])}"
        right = turn.get("phase") == "bid"
        if before["auction"]["phase"] == "call":
            return self._calls(turn, credit if right else None)
        category, difficulty = turn["question"].split()
        kind = f"{'an' if difficulty == 'easy' else 'a'} {difficulty} {category} question"
        if right:
            return [line(move.seat, f"{name} got {kind} right: {credit}.")]
        closed = " It had two choices, so nobody may challenge." if turn["binary"] else ""
        return [line(move.seat, f"{name} missed {kind}.{closed}")]

    def _bid(self, seat: int, bid: float | None) -> Json:
        self._ladder = [*self._ladder, {"seat": seat, "bid": bid}]
        return line(seat, f"{self.names[seat]} {'passed' if bid is None else f'bid {money(bid)}'}.")

    def _calls(self, turn: Position, credit: str | None) -> list[Json]:
        if "challenger" not in turn:
            return [line(None, "Nobody challenged.")]
        seat, told = turn["challenger"], []
        if turn["callers"][1:]:
            first = self.object_name(seat)
            told.append(line(None, f"{self.listed(turn['callers'])} called, and the lot fell to {first}."))
        if credit:
            return [*told, line(seat, f"{self.names[seat]} challenged and got it right: {credit}.")]
        penalty = f"{money(stakes(turn['question'])[1])} penalty"
        paid = f"paid {self.object_name(turn['payee'])} {cards(turn['paid'])} for the {penalty}"
        return [*told, line(seat, f"{self.names[seat]} challenged, missed, and {paid}.")]

    def _debate(self, answers: list[list[bool]]) -> list[Json]:
        told = []
        for index in range(max(map(len, answers))):
            given = zip(self.names, answers, strict=True)
            marks = [f"{name} {'right' if own[index] else 'wrong'}" for name, own in given if own[index:]]
            told.append(line(None, f"Round {index + 1}: {', '.join(marks)}."))
        return told

    def _settled(self, before: Position, after: Position, told: list[Json]) -> Json:
        """The scene at the end of a turn. How it ended is added to `told`."""
        turn = after["last_turn"]
        winner, lot, receipt = turn["winner"], lot_name(turn["states"]), None
        if winner is None:
            missed = "question" in turn and "passed" not in turn
            title = f"{lot}: no sale"
            text = f"{self.names[turn['initiator']]} drew a card instead." if missed else "Nobody bid."
        elif turn["event"] == "debate":
            title, text = f"{self.names[winner]} won {lot}", "The debate's winner pays nothing."
        else:
            receipt = Receipt.of(before, turn)
            kept = turn["states"][0] in before["players"][winner]["states"]
            tied = turn["bids"].count(receipt.bid) > 1
            title = f"{self.names[winner]} {'kept' if kept else 'won'} {lot}{' by lot' if tied else ''}"
            text = f"{receipt.sum_in_words()}. Paid {self._payee(turn)} {receipt.cards_in_words()}."
        told.append(line(winner, f"{title}. {text}", "result"))
        self._turns.append(review.Ended(turn, self._ladder, receipt, self.attended))
        self._outcome = {"seat": winner, "title": title, "text": text, "payee": self._payee(turn)}
        self._outcome["receipt"] = receipt and receipt.as_json()
        players = [
            self._player(before, seat) | self._holdings(player)
            for seat, player in enumerate(after["players"])
        ]
        return self._scene(before) | {"players": players, "settled": True}

    def _payee(self, turn: Position) -> str:
        return "the bank" if turn["payee"] is None else self.object_name(turn["payee"])

    def _scene(self, view: Position) -> Json:
        if "auction" in view:
            lot = [view["auction"]["state"]]
        else:
            lot = view["row"] if view["event"] == "super_tuesday" else []
        return {
            "heading": _heading(view),
            "event": view["event"],
            "note": _EVENT_NOTES[view["event"]],
            "initiator": view["initiator"],
            "row": view["row"],
            "offers": [] if lot else narration.offers(view),
            "lot": lot,
            "lot_votes": lot_votes(lot),
            "players": [self._player(view, seat) for seat in range(len(self.names))],
            "ladder": self._ladder,
            "outcome": self._outcome,
            "settled": False,
        }

    def _player(self, view: Position, seat: int) -> Json:
        has_credits = "auction" in view and view["event"] != "debate"
        trivia, border = narration.credits(view, seat) if has_credits else (0, 0)
        own = [step["bid"] for step in self._ladder if step["seat"] == seat]
        bidding = {"bid": max(filter(None, own), default=None), "passed": None in own}
        return self._holdings(view["players"][seat]) | bidding | {"trivia": trivia, "border": border}

    @staticmethod
    def _holdings(player: Position) -> Json:
        hand = player.get("hand")
        return {
            "votes": narration.votes(player),
            "states": player["states"],
            "hand": hand,
            "cards": player["cards"] if hand is None else len(hand),
            "accuracy": player["accuracy"],
        }


def _heading(view: Position) -> str:
    return f"Turn {view['turn'] + 1} · {narration.EVENT_TITLES[view['event']]}"
