"""Paper auction rivals that try to profit from being read, by a change of style or by bait."""

import dataclasses
from collections.abc import Callable

import numpy as np

from bidzoo.agents import Agent, Decisions, SeatedAgent
from bidzoo.envs.events import Event
from bidzoo.support.arrays import Array


@dataclasses.dataclass
class SoFar:
    games: int = 0
    sales: int = 0
    """In this game."""
    first_bids: list[int] = dataclasses.field(default_factory=list)
    seat: int = 0
    bitten: int = 0
    """Sales of the last game that a rival took with 1 or 2 tokens more than its own first bid."""
    biting: int = 0


class TwoFaced(SeatedAgent):
    """Plays as `first`, or as `second` whenever `turns` says so."""

    def __init__(self, first: Agent, second: Agent, turns: Callable[[SoFar], bool]) -> None:
        super().__init__(first.game, f"{first.name}, then {second.name}")
        self.first, self.second, self.turns = first, second, turns

    def sit(self, seat: int) -> SoFar:
        return SoFar(seat=seat)

    def inform(self, memory: SoFar, event: Event) -> None:
        if event["type"] == "bids" and not event["round"]:
            memory.first_bids = event["bids"]
        elif event["type"] == "sale":
            memory.sales += 1
            memory.biting += 1 <= memory.first_bids[event["seat"]] - memory.first_bids[memory.seat] <= 2
        elif event["type"] == "result":
            memory.games, memory.sales, memory.bitten, memory.biting = memory.games + 1, 0, memory.biting, 0

    def decide(self, asked: Decisions) -> Array:
        turned = np.array([self.turns(memory) for memory in asked.memories])[:, None]
        first, second = (
            face.probabilities(asked.observations, asked.masks) for face in (self.first, self.second)
        )
        return np.where(turned, second, first)


class Overbidder(Agent):
    """Bids `margin` more than a pattern: just enough to beat whoever just beats the pattern."""

    def __init__(self, pattern: Agent, margin: int) -> None:
        super().__init__(pattern.game, f"{pattern.name} + {margin}")
        self.pattern, self.margin = pattern, margin

    def probabilities(self, observations: Array, masks: Array) -> Array:
        bids = self.pattern.probabilities(observations, masks).argmax(axis=1) + self.margin
        chosen: Array = np.arange(masks.shape[1]) == np.minimum(bids, masks.sum(axis=1) - 1)[:, None]
        return chosen.astype(np.float32)


def changers(named: Callable[[str], Agent]) -> dict[str, Agent]:
    pairs = [
        ("crowd/double", "crowd/top_two"),
        ("crowd/quadruple", "crowd/third"),
        ("crowd/six", "expert"),
        ("crowd/fair_share", "champion"),
        ("champion", "crowd/fives"),
    ]
    return {
        f"`{first}`, then `{second}`": TwoFaced(
            named(first), named(second), lambda so_far: so_far.games >= 10
        )
        for first, second in pairs
    }


def baiters(named: Callable[[str], Agent]) -> dict[str, Agent]:
    """The bait is a pattern. `strong` is one that the champion does badly against."""
    bait, strong, champion = named("crowd/fives"), named("crowd/majority"), named("champion")
    return {
        "Baits for 2 games, then plays as the champion": TwoFaced(
            bait, champion, lambda so_far: so_far.games >= 2
        ),
        "Baits for 3 games, then bids 4 more": TwoFaced(
            bait, Overbidder(bait, 4), lambda so_far: so_far.games >= 3
        ),
        "Baits and bids 4 more in alternate games": TwoFaced(
            bait, Overbidder(bait, 4), lambda so_far: so_far.games % 2 == 1
        ),
        "Baits for 1 game in 3, else the champion": TwoFaced(
            strong, champion, lambda so_far: so_far.games % 3 > 0
        ),
        "Baits on 2 prizes of each game, then the champion": TwoFaced(
            bait, champion, lambda so_far: so_far.sales >= 2
        ),
        "Turns champion for a game once it is narrowly outbid": TwoFaced(
            strong, champion, lambda so_far: so_far.bitten > 0
        ),
    }
