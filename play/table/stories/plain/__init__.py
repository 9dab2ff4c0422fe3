"""The story of a game that has none of its own: its text drawing, and its moves by name."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

from bidzoo.envs import Game, Position
from bidzoo.envs.events import Event
from bidzoo.play.table.stories.base import Json, Story, choice, option

_COMMON = ("start", "end", "result")


class PlainStory(Story):
    pages = "bidzoo.play.table.stories.plain/static"

    def __init__(self, game: Game[Any], names: Sequence[str], person: int | None) -> None:
        super().__init__(game, names, person)
        self._round = 0
        self._scored = ""
        self._scores: list[float | None] = []

    def narrate(self, events: Iterable[Event], view: Position) -> list[Json]:
        events, self.view = list(events), view
        own = [event for event in events if event["type"] not in _COMMON]
        is_deal = any(event["type"] == "start" for event in events)
        if own or is_deal:
            self._round += not is_deal
            self.say(None, "The deal" if is_deal else f"Round {self._round}", "turn")
            for event in own:
                self._describe(event)
            self.cut("turn" if is_deal else "result")
        return super().narrate(events, view)

    def _describe(self, event: Event) -> None:
        if event["type"] == "moves":
            for move in event["moves"]:
                self.say(move["seat"], f"{self.name(move['seat'])}: {move['action']}")
            return
        seat, kind = event.get("seat"), event["type"]
        facts = [
            f"{'' if name == kind else name} {self._in_words(value)}".strip().replace(
                "_", " ", name.count("_")
            )
            for name, value in event.items()
            if name not in ("type", "seat") and self._in_words(value)
        ]
        title = kind.replace("_", " ").capitalize() + ("" if seat is None else f" ({self.name(seat)})")
        self.say(seat, f"{title}: {'; '.join(facts)}." if facts else f"{title}.")

    def _in_words(self, value: object) -> str:
        """None stands for what is not told, so a list that holds it, and one entry a seat, is by seat."""
        if not isinstance(value, list):
            return "" if value is None else str(value)
        if None in value and len(value) == len(self.names):
            return ", ".join(f"{self.name(seat)} {own}" for seat, own in enumerate(value) if own is not None)
        return ", ".join(map(str, value))

    def on_result(self, event: Event) -> None:
        has_winners = self.game.result_kind.has_winners
        self._scored, self._scores = (
            ("Score", event["scores"]) if has_winners else ("Payoff", event["payoffs"])
        )
        super().on_result(event)

    def scene(self) -> Json:
        heading = f"After round {self._round}" if self._round else "The deal"
        return {"heading": heading, "text": self.game.draw_text(self.view)}

    def prompt(self, view: Position, legal: list[str]) -> Json:
        """Actions such as "play 3" and "play 7" are amounts, so that a typed 3 cannot mean the third."""
        options = [option(action, action[:1].upper() + action[1:]) for action in legal]
        parts = [re.fullmatch(r"(\D+ )(\d{1,6})", action) for action in legal]
        if len({part and part[1] for part in parts}) == 1 and all(parts):
            options = [each | {"amount": int(each["action"].split()[-1])} for each in options]
            options.sort(key=lambda each: each["amount"])
        return choice("move", "Your move", options)

    def standings(self, view: Position) -> list[tuple[Any, str]]:
        return [
            (-math.inf, f"{self._scored} not shown")
            if score is None
            else (score, f"{self._scored} {score:g}")
            for score in self._scores
        ] or [(0, "")] * len(self.names)
