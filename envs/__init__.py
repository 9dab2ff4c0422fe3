"""The games. Importing this package registers them with PettingZoo."""

from bidzoo.envs import paper_auction_v0, presidency_v0, private_values_v0
from bidzoo.envs.adapters.actions import ForfeitWarning
from bidzoo.envs.adapters.aec import AecGame
from bidzoo.envs.adapters.batch import Batch, Step
from bidzoo.envs.adapters.parallel import ParallelGame
from bidzoo.envs.game import Game, Position
from bidzoo.envs.parts import Parts
from bidzoo.envs.registry import GAMES, announce_installed, make_game, register
from bidzoo.envs.snapshot import Snapshot
from bidzoo.support.errors import InputError

__all__ = [
    "GAMES",
    "AecGame",
    "Batch",
    "ForfeitWarning",
    "Game",
    "InputError",
    "ParallelGame",
    "Parts",
    "Position",
    "Snapshot",
    "Step",
    "make_game",
    "paper_auction_v0",
    "presidency_v0",
    "private_values_v0",
    "register",
]

register(paper_auction_v0.PaperAuction)
register(presidency_v0.Presidency)
register(private_values_v0.PrivateValues)
announce_installed()
