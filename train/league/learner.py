"""MaskablePPO, fed by tables at which it may hold any number of seats."""

from typing import Any

import numpy as np
import onnx
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger

from bidzoo.agents.networks.perceptron import Weights
from bidzoo.support.arrays import Array
from bidzoo.train.league.networks.design import Design
from bidzoo.train.league.networks.policy import HillPolicy, SoftmaxPolicy
from bidzoo.train.league.settings import Settings
from bidzoo.train.league.soap import Soap
from bidzoo.train.league.trajectories import Trajectories

_ACTIVATIONS_A_PASS = 2**17  # keeps them in the processor's cache
_ROWS_OF_AGREEMENT = 1024


class Learner(MaskablePPO):
    """The update is the stock `train`. The trainer takes the place of `learn` and of the environment."""

    policy: SoftmaxPolicy

    def __init__(self, design: Design, settings: Settings, rng: np.random.Generator) -> None:
        super().__init__(
            HillPolicy if settings.spread else SoftmaxPolicy,
            env=None,  # type: ignore[arg-type]
            learning_rate=lambda remaining: settings.learning_rate * min(0.05 + 1.9 * remaining, 1),
            n_steps=1,
            batch_size=settings.minibatch,
            n_epochs=settings.epochs,
            gamma=1,
            gae_lambda=settings.gae_lambda,
            ent_coef=1,
            policy_kwargs={"optimizer_class": Soap, "design": design, "settings": settings},
            device="cpu",
            _init_setup_model=False,
        )
        self.design, self.settings, self.rng = design, settings, rng
        self.observation_space = spaces.Box(-np.inf, np.inf, (design.inputs,))
        self.action_space, self.n_envs = spaces.Discrete(design.actions), 1
        with torch.random.fork_rng():
            torch.manual_seed(int(rng.integers(2**63)))
            self._setup_model()
        self.set_logger(Logger(None, []))
        self.trajectories = Trajectories(
            settings.tables, design.seats, settings.horizon, design.inputs, design.actions, rng
        )
        self.rollout_buffer = self.trajectories  # type: ignore[assignment]
        self.agreement: float | None = None
        """From 0 to 1: how like a teacher the actor played after its last lesson."""
        self._undecided = 0
        self._rows_a_pass = _ACTIVATIONS_A_PASS // max(*settings.layers, min(design.inputs, 128))
        self._finish_rollout()  # a first compile should not come out of the time allowed for training

    def expect(self, tables: Array, seats: Array) -> slice:
        """Rows of `trajectories` for decisions by these seats. The caller fills in features and masks."""
        self.num_timesteps += len(tables)
        self._undecided += len(tables)
        return self.trajectories.extend(tables, seats)

    @torch.no_grad()
    def decide(self) -> None:
        """Sample an action in every row that expects one."""
        kept = self.trajectories
        for begin in range(kept.size - self._undecided, kept.size, self._rows_a_pass):
            rows = slice(begin, min(begin + self._rows_a_pass, kept.size))
            sampled = self.policy.sample(*self._seen(rows), self.rng.random(rows.stop - begin))
            kept.actions[rows], kept.log_probs[rows], kept.sure[rows] = sampled
        self._undecided = 0

    def improve(self, progress: float) -> None:
        """One PPO update. `progress` runs from 0 to 1, and moves the schedules on."""
        settings = self.settings
        self._current_progress_remaining = 1 - progress
        self.policy.entropy_weight = settings.entropy + (settings.final_entropy - settings.entropy) * progress
        if self._finish_rollout():
            kept = self.trajectories
            self.logger.record("train/surprise", -float(kept.log_probs[kept.rows].mean()))
            kept.thin_out(settings.thinning)
            self.train()
            self.policy.average(settings.averaging)
        self.policy.narrow(progress)
        self.trajectories.keep_open()

    def imitate(self, lessons: Array | None) -> None:
        """Fit the critic, and fit the actor to a teacher's probabilities for the latest rows, if given."""
        kept, optimizer = self.trajectories, self.policy.optimizer
        if self._finish_rollout():
            for batch in kept.get(self.settings.minibatch):
                loss = torch.nn.functional.mse_loss(self.policy.critic(batch.observations), batch.returns)
                if lessons is not None:
                    chosen = self.rng.integers(len(lessons), size=self.settings.minibatch)
                    loss = loss + self.policy.lesson_loss(*self._taught(lessons, chosen))
                optimizer.zero_grad()
                loss.backward()  # type: ignore[no-untyped-call]
                optimizer.step()
            self.policy.average(1)
        if lessons is not None:
            with torch.no_grad():
                latest = np.arange(len(lessons))[-_ROWS_OF_AGREEMENT:]
                self.agreement = self.policy.agreement(*self._taught(lessons, latest))
        kept.keep_open()

    def to_onnx(self, with_critic: bool) -> onnx.ModelProto:
        critic = self.policy.critic.weights() if with_critic else {}
        return self.design.to_onnx(self.policy.slow_actor.weights(), critic, self.policy.hill)

    def adopt(self, actor: Weights, critic: Weights) -> None:
        """Take over an actor's weights, and a critic's if it has the layers of its own."""
        self.policy.actor.adopt(actor)
        self.policy.average(1)
        if self.policy.critic.fits(critic):
            self.policy.critic.adopt(critic)

    def state(self) -> dict[str, Any]:
        return {
            "policy": self.policy.state_dict(),
            "optimizer": list(self.policy.optimizer.state_dict()["state"].items()),
            "steps": self.num_timesteps,
            "agreement": self.agreement,
            "open_decisions": self.trajectories.state(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.policy.load_state_dict(state["policy"])
        optimizer = self.policy.optimizer
        optimizer.load_state_dict(optimizer.state_dict() | {"state": dict(state["optimizer"])})
        self.num_timesteps, self.agreement = state["steps"], state["agreement"]
        self.trajectories.restore(state["open_decisions"])

    @torch.no_grad()
    def _finish_rollout(self) -> bool:
        """Whether there is enough to learn from: advantages are normalised, which takes two."""
        features = torch.from_numpy(self.trajectories.features[: self.trajectories.size])
        values = torch.cat([self.policy.critic(part) for part in features.split(self._rows_a_pass)])  # type: ignore[no-untyped-call]
        self.trajectories.finish(values.numpy(), self.gae_lambda)
        if self.settings.tables_per_deal > 1:
            self.trajectories.compare_within_deals(self.settings.tables_per_deal)
        return len(self.trajectories.rows) > 1

    def _seen(self, rows: slice | Array) -> tuple[torch.Tensor, torch.Tensor]:
        kept = self.trajectories
        return torch.from_numpy(kept.features[rows]), torch.from_numpy(kept.masks[rows])

    def _taught(self, lessons: Array, chosen: Array) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        rows = chosen + self.trajectories.size - len(lessons)
        return *self._seen(rows), torch.from_numpy(lessons[chosen])
