"""One slot of a table, for the vector interfaces that expect a list of environments."""

from typing import Any

from bidzoo.agents.versus.pools import Opponents
from bidzoo.agents.versus.table import METADATA, Table
from bidzoo.support.arrays import Array

_SHARED = ("game", "series", "max_cycles", "render_mode", "observation_space", "action_space")


class Slot:
    """Stands for one `gym_env`: what `get_attr`, `set_attr`, `call` and `env_method` reach."""

    metadata = METADATA
    spec = None

    def __init__(self, table: Table, index: int) -> None:
        self._table: Any = table
        self._index, self._row = index, index // table.slots_a_game

    def __getattr__(self, name: str) -> Any:
        if name not in _SHARED:
            raise AttributeError(f"These environments have no attribute {name!r}.")
        return getattr(self._table, name)

    @property
    def seat(self) -> int:
        return int(self._table.seats[self._index])

    @property
    def games_played(self) -> int:
        """Of the present series."""
        return int(self._table.games_played[self._row])

    @property
    def opponents(self) -> Opponents:
        opponents: Opponents = self._table.opponents[self._row]
        return opponents

    @opponents.setter
    def opponents(self, opponents: Opponents) -> None:
        self.set_opponents(opponents)

    @property
    def fixed_seat(self) -> int | None:
        seat: int | None = self._table.fixed_seats[self._row]
        return seat

    @fixed_seat.setter
    def fixed_seat(self, seat: int | None) -> None:
        self._table.fixed_seats[self._row] = self._table.read_seat(seat)

    def set_opponents(self, opponents: Opponents) -> None:
        """From the next episode on."""
        self._table.set_opponents(opponents, [self._row])

    def action_masks(self) -> Array:
        """The learner's legal actions, as sb3-contrib asks for them."""
        legal: Array = self._table.masks[self._index].astype(bool)
        return legal

    def render(self) -> Any:
        return self._table.render(self._row)

    def close(self) -> None:
        """A slot holds nothing of its own."""

    def get_wrapper_attr(self, name: str) -> Any:
        return getattr(self, name)

    def set_wrapper_attr(self, name: str, value: Any, *, force: bool = True) -> bool:
        if found := force or hasattr(self, name):
            setattr(self, name, value)
        return found
