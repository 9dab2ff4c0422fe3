"""The training loop: play a rollout, learn from it, and keep the league fresh."""

import contextlib
import json
import time
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from bidzoo.agents import Agent
from bidzoo.agents.networks.general import trunk_widths
from bidzoo.agents.onnx_agent import OnnxAgent, describe
from bidzoo.agents.outside.checks import forgetful
from bidzoo.envs import InputError
from bidzoo.train.league.config import MAX_STEPS, Config
from bidzoo.train.league.learner import Learner
from bidzoo.train.league.members import EXPLOITER, LEARNER, League
from bidzoo.train.league.networks.design import Design
from bidzoo.train.league.networks.general import General
from bidzoo.train.league.networks.perceptron import Perceptron, Ramps
from bidzoo.train.league.rooms import Rooms
from bidzoo.train.league.settings import SCRATCH
from bidzoo.train.league.start import Start, read_start
from bidzoo.train.recipes import load_opponent

SNAPSHOTS_A_RUN = 20
SNAPSHOTS_AN_EXPLOITER = 4  # after so many, the exploiter starts again from the learner
_CLOSE_IMITATION = 0.8  # sharing this much of its teacher's probability, a learner is nearly as strong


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
        self.warmed_up = checkpoint["warmed_up"] if checkpoint else settings.start == SCRATCH
        self.start = Start() if checkpoint and self.warmed_up else read_start(config, start)
        opponents = opponents or [load_opponent(name, game) for name in settings.opponents]
        if not checkpoint and (seated := [agent.name for agent in opponents if agent.seated]):
            raise InputError(
                f"{seated[0]} needs its memory or its view, which the league's opponents do not get; "
                "train against it with vec_env."
            )
        self.league = League(game, settings, [forgetful(agent) for agent in opponents], self.rng)
        self.rooms = Rooms(self.league)
        if checkpoint:
            self._restore(checkpoint)
        else:
            self._begin()

    @property
    def learner(self) -> Learner:
        return self.learners[LEARNER]

    @property
    def steps(self) -> int:
        """The learner's decisions so far, not counting forced ones."""
        return self.learner.num_timesteps

    @property
    def progress(self) -> float:
        return self.config.progress(self.steps, self.seconds)

    @property
    def still_imitating(self) -> bool:
        """Whether the warm-up left the learner far from the agent that it was to imitate."""
        return self.learner.agreement is not None and self.learner.agreement < _CLOSE_IMITATION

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

    def agent(self, with_critic: bool = True) -> OnnxAgent:
        model = self.learner.to_onnx(with_critic and self._critic_gives_payoffs)
        describe(model, self.config.game)
        return OnnxAgent(self.config.game, "learner", bytes(model.SerializeToString()))

    def state(self) -> dict[str, Any]:
        settings = self.learner.settings
        return {
            "seconds": self.seconds,
            "milestone": self.milestone,
            "warmed_up": self.warmed_up,
            "rng": json.dumps(self.rng.bit_generator.state),
            "widths": [settings.layers, settings.critic_layers],
            "learners": [learner.state() for learner in self.learners.values()],
            "league": self.league.state(),
            **self.learner.design.state(),
            **self.rooms.state(),
        }

    @property
    def _critic_gives_payoffs(self) -> bool:
        """A lead in the score says too little of who will win."""
        return bool(self.config.game.options.reward != "score")

    def _begin(self) -> None:
        self.rooms.open()
        design = self.start.design(self.config, self.rooms.rooms[0].now.observation)
        actor, critic = design.weights_of(self.start.network) if self.start.network else ({}, {})
        critic = critic if self._critic_gives_payoffs else {}
        self._make_learners(design, trunk_widths(actor), trunk_widths(critic))
        if actor:
            self.learner.adopt(actor, critic)

    def _restore(self, state: dict[str, Any]) -> None:
        ramps = state.get("encoding")
        design = Perceptron(self.config, Ramps(**ramps)) if ramps else General(self.config)
        self._make_learners(design, *state["widths"])
        self.seconds = state["seconds"]
        self.league.restore(state["league"])
        for learner, saved in zip(self.learners.values(), state["learners"], strict=True):
            learner.restore(saved)
        # A run that is resumed for longer has milestones ahead of it again.
        self.milestone = min(state["milestone"], int(self.progress * SNAPSHOTS_A_RUN))
        if not self.rooms.restore(state):  # only the games in progress are lost
            self.rooms.open()
            for learner in self.learners.values():
                learner.trajectories.forget()
        self.rng.bit_generator.state = json.loads(state["rng"])

    def _make_learners(self, design: Design, layers: Sequence[int], critic_layers: Sequence[int]) -> None:
        """Widths that are given take the place of the settings'."""
        given = {"layers": tuple(layers), "critic_layers": tuple(critic_layers)}
        settings = self.config.settings.model_copy(
            update={name: given[name] for name in given if given[name]}
        )
        members = (LEARNER, EXPLOITER) if settings.exploiter_tables else (LEARNER,)
        with _torch_set_up(settings.threads):  # the first weights too depend on the number of threads
            self.learners = {member: Learner(design, settings, self.rng) for member in members}

    def _rollout(self) -> None:
        progress = self.progress
        self.warmed_up |= progress >= self.config.settings.warm_up
        teacher = None if self.warmed_up else self.start.teacher
        lessons = self.rooms.play(self.learners, teacher, self.config.steps or MAX_STEPS)
        if self.warmed_up:
            for learner in self.learners.values():
                learner.improve(progress)
        else:
            self.learner.imitate(np.concatenate(lessons) if lessons else None)
            self._restart_exploiter()
        self.rooms.renew(self.learners)
        if int(self.progress * SNAPSHOTS_A_RUN) > self.milestone:
            before, self.milestone = self.milestone, int(self.progress * SNAPSHOTS_A_RUN)
            self.league.admit(self.agent(with_critic=False).content)
            if self.milestone // SNAPSHOTS_AN_EXPLOITER > before // SNAPSHOTS_AN_EXPLOITER:
                self._restart_exploiter()

    def _restart_exploiter(self) -> None:
        if exploiter := self.learners.get(EXPLOITER):
            exploiter.policy.load_state_dict(self.learner.policy.state_dict())
            exploiter.trajectories.forget()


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
