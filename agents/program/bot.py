"""An outside program, in any language: one line of JSON in, one line out."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from bidzoo.agents.program.child import Child, Fault, Limits
from bidzoo.envs import Game, Position
from bidzoo.support.errors import shown

MAX_REPLY_BYTES = 2**16


class Program:
    """Starts when it is first asked, and again after a fault."""

    def __init__(self, game: Game[Any], command: Sequence[str], folder: str | None, limits: Limits) -> None:
        self._command, self._folder, self._limits = command, folder, limits
        self._heading = {"game": game.name, "rules": game.options.as_json()}
        self._child: Child | None = None

    @property
    def running(self) -> bool:
        return self._child is not None and not self._child.closed

    def choose(self, seat: int, view: Position, legal: Mapping[str, int]) -> int:
        """The id of the action that the program names. Anything else raises `Fault`."""
        seconds = self._limits.move_seconds
        if self._child is None or self._child.closed:
            self._child = Child(self._command, self._folder, self._limits.memory_mb)
            seconds += self._limits.start_seconds
        request = json.dumps(self._heading | {"seat": seat, "view": view, "legal": list(legal)})
        line = self._child.exchange(f"{request}\n".encode(), seconds, MAX_REPLY_BYTES)
        try:
            return _read_reply(line, legal)
        except Fault:
            self.close()  # or the rest of a confused answer would spill into its next game
            raise

    def close(self) -> None:
        if self._child:
            self._child.close()


def _read_reply(line: bytes, legal: Mapping[str, int]) -> int:
    try:
        name = json.loads(line)["action"]
    except (ValueError, RecursionError, KeyError, TypeError):
        name = None
    if not isinstance(name, str):
        written = line.decode(errors="replace").strip()[:80]
        raise Fault("garbled", f'wrote {written!r} in place of {{"action": NAME}}')
    if name not in legal:
        raise Fault("illegal", f"chose {shown(name)}, which was not legal")
    return legal[name]
