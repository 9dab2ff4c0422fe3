"""Plays stored games again: all of them to check their results, or one to watch it."""

import hashlib
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from bidzoo.envs import InputError
from bidzoo.envs.engine.kernels import FORFEIT
from bidzoo.envs.engine.records import NOBODY
from bidzoo.envs.replay import Replay
from bidzoo.eval.arena.schedule import blocks, entrant_share, pairings
from bidzoo.eval.arena.season import Season
from bidzoo.eval.arena.store import MOVE_TYPE, GameRecord, Store
from bidzoo.eval.match import Ply, play_out
from bidzoo.support.arrays import Array
from bidzoo.support.errors import shown

_DEALS_A_BATCH = 2000


class Audit(NamedTuple):
    games: int
    problems: list[str]


def verify(store: Store, watcher: Callable[[int, int], None] | None = None) -> Audit:
    """Every game that the leaderboard counts. `watcher` is told the games checked and their total."""
    season, entries = store.season(), store.entries()
    names = {entry.entrant: entry.name for entry in reversed(entries)}
    scheduled = pairings(entries, season.game.players)
    each = season.deals * season.game.players
    games, problems = 0, []
    for number, name in names.items():
        entrant = store.entrant(number)
        if entrant.content and hashlib.sha256(entrant.content).hexdigest() != entrant.hash:
            problems.append(f"{name}: its stored file does not have its hash.")
    for pairing in scheduled:
        title = f"{names[pairing[0]]} against {names[pairing[1]]}"
        for deals in blocks(season.deals, _DEALS_A_BATCH):
            results = store.results(pairing, deals)
            games += len(results)
            problems += [
                f"{title}, deal {result.deal}, seat {shown(result.seat)}: {objection}."
                for result, objection in _objections(season, results)
            ]
            if watcher:
                watcher(games, len(scheduled) * each)
    return Audit(games, problems)


def _objections(season: Season, results: list[GameRecord]) -> Iterator[tuple[GameRecord, str]]:
    players = season.game.players
    yield from ((result, "its record is damaged") for result in results if not _is_whole(result, players))
    if not (results := [result for result in results if _is_whole(result, players)]):
        return
    shares, accepted, stopped = _play_again(season, results)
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


def _is_whole(result: GameRecord, players: int) -> bool:
    return (
        isinstance(result.deal, int)
        and result.seat in range(players)
        and isinstance(result.share, float)
        and isinstance(result.moves, bytes)
        and len(result.moves) % MOVE_TYPE.itemsize == 0
        and (result.offender is None if result.fault is None else result.offender in range(players))
    )


def _play_again(season: Season, results: list[GameRecord]) -> tuple[Array, Array, Array]:
    """Each game's shares, how many of its moves could be played, and who was then still asked."""
    lengths = np.array([len(result.moves) // MOVE_TYPE.itemsize for result in results])
    starts = lengths.cumsum() - lengths
    moves = np.frombuffer(b"".join(result.moves for result in results) + b"\0\0", MOVE_TYPE).astype(np.int64)
    accepted, stopped = np.zeros_like(lengths), np.full(len(results), NOBODY)

    def recall(ply: Ply) -> Array:
        actions = moves.take(starts[ply.rows] + ply.number, mode="clip")
        sound = (ply.number < lengths[ply.rows]) & (actions < season.game.action_count)
        sound &= ply.step.action_mask[ply.live, actions * sound] != 0
        accepted[ply.rows[sound]] += 1
        stopped[ply.rows[~sound]] = ply.seats[~sound]
        return np.where(sound, actions, FORFEIT)

    return play_out(season.game, season.seeds(result.deal for result in results), recall), accepted, stopped


def replay_of(store: Store, entrant: str, rival: str, deal: int, seat: int) -> Replay:
    """The game in which `entrant` sat alone in `seat`."""
    season, pairing = store.season(), (store.entry(entrant).entrant, store.entry(rival).entrant)
    players, deals = season.game.players, range(deal, deal + 1)
    found = [result for result in store.results(pairing, deals) if result.seat == seat]
    if players == 2 and not found:
        found = [result for result in store.results(pairing[::-1], deals) if result.seat == 1 - seat]
    if not found or not _is_whole(found[0], players):
        raise InputError(
            f"{store.path} has no game of {entrant} against {rival} in deal {deal}, seat {seat}."
        )
    result, names = found[0], [entrant if each == seat else rival for each in range(players)]
    note = "" if result.offender is None else f"{names[result.offender][:200]} {result.detail}."
    actions = np.frombuffer(result.moves, MOVE_TYPE).tolist()
    seed = int(season.seeds([deal])[0])
    return Replay.from_actions(season.game, seed, names, actions, forfeit=bool(note), note=note)
