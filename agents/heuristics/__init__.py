"""Rules of thumb for each game, tuned by `benchmarks/tune.py`."""

from typing import Any

from bidzoo.agents.heuristics.base import Roster, tuned
from bidzoo.envs import Game
from bidzoo.envs.registry import game_type

__all__ = ["Roster", "resolve_expert", "roster_of"]


def roster_of(game: str | Game[Any]) -> Roster:
    """A game without heuristics has an empty one, and its `expert` is `random`."""
    return (game_type(game) if isinstance(game, str) else game).part("heuristics") or Roster({}, ())


def resolve_expert(name: str, game: Game[Any]) -> str:
    """`name`, with "expert" replaced by the strongest heuristic under these rules."""
    if name != "expert":
        return name
    players, strongest = roster_of(game).players, tuned(game).get("expert")
    return strongest if strongest in players else next(iter(players), "random")
