"""Puts real questions to a person, against the server's clock."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from time import monotonic

from bidzoo.envs import InputError, Position
from bidzoo.play.questions import Deck, Question
from bidzoo.play.table.stories import Json
from bidzoo.support.errors import shown


@dataclass
class Quiz:
    """One question at the table. It stays face down, and its clock stopped, until the person is ready."""

    question: Question
    choices: list[str]
    missed: str | None
    """The wrong choice that a rival made."""
    seconds: float
    deadline: float | None = None

    def start(self) -> None:
        self.deadline = monotonic() + self.seconds

    def seconds_left(self) -> float:
        return self.seconds if self.deadline is None else max(self.deadline - monotonic(), 0)

    def face(self) -> Json:
        """All but the answer."""
        return {
            "kind": f"{self.question.difficulty} {self.question.category}",
            "text": self.question.text,
            "choices": self.choices,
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
        told = f"{opening}. {self.solution()}"
        return self.face() | {"given": given, "answer": self.question.answer, "right": right, "told": told}

    def solution(self) -> str:
        return f"{self.question.text} Answer: {self.question.answer.removesuffix('.')}."


class Quizmaster:
    def __init__(self, questions: Sequence[Question], seed: int, seconds: float, binary_percent: int) -> None:
        self._rng = random.Random(seed)
        self._deck = Deck(questions, self._rng)
        self._seconds = seconds
        self._binary_percent = binary_percent

    def pose(self, kind: str, *, own_turn: bool = False, missed: bool = False) -> Quiz | None:
        """A question of a kind such as "history hard", or None if the deck has run out.

        Only the initiator's question can be binary: a debate has none, and none can be challenged.
        """
        category, difficulty = kind.split()
        binary = own_turn and self._rng.randrange(100) < self._binary_percent
        question = self._deck.draw(category, difficulty, binary=binary, allow_binary=own_turn)
        if question is None:
            return None
        if not question.wrong:
            return Quiz(question, [], None, self._seconds)
        choices = [question.answer, *question.wrong]
        self._rng.shuffle(choices)
        return Quiz(question, choices, self._rng.choice(question.wrong) if missed else None, self._seconds)


def answers_needed(before: Position, after: Position, seat: int) -> int:
    """How many questions the seat answered in the ask or call that led from one view to the other."""
    turn = after["last_turn"] if after["turn"] != before["turn"] else after["auction"]
    if before["auction"]["phase"] == "call":
        return int(turn.get("challenger") == seat)
    if before["event"] == "debate":
        return len(turn["answers"][seat])
    return int(before["initiator"] == seat)
