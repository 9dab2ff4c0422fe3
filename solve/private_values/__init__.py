"""The exact best response in Private values. This module is the game's `solver` part."""

from typing import Any, NoReturn

from bidzoo.envs import Game, InputError
from bidzoo.solve.private_values.response import PayoffResponse, best_response

__all__ = ["PayoffResponse", "best_response", "has_exact_answer", "load_strategy", "solve"]


def has_exact_answer(game: Game[Any]) -> bool:
    """Under any rules. Whether it fits depends on how widely the agent mixes its bids."""
    return True


def solve(game: Game[Any], **settings: object) -> NoReturn:
    raise InputError(
        f"{game.title} has no equilibrium solver: the agent 'equilibrium' plays the known ones, "
        "and `bidzoo train` learns one under any rules."
    )


def load_strategy(path: object, game: Game[Any]) -> NoReturn:
    raise InputError(f"{path} would be a strategy file, and {game.title} has none.")
