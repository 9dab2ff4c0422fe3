"""What a worker keeps loaded or running from one block of games to the next."""

import functools
import multiprocessing.util
import sys
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, cast

from bidzoo.agents.base import Agent
from bidzoo.agents.outside.program import GuardedPolicy, Program
from bidzoo.agents.outside.program.launcher import Launcher, slow_libraries
from bidzoo.agents.outside.program.policy import HOST, PolicyProcess
from bidzoo.agents.outside.program.pool import Pool
from bidzoo.agents.outside.program.sandbox import sandboxed
from bidzoo.envs import Game
from bidzoo.eval.arena.entrants import Entrant
from bidzoo.eval.arena.season import Season
from bidzoo.support.arrays import Array

_KEPT_AGENTS = 64


class KeptEntrants:
    def __init__(self) -> None:
        self.pool = Pool()
        self._agents: dict[Hashable, Agent] = {}
        self._graph_processes: dict[Hashable, PolicyProcess] = {}
        self._launchers: dict[tuple[str, ...], Launcher] = {}

    def agent(self, entrant: Entrant, season: Season) -> Agent:
        """For all but code."""
        key = _key(entrant, season)
        if key not in self._agents:
            process = self.graph_process(season) if entrant.is_stranger else None
            self._agents[key] = entrant.agent(season.game, season.limits, process)
        agent = self._agents[key] = self._agents.pop(key)
        if len(self._agents) > _KEPT_AGENTS:
            del self._agents[next(iter(self._agents))]
        return agent

    def graph_process(self, season: Season) -> PolicyProcess:
        key = season.game.id, repr(season.game.options), season.limits
        if key not in self._graph_processes:
            self._graph_processes[key] = PolicyProcess(season.game, None, season.limits)
        return self._graph_processes[key]

    def policy(self, entrant: Entrant, season: Season, seat: int, seeds: Array) -> GuardedPolicy:
        def make() -> Agent:
            process = PolicyProcess(season.game, entrant.folder, season.limits, self._host(entrant, season))
            return entrant.agent(season.game, season.limits, process)

        found = (
            self._take(entrant, season, seat, seeds, make) if entrant.is_code else self.agent(entrant, season)
        )
        return cast(GuardedPolicy, found)

    def program(self, entrant: Entrant, season: Season, seat: int, seeds: Array) -> Program:
        words = entrant.command
        command = sandboxed(words, entrant.folder, entrant.visible) if season.sandbox else words
        make = functools.partial(Program, season.game, command, entrant.folder, season.limits)
        program: Program = self._take(entrant, season, seat, seeds, make)
        return program

    def dismiss(self, entrant: Entrant, season: Season) -> None:
        self.pool.end(_key(entrant, season))

    def close(self) -> None:
        self.pool.close()
        self._agents.clear()
        while self._graph_processes:
            self._graph_processes.popitem()[1].close()
        while self._launchers:
            self._launchers.popitem()[1].close()

    def _host(self, module: Entrant, season: Season) -> Sequence[str] | Launcher:
        if season.sandbox:
            return sandboxed(HOST, module.folder, [*module.visible, *_our_code(season.game)])
        if sys.platform != "linux":  # elsewhere a fork is not safe
            return HOST
        libraries = slow_libraries(module.files)
        return self._launchers.setdefault(libraries, Launcher(libraries))

    def _take(self, entrant: Entrant, season: Season, seat: int, seeds: Array, make: Any) -> Any:
        return self.pool.take(_key(entrant, season), seat, seeds.ravel().tolist(), make, season.game.players)


def _our_code(game: Game[Any]) -> list[str]:
    """The folders of bidzoo and of the game, which an editable install keeps outside Python's own."""
    folders = [
        str(Path(__file__).parents[2] / layer)
        for layer in ("support", "envs", "agents", "solve", "eval", "train")
    ]
    package = sys.modules[type(game).__module__.partition(".")[0]]
    return folders + (
        [] if package.__name__ == "bidzoo" else [*getattr(package, "__path__", [package.__file__])]
    )


def _key(entrant: Entrant, season: Season) -> Hashable:
    game = season.game
    return entrant.hash, entrant.spec, game.id, repr(game.options), season.limits, season.sandbox


KEPT = KeptEntrants()
multiprocessing.util.Finalize(None, KEPT.close, exitpriority=0)  # unlike atexit, it runs in workers too
