"""What the games' narrators share. Narration is in the past tense, which reads alike for "You" and "Fox"."""

import dataclasses
import inspect
import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from bidzoo.envs import plain_drawing
from bidzoo.envs.game import Event, Game, Position
from bidzoo.support.text import joined

Json = dict[str, Any]
YOU = "You"
STAND_IN = "Your stand-in"


class Rules(NamedTuple):
    """The rules under one set of options. A step or a further rule is its first words, and the rest."""

    aim: str
    steps: list[tuple[str, str]]
    more: list[tuple[str, str]]


class Narrator(ABC):
    """Puts one seat's views and events into words, so it can tell no more than they hold.

    An event of type "x" goes to the method `on_x`, if there is one, which may `say` lines.

    Args:
        game: The game and its rules.
        names: What to call each seat.
        person: The seat that is spoken to; None in a replay.
    """

    tie_break: ClassVar[tuple[str, str]] = ("score", "money")
    """What wins, and what decides when that is level."""

    def __init__(self, game: Game[Any], names: Sequence[str], person: int | None) -> None:
        self.game = game
        self.names = list(names)
        self.person = person
        self.labels: Mapping[str, str] = {}
        """What this table calls things that the game names otherwise, such as a host's own subjects."""
        self.quizzed: Collection[int] = ()
        """The seats that answer real questions, in a game that has them."""
        self.attended = True
        """False while an agent plays the person's seat. What it does is not laid at the person's door."""
        self.lines: list[Json] = []
        self.result: Json | None = None
        self._end: Event = {}

    def rules(self) -> Rules:
        """By default, the game's docstring and its options."""
        kind, options = type(self.game), self.game.options
        about = " ".join((kind.__doc__ or inspect.getmodule(kind).__doc__ or "").split())
        aim = "The highest score wins." if self.game.result_kind.has_winners else "Play for your own payoff."
        values = options.as_json()
        more = [
            (
                field.name,
                f"= {json.dumps(values[field.name])}: {field.metadata.get('meaning', '')}".strip(": "),
            )
            for field in dataclasses.fields(options)
            if field.name not in ("reward", *options.observation_only)
        ]
        return Rules(f"{about} {aim}".strip(), [], more)

    def situation(self, view: Position) -> list[str]:
        """All that the seat knows now, in lines, for a reader who sees no table.

        By default, the view's fields: the game's own drawing may leave out the seat's secrets.
        """
        return [each.strip() for each in plain_drawing.text("", view).splitlines()[1:]]

    @abstractmethod
    def prompt(self, view: Position, legal: list[str]) -> Json:
        """The person's `choice` among these legal actions."""

    def spelled(self, action: str) -> str:
        """What a reply calls the action."""
        return action

    def why_it_ended(self, end: Event) -> str:
        return ""

    def hear(self, events: Iterable[Event]) -> None:
        """The deal's events, or one move's."""
        for event in events:
            if tell := getattr(self, f"on_{event['type']}", None):
                tell(event)

    def say(self, seat: int | None, text: str, kind: str = "move") -> None:
        self.lines.append(line(seat, text, kind))

    def cut(self, beat: str) -> None:  # noqa: B027
        """Where a table would pause to show its scene."""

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
        payoffs = (f"{self.name(seat)} {own:g}" for seat, own in enumerate(result["payoffs"]))
        return f"Payoffs: {joined(payoffs)}"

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


def line(seat: int | None, text: str, kind: str = "move") -> Json:
    """`kind` is move, turn (a heading), result, aside (not the engine's news) or remark (a player's own)."""
    return {"seat": seat, "text": text, "kind": kind}
