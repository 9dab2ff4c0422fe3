"""Many games in which learners play episodes: all that `gym_env`, `make_vec` and `vec_env` have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import logger, spaces

from bidzoo.agents.seating import MAX_SERIES
from bidzoo.agents.versus.pools import Opponents
from bidzoo.agents.versus.streams import LoneStream, Streams
from bidzoo.envs import Batch, Game, InputError, Position, Step
from bidzoo.envs.adapters.actions import object_to
from bidzoo.envs.adapters.single import RENDER_MODES, observation_box, position_in
from bidzoo.envs.dealing import deal_many
from bidzoo.envs.engine.chance import SEED_RANGE
from bidzoo.envs.positions import view_of
from bidzoo.support import fields
from bidzoo.support.arrays import Array

METADATA = {"render_modes": list(RENDER_MODES), "render_fps": 2}
NO_ROWS = np.zeros(0, np.int64)

Positions = dict[int, Position]
"""By row, for the games that do not start from a deal."""


class Table(ABC):
    """A *row* is one of `size` games, and a *slot* is one learner in it. An episode is a series of games.

    Each row draws from a generator of its own, so a seed gives the same episodes at any size. The arrays
    are written over by the next call. `batch` holds the games, but the table calls the engine itself: in
    one game, the batch's checks would cost several times as much as the move.
    """

    def __init__(
        self,
        game: Game[Any],
        size: int,
        slots_a_game: int,
        *,
        series: int = 1,
        render_mode: str | None = None,
        illegal: str = "forfeit",
        max_cycles: int | None = None,
    ) -> None:
        self.game, self.batch = game, Batch(game, size, autoreset=False, illegal=illegal)
        self._room, self._payout = self.batch.reset(0), np.zeros(game.players)  # for the engine's results
        self.size, self.slots_a_game = self.batch.size, slots_a_game
        self.series = fields.whole(series, "series", 1, MAX_SERIES)
        self.render_mode = render_mode and fields.one_of(render_mode, "render_mode", RENDER_MODES)
        self.max_cycles = None if max_cycles is None else fields.whole(max_cycles, "max_cycles", 1, 2**31 - 1)
        self.observation_space = observation_box(game)
        vars(self.observation_space)["bidzoo_self_play"] = slots_a_game > 1  # stored with a model, too
        self.action_space = spaces.Discrete(game.action_count)
        self.streams = Streams(self.size) if self.size > 1 else LoneStream()
        self.every_row = np.arange(self.size)
        slots = self.size * slots_a_game
        self.observations = np.zeros((slots, game.observation_size), np.float32)
        """(slots, elements)"""
        self.masks = np.ones((slots, game.action_count), np.int8)
        """(slots, actions)"""
        self.seats = np.arange(slots) % slots_a_game
        """(slots,)"""
        self.rewards_by_game = np.zeros((slots, self.series))
        """(slots, series): of the present episode."""
        self.games_played = np.zeros(self.size, np.int64)
        """(rows,): of the present episode."""
        self.forfeits = np.zeros(slots, np.bool_)
        """(slots,): whether the last step ended a game by an illegal action."""
        self.rivals: list[tuple[str, ...]] = []
        """By row, the names of its opponents, clockwise from the learner. In self-play it is empty."""
        self._slots_by_row = np.arange(slots).reshape(self.size, -1)
        self._playing = False

    def reset_slots(self, slots: Sequence[int], seeds: Sequence[int | None], options: Sequence[Any]) -> Array:
        """`reset` with Gymnasium's arguments for each of these rising slots. Gives their rows.

        Of the slots that share a game, the first seeds it.
        """
        first: dict[int, int | None] = {}
        positions: Positions = {}
        for slot, seed, given in zip(slots, seeds, options, strict=True):
            row = slot // self.slots_a_game
            first.setdefault(row, None if seed is None else fields.whole(seed, "seed", 0, 2**128))
            position = position_in(given, self.game)
            if position is not None and positions.setdefault(row, position) != position:
                raise InputError(f"Slot {slot} shares its game with a slot that was given another position.")
        for row, seed in first.items():
            self.streams.seed(row, seed)
        self.reset(rows := np.array(list(first), np.int64), positions)
        return rows

    def reset(self, rows: Array, positions: Positions) -> None:
        """Start an episode in these rising rows, and play until a learner is asked."""
        self._deal(rows, positions)  # a position that is refused leaves every game as it was
        playing, self._playing = self._playing or len(rows) == self.size, False
        self.forfeits[self.slots_of(rows)] = False
        self._begin(rows, positions)
        self._playing = playing

    def step(self, actions: Array, rows: Array) -> tuple[Array, Array]:
        """Play an action for each slot of these rows, and on until one is asked again or the series is over.

        Gives every slot's reward, and the rows whose episode has ended. Those must be reset before they step.
        """
        if not self._playing:
            raise InputError("No game is in progress: call reset().")
        actions = self._checked(actions, rows)
        rewards = np.zeros(len(self.seats))
        self._playing = False  # if an opponent fails, it is no learner's turn
        ended = self._play(actions, rows, rewards)
        self._playing = True
        if self.max_cycles is not None:  # a game is cut short only here, so that it has a mask and a value
            late = self.batch.states["cycles"][rows] >= self.max_cycles
            ended = rows[late | (self.games_played[rows] == self.series)]
        return rewards, ended

    def read_actions(self, given: object) -> Array:
        """One for each slot, as a private int64 vector."""
        actions = np.asarray(given)
        if actions.shape != self.seats.shape or actions.dtype.kind not in "iu":
            raise fields.wrong("actions", f"{len(self.seats):,} integers", given)
        return actions.astype(np.int64)

    def slots_of(self, rows: Array) -> Array:
        return rows if self.slots_a_game == 1 else self._slots_by_row.take(rows, axis=0).ravel()

    def render(self, row: int) -> str | Array | None:
        """One game as an onlooker sees it."""
        if self.render_mode is None:
            logger.warn("render() needs a render_mode, which is given when the environment is made.")
            return None
        view = view_of(self.game, self.batch.states[row : row + 1], None)
        if self.render_mode == "human":
            print(self.game.draw_text(view), end="\n\n")
            return None
        return self.game.draw_text(view) if self.render_mode == "ansi" else self.game.draw_picture(view)

    def close(self) -> None:
        self._playing = False

    @abstractmethod
    def set_opponents(self, opponents: Opponents, rows: Sequence[int]) -> None:
        """From each row's next episode on."""

    @abstractmethod
    def _begin(self, rows: Array, positions: Positions) -> None:
        """Start a series with the games that have just been dealt."""

    @abstractmethod
    def _checked(self, actions: Array, rows: Array) -> Array:
        """The actions to play. If one is refused, every game stays as it was."""

    @abstractmethod
    def _play(self, actions: Array, rows: Array, rewards: Array) -> Array:
        """Add to `rewards`, and give the rows whose series is over."""

    def _deal(self, rows: Array, positions: Positions) -> None:
        states = self.batch.states
        seeds = (self.streams.random(rows) * SEED_RANGE).astype(np.uint64)  # as `integers(SEED_RANGE)`
        if positions:
            states.put(rows, deal_many(self.game, seeds, list(map(positions.get, rows.tolist()))))
        else:
            states["seed"][rows] = seeds
            self.game.kernels.start(states, self.game.rules, rows, False)
        if self.render_mode == "human":
            self._show(rows)

    def _move(self, rows: Array, actions: Array) -> Step:
        """Play actions that have been checked. The next move writes over the result."""
        step = self._room if len(rows) == self.size else Step(*(part[: len(rows)] for part in self._room))
        self.game.step_kernel(self.batch.states, self.game.rules, False, self._payout, rows, actions, *step)
        if self.render_mode == "human":
            self._show(rows)
        return step

    def _object(self, slots: Array, action: int) -> None:
        """Raise, or warn that these slots forfeit. `action` is the first one's."""
        row = slots[0] // self.slots_a_game
        others = f" (one of {len(slots):,} such)" if len(slots) > 1 else ""
        state = self.batch.states.take([row])
        state["seat"] = self.seats[slots[0]]
        where = f" in game {row}{others}" if self.size > 1 else ""
        object_to(self.game, state, action, self.batch.illegal, where, depth=3)

    def _open_series(self, rows: Array) -> None:
        self.games_played[rows] = 0
        if self.series > 1:
            self.rewards_by_game[self.slots_of(rows)] = 0

    def _look(self, states: Array, rows: Array, seats: Array) -> tuple[Array, Array]:
        seen = np.empty((len(rows), self.game.observation_size), np.float32)
        masks = np.empty((len(rows), self.game.action_count), np.int8)
        self.game.kernels.look_many(states, self.game.rules, rows, seats, seen, masks)
        return seen, masks

    def _show(self, rows: Array) -> None:
        for row in rows.tolist():
            self.render(row)
