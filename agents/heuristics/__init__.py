"""Rules of thumb for each game, tuned by `benchmarks/tune.py`."""

from typing import Any, NamedTuple

from bidzoo.agents.heuristics import paper_auction, presidency
from bidzoo.agents.heuristics.base import Heuristic, tuned
from bidzoo.envs import Game


class Roster(NamedTuple):
    players: dict[str, type[Heuristic]]
    held_out: tuple[str, ...]
    """Never met in training, so results against them show how an agent does against strangers."""

    @property
    def trained_against(self) -> list[str]:
        return [label for label in self.players if label not in self.held_out]


ROSTERS = {
    game: Roster(
        {player.label: player for player in module.PLAYERS},
        tuple(player.label for player in module.HELD_OUT),
    )
    for game, module in (("paper_auction", paper_auction), ("presidency", presidency))
}


def roster_of(game: str) -> Roster:
    """A new game has no heuristics yet, and its `expert` is `random`."""
    return ROSTERS.get(game, Roster({}, ()))


def resolve_expert(name: str, game: Game[Any]) -> str:
    """`name`, with "expert" replaced by the strongest heuristic for this number of players."""
    return str(tuned(game).get("expert", "random")) if name == "expert" else name
