"""The options that games share, and how a game declares its own."""

import dataclasses
import functools
import json
import shlex
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Self

from bidzoo.envs.engine.records import MAX_SEATS
from bidzoo.support import fields
from bidzoo.support.errors import unknown


def option(default: Any, meaning: str) -> Any:
    """A dataclass field with the line that `bidzoo list` shows for it."""
    return dataclasses.field(default_factory=lambda: default, metadata={"meaning": meaning})


@dataclasses.dataclass
class CommonOptions:
    """The options of every game. `__post_init__` checks each value and puts it in one standard form."""

    players: int = option(3, f"seats at the table, 2 to {MAX_SEATS}")
    reward: str = option("win", "'win' pays at the end; 'score' pays each change in the lead")

    observation_only: ClassVar[tuple[str, ...]] = ()
    """The flags that change no rule and only append elements to the observation."""
    rewards: ClassVar[tuple[str, ...]] = ("win", "score")
    """What `reward` may be."""

    def __post_init__(self) -> None:
        self.players = fields.whole(self.players, "players", 2, MAX_SEATS)
        self.reward = fields.one_of(self.reward, "reward", self.rewards)

    @classmethod
    def check_names(cls, given: Iterable[str], *also: str) -> None:
        names = [*(field.name for field in dataclasses.fields(cls)), *also]
        for name in given:
            if name not in names:
                raise unknown("option", name, names)

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> Self:
        cls.check_names(given)
        return cls(**given)

    def as_json(self) -> dict[str, Any]:
        """Every option, as plain JSON that `read` accepts."""
        return {field.name: _plain(getattr(self, field.name)) for field in dataclasses.fields(self)}

    def changed(self) -> dict[str, Any]:
        """The part of `as_json` that is not at its default."""
        usual = type(self)(players=self.players).as_json() | {"players": type(self)().players}
        return {name: value for name, value in self.as_json().items() if value != usual[name]}

    def as_flags(self) -> list[str]:
        """The changed options, each as a shell word for `--rule`."""
        compact = functools.partial(json.dumps, separators=(",", ":"))
        return [shlex.quote(f"{name}={compact(value)}") for name, value in self.changed().items()]


@dataclasses.dataclass
class PayoffOptions(CommonOptions):
    """The options of every game that pays each seat its own payoff."""

    reward: str = option("payoff", "always 'payoff': the seat's own, scaled to at most 1 and paid at the end")

    rewards = ("payoff",)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(name): _plain(entry) for name, entry in value.items()}
    return [_plain(entry) for entry in value] if isinstance(value, tuple | list) else value
