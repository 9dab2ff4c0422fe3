"""Each kind of entrant as one side of a table: asked for moves, timed, and caught when it misbehaves."""

import collections
import contextlib
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from bidzoo.agents.answers import are_distributions
from bidzoo.agents.base import Agent, draw_actions
from bidzoo.agents.outside.program import Fault, GuardedPolicy
from bidzoo.agents.outside.program.bot import Command, ProgramAgent
from bidzoo.agents.outside.program.policy import ROWS_A_CALL
from bidzoo.agents.playing import LATER, Ply
from bidzoo.agents.seating import Seating
from bidzoo.envs.engine.kernels import FORFEIT
from bidzoo.envs.positions import view_of
from bidzoo.eval.arena.entrant import Entrant
from bidzoo.eval.arena.loaded import loaded
from bidzoo.eval.arena.season import Season
from bidzoo.support.arrays import Array

Place = tuple[int, int]
"""The lone side's seat at a table, and a seat at that table."""


class Side(ABC):
    """One entrant in one block of games."""

    def __init__(self) -> None:
        self.moves, self.seconds = 0, 0.0
        self.slowest_move = self.slowest_game = 0.0
        self.agents: dict[Place, Agent] = {}
        self.forfeits_in_a_row: list[Fault] = []
        """Since a game was last played to its end."""
        self.has_failed_a_call = False
        """Whether a call for several games has just failed, so that they must be asked for one by one."""
        self.late_faults: list[Fault] = []
        """In its answers to the end of a game, which cost it no game."""

    @abstractmethod
    def take_seats(self, places: Sequence[Place], seeds: Array) -> None:
        """Get ready to play these deals in these places."""

    @abstractmethod
    def decide(self, seating: Seating, ply: Ply, own: Array, uniforms: Array, lone: Array) -> Array:
        """An action, FORFEIT or LATER for each of the rows `own` of a ply. `lone` is by row of the batch."""

    def end_game(self) -> dict[int, Fault]:
        """Its faults by row, once a batch of games has ended."""
        return {}

    def end_series(self) -> None:  # noqa: B027
        """Wipe what a `Seating` cannot."""


class Trusted(Side):
    """Our own code and files, in this process."""

    def __init__(self, agent: Agent) -> None:
        super().__init__()
        self.agent = agent

    def take_seats(self, places: Sequence[Place], seeds: Array) -> None:
        self.agents = dict.fromkeys(places, self.agent)

    def decide(self, seating: Seating, ply: Ply, own: Array, uniforms: Array, lone: Array) -> Array:
        seen, began = ply.seen(own), time.perf_counter()
        if self.agent.seated:
            chances = seating.probabilities(ply.batch.states, *seen, ply.rows[own], ply.seats[own])
        else:
            chances = self.agent.probabilities(*seen)
        self.moves, self.seconds = self.moves + len(own), self.seconds + time.perf_counter() - began
        return draw_actions(chances, uniforms)


class Guarded(Side):
    """A stranger, in other processes."""

    def __init__(self, entrant: Entrant, season: Season) -> None:
        super().__init__()
        self.entrant, self.season = entrant, season
        self._bank = season.limits.game_seconds or math.inf
        self._faults: dict[int, Fault] = {}
        self._spent: dict[tuple[int, int], float] = {}  # by row and seat

    @abstractmethod
    def wake(self, place: Place, seconds: float) -> bool:
        """Allow the next answer that long. Returns whether it is running, so that its time can be counted."""

    @abstractmethod
    def ask(self, seating: Seating, ply: Ply, own: Array, place: Place, uniforms: Array) -> Array:
        """An action for each entry, or FORFEIT where the answer is not probabilities."""

    def decide(self, seating: Seating, ply: Ply, own: Array, uniforms: Array, lone: Array) -> Array:
        actions, by_place = np.full(len(own), LATER), collections.defaultdict(list)
        if self.entrant.is_code:
            for index, place in enumerate(
                zip(lone[ply.rows[own]].tolist(), ply.seats[own].tolist(), strict=True)
            ):
                by_place[place].append(index)
        else:
            by_place[next(iter(self.agents))] += range(len(own))
        for place, asked in by_place.items():
            for begin in range(0, len(asked), ROWS_A_CALL):
                some = np.array(asked[begin : begin + ROWS_A_CALL])
                try:
                    actions[some] = self._timed(seating, ply, own[some], place, uniforms[some])
                except Fault as fault:
                    if len(some) > 1:
                        self.has_failed_a_call = True
                        return actions
                    actions[some] = FORFEIT
                    self._blame(ply.rows[own[some]], fault)
                    self.forfeits_in_a_row.append(fault)
        return actions

    def end_game(self) -> dict[int, Fault]:
        self.slowest_game = max([self.slowest_game, *self._spent.values()])
        faults, self._faults, self._spent = self._faults, {}, {}
        for agent in self.agents.values():
            if isinstance(agent, ProgramAgent | GuardedPolicy) and agent.late_fault:
                self.late_faults.append(agent.late_fault)
                agent.late_fault = None
        return faults

    def _timed(self, seating: Seating, ply: Ply, own: Array, place: Place, uniforms: Array) -> Array:
        """The games of one call share its time evenly."""
        accounts = list(zip(ply.rows[own].tolist(), ply.seats[own].tolist(), strict=True))
        spent = [self._spent.get(account, 0) for account in accounts]
        left, a_move = (self._bank - min(spent)) * len(own), self.season.limits.move_seconds
        was_running, began = self.wake(place, min(a_move, left)), time.perf_counter()
        try:
            actions = self.ask(seating, ply, own, place, uniforms)
        except Fault as fault:
            if fault.kind == "timeout" and left < a_move and was_running:
                raise self._overdrawn(fault.log) from None
            raise
        seconds = time.perf_counter() - began if was_running else 0
        self.moves, self.seconds = self.moves + len(own) * was_running, self.seconds + seconds
        self.slowest_move = max(self.slowest_move, seconds)
        spent = [before + seconds / len(own) for before in spent]
        self._spent.update(zip(accounts, spent, strict=True))
        if max(spent) > self._bank:
            late = np.array(spent) > self._bank
            self._blame(ply.rows[own[late]], self._overdrawn(""))
            actions[late] = FORFEIT
        return actions

    def _overdrawn(self, log: str) -> Fault:
        return Fault("timeout", f"used up its time bank of {self._bank:g} s for the game", log)

    def _blame(self, rows: Array, fault: Fault) -> None:
        self._faults |= dict.fromkeys(rows.tolist(), fault)


class Policies(Guarded):
    """A module has a process for each place. An ONNX file is data, so one process serves for all of them."""

    def take_seats(self, places: Sequence[Place], seeds: Array) -> None:
        self.policies = {
            place: loaded().policy(self.entrant, self.season, place[1], seeds) for place in places
        }
        self.agents = dict(self.policies)
        with contextlib.suppress(Fault):  # it comes again with the first question
            for policy in self.policies.values():
                policy.start()
        self._seated = {place for place, policy in self.policies.items() if policy.seated}

    def wake(self, place: Place, seconds: float) -> bool:
        self.policies[place].seconds = seconds
        self.policies[place].start()
        return True

    def ask(self, seating: Seating, ply: Ply, own: Array, place: Place, uniforms: Array) -> Array:
        seen, masks = ply.seen(own)
        if place in self._seated:
            chances = seating.probabilities(ply.batch.states, seen, masks, ply.rows[own], ply.seats[own])
        else:
            chances = self.policies[place].answer(seen, masks)
        actions, sound = draw_actions(chances, uniforms), are_distributions(chances, masks)
        if not sound.all():
            garbled = Fault("garbled", "gave no probabilities over its legal actions")
            self._blame(ply.rows[own[~sound]], garbled)
            actions[~sound] = FORFEIT
        return actions


class Programs(Guarded):
    """A process for each place, which plays one game at a time."""

    def take_seats(self, places: Sequence[Place], seeds: Array) -> None:
        entrant, season = self.entrant, self.season
        self.listens = Command.read(entrant.spec).listens
        self.programs = {place: loaded().program(entrant, season, place[1], seeds) for place in places}
        self.agents = {
            place: ProgramAgent(season.game, entrant.spec, {place[1]: program}, self.listens)
            for place, program in self.programs.items()
            if self.listens
        }

    def wake(self, place: Place, seconds: float) -> bool:
        self.programs[place].seconds = seconds
        return self.programs[place].running

    def ask(self, seating: Seating, ply: Ply, own: Array, place: Place, uniforms: Array) -> Array:
        if self.listens:
            return seating.choose(ply.batch.states, *ply.seen(own), uniforms, ply.rows[own])
        row, seat, game = int(ply.rows[own[0]]), place[1], self.season.game
        state = ply.batch.states[row : row + 1]
        question = view_of(game, state, seat), game.legal_actions(state, seat, asked=True)
        return np.array([self.programs[place].choose(seat, *question)])

    def end_series(self) -> None:
        for program in self.programs.values() if self.season.series > 1 else ():
            program.close()


def side_for(entrant: Entrant, season: Season) -> Side:
    if entrant.kind == "program":
        return Programs(entrant, season)
    return Policies(entrant, season) if entrant.is_stranger else Trusted(loaded().agent(entrant, season))
