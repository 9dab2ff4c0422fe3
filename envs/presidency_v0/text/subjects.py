"""A host's own subjects in place of the game's three categories. `labels` are `Narrator.labels`."""

from collections.abc import Mapping

from bidzoo.envs.presidency_v0.state import CATEGORIES

POOL = "trivia"
"""The subject of questions that have none."""


def labels_for(subjects: Mapping[str, str]) -> dict[str, str]:
    return {category: subject or POOL for category, subject in subjects.items() if subject != category}


def subject_of(kind: str, labels: Mapping[str, str]) -> str:
    """Of a kind of question such as "history hard", or of the action that asks for it."""
    category = kind.split()[-2]
    return labels.get(category, category)


def kind_in_words(kind: str, labels: Mapping[str, str]) -> str:
    return f"{kind.split()[-1]} {subject_of(kind, labels)}"


def first_alike(action: str, labels: Mapping[str, str]) -> str:
    """With fewer than three subjects, several actions ask the same. The person is offered this one."""
    if not action.startswith("ask "):
        return action
    alike = (f"ask {category} {action.split()[-1]}" for category in CATEGORIES)
    return next(each for each in alike if subject_of(each, labels) == subject_of(action, labels))
