"""Paper auction rivals for `adaptive`: those that change style or bait it, and scripted people."""

import dataclasses
from collections.abc import Callable

import numpy as np

from bidzoo.agents import Agent, Decisions, SeatedAgent
from bidzoo.agents.facts import Facts, Layout
from bidzoo.envs import Game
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


class Reckless(Agent):
    """Draws a bid from 0 to `most` whatever its tokens, and bids them all if they fall short."""

    def __init__(self, game: Game, most: int) -> None:
        super().__init__(game, f"reckless to {most}")
        self.most = most

    def probabilities(self, observations: Array, masks: Array) -> Array:
        bids = np.arange(masks.shape[1])
        at_most = np.where(
            bids >= masks.sum(axis=1)[:, None] - 1, 1, np.minimum((bids + 1) / (self.most + 1), 1)
        )
        return np.diff(at_most, prepend=0).astype(np.float32)


class Thrice(Agent):
    """Bids three times the prize, as far as its tokens go."""

    def __init__(self, game: Game) -> None:
        super().__init__(game, "thrice")

    def probabilities(self, observations: Array, masks: Array) -> Array:
        bids = np.minimum(3 * Facts(Layout(self.game), observations)["prize"], masks.sum(axis=1) - 1)
        return np.eye(masks.shape[1], dtype=np.float32)[bids.astype(int)]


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
