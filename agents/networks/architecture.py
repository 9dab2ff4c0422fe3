"""What a game gives to have one network for any rules, and the pieces that such networks share.

Features are written into an ONNX graph, which training runs too. The layers above them are written with the
methods that torch's tensors and `graph.Tensor` have in common, so one text is both trained and shipped.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar, Protocol

from bidzoo.agents.networks.graph import BATCH, Tensor
from bidzoo.agents.networks.graph_facts import GraphFacts
from bidzoo.agents.networks.plain_moves import narrowed_mask
from bidzoo.envs import Game

Ranges = Mapping[str, tuple[float, float]]
Groups = Mapping[str, Any]
"""By name, tensors of batch × items × features. The items of one group share their weights."""

ITEM_WIDTH = 24


class Layers(Protocol):
    """The weights of a network, and the few operations that are no methods of a tensor."""

    widths: Sequence[int]

    def dense(self, name: str, inputs: Any, width: int, gain: float = 1) -> Any:
        """An affine map of the last axis. `gain` is the size of its weights before training."""

    def cat(self, parts: Sequence[Any]) -> Any:
        """Along the last axis."""

    def arange(self, count: int) -> Any: ...


class Architecture(ABC):
    """A game's general network under one set of rules. A change to its features breaks stored weights."""

    ranges: ClassVar[Ranges]
    """What training draws rules from, unless a config says otherwise."""
    fixed_options: ClassVar[tuple[str, ...]] = ()
    """Those that no range covers and the features do not allow for: a network knows its own run's alone."""

    def __init__(self, game: Game[Any]) -> None:
        self.game = game

    @abstractmethod
    def spans(self) -> Mapping[str, Sequence[float]]:
        """For each of `ranges`, the values that these rules have."""

    @abstractmethod
    def sections(self) -> tuple[int, ...]:
        """The lengths of the runs of action ids. Other rules make a run longer or shorter at its end."""

    @abstractmethod
    def features(self, facts: GraphFacts) -> dict[str, Tensor]:
        """Groups of features × items × batch, with "table" (one item) and "rivals" among them.

        Training pads each group with items of zeros, so a rival's first feature must be 1.
        """

    def allowed(self, facts: GraphFacts) -> Tensor:
        """The legal actions without those that are plainly wrong, actions × batch."""
        return narrowed_mask(facts)

    @staticmethod
    @abstractmethod
    def logits(layers: Layers, seen: Groups, sections: Sequence[int]) -> Any:
        """Batch × 1 × actions."""

    @staticmethod
    def value(layers: Layers, seen: Groups) -> Any:
        """The critic: the seat's expected payoff, batch × 1 × 1. This one is for a share of the win."""
        even_odds = seated(seen).sum(1, True).log()
        return (2 * layers.dense("value", summary(layers, seen), 1, 0.1) - even_odds).sigmoid()

    def critic(self, layers: Layers, names: Collection[str], facts: GraphFacts, seen: Groups) -> Tensor:
        """A stored critic's output, batch × 1. The `names` of its layers tell a game's own kinds apart."""
        value: Tensor = self.value(layers, seen)
        return value.reshape(BATCH, 1)

    def inputs(self, facts: GraphFacts) -> tuple[dict[str, Tensor], Tensor]:
        """`features` and `allowed`, with the batch first."""
        groups = {name: group.permute(2, 1, 0) for name, group in self.features(facts).items()}
        return groups, self.allowed(facts).permute(1, 0)


def summary(layers: Layers, seen: Groups) -> Any:
    """The table and its rivals, whatever their number, as batch × 1 × the last width."""
    table, rivals = seen["table"], seen["rivals"]
    each = layers.dense("rival", rivals, ITEM_WIDTH).relu() * seated(seen)
    hidden = layers.cat([table, each.amax(1, True), each.sum(1, True) / seated(seen).sum(1, True)])
    for depth, width in enumerate(layers.widths):
        hidden = layers.dense(f"trunk_{depth}", hidden, width).relu()
    return hidden


def seated(seen: Groups) -> Any:
    """1 for each rival that is no padding, batch × rivals × 1."""
    return seen["rivals"].split([1, seen["rivals"].shape[-1] - 1], -1)[0]


def log_ratio(amount: Tensor, other: Tensor | float, least: float) -> Tensor:
    """From −1 to 1 for ratios from 1/20 to 20, after `least` is added to both."""
    return (((amount + least) / (other + least)).log() * (1 / 3)).clamp(-1, 1)


def best_other(values: Tensor) -> Tensor:
    """For each seat, the largest value among the other seats."""
    seats = range(values.shape[0])
    return values.take([[other for other in seats if other != seat] for seat in seats], 0).amax(1)


def table_and_rivals(
    facts: GraphFacts, table: Sequence[Tensor], seats: Sequence[Tensor]
) -> dict[str, Tensor]:
    """The two groups that every architecture has. The seat's own row of `seats` joins the table."""
    players = facts.game.players
    by_seat = facts.stack([facts.constants([1] * players), *seats])
    together = facts.graph.cat([*table, by_seat.take(0, 1)], 0)
    return {"table": one_item(together), "rivals": by_seat.take(range(1, players), 1)}


def one_item(features: Tensor) -> Tensor:
    count, batch = features.shape
    return features.reshape(count, 1, batch)
