"""The questions of one game, and the subjects that stand for its three categories."""

import collections
import itertools
import random
from collections.abc import Iterable, Sequence

from bidzoo.envs.presidency_v0.questions.question import Question
from bidzoo.envs.presidency_v0.state import CATEGORIES
from bidzoo.support.errors import InputError, unknown


class Deck:
    """Takes three subjects: those that are `chosen`, and then others by chance, the fuller ones likelier."""

    def __init__(self, questions: Sequence[Question], rng: random.Random, chosen: Iterable[str] = ()) -> None:
        sizes, taken = subjects_of(questions), named_subjects(questions, chosen)
        if len(taken) > len(CATEGORIES):
            raise InputError(f"A game takes {len(CATEGORIES)} subjects, not {len(taken)}.")
        while others := [subject for subject in sizes if subject not in taken]:
            if len(taken) == len(CATEGORIES):
                break
            taken += rng.choices(others, [sizes[subject] for subject in others])
        self.subjects = _by_category([subject for subject in sizes if subject in taken])
        """By the game's category. With fewer than three, one stands for several."""
        self._pile = [question for question in questions if question.subject in taken]
        rng.shuffle(self._pile)
        self._dealt = collections.Counter[Question]()

    def draw(self, category: str, difficulty: str, *, binary: bool, allow_binary: bool) -> Question:
        """The nearest of the questions that have been dealt least often.

        The difficulty matters most, since it sets the credit; then the subject; then being `binary`.
        A binary question that is not allowed is dealt only by a deck that has no others.
        """

        def distance(question: Question) -> tuple[int, ...]:
            return (
                question.binary and not allow_binary,
                self._dealt[question],
                question.difficulty not in ("", difficulty),
                question.subject != self.subjects[category],
                question.binary != binary,
            )

        nearest = min(self._pile, key=distance)
        self._dealt[nearest] += 1
        return nearest

    def is_repeat(self, question: Question) -> bool:
        return self._dealt[question] > 1


def subjects_of(questions: Iterable[Question]) -> collections.Counter[str]:
    """How many questions each subject has, in the file's order."""
    return collections.Counter(question.subject for question in questions)


def named_subjects(questions: Iterable[Question], names: Iterable[str]) -> list[str]:
    """The subjects that a host means, as the file spells them."""
    known = {subject.casefold(): subject for subject in subjects_of(questions) if subject}
    meant = []
    for name in names:
        if not known:
            raise InputError("These questions have no subjects to choose from.")
        if (subject := known.get(name.strip().casefold())) is None:
            raise unknown("subject", name, known.values())
        meant.append(subject)
    return list(dict.fromkeys(meant))


def _by_category(subjects: list[str]) -> dict[str, str]:
    """A subject that is one of the game's categories stays in its place."""
    others = [subject for subject in subjects if subject not in CATEGORIES]
    spare = itertools.chain(others, itertools.cycle(subjects))
    return {category: category if category in subjects else next(spare) for category in CATEGORIES}
