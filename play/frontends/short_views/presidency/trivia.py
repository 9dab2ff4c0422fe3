"""A frontend's questions and accuracies, whatever its categories, as ours."""

from collections.abc import Mapping
from typing import Any

from bidzoo.envs.presidency_v0.campaign import SKILL_PAIRS
from bidzoo.envs.presidency_v0.options import Accuracy, read_accuracy
from bidzoo.envs.presidency_v0.state import CATEGORIES, DIFFICULTIES
from bidzoo.play.frontends.short_views.base import stated
from bidzoo.support import fields

USUAL_ACCURACY = {
    category: dict(zip(DIFFICULTIES, pair, strict=True))
    for category, pair in zip(CATEGORIES, SKILL_PAIRS, strict=True)
}
_LEVELS = set(DIFFICULTIES)


def split_question(text: object) -> tuple[str, str] | None:
    """Its category, which may be empty, and its difficulty."""
    category, _, difficulty = _plain(text).rpartition(" ") if isinstance(text, str) else ("", "", "")
    return (category, difficulty) if difficulty in DIFFICULTIES else None


def read_skills(given: Any, field: str) -> Accuracy:
    """By category. Each of ours that is not named gets the mean of the frontend's own."""
    if not isinstance(given, Mapping):
        return read_accuracy(given, field)
    if _is_ours(given):
        return dict(given)  # the engine checks its numbers
    given = stated(given, field)
    if given.keys() & set(DIFFICULTIES):
        return dict.fromkeys(CATEGORIES, _read_pair(given, field))
    skills = {_plain(str(name)): _read_pair(pair, f"{field}.{name!s:.40}") for name, pair in given.items()}
    if others := [pair for name, pair in skills.items() if name not in CATEGORIES]:
        mean = {level: sum(pair[level] for pair in others) // len(others) for level in DIFFICULTIES}
        return dict.fromkeys(CATEGORIES, mean) | skills
    return read_accuracy(skills, field)


def _is_ours(given: Mapping[str, Any]) -> bool:
    named = given.keys() == USUAL_ACCURACY.keys()
    return named and all(type(pair) is dict and pair.keys() == _LEVELS for pair in given.values())


def _read_pair(given: object, field: str) -> dict[str, int]:
    pair = fields.mapping(stated(given, field), field, DIFFICULTIES)
    return {level: fields.whole(pair.get(level), f"{field}.{level}", 0, 100) for level in DIFFICULTIES}


def _plain(text: str) -> str:
    return " ".join(text.lower().replace("_", " ").split())
