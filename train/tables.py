"""The games in progress, at which the league's members play and the learners gather experience."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bidzoo.agents import Agent, load_for
from bidzoo.agents.base import draw_actions
from bidzoo.envs import Batch, Game, Step
from bidzoo.envs.engine.records import Array
from bidzoo.eval.match import win_shares
from bidzoo.train.league import EXPLOITER, LEARNER, League
from bidzoo.train.learner import Learner
from bidzoo.train.recipes import RECIPES

_SHAPING_GAIN = 6  # makes a usual final lead about as large as the reward for a win


class Tables:
    def __init__(self, game: Game[Any], league: League, rng: np.random.Generator) -> None:
        self.game, self.league, self.rng = game, league, rng
        self.recipe = RECIPES[game.name]
        self.batch = Batch(game, len(league.seating), autoreset=False, illegal="raise")
        self.now = self.batch.reset(int(rng.integers(2**32)))
        self.secret_count = (game.players - 1) * league.size + game.players * len(self.recipe.secrets)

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
                step = self._restart(self.batch.step(actions, only=np.arange(count)))
        self.now = self.batch.restore(self.batch.states)

    def play(
        self, learners: Mapping[int, Learner], shaping: float, teacher: Agent | None = None
    ) -> Array | None:
        """One decision at every table. Returns the teacher's probabilities for the learner's decisions."""
        observations, masks, seats, *_ = self.now
        members = self.league.seating[np.arange(len(seats)), seats]
        actions, lessons = masks.argmax(axis=1), None
        # There is nothing to learn from a forced move, and no need to ask anyone for it.
        members[np.einsum("ij->i", masks, dtype=np.int32) == 1] = self.league.size
        for member in np.flatnonzero(np.bincount(members)[: self.league.size]).tolist():
            own = np.flatnonzero(members == member)
            if member in learners:
                secrets = self._secrets(own, seats[own])
                actions[own] = learners[member].decide(observations, masks, own, seats[own], secrets)
                if teacher and member == LEARNER:
                    lessons = teacher.probabilities(observations[own], masks[own])
            else:
                seen, legal = observations.take(own, axis=0), masks.take(own, axis=0)
                chances = self.league.probabilities(member, seen, legal, own, seats[own])
                actions[own] = draw_actions(chances, self.rng.random(len(own)))
        step = self.batch.step(actions)
        self._settle(step, learners, shaping)
        self.now = self._restart(step)
        return lessons

    def _settle(self, step: Step, learners: Mapping[int, Learner], shaping: float) -> None:
        ended, players = np.flatnonzero(step.done), self.game.players
        scores = self.batch.states[self.recipe.score][ended, :players] / self.game.rules["stake"][0]
        if self.game.options.reward == "score":
            paid, rewards, shares = np.arange(len(step.done)), step.rewards, win_shares(scores)
        else:
            lead = scores - scores.mean(axis=1, keepdims=True)
            paid, shares = ended, win_shares(step.rewards[ended])
            rewards = (1 - shaping) * step.rewards[ended] + shaping * _SHAPING_GAIN * lead
            if self.league.settings.team:
                lone = self.league.seating[ended] == EXPLOITER
                team = -(rewards * lone).sum(axis=1, keepdims=True) / (players - 1)
                mates = lone.any(axis=1, keepdims=True) & ~lone
                rewards = np.where(mates, rewards + self.league.settings.team * (team - rewards), rewards)
        for learner in learners.values():
            learner.trajectories.pay(paid, rewards, step.done[paid])
        if len(ended):
            self.league.record(ended, shares)
            self.league.seat(ended)

    def _restart(self, step: Step) -> Step:
        if len(ended := np.flatnonzero(step.done)):
            for whole, part in zip(step[:3], self.batch.restart(ended), strict=False):
                whole[ended] = part
        return step

    def _secrets(self, tables: Array, seats: Array) -> Array:
        """What the critic alone is told: who the rivals are, and the recipe's hidden fields."""
        players, members = self.game.players, self.league.size
        around = tables[:, None], (seats[:, None] + np.arange(players)) % players
        secrets = np.zeros((len(tables), self.secret_count), np.float32)
        if not self.league.settings.secrets:
            return secrets
        rivals = self.league.seating[around][:, 1:] + members * np.arange(players - 1)
        np.put_along_axis(secrets, rivals, 1, axis=1)
        for index, (field, scale) in enumerate(self.recipe.secrets.items()):
            begin = (players - 1) * members + index * players
            secrets[:, begin : begin + players] = self.batch.states[field][around] / scale - 1
        return secrets
