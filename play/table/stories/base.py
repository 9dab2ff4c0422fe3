"""What the games' stories share. Narration is in the past tense, which reads alike for "You" and "Fox"."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

from bidzoo.envs import Game, Position
from bidzoo.envs.events import Event
from bidzoo.support.text import joined

Json = dict[str, Any]
YOU = "You"
STAND_IN = "Your stand-in"


class Story(ABC):
    """Puts the engine's events into words and scenes, so it can tell no more than they hold.

    An event of type "x" goes to the method `on_x`, if there is one, which may `say` lines and `cut` a frame.
    """

    pages: ClassVar[str]
    """As "package/path", the folder with the `game.js` and `game.css` that draw its scenes in the browser."""
    screen: ClassVar[str] = "bidzoo.play.terminal.screen:Screen"
    """The class that draws them in the terminal."""
    table: ClassVar[str] = "bidzoo.play.table.table:Table"
    """The class that seats a person."""
    tie_break: ClassVar[tuple[str, str]] = ("score", "money")
    """What wins, and what decides when that is level."""

    def __init__(self, game: Game[Any], names: Sequence[str], person: int | None) -> None:
        self.game = game
        self.names = list(names)
        self.person = person
        self.labels: Mapping[str, str] = {}
        """What this table calls things that the game names otherwise, such as a host's own subjects."""
        self.attended = True
        """False while an agent plays the person's seat. What it does is not laid at the person's door."""
        self.view: Position = {}
        """As the game stands after the events that are being told."""
        self.result: Json | None = None
        self._end: Event = {}
        self._lines: list[Json] = []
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
    def prompt(self, view: Position, legal: list[str]) -> Json:
        """The person's `choice` among the legal actions."""

    @abstractmethod
    def standings(self, view: Position) -> list[tuple[Any, str]]:
        """For each seat, something that sorts the best last, and its score in words."""

    def sections(self) -> list[Json]:
        """The review's own parts."""
        return []

    def why_it_ended(self, end: Event) -> str:
        return ""

    def action_in_words(self, action: str) -> str:
        """As in "The champion would …"."""
        return action

    def narrate(self, events: Iterable[Event], view: Position) -> list[Json]:
        """The frames of the deal's events or of one move's; none while it is sealed."""
        self.view = view
        for event in events:
            if tell := getattr(self, f"on_{event['type']}", None):
                tell(event)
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

    def say(self, seat: int | None, text: str, kind: str = "move") -> None:
        self._lines.append(line(seat, text, kind))

    def cut(self, beat: str) -> None:
        """End a frame, with what has been said since the last."""
        scene = self.scene() | ({"heading": "Game over", "result": self.result} if self.result else {})
        self._frames.append(frame(scene, self._lines, beat))
        self._lines = []

    def on_end(self, event: Event) -> None:
        self._end = event

    def on_result(self, event: Event) -> None:
        headline, reason = self._headline(event), self._reason(event)
        self.result = {"headline": headline, "reason": reason, "winners": event.get("winners", [])}
        self.say(None, f"Game over. {headline}. {reason}".strip(), "result")
        self.cut("move")

    def _headline(self, result: Event) -> str:
        if self.game.result_kind.has_winners:
            return f"{self.listed(result['winners'])} {'shared the win' if result['winners'][1:] else 'won'}"
        if self.person is not None:
            return f"Your payoff is {result['payoffs'][self.person]:g}"
        return (
            f"Payoffs: {joined(f'{self.name(seat)} {own:g}' for seat, own in enumerate(result['payoffs']))}"
        )

    def _reason(self, result: Event) -> str:
        if self._end["why"] == "forfeit":
            return f"{self.name(self._end['seat'])} forfeited the game."
        if not self.game.result_kind.has_winners:
            return self.why_it_ended(self._end)
        scores, (score, money) = result["scores"], self.tie_break
        level = (
            f"{self.listed(s for s, own in enumerate(scores) if own == max(scores))} were level on {score}"
        )
        tie = {"money": f"{level}, so the most {money} decided.", "shared": f"{level} and on {money}."}
        return f"{self.why_it_ended(self._end)} {tie.get(result['decided_by'], '')}".strip()

    def name(self, seat: int) -> str:
        return STAND_IN if seat == self.person and not self.attended else self.names[seat]

    def object_name(self, seat: int) -> str:
        """A name as it stands inside a sentence."""
        return self.name(seat).lower() if seat == self.person else self.name(seat)

    def listed(self, seats: Iterable[int], inside: bool = False) -> str:
        first, *others = seats
        return joined([(self.object_name if inside else self.name)(first), *map(self.object_name, others)])

    def is_reviewed(self, seat: int, attended: bool) -> bool:
        """Whether a purchase counts as the reader's own: the person's, or anyone's in a replay."""
        return self.person is None or (seat == self.person and attended)

    def overpaid_title(self) -> str:
        return "Who overpaid" if self.person is None else "Where you overpaid"


def frame(scene: Json, lines: list[Json], beat: str) -> Json:
    """One picture of the table. `beat` says how long it deserves: still, move, turn, result or verdict."""
    return {"scene": scene, "lines": lines, "beat": beat}


def line(seat: int | None, text: str, kind: str = "move") -> Json:
    """`kind` is move, turn (a heading), result, or aside (not the engine's news)."""
    return {"seat": seat, "text": text, "kind": kind}


def choice(kind: str, title: str, options: list[Json]) -> Json:
    """A prompt. Options with an `amount` are set by slider or typed, and `amounts` says which exist."""
    amounts = [option["amount"] for option in options if "amount" in option]
    return {"kind": kind, "title": title, "options": options} | (
        {"amounts": _in_words(amounts)} if amounts else {}
    )


def option(action: str, label: str, detail: str = "", **extra: Any) -> Json:
    return {"action": action, "label": label, "detail": detail, **extra}


def section(title: str, columns: list[str], rows: list[list[Any]], text: str = "") -> Json:
    """A part of the review."""
    return {"title": title, "text": text, "columns": columns, "rows": [list(map(str, row)) for row in rows]}


def amount_of(bid: str) -> float:
    return float(bid.removeprefix("bid "))


def _in_words(amounts: list[float]) -> str:
    step, *others = {later - earlier for earlier, later in itertools.pairwise(amounts)} or {0}
    if others or len(amounts) < 3:
        return joined((f"{amount:g}" for amount in amounts), "or")
    return f"an amount from {amounts[0]:g} to {amounts[-1]:g}" + f" in steps of {step:g}" * (step != 1)
