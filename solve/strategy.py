"""Agents that play the Paper auction from a table: `optimal`, and the files of `bidzoo solve`."""

import functools
import os
from pathlib import Path
from typing import Any

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.envs import Game, InputError
from bidzoo.envs.paper_auction_v0 import PaperAuction
from bidzoo.solve.equilibrium.archive import read_table, write_table
from bidzoo.solve.equilibrium.induction import induct
from bidzoo.solve.equilibrium.observations import Codec, Positions
from bidzoo.solve.equilibrium.stages import Ints, Stage
from bidzoo.solve.equilibrium.table import StrategyTable, filed, look_up, number_slots
from bidzoo.support.arrays import Array
from bidzoo.support.outputs import check_outputs


class Strategy(Agent):
    """Looks its bids up. Once points have decided the game, it bids 0.

    A game may start from a position that play cannot reach, such as a seat that has spent tokens and has
    no points. The table lacks those, so the rest of such a game is solved when it is first met.
    """

    game: PaperAuction
    thread_safe = True

    def __init__(self, game: PaperAuction, name: str, table: StrategyTable) -> None:
        super().__init__(game, name)
        self.table = table
        self._codec = Codec(game)
        self._slots = number_slots(game.players, game.options.max_rebids)

    def probabilities(self, observations: Array, masks: Array) -> Array:
        self._check_shapes(observations, masks)
        positions = self._codec.read(observations, masks)
        mixes = np.zeros(np.shape(masks), np.float32)
        missing = np.flatnonzero(look_up(self.table, self._slots, positions, mixes))
        while len(missing):
            missing = self._solve_afresh(positions, missing, mixes)
        return mixes

    def opening_bids(self) -> dict[int, Array]:
        """For each prize that can come first, the chances of the first bids, seats × bids."""
        opening = Stage.opening(self.game)
        masks = np.arange(self.game.action_count) <= np.array(opening.budgets)[:, None]
        return {
            prize: self.probabilities(self._codec.openings(opening, prize), masks)
            for prize in self._codec.kinds
        }

    def save(self, path: str | os.PathLike[str], notes: dict[str, Any] | None = None) -> None:
        """Write a file that `load` reads. `notes` is JSON that goes into its header for people to read."""
        write_table(strategy_path(path), self.game, self.table, notes or {})

    def _solve_afresh(self, positions: Positions, rows: Ints, mixes: Array) -> Ints:
        """Answer from a table for the game that starts at the first of `rows`; return the rows left."""
        points, tokens = positions.points[rows[0]], positions.tokens[rows[0]]
        budgets = np.where(points > 0, self.table.width - 1, tokens)
        bag = tuple(sorted([int(positions.prize[rows[0]]), *self._codec.bag_of(positions, rows[0])]))
        opening = Stage(bag, tuple(points.tolist()), tuple(budgets.tolist()))
        table = _table_from(filed(opening)[0], self.game.options.max_rebids)

        kinds = np.isin(self._codec.kinds, bag)
        fits = ~positions.bag[rows][:, ~kinds].any(axis=1) & (positions.tokens[rows] < table.width).all(
            axis=1
        )
        asked, answers = positions.take(rows[fits]), mixes[rows[fits]]
        missing = look_up(table, self._slots, asked._replace(bag=asked.bag.compress(kinds, axis=1)), answers)
        mixes[rows[fits]] = answers
        return np.concatenate((rows[fits][missing], rows[~fits]))


def optimal(game: Game[Any]) -> Strategy:
    """The exact equilibrium of the two-player Paper auction."""
    auction = paper_auction(game, "The agent 'optimal'")
    if auction.players != 2:
        raise InputError(
            f"The agent 'optimal' needs players=2; for {auction.players} players, "
            "`bidzoo solve paper_auction --out FILE.npz` makes an agent."
        )
    return Strategy(auction, "optimal", _table_from(Stage.opening(auction), auction.options.max_rebids))


def load_strategy(path: str | os.PathLike[str], game: Game[Any]) -> Strategy:
    """Read a file that `Strategy.save` wrote under the same rules."""
    auction = paper_auction(game, "A strategy file")
    return Strategy(auction, os.fspath(path), read_table(Path(path), auction))


def paper_auction(game: Game[Any], subject: str) -> PaperAuction:
    """The game itself, if it is the Paper auction; `subject` is what needs it to be."""
    game.require("solver", subject)
    if not isinstance(game, PaperAuction):
        raise InputError(f"{subject} is only for paper_auction, not {game.id}.")
    if game.options.payment != "first":
        raise InputError(f"{subject} models only payment=first, not payment={game.options.payment}.")
    return game


def strategy_path(path: str | os.PathLike[str]) -> Path:
    """A place where a strategy can be saved, so that a long solve is not lost to a typing error."""
    checked = Path(path)
    if checked.suffix.lower() != ".npz":
        raise InputError(f"A strategy file's name must end in .npz, and {checked} does not.")
    check_outputs({"The solver": checked}, replaces="strategy")
    return checked


@functools.lru_cache(maxsize=4)
def _table_from(opening: Stage, max_rebids: int) -> StrategyTable:
    return induct(opening, max_rebids).table
