"""A room in which several tables play each deal, as in duplicate bridge."""

import numpy as np

from bidzoo.envs import InputError, Step
from bidzoo.envs.engine.chance import SEED_RANGE
from bidzoo.support.arrays import Array
from bidzoo.train.league.members import League
from bidzoo.train.league.rooms.room import Learners, Room


class SharedDealsRoom(Room):
    """Plays one whole game at each table in a rollout, so that the tables of one deal are judged together."""

    def __init__(self, league: League) -> None:
        super().__init__(league, autoreset=False)
        # A first compile should not come out of the time allowed for training.
        self.batch.step(self.now.action_mask.argmax(axis=1))
        self._deal()

    @property
    def is_waiting(self) -> bool:
        return bool(self._over.all())

    def scatter(self) -> None:
        """Each rollout sees every stage anyway."""

    def renewed(self, learners: Learners) -> Room:
        if not self.is_waiting and self._moves == self.league.settings.horizon:
            raise InputError(f"With tables_per_deal, horizon must cover a game, and {self._moves} does not.")
        if not self.is_waiting:  # the run ends in the middle of these games
            self._forget(learners)
        self._deal()
        return self

    def _deal(self) -> None:
        size, copies = self.batch.size, self.league.settings.tables_per_deal
        seeds = self.rng.integers(SEED_RANGE, size=-(-size // copies), dtype=np.uint64)
        self.now = self.batch.reset(seeds=seeds.repeat(copies)[:size])
        self._over, self._moves = np.zeros(size, np.bool_), 0
        self.league.earned[:] = 0

    def _settle(self, tables: Array, step: Step, learners: Learners) -> None:
        ending = step.done & ~self._over[tables]
        self._over[tables] |= ending
        self._moves += 1
        super()._settle(tables, step._replace(done=ending), learners)
