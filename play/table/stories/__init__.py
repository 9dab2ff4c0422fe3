"""Each game as a person follows it: scenes, narration, prompts and the review."""

from collections.abc import Sequence
from typing import Any

from bidzoo.envs import Game
from bidzoo.play.table.stories.base import Json, Story
from bidzoo.play.table.stories.plain import PlainStory

__all__ = ["Json", "Story", "board_of", "story_of", "story_type"]


def story_type(game: Game[Any] | type[Game[Any]]) -> type[Story]:
    """The game's own story, or the plain one."""
    return game.part("story") or PlainStory


def story_of(game: Game[Any], names: Sequence[str], person: int | None) -> Story:
    return story_type(game)(game, names, person)


def board_of(game: Game[Any]) -> Json:
    """What stays the same throughout a game."""
    common = {
        "game": game.id,
        "title": game.title[:1].upper() + game.title[1:],
        "about": " ".join((type(game).__doc__ or "").partition("\n\n")[0].split()),
        "players": game.players,
        "options": game.options.as_json(),
    }
    return common | story_type(game).board(game.options)
