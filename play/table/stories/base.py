"""What the games' stories share: a narrator's words, with the scenes and the review that go with them."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from bidzoo.envs import Game, Position
from bidzoo.envs.events import Event
from bidzoo.envs.text.narrator import Json, Narrator

__all__ = ["Json", "Story", "frame", "section"]


class Story(Narrator):
    """A narrator with scenes. Where its `on_x` methods `cut`, a frame ends."""

    pages: ClassVar[str]
    """As "package/path", the folder with the `game.js` and `game.css` that draw its scenes in the browser."""
    screen: ClassVar[str] = "bidzoo.play.terminal.screen:Screen"
    """The class that draws them in the terminal."""
    table: ClassVar[str] = "bidzoo.play.table.table:Table"
    """The class that seats a person."""

    def __init__(self, game: Game[Any], names: Sequence[str], person: int | None) -> None:
        super().__init__(game, names, person)
        self.view: Position = {}
        """As the game stands after the events that are being told."""
        self._frames: list[Json] = []

    @staticmethod
    def board(options: Any) -> Json:
        """What its pages need besides the options."""
        return {}

    @staticmethod
    def own_levels(options: Any) -> dict[str, str]:
        """Built-in agents to offer beside the usual levels, each with a few words for the lobby."""
        return {}

    @abstractmethod
    def scene(self) -> Json:
        """The table as far as the story has come: a `heading`, and whatever its pages draw."""

    @abstractmethod
    def standings(self, view: Position) -> list[tuple[Any, str]]:
        """For each seat, something that sorts the best last, and its score in words."""

    def sections(self) -> list[Json]:
        """The review's own parts."""
        return []

    def action_in_words(self, action: str) -> str:
        """As in "The champion would …"."""
        return action

    def narrate(self, events: Iterable[Event], view: Position) -> list[Json]:
        """The frames of the deal's events or of one move's; none while it is sealed."""
        self.view = view
        self.hear(events)
        frames, self._frames = self._frames, []
        return frames

    def review(self, view: Position) -> Json:
        result = self.result or {"headline": "The game was not finished", "reason": "", "winners": []}
        standings, winners = self.standings(view), result["winners"]
        order = sorted(range(len(standings)), key=lambda s: (s in winners, standings[s][0]), reverse=True)
        return result | {
            "standings": [{"seat": seat, "score": standings[seat][1]} for seat in order],
            "sections": self.sections(),
        }

    def cut(self, beat: str) -> None:
        """End a frame, with what has been said since the last."""
        scene = self.scene() | ({"heading": "Game over", "result": self.result} if self.result else {})
        self._frames.append(frame(scene, self.lines, beat))
        self.lines = []

    def is_reviewed(self, seat: int, attended: bool) -> bool:
        """Whether a purchase counts as the reader's own: the person's, or anyone's in a replay."""
        return self.person is None or (seat == self.person and attended)

    def overpaid_title(self) -> str:
        return "Who overpaid" if self.person is None else "Where you overpaid"


def frame(scene: Json, lines: list[Json], beat: str) -> Json:
    """One picture of the table. `beat` says how long it deserves: still, move, turn, result or verdict."""
    return {"scene": scene, "lines": lines, "beat": beat}


def section(title: str, columns: list[str], rows: list[list[Any]], text: str = "") -> Json:
    """A part of the review."""
    return {"title": title, "text": text, "columns": columns, "rows": [list(map(str, row)) for row in rows]}
