"""The actor and the critic, and the two ways in which an actor's outputs give probabilities."""

import copy
import functools
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor
from torch.nn.functional import logsigmoid, mse_loss

from bidzoo.agents.base import draw_actions
from bidzoo.agents.networks.hill import SPAN, Hill
from bidzoo.agents.networks.perceptron import MASKED_LOGIT
from bidzoo.envs import InputError
from bidzoo.support.arrays import Array
from bidzoo.train.league.networks.design import Design, TorchLayers
from bidzoo.train.league.settings import Settings

NEAR_CERTAIN = 0.95
_DOUBT = 0.03  # how much of a teacher's certainty is left over for trying other actions
_OUTSIDE_WEIGHT = 0.01
_AVERAGED_PARTS = 8  # a hill's slow average reaches back over the last of about so many parts of the run


def log_chances(actor: TorchLayers, features: Tensor, masks: Tensor) -> Tensor:
    return torch.log_softmax(actor(features) + (1 - masks.float()) * MASKED_LOGIT, dim=1)


class SoftmaxPolicy(MaskableActorCriticPolicy):
    """Keeps a slow average of its actor, which pulls the actor toward it and is saved as the agent."""

    def __init__(self, *args: Any, design: Design, settings: Settings, **kwargs: Any) -> None:
        self.design, self.settings, self.entropy_weight = design, settings, settings.entropy
        super().__init__(*args, **kwargs)
        self.slow_actor = copy.deepcopy(self.actor, {id(design): design}).requires_grad_(False)

    def _build(self, lr_schedule: Schedule) -> None:
        self.actor = TorchLayers(self.design.actor, self.design.inputs, self.settings.layers)
        self.critic = TorchLayers(self.design.critic, self.design.inputs, self.settings.critic_layers)
        self.optimizer = self.optimizer_class(self.parameters(), lr=lr_schedule(1))  # type: ignore[call-arg]

    @property
    def hill(self) -> Hill | None:
        return None

    def sample(self, features: Tensor, masks: Tensor, uniforms: Array) -> tuple[Array, Array, Array]:
        """For each row an action, the logarithm of its probability, and whether any was near certain."""
        logs = log_chances(self.actor, features, masks)
        chances = torch.softmax(logs, 1)
        actions = draw_actions(chances.numpy(), uniforms)
        return actions, logs.numpy()[np.arange(len(logs)), actions], chances.amax(1).numpy() >= NEAR_CERTAIN

    def evaluate_actions(  # type: ignore[override]
        self, obs: Tensor, actions: Tensor, action_masks: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """As the stock method, without its slow distribution objects.

        In the entropy's place stands the whole bonus: weighted entropy less the weighted KL divergence from
        the slow average. The algorithm's own `ent_coef` is 1.
        """
        logs, kl_coef = log_chances(self.actor, obs, action_masks), self.settings.kl_coef
        cost = (self.entropy_weight + kl_coef) * logs
        if kl_coef:
            cost = cost - kl_coef * log_chances(self.slow_actor, obs, action_masks)
        bonus = -(torch.softmax(logs, dim=1) * cost).sum(dim=1)
        return self.critic(obs), logs.gather(1, actions[:, None]).flatten(), bonus

    def lesson_loss(self, features: Tensor, masks: Tensor, taught: Tensor) -> Tensor:
        # Doubt goes mostly to ids near the teacher's, which are nearly the same bid.
        ids = torch.arange(masks.shape[1])
        nearby = (taught @ 0.5 ** (ids[:, None] - ids).abs()) * masks
        target = (1 - _DOUBT) * taught + _DOUBT * nearby / nearby.sum(dim=1, keepdim=True)
        return -(target * log_chances(self.actor, features, masks)).sum(dim=1).mean()

    def agreement(self, features: Tensor, masks: Tensor, taught: Tensor) -> float:
        """How much of a teacher's probability the actor shares."""
        return float(log_chances(self.actor, features, masks).exp().minimum(taught).sum(dim=1).mean())

    @torch.no_grad()
    def average(self, rate: float) -> None:
        for slow, fast in zip(self.slow_actor.parameters(), self.actor.parameters(), strict=True):
            slow.lerp_(fast, rate)

    def narrow(self, progress: float) -> None:
        """Between rollouts. `progress` runs from 0 to 1."""


class HillPolicy(SoftmaxPolicy):
    """The actor names one bid, and a schedule says how far from it the policy strays.

    Only the probability of the bid that was made is worked out, so the number of bids costs nothing.
    """

    spread: Tensor
    updates: Tensor

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.register_buffer("spread", torch.tensor(self.settings.spread))
        self.register_buffer("updates", torch.tensor(0))

    def _build(self, lr_schedule: Schedule) -> None:
        """Bids begin at the lowest. One that came down would stop where it no longer wins, still too high."""
        super()._build(lr_schedule)
        torch.nn.init.constant_(self.actor.get_parameter("choices.bias"), -SPAN / 2)

    @property
    def hill(self) -> Hill:
        return Hill(self.design.actions, float(self.spread), self.settings.lowest_bid)

    def sample(self, features: Tensor, masks: Tensor, uniforms: Array) -> tuple[Array, Array, Array]:
        if not masks.numpy().all():
            raise InputError("spread needs a game in which every bid is legal; for this one, set spread=0.")
        hill, centres = self.hill, self.actor(features).flatten()
        drawn = centres + torch.from_numpy(uniforms).logit(1e-12).float() / hill.steepness
        bids = hill.lowest + ((drawn / SPAN + 0.5) * hill.reach).round().long()
        actions = bids.clamp(hill.lowest, hill.actions - 1)
        # Too few bids are near certain for `thinning` to be worth its cost.
        return actions.numpy(), self._log_chances(centres, actions).numpy(), np.zeros(len(actions), np.bool_)

    def evaluate_actions(  # type: ignore[override]
        self, obs: Tensor, actions: Tensor, action_masks: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The entropy is fixed, so the bonus has the KL term, as between two normal distributions.

        It also keeps the centre near the range of bids. Far outside, a policy would try no other bid than the
        first or the last, and so could not learn that one has become better.
        """
        centres, spread = self.actor(obs).flatten(), SPAN * self.hill.spread
        bonus = -_OUTSIDE_WEIGHT * ((centres.abs() - SPAN / 2).relu() / spread).square()
        if kl_coef := self.settings.kl_coef:
            bonus = bonus - kl_coef / 2 * ((centres - self.slow_actor(obs).flatten()) / spread).square()
        return self.critic(obs), self._log_chances(centres, actions), bonus

    def lesson_loss(self, features: Tensor, masks: Tensor, taught: Tensor) -> Tensor:
        return mse_loss(self.actor(features).flatten(), self._mean_bids(taught))

    def agreement(self, features: Tensor, masks: Tensor, taught: Tensor) -> float:
        """The share of the teacher's bids that lie on the hill."""
        away = (self.actor(features).flatten() - self._mean_bids(taught)).abs()
        return float((away <= SPAN * self.spread).float().mean())

    def average(self, rate: float) -> None:
        """A hill needs a long average, which must not hold a short run back near its first weights."""
        super().average(max(rate, _AVERAGED_PARTS / (int(self.updates) + _AVERAGED_PARTS)))
        self.updates += 1

    def narrow(self, progress: float) -> None:
        self.spread.fill_(self.settings.spread ** (1 - progress) * self.settings.final_spread**progress)

    def _log_chances(self, centres: Tensor, actions: Tensor) -> Tensor:
        lower, upper, log_widths = (torch.from_numpy(row.take(actions.numpy())) for row in _bins(self.hill))
        centres = self.hill.steepness * centres
        return logsigmoid(upper - centres) + logsigmoid(centres - lower) + log_widths

    def _mean_bids(self, taught: Tensor) -> Tensor:
        return taught @ torch.as_tensor(self.hill.place(torch.arange(self.design.actions)))


@functools.lru_cache(1)
def _bins(hill: Hill) -> Array:
    """(3, actions): each bid's lower and upper edge, times the steepness, and the logarithm of its width."""
    edges = hill.steepness * hill.edges()
    return np.array([edges[:-1], edges[1:], np.log(hill.widths().clip(min=1e-30))], np.float32)
