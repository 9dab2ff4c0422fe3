"""The story of a game that has none of its own: its text drawing, beside its narrator's words."""

import functools
import math
from collections.abc import Sequence
from typing import Any

from bidzoo.envs import Game, Position
from bidzoo.envs.events import Event
from bidzoo.envs.text import Narrator
from bidzoo.play.table.stories.base import Json, Story, section


@functools.cache
def plain_story(narrator: type[Narrator]) -> type[Story]:
    return type("PlainStory", (narrator, _PlainScenes), {})


class _PlainScenes(Story):
    pages = "bidzoo.play.table.stories.plain/static"

    def __init__(self, game: Game[Any], names: Sequence[str], person: int | None) -> None:
        super().__init__(game, names, person)
        self._last_heading = self._turn = self._scored = ""
        self._results: list[Json] = []
        self._scores: list[float | None] = []

    def say(self, seat: int | None, text: str, kind: str = "move") -> None:
        super().say(seat, text, kind)
        if kind == "turn":
            self._last_heading = f"After {text[:1].lower()}{text[1:]}" if self._last_heading else text
            self._turn = text
        elif kind == "result" and not self.result:
            self._results.append(section(self._turn, [], [], text))

    def on_result(self, event: Event) -> None:
        has_winners = self.game.result_kind.has_winners
        self._scored, self._scores = (
            ("Score", event["scores"]) if has_winners else ("Payoff", event["payoffs"])
        )
        super().on_result(event)

    def scene(self) -> Json:
        return {"heading": self._last_heading, "text": self.game.draw_text(self.view)}

    def sections(self) -> list[Json]:
        """Each result before the game's own, such as who took an item."""
        return self._results

    def standings(self, view: Position) -> list[tuple[Any, str]]:
        return [
            (-math.inf, f"{self._scored} not shown")
            if score is None
            else (score, f"{self._scored} {score:g}")
            for score in self._scores
        ] or [(0, "")] * len(self.names)
