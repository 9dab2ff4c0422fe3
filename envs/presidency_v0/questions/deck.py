"""The questions of one game, none of which is dealt twice."""

import random
from collections.abc import Sequence

from bidzoo.envs.presidency_v0.questions.question import Question


class Deck:
    def __init__(self, questions: Sequence[Question], rng: random.Random) -> None:
        self._left = rng.sample(list(questions), len(questions))

    def draw(self, category: str, difficulty: str, *, binary: bool, allow_binary: bool) -> Question | None:
        """The nearest question that is left, or None.

        The difficulty matters most, since it sets the credit; then the category; then being `binary`.
        """
        fitting = [question for question in self._left if allow_binary or not question.binary]
        if not fitting:
            return None
        nearest = min(
            fitting, key=lambda q: (q.difficulty != difficulty, q.category != category, q.binary != binary)
        )
        self._left.remove(nearest)
        return nearest
