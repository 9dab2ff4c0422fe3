"""Whom a learner meets: fixed opponents, or pools that are read afresh for each episode."""

import contextlib
import itertools
import math
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.loading import AgentSpec, load_for
from bidzoo.agents.outside.checks import overrides
from bidzoo.agents.seating import OUTSIDER, Seating
from bidzoo.agents.specs import read_spec
from bidzoo.envs import Game, InputError, make_game
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.errors import shown

Pool = Mapping[Any, float]
"""Weights, by agent or by a tuple of agents that fills the table."""
Opponents = AgentSpec | Pool | Sequence[AgentSpec | Pool]


class _Lottery(NamedTuple):
    """For one seat, or for all at once."""

    entries: list[tuple[AgentSpec, ...]]
    totals: list[float]
    """The running sum of their weights; empty for a fixed opponent."""


def seat_opponents(game: str, opponents: Opponents, rules: dict[str, Any]) -> tuple[Game[Any], Opponents]:
    """The game, and the opponents with the fixed ones loaded. Unless `players` is given, a list sets it."""
    tables = [key for key in opponents if isinstance(key, tuple)] if isinstance(opponents, Mapping) else []
    table: Any = tables[0] if tables else opponents
    made = make_game(game, **{"players": len(table) + 1} | rules if _is_list(table) else rules)
    return made, loaded(opponents, made)


def loaded(opponents: Any, game: Game[Any]) -> Opponents:
    """A pool as it is, since its owner may change it. Otherwise an agent or a pool for each other seat."""
    if isinstance(opponents, Mapping):
        return opponents
    entries = _by_seat(opponents, game)
    # One agent in several seats decides for them all in one call.
    specs = {_key(entry): entry for entry in entries if not isinstance(entry, Mapping)}
    agents = {key: load_for(spec, game) for key, spec in specs.items()}
    return [entry if isinstance(entry, Mapping) else agents[_key(entry)] for entry in entries]


def draw_rivals(
    opponents: Opponents, game: Game[Any], count: int, uniforms: Callable[[], Array]
) -> tuple[list[AgentSpec], Array]:
    """Everyone who may be drawn, and who is at each of `count` tables. It loads nobody.

    The second is count × (players − 1) indices into the first, clockwise from the learner. Each call of
    `uniforms` gives one number in [0, 1) a table.
    """
    places: dict[object, tuple[int, AgentSpec]] = {}
    drawn, seat = np.empty((count, game.players - 1), np.intp), 0
    for entries, totals in _lotteries(opponents, game):
        listed = [
            [places.setdefault(_key(spec), (len(places), spec))[0] for spec in each] for each in entries
        ]
        seats = slice(seat, seat := seat + len(entries[0]))
        if totals:
            drawn[:, seats] = np.array(listed)[np.searchsorted(totals[:-1], uniforms() * totals[-1], "right")]
        else:
            drawn[:, seats] = listed[0][0]
    return [spec for _, spec in places.values()], drawn


class Matchmaker:
    """Fills the seats around a learner at each of `tables`. An agent is loaded once, and a file anew when
    it changes."""

    def __init__(self, game: Game[Any], tables: int) -> None:
        self.game = game
        self.seating = Seating(game, [], np.full((tables, game.players), OUTSIDER))
        self.plain: dict[int, Agent] = {}
        """By their index in the seating, the agents whose probabilities are all that a move needs."""
        self._known: dict[object, tuple[AgentSpec, int, object]] = {}  # with its index and its file's age
        self._fixed: Opponents | None = None  # the last that held no pool, whose lineups are kept
        self._clockwise = (np.arange(game.players)[:, None] + np.arange(1, game.players)) % game.players

    def check(self, opponents: Opponents) -> None:
        self._load(draw_rivals(opponents, self.game, 0, lambda: np.zeros(0))[0])

    def seat(
        self, opponents: Opponents, rows: Array, seats: Array, uniforms: Callable[[], Array]
    ) -> list[tuple[str, ...]]:
        """Start a series at these tables, with the learner in `seats`. Gives its rivals' names, clockwise."""
        if opponents is not self._fixed:
            specs, drawn = draw_rivals(opponents, self.game, len(rows), uniforms)
            rivals = self._load(specs).take(drawn)
            if not _is_list(opponents) or not all(isinstance(each, Agent) for each in opponents):  # type: ignore[union-attr]
                self.seating.reseat(rows, self._lineups(seats, rivals))
                return self._names(rivals)
            self._fixed, self._fixed_names = opponents, self._names(rivals[:1])
            self._fixed_lineups = self._lineups(np.arange(self.game.players), rivals[0])
        self.seating.reseat(rows, self._fixed_lineups.take(seats, axis=0))
        return self._fixed_names * len(rows)

    def _lineups(self, seats: Array, rivals: Array) -> Array:
        lineups = np.full((len(seats), self.game.players), OUTSIDER)
        lineups[np.arange(len(seats))[:, None], self._clockwise.take(seats, axis=0)] = rivals
        return lineups

    def _names(self, rivals: Array) -> list[tuple[str, ...]]:
        names = np.array([agent.name for agent in self.seating.agents], object)
        return list(map(tuple, names.take(rivals).tolist()))

    def _load(self, specs: list[AgentSpec]) -> Array:
        """Each one's index in the seating."""
        wanted = {_key(spec): spec for spec in specs}
        for key, spec in wanted.items():
            age, known = _age(spec), self._known.get(key)
            if known is None or (known[0] is not spec and known[0] != spec) or age not in (None, known[2]):
                agent = load_for(spec, self.game)
                self._known = {key: entry for key, entry in self._known.items() if self._keeps(key, wanted)}
                self._known[key] = spec, self._add(agent), age
        return np.array([self._known[key][1] for key in wanted])

    def _add(self, agent: Agent) -> int:
        index, self._fixed = self.seating.add(agent, replacing=self._vacancy()), None
        agent = self.plain[index] = self.seating.agents[index]
        if agent.seated or overrides(agent, "sample") or overrides(agent, "act"):
            del self.plain[index]
        return index

    def _keeps(self, key: object, wanted: Mapping[object, AgentSpec]) -> bool:
        return key in wanted or self._known[key][1] in self.seating.lineup

    def _vacancy(self) -> int | None:
        """The index of an agent that has left the pool, and its last table."""
        held = {index for _, index, _ in self._known.values()} | set(np.unique(self.seating.lineup).tolist())
        return next((index for index in range(len(self.seating.agents)) if index not in held), None)


def _lotteries(opponents: Opponents, game: Game[Any]) -> list[_Lottery]:
    if isinstance(opponents, Mapping) and any(isinstance(key, tuple) for key in opponents):
        return [_Lottery([tuple(_by_seat(key, game)) for key in opponents], _totals(opponents))]
    return [
        _Lottery([(key,) for key in entry], _totals(entry))
        if isinstance(entry, Mapping)
        else _Lottery([(entry,)], [])
        for entry in _by_seat(opponents, game)
    ]


def _is_list(opponents: object) -> bool:
    return isinstance(opponents, Sequence) and not isinstance(opponents, str)


def _by_seat(opponents: Any, game: Game[Any]) -> list[Any]:
    others = game.players - 1
    listed = list(opponents) if _is_list(opponents) else [opponents]
    if len(listed) not in (1, others):
        raise InputError(f"{game.players} players need {others} opponents, not {len(listed)}.")
    return listed * (others // len(listed))


def _totals(pool: Pool) -> list[float]:
    for spec, weight in pool.items():
        if not fields.is_number(weight) or not 0 <= weight < math.inf:
            raise fields.wrong(f"The weight of {shown(getattr(spec, 'name', spec))}", "0 or more", weight)
    totals = list(itertools.accumulate(map(float, pool.values())))
    if not totals or not 0 < totals[-1] < math.inf:
        raise InputError("A pool of opponents needs an agent with a weight above 0.")
    return totals


def _key(spec: AgentSpec) -> object:
    return spec if isinstance(spec, str | os.PathLike) else id(spec)  # an agent need not be hashable


def _age(spec: AgentSpec) -> object:
    """What changes when the agent's file does; None if it has none."""
    if isinstance(spec, str | os.PathLike) and (path := read_spec(spec).path):
        with contextlib.suppress(OSError, ValueError):
            found = path.stat()
            return found.st_ino, found.st_mtime_ns, found.st_size
    return None
