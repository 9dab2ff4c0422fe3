"""The actor and the critic."""

import copy
from typing import Any

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor, nn

from bidzoo.agents.networks.perceptron import MASKED_LOGIT, Weights


def log_chances(actor: nn.Module, features: Tensor, masks: Tensor) -> Tensor:
    return torch.log_softmax(actor(features) + (1 - masks) * MASKED_LOGIT, dim=1)


class BidderPolicy(MaskableActorCriticPolicy):
    """Keeps a slow average of its actor, which pulls the actor toward it and is saved as the agent."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs["activation_fn"] = lambda: nn.ReLU(inplace=True)
        super().__init__(*args, **kwargs)
        self.slow_actor = copy.deepcopy(self.actor).requires_grad_(False)
        self.entropy_weight = self.kl_coef = 0.0

    @property
    def actor(self) -> nn.Module:
        return nn.Sequential(*self.mlp_extractor.policy_net, self.action_net)

    def values(self, features: Tensor) -> Tensor:
        return self.predict_values(features).flatten()

    def evaluate_actions(  # type: ignore[override]
        self, obs: Tensor, actions: Tensor, action_masks: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """As the stock method, without its slow distribution objects.

        In the entropy's place stands the whole bonus: weighted entropy less the weighted KL divergence from
        the slow average. The algorithm's own `ent_coef` is 1.
        """
        logs = log_chances(self.actor, obs, action_masks)
        cost = (self.entropy_weight + self.kl_coef) * logs
        if self.kl_coef:
            cost = cost - self.kl_coef * log_chances(self.slow_actor, obs, action_masks)
        bonus = -(torch.softmax(logs, dim=1) * cost).sum(dim=1)
        return self.values(obs), logs.gather(1, actions[:, None]).flatten(), bonus

    @torch.no_grad()
    def average(self, rate: float) -> None:
        for slow, fast in zip(self.slow_actor.parameters(), self.actor.parameters(), strict=True):
            slow.lerp_(fast, rate)

    def slow_layers(self) -> Weights:
        linear = _linear(self.slow_actor)
        return {
            name: (layer.weight.numpy().T.copy(), layer.bias.numpy().copy()) for name, layer in linear.items()
        }

    @torch.no_grad()
    def adopt(self, layers: Weights) -> None:
        for name, layer in _linear(self.actor).items():
            weights, biases = layers[name]
            layer.weight.copy_(torch.tensor(weights.T))
            layer.bias.copy_(torch.tensor(biases))
        self.average(1)


def _linear(actor: nn.Module) -> dict[str, nn.Linear]:
    return {name: layer for name, layer in actor.named_children() if isinstance(layer, nn.Linear)}
