"""Plays stored games again: to check their results or an agent's moves, or to watch one."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from bidzoo.agents.outside.program.files import digests_in
from bidzoo.agents.playing import Ply, Watcher, play_out
from bidzoo.agents.seating import Seating
from bidzoo.envs import Game, InputError
from bidzoo.envs.engine.kernels import FORFEIT
from bidzoo.envs.engine.records import NOBODY
from bidzoo.envs.replay import Annotation, Replay, prepared
from bidzoo.eval.arena.entrant import Entrant, hash_of
from bidzoo.eval.arena.models import unpacked
from bidzoo.eval.arena.privacy import redacted
from bidzoo.eval.arena.schedule import blocks, entrant_payoff, is_mirrored, pack_of, pairings
from bidzoo.eval.arena.season import Season
from bidzoo.eval.arena.store import MOVE_TYPE, GameRecord, Store
from bidzoo.support.arrays import Array
from bidzoo.support.errors import shown

_DEALS_A_BATCH = 2000


class Audit(NamedTuple):
    games: int
    problems: list[str]


def verify(store: Store, watcher: Callable[[int, int], None] | None = None) -> Audit:
    """Every game that the leaderboard counts. `watcher` is told the games checked and their total."""
    season, entrants = store.season(), store.entrants()
    by_id = {each.id: each for each in reversed(entrants)}
    scheduled = pairings(entrants, season.game)
    each = season.deals * season.game.players
    altered = (each for each in map(store.with_content, by_id.values()) if _is_altered(each))
    games, problems = 0, [f"{each.name}: its stored file does not have its hash." for each in altered]
    for pairing in scheduled:
        title = f"{by_id[pairing[0]].name} against {by_id[pairing[1]].name}"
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


def _is_altered(entrant: Entrant) -> bool:
    if not entrant.content:
        return False
    try:
        return (
            digests_in(entrant.content) != entrant.files
            if entrant.is_code
            else hash_of(entrant.content) != entrant.hash
        )
    except InputError:
        return True


def _objections(season: Season, pack: str, results: list[GameRecord]) -> Iterator[tuple[GameRecord, str]]:
    players, title = season.game.players, season.game.result_kind.title
    yield from ((result, "its record is damaged") for result in results if not is_whole(result, players))
    if not (results := [result for result in results if is_whole(result, players)]):
        return
    seeds = season.seeds((each.deal for each in results), pack)
    payoffs, accepted, stopped = play_again(season.game, seeds, results)
    for row, result in enumerate(results):
        length, offender = len(result.moves) // MOVE_TYPE.itemsize, result.offender
        follows = entrant_payoff(season.game, payoffs[row, result.seat], result.seat, offender)
        if result.transcript and not _is_transcribed(season.game, int(seeds[row]), result):
            yield result, "its transcript does not tell its moves"
        elif accepted[row] < length:
            why = "comes after the end" if stopped[row] == NOBODY else "is not legal"
            yield result, f"move {accepted[row] + 1} {why}"
        elif offender is None and stopped[row] != NOBODY:
            yield result, "its moves stop before the end"
        elif offender is not None and stopped[row] != offender:
            yield result, f"seat {offender} is blamed for a fault, but was not the one asked"
        elif abs(result.payoff - follows) > 1e-9:
            yield result, f"the stored {title} is {result.payoff:.4g}, but its moves give {follows:.4g}"


def _is_transcribed(game: Game[Any], seed: int, result: GameRecord) -> bool:
    state, actions = game.deal(seed), []
    try:
        for move in unpacked(game, result.transcript).moves:
            state, action = prepared(game, state, move)
            game.act(state, action)
            actions.append(action)
    except InputError:
        return False
    return actions == [*np.frombuffer(result.moves, MOVE_TYPE), *[FORFEIT] * bool(result.fault)]


def _annotations(game: Game[Any], result: GameRecord) -> dict[int, Annotation]:
    """By the number of their move. `verify` tells of a transcript that is damaged."""
    with contextlib.suppress(InputError):
        moves = unpacked(game, result.transcript).moves
        return {number: move.annotation for number, move in enumerate(moves) if move.annotation}
    return {}


def is_whole(result: GameRecord, players: int) -> bool:
    return (
        isinstance(result.deal, int)
        and result.seat in range(players)
        and isinstance(result.payoff, float)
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
    """Each game's payoffs, how many of its moves could be played, and who was then still asked.

    `onlooker` is shown each ply, and the actions that are about to be played in it.
    """
    lengths = np.array([len(result.moves) // MOVE_TYPE.itemsize for result in results])
    starts = lengths.cumsum() - lengths
    moves = np.frombuffer(b"".join(result.moves for result in results) + b"\0\0", MOVE_TYPE).astype(np.int64)
    accepted, stopped = np.zeros_like(lengths), np.full(len(results), NOBODY)
    annotated = {row: _annotations(game, each) for row, each in enumerate(results) if each.transcript}

    def recall(ply: Ply) -> Array:
        actions = moves.take(starts[ply.rows] + ply.numbers, mode="clip")
        sound = (ply.numbers < lengths[ply.rows]) & (actions < game.action_count)
        sound &= ply.step.action_mask[ply.places, actions * sound] != 0
        accepted[ply.rows[sound]] += 1
        stopped[ply.rows[~sound]] = ply.seats[~sound]
        actions = np.where(sound, actions, FORFEIT)
        for row, number in zip(ply.rows.tolist(), ply.numbers.tolist(), strict=True) if annotated else ():
            if annotation := annotated.get(row, {}).get(number):
                with contextlib.suppress(InputError):
                    annotation.applied_to(game, ply.batch.states[row : row + 1])
                    ply.annotations[row] = annotation
        if onlooker:
            onlooker(ply, actions)
        return actions

    return play_out(game, seeds, recall, watcher, seating), accepted, stopped


def replay_of(store: Store, entrant: str, rival: str, deal: int, seat: int) -> Replay:
    """The game in which `entrant` sat alone in `seat`."""
    season, sides = store.season(), (store.entrant(entrant), store.entrant(rival))
    players = season.game.players
    for (one, other), alone in [(sides, seat), (sides[::-1], 1 - seat)][: 1 + is_mirrored(season.game)]:
        for result in store.results((one.id, other.id), range(deal, deal + 1)):
            if result.seat == alone and is_whole(result, players):
                seed = season.seeds([deal], pack_of(season, one, other))[0]
                return as_replay(season.game, int(seed), result, one, other)
    raise InputError(f"{store.path} has no game of {entrant} against {rival} in deal {deal}, seat {seat}.")


def as_replay(game: Game[Any], seed: int, result: GameRecord, entrant: Entrant, rival: Entrant) -> Replay:
    seated = [entrant if seat == result.seat else rival for seat in range(game.players)]
    names, offender = (
        [each.name for each in seated],
        None if result.offender is None else seated[result.offender],
    )
    note = f"{offender.name[:200]} {redacted(str(result.detail), offender)}." if offender else ""
    if result.transcript:
        moves, _, labels = unpacked(game, result.transcript)
        return dataclasses.replace(
            Replay.from_actions(game, seed, names, [], note=note), moves=tuple(moves), labels=labels
        )
    actions = np.frombuffer(result.moves, MOVE_TYPE).tolist()
    return Replay.from_actions(game, seed, names, actions, forfeit=bool(note), note=note)
