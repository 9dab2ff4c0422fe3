"""Many games at once: one decision a game a step."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from bidzoo.envs.adapters.actions import action_id, object_to, read_illegal
from bidzoo.envs.adapters.batch_events import BatchEvents
from bidzoo.envs.adapters.batch_input import integer_array, seed_array
from bidzoo.envs.adapters.memory import Recycler
from bidzoo.envs.adapters.threads import MAX_THREADS, share_out
from bidzoo.envs.dealing import deal_many, deal_view
from bidzoo.envs.engine.chance import next_seed
from bidzoo.envs.engine.kernels import FORFEIT, slot_seeds
from bidzoo.envs.engine.records import NOBODY, copied, has_fields, record_type
from bidzoo.envs.events import Viewer, read_viewer
from bidzoo.envs.game import Event, Game, Position
from bidzoo.envs.positions import choose_seed
from bidzoo.envs.snapshot import Snapshot, states_of
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.errors import InputError

MAX_BYTES = 2**32  # for the games and one step's arrays
_WAKING_BYTES = 400_000  # about how many of those are played in the time that a thread takes to wake


class Step(NamedTuple):
    """One row a game. The arrays are new each time, so they are safe to keep."""

    observation: Array
    """(games, elements), float32: what the asked seat sees."""
    action_mask: Array
    """(games, actions), int8: its legal actions."""
    seat: Array
    """(games,): who is asked; −1 in a finished game that does not restart."""
    rewards: Array
    """(games, seats), float32: what this step paid."""
    done: Array
    """(games,): whether it has ended. With `autoreset`, the first three fields are from the next game."""


class Batch:
    """`size` games under the same options.

    Args:
        game: The game and its options.
        size: The number of games.
        autoreset: Whether a finished game starts again at once. If not, it ignores its actions.
        illegal: "forfeit" ends a game on a masked action; "raise" raises and leaves every game as it was.
        threads: How many threads share a step. The games are the same whatever their number.
        keep_events: Whether to keep what each call tells, for `events`.
    """

    def __init__(
        self,
        game: Game[Any],
        size: int,
        autoreset: bool = True,
        illegal: str = "forfeit",
        threads: int = 1,
        keep_events: bool = False,
    ) -> None:
        each = record_type(game.state_protocol).itemsize + 4 * game.observation_size + 2 * game.action_count
        self.game = game
        self.size = fields.whole(size, "The number of games", 1, MAX_BYTES // each)
        self.autoreset = fields.flag(autoreset, "autoreset")
        self.illegal = read_illegal(illegal)
        self.threads = fields.whole(threads, "threads", 1, MAX_THREADS)
        self.observation_names = game.observation_names
        self.states = game.blank_states(0)
        """(size,): the engine's records, secrets included. Read them; do not write."""
        self._events = BatchEvents(game) if fields.flag(keep_events, "keep_events") else None
        self._head_start = max(_WAKING_BYTES // each, 1)
        self._recycler = Recycler((self.size, game.observation_size))
        self._every_row = np.arange(self.size, dtype=np.int64)
        # Actions are checked against our own masks, since the caller may write to those it was given.
        self._masks = np.zeros((self.size, game.action_count), np.int8)

    def reset(
        self,
        seed: int | None = None,
        *,
        seeds: Sequence[int] | Array | None = None,
        positions: Sequence[Position | None] | None = None,
        view: Position | None = None,
        snapshots: Sequence[Snapshot] | None = None,
    ) -> Step:
        """Start every game, from one `seed` for the batch or from `seeds`.

        A game with one of `seeds` is the game that `env.reset(seed=...)` deals from it.

        Args:
            seed: For the whole batch.
            seeds: One a game.
            positions: One a game, to start from.
            view: One for all games, each of which deals its unknowns from its own seed.
            snapshots: One a game, to go on from. They hold their own seeds.
        """
        if seed is not None and seeds is not None:
            raise InputError("Give seed or seeds, not both.")
        if sum(start is not None for start in (positions, view, snapshots)) > 1:
            raise InputError("Give only one of positions, view and snapshots.")
        if snapshots is not None:
            self.states = states_of(self.game, fields.listing(snapshots, "snapshots", self.size, self.size))
            return self._opening(self._every_row, snapshots)
        if seeds is None:
            seeds = slot_seeds(np.uint64(choose_seed(seed, self.states)), self.size)  # type: ignore[arg-type]
        if view is not None:
            self.states = deal_view(self.game, seed_array(seeds, self.size), view)
            return self._opening(self._every_row, [view] * self.size)
        self.states = deal_many(self.game, seed_array(seeds, self.size), positions)
        return self._opening(self._every_row, positions)

    def restore(self, states: Array) -> Step:
        """Continue from a copy of `states`, saved from a batch of the same size, game and options.

        The records are trusted. For input from elsewhere use `reset(positions=...)`, which checks it.
        """
        record = record_type(self.game.state_protocol)
        if not isinstance(states, np.ndarray) or not has_fields(states.dtype, record, self.game.added_fields):
            raise InputError(f"states must be the records of a batch of {self.game.title}.")
        if states.shape != (self.size,):
            raise InputError(f"states must hold {self.size:,} games, not {states.size:,}.")
        if states.dtype.descr == record.descr:
            self.states = copied(states).view(record)
        else:  # `np.concatenate` has moved the fields, or an earlier release had fewer
            self.states = self.game.blank_states(self.size)
            for name in states.dtype.names or ():
                self.states[name] = states[name]
        return self._opening(self._every_row, self.states)

    def restart(
        self,
        only: ArrayLike,
        *,
        seeds: Sequence[int] | Array | None = None,
        positions: Sequence[Position | None] | None = None,
    ) -> Step:
        """Start the next game in these rows, as `autoreset` would have, or from one seed or position each."""
        rows = self._read_rows(only)
        if seeds is None and positions is None:
            self.game.kernels.start(self.states, self.game.rules, rows, True)
        else:
            seeds = [next_seed(seed) for seed in self.states["seed"][rows]] if seeds is None else seeds
            # Indexing would copy the records field by field.
            self.states.put(rows, deal_many(self.game, seed_array(seeds, len(rows)), positions))
        return self._opening(rows, positions)

    def step(
        self, actions: ArrayLike, *, only: ArrayLike | None = None, forfeit: ArrayLike | None = None
    ) -> Step:
        """Play one action in each game.

        Args:
            actions: One id a game.
            only: Rising row numbers. Only these games move, and the other arguments and the result
                have one entry for each of them.
            forfeit: True where the asked seat gives the game up, whatever its action.
        """
        rows = self._read_rows(only)
        chosen = self._read_actions(actions, rows, forfeit)
        step = self._blank_step(len(rows))
        before = None if self._events is None else self.states.take(rows)
        share_out(self._play, (rows, chosen, *step), self.threads, self._head_start)
        if self._events is not None and before is not None:
            self._events.stepped(before, self.states, rows, chosen)
        return step

    def observe(self, seats: ArrayLike, only: ArrayLike | None = None) -> tuple[Array, Array]:
        """The observation and mask of one chosen seat a game, asked or not."""
        rows = self._read_rows(only)
        seats = integer_array(seats, "seats", len(rows))
        if np.count_nonzero(seats.view(np.uint64) >= self.game.players):
            raise InputError(f"seats must be from 0 to {self.game.players - 1}.")
        return self._look(rows, seats)

    def events(self, row: int, viewer: Viewer = None) -> list[Event]:
        """What the latest call that started or moved games told a seat, an onlooker or "all", in one game."""
        self._state(row)
        return self._kept_events().told(row, read_viewer(viewer, self.game))

    @property
    def eventful(self) -> Array:
        """The rows in which that call told anything."""
        return self._kept_events().rows()

    def snapshot(self, row: int) -> Snapshot:
        return Snapshot(self.game, self._state(row))

    def position(self, row: int) -> Position:
        return self.snapshot(row).position()

    def view(self, row: int, seat: int | None = None) -> Position:
        """One game as `seat` knows it: by default the asked seat, or an onlooker after the end."""
        return self.snapshot(row).view(seat)

    def legal_actions(self, row: int) -> dict[str, int]:
        """The asked seat's legal ids in one game, by name."""
        state = self._state(row)
        seat = int(state["seat"][0])
        return self.game.legal_actions(state, seat, seat != NOBODY)

    def __copy__(self) -> Self:
        # A shallow copy would share the games in progress.
        return copy.deepcopy(self)

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        self.__dict__.update(attributes)
        self.states = np.array(self.states).view(record_type(self.game.state_protocol))
        self._masks = np.array(self._masks)

    def _look(self, rows: Array, seats: Array) -> tuple[Array, Array]:
        seen, masks, *_ = self._blank_step(len(rows))
        self.game.kernels.look_many(self.states, self.game.rules, rows, seats, seen, masks)
        return seen, masks

    def _play(self, rows: Array, actions: Array, seen: Array, masks: Array, *rest: Array) -> None:
        """One thread's share of a step."""
        game, payout = self.game, np.empty(self.game.players)
        game.step_kernel(self.states, game.rules, self.autoreset, payout, rows, actions, seen, masks, *rest)
        unbroken = len(rows) and rows[-1] - rows[0] < len(rows)
        self._masks[slice(rows[0], rows[-1] + 1) if unbroken else rows] = masks

    def _state(self, row: int) -> Array:
        self._read_rows(None)
        row = fields.whole(row, "The game's number", 0, self.size - 1)
        return self.states[row : row + 1]

    def _kept_events(self) -> BatchEvents:
        if self._events is None:
            raise InputError("Events need a batch that was made with keep_events=True.")
        return self._events

    def _blank_step(self, count: int) -> Step:
        shape = count, self.game.observation_size
        return Step(
            self._recycler.empty() if count == self.size else np.empty(shape, np.float32),
            np.empty((count, self.game.action_count), np.int8),
            np.empty(count, np.int64),
            np.empty((count, self.game.players), np.float32),
            np.empty(count, np.bool_),
        )

    def _opening(self, rows: Array, origins: Iterable[object] | None) -> Step:
        """`origins` holds what each game was started from, or None for a plain deal."""
        if self._events is not None:
            self._events.started(self.states, rows, origins)
        seats = self.states["seat"][rows].astype(np.int64)
        seen, masks = self._look(rows, seats)
        self._masks[rows] = masks
        return Step(seen, masks, seats, np.zeros((len(rows), self.game.players), np.float32), seats == NOBODY)

    def _read_rows(self, only: ArrayLike | None) -> Array:
        if not len(self.states):
            raise InputError("There are no games yet: call reset() first.")
        if only is None:
            return self._every_row
        rows = integer_array(only, "only", None)
        if len(rows) and (rows[0] < 0 or rows[-1] >= self.size or np.count_nonzero(rows[1:] <= rows[:-1])):
            raise InputError(f"only must hold rising row numbers from 0 to {self.size - 1}.")
        return rows

    def _read_actions(self, actions: ArrayLike, rows: Array, forfeit: ArrayLike | None) -> Array:
        """Check every action before any is played, and put FORFEIT in place of those that lose the game."""
        chosen = integer_array(actions, "actions", len(rows))
        if forfeit is not None:
            quitting = np.asarray(forfeit, np.bool_)
            if quitting.shape != rows.shape:
                raise InputError(f"forfeit must hold one flag for each of {len(rows):,} games.")
            chosen[quitting] = FORFEIT
        masked = []
        index, first_illegal = -1, self.game.check_kernel
        while (index := first_illegal(self.states, rows, chosen, self._masks, index + 1)) >= 0:
            if forfeit is None or not quitting[index]:
                action_id(int(chosen[index]), self.game.action_count, f"game {rows[index]}")
                masked.append(index)
        if masked:
            state = self._state(rows[masked[0]])
            where = f" in game {rows[masked[0]]}" + (f" (one of {len(masked):,} such)" if masked[1:] else "")
            object_to(self.game, state, int(chosen[masked[0]]), self.illegal, where, depth=1)
            chosen[masked] = FORFEIT
        return chosen
