"""Importing this registers every game with OpenSpiel, as bidzoo_NAME, or bidzoo_NAME_vN after version 0."""

from bidzoo.envs import GAMES
from bidzoo.envs.open_spiel.games import SpielGame, SpielState, register, spiel_game

__all__ = ["SpielGame", "SpielState", "register", "spiel_game"]

for _game in GAMES.values():
    register(_game)
