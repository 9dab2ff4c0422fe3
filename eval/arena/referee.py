"""Plays one block of games of one pairing. This is all that a worker does, on this machine or another."""

import contextlib
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.language.talks import Talks, has_model
from bidzoo.agents.outside.program import Fault
from bidzoo.agents.playing import LATER, Ply, play_out
from bidzoo.agents.seating import OUTSIDER, Seating
from bidzoo.envs import Batch
from bidzoo.envs.engine.kernels import FORFEIT
from bidzoo.envs.engine.records import NOBODY
from bidzoo.envs.text.dialogue import TRIES
from bidzoo.eval.arena.entrant import Entrant, Pairing
from bidzoo.eval.arena.loaded import loaded
from bidzoo.eval.arena.models import packed
from bidzoo.eval.arena.schedule import entrant_payoff, pack_of
from bidzoo.eval.arena.season import Season
from bidzoo.eval.arena.sides import Programs, Side, Trusted, side_for
from bidzoo.eval.arena.store import MOVE_TYPE, GameRecord
from bidzoo.support.arrays import Array

PATIENCE = 10
"""An entrant that forfeits this many games in a row is unfit."""


class KeepsFailingError(Exception):
    """A side has used up the referee's patience. The games that were still in play have no result."""


class Block(NamedTuple):
    season: Season
    entrants: tuple[Entrant, Entrant]
    deals: Array
    """Whole series."""


class Report(NamedTuple):
    pairing: Pairing
    results: list[GameRecord]
    timings: list[tuple[int, float]]
    """The moves and seconds of each side."""
    failing: dict[int, str]
    """By id, the last fault of an entrant that kept failing, at which the block was broken off."""


def play_block(block: Block, models: Mapping[str, Agent] | None = None) -> Report:
    """`models` are the language models that the host has named, by hash."""
    season, players = block.season, block.season.game.players
    if "onnx" in (kinds := {entrant.kind for entrant in block.entrants}):
        loaded().graph_process(season).launch()
    sides = [
        Trusted(models[each.hash]) if models and each.hash in models else side_for(each, season)
        for each in block.entrants
    ]
    referee, deals = Referee(season, sides), block.deals.reshape(-1, season.series)
    seeds = season.seeds(block.deals.tolist(), pack_of(season, *block.entrants)).reshape(deals.shape)
    with contextlib.suppress(KeepsFailingError):
        if all(isinstance(side, Trusted) for side in sides):
            seats = np.tile(np.arange(players), len(deals))
            referee.play(deals.repeat(players, axis=0), seeds.repeat(players, axis=0), seats)
        # For the others no deal comes twice in one batch, where an ONNX graph could read across the rows.
        elif "program" in kinds and "module" not in kinds and ("onnx" not in kinds or len(deals) >= players):
            turns, seats = np.divmod(np.arange(len(deals) * players), players)
            staggered = (turns + seats) % len(deals)
            referee.play(deals[staggered], seeds[staggered], seats)
        else:
            for seat in range(players):
                referee.play(deals, seeds, np.full(len(deals), seat))
    loaded().pool.trim()
    failing = {
        entrant.id: side.forfeits_in_a_row[-1].detail
        for entrant, side in zip(block.entrants, sides, strict=True)
        if len(side.forfeits_in_a_row) >= PATIENCE
    }
    pairing, timings = (
        (block.entrants[0].id, block.entrants[1].id),
        [(side.moves, side.seconds) for side in sides],
    )
    return Report(pairing, referee.results, timings, failing)


class Referee:
    """Plays the first of two sides alone against a table of the second."""

    def __init__(self, season: Season, sides: Sequence[Side], patience: int = PATIENCE) -> None:
        self.season, self.sides, self._patience = season, sides, patience
        self._at_once = math.inf  # after a failed call, one game moves alone, and then ever more
        self._is_program = [isinstance(side, Programs) for side in sides]
        self.results: list[GameRecord] = []
        self.faults: list[Fault] = []

    def play(self, deals: Array, seeds: Array, seats: Array) -> None:
        """A series at each table. `deals` and `seeds` are tables × games, and `seats` are the lone side's.

        Where a program plays, `seats` must repeat in a cycle, whose tables are then played side by side.
        """
        game, cycle = self.season.game, np.unique(seats).tolist()
        agents, lineup = [], np.full((len(seats), game.players), OUTSIDER)
        sizes = [len(cycle) if any(self._is_program) else len(seats)]
        for side, is_lone in zip(self.sides, (True, False), strict=True):
            places = [
                (lone, seat) for lone in cycle for seat in range(game.players) if (seat == lone) == is_lone
            ]
            side.take_seats(places, seeds)
            for (lone, seat), agent in side.agents.items():
                if agent.max_tables and not isinstance(side, Programs):
                    sizes.append(agent.max_tables)
                if agent.seated:  # the others need no driver
                    agents += [agent] * (agent not in agents)
                    lineup[seats == lone, seat] = agents.index(agent)
        for begin in range(0, len(seats), size := min(sizes)):
            some = slice(begin, begin + size)
            seating = Seating(game, agents, lineup[some])
            for number in range(deals.shape[1]):
                self._play_games(seating, deals[some, number], seeds[some, number].copy(), seats[some])
            seating.leave()
            for side in self.sides:
                side.end_series()

    def _play_games(self, seating: Seating, deals: Array, seeds: Array, seats: Array) -> None:
        log = []

        is_lone = seats[:, None] == np.arange(self.season.game.players)
        hurried = is_lone == self._is_program[0] if sum(self._is_program) == 1 else None

        game = self.season.game
        players = [side.agent if isinstance(side, Trusted) else None for side in self.sides]
        talks = Talks(game, players, (~is_lone).astype(np.intp), seeds) if has_model(players) else None

        def decide(ply: Ply) -> Array:
            actions = talks.decide(ply, ask_sides) if talks else ask_sides(ply)
            moved = actions != LATER
            log.append((ply.rows[moved], actions[moved].astype(np.int16), ply.seats[moved].astype(np.int8)))
            return actions

        def ask_sides(ply: Ply) -> Array:
            if any(len(side.forfeits_in_a_row) >= self._patience for side in self.sides):
                raise KeepsFailingError
            asked = np.arange(len(ply.rows)) < self._at_once
            # A program moves until every game waits for its rival, whose network is then asked once for all.
            if hurried is not None and (first := asked & hurried[ply.rows, ply.seats]).any():
                asked = first
            alone, uniforms = ply.seats == seats[ply.rows], ply.uniforms()
            actions = np.full(len(alone), LATER)
            for side, own in zip(self.sides, (alone & asked, ~alone & asked), strict=True):
                if len(own := own.nonzero()[0]):
                    actions[own] = side.decide(seating, ply, own, uniforms[own], seats)
                    if side.has_failed_a_call:
                        self._at_once, side.has_failed_a_call = 1, False
            return actions

        def count_finished(batch: Batch, rows: Array, actions: Array) -> None:
            if self._at_once < math.inf or any(side.forfeits_in_a_row for side in self.sides):
                finished = np.count_nonzero((batch.states["seat"][rows] == NOBODY) & (actions != FORFEIT))
                self._at_once += finished
                for side in self.sides if finished else ():
                    side.forfeits_in_a_row.clear()

        payoffs = play_out(game, seeds, decide, count_finished, seating)[np.arange(len(seats)), seats]
        moves, last_asked = _by_game(log, len(seats))
        results = list(map(GameRecord, deals.tolist(), seats.tolist(), payoffs.tolist(), moves))
        faults = {row: fault for side in self.sides for row, fault in side.end_game().items()}
        for row, transcript in talks.transcripts().items() if talks else ():
            counts, content = packed(transcript)
            results[row] = results[row]._replace(counts=counts, transcript=content)
            if any(own.forfeits for own in transcript.counts.values()):
                faults[row] = Fault("unreadable", f"gave {TRIES} replies in a row that could not be read")
        for row, fault in faults.items():
            offender = int(last_asked[row])
            payoff = entrant_payoff(game, results[row].payoff, results[row].seat, offender)
            results[row] = results[row]._replace(
                payoff=payoff, offender=offender, fault=fault.kind, detail=fault.detail
            )
            self.faults.append(fault)
        self.results += results


def _by_game(log: list[tuple[Array, Array, Array]], count: int) -> tuple[list[bytes], Array]:
    """From the rows, actions and seats of each ply to each game's moves, and who was asked last."""
    moves, last_asked = np.full((count, len(log)), -1, np.int16), np.empty(count, np.int8)
    for number, (rows, actions, seats) in enumerate(log):
        moves[rows, number], last_asked[rows] = actions, seats
    played = moves >= 0  # a forfeit is no move
    joined = moves[played].astype(MOVE_TYPE).tobytes()
    ends = (played.sum(axis=1).cumsum() * MOVE_TYPE.itemsize).tolist()
    return [joined[begin:end] for begin, end in zip([0, *ends], ends, strict=False)], last_asked
