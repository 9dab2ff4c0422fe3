"""Presidency's narration."""

from collections.abc import Sequence
from typing import Any

from bidzoo.envs.events import Event
from bidzoo.envs.game import Game, Position
from bidzoo.envs.presidency_v0.board import STATES
from bidzoo.envs.presidency_v0.text.payments import Receipt, lot_name, money
from bidzoo.envs.presidency_v0.text.prompts import prompt
from bidzoo.envs.presidency_v0.text.rules import rules_of
from bidzoo.envs.presidency_v0.text.situation import situation
from bidzoo.envs.presidency_v0.text.subjects import kind_in_words, subject_of
from bidzoo.envs.presidency_v0.text.turns import EVENT_NOTES, Holding, TurnRecord
from bidzoo.envs.text.narrator import Json, Narrator, Rules


class PresidencyNarrator(Narrator):
    tie_break = ("votes", "cash")

    def __init__(self, game: Game[Any], names: Sequence[str], person: int | None) -> None:
        super().__init__(game, names, person)
        self._held = [Holding() for _ in names]
        self._turns: list[TurnRecord] = []
        self._outcome: Json | None = None  # the latest turn's

    @property
    def _turn(self) -> TurnRecord:
        return self._turns[-1]

    def rules(self) -> Rules:
        return rules_of(self.game.options, bool(self.quizzed))

    def situation(self, view: Position) -> list[str]:
        return list(situation(self, view))

    def prompt(self, view: Position, legal: list[str]) -> Json:
        assert self.person is not None
        return prompt(self, view, legal, self.person)

    def spelled(self, action: str) -> str:
        if not action.startswith("ask "):
            return action
        return f"ask {subject_of(action, self.labels)} {action.split()[-1]}"

    def why_it_ended(self, end: Event) -> str:
        majority = self.game.options.majority
        if end["why"] == "majority":
            return f"A majority is {majority} votes, and the winner has {max(h.votes for h in self._held)}."
        cause = "Every state is owned" if end["why"] == "board" else "The last turn was played"
        return f"{cause} and nobody has {majority} votes, so the most votes win."

    def on_start(self, event: Event) -> None:
        if view := event.get("view"):
            self._held = [Holding.of(player) for player in view["players"]]
            self._turns.append(TurnRecord.of(view))
            self.cut("turn")

    def on_deal(self, event: Event) -> None:
        self._held[event["seat"]] = Holding([], event["cards"], event.get("hand"))

    def on_turn(self, event: Event) -> None:
        self._turns.append(TurnRecord(event))
        self.say(event["seat"], self._turn.heading, "turn")
        if note := EVENT_NOTES.get(event["event"]):
            self.say(None, note)

    def on_draw(self, event: Event) -> None:
        seat, value = event["seat"], event.get("value")
        self._held[seat].take([value])
        drew = f"{self.name(seat)} drew a {'' if value is None else f'{money(value)} '}card"
        if event["why"] == "turn":
            self.say(seat, f"{drew}.")
            self.cut("result" if self._turn.event in EVENT_NOTES else "turn")
        else:
            self.say(seat, f"{drew} instead.")
            self.cut("turn")

    def on_pick(self, event: Event) -> None:
        seat, state = event["seat"], STATES[event["state"]]
        self._turn.lot = [state.code]
        self.say(seat, f"{self.name(seat)} put up {state.name}, {state.votes} votes.")
        self.cut("turn")

    def on_answer(self, event: Event) -> None:
        seat, kind = event["seat"], kind_in_words(event["question"], self.labels)
        self._turn.answers.append(event)
        tried = f"{self.name(seat)} {'challenged' if event['challenge'] else f'chose {kind}'}"
        if event["right"]:  # the auction follows
            credit = f"a credit of {money(event['credit'])}" if event["credit"] else "no credit"
            self.say(seat, f"{tried} and got it right: {credit}.")
        else:
            closed = " It had two choices, so nobody may challenge." * event["binary"]
            self.say(seat, f"{tried} and missed.{closed}")
            self.cut("turn")

    def on_calls(self, event: Event) -> None:
        if event["challenger"] is None:
            self.say(None, "Nobody challenged.")
        elif event["callers"][1:]:
            first = self.object_name(event["challenger"])
            self.say(None, f"{self.listed(event['callers'])} called, and the lot fell to {first}.")

    def on_auction(self, event: Event) -> None:
        self._turn.credits = dict(
            enumerate(zip(event["trivia_credits"], event["border_credits"], strict=True))
        )
        self.cut("turn")

    def on_bid(self, event: Event) -> None:
        self._climb(event, f"bid {money(event['amount'])}")

    def on_pass(self, event: Event) -> None:
        seat = event["seat"]
        if not event.get("forced"):
            return self._climb(event, "passed")
        means = f"{money(sum(self._held[seat].hand or []))} in cash"
        if credits := sum(self._turn.credits.get(seat, ())):
            means += f" and {money(credits)} in credits"
        return self._climb(event, f"had to pass: {means} did not cover the lowest bid")

    def _climb(self, event: Event, deed: str) -> None:
        self._turn.ladder.append({"seat": event["seat"], "bid": event.get("amount")})
        self.say(event["seat"], f"{self.name(event['seat'])} {deed}.")
        if not event["blind"]:
            self.cut("move")

    def on_debate(self, event: Event) -> None:
        given = {seat: right for seat, right in enumerate(event["answers"]) if right is not None}
        self._turn.answers += [
            {"seat": seat, "right": right, "challenge": False} for seat, right in given.items()
        ]
        marks = ", ".join(
            f"{self.name(seat)} {'right' if right else 'wrong'}" for seat, right in given.items()
        )
        left = f"Still in: {self.listed(event['left'], inside=True)}."
        if event["round"] == 1:
            self.say(None, f"The subject was {subject_of(event['question'], self.labels)}.")
        self.say(None, f"Round {event['round']}: {marks}. {left if any(given.values()) else 'All stay in.'}")
        self.cut("result")

    def on_sale(self, event: Event) -> None:
        seat, lot = event["seat"], event["lot"]
        self._turn.sale = event
        if event["owner"] != seat:
            for held in self._held:
                held.states = [code for code in held.states if code not in event["states"]]
            self._held[seat].states += self._turn.lot
        if event["how"] == "debate":  # any other sale is told with its payment
            level = f"{self.listed(lot)} were still in, so they drew lots. " if lot else ""
            self._settle(seat, self._sale_title(event), f"{level}The debate's winner pays nothing.")

    def _sale_title(self, sale: Event) -> str:
        verb = "kept" if sale["owner"] == sale["seat"] else "won"
        return f"{self.name(sale['seat'])} {verb} {lot_name(sale['states'])}{' by lot' * bool(sale['lot'])}"

    def on_payment(self, event: Event) -> None:
        seat, payee, sale = event["seat"], event["to"], self._turn.sale
        self._held[seat].give(event["paid"])
        if payee is not None:
            self._held[payee].take(event["paid"])
        receipt, to = Receipt.of(sale, event), "the bank" if payee is None else self.object_name(payee)
        title = self._sale_title(sale) if sale else f"{self.name(seat)} lost a challenge"
        self._turn.receipt = receipt if sale else None
        text = f"{receipt.sum_in_words()}. Paid {to} {receipt.cards_in_words()}."
        self._settle(seat, title, text, payee=to, receipt=receipt.as_json())

    def on_unsold(self, event: Event) -> None:
        title = f"{lot_name(event['states'])}: no sale"
        text = "Nobody bid." if event["why"] == "passed" else "Nobody answered rightly."
        if self._turn.settled:  # the penalty stays on show
            self.say(None, f"{title}. {text}", "result")
        else:
            self._settle(None, title, text)

    def _settle(self, seat: int | None, title: str, text: str, **payment: Any) -> None:
        self._turn.settled, self._turn.attended = True, self.attended
        self._outcome = {"seat": seat, "title": title, "text": text, "receipt": None} | payment
        self.say(seat, f"{title}. {text}", "result")
        self.cut("result")
