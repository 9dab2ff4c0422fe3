"""What must hold for every game, as checks that its author can run. They need no test library."""

from collections.abc import Iterable
from typing import Any

from bidzoo.envs import Game
from bidzoo.envs.testing import adapters, rules, secrets
from bidzoo.envs.testing.playing import Check, started

__all__ = ["CHECKS", "check_game"]

CHECKS: tuple[Check, ...] = (*rules.CHECKS, *adapters.CHECKS, *secrets.CHECKS)


def check_game(game: Game[Any], seeds: Iterable[int] = range(5), checks: Iterable[Check] = CHECKS) -> None:
    """Play random games under these options. A failure is an AssertionError that names its check and seed."""
    checks = tuple(checks)
    for seed in seeds:
        for check in checks:
            try:
                check(started(game, seed), seed)
            except AssertionError as error:
                error.add_note(f"{check.__name__} fails for {game.id} {game.options.changed()}, seed {seed}.")
                raise
