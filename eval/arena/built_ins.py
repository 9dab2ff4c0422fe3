"""A built-in agent is known by its name, for as long as it would make the moves that are stored for it."""

import functools
from typing import Any

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.heuristics import resolve_expert
from bidzoo.agents.loading import built_in, load_for
from bidzoo.agents.playing import Ply
from bidzoo.agents.seating import OUTSIDER, Seating
from bidzoo.agents.specs import read_spec
from bidzoo.envs import Game
from bidzoo.envs.engine.kernels import FORFEIT
from bidzoo.eval.arena.audit import is_whole, play_again
from bidzoo.eval.arena.entrant import Entrant, hash_json, hash_of
from bidzoo.eval.arena.schedule import blocks, pack_of
from bidzoo.eval.arena.store import Store
from bidzoo.support.arrays import Array

_GAMES_COMPARED = 300
_SEATED_GAMES_COMPARED, _SEATED_MOVES_COMPARED = 8, 400  # one may search for each
_MOVES_A_SLIP = 1000  # another machine may round a probability, or a threshold, the other way


def exists(spec: str, game: Game[Any]) -> bool:
    """An arena file may hold any text as a built-in's name, so ask this before loading one."""
    return read_spec(spec, built_in(game)).kind in ("built-in", "crowd")


def named(name: str, spec: str, game: Game[Any]) -> Entrant:
    """A trained one is kept whole, so that a season keeps its levels when a later bidzoo has others."""
    if content := getattr(load_for(spec, game), "content", b""):
        return Entrant(name, "shipped", spec, hash_of(content), content=content)
    spec = resolve_expert(spec, game)
    return Entrant(name, "built-in", spec, hash_json(["built-in", spec]))


class StoredBuiltIns:
    def __init__(self, store: Store) -> None:
        self._store, self._game, self._versions = store, store.season().game, store.versions()
        self._verdicts: dict[tuple[int, str], bool] = {}

    def version_of(self, present: Entrant, holder: Entrant | None) -> Entrant:
        """The stored version that it still plays as, or else itself, with a hash that none of them has."""
        namesakes = [
            each
            for each in reversed(self._versions.values())
            if each.kind == present.kind and resolve_expert(each.spec, self._game) == present.spec
        ]
        for each in [holder] * bool(holder and holder.kind == present.kind) + namesakes:
            if each and each.id and self._plays_as(present, each):
                return present.but(id=each.id, hash=each.hash)
        if present.kind == "built-in" and any(each.hash == present.hash for each in namesakes):
            return present.but(hash=hash_json([present.hash, len(namesakes)]))
        return present

    def has_changed(self, stored: Entrant) -> bool:
        """Whether this bidzoo has an agent of that name, which plays otherwise."""
        is_here = stored.kind == "built-in" and exists(stored.spec, self._game)
        return is_here and not self._plays_as(stored, stored)

    def _plays_as(self, present: Entrant, stored: Entrant) -> bool:
        if present.kind == "shipped" and present.hash == stored.hash:
            return True
        if (stored.id, present.spec) not in self._verdicts:
            agent = load_for(present.spec, self._game)
            self._verdicts[stored.id, present.spec] = _would_repeat(self._store, stored.id, agent)
        return self._verdicts[stored.id, present.spec]


def _would_repeat(store: Store, entrant: int, agent: Agent) -> bool:
    """Whether `agent` would have made this entrant's stored moves, which the deals' seeds drew."""
    season, everyone = store.season(), store.versions()
    players, length = season.game.players, season.series
    met = [(one, other) for rival in everyone for one, other in {(entrant, rival), (rival, entrant)}]
    met = sorted(pairing for pairing in met if store.results(pairing, range(1)))
    games = _SEATED_GAMES_COMPARED if agent.seated else _GAMES_COMPARED
    tables = max(games // length, 1)
    deals = range(min(-(-tables // (players * max(len(met), 1))) * length, season.deals))
    series, seeds, lineup = [], [], []
    for pairing in met:
        pack = pack_of(season, *(everyone[each] for each in pairing))
        found = {each[:2]: each for each in store.results(pairing, deals) if is_whole(each, players)}
        for block in blocks(len(deals), length):
            for seat in range(players):
                if all((deal, seat) in found for deal in block):
                    series.append([found[deal, seat] for deal in block])
                    seeds.append(season.seeds(block, pack))
                    lineup.append(
                        [0 if pairing[each != seat] == entrant else OUTSIDER for each in range(players)]
                    )
    chosen = range(0, len(series), max(len(series) // tables, 1))
    if not chosen:
        return True
    agreed: list[bool] = []
    with Seating(season.game, [agent], [lineup[each] for each in chosen]) as seating:
        for number in range(length):
            dealt = np.array([seeds[each][number] for each in chosen])
            results = [series[each][number] for each in chosen]
            compare = functools.partial(_compare, seating, agreed)
            play_again(season.game, dealt, results, seating=seating, onlooker=compare)
    return agreed.count(False) <= -(-len(agreed) // _MOVES_A_SLIP) * (len(agreed) >= 100)


def _compare(seating: Seating, agreed: list[bool], ply: Ply, stored: Array) -> None:
    own = np.flatnonzero((seating.lineup[ply.rows, ply.seats] != OUTSIDER) & (stored != FORFEIT))
    if len(own) and not (seating.agents[0].seated and len(agreed) >= _SEATED_MOVES_COMPARED):
        actions = seating.choose(ply.batch.states, *ply.seen(own), ply.uniforms()[own], ply.rows[own])
        agreed += (actions == stored[own]).tolist()
