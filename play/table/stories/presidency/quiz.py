"""A real question in front of a person, against the server's clock."""

from dataclasses import dataclass
from time import monotonic

from bidzoo.envs import InputError
from bidzoo.envs.presidency_v0.questions import Question
from bidzoo.envs.text.quiz import Card
from bidzoo.play.table.stories.base import Json
from bidzoo.support.errors import shown
from bidzoo.support.text import printable


@dataclass
class Quiz:
    """One question at the table. Its clock runs only while it lies face up."""

    question: Question
    card: Card
    seconds: float
    deadline: float | None = None
    used: float = 0
    """The seconds that had passed when it was last turned face down."""
    purpose: str = ""

    @property
    def choices(self) -> list[str]:
        return list(self.card.choices.values())

    def start(self) -> None:
        self.deadline = monotonic() + self.seconds_left()

    def stop(self) -> None:
        self.used, self.deadline = self.seconds - self.seconds_left(), None

    def seconds_left(self) -> float:
        return self.seconds - self.used if self.deadline is None else max(self.deadline - monotonic(), 0)

    def face(self) -> Json:
        """All but the answer."""
        return {
            "kind": self.card.kind,
            "text": self.question.text,
            "choices": self.choices,
            "letters": [letter for letter, _ in self.question.lettered],
            "missed": self.card.missed,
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
