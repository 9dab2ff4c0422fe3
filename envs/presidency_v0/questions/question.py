"""One trivia question, and what counts as its right answer."""

import re
import unicodedata
from dataclasses import dataclass


@dataclass(frozen=True)
class Question:
    category: str
    difficulty: str
    text: str
    answer: str
    wrong: tuple[str, ...]
    """The other choices. With none, the answer is typed."""

    @property
    def binary(self) -> bool:
        return len(self.wrong) == 1

    def accepts(self, given: str) -> bool:
        return given == self.answer if self.wrong else not _gists(given).isdisjoint(_gists(self.answer))


def _gists(text: str) -> set[str]:
    """With and without a leading article, since the A of "A 10" is none."""
    return {_gist(text), _gist(re.sub(r"(?i)^\s*(the|an?)\s+", "", text))}


def _gist(text: str) -> str:
    """Without letter case, accents, spaces, or punctuation that is not in a number."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    words = re.sub(r"[\u2010-\u2015\u2212]", "-", letters.casefold())
    words = re.sub(r"(?<=[^\W\d])(\s*-|\.)", "", words)  # after a letter, neither belongs to a number
    return re.sub(r"[\s,'\"‘’“”ʻ!?]|[.-](?!\s*\d)|\.(?=\s)", "", words) or words.strip()  # noqa: RUF001
