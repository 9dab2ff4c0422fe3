"""Games in words, for people and language models: narration, prompts, and the reading of replies."""

from typing import Any

from bidzoo.envs.game import Game
from bidzoo.envs.text.narrator import Narrator, Rules
from bidzoo.envs.text.plain import PlainNarrator

__all__ = ["Narrator", "PlainNarrator", "Rules", "narrator_type"]


def narrator_type(game: Game[Any] | type[Game[Any]]) -> type[Narrator]:
    """The game's own narrator, or the plain one."""
    return game.part("narrator") or PlainNarrator
