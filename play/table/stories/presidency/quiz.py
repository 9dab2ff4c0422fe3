"""Puts real questions to a person, against the server's clock."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from time import monotonic

from bidzoo.envs import InputError
from bidzoo.envs.events import Event
from bidzoo.envs.presidency_v0.questions import Deck, Question
from bidzoo.play.table.stories.base import Json
from bidzoo.play.table.stories.presidency.subjects import POOL
from bidzoo.support.errors import shown
from bidzoo.support.text import printable


@dataclass
class Quiz:
    """One question at the table. Its clock runs only while it lies face up."""

    question: Question
    kind: str
    """As in "hard history"."""
    choices: list[str]
    missed: str | None
    """The wrong choice that a rival made."""
    seconds: float
    deadline: float | None = None
    used: float = 0
    """The seconds that had passed when it was last turned face down."""
    purpose: str = ""

    def start(self) -> None:
        self.deadline = monotonic() + self.seconds_left()

    def stop(self) -> None:
        self.used, self.deadline = self.seconds - self.seconds_left(), None

    def seconds_left(self) -> float:
        return self.seconds - self.used if self.deadline is None else max(self.deadline - monotonic(), 0)

    def face(self) -> Json:
        """All but the answer."""
        return {
            "kind": self.kind,
            "text": self.question.text,
            "choices": self.choices,
            "letters": [letter for letter, _ in self.question.lettered],
            "missed": self.missed,
            "seconds": self.seconds,
            "seconds_left": self.seconds_left(),
        }

    def verdict(self, given: str | None) -> Json:
        """`given` is None when the time ran out."""
        if given is not None and self.choices and given not in self.choices:
            raise InputError(f"{shown(given)} is not one of the choices.")
        right = given is not None and self.question.accepts(given)
        opening = "Right" if right else "Out of time" if given is None else "Wrong"
        typed = "" if self.choices or given is None else f" You typed “{printable(given)}”."
        told = f"{opening}.{typed} {self.solution()}"
        return self.face() | {"given": given, "answer": self.question.answer, "right": right, "told": told}

    def solution(self) -> str:
        return f"{self.question.text} Answer: {self.question.answer.removesuffix('.')}."


class Quizmaster:
    def __init__(
        self,
        questions: Sequence[Question],
        subjects: Sequence[str],
        seed: int,
        seconds: float,
        binary_percent: int,
    ) -> None:
        self._rng = random.Random(seed)
        self.deck = Deck(questions, self._rng, subjects)
        self._seconds = seconds
        self._binary_percent = binary_percent

    def pose(self, kind: str, *, own_turn: bool = False, missed: bool = False) -> Quiz:
        """A question of the engine's kind, such as "history hard", or the nearest that is left.

        Only the initiator's question should be binary. If a rival missed one all the same, its wrong choice
        would give the answer away.
        """
        category, difficulty = kind.split()
        binary = own_turn and self._rng.randrange(100) < self._binary_percent
        question = self.deck.draw(category, difficulty, binary=binary, allow_binary=own_turn)
        choices = question.choices(self._rng)
        tried = self._rng.choice(question.wrong) if missed and question.wrong[1:] else None
        dealt = f"{question.difficulty or difficulty} {question.subject or POOL}"
        return Quiz(question, dealt, choices, tried, self._seconds)


def questions_put(events: list[Event], seat: int) -> list[Event]:
    """The events in which the seat answered a question."""
    return [
        event
        for event in events
        if (event["type"] == "answer" and event["seat"] == seat)
        or (event["type"] == "debate" and event["answers"][seat] is not None)
    ]
