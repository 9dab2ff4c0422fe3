"""The table with a learner in every seat."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bidzoo.agents.versus.pools import Opponents
from bidzoo.agents.versus.table import Positions, Table
from bidzoo.envs import Game, InputError
from bidzoo.envs.adapters.actions import action_id
from bidzoo.envs.engine.kernels import FORFEIT
from bidzoo.envs.engine.records import NOBODY
from bidzoo.support.arrays import Array


class SelfPlay(Table):
    """A slot is one seat of one game, so each seat has a trajectory of its own and the losers learn too.

    A step takes the decisions that are made at once. A seat that is not asked can only `wait`.
    """

    def __init__(self, game: Game[Any], size: int, **settings: Any) -> None:
        super().__init__(game, size, game.players, **settings)

    def set_opponents(self, opponents: Opponents, rows: Sequence[int]) -> None:
        raise InputError("In self-play there are no opponents to set.")

    def _begin(self, rows: Array, positions: Positions) -> None:
        if (self.batch.states["seat"][rows] == NOBODY).any():
            raise InputError("The game ends before the learner is ever asked.")
        self._open_series(rows)
        slots = self.slots_of(rows)
        self.observations[slots], self.masks[slots] = self._observe(slots)

    def _checked(self, actions: Array, rows: Array) -> Array:
        """As games × seats, with FORFEIT in place of those that lose the game. Every game steps each time."""
        game = self.game
        asked = np.flatnonzero(self.batch.states["asked"][:, None] >> np.arange(game.players) & 1)
        chosen = actions.take(asked)
        for slot in asked[chosen.view(np.uint64) >= game.action_count]:
            action_id(actions[slot], game.action_count, f"slot {slot}")
        if len(masked := asked[self.masks.take(asked * game.action_count + chosen) == 0]):
            self._object(masked, int(actions[masked[0]]))
            actions[masked] = FORFEIT
        return actions.reshape(self.size, game.players)

    def _play(self, actions: Array, rows: Array, rewards: Array) -> Array:
        states, paid = self.batch.states, rewards.reshape(actions.shape)
        asked, waiting = states["seat"].astype(np.int64), np.bitwise_count(states["asked"])
        while len(rows):
            step = self._move(rows, actions[rows, asked])
            if np.count_nonzero(step.rewards):
                paid[rows] += step.rewards
            going = ((waiting > 1) & ~step.done).nonzero()[0]
            rows, asked, waiting = rows[going], step.seat[going], waiting[going] - 1
        if self.series > 1:
            self.rewards_by_game[np.arange(len(rewards)), self.games_played.repeat(self.slots_a_game)] += (
                rewards
            )
        self.forfeits = (states["offender"] != NOBODY).repeat(self.slots_a_game)
        finished = (states["seat"] == NOBODY).nonzero()[0]
        self.games_played[finished] += 1
        over = self.games_played[finished] == self.series
        if not over.all():
            self._deal(finished[~over], {})
        self.observations, self.masks = self._observe(self._slots_by_row.ravel())
        ended: Array = finished[over]
        return ended

    def _observe(self, slots: Array) -> tuple[Array, Array]:
        games, seats, states = slots // self.game.players, self.seats[slots], self.batch.states
        seen, masks = self._look(states, games, seats)
        later = (states["asked"][games] >> seats & 1 & (states["seat"][games] != seats)).nonzero()[0]
        if len(later):
            # In these copies, each seat that is still to answer goes first. Choices are sealed, so it may.
            copies = states.take(games[later])
            copies["seat"] = seats[later]
            masks[later] = self._look(copies, np.arange(len(later)), seats[later])[1]
        return seen, masks
