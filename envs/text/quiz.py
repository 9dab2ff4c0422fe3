"""Real questions, in a game that has them: what a table or a dialogue needs to know of one."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from bidzoo.envs.game import Game
from bidzoo.envs.replay import Move
from bidzoo.support.arrays import Array


@dataclasses.dataclass(frozen=True)
class Card:
    """One question as it is put to one seat."""

    seat: int
    text: str
    kind: str
    """As in "hard history"."""
    asked_for: str
    """The same, unless that kind has run out."""
    choices: Mapping[str, str]
    """By letter, in order. Empty if the answer is typed."""
    answer: str
    missed: str | None = None
    """The wrong choice that a rival made."""
    challenge: bool = False
    round: int = 0
    """Of a debate, from 1."""
    left: Sequence[int] = ()
    """Who is still in that debate."""


class Quizmaster(ABC):
    """Puts one game's questions to the `seats` that answer for real. The engine draws for the others.

    Args:
        game: The game and its rules.
        seed: Decides the order of the questions.
        seats: Who answers for real.
        questions: What `read` gave; by default the game's own.
    """

    def __init__(self, game: Game[Any], seed: int, seats: Collection[int], questions: Any = None) -> None:
        self.game, self.seats = game, seats
        self.labels: Mapping[str, str] = {}
        """As `Narrator.labels`."""

    @staticmethod
    @abstractmethod
    def read(path: Any) -> Any:
        """The questions of a user's file, with a `summary` of what was read."""

    @abstractmethod
    def shown(self, state: Array) -> Card | None:
        """The question that the asked seat reads before it chooses its move."""

    @abstractmethod
    def due(self, state: Array, move: Move) -> Card | None:
        """The next question that must be answered before the move can be played."""

    @abstractmethod
    def judge(self, state: Array, move: Move, card: Card, given: str | None) -> tuple[Move, bool]:
        """The move with the verdict on this answer, or on none, and whether it was right."""
