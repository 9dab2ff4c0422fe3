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
        return given == self.answer if self.wrong else _gist(given) == _gist(self.answer)


def _gist(text: str) -> str:
    """Without letter case, accents, spaces, a leading article, or punctuation that is not in a number."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    words = re.sub(r"^\s*(the|an?)\s+", "", letters.casefold())
    words = re.sub(r"[\u2010-\u2015\u2212]", "-", words)
    words = re.sub(r"(?<=[^\W\d])(\s*-|\.)", "", words)  # after a letter, neither belongs to a number
    return re.sub(r"[\s,'\"‘’“”ʻ!?]|[.-](?!\s*\d)|\.(?=\s)", "", words) or words.strip()  # noqa: RUF001
