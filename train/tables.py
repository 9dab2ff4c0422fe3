"""The games in progress, at which the league's members play and the learners gather experience."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bidzoo.agents import Agent, load_for
from bidzoo.agents.base import draw_actions
from bidzoo.envs import Batch, Game, Step
from bidzoo.support.arrays import Array
from bidzoo.train.league import LEARNER, League
from bidzoo.train.learner import Learner


class Tables:
    def __init__(self, game: Game[Any], league: League, rng: np.random.Generator) -> None:
        self.game, self.league, self.rng = game, league, rng
        self.batch = Batch(game, len(league.seating), illegal="raise")
        self.now = self.batch.reset(int(rng.integers(2**32)))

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

    def play(self, learners: Mapping[int, Learner], teacher: Agent | None = None) -> Array | None:
        """One decision at every table. Returns the teacher's probabilities for the learner's decisions."""
        observations, masks, seats, *_ = self.now
        members = self.league.seating[np.arange(len(seats)), seats]
        actions, lessons = masks.argmax(axis=1), None
        # There is nothing to learn from a forced move, and no need to ask anyone for it.
        members[np.einsum("ij->i", masks, dtype=np.int32) == 1] = self.league.size
        for member in np.flatnonzero(np.bincount(members)[: self.league.size]).tolist():
            own = np.flatnonzero(members == member)
            if member in learners:
                actions[own] = learners[member].decide(observations, masks, own, seats[own])
                if teacher and member == LEARNER:
                    lessons = teacher.probabilities(observations[own], masks[own])
            else:
                seen, legal = observations.take(own, axis=0), masks.take(own, axis=0)
                chances = self.league.probabilities(member, seen, legal, own, seats[own])
                actions[own] = draw_actions(chances, self.rng.random(len(own)))
        self.now = self.batch.step(actions)
        self._settle(self.now, learners)
        return lessons

    def _settle(self, step: Step, learners: Mapping[int, Learner]) -> None:
        paid = np.flatnonzero(step.done | step.rewards.any(axis=1))
        rewards, done = step.rewards[paid], step.done[paid]
        for learner in learners.values():
            learner.trajectories.pay(paid, self.league.incentives(paid, rewards), done)
        self.league.record(paid, rewards, done)
