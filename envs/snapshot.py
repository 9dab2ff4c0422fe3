"""A game in progress that is cheap to branch, for tree search."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from bidzoo.envs import positions
from bidzoo.envs.adapters.actions import action_id
from bidzoo.envs.engine.kernels import ILLEGAL
from bidzoo.envs.engine.records import NOBODY, record_type
from bidzoo.envs.game import Game, Observation, Position
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.errors import InputError


class Snapshot:
    """It never changes. It holds every secret and the seed, so a fair player starts from a view instead.

    Attributes:
        game: The game and its options.
        seat: Who is asked; −1 once the game is over.
    """

    # NumPy takes longer to make an array of records than the rules take to play a move, so these are bytes.
    __slots__ = ("_record", "game", "seat")

    def __init__(self, game: Game[Any], state: Array) -> None:
        self.game, self._record, self.seat = game, bytearray(state.tobytes()), int(state["seat"][0])

    @classmethod
    def of(cls, game: Game[Any], position: Position | None = None, seed: int | None = None) -> Self:
        """The game that `env.reset(seed, {"position": position})` would start."""
        seed = positions.choose_seed(seed, game.blank_states(0))
        return cls(game, game.deal(seed) if position is None else positions.state_from(game, position, seed))

    def child(self, action: int) -> "Snapshot":
        """The game after the asked seat plays this id. An illegal one raises InputError."""
        game = self.game
        if type(action) is not int or not 0 <= action < game.action_count:
            action = action_id(action, game.action_count, "the asked seat")
        child = object.__new__(Snapshot)
        child.game = game
        child._record = record = self._record[:]
        child.seat = game.branch_kernel(record, action)
        if child.seat == ILLEGAL:
            if self.seat == NOBODY:
                raise InputError("The game is over, so this snapshot has no child.")
            name = game.name_actions(self._state, [action])[0]
            raise InputError(f"Action {action} ({name}) is illegal for player_{self.seat}.")
        return child

    def actions(self) -> list[int]:
        """The asked seat's legal ids; none once the game is over."""
        legal: list[int] = self.observation()["action_mask"].nonzero()[0].tolist()
        return [] if self.seat == NOBODY else legal

    def legal_actions(self) -> dict[str, int]:
        """The same, by name."""
        return {} if self.seat == NOBODY else self.game.legal_actions(self._state, self.seat, asked=True)

    def observation(self, seat: int | None = None) -> Observation:
        """What a seat observes: by default the asked one, or seat 0 after the end."""
        seat = max(self.seat, 0) if seat is None else self._read_seat(seat)
        return self.game.observe(self._state, seat, seat == self.seat)

    def result(self) -> list[float] | None:
        """Each seat's payoff, or None while the game goes on. In a game that is won, its share of the win."""
        return self.game.payoffs(self._state)[0].tolist() if self.seat == NOBODY else None

    def position(self) -> Position:
        return positions.position_of(self.game, self._state)

    def view(self, seat: int | None = None) -> Position:
        """What a seat knows: by default the asked one, or an onlooker after the end."""
        viewer = (None if self.seat == NOBODY else self.seat) if seat is None else self._read_seat(seat)
        return positions.view_of(self.game, self._state, viewer)

    @property
    def _state(self) -> Array:
        return np.frombuffer(self._record, record_type(self.game.state_protocol))

    def _read_seat(self, seat: int) -> int:
        return fields.whole(seat, "seat", 0, self.game.players - 1)


def states_of(game: Game[Any], snapshots: Sequence[Snapshot]) -> Array:
    """Copies of their records, in one array."""
    if not all(isinstance(snapshot, Snapshot) for snapshot in snapshots):
        raise InputError("Each of snapshots must be a Snapshot.")
    for other in {snapshot.game for snapshot in snapshots}:
        if (other.id, other.options) != (game.id, game.options):
            raise InputError(f"A snapshot is of another game, or has other options, than this {game.id}.")
    records = bytearray().join([snapshot._record for snapshot in snapshots])
    return np.frombuffer(records, record_type(game.state_protocol))
