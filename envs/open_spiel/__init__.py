"""Importing this registers every game with OpenSpiel, as bidzoo_NAME, or bidzoo_NAME_vN after version 0."""

from bidzoo.envs import GAMES
from bidzoo.envs.open_spiel.games import SpielGame, SpielState, register, spiel_game
from bidzoo.envs.open_spiel.refusals import refuse_compiled_bots

__all__ = ["SpielGame", "SpielState", "register", "spiel_game"]

refuse_compiled_bots(SpielState)
for _game in GAMES.values():
    register(_game)
