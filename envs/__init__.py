"""The games. Importing this package registers them with PettingZoo."""

from typing import Any

import pettingzoo

from bidzoo.envs import fields, paper_auction_v0, presidency_v0
from bidzoo.envs.adapters.actions import ForfeitWarning
from bidzoo.envs.adapters.aec import AecGame
from bidzoo.envs.adapters.batch import Batch, Step
from bidzoo.envs.adapters.parallel import ParallelGame
from bidzoo.envs.errors import InputError
from bidzoo.envs.game import Game, Position

__all__ = [
    "GAMES",
    "AecGame",
    "Batch",
    "ForfeitWarning",
    "Game",
    "InputError",
    "ParallelGame",
    "Position",
    "Step",
    "make_game",
    "paper_auction_v0",
    "presidency_v0",
]

GAMES: dict[str, type[Game[Any]]] = {
    game.name: game for game in (paper_auction_v0.PaperAuction, presidency_v0.Presidency)
}


def make_game(name: str, /, **options: Any) -> Game[Any]:
    """The game called `name`, under these options."""
    return GAMES[fields.one_of(name, "game", GAMES)](**options)


for _game in GAMES.values():
    _id, _module = f"bidzoo/{_game.name}-v{_game.version}", _game.__module__
    pettingzoo.register("aec", _id, f"{_module}:env")
    pettingzoo.register("parallel", _id, f"{_module}:parallel_env")
