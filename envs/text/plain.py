"""The words for a game that has none of its own: its events' fields, and its actions' names."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from bidzoo.envs.game import Event, Game, Position
from bidzoo.envs.text.choices import choice, option
from bidzoo.envs.text.narrator import Json, Narrator

_COMMON = ("start", "end", "result")


class PlainNarrator(Narrator):
    def __init__(self, game: Game[Any], names: Sequence[str], person: int | None) -> None:
        super().__init__(game, names, person)
        self._round = 0

    def prompt(self, view: Position, legal: list[str]) -> Json:
        """Actions such as "play 3" and "play 7" are amounts, so that a typed 3 cannot mean the third."""
        options = [option(action, action[:1].upper() + action[1:]) for action in legal]
        parts = [re.fullmatch(r"(\D+ )(\d{1,6})", action) for action in legal]
        if len({part and part[1] for part in parts}) == 1 and all(parts):
            options = [each | {"amount": int(each["action"].split()[-1])} for each in options]
            options.sort(key=lambda each: each["amount"])
        return choice("move", "Your move", options)

    def hear(self, events: Iterable[Event]) -> None:
        events = list(events)
        own = [event for event in events if event["type"] not in _COMMON]
        is_deal = any(event["type"] == "start" for event in events)
        if own or is_deal:
            self._round += not is_deal
            self.say(None, "The deal" if is_deal else f"Round {self._round}", "turn")
            for event in own:
                self._describe(event)
            self.cut("turn" if is_deal else "result")
        super().hear(events)

    def _describe(self, event: Event) -> None:
        if event["type"] == "moves":
            for move in event["moves"]:
                self.say(move["seat"], f"{self.name(move['seat'])}: {move['action']}")
            return
        seat, kind = event.get("seat"), event["type"]
        facts = [
            f"{'' if name == kind else name.replace('_', ' ')} {self._in_words(value)}".strip()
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
