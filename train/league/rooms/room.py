"""Tables under one set of rules, at which the league's members play and the learners gather experience."""

import ast
from collections.abc import Mapping
from typing import Any

import numpy as np

from bidzoo.agents import Agent, load_for
from bidzoo.agents.base import draw_actions
from bidzoo.envs import Batch, Step
from bidzoo.support.arrays import Array
from bidzoo.train.league.learner import Learner
from bidzoo.train.league.members import LEARNER, League
from bidzoo.train.league.networks.design import Encoder

Learners = Mapping[int, Learner]


class Room:
    """A move is `ask`, then each learner's `decide`, then `answer`. This one stays for the whole run."""

    def __init__(self, league: League, first: int = 0, autoreset: bool = True) -> None:
        """`first` is the number by which the learners know the first table."""
        self.game, self.league, self.rng, self.first = league.game, league, league.rng, first
        self.batch = Batch(self.game, len(league.seating), autoreset, illegal="raise")
        self.now = self.batch.reset(int(self.rng.integers(2**32)))
        self._encoder: Encoder | None = None
        self._actions = self._idle = np.zeros(0, np.int64)
        self._expected: list[tuple[Learner, Array, slice]] = []

    @property
    def is_waiting(self) -> bool:
        """Whether it has no move to make until the next rollout."""
        return False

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
                lessons += self._ask_learner(learners[member], own, teacher if member == LEARNER else None)
        return lessons

    def answer(self, learners: Learners) -> None:
        for learner, own, rows in self._expected:
            self._actions[own] = self._encoder_of(learner).game_ids(learner.trajectories.actions[rows])
        if len(self._idle):
            moving = np.delete(np.arange(self.batch.size), self._idle)
            self._settle(moving, self.batch.step(self._actions[moving], only=moving), learners)
            self.now = self.batch.restore(self.batch.states)
        else:
            self.now = self.batch.step(self._actions)
            self._settle(np.arange(self.batch.size), self.now, learners)

    def renewed(self, learners: Learners) -> "Room":
        """Between rollouts: the room in which these tables play next."""
        return self

    def state(self) -> dict[str, Any]:
        return {"games": self.batch.states.view(np.uint8), "games_layout": str(self.batch.states.dtype.descr)}

    def restore(self, state: Mapping[str, Any]) -> bool:
        """Whether the games could go on. They cannot if a plug-in has changed its state since."""
        try:
            record = np.lib.format.descr_to_dtype(ast.literal_eval(state["games_layout"]))
            self.now = self.batch.restore(state["games"].view(record))
        except ValueError:
            return False
        return True

    def _ask_learner(self, learner: Learner, own: Array, teacher: Agent | None) -> list[Array]:
        encoder, kept, now = self._encoder_of(learner), learner.trajectories, self.now
        taught = teacher.probabilities(now.observation[own], now.action_mask[own]) if teacher else None
        rows = learner.expect(self.first + own, now.seat[own])
        encoder.write(self._shown(own), own, kept.features[rows], kept.masks[rows])
        self._expected.append((learner, own, rows))
        return [] if taught is None else [encoder.lesson(taught, kept.masks[rows])]

    def _shown(self, own: Array) -> Step:
        """What a learner is shown at these tables."""
        return self.now

    def _encoder_of(self, learner: Learner) -> Encoder:
        """Made at first use, since a design may be fitted to what the rooms show."""
        self._encoder = self._encoder or learner.design.encoder(self.game)
        return self._encoder

    def _settle(self, tables: Array, step: Step, learners: Learners) -> None:
        if len(paid := np.flatnonzero(step.done | step.rewards.any(axis=1))):
            tables, rewards, done = tables[paid], step.rewards[paid], step.done[paid]
            for learner in learners.values():
                learner.trajectories.pay(self.first + tables, self.league.incentives(tables, rewards), done)
            self.league.record(tables, rewards, done)

    def _forget(self, learners: Learners) -> None:
        """Drop the decisions whose games will not be played out."""
        for learner in learners.values():
            learner.trajectories.forget(slice(self.first, self.first + self.batch.size))
