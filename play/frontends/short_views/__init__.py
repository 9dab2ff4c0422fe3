"""Reads a view that holds only what a frontend knows.

The engine would deal the gaps at random. Here each gets a fixed, ordinary value, so that one request always
has the same probabilities, and the exported module can give them too. Anything that is malformed is left
for the engine to refuse, or refused with the engine's own readers.
"""

from collections.abc import Mapping
from typing import Any

from bidzoo.envs import Game, Position
from bidzoo.play.frontends.short_views.base import Decision, ShortViews, views_of

__all__ = ["Decision", "ShortViews", "complete", "views_of"]


def complete(game: Game[Any], view: Mapping[str, Any], seat: int) -> Position:
    """`view`, with all that `seat` observes filled in."""
    return views_of(game).complete(view, seat)
