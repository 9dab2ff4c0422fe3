"""What the trainer needs to know of a kind of network."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from bidzoo.agents.networks.hill import Hill
from bidzoo.agents.networks.perceptron import Weights
from bidzoo.envs import Game, Step
from bidzoo.support.arrays import Array


class TorchLayers(nn.Module):
    """The network that `function` computes. Each layer is made when it is first asked for."""

    def __init__(
        self, function: Callable[["TorchLayers", Tensor], Tensor], inputs: int, widths: Sequence[int]
    ) -> None:
        super().__init__()
        self.function, self.widths = function, widths
        self(torch.ones(1, inputs))

    def forward(self, features: Tensor) -> Tensor:
        return self.function(self, features)

    def dense(self, name: str, inputs: Tensor, width: int, gain: float = 1) -> Any:
        if name not in self._modules:
            layer = nn.Linear(inputs.shape[-1], width)
            nn.init.orthogonal_(layer.weight, gain)
            nn.init.zeros_(layer.bias)
            self.add_module(name, layer)
        return getattr(self, name)(inputs)

    def cat(self, parts: Sequence[Tensor]) -> Tensor:
        return torch.cat(list(parts), -1)

    def arange(self, count: int) -> Tensor:
        return torch.arange(count, dtype=torch.float32)

    def weights(self) -> Weights:
        return {
            name: (layer.weight.detach().numpy().T.copy(), layer.bias.detach().numpy().copy())
            for name, layer in self._linear().items()
        }

    def fits(self, weights: Weights) -> bool:
        own = {name: (layer.in_features, layer.out_features) for name, layer in self._linear().items()}
        return own == {name: matrix.shape for name, (matrix, _) in weights.items()}

    @torch.no_grad()
    def adopt(self, weights: Weights) -> None:
        for name, layer in self._linear().items():
            layer.weight.copy_(torch.tensor(weights[name][0].T))
            layer.bias.copy_(torch.tensor(weights[name][1]))

    def _linear(self) -> dict[str, nn.Linear]:
        return {name: layer for name, layer in self.named_children() if isinstance(layer, nn.Linear)}


class Encoder(ABC):
    """Translates between one set of rules and a network, whose action ids may have gaps under them."""

    @abstractmethod
    def write(self, step: Step, rows: Array, features: Array, allowed: Array) -> None:
        """Fill `features` (rows × inputs) and `allowed` (rows × the network's actions) from a step's rows."""

    def game_ids(self, actions: Array) -> Array:
        return actions

    def lesson(self, taught: Array, allowed: Array) -> Array:
        """A teacher's probabilities, over the network's actions."""
        return taught


class Design(ABC):
    """An actor and a critic: their inputs, their layers, and the agent file that they make."""

    inputs: int
    seats: int
    actions: int
    """The last two are the most that any of the run's rules have."""

    @abstractmethod
    def encoder(self, game: Game[Any]) -> Encoder: ...

    @abstractmethod
    def actor(self, layers: TorchLayers, features: Tensor) -> Tensor:
        """Rows × outputs. The hidden layers whose widths the settings give are named trunk_0 and so on."""

    @abstractmethod
    def critic(self, layers: TorchLayers, features: Tensor) -> Tensor:
        """(rows,): the rewards that the seat can still expect."""

    @abstractmethod
    def to_onnx(self, actor: Weights, critic: Weights, hill: Hill | None) -> onnx.ModelProto:
        """For the run's own rules. `critic` may be empty; the graph gives its value as a payoff."""

    @abstractmethod
    def weights_of(self, network: Any) -> tuple[Weights, Weights]:
        """The actor and the critic of a stored network of this kind."""

    def state(self) -> dict[str, Any]:
        """What a checkpoint must hold to make it again."""
        return {}
