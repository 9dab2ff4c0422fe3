"""The story of a game that has none of its own: its text drawing, and its moves by name."""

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
        self._scores: list[int] = []

    def narrate(self, events: Iterable[Event], view: Position) -> list[Json]:
        events, self.view = list(events), view
        if own := [event for event in events if event["type"] not in _COMMON]:
            self._round += 1
            self.say(None, f"Round {self._round}", "turn")
            for event in own:
                self._describe(event)
            self.cut("result")
        elif events and not self._round and events[-1]["type"] == "start":
            self.say(None, "The deal", "turn")
            self.cut("turn")
        return super().narrate(events, view)

    def _describe(self, event: Event) -> None:
        if event["type"] == "moves":
            for move in event["moves"]:
                self.say(move["seat"], f"{self.name(move['seat'])}: {move['action']}")
        else:
            facts = ", ".join(
                f"{name} {value}" for name, value in event.items() if name not in ("type", "seat")
            )
            seat = event.get("seat")
            self.say(seat, f"{'' if seat is None else f'{self.name(seat)}: '}{event['type']} ({facts})")

    def on_result(self, event: Event) -> None:
        self._scores = event["scores"]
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
        return [(score, f"Score {score}") for score in self._scores] or [(0, "")] * len(self.names)
