"""Each game as a person follows it: scenes, narration, prompts and the review."""

from collections.abc import Sequence
from typing import Any

from bidzoo.envs import Game
from bidzoo.play.table.stories.base import Json, Story
from bidzoo.play.table.stories.paper_auction import PaperStory
from bidzoo.play.table.stories.presidency import PresidencyStory

__all__ = ["Json", "Story", "board_of", "story_of"]

_STORIES: dict[str, type[Story]] = {"paper_auction": PaperStory, "presidency": PresidencyStory}


def story_of(game: Game[Any], names: Sequence[str], person: int | None) -> Story:
    return _STORIES[game.name](game, names, person)


def board_of(game: Game[Any]) -> Json:
    """What stays the same throughout a game."""
    return {"game": game.name, "players": game.players, **_STORIES[game.name].board(game.options)}
