"""The networks: an actor that sees what a seat sees, and a critic that sees more."""

import copy
import itertools
from collections.abc import Sequence
from typing import Any

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor, nn

from bidzoo.agents.network import MASKED_LOGIT
from bidzoo.envs.engine.records import Array


def _perceptron(widths: Sequence[int]) -> nn.Sequential:
    layers = ((nn.Linear(*pair), nn.ReLU(inplace=True)) for pair in itertools.pairwise(widths))
    return nn.Sequential(*itertools.chain(*layers))


def log_chances(actor: nn.Module, features: Tensor, masks: Tensor) -> Tensor:
    return torch.log_softmax(actor(features) + (masks - 1) * -MASKED_LOGIT, dim=1)


class Towers(nn.Module):
    """Stable-Baselines3's `MlpExtractor`, but the actor is given only the first `public` features."""

    def __init__(self, public: int, features: int, actor: Sequence[int], critic: Sequence[int]) -> None:
        super().__init__()
        self.public = public
        self.actor, self.critic = _perceptron([public, *actor]), _perceptron([features, *critic])
        self.latent_dim_pi, self.latent_dim_vf = actor[-1], critic[-1]

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        return self.forward_actor(features), self.forward_critic(features)

    def forward_actor(self, features: Tensor) -> Any:
        return self.actor(features[:, : self.public])

    def forward_critic(self, features: Tensor) -> Any:
        return self.critic(features)


class BidderPolicy(MaskableActorCriticPolicy):
    """Keeps a slow average of its actor. It is pulled toward that, and that is what gets saved as the agent."""

    def __init__(self, *args: Any, public: int, **kwargs: Any) -> None:
        self.public = public
        super().__init__(*args, **kwargs)
        self.slow_actor = copy.deepcopy(self.actor).requires_grad_(False)
        self.entropy_weight = self.pull_weight = 0.0

    def _build_mlp_extractor(self) -> None:
        assert isinstance(self.net_arch, dict)
        towers = Towers(self.public, self.features_dim, self.net_arch["pi"], self.net_arch["vf"])
        self.mlp_extractor = towers  # type: ignore[assignment]
        self.__dict__["towers"] = towers  # typed, and not registered twice

    towers: Towers

    @property
    def actor(self) -> nn.Sequential:
        return nn.Sequential(*self.towers.actor, self.action_net)

    def log_chances(self, features: Tensor, masks: Tensor) -> Tensor:
        return log_chances(self.actor, features[:, : self.public], masks)

    def values(self, features: Tensor) -> Any:
        return self.value_net(self.towers.critic(features)).flatten()

    def evaluate_actions(  # type: ignore[override]
        self, obs: Tensor, actions: Tensor, action_masks: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """As the stock method, without its slow distribution objects.

        In the entropy's place stands the whole bonus: weighted entropy less the weighted KL divergence from
        the slow average. The algorithm's own `ent_coef` is 1.
        """
        logs = self.log_chances(obs, action_masks)
        surprise = (self.entropy_weight + self.pull_weight) * logs
        if self.pull_weight:
            surprise = surprise - self.pull_weight * log_chances(
                self.slow_actor, obs[:, : self.public], action_masks
            )
        bonus = -(torch.softmax(logs, dim=1) * surprise).sum(dim=1)
        return self.values(obs), logs.gather(1, actions[:, None]).flatten(), bonus

    @torch.no_grad()
    def average(self, rate: float) -> None:
        for slow, fast in zip(self.slow_actor.parameters(), self.actor.parameters(), strict=True):
            slow.lerp_(fast, rate)

    def slow_layers(self) -> list[tuple[Array, Array]]:
        linear = [layer for layer in self.slow_actor if isinstance(layer, nn.Linear)]
        return [(layer.weight.numpy().T.copy(), layer.bias.numpy().copy()) for layer in linear]

    @torch.no_grad()
    def adopt(self, layers: Sequence[tuple[Array, Array]]) -> None:
        linear = [layer for layer in self.actor if isinstance(layer, nn.Linear)]
        for layer, (weights, biases) in zip(linear, layers, strict=True):
            layer.weight.copy_(torch.tensor(weights.T))
            layer.bias.copy_(torch.tensor(biases))
        self.average(1)
