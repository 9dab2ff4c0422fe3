"""Plays one block of games of one pairing. This is all that a worker does, on this machine or another."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bidzoo.eval.arena.contenders import Contender, Outside, Trusted, contender_for
from bidzoo.eval.arena.entrants import Entrant
from bidzoo.eval.arena.schedule import entrant_share
from bidzoo.eval.arena.season import Season
from bidzoo.eval.arena.store import MOVE_TYPE, GameRecord, Pairing
from bidzoo.eval.match import Ply, decision_uniforms, play_out
from bidzoo.support.arrays import Array


class Block(NamedTuple):
    season: Season
    pairing: Pairing
    entrants: tuple[Entrant, Entrant]
    deals: Array


class Report(NamedTuple):
    pairing: Pairing
    results: list[GameRecord]
    timings: list[tuple[int, float]]
    """The moves and seconds of each side."""
    absences: dict[int, str]
    """Why nothing was played, by entrant."""


def play_block(block: Block) -> Report:
    season, game = block.season, block.season.game
    reasons = zip(block.pairing, (entrant.absence(game) for entrant in block.entrants), strict=True)
    if absences := {entrant: reason for entrant, reason in reasons if reason}:
        return Report(block.pairing, [], [(0, 0.0), (0, 0.0)], absences)
    sides = [contender_for(entrant, game, season.limits) for entrant in block.entrants]
    results: list[GameRecord] = []
    for sitting in _sittings(sides, block.deals, game.players):
        try:
            for deals, seats in sitting:
                results += _play_batch(season, sides, deals, seats)
        finally:
            for side in sides:
                side.forget()
    return Report(block.pairing, results, [(side.moves, side.seconds) for side in sides], {})


def _sittings(sides: Sequence[Contender], deals: Array, players: int) -> Iterator[list[tuple[Array, Array]]]:
    """Batches of (deals, the entrant's seats). Code is restarted between two sittings.

    A deal seen from two seats gives away a rival's hand and the draws to come. So a stranger meets a deal
    once in a sitting, and not twice in one batch either, where an ONNX graph could read across the rows.
    """
    if all(isinstance(side, Trusted) for side in sides):
        yield [(np.repeat(deals, players), np.tile(np.arange(players), len(deals)))]
        return
    # A program's requests carry no game number, so it is given one game after another.
    batches = np.split(deals, len(deals)) if any(isinstance(side, Outside) for side in sides) else [deals]
    for seat in range(players):
        yield [(batch, np.full(len(batch), seat)) for batch in batches]


def _play_batch(season: Season, sides: Sequence[Contender], deals: Array, seats: Array) -> list[GameRecord]:
    seeds, log = season.seeds(deals.tolist()), []

    def decide(ply: Ply) -> Array:
        uniforms = decision_uniforms(seeds[ply.rows], ply.number)
        alone = ply.seats == seats[ply.rows]
        actions = np.empty(len(alone), np.int64)
        for side, own in zip(sides, (np.flatnonzero(alone), np.flatnonzero(~alone)), strict=True):
            if len(own):
                actions[own] = side.decide(ply, own, uniforms[own])
        log.append((ply.rows, actions.astype(np.int16), ply.seats.astype(np.int8)))
        return actions

    shares = play_out(season.game, seeds, decide)[np.arange(len(seats)), seats]
    moves, last_asked = _by_game(log, len(seats))
    results = list(map(GameRecord, deals.tolist(), seats.tolist(), shares.tolist(), moves))
    for side in sides:
        for row, fault in side.collect_faults().items():
            deal, seat, share, played, *_ = results[row]
            offender = int(last_asked[row])
            share = entrant_share(share, seat, offender)
            results[row] = GameRecord(deal, seat, share, played, offender, fault.kind, fault.detail)
    return results


def _by_game(log: list[tuple[Array, Array, Array]], count: int) -> tuple[list[bytes], Array]:
    """From the rows, actions and seats of each ply to each game's moves, and who was asked last."""
    moves, last_asked = np.full((count, len(log)), -1, np.int16), np.empty(count, np.int8)
    for number, (rows, actions, seats) in enumerate(log):
        moves[rows, number], last_asked[rows] = actions, seats
    played = moves >= 0  # a forfeit is no move
    joined = moves[played].astype(MOVE_TYPE).tobytes()
    ends = (played.sum(axis=1).cumsum() * MOVE_TYPE.itemsize).tolist()
    return [joined[begin:end] for begin, end in zip([0, *ends], ends, strict=False)], last_asked
