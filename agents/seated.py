"""Agents that sit at a table: they can remember, be told what happens, and ask for their view."""

import dataclasses
from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from bidzoo.agents.answers import BadPolicyError
from bidzoo.agents.base import Agent, name_of
from bidzoo.envs import Game, InputError, Position
from bidzoo.envs.events import Event
from bidzoo.support import fields
from bidzoo.support.arrays import Array


@dataclasses.dataclass(frozen=True)
class Decisions:
    """What an agent is asked at once: one row for each of its seats that is to move."""

    observations: Array
    """(rows, observation_size), float32."""
    masks: Array
    """(rows, action_count), int8."""
    memories: list[Any]
    seats: Array
    """(rows,): who is asked."""
    tables: Array
    """(rows,): at which of the seating's tables."""
    view: Callable[[int], Position]
    """The game as the seat of a row knows it."""
    legal: Callable[[int], dict[str, int]]
    """The ids of a row's legal actions, by name."""

    def __len__(self) -> int:
        return len(self.masks)


class SeatedAgent(Agent):
    """Keeps what it knows of a table in a memory, never in itself. Only `decide` has to be written.

    A memory is any mutable object. It belongs to one seat of one table, and lasts for one series of games.
    """

    seated = True

    def __init_subclass__(cls, **settings: Any) -> None:
        super().__init_subclass__(**settings)
        if "listens" not in vars(cls):
            cls.listens = cls.inform is not SeatedAgent.inform

    def sit(self, seat: int) -> Any:
        """A blank memory."""
        return {}

    def restart(self, memory: Any) -> None:
        """A game of the series begins."""

    def inform(self, memory: Any, event: Event) -> None:
        """Something has happened that this seat may know."""

    @abstractmethod
    def decide(self, asked: Decisions) -> Array:
        """As `probabilities`. It is called once for each decision, and may change or replace the memories."""

    def leave(self, memory: Any) -> None:
        """The series is over."""

    def close(self) -> None:
        """End every process that it has started. It may be seated again afterwards."""

    def write_memory(self, memory: Any) -> Any:
        """The memory as plain JSON."""
        if not _is_plain(memory):
            raise BadPolicyError(
                f"The memory of {name_of(self)} would not come back from JSON as it is, "
                "so it needs a write_memory and a read_memory."
            )
        return memory

    def read_memory(self, document: Any, seat: int) -> Any:
        """The inverse of `write_memory`. Anyone may have written the document, so check all of it."""
        blank = self.sit(seat)
        self.leave(blank)
        if type(document) is not type(blank):
            raise fields.wrong("The memory's content", f"a {type(blank).__name__}", document)
        return document

    def probabilities(self, observations: Array, masks: Array) -> Array:
        """Its answers from blank memories, away from any table."""
        self._check_shapes(observations, masks)

        def refuse(row: int) -> Any:
            raise InputError(f"{self.name} needs its view of a game, and here there are only observations.")

        count = len(masks)
        memories = [self.sit(0) for _ in range(count)]
        try:
            for memory in memories:
                self.restart(memory)
            places = np.zeros(count, np.int64), np.arange(count)
            return self.decide(Decisions(observations, masks, memories, *places, refuse, refuse))
        finally:
            for memory in memories:
                self.leave(memory)


def _is_plain(value: Any) -> bool:
    if type(value) is dict:
        return all(type(key) is str and _is_plain(entry) for key, entry in value.items())
    if type(value) is list:
        return all(map(_is_plain, value))
    return value is None or isinstance(value, str | int | float)


class Proxy(SeatedAgent):
    """Stands for another agent, seated or not. A subclass passes on `probabilities` and `decide`."""

    def __init__(self, agent: Any, game: Game[Any], name: str) -> None:
        super().__init__(game, name)
        self.agent = agent
        self.thread_safe, self.max_tables = agent.thread_safe, agent.max_tables
        self.seated, self.listens, self.has_critic = agent.seated, agent.listens, agent.has_critic

    def call(self, method: str, *arguments: Any) -> Any:
        return getattr(self.agent, method)(*arguments)

    def values(self, observations: Array) -> Array:
        return np.asarray(self.call("values", np.array(observations)))

    def sit(self, seat: int) -> Any:
        return self.call("sit", seat)

    def restart(self, memory: Any) -> None:
        self.call("restart", memory)

    def inform(self, memory: Any, event: Event) -> None:
        self.call("inform", memory, event)

    def leave(self, memory: Any) -> None:
        self.call("leave", memory)

    def close(self) -> None:
        if self.seated:
            self.call("close")

    def write_memory(self, memory: Any) -> Any:
        return self.call("write_memory", memory)

    def read_memory(self, document: Any, seat: int) -> Any:
        return self.call("read_memory", document, seat)
