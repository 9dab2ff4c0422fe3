"""The training loop: play a rollout, learn from it, and keep the league fresh."""

import contextlib
import dataclasses
import json
import time
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from bidzoo.agents import Agent, load_for
from bidzoo.agents.network import Network
from bidzoo.agents.onnx_agent import OnnxAgent, to_bytes
from bidzoo.envs import InputError
from bidzoo.train.encoding import Encoding
from bidzoo.train.league import EXPLOITER, FIRST_OPPONENT, LEARNER, League
from bidzoo.train.learner import Learner
from bidzoo.train.recipes import load_opponent
from bidzoo.train.settings import Config
from bidzoo.train.tables import Tables

SCRATCH = "scratch"
SNAPSHOTS_A_RUN = 20
SNAPSHOTS_AN_EXPLOITER = 4  # after so many, the exploiter starts again from the learner


class Trainer:
    """A run in memory.

    Args:
        config: The game, the settings, the seed and the length.
        opponents, start: Agents to use in place of those that the settings name.
        checkpoint: An earlier `state()` to go on from.
    """

    def __init__(
        self,
        config: Config,
        opponents: Sequence[Agent] = (),
        start: Agent | None = None,
        checkpoint: dict[str, Any] | None = None,
    ) -> None:
        game, settings = config.game, config.settings
        self.config = config
        self.rng = np.random.default_rng(config.seed)
        self.seconds, self.milestone = 0.0, 0
        self.teacher = start or (None if settings.start == SCRATCH else load_for(settings.start, game))
        opponents = opponents or [load_opponent(name, game) for name in settings.opponents]
        self.league = League(game, settings, opponents, self.rng)
        self.tables = Tables(game, self.league, self.rng)
        network = own_network(self.teacher)
        if checkpoint:
            encoding = Encoding(**checkpoint["encoding"])
        else:
            self.tables.scatter()
            sample = self.tables.now.observation
            encoding = Encoding.of_network(network, sample) if network else Encoding.for_game(game, sample)
        if network:
            settings = dataclasses.replace(
                settings, layers=tuple(len(biases) for _, biases in network.layers[:-1])
            )
        members = (LEARNER, EXPLOITER) if settings.exploiter_tables else (LEARNER,)
        with _torch_set_up(settings.threads):  # the first weights too depend on the number of threads
            self.learners = {member: Learner(game, settings, encoding, self.rng) for member in members}
        self.learner = self.learners[LEARNER]
        if network:
            self.teacher = None
            self.learner.policy.adopt(encoding.layers_of(network))
        if checkpoint:
            self._restore(checkpoint)

    @property
    def steps(self) -> int:
        """The learner's decisions so far, not counting forced ones."""
        return self.learner.num_timesteps

    @property
    def progress(self) -> float:
        if self.config.steps is not None:
            return min(self.steps / self.config.steps, 1)
        assert self.config.minutes is not None
        return min(self.seconds / 60 / self.config.minutes, 1)

    def rollouts(self) -> Iterator[float]:
        """Train to the end, yielding the progress after each rollout."""
        idle = 0
        with _torch_set_up(self.config.settings.threads):
            while self.progress < 1:
                began, before = time.perf_counter(), self.steps
                self._rollout()
                self.seconds += time.perf_counter() - began
                idle = 0 if self.steps > before else idle + 1
                if idle * self.config.settings.horizon * self.config.settings.tables > 10**6 or idle > 1000:
                    raise InputError(
                        "Under these rules the learner never has a choice, so it cannot be trained."
                    )
                yield self.progress

    def agent(self) -> OnnxAgent:
        return OnnxAgent(self.config.game, "learner", to_bytes(self.learner.network(), self.config.game))

    def win_shares(self) -> dict[str, float]:
        """The learner's recent win share against each opponent's table, and the exploiter's against it."""
        shares, met = self.league.win_shares(), self.league.games > 0
        named = {
            agent.name: float(shares[member])
            for member, agent in enumerate(self.league.opponents, FIRST_OPPONENT)
            if met[member]
        }
        if met[EXPLOITER]:
            named["exploiter's own"] = float(1 - shares[EXPLOITER] * (self.config.game.players - 1))
        return named

    def state(self) -> dict[str, Any]:
        return {
            "seconds": self.seconds,
            "milestone": self.milestone,
            "rng": json.dumps(self.rng.bit_generator.state),
            "encoding": dataclasses.asdict(self.learner.encoding),
            "learners": [learner.state() for learner in self.learners.values()],
            "league": self.league.state(),
            "games": self.tables.batch.states.view(np.uint8),
            "games_layout": str(self.tables.batch.states.dtype.descr),
        }

    def _restore(self, state: dict[str, Any]) -> None:
        self.seconds, self.milestone = state["seconds"], state["milestone"]
        self.league.restore(state["league"])
        for learner, saved in zip(self.learners.values(), state["learners"], strict=True):
            learner.restore(saved)
        batch = self.tables.batch
        if state["games_layout"] == str(batch.states.dtype.descr):
            self.tables.now = batch.restore(state["games"].view(batch.states.dtype))
        else:  # another release laid the games out differently, so only those in progress are lost
            self.tables.scatter()
            for learner in self.learners.values():
                learner.trajectories.forget()
        self.rng.bit_generator.state = json.loads(state["rng"])

    def _rollout(self) -> None:
        settings, progress = self.config.settings, self.progress
        warming_up = progress < settings.warm_up and settings.start != SCRATCH
        teacher = self.teacher if warming_up else None
        played = [self.tables.play(self.learners, teacher) for _ in range(settings.horizon)]
        if warming_up:
            lessons = [lesson for lesson in played if lesson is not None]
            self.learner.imitate(np.concatenate(lessons) if lessons else None)
            self._restart_exploiter()
        else:
            for learner in self.learners.values():
                learner.improve(progress)
        if int(self.progress * SNAPSHOTS_A_RUN) > self.milestone:
            self.milestone = int(self.progress * SNAPSHOTS_A_RUN)
            self.league.admit(self.agent().content)
            if self.milestone % SNAPSHOTS_AN_EXPLOITER == 0:
                self._restart_exploiter()

    def _restart_exploiter(self) -> None:
        if exploiter := self.learners.get(EXPLOITER):
            exploiter.policy.load_state_dict(self.learner.policy.state_dict())
            exploiter.trajectories.forget()


def own_network(agent: Agent | None) -> Network | None:
    """The agent's weights, if training can go on from them."""
    if isinstance(agent, OnnxAgent):
        with contextlib.suppress(InputError):
            return agent.network()
    return None


@contextlib.contextmanager
def _torch_set_up(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)  # tiny probabilities would otherwise slow every product they touch
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(before)
