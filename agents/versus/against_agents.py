"""The table with one learner in each game, and agents in the other seats."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from bidzoo.agents.base import draw_actions
from bidzoo.agents.versus.pools import Matchmaker, Opponents, loaded, seat_opponents
from bidzoo.agents.versus.table import NO_ROWS, Positions, Table
from bidzoo.envs import InputError, Step
from bidzoo.envs.adapters.actions import action_id
from bidzoo.envs.engine.jit import compiled, rule, specialised
from bidzoo.envs.engine.kernels import FORFEIT
from bidzoo.envs.engine.records import NOBODY
from bidzoo.support import fields
from bidzoo.support.arrays import Array

MOST_DEALS = 1000  # in search of a game in which the learner has a decision
SELF_PLAY = "self"
_SEVERAL = -1  # in place of an agent's index


class AgainstAgents(Table):
    """A step plays the learner's action, then the opponents' until the learner is asked again.

    A move costs a few calls, whatever the size, so that one game is as quick as it would be on its own.
    """

    def __init__(
        self,
        game: str,
        size: int,
        opponents: Opponents,
        rules: dict[str, Any],
        seat: int | None = None,
        **settings: Any,
    ) -> None:
        if isinstance(opponents, str) and opponents == SELF_PLAY:
            raise InputError("Self-play needs `bidzoo.train.vec_env`, or the game's own `parallel_env`.")
        made, opponents = seat_opponents(game, opponents, rules)
        super().__init__(made, size, 1, **settings)
        self.fixed_seats = [self.read_seat(seat)] * self.size
        """By row; None where the seat is drawn for each episode."""
        self.opponents = [opponents] * self.size
        """By row, for its next episode."""
        self.rivals = [()] * self.size
        self._matchmaker = Matchmaker(made, self.size)
        self._matchmaker.check(opponents)
        self.seating, self._plain = self._matchmaker.seating, self._matchmaker.plain
        learners = self.seats, self.observations, self.masks, self.rewards_by_game, self.games_played
        self._own = self.seating.lineup, *learners

    def read_seat(self, seat: int | None) -> int | None:
        return None if seat is None else fields.whole(seat, "seat", 0, self.game.players - 1)

    def set_opponents(self, opponents: Opponents, rows: Sequence[int]) -> None:
        opponents = loaded(opponents, self.game)
        self._matchmaker.check(opponents)
        for row in rows:
            self.opponents[row] = opponents

    def close(self) -> None:
        super().close()
        self.seating.close()

    def _begin(self, rows: Array, positions: Positions) -> None:
        for _ in range(MOST_DEALS):
            self._open_series(rows)
            self._seat(rows)
            if positions:
                given = np.isin(rows, list(positions))
                self.seating.begin(self.batch.states, rows[~given])
                self.seating.begin(self.batch.states, rows[given], dealt=False)
            else:
                self.seating.begin(self.batch.states, rows)
            if not len(rows := self._play_on(rows, self._opening(rows), np.zeros(self.size))):
                return
            self._deal(rows, positions)
        raise InputError("The game ends before the learner is ever asked.")

    def _seat(self, rows: Array) -> None:
        self.seats[rows] = self.streams.integers(rows, self.game.players)
        alike: dict[int, list[int]] = {}
        for row in rows.tolist():
            if (seat := self.fixed_seats[row]) is not None:
                self.seats[row] = seat
            alike.setdefault(id(self.opponents[row]), []).append(row)
        for listed in alike.values():
            group, opponents = np.array(listed), self.opponents[listed[0]]
            names = self._matchmaker.seat(
                opponents, group, self.seats[group], functools.partial(self.streams.random, group)
            )
            for row, rivals in zip(listed, names, strict=True):
                self.rivals[row] = rivals

    def _checked(self, actions: Array, rows: Array) -> Array:
        """With FORFEIT in place of those that lose the game."""
        game, states, masked, index = self.game, self.batch.states, [], -1
        while (index := game.check_kernel(states, rows, actions, self.masks, index + 1)) >= 0:
            action_id(int(actions[index]), game.action_count, f"game {rows[index]}")
            masked.append(index)
        if masked:
            self._object(rows[masked], int(actions[masked[0]]))
        self.forfeits.fill(False)
        if masked:
            self.forfeits[rows[masked]], actions[masked] = True, FORFEIT
        return actions

    def _play(self, actions: Array, rows: Array, rewards: Array) -> Array:
        return self._play_on(rows, self._move(rows, actions), rewards)

    def _play_on(self, rows: Array, step: Step, rewards: Array) -> Array:
        """Until the learner is asked, in this game or a later one. Gives the rows whose series is over."""
        if not self._play_opponents(rows, step, rewards):
            return NO_ROWS
        while self.series > 1:
            between = (self.batch.states["seat"][rows] == NOBODY) & (self.games_played[rows] < self.series)
            if not len(going := rows[between]):
                break
            self._deal(going, {})
            self.seating.begin(self.batch.states, going)
            self._play_opponents(going, self._opening(going), rewards)
        over: Array = rows[self.games_played[rows] == self.series]
        self.observations[over], self.masks[over] = self._look(self.batch.states, over, self.seats[over])
        return over

    def _play_opponents(self, rows: Array, step: Step, rewards: Array) -> int:
        """Until the learner is asked or the game is over. Gives the number of games that have ended."""
        rows, ended, sort_out = rows.copy(), 0, _specialised_sort_out()
        while True:
            waiting, decider, forced, newly = sort_out(rows, rewards, *step, *self._own)
            ended += newly
            if not waiting:
                return ended
            seen, masks = step.observation, step.action_mask
            if waiting < len(rows):
                rows, seen, masks = rows[:waiting], seen[:waiting], masks[:waiting]
            if decider in self._plain:
                uniforms = self.streams.random(rows)
                chances = masks if forced else self._plain[decider].probabilities(seen, masks)
                actions = draw_actions(chances, uniforms)
            else:
                actions = self._ask(rows, seen, masks)
            step = self._move(rows, actions)

    def _ask(self, rows: Array, seen: Array, masks: Array) -> Array:
        states, rng = self.batch.states, self.streams.rng
        if self.size == 1:  # where an agent's own `act` can serve too
            observation = {"observation": seen[0], "action_mask": masks[0]}
            return np.array([self.seating.act(states, rng, observation)])
        return self.seating.sample(states, seen, masks, rng, rows, self.streams.random(rows))

    def _move(self, rows: Array, actions: Array) -> Step:
        step = super()._move(rows, actions)
        self.seating.inform(self.batch.states, actions, rows)
        return step

    def _opening(self, rows: Array) -> Step:
        """As if a move had led to these new games."""
        asked = self.batch.states["seat"][rows].astype(np.int64)
        seen, masks = self._look(self.batch.states, rows, np.maximum(asked, 0))
        return Step(seen, masks, asked, np.zeros((len(rows), self.game.players), np.float32), asked == NOBODY)


@compiled("the learner's table")
def _sort_out(
    rows: Array,
    rewards: Array,
    seen: Array,
    masks: Array,
    asked: Array,
    paid: Array,
    done: Array,
    lineup: Array,
    seats: Array,
    own_seen: Array,
    own_masks: Array,
    rewards_by_game: Array,
    games_played: Array,
) -> tuple[int, int, bool, int]:
    """Pay each learner for a step, and give it its observation if it is asked.

    The games that ask an opponent move to the front of `rows`, `seen` and `masks`. Gives their number, the
    agent that they ask or _SEVERAL, whether all their moves are forced, and how many games have ended.
    """
    waiting, decider, legal, ended = 0, _SEVERAL, 0, 0
    for index, row in enumerate(rows):
        rewards[row] += paid[index, seats[row]]
        rewards_by_game[row, games_played[row]] += paid[index, seats[row]]
        if done[index]:
            games_played[row] += 1
            ended += 1
        elif asked[index] == seats[row]:
            _copy(seen[index], own_seen[row])
            _copy(masks[index], own_masks[row])
        else:
            agent = lineup[row, asked[index]]
            decider = agent if not waiting or agent == decider else _SEVERAL
            rows[waiting] = row
            for allowed in masks[index]:
                legal += allowed
            if waiting < index:
                _copy(seen[index], seen[waiting])
                _copy(masks[index], masks[waiting])
            waiting += 1
    return waiting, decider, legal == waiting, ended


@functools.cache
def _specialised_sort_out() -> Callable[..., tuple[int, int, bool, int]]:
    """In one game, Numba would take longer to look up the arguments' types than to do the work."""
    whole, floats, mask = np.zeros(1, np.int64), np.zeros((1, 1), np.float32), np.zeros((1, 1), np.int8)
    step = Step(floats, mask, whole, floats, np.zeros(1, np.bool_))
    own = whole[None], whole, floats, mask, np.zeros((1, 1)), whole
    return specialised(_sort_out, whole, np.zeros(1), *step, *own)


@rule
def _copy(source: Array, target: Array) -> None:
    for index in range(len(target)):
        target[index] = source[index]
