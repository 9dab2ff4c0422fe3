"""An ONNX file or a Python agent that answers from a child process, where it may loop or run out of memory.

Only JSON and raw float32 cross the pipe. `policy_host.py` is the other end.
"""

import base64
import dataclasses
import itertools
import json
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from bidzoo.agents.answers import checked
from bidzoo.agents.outside.program.child import Child, ChildKeeper, Fault, Launch
from bidzoo.agents.seated import Decisions, SeatedAgent
from bidzoo.envs import Game, InputError
from bidzoo.envs.events import Event
from bidzoo.support import fields
from bidzoo.support.arrays import Array

# With -P, a file in the working folder cannot stand in for one of our imports.
HOST = (sys.executable, "-P", "-m", "bidzoo.agents.outside.program.policy_host")
ROWS_A_CALL = 256
LOAD_SECONDS = 30
_BOOT_SECONDS = 300  # our own imports, which are not the entrant's doing
_MOST_LOADED, _MOST_LOADED_BYTES = 64, 2**26  # in one process
_numbers = itertools.count()


class PolicyProcess(ChildKeeper):
    """Holds one module, or many ONNX files. `launch` must run `HOST`."""

    def __init__(
        self, game: Game[Any], memory_mb: int, launch: Callable[[], Launch] = lambda: Launch(HOST)
    ) -> None:
        self._game, self._memory_mb, self._launch = game, memory_mb, launch
        self._is_ready = False
        self.loaded: dict[int, int] = {}
        """The size of each policy that it holds, by key, the oldest first."""

    def launch(self) -> Child:
        """Start it unless it runs, and do not wait."""
        if self._child is None or self._child.closed:
            self._child = Child(self._launch(), self._memory_mb)
            self._is_ready, self.loaded = False, {}
        return self._child

    def holds(self, key: int) -> bool:
        return key in self.loaded and self.running

    def load(self, key: int, name: str, source: bytes | str) -> Any:
        """What the agent says of itself."""
        self.launch()
        if not self._is_ready:
            try:
                self.call({"game": self._game.id, "rules": self._game.options.as_json()}, _BOOT_SECONDS)
            except Fault as fault:
                self.close()
                raise InputError(f"The process for {name} did not start: it {fault.detail}.") from None
            self._is_ready = True
        while len(self.loaded) > 1 and (
            len(self.loaded) >= _MOST_LOADED or sum(self.loaded.values()) + len(source) > _MOST_LOADED_BYTES
        ):
            del self.loaded[next(iter(self.loaded))]
        module, content = ("", source) if isinstance(source, bytes) else (source, b"")
        heading = {"key": key, "name": name, "module": module, "keep": list(self.loaded)}
        try:
            traits = self.call(heading, LOAD_SECONDS, content)
        except Fault:
            if module:  # half of it may have run
                self.close()
            raise
        self.loaded[key] = len(source)
        return traits

    def call(self, heading: dict[str, Any], seconds: float, body: bytes = b"", room: int = 0) -> bytes:
        """A reply is `=` and the answer, or `?` (not an answer) or `!` (failed) and a sentence."""
        child = self.launch()
        request = json.dumps(heading | {"bytes": len(body)}).encode() + b"\n" + body
        reply = child.exchange(request, seconds, room + 2**12)
        if reply.startswith(b"="):
            return reply[1:]
        sentence = reply[1:].decode(errors="replace").rstrip(".")
        raise Fault("crash" if reply.startswith(b"!") else "garbled", f"failed: {sentence}", child.log)


@dataclasses.dataclass
class _Memory:
    """A graph's state is kept here. A module's memory stays in its process, under `number`."""

    number: int
    seat: int
    state: Array
    untold: list[Event | None] = dataclasses.field(default_factory=list)
    """None marks the start of a game."""


class GuardedPolicy(SeatedAgent):
    """`source` is an ONNX file's content, or "module:attribute" to be imported from the process's folder.

    Whether it is `seated` is known once it has been started.
    """

    def __init__(
        self, game: Game[Any], name: str, source: bytes | str, process: PolicyProcess, move_seconds: float
    ) -> None:
        super().__init__(game, name)
        self._source, self._key = source, next(_numbers)
        self._process = process
        self._left: list[int] = []
        self.late_fault: Fault | None = None
        """In its answer to the end of a game, which was decided by then."""
        self.seated, self.listens, self.state_size = False, False, 0
        self.seconds = self.move_seconds = move_seconds
        """What its next answer may take."""

    def start(self) -> None:
        """Load the agent unless it is loaded. One that cannot be raises `Fault`."""
        if self._process.holds(self._key):
            return
        told = self._process.load(self._key, self.name, self._source)
        try:
            seated, listens, tables, state_size = json.loads(told)
            self.seated, self.listens = bool(seated), bool(listens)
            self.max_tables = tables and fields.whole(tables, "max_tables", 1, 2**31)
            self.state_size = fields.whole(state_size, "state_size", 0, 2**16)
            if self.seated and isinstance(self._source, str):
                self.max_tables = 1  # its memories end with its process, and a fault must cost one game alone
        except (ValueError, TypeError):
            self.close()
            raise Fault("garbled", "did not say what kind of agent it is") from None

    def answer(self, observations: Array, masks: Array) -> Array:
        """Its numbers for up to `ROWS_A_CALL` rows, from blank memories. Only their shape is checked."""
        self.start()
        return self._ask({}, observations, masks, np.zeros((len(masks), self.state_size), np.float32))[0]

    def probabilities(self, observations: Array, masks: Array) -> Array:
        self._check_shapes(observations, masks)
        chances = np.empty(masks.shape, np.float32)
        for begin in range(0, len(masks), ROWS_A_CALL):
            rows = slice(begin, begin + ROWS_A_CALL)
            chances[rows] = checked(self.name, self.answer(observations[rows], masks[rows]), masks[rows])
        return chances

    def sit(self, seat: int) -> _Memory:
        return _Memory(next(_numbers), seat, np.zeros(self.state_size, np.float32))

    def restart(self, memory: _Memory) -> None:
        if not self.state_size:
            memory.untold.append(None)

    def inform(self, memory: _Memory, event: Event) -> None:
        memory.untold.append(event)
        if event["type"] == "result" and self._process.holds(self._key):
            try:
                self._process.call({"key": self._key, "rows": 0, **self._news([memory])}, self.move_seconds)
            except Fault as fault:
                self.late_fault = fault.after_the_game()

    def decide(self, asked: Decisions) -> Array:
        """As `answer`, so for the arena to check row by row."""
        self.start()
        heading: dict[str, Any] = {}
        if not self.state_size:
            rows = range(len(asked))
            heading = self._news(asked.memories) | {"tables": asked.tables.tolist()}
            heading |= {"views": list(map(asked.view, rows)), "legal": list(map(asked.legal, rows))}
        states = np.array([memory.state for memory in asked.memories])
        chances, states = self._ask(heading, asked.observations, asked.masks, states)
        for memory, state in zip(asked.memories, states, strict=True):
            memory.state = state
        return chances

    def leave(self, memory: _Memory) -> None:
        if not self.state_size:
            self._left.append(memory.number)

    def megabytes(self) -> float:
        return self._process.megabytes()

    def close(self) -> None:
        self._process.close()

    def _news(self, memories: list[_Memory]) -> dict[str, Any]:
        news = {"left": self._left, "memories": [[each.number, each.seat, each.untold] for each in memories]}
        self._left = []
        for memory in memories:
            memory.untold = []
        return news

    def _ask(self, heading: dict[str, Any], seen: Array, masks: Array, states: Array) -> tuple[Array, Array]:
        body = (
            np.asarray(seen, np.float32).tobytes() + states.tobytes() + np.asarray(masks, np.int8).tobytes()
        )
        request = heading | {"key": self._key, "rows": len(masks)}, self.seconds, body
        room = 8 * (masks.size + states.size)
        try:
            reply = self._process.call(*request, room)
        except Fault as fault:
            out_of_room = "alloc" in fault.detail.lower() or not self._process.holds(self._key)
            if fault.kind != "crash" or len(self._process.loaded) < 2 or not out_of_room:
                raise
            self.close()  # another graph may have taken the memory, so it is tried alone
            self.start()
            reply = self._process.call(*request, room)
        try:
            chances, after = np.split(np.frombuffer(base64.b64decode(reply), np.float32).copy(), [masks.size])
            return chances.reshape(masks.shape), after.reshape(states.shape)
        except ValueError:
            raise Fault("garbled", f"did not answer with shape {masks.shape}") from None
