"""SOAP (Vyas et al., arXiv 2409.11321): Adam, run in the eigenbasis of each layer's recent gradients."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM, _MEMORY, _EPSILON = 0.9, 0.99, 1e-8
_STEPS_A_BASIS = 20


class Soap(torch.optim.Optimizer):
    """On networks this small, the rotations cost little beside the gradients."""

    def __init__(self, params: Iterable[Tensor], lr: float) -> None:
        super().__init__(params, {"lr": lr})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weights in group["params"]:
                if weights.grad is not None:
                    weights.sub_(_direction(weights.grad, self.state[weights]), alpha=group["lr"])


def _direction(gradient: Tensor, state: dict[str, Any]) -> Tensor:
    if not state:
        state.update(count=0, momentum=torch.zeros_like(gradient), square=torch.zeros_like(gradient))
    state["count"] += 1
    if gradient.ndim == 2:
        _follow(gradient, state)
    state["momentum"].lerp_(gradient, 1 - _MOMENTUM)
    momentum = state["momentum"]
    if gradient.ndim == 2:
        gradient, momentum = state["left"].T @ torch.stack([gradient, momentum]) @ state["right"]
    state["square"].lerp_(gradient.square(), 1 - _MEMORY)
    size = (state["square"] / (1 - _MEMORY ** state["count"])).sqrt_().add_(_EPSILON)
    direction: Tensor = momentum / size / (1 - _MOMENTUM ** state["count"])
    return state["left"] @ direction @ state["right"].T if gradient.ndim == 2 else direction


def _follow(gradient: Tensor, state: dict[str, Any]) -> None:
    """Track the gradient's covariance on each side, and now and then turn the bases toward it."""
    for axis, (side, product) in enumerate(
        (("left", gradient @ gradient.T), ("right", gradient.T @ gradient))
    ):
        covariance = state.setdefault(f"{side}_covariance", product).lerp_(product, 1 - _MEMORY)
        if side not in state:
            state[side] = torch.linalg.eigh(covariance.double()).eigenvectors.flip(1).float()
        elif state["count"] % _STEPS_A_BASIS == 0:
            turned = covariance @ state[side]
            order = (state[side] * turned).sum(dim=0).argsort(descending=True)
            state["square"] = state["square"].index_select(axis, order)
            state[side] = torch.linalg.qr(turned[:, order]).Q
