"""The entrants that a worker keeps loaded or running from one block of games to the next."""

import functools
import glob
import multiprocessing.util
import os
import sys
import tempfile
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any

from bidzoo.agents.base import Agent
from bidzoo.agents.loading import load_for
from bidzoo.agents.outside.program import GuardedPolicy, Program
from bidzoo.agents.outside.program.bot import Command
from bidzoo.agents.outside.program.child import Launch
from bidzoo.agents.outside.program.policy import HOST, PolicyProcess
from bidzoo.agents.outside.program.pool import Pool
from bidzoo.agents.outside.program.workspace import Workspace, find_program
from bidzoo.envs import Game, InputError
from bidzoo.eval.arena import built_ins
from bidzoo.eval.arena.entrant import Entrant
from bidzoo.eval.arena.season import Season
from bidzoo.support.arrays import Array

_MOST_AGENTS = 64


def absence(entrant: Entrant, game: Game[Any]) -> str | None:
    """Why it cannot play here, as far as can be told without running it. It must come with its content."""
    if entrant.kind == "built-in":
        return None if built_ins.exists(entrant.spec, game) else f"this bidzoo has no agent {entrant.spec}"
    if entrant.kind == "model":
        return "it is a language model, which is called only in a run that names it with the same settings"
    if not entrant.content:
        return "its files have changed or are gone"
    program = Command.read(entrant.spec).words[0] if entrant.kind == "program" else None
    if (
        program
        and os.path.normpath(program) not in entrant.files
        and not find_program(program, entrant.folder)
    ):
        return f"the program {program} is gone"
    return None


class LoadedEntrants:
    def __init__(self) -> None:
        self.pool = Pool()
        self._agents: dict[Hashable, Agent] = {}
        self._graph_processes: dict[Hashable, PolicyProcess] = {}
        self._workspaces: dict[Hashable, Workspace] = {}

    def agent(self, entrant: Entrant, season: Season) -> Agent:
        """For all but code."""
        key = _key(entrant, season)
        agent = self._agents.pop(key) if key in self._agents else self._load(entrant, season)
        self._agents[key] = agent  # the last to play comes last
        if len(self._agents) > _MOST_AGENTS:
            del self._agents[next(iter(self._agents))]
        return agent

    def graph_process(self, season: Season) -> PolicyProcess:
        key = season.game.id, repr(season.game.options), season.limits
        if key not in self._graph_processes:
            self._graph_processes[key] = PolicyProcess(season.game, season.limits.memory_mb)
        return self._graph_processes[key]

    def policy(self, entrant: Entrant, season: Season, seat: int, seeds: Array) -> GuardedPolicy:
        def make() -> Agent:
            process = PolicyProcess(season.game, season.limits.memory_mb, self._launcher(entrant, season))
            return GuardedPolicy(season.game, entrant.spec, entrant.spec, process, season.limits.move_seconds)

        found = (
            self._take(entrant, season, seat, seeds, make) if entrant.is_code else self.agent(entrant, season)
        )
        assert isinstance(found, GuardedPolicy)
        return found

    def program(self, entrant: Entrant, season: Season, seat: int, seeds: Array) -> Program:
        limits = season.limits.move_seconds, season.limits.start_seconds, season.limits.memory_mb
        make = functools.partial(Program, season.game, self._launcher(entrant, season), *limits)
        program: Program = self._take(entrant, season, seat, seeds, make)
        return program

    def dismiss(self, entrant: Entrant, season: Season) -> None:
        self.pool.end(_key(entrant, season))

    def close(self) -> None:
        self.pool.close()
        self._agents.clear()
        while self._graph_processes:
            self._graph_processes.popitem()[1].close()
        while self._workspaces:
            self._workspaces.popitem()[1].close()

    def _load(self, entrant: Entrant, season: Season) -> Agent:
        game = season.game
        if reason := absence(entrant, game):
            raise InputError(f"{entrant.name} cannot play, because {reason}.")
        if entrant.kind == "built-in":
            return load_for(entrant.spec, game)
        if entrant.kind == "shipped":
            from bidzoo.agents.onnx_agent import OnnxAgent  # here, because onnxruntime is slow to import

            return OnnxAgent(game, entrant.spec, entrant.content)
        if entrant.kind != "strategy":
            process = self.graph_process(season)
            return GuardedPolicy(
                game, entrant.spec, bytes(entrant.content), process, season.limits.move_seconds
            )
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, Path(entrant.spec).name).with_suffix(".npz")
            path.write_bytes(entrant.content)
            try:
                return load_for(path, game)
            except InputError as error:
                raise InputError(str(error).replace(str(path), entrant.spec)) from None

    def _launcher(self, entrant: Entrant, season: Season) -> Callable[[], Launch]:
        if (key := _key(entrant, season)) not in self._workspaces:
            self._workspaces[key] = Workspace(
                entrant.content, entrant.folder, season.sandbox, _plug_in(season.game)
            )
        command = HOST if entrant.kind == "module" else Command.read(entrant.spec).words
        return functools.partial(self._workspaces[key].launch, command, season.limits.memory_mb)

    def _take(self, entrant: Entrant, season: Season, seat: int, seeds: Array, make: Any) -> Any:
        return self.pool.take(_key(entrant, season), seat, seeds.ravel().tolist(), make, season.game.players)


@functools.cache
def loaded() -> LoadedEntrants:
    """This process's."""
    entrants = LoadedEntrants()
    multiprocessing.util.Finalize(
        None, entrants.close, exitpriority=0
    )  # unlike atexit, it runs in workers too
    return entrants


def _plug_in(game: Game[Any]) -> list[str]:
    """The code of a game that is not ours and what announces it, which may lie outside Python's folders."""
    package = sys.modules[type(game).__module__.partition(".")[0]]
    if package.__name__ == "bidzoo":
        return []
    announcing = [
        path for folder in sys.path for path in glob.glob(f"{glob.escape(folder)}/*.*-info") if folder
    ]
    return [*getattr(package, "__path__", [package.__file__]), *announcing]


def _key(entrant: Entrant, season: Season) -> Hashable:
    return (
        entrant.hash,
        entrant.spec,
        season.game.id,
        repr(season.game.options),
        season.limits,
        season.sandbox,
    )
