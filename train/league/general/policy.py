"""A general network as torch modules."""

from collections.abc import Sequence
from typing import Any

import torch
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from bidzoo.agents.networks.architecture import seated, summary
from bidzoo.train.league.general.encoding import GeneralEncoding
from bidzoo.train.league.policy import BidderPolicy


class _TorchLayers(nn.Module):
    """Makes each layer when an architecture first asks for it."""

    def __init__(self, encoding: GeneralEncoding, widths: Sequence[int]) -> None:
        super().__init__()
        self.encoding, self.widths = encoding, widths
        self(torch.ones(1, len(encoding)))

    def groups(self, features: Tensor) -> dict[str, Tensor]:
        parts = zip(self.encoding.shapes.items(), features.split(self.encoding.sizes, 1), strict=True)  # type: ignore[no-untyped-call]
        return {name: part.contiguous().view(len(part), *shape) for (name, shape), part in parts}

    def dense(self, name: str, inputs: Tensor, width: int, gain: float = 1) -> Any:
        if not hasattr(self, name):
            layer = nn.Linear(inputs.shape[-1], width)
            nn.init.orthogonal_(layer.weight, gain)
            nn.init.zeros_(layer.bias)
            self.add_module(name, layer)
        return getattr(self, name)(inputs)

    def cat(self, parts: Sequence[Tensor]) -> Tensor:
        return torch.cat(list(parts), -1)

    def arange(self, count: int) -> Tensor:
        return torch.arange(count, dtype=torch.float32)


class _Actor(_TorchLayers):
    def forward(self, features: Tensor) -> Any:
        return self.encoding.architecture.logits(self, self.groups(features), self.encoding.sections).squeeze(
            1
        )


class _Critic(_TorchLayers):
    def forward(self, features: Tensor) -> Any:
        """It judges the share of the win, which means the same at a table of any size."""
        seen = self.groups(features)
        rivals = seated(seen).sum(1, True)
        share = torch.sigmoid(2 * self.dense("value", summary(self, seen), 1, 0.1) - rivals.log())
        return (((rivals + 1) * share - 1) / rivals).flatten()


class GeneralPolicy(BidderPolicy):
    def __init__(self, *args: Any, encoding: GeneralEncoding, **kwargs: Any) -> None:
        self.encoding = encoding
        super().__init__(*args, **kwargs)

    def _build(self, lr_schedule: Schedule) -> None:
        assert isinstance(self.net_arch, dict)
        self.action_net = _Actor(self.encoding, self.net_arch["pi"])
        self.critic = _Critic(self.encoding, self.net_arch["vf"])
        self.optimizer = self.optimizer_class(self.parameters(), lr=lr_schedule(1))  # type: ignore[call-arg]

    @property
    def actor(self) -> nn.Module:
        return self.action_net

    def values(self, features: Tensor) -> Tensor:
        values: Tensor = self.critic(features)
        return values
