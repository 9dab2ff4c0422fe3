"""Plays stored games again: to check their results or an agent's moves, or to watch one."""

import functools
import hashlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.playing import Ply, Watcher, play_out
from bidzoo.agents.seating import OUTSIDER, Seating
from bidzoo.envs import Game, InputError
from bidzoo.envs.engine.kernels import FORFEIT
from bidzoo.envs.engine.records import NOBODY
from bidzoo.envs.replay import Replay
from bidzoo.eval.arena.schedule import blocks, entrant_share, pack_of, pairings
from bidzoo.eval.arena.season import Season
from bidzoo.eval.arena.store import MOVE_TYPE, GameRecord, Store
from bidzoo.support.arrays import Array
from bidzoo.support.errors import shown

_DEALS_A_BATCH = 2000
_GAMES_COMPARED = 300
_SEATED_GAMES_COMPARED = 20
_MOVES_A_SLIP = 1000  # another machine may round a probability, or a threshold, the other way


class Audit(NamedTuple):
    games: int
    problems: list[str]


def verify(store: Store, watcher: Callable[[int, int], None] | None = None) -> Audit:
    """Every game that the leaderboard counts. `watcher` is told the games checked and their total."""
    season, entries = store.season(), store.entries()
    names = {entry.entrant: entry.name for entry in reversed(entries)}
    by_id = {entry.entrant: entry for entry in entries}
    scheduled = pairings(entries, season.game.players)
    each = season.deals * season.game.players
    games, problems = 0, []
    for number, name in names.items():
        entrant = store.entrant(number)
        if entrant.content and hashlib.sha256(entrant.content).hexdigest() != entrant.hash:
            problems.append(f"{name}: its stored file does not have its hash.")
    for pairing in scheduled:
        title = f"{names[pairing[0]]} against {names[pairing[1]]}"
        pack = pack_of(season, by_id[pairing[0]], by_id[pairing[1]])
        for deals in blocks(season.deals, _DEALS_A_BATCH):
            results = store.results(pairing, deals)
            games += len(results)
            problems += [
                f"{title}, deal {result.deal}, seat {shown(result.seat)}: {objection}."
                for result, objection in _objections(season, pack, results)
            ]
            if watcher:
                watcher(games, len(scheduled) * each)
    return Audit(games, problems)


def _objections(season: Season, pack: str, results: list[GameRecord]) -> Iterator[tuple[GameRecord, str]]:
    players = season.game.players
    yield from ((result, "its record is damaged") for result in results if not is_whole(result, players))
    if not (results := [result for result in results if is_whole(result, players)]):
        return
    shares, accepted, stopped = play_again(
        season.game, season.seeds((each.deal for each in results), pack), results
    )
    for row, result in enumerate(results):
        length, offender = len(result.moves) // MOVE_TYPE.itemsize, result.offender
        follows = entrant_share(shares[row, result.seat], result.seat, offender)
        if accepted[row] < length:
            why = "comes after the end" if stopped[row] == NOBODY else "is not legal"
            yield result, f"move {accepted[row] + 1} {why}"
        elif offender is None and stopped[row] != NOBODY:
            yield result, "its moves stop before the end"
        elif offender is not None and stopped[row] != offender:
            yield result, f"seat {offender} is blamed for a fault, but was not the one asked"
        elif abs(result.share - follows) > 1e-9:
            yield result, f"the stored share is {result.share:.3g}, but its moves give {follows:.3g}"


def is_whole(result: GameRecord, players: int) -> bool:
    return (
        isinstance(result.deal, int)
        and result.seat in range(players)
        and isinstance(result.share, float)
        and isinstance(result.moves, bytes)
        and len(result.moves) % MOVE_TYPE.itemsize == 0
        and (result.offender is None if result.fault is None else result.offender in range(players))
    )


def play_again(
    game: Game[Any],
    seeds: Array,
    results: Sequence[GameRecord],
    watcher: Watcher | None = None,
    seating: Seating | None = None,
    onlooker: Callable[[Ply, Array], None] | None = None,
) -> tuple[Array, Array, Array]:
    """Each game's shares, how many of its moves could be played, and who was then still asked.

    `onlooker` is shown each ply, and the actions that are about to be played in it.
    """
    lengths = np.array([len(result.moves) // MOVE_TYPE.itemsize for result in results])
    starts = lengths.cumsum() - lengths
    moves = np.frombuffer(b"".join(result.moves for result in results) + b"\0\0", MOVE_TYPE).astype(np.int64)
    accepted, stopped = np.zeros_like(lengths), np.full(len(results), NOBODY)

    def recall(ply: Ply) -> Array:
        actions = moves.take(starts[ply.rows] + ply.numbers, mode="clip")
        sound = (ply.numbers < lengths[ply.rows]) & (actions < game.action_count)
        sound &= ply.step.action_mask[ply.places, actions * sound] != 0
        accepted[ply.rows[sound]] += 1
        stopped[ply.rows[~sound]] = ply.seats[~sound]
        actions = np.where(sound, actions, FORFEIT)
        if onlooker:
            onlooker(ply, actions)
        return actions

    return play_out(game, seeds, recall, watcher, seating), accepted, stopped


def plays_as_stored(store: Store, entrant: int, agent: Agent) -> bool:
    """Whether `agent` would have made this entrant's stored moves, which the deals' seeds drew."""
    season, everyone = store.season(), store.entrants()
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
    if len(own):
        actions = seating.choose(ply.batch.states, *ply.seen(own), ply.uniforms()[own], ply.rows[own])
        agreed += (actions == stored[own]).tolist()


def replay_of(store: Store, entrant: str, rival: str, deal: int, seat: int) -> Replay:
    """The game in which `entrant` sat alone in `seat`."""
    season, sides = store.season(), (store.entry(entrant), store.entry(rival))
    players = season.game.players
    # With two seats, one pairing serves both ways round.
    for (one, other), alone in [(sides, seat), (sides[::-1], 1 - seat)][: 1 + (players == 2)]:
        for result in store.results((one.entrant, other.entrant), range(deal, deal + 1)):
            if result.seat == alone and is_whole(result, players):
                seed = season.seeds([deal], pack_of(season, one, other))[0]
                return as_replay(season.game, int(seed), result, one.name, other.name)
    raise InputError(f"{store.path} has no game of {entrant} against {rival} in deal {deal}, seat {seat}.")


def as_replay(game: Game[Any], seed: int, result: GameRecord, entrant: str, rival: str) -> Replay:
    names = [entrant if seat == result.seat else rival for seat in range(game.players)]
    note = "" if result.offender is None else f"{names[result.offender][:200]} {result.detail}."
    actions = np.frombuffer(result.moves, MOVE_TYPE).tolist()
    return Replay.from_actions(game, seed, names, actions, forfeit=bool(note), note=note)
