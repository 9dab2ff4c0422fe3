"""A game under one set of options: all that adapters, agents and tools need to know about it."""

import dataclasses
import functools
import json
import shlex
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np

from bidzoo.envs.engine.jit import specialised
from bidzoo.envs.engine.kernels import WAIT, Kernels
from bidzoo.envs.engine.records import MAX_SEATS, NOBODY, record_type
from bidzoo.envs.parts import Parts, resolve
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.errors import InputError, unknown

Position = dict[str, Any]
Event = dict[str, Any]
Observation = dict[str, Array]
_ONLY_ROW = np.zeros(1, np.int64)


def game_id(name: str, version: int) -> str:
    return f"{name}-v{version}" if version else name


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

    def __post_init__(self) -> None:
        self.players = fields.whole(self.players, "players", 2, MAX_SEATS)
        self.reward = fields.one_of(self.reward, "reward", ("win", "score"))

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


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(name): _plain(entry) for name, entry in value.items()}
    return [_plain(entry) for entry in value] if isinstance(value, tuple | list) else value


@dataclasses.dataclass(frozen=True)
class Element:
    """One element of an observation: the fact called `name`, divided by `scale`, at most `high`."""

    name: str
    scale: float = 1.0
    high: float = 1.0


class Outcome(NamedTuple):
    """One way in which chance can go. From `state`, the rules go that way."""

    name: str
    chance: float
    state: Array


class ResultKind(NamedTuple):
    """What a game's payoffs are."""

    key: str
    """Their name in JSON: "win_share" or "payoff"."""
    title: str
    """Their name in a sentence."""
    low: float
    high: float
    """With `low`, the bounds of one seat's payoff in one game."""
    fair: float | None
    """What each of several like players gets, if that is known whatever they play."""


Options = TypeVar("Options", bound=CommonOptions)


class Game(ABC, Generic[Options]):
    """Holds no game in progress. That is a `state`: an array of one record, which the methods take."""

    name: ClassVar[str]
    version: ClassVar[int]
    title: ClassVar[str]
    state_protocol: ClassVar[type]
    position_fields: ClassVar[tuple[str, ...]]
    kernels: ClassVar[Kernels]
    options_type: type[Options]
    parts: ClassVar[Parts] = Parts()
    event_writers: ClassVar[Mapping[int, Callable[..., Event]]] = {}
    """For each kind that the rules `tell`: a function from the options and the facts to the event."""
    id: ClassVar[str]
    """What `make_game` takes: "name-v1", or the bare name for version 0."""

    def __init_subclass__(cls, **settings: Any) -> None:
        super().__init_subclass__(**settings)
        if hasattr(cls, "name") and hasattr(cls, "version"):
            cls.id = game_id(cls.name, cls.version)

    @classmethod
    def part(cls, name: str) -> Any:
        """One of its optional parts, or None."""
        path = getattr(cls.parts, name)
        return None if path is None else resolve(path)

    @classmethod
    def require(cls, name: str, needed_by: str) -> Any:
        """A part that `needed_by`, which begins a sentence, cannot do without."""
        if getattr(cls.parts, name) is None:
            raise InputError(f"{needed_by} needs the game's {Parts.title_of(name)}, and {cls.id} has none.")
        return cls.part(name)

    def __init__(self, /, **options: Any) -> None:
        self.options = self.options_type.read(options)
        self.players = self.options.players
        self.rules = self.compile_options()
        self.rules["players"] = self.players
        self.rules["pays_score"] = self.options.reward == "score"
        self.elements = self.describe_observation()
        self.observation_names = [element.name for element in self.elements]
        self.observation_size = len(self.elements)
        self.action_count = self.count_actions()
        self._seen, self._mask = (
            np.zeros(self.observation_size, np.float32),
            np.zeros(self.action_count, np.int8),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(type(self), **self.options.as_json()), ()

    def __deepcopy__(self, memo: object) -> Self:
        return self  # it never changes

    @abstractmethod
    def compile_options(self) -> Array:
        """The options as an array of one record, for the compiled rules."""

    @abstractmethod
    def describe_observation(self) -> list[Element]: ...

    @abstractmethod
    def count_actions(self) -> int: ...

    @abstractmethod
    def name_actions(self, state: Array, actions: list[int]) -> list[str]:
        """The names that these ids have for a seat that is asked now."""

    @abstractmethod
    def read_position(self, state: Array, position: Mapping[str, Any], sealed: Mapping[int, str]) -> None:
        """Turn a freshly dealt `state` into `position`, as it stood before anyone answered in this cycle."""

    @abstractmethod
    def write_position(self, state: Array, insiders: int) -> Position:
        """The game's own fields of a position, with the secrets of the set of seats `insiders` alone."""

    @abstractmethod
    def draw_text(self, view: Position) -> str: ...

    @abstractmethod
    def draw_picture(self, view: Position) -> Array: ...

    def deal_unknowns(self, states: Array, dealt: Array, view: Position) -> bool:
        """Optional, for speed: do for many seeds what `read_position` does with a view that is whole.

        `states` are copies of one game that fits the view, each with its own seed, and `dealt` are those
        seeds' new games. The engine deals the sealed choices. Returns False if the game has no such way.
        """
        return False

    def foresee(self, state: Array | None, action: int) -> dict[int, Outcome]:
        """Optional, for OpenSpiel's exact methods: the outcomes of a move, or of the deal if `state` is None.

        They are numbered below 256. A move that leaves nothing to chance has none.
        """
        return {}

    def blank_states(self, count: int) -> Array:
        record = record_type(self.state_protocol)
        return np.frombuffer(np.zeros(count * record.itemsize, np.uint8), record)  # quicker than by field

    def deal(self, seed: int) -> Array:
        """A new game."""
        state = self.blank_states(1)
        state["seed"] = seed
        self.kernels.start(state, self.rules, _ONLY_ROW, False)
        return state

    def deal_next(self, state: Array) -> None:
        """Turn `state` into the new game that follows it when the caller names no seed."""
        self.kernels.start(state, self.rules, _ONLY_ROW, True)

    def observe(self, state: Array, seat: int, asked: bool) -> Observation:
        seen, mask = self._seen.copy(), self._mask.copy()
        self._look(state, self.rules, seat, asked, seen, mask)
        return {"observation": seen, "action_mask": mask}

    def legal_actions(self, state: Array, seat: int, asked: bool) -> dict[str, int]:
        if not asked:
            return {"wait": WAIT}
        actions = np.flatnonzero(self.observe(state, seat, asked)["action_mask"]).tolist()
        return dict(zip(self.name_actions(state, actions), actions, strict=True))

    def act(self, state: Array, action: int) -> int:
        """Play an id from the action space, or FORFEIT, for the asked seat. Returns the next, or ILLEGAL."""
        return self.advance(state, action, np.empty(self.players))[0]

    def advance(self, state: Array, action: int, rewards: Array) -> tuple[int, Observation]:
        """`act`, which also writes float64 `rewards` and returns the next seat's observation."""
        seen, mask = self._seen.copy(), self._mask.copy()
        seat = self.act_kernel(state, self.rules, action, seen, mask, rewards)
        return seat, {"observation": seen, "action_mask": mask}

    def winners(self, state: Array) -> list[int]:
        """The seats that share the win; none while the game goes on."""
        if state["seat"][0] != NOBODY:
            return []
        return np.flatnonzero(self.payoffs(state)[0]).tolist()

    def payoffs(self, states: Array) -> Array:
        """What each seat has got from these finished games: games × seats, in the units of `result_kind`."""
        rewards = np.zeros((len(states), self.players))
        self.kernels.result(states, self._rules_for_a_win, rewards)
        winners = rewards == rewards.max(axis=1, keepdims=True)
        shares: Array = winners / winners.sum(axis=1, keepdims=True)
        return shares

    @property
    def result_kind(self) -> ResultKind:
        return ResultKind("win_share", "win share", 0.0, 1.0, 1 / self.players)

    def scores(self, state: Array) -> list[int]:
        record, rules, standing = state[0], self.rules[0], self.kernels.mechanics.standing
        return [int(standing(record, rules, seat)[0]) for seat in range(self.players)]

    @functools.cached_property
    def _rules_for_a_win(self) -> Array:
        rules = self.rules.copy()
        rules["pays_score"] = False
        return rules

    # In a few games, Numba would take longer to look up the arguments' types than to run the rules.

    @functools.cached_property
    def _look(self) -> Callable[..., None]:
        return specialised(
            self.kernels.look, self.blank_states(1), self.rules, 0, True, self._seen, self._mask
        )

    @functools.cached_property
    def act_kernel(self) -> Callable[..., int]:
        arrays = self._seen, self._mask, np.empty(self.players)
        return specialised(self.kernels.act, self.blank_states(1), self.rules, 0, *arrays)

    @functools.cached_property
    def check_kernel(self) -> Callable[..., int]:
        return specialised(
            self.kernels.first_illegal, self.blank_states(1), _ONLY_ROW, _ONLY_ROW, self._mask[None], 0
        )

    @functools.cached_property
    def step_kernel(self) -> Callable[..., None]:
        given = self.blank_states(1), self.rules, True, np.empty(1), _ONLY_ROW, _ONLY_ROW
        seen = self._seen[None]
        return specialised(
            self.kernels.step_many, *given, seen, self._mask[None], _ONLY_ROW, seen, np.empty(1, bool)
        )

    @functools.cached_property
    def branch_kernel(self) -> Callable[[bytearray, int], int]:
        fixed = self.blank_states(0), self.rules, self.action_count
        return functools.partial(specialised(self.kernels.branch, *fixed, bytearray(), 0), *fixed)
