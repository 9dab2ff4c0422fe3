"""A game's optional parts. They lie in the layers above, so they are named here and load when first used."""

import dataclasses
import importlib.resources
import pkgutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple


class ComputedAgent(NamedTuple):
    meaning: str
    """What `bidzoo list` says of it."""
    maker: str
    """The import path of a function from the game to the agent."""
    quick: bool = False
    """Whether it is made and answers at once under any rules, so that `bidzoo serve` offers it unasked."""


def _part(title: str) -> Any:
    return dataclasses.field(default=None, metadata={"title": title})


@dataclasses.dataclass(frozen=True)
class Parts:
    """Each is "module", "module:attribute", or "package/path" for a file or folder."""

    heuristics: str | None = _part("heuristics")
    """An `agents.heuristics.Roster`."""
    shipped: str | None = _part("shipped agents")
    """The folder that holds the trained levels."""
    architecture: str | None = _part("general network")
    """A subclass of `agents.general.Architecture`: one network for any rules."""
    plain_moves: str | None = _part("plainly right moves")
    """A function from `GraphFacts` to the mask without the plainly wrong moves."""
    crowd: str | None = _part("crowd")
    """A module with `members(game)`, simple agents by name, and `HELD_OUT`, those kept from tuning."""
    computed: Mapping[str, ComputedAgent] = dataclasses.field(default_factory=dict)
    """Further built-in agents, by name."""
    solver: str | None = _part("solver")
    """A module with the functions of `bidzoo.solve`."""
    recipe: str | None = _part("training recipe")
    """A `train.recipes.Recipe`."""
    style: str | None = _part("style figures")
    """A subclass of `eval.style.Style`."""
    short_views: str | None = _part("short views")
    """A subclass of `play.short_views.ShortViews`."""
    javascript: str | None = _part("JavaScript export")
    """A subclass of `play.export.GameExport`."""
    story: str | None = _part("story")
    """A subclass of `play.table.stories.Story`."""
    narrator: str | None = _part("narrator")
    """A subclass of `envs.text.Narrator`: its rules, views and events in words."""
    quiz: str | None = _part("real questions")
    """A subclass of `envs.text.quiz.Quizmaster`."""
    season: str | None = _part("standard season")
    """The season file that `--season standard` means."""
    annotation: str | None = _part("annotated moves")
    """A `replay.Annotation`: what a move in a replay may carry besides its action."""

    @classmethod
    def title_of(cls, part: str) -> str:
        return str(cls.__dataclass_fields__[part].metadata["title"])


def resolve(path: str) -> Any:
    """The module, attribute or `Path` that a part names."""
    package, slash, inside = path.partition("/")
    return Path(str(importlib.resources.files(package) / inside)) if slash else pkgutil.resolve_name(path)
