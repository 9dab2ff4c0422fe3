"""MaskablePPO, fed by tables at which it may hold any number of seats."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger

from bidzoo.agents.base import draw_actions
from bidzoo.agents.networks.general import GeneralNetwork
from bidzoo.agents.networks.perceptron import Network
from bidzoo.envs import Game
from bidzoo.support.arrays import Array
from bidzoo.train.league.encoding import Encoding
from bidzoo.train.league.general.encoding import GeneralEncoding
from bidzoo.train.league.general.policy import GeneralPolicy
from bidzoo.train.league.policy import BidderPolicy, log_chances
from bidzoo.train.league.settings import Settings
from bidzoo.train.league.soap import Soap
from bidzoo.train.league.trajectories import NEAR_CERTAIN, Trajectories

_ROWS_A_PASS = 1024  # keeps the activations in the processor's cache
_DOUBT = 0.03  # how much of a teacher's certainty is left over for trying other actions


class Learner(MaskablePPO):
    """The update is the stock `train`. The trainer takes the place of `learn` and of the environment."""

    policy: BidderPolicy

    def __init__(
        self,
        game: Game[Any],
        settings: Settings,
        encoding: Encoding | GeneralEncoding,
        rng: np.random.Generator,
    ) -> None:
        general, seats, actions = {}, game.players, game.action_count
        if isinstance(encoding, GeneralEncoding):
            general, seats, actions = {"encoding": encoding}, encoding.seats, encoding.actions
        super().__init__(
            GeneralPolicy if general else BidderPolicy,
            env=None,  # type: ignore[arg-type]
            learning_rate=lambda remaining: settings.learning_rate * min(0.05 + 1.9 * remaining, 1),
            n_steps=1,
            batch_size=settings.minibatch,
            n_epochs=settings.epochs,
            gamma=1,
            gae_lambda=settings.gae_lambda,
            ent_coef=1,
            policy_kwargs={
                "net_arch": {"pi": settings.layers, "vf": settings.critic_layers},
                "optimizer_class": Soap,
                **general,
            },
            device="cpu",
            _init_setup_model=False,
        )
        self.settings, self.encoding, self.rng = settings, encoding, rng
        self.observation_space = spaces.Box(-np.inf, np.inf, (len(encoding),))
        self.action_space, self.n_envs = spaces.Discrete(actions), 1
        with torch.random.fork_rng():
            torch.manual_seed(int(rng.integers(2**63)))
            self._setup_model()
        self.set_logger(Logger(None, []))
        self.trajectories = Trajectories(
            settings.tables, seats, settings.horizon, len(encoding), actions, rng
        )
        self.rollout_buffer = self.trajectories  # type: ignore[assignment]
        self.agreement: float | None = None
        """How much of a teacher's probability the actor shared after its last lesson."""
        self._undecided = 0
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
        for begin in range(kept.size - self._undecided, kept.size, _ROWS_A_PASS):
            rows = slice(begin, min(begin + _ROWS_A_PASS, kept.size))
            features, masks = torch.from_numpy(kept.features[rows]), torch.from_numpy(kept.masks[rows])
            logs = log_chances(self.policy.actor, features, masks.float())
            chances = torch.softmax(logs, 1)
            kept.actions[rows] = actions = draw_actions(chances.numpy(), self.rng.random(len(logs)))
            kept.log_probs[rows] = logs.numpy()[np.arange(len(logs)), actions]
            kept.sure[rows] = chances.amax(1).numpy() >= NEAR_CERTAIN
        self._undecided = 0

    def improve(self, progress: float) -> None:
        """One PPO update. `progress` runs from 0 to 1, and anneals the learning rate and the entropy."""
        settings = self.settings
        self._current_progress_remaining = 1 - progress
        self.policy.entropy_weight = settings.entropy + (settings.final_entropy - settings.entropy) * progress
        self.policy.kl_coef = settings.kl_coef
        if self._finish_rollout():
            kept = self.trajectories
            self.logger.record("train/surprise", -float(kept.log_probs[kept.rows].mean()))
            kept.thin_out(settings.thinning)
            self.train()
            self.policy.average(settings.averaging)
        self.trajectories.keep_open()

    def imitate(self, lessons: Array | None) -> None:
        """Fit the critic, and fit the actor to a teacher's probabilities for the latest rows, if given."""
        kept, optimizer = self.trajectories, self.policy.optimizer
        if self._finish_rollout():
            for batch in kept.get(self.settings.minibatch):
                loss = torch.nn.functional.mse_loss(self.policy.values(batch.observations), batch.returns)
                if lessons is not None and len(lessons):
                    loss = loss + self._lesson_loss(lessons)
                optimizer.zero_grad()
                loss.backward()  # type: ignore[no-untyped-call]
                optimizer.step()
            self.policy.average(1)
        if lessons is not None:
            self.agreement = self._agreement(lessons)
        kept.keep_open()

    @torch.no_grad()
    def _agreement(self, lessons: Array) -> float:
        kept, lessons = self.trajectories, lessons[-_ROWS_A_PASS:]
        features, masks = (
            torch.from_numpy(part[kept.size - len(lessons) : kept.size])
            for part in (kept.features, kept.masks)
        )
        chances = log_chances(self.policy.actor, features, masks.float()).exp().numpy()
        return float(np.minimum(chances, lessons).sum(axis=1).mean())

    def network(self) -> Network | GeneralNetwork:
        return self.encoding.to_network(self.policy.slow_layers())

    def adopt(self, network: Network | GeneralNetwork, critic: Mapping[str, torch.Tensor]) -> None:
        """Take over an actor's weights, and a critic's if they have the shapes of its own."""
        own = {
            name: value.shape
            for name, value in self.policy.state_dict().items()
            if name.startswith("critic.")
        }
        if own == {name: value.shape for name, value in critic.items()}:
            self.policy.load_state_dict(critic, strict=False)
        if isinstance(network, Network):
            assert isinstance(self.encoding, Encoding)
            self.policy.adopt(self.encoding.layers_of(network))
        else:
            self.policy.adopt(network.layers)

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
        self.num_timesteps, self.agreement = state["steps"], state.get("agreement")
        self.trajectories.restore(state["open_decisions"])

    @torch.no_grad()
    def _finish_rollout(self) -> bool:
        """Whether there is enough to learn from: advantages are normalised, which takes two."""
        features = torch.from_numpy(self.trajectories.features[: self.trajectories.size])
        values = torch.cat([self.policy.values(part) for part in features.split(_ROWS_A_PASS)])  # type: ignore[no-untyped-call]
        self.trajectories.finish(values.numpy(), self.gae_lambda)
        return len(self.trajectories.rows) > 1

    def _lesson_loss(self, lessons: Array) -> torch.Tensor:
        kept = self.trajectories
        chosen = self.rng.integers(len(lessons), size=self.settings.minibatch)
        rows = chosen + kept.size - len(lessons)
        masks = torch.from_numpy(kept.masks[rows]).float()
        taught = torch.from_numpy(lessons[chosen])
        # Doubt goes mostly to ids near the teacher's, which are nearly the same bid.
        ids = torch.arange(masks.shape[1])
        nearby = (taught @ 0.5 ** (ids[:, None] - ids).abs()) * masks
        target = (1 - _DOUBT) * taught + _DOUBT * nearby / nearby.sum(dim=1, keepdim=True)
        return (
            -(target * log_chances(self.policy.actor, torch.from_numpy(kept.features[rows]), masks))
            .sum(dim=1)
            .mean()
        )
