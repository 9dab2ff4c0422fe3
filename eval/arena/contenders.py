"""Each kind of entrant at the table: asked for moves, timed, and caught when it misbehaves."""

import time
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from bidzoo.agents.base import Agent, are_distributions, draw_actions
from bidzoo.agents.program import Fault, GuardedPolicy, Limits, Program
from bidzoo.agents.program.policy import ROWS_A_CALL
from bidzoo.envs import Game
from bidzoo.envs.engine.kernels import FORFEIT
from bidzoo.eval.arena.entrants import Entrant
from bidzoo.eval.match import Ply
from bidzoo.support.arrays import Array

PATIENCE = 3
"""After this many timeouts in a row, an entrant forfeits the rest of a block of games unasked."""
_KEPT_AGENTS = 6  # loaded in one worker; a stranger's ONNX file holds a process
_kept: dict[tuple[str, str, Limits], Agent] = {}


class Contender(ABC):
    """One entrant in one block of games."""

    def __init__(self) -> None:
        self.moves, self.seconds = 0, 0.0
        self.timeouts_in_a_row = 0
        self.faults: dict[int, Fault] = {}
        """By row of the batch in play."""

    @abstractmethod
    def decide(self, ply: Ply, own: Array, uniforms: Array) -> Array:
        """An action, or FORFEIT, for each of the entries `own` of a ply."""

    def forget(self) -> None:  # noqa: B027
        """End every process that could remember a deal."""

    def collect_faults(self) -> dict[int, Fault]:
        """Once a batch has ended."""
        faults, self.faults = self.faults, {}
        if self.timeouts_in_a_row < PATIENCE and all(fault.kind != "timeout" for fault in faults.values()):
            self.timeouts_in_a_row = 0
        return faults

    def _check_patience(self) -> None:
        if self.timeouts_in_a_row >= PATIENCE:
            raise Fault("timeout", f"was not asked, after {PATIENCE} timeouts in a row")

    def _blame(self, rows: Array, fault: Fault) -> None:
        self.faults |= dict.fromkeys(rows.tolist(), fault)
        self.timeouts_in_a_row += fault.kind == "timeout"

    def _clock(self, moves: int, began: float) -> None:
        self.moves += moves
        self.seconds += time.perf_counter() - began


class Trusted(Contender):
    """Our own code and files, in this process."""

    def __init__(self, agent: Agent) -> None:
        super().__init__()
        self.agent = agent

    def decide(self, ply: Ply, own: Array, uniforms: Array) -> Array:
        seen, began = ply.seen(own), time.perf_counter()
        chances = self.agent.probabilities(*seen)
        self._clock(len(own), began)
        return draw_actions(chances, uniforms)


class Guarded(Contender):
    """Probabilities from child processes: one for each seat if it is code, or one for all if it is data."""

    def __init__(self, policies: list[GuardedPolicy], is_code: bool) -> None:
        super().__init__()
        self.policies, self.is_code = policies, is_code

    def decide(self, ply: Ply, own: Array, uniforms: Array) -> Array:
        actions = np.full(len(own), FORFEIT)
        for seat, policy in enumerate(self.policies):
            asked = np.flatnonzero(ply.seats[own] == seat)
            for begin in range(0, len(asked), ROWS_A_CALL):
                some = asked[begin : begin + ROWS_A_CALL]
                try:
                    actions[some] = self._ask(policy, ply, own[some], uniforms[some])
                except Fault as fault:
                    self._blame(ply.rows[own[some]], fault)
        return actions

    def _ask(self, policy: GuardedPolicy, ply: Ply, own: Array, uniforms: Array) -> Array:
        self._check_patience()
        policy.start()
        (seen, masks), began = ply.seen(own), time.perf_counter()
        chances = policy.answer(seen, masks)
        self._clock(len(own), began)
        sound = are_distributions(chances, masks)
        self._blame(ply.rows[own[~sound]], Fault("garbled", "gave no probabilities over its legal actions"))
        return np.where(sound, draw_actions(chances, uniforms), FORFEIT)

    def forget(self) -> None:
        for policy in self.policies if self.is_code else []:
            policy.close()


class Outside(Contender):
    """A process for each seat."""

    def __init__(self, programs: list[Program]) -> None:
        super().__init__()
        self.programs = programs

    def decide(self, ply: Ply, own: Array, uniforms: Array) -> Array:
        row, seat = int(ply.rows[own].item()), int(ply.seats[own].item())
        program, view, legal = self.programs[seat], ply.batch.view(row), ply.batch.legal_actions(row)
        try:
            self._check_patience()
            started, began = program.running, time.perf_counter()
            action = program.choose(seat, view, legal)
        except Fault as fault:
            self._blame(ply.rows[own], fault)
            return np.array([FORFEIT])
        if started:
            self._clock(1, began)
        return np.array([action])

    def forget(self) -> None:
        for program in self.programs:
            program.close()


def contender_for(entrant: Entrant, game: Game[Any], limits: Limits) -> Contender:
    seats = range(game.players)
    if entrant.kind == "program":
        return Outside([Program(game, entrant.command, entrant.folder, limits) for _ in seats])
    if entrant.kind == "module":
        return Guarded(
            [GuardedPolicy(game, entrant.spec, entrant.spec, entrant.folder, limits) for _ in seats], True
        )
    key = entrant.hash, repr(game.options), limits
    agent = _kept[key] = _kept.pop(key) if key in _kept else entrant.agent(game, limits)
    release_agents(keep=_KEPT_AGENTS)
    return Guarded([agent for _ in seats], False) if isinstance(agent, GuardedPolicy) else Trusted(agent)


def release_agents(keep: int = 0) -> None:
    """Let go of all but the agents that were used last."""
    while len(_kept) > keep:
        agent = _kept.pop(next(iter(_kept)))
        if isinstance(agent, GuardedPolicy):
            agent.close()
