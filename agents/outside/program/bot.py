"""An outside program, in any language: one line of JSON in, one line out."""

import dataclasses
import functools
import json
import os
import shlex
import shutil
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from bidzoo.agents.outside.program.child import Child, ChildKeeper, Fault, Launch
from bidzoo.agents.seated import Decisions, SeatedAgent
from bidzoo.agents.specs import COMMAND
from bidzoo.envs import Game, InputError, Position
from bidzoo.envs.events import Event
from bidzoo.support.arrays import Array
from bidzoo.support.errors import shown

EVENTS_FLAG = "--events"
MAX_REPLY_BYTES = 2**16
_UNHURRIED = {"move_seconds": 60, "start_seconds": 60, "memory_mb": 2**16}  # outside any season


class Command(NamedTuple):
    words: list[str]
    listens: bool
    """Whether it has asked for events and results."""

    @classmethod
    def read(cls, spec: str) -> "Command":
        """From "cmd:PROGRAM ARGS" or "cmd:--events PROGRAM ARGS"."""
        try:
            words = shlex.split(spec.removeprefix(COMMAND))
        except ValueError as error:
            raise InputError(f"The command {shown(spec)} cannot be read: {str(error).lower()}.") from None
        listens = words[:1] == [EVENTS_FLAG]
        if not words[listens:] or "\0" in spec:
            raise InputError('A program is entered with its command, as in "cmd:python bot.py".')
        return cls(words[listens:], listens)

    def spec(self) -> str:
        return COMMAND + shlex.join([EVENTS_FLAG] * self.listens + self.words)

    def not_found(self) -> InputError:
        return InputError(f"The program {self.words[0]} was not found, or is not executable.")


class Program(ChildKeeper):
    """One process. It starts when it is first asked, and again after a fault."""

    def __init__(
        self,
        game: Game[Any],
        launch: Callable[[], Launch],
        move_seconds: float,
        start_seconds: float,
        memory_mb: int,
    ) -> None:
        self._launch, self._start_seconds, self._memory_mb = launch, start_seconds, memory_mb
        self._heading = json.dumps({"game": game.id, "rules": game.options.as_json()}).removesuffix("}")
        self.seconds = self.move_seconds = move_seconds
        """What its next answer may take."""

    def choose(self, seat: int, view: Position, legal: Mapping[str, int], **more: Any) -> int:
        """The id of the action that the program names. Anything else raises `Fault`."""
        line = self.exchange({"seat": seat, "view": view, "legal": list(legal), **more}, self.seconds)
        try:
            return _read_reply(line, legal)
        except Fault as fault:
            fault.log = self._child.log if self._child else ""
            self.close()  # or the rest of a confused answer would spill into its next game
            raise

    def exchange(self, request: Mapping[str, Any], seconds: float) -> bytes:
        if self._child is None or self._child.closed:
            self._child = Child(self._launch(), self._memory_mb)
            seconds += self._start_seconds
        line = f"{self._heading}, {json.dumps(request)[1:]}\n"
        return self._child.exchange(line.encode(), seconds, MAX_REPLY_BYTES)


@dataclasses.dataclass
class _Untold:
    """What one seat's process has yet to hear."""

    seat: int
    series_game: int = 0
    events: list[Event] = dataclasses.field(default_factory=list)


class ProgramAgent(SeatedAgent):
    """A process for each seat. Requests carry no table's number, so it plays one game after another."""

    max_tables = 1

    def __init__(self, game: Game[Any], name: str, programs: Mapping[int, Program], listens: bool) -> None:
        super().__init__(game, name)
        self.programs, self.listens = programs, listens
        self.late_fault: Fault | None = None
        """In its answer to the end of a game, which was decided by then."""

    def sit(self, seat: int) -> _Untold:
        return _Untold(seat)

    def restart(self, memory: _Untold) -> None:
        memory.series_game += 1

    def inform(self, memory: _Untold, event: Event) -> None:
        memory.events.append(event)
        if event["type"] == "result":
            last, program = self._news(memory), self.programs[memory.seat]
            try:
                if program.running:
                    program.exchange(
                        {"seat": memory.seat, "view": None, "legal": [], **last}, program.move_seconds
                    )
            except Fault as fault:
                self.late_fault = fault.after_the_game()

    def decide(self, asked: Decisions) -> Array:
        chances = np.zeros(asked.masks.shape, np.float32)
        for row, memory in enumerate(asked.memories):
            question = memory.seat, asked.view(row), asked.legal(row)
            chances[row, self.programs[memory.seat].choose(*question, **self._news(memory))] = 1
        return chances

    def close(self) -> None:
        for program in self.programs.values():
            program.close()

    def write_memory(self, memory: _Untold) -> Any:
        raise InputError(f"The memory of {self.name} is in its process, so it cannot be saved.")

    def _news(self, memory: _Untold) -> dict[str, Any]:
        events, memory.events = memory.events, []
        return {"series_game": memory.series_game, "events": events} if self.listens else {}


class _OwnProgram(ProgramAgent):
    """Outside an arena nothing is forfeited: a fault ends the work, and names the program."""

    def decide(self, asked: Decisions) -> Array:
        try:
            if self.late_fault:
                raise self.late_fault
            return super().decide(asked)
        except Fault as fault:
            raise InputError(f"The program {shown(self.name)} {fault.detail}.") from None


def program_agent(game: Game[Any], spec: str) -> ProgramAgent:
    """The user's own program, which "cmd:PROGRAM ARGS" names. It runs in the working folder, as the user."""
    command = Command.read(spec)
    if not shutil.which(command.words[0]):
        raise command.not_found()
    launch = functools.partial(Launch, command.words, os.getcwd())
    programs = {seat: Program(game, launch, **_UNHURRIED) for seat in range(game.players)}
    return _OwnProgram(game, spec, programs, command.listens)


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
