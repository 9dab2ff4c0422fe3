"""The training loop: play a rollout, learn from it, and keep the league fresh."""

import contextlib
import dataclasses
import json
import time
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from bidzoo.agents import Agent
from bidzoo.agents.networks.general import GeneralNetwork
from bidzoo.agents.networks.perceptron import Network
from bidzoo.agents.networks.plain_moves import with_plain_moves
from bidzoo.agents.onnx_agent import OnnxAgent, describe
from bidzoo.agents.outside.checks import forgetful
from bidzoo.envs import InputError
from bidzoo.support.arrays import Array
from bidzoo.train.league.encoding import Encoding
from bidzoo.train.league.general.encoding import GeneralEncoding
from bidzoo.train.league.general.rooms import Rooms
from bidzoo.train.league.learner import Learner
from bidzoo.train.league.members import EXPLOITER, FIRST_OPPONENT, LEARNER, League
from bidzoo.train.league.settings import MAX_STEPS, Config, Settings
from bidzoo.train.league.start import SCRATCH, Start, read_start
from bidzoo.train.league.tables import Tables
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
        self.warmed_up = _was_warmed_up(checkpoint, settings) if checkpoint else settings.start == SCRATCH
        self.teacher, network, critic = (
            Start() if checkpoint and self.warmed_up else read_start(config, start)
        )
        opponents = opponents or [load_opponent(name, game) for name in settings.opponents]
        self.league = League(game, settings, [forgetful(agent) for agent in opponents], self.rng)
        general = settings.general or isinstance(network, GeneralNetwork)
        general = "rooms" in checkpoint if checkpoint else general
        encoding = self._set_rooms() if general else self._set_tables(network, checkpoint)
        if checkpoint:
            settings = dataclasses.replace(settings, layers=_stored_widths(checkpoint))
        elif network:
            settings = dataclasses.replace(settings, layers=network.widths)
        members = (LEARNER, EXPLOITER) if settings.exploiter_tables else (LEARNER,)
        with _torch_set_up(settings.threads):  # the first weights too depend on the number of threads
            self.learners = {member: Learner(game, settings, encoding, self.rng) for member in members}
        self.learner = self.learners[LEARNER]
        if checkpoint:
            self._restore(checkpoint)
        elif network:
            self.learner.adopt(network, critic or {})

    def _set_tables(
        self, network: Network | GeneralNetwork | None, checkpoint: dict[str, Any] | None
    ) -> Encoding:
        game = self.config.game
        self.tables: Tables | Rooms = Tables(game, self.league, self.rng)
        if checkpoint:
            return Encoding(**checkpoint["encoding"])
        self.tables.scatter()
        sample = self.tables.now.observation
        if isinstance(network, Network):
            return Encoding.of_network(network, sample)
        return Encoding.for_game(game, sample)

    def _set_rooms(self) -> GeneralEncoding:
        settings = self.config.settings
        encoding = GeneralEncoding.for_run(self.config.game, settings.ranges if settings.drawn_rules else {})
        self.tables = Rooms(self.league, encoding)
        self.tables.scatter()
        return encoding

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

    def agent(self) -> OnnxAgent:
        game, network = self.config.game, self.learner.network()
        if isinstance(network, GeneralNetwork):
            model = network.to_onnx(game)
        else:
            model = network.to_onnx(game.observation_size)
            model = with_plain_moves(model, game) if self.config.settings.plain_moves else model
        describe(model, game)
        return OnnxAgent(game, "learner", bytes(model.SerializeToString()))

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
        encoding = self.learner.encoding
        return {
            "seconds": self.seconds,
            "milestone": self.milestone,
            "warmed_up": self.warmed_up,
            "rng": json.dumps(self.rng.bit_generator.state),
            **({"encoding": dataclasses.asdict(encoding)} if isinstance(encoding, Encoding) else {}),
            "learners": [learner.state() for learner in self.learners.values()],
            "league": self.league.state(),
            **self.tables.state(),
        }

    def _restore(self, state: dict[str, Any]) -> None:
        self.seconds = state["seconds"]
        self.league.restore(state["league"])
        for learner, saved in zip(self.learners.values(), state["learners"], strict=True):
            learner.restore(saved)
        # A run that is resumed for longer has milestones ahead of it again.
        self.milestone = min(state["milestone"], int(self.progress * SNAPSHOTS_A_RUN))
        if not self.tables.restore(state):  # only the games in progress are lost
            self.tables.scatter()
            for learner in self.learners.values():
                learner.trajectories.forget()
        self.rng.bit_generator.state = json.loads(state["rng"])

    def _play(self, teacher: Agent | None) -> list[Array]:
        """A rollout's games, up to the run's last step. Returns the teacher's lessons."""
        lessons, last_step = [], self.config.steps or MAX_STEPS
        for _ in range(self.config.settings.horizon):
            lessons += self.tables.ask(self.learners, teacher, last_step)
            for learner in self.learners.values():
                learner.decide()
            self.tables.answer(self.learners)
            if self.steps == last_step:
                break
        return lessons

    def _rollout(self) -> None:
        progress = self.progress
        self.warmed_up |= progress >= self.config.settings.warm_up
        lessons = self._play(None if self.warmed_up else self.teacher)
        if self.warmed_up:
            for learner in self.learners.values():
                learner.improve(progress)
        else:
            self.learner.imitate(np.concatenate(lessons) if lessons else None)
            self._restart_exploiter()
        if isinstance(self.tables, Rooms):
            self.tables.renew(self.learners)
        if int(self.progress * SNAPSHOTS_A_RUN) > self.milestone:
            before, self.milestone = self.milestone, int(self.progress * SNAPSHOTS_A_RUN)
            self.league.admit(self.agent().content)
            if self.milestone // SNAPSHOTS_AN_EXPLOITER > before // SNAPSHOTS_AN_EXPLOITER:
                self._restart_exploiter()

    def _restart_exploiter(self) -> None:
        if exploiter := self.learners.get(EXPLOITER):
            exploiter.policy.load_state_dict(self.learner.policy.state_dict())
            exploiter.trajectories.forget()


def _was_warmed_up(checkpoint: dict[str, Any], settings: Settings) -> bool:
    """Then a run that is resumed for longer does not imitate again. Format 1 has only the milestone."""
    guess = settings.start == SCRATCH or checkpoint["milestone"] > settings.warm_up * SNAPSHOTS_A_RUN
    return bool(checkpoint.get("warmed_up", guess))


def _stored_widths(checkpoint: dict[str, Any]) -> tuple[int, ...]:
    """The actor's hidden layers. They are its start's, if that gave it weights."""
    hidden = ("mlp_extractor.policy_net.", "action_net.trunk_")
    policy = checkpoint["learners"][0]["policy"]
    return tuple(
        len(value) for name, value in policy.items() if name.startswith(hidden) and name.endswith("bias")
    )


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
