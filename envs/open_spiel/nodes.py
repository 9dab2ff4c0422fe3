"""The game tree that OpenSpiel walks. Nodes never change, so a clone shares its node."""

import functools
import json
from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from bidzoo.envs.engine.records import NOBODY, NOTHING, copied
from bidzoo.envs.events import News, foretold, opening, play
from bidzoo.envs.game import Event, Game, Outcome, Position
from bidzoo.envs.positions import state_from, view_of
from bidzoo.support.arrays import Array
from bidzoo.support.errors import InputError

MAX_OUTCOMES = 256
SEED_BYTES = 4

Recall = dict[int | None, tuple[str, int]]
"""For a seat or the onlooker: its events as text, and how many of a node's `news` are in that."""


def as_text(events: Iterable[Event]) -> str:
    return "".join(json.dumps(event, separators=(",", ":")) + "\n" for event in events)


class Node:
    game: Game[Any]

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def child(self, action: int) -> "Node":
        raise NotImplementedError


class DecisionNode(Node):
    """A seat is asked, or the game is over."""

    def __init__(self, game: Game[Any], state: Array, news: tuple[News, ...], recall: Recall) -> None:
        self.game, self.state, self.seat = game, state, int(state["seat"][0])
        self._news, self._recall = news, recall
        self._known: dict[int, str] = {}
        self._tensors: dict[int, Array] = {}

    @classmethod
    def from_view(cls, game: Game[Any], view: Position, seed: int, told: dict[int | None, str]) -> Self:
        """A game that fits a view. A seat that `told` leaves out recalls what the onlooker does."""
        recall = {viewer: (told.get(viewer, told[None]), 0) for viewer in (*range(game.players), None)}
        return cls(game, state_from(game, view, seed), (), recall)

    @functools.cached_property
    def actions(self) -> list[int]:
        mask = self.game.observe(self.state, max(self.seat, 0), True)["action_mask"]
        return [] if self.seat == NOBODY else mask.nonzero()[0].tolist()

    def child(self, action: int) -> Node:
        if action not in self.actions:
            raise InputError(f"Action {action} is not legal now.")
        outcomes = self.game.foresee(self.state, action)
        return Draw(self.game, outcomes, self, action) if outcomes else self.after(self.state, action)

    def after(self, state: Array, action: int) -> "DecisionNode":
        state = copied(state)
        news = play(self.game, state, action)
        return DecisionNode(
            self.game, state, (*self._news, news) if news else self._news, self._recall.copy()
        )

    def information(self, seat: int) -> str:
        """All that the seat has been told, and then its view."""
        if seat not in self._known:
            self._known[seat] = self._told(seat) + json.dumps(view_of(self.game, self.state, seat))
        return self._known[seat]

    def tensor(self, seat: int) -> Array:
        """`information` as numbers: the seat, the sealed answers, its observation and the past."""
        if seat not in self._tensors:
            game, choices = self.game, self.state["choice"][0, : self.game.players]
            past = game.recall(list(map(json.loads, self._told(seat).splitlines())), seat)
            seats, sealed = np.arange(game.players), (choices[seat] + 1) / game.action_count
            seen = game.observe(self.state, seat, False)["observation"]
            parts: Any = [seats == seat, choices != NOTHING, sealed, seen, past]
            self._tensors[seat] = np.concatenate(parts, axis=None, dtype=np.float32)
        return self._tensors[seat]

    def resampled(self, seat: int, seed: int) -> "DecisionNode":
        told = {viewer: self._told(viewer) for viewer in (seat, None)}
        return self.from_view(self.game, view_of(self.game, self.state, seat), seed, told)

    def _told(self, viewer: int | None) -> str:
        text, count = self._recall.get(viewer, ("", 0))
        text += as_text(event for news in self._news[count:] for event in news.told_to(viewer))
        self._recall[viewer] = text, len(self._news)
        return text


class ChanceNode(Node):
    def chances(self) -> list[tuple[int, float]]:
        raise NotImplementedError

    def name(self, outcome: int) -> str:
        raise NotImplementedError


class Draw(ChanceNode):
    """What chance does in a move or in the deal, for a game that can foresee it."""

    def __init__(
        self,
        game: Game[Any],
        outcomes: dict[int, Outcome],
        parent: DecisionNode | None = None,
        action: int = 0,
    ) -> None:
        self.game, self._outcomes, self._parent, self._action = game, outcomes, parent, action

    def chances(self) -> list[tuple[int, float]]:
        return sorted((number, outcome.chance) for number, outcome in self._outcomes.items())

    def name(self, outcome: int) -> str:
        return self._outcomes[outcome].name if outcome in self._outcomes else f"outcome {outcome}"

    def child(self, action: int) -> Node:
        if action not in self._outcomes:
            raise InputError(f"Chance has no outcome {action} now.")
        _, _, state, told = self._outcomes[action]
        if callable(state):
            return Draw(self.game, state(), self._parent, self._action)
        if self._parent:
            return self._parent.after(state, self._action)
        return _dealt(self.game, state, None if told is None else foretold(self.game, told))


class Seeding(ChanceNode):
    """In any other game, chance picks the seed, a byte at a time, and the seed decides the rest."""

    def __init__(self, game: Game[Any], seed: bytes = b"") -> None:
        self.game, self._seed = game, seed

    def chances(self) -> list[tuple[int, float]]:
        return [(byte, 1 / MAX_OUTCOMES) for byte in range(MAX_OUTCOMES)]

    def name(self, outcome: int) -> str:
        return f"seed byte {outcome}"

    def child(self, action: int) -> Node:
        seed = self._seed + bytes([action])
        if len(seed) < SEED_BYTES:
            return Seeding(self.game, seed)
        return _dealt(self.game, self.game.deal(int.from_bytes(seed)))


def tensor_size(game: Game[Any]) -> int:
    """Of `DecisionNode.tensor`; 0 for a game that has none."""
    past = game.recall([], 0)
    return 0 if past is None else 2 * game.players + 1 + game.observation_size + len(past)


def root(game: Game[Any]) -> Node:
    outcomes = game.foresee(None, 0)
    return Draw(game, outcomes) if outcomes else Seeding(game)


def _dealt(game: Game[Any], state: Array, news: News | None = None) -> DecisionNode:
    return DecisionNode(game, state, (news or opening(game, state, dealt=True),), {})
