"""Each game as a person follows it: scenes, narration, prompts and the review."""

from collections.abc import Sequence
from typing import Any

from bidzoo.envs import Game
from bidzoo.envs.text import narrator_type
from bidzoo.play.table.stories.base import Json, Story
from bidzoo.play.table.stories.plain import plain_story

__all__ = ["Json", "Story", "board_of", "story_of", "story_type"]


def story_type(game: Game[Any] | type[Game[Any]]) -> type[Story]:
    """The game's own story, or the plain one."""
    return game.part("story") or plain_story(narrator_type(game))


def story_of(game: Game[Any], names: Sequence[str], person: int | None) -> Story:
    return story_type(game)(game, names, person)


def board_of(game: Game[Any]) -> Json:
    """What stays the same throughout a game."""
    story = story_of(game, [""] * game.players, 0)
    story.quizzed = [0]
    common = {
        "game": game.id,
        "title": game.title[:1].upper() + game.title[1:],
        "rules": story.rules()._asdict(),
        "players": game.players,
        "options": game.options.as_json(),
    }
    return common | story.board(game.options)
