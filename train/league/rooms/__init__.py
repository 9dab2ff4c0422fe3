"""Where a run's games are played: in one room under its own rules, or in many that are drawn."""

import json
from collections.abc import Mapping
from typing import Any

from bidzoo.agents import Agent
from bidzoo.support.arrays import Array
from bidzoo.train.league.members import LEARNER, League
from bidzoo.train.league.rooms.drawn import Draws
from bidzoo.train.league.rooms.room import Learners, Room
from bidzoo.train.league.rooms.shared_deals import SharedDealsRoom


class Rooms:
    def __init__(self, league: League) -> None:
        self.league, self.draws = league, Draws(league)
        self.rooms: list[Room] = []

    def open(self) -> None:
        self.rooms = self.draws.first_rooms() if self.league.settings.draws_rooms else [self._only_room()]
        for room in self.rooms:
            room.scatter()

    def play(self, learners: Learners, teacher: Agent | None, last_step: int) -> list[Array]:
        """A rollout's games, up to the run's last step. Returns the teacher's lessons."""
        lessons = []
        for _ in range(self.league.settings.horizon):
            for room in self.rooms:
                lessons += room.ask(learners, teacher, last_step)
            for learner in learners.values():
                learner.decide()
            for room in self.rooms:
                room.answer(learners)
            if learners[LEARNER].num_timesteps == last_step or all(room.is_waiting for room in self.rooms):
                break
        return lessons

    def renew(self, learners: Learners) -> None:
        self.rooms = [room.renewed(learners) for room in self.rooms]

    def state(self) -> dict[str, Any]:
        return {"rooms": [room.state() for room in self.rooms], "lost": json.dumps(self.draws.lost)}

    def restore(self, state: Mapping[str, Any]) -> bool:
        """Whether the stored games can go on."""
        stored, self.draws.lost = state["rooms"], json.loads(state["lost"])
        self.rooms = self.draws.reopen(stored) if "guest" in stored[0] else [self._only_room()]
        return all(room.restore(saved) for room, saved in zip(self.rooms, stored, strict=True))

    def _only_room(self) -> Room:
        return (SharedDealsRoom if self.league.settings.tables_per_deal > 1 else Room)(self.league)
