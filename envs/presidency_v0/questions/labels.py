"""The subjects and difficulties that a file's own words for them come to."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator

from bidzoo.envs.presidency_v0.state import CATEGORIES, DIFFICULTIES
from bidzoo.support.errors import unknown

_LONGEST_SUBJECT = 120
_COMPARED = 30  # subjects
_NO_SUBJECT = "General"
_DIFFICULTIES = {
    "easy": r"(very )?easy|easier|simple|basic|beginner|novice|low|e",
    "hard": r"(very )?(hard|difficult)|harder|tough|challenging|advanced|expert|high|h",
    "": r"medium|med|middle|mid|moderate|intermediate|average|normal|any|both|m|",
}
_GRADE = re.compile(r"(?:level )?(\d{1,6}(?:[.,]\d+)?)|([*★⭐]+)☆*")


def subject_spellings(cells: Iterable[str]) -> dict[str, str]:
    """The subject that each cell names, as it was first spelled. Beside others, an empty one is General."""
    cells = list(dict.fromkeys(cells))
    first = {category: category for category in CATEGORIES}
    named = {cell: cell or _NO_SUBJECT * any(cells) for cell in cells}
    return {cell: first.setdefault(_folded(name), name[:_LONGEST_SUBJECT]) for cell, name in named.items()}


def misspellings(sizes: Counter[str]) -> Iterator[tuple[str, str]]:
    """Each subject of one question that is spelled nearly as a full one, and that one."""
    full = {subject.casefold(): subject for subject, count in sizes.most_common(_COMPARED) if count > 2}
    lone = [subject for subject, count in sizes.items() if count == 1 and subject[-1:].isalpha()]
    for subject in lone[:_COMPARED]:
        for near in difflib.get_close_matches(subject.casefold(), full, 1, 0.85):
            yield subject, full[near]


class Difficulties:
    """Reads the `cells` of one column, which may be numbers on a scale of its own."""

    def __init__(self, cells: Iterable[str]) -> None:
        grades = [grade for cell in set(cells) if (grade := _grade(_folded(cell))) is not None]
        self._middle = (min(grades) + max(grades)) / 2 if grades else 0
        self.unknown: dict[str, None] = {}
        """The words that were not understood, and so serve for both."""

    def read(self, cell: str) -> str:
        """As `Question.difficulty`."""
        word = _folded(cell)
        if (grade := _grade(word)) is not None:
            return "easy" if grade < self._middle else "hard" if grade > self._middle else ""
        for difficulty, form in _DIFFICULTIES.items():
            if re.fullmatch(form, word.strip("0123456789-–() ")):
                return difficulty
        if difflib.get_close_matches(word[:100], DIFFICULTIES, cutoff=0.8):
            raise unknown("difficulty", cell, DIFFICULTIES)
        self.unknown[cell] = None
        return ""


def _folded(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).casefold().replace("_", " ").strip(" .:")


def _grade(word: str) -> float | None:
    if found := _GRADE.fullmatch(word):
        return float(found[1].replace(",", ".")) if found[1] else len(found[2])
    return None
