"""One trivia question."""

import random
from dataclasses import dataclass

from bidzoo.envs.presidency_v0.questions.typed import same_answer


@dataclass(frozen=True)
class Question:
    subject: str
    """Empty in a file that has no subjects."""
    difficulty: str
    """Easy or hard, in lower case. Empty for a question that serves for both."""
    text: str
    answer: str
    wrong: tuple[str, ...]
    """The other choices. With none, the answer is typed."""
    lettered: tuple[tuple[str, str], ...] = ()
    """Each choice's letter and text, in order, where one speaks of others as "Both A and B" does."""

    @property
    def binary(self) -> bool:
        return len(self.wrong) == 1

    def choices(self, rng: random.Random) -> list[str]:
        """In an order to show them in; none if the answer is typed."""
        if self.lettered or not self.wrong:
            return [text for _, text in self.lettered]
        choices = [self.answer, *self.wrong]
        rng.shuffle(choices)
        return choices

    def accepts(self, given: str) -> bool:
        return given == self.answer if self.wrong else same_answer(given, self.answer)
