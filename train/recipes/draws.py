"""Rule sets drawn from ranges."""

from typing import Any

import numpy as np

from bidzoo.envs import Game, InputError
from bidzoo.support import fields
from bidzoo.train.recipes import variety_for
from bidzoo.train.recipes.dice import Dice

Ranges = dict[str, tuple[float, float]]
_MOST = 100_000


def read_ranges(game: Game[Any], given: object) -> Ranges:
    """The game's usual ranges, with those that are given in their place. One number is a range too."""
    ranges = dict(game.part("architecture").ranges)
    for name, value in fields.mapping(given, "ranges", ranges).items():
        ends = fields.listing(value if fields.is_list(value) else [value] * 2, f"The range of {name}", 2, 2)
        low, high = (fields.number(end, f"Each end of the range of {name}", 0, _MOST) for end in ends)
        if low > high:
            raise fields.wrong(f"The range of {name}", "its low end and then its high end", value)
        ranges[name] = low, high
    for end in (0, 1):
        try:
            game_at_end(game, ranges, end)
        except InputError as error:
            raise InputError(f"The ranges allow rules that the game does not. {error}") from None
    return ranges


def draw_game(game: Game[Any], ranges: Ranges, rng: np.random.Generator, keep_chance: float = 0) -> Game[Any]:
    """`game` under other rules. `keep_chance` is the chance that each stays as it is."""
    return type(game)(
        **game.options.as_json() | variety_for(game).rules(game, Dice(ranges, rng, keep_chance))
    )


def game_at_end(game: Game[Any], ranges: Ranges, end: int) -> Game[Any]:
    """With every range at its low end, 0, or its high end, 1."""
    return draw_game(
        game, {name: (ends[end],) * 2 for name, ends in ranges.items()}, np.random.default_rng(0)
    )
