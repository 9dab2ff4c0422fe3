"""Plays dealt games on from a move, until a value can judge them."""

from collections.abc import Callable

import numpy as np

from bidzoo.agents.answers import BadPolicyError
from bidzoo.agents.base import Agent, draw_actions
from bidzoo.agents.search.dealer import draws
from bidzoo.envs import Batch
from bidzoo.envs.engine.chance import SEED_RANGE
from bidzoo.envs.engine.records import MAX_SEATS
from bidzoo.support.arrays import Array

Value = Callable[[Array], Array]
"""From observations to the expected payoff of the seat that sees each, as `agent.values`."""

_MOVES = 2**41  # beyond the names of a game's own draws, and of the dealer's


class Rollouts:
    """Goes on until the searching seat is asked again, or to the end if there is no value.

    In the methods, `rows` are places in `states`, and `start` holds the same games before the move.
    """

    def __init__(self, policy: Agent, rivals: Agent, value: Value | None) -> None:
        self.game, self.policy, self.rivals, self.value = policy.game, policy, rivals, value

    def payoffs(self, start: Array, actions: Array) -> Array:
        """What the asked seat of each game expects after its action."""
        batch = Batch(self.game, len(start), autoreset=False, illegal="raise")
        batch.restore(start)
        states, rows, payoffs = batch.states, np.arange(len(start)), np.empty(len(start))
        searchers, seeds, leaves = np.array(start["seat"]), start["seed"].astype(np.int64), []
        while len(rows):
            step = batch.step(actions, only=rows)
            if len(ended := rows[step.done]):
                payoffs[ended] = self.game.payoffs(states.take(ended))[
                    np.arange(len(ended)), searchers[ended]
                ]
            stopped = self.stops(states, rows, start) & ~step.done
            leaves.append((rows[stopped], step.observation[stopped]))
            going = np.flatnonzero(~(stopped | step.done))
            rows = rows[going]
            # Rollouts of one deal share these numbers, so that luck does not decide between their moves.
            names = _MOVES + self.moment(states, rows) * MAX_SEATS + step.seat[going]
            own = step.seat[going] == searchers[rows]
            chances = self._chances(step.observation, step.action_mask, going, own)
            actions = draw_actions(chances, draws(seeds[rows], names) / SEED_RANGE)
        rows, seen = map(np.concatenate, zip(*leaves, strict=True))
        if len(rows):
            payoffs[rows] = self.judge(states, rows, seen, searchers[rows])
        return payoffs

    def stops(self, states: Array, rows: Array, start: Array) -> Array:
        """Whether each game has gone far enough."""
        is_asked: Array = states["seat"][rows] == start["seat"][rows]
        return is_asked & (self.value is not None)

    def moment(self, states: Array, rows: Array) -> Array:
        """A whole number that differs between any two decisions of a seat in one rollout."""
        return states["cycles"][rows].astype(np.int64)

    def judge(self, states: Array, rows: Array, observations: Array, seats: Array) -> Array:
        """The expected payoffs of `seats` in games that have stopped. `observations` are the asked seats'."""
        assert self.value is not None
        values = np.asarray(self.value(observations), float)
        if values.shape != rows.shape or not np.isfinite(values).all():
            raise BadPolicyError("The value of a search must give one finite number for each observation.")
        return values

    def _chances(self, observations: Array, masks: Array, places: Array, own: Array) -> Array:
        chances = np.empty((len(places), self.game.action_count), np.float32)
        shared = self.policy is self.rivals
        for agent, among in (
            [(self.policy, slice(None))] if shared else [(self.policy, own), (self.rivals, ~own)]
        ):
            if len(some := places[among]):
                chances[among] = agent.probabilities(
                    observations.take(some, axis=0), masks.take(some, axis=0)
                )
        return chances
