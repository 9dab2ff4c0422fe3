"""An ONNX file or a Python agent that answers from a child process, where it may loop or run out of memory.

Only JSON and raw float32 cross the pipe. `policy_host.py` is the other end.
"""

import base64
import json
import sys
from typing import Any

import numpy as np

from bidzoo.agents.base import Agent, checked
from bidzoo.agents.program.child import Child, Fault, Limits
from bidzoo.envs import Game, InputError
from bidzoo.support.arrays import Array

ROWS_A_CALL = 256
"""One call gets the time of one move."""
LOAD_SECONDS = 30
_BOOT_SECONDS = 300  # our own imports, which are not the entrant's doing


class GuardedPolicy(Agent):
    """`source` is an ONNX file's content, or "module:attribute" to be imported from `folder`."""

    def __init__(
        self, game: Game[Any], name: str, source: bytes | str, folder: str | None, limits: Limits
    ) -> None:
        super().__init__(game, name)
        self._source, self._folder, self._limits = source, folder, limits
        self._child: Child | None = None

    def start(self) -> Child:
        """Load the agent unless it is loaded. One that cannot be raises `Fault`."""
        if self._child is None or self._child.closed:
            # With -P, a file in the working folder cannot stand in for one of our imports.
            command = [sys.executable, "-P", "-m", "bidzoo.agents.program.policy_host"]
            self._child = Child(command, self._folder, self._limits.memory_mb)
            try:
                _call(
                    self._child, {"game": self.game.id, "rules": self.game.options.as_json()}, _BOOT_SECONDS
                )
            except Fault as fault:
                self.close()
                raise InputError(f"The process for {self.name} did not start: it {fault.detail}.") from None
            module, content = ("", self._source) if isinstance(self._source, bytes) else (self._source, b"")
            try:
                _call(self._child, {"name": self.name, "module": module}, LOAD_SECONDS, content)
            except Fault:
                self.close()
                raise
        return self._child

    def answer(self, observations: Array, masks: Array) -> Array:
        """Its numbers for up to `ROWS_A_CALL` rows. Only their shape has been checked."""
        inputs = np.asarray(observations, np.float32).tobytes() + np.asarray(masks, np.int8).tobytes()
        reply = _call(self.start(), {"rows": len(masks)}, self._limits.move_seconds, inputs, 8 * masks.size)
        try:
            return np.frombuffer(base64.b64decode(reply), np.float32).reshape(masks.shape).copy()
        except ValueError:
            raise Fault("garbled", f"did not answer with shape {masks.shape}") from None

    def probabilities(self, observations: Array, masks: Array) -> Array:
        self._check_shapes(observations, masks)
        chances = np.empty(masks.shape, np.float32)
        for begin in range(0, len(masks), ROWS_A_CALL):
            rows = slice(begin, begin + ROWS_A_CALL)
            chances[rows] = checked(self.name, self.answer(observations[rows], masks[rows]), masks[rows])
        return chances

    def close(self) -> None:
        if self._child:
            self._child.close()


def _call(child: Child, heading: dict[str, Any], seconds: float, body: bytes = b"", room: int = 0) -> bytes:
    """A reply is `=` and the answer, or `?` (not an answer) or `!` (failed) and a sentence."""
    request = json.dumps(heading | {"bytes": len(body)}).encode() + b"\n" + body
    reply = child.exchange(request, seconds, room + 2**12)
    if reply.startswith(b"="):
        return reply[1:]
    sentence = reply[1:].decode(errors="replace").rstrip(".")
    raise Fault("crash" if reply.startswith(b"!") else "garbled", f"failed: {sentence}")
