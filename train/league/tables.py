"""The games in progress, at which the league's members play and the learners gather experience."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bidzoo.agents import Agent, load_for
from bidzoo.agents.base import draw_actions
from bidzoo.envs import Batch, Game, Step
from bidzoo.support.arrays import Array
from bidzoo.train.league.encoding import Encoding
from bidzoo.train.league.learner import Learner
from bidzoo.train.league.members import LEARNER, League

Learners = Mapping[int, Learner]


class Tables:
    """Tables under one set of rules. A move is `ask`, then each learner's `decide`, then `answer`."""

    def __init__(self, game: Game[Any], league: League, rng: np.random.Generator, first: int = 0) -> None:
        """`first` is the number by which the learners know the first table."""
        self.game, self.league, self.rng, self.first = game, league, rng, first
        self.batch = Batch(game, len(league.seating), illegal="raise")
        self.now = self.batch.reset(int(rng.integers(2**32)))
        self._actions = self._idle = np.zeros(0, np.int64)
        self._expected: list[tuple[Learner, Array, slice]] = []

    def scatter(self) -> None:
        """Play the games on to different stages, or else each rollout would see one stage alone."""
        expert, size = load_for("expert", self.game), self.batch.size
        scout = Batch(self.game, 1, autoreset=False)
        step, length = scout.reset(int(self.rng.integers(2**32))), 0
        while not step.done[0]:
            step, length = scout.step(expert.sample(step.observation, step.action_mask, self.rng)), length + 1
        step = self.now
        for number in range(length):
            if count := size * (length - 1 - number) // length:
                actions = expert.sample(step.observation[:count], step.action_mask[:count], self.rng)
                step = self.batch.step(actions, only=np.arange(count))
        self.now = self.batch.restore(self.batch.states)

    def ask(self, learners: Learners, teacher: Agent | None, last_step: int) -> list[Array]:
        """Put one decision at every table to its member. Returns the teacher's answers to the learner's.

        Tables wait if their decision would take the learner beyond `last_step`.
        """
        observations, masks, seats, *_ = self.now
        members = self.league.seating[np.arange(len(seats)), seats]
        self._actions, self._idle, self._expected, lessons = masks.argmax(axis=1), seats[:0], [], []
        # There is nothing to learn from a forced move, and no need to ask anyone for it.
        members[np.einsum("ij->i", masks, dtype=np.int32) == 1] = self.league.size
        for member in np.flatnonzero(np.bincount(members)[: self.league.size]).tolist():
            own = np.flatnonzero(members == member)
            if member == LEARNER:
                own, self._idle = np.split(own, [last_step - learners[LEARNER].num_timesteps])
            if member not in learners:
                seen, legal = observations.take(own, axis=0), masks.take(own, axis=0)
                chances = self.league.probabilities(member, seen, legal, own, seats[own])
                self._actions[own] = draw_actions(chances, self.rng.random(len(own)))
            elif len(own):
                learner = learners[member]
                rows = learner.expect(self.first + own, seats[own])
                self._write(learner, own, rows)
                self._expected.append((learner, own, rows))
                if teacher and member == LEARNER:
                    taught = teacher.probabilities(observations[own], masks[own])
                    lessons.append(self._lesson(taught, learner.trajectories.masks[rows]))
        return lessons

    def answer(self, learners: Learners) -> None:
        for learner, own, rows in self._expected:
            self._actions[own] = self._game_ids(learner.trajectories.actions[rows])
        if len(self._idle):
            moving = np.delete(np.arange(self.batch.size), self._idle)
            self._settle(moving, self.batch.step(self._actions[moving], only=moving), learners)
            self.now = self.batch.restore(self.batch.states)
        else:
            self.now = self.batch.step(self._actions)
            self._settle(np.arange(self.batch.size), self.now, learners)

    def state(self) -> dict[str, Any]:
        return {"games": self.batch.states.view(np.uint8), "games_layout": str(self.batch.states.dtype.descr)}

    def restore(self, state: Mapping[str, Any]) -> bool:
        """Whether the games could go on. They cannot if another release laid its records out differently."""
        if same := state["games_layout"] == str(self.batch.states.dtype.descr):
            self.now = self.batch.restore(state["games"].view(self.batch.states.dtype))
        return bool(same)

    def _write(self, learner: Learner, own: Array, rows: slice) -> None:
        assert isinstance(learner.encoding, Encoding)
        learner.encoding.write(self.now.observation, own, learner.trajectories.features[rows])
        learner.trajectories.masks[rows] = self.now.action_mask.take(own, axis=0)

    def _lesson(self, taught: Array, allowed: Array) -> Array:
        return taught

    def _game_ids(self, actions: Array) -> Array:
        return actions

    def _settle(self, tables: Array, step: Step, learners: Learners) -> None:
        if len(paid := np.flatnonzero(step.done | step.rewards.any(axis=1))):
            tables, rewards, done = tables[paid], step.rewards[paid], step.done[paid]
            for learner in learners.values():
                learner.trajectories.pay(self.first + tables, self.league.incentives(tables, rewards), done)
            self.league.record(tables, rewards, done)
