"""A game under one set of options: all that adapters, agents and tools need to know about it."""

import dataclasses
import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np

from bidzoo.envs import plain_drawing
from bidzoo.envs.engine.jit import specialised
from bidzoo.envs.engine.kernels import FORFEIT, ILLEGAL, WAIT, Kernels
from bidzoo.envs.engine.records import MAX_SEATS, NOBODY, record_type
from bidzoo.envs.options import CommonOptions, PayoffOptions, option
from bidzoo.envs.parts import Parts, resolve
from bidzoo.envs.results import Figure, ResultKind
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.errors import InputError

__all__ = [
    "CommonOptions",
    "Element",
    "Event",
    "Figure",
    "Game",
    "Observation",
    "Outcome",
    "PayoffOptions",
    "Position",
    "ResultKind",
    "game_id",
    "option",
]

Position = dict[str, Any]
Event = dict[str, Any]
Observation = dict[str, Array]
_ONLY_ROW = np.zeros(1, np.int64)


def game_id(name: str, version: int) -> str:
    return f"{name}-v{version}" if version else name


@dataclasses.dataclass(frozen=True)
class Element:
    """One element of an observation: the fact called `name`, divided by `scale`, at most `high`."""

    name: str
    scale: float = 1.0
    high: float = 1.0


class Outcome(NamedTuple):
    """One way in which chance can go."""

    name: str
    chance: float
    state: "Array | Callable[[], dict[int, Outcome]]"
    """(1,): from here the rules go that way. If chance has more to decide, a function that gives that."""
    told: tuple[tuple[int, ...], ...] | None = None
    """For a deal that is not its seed's: the kind and the facts of each event that the rules would tell."""


Options = TypeVar("Options", bound=CommonOptions)


class Game(ABC, Generic[Options]):
    """Holds no game in progress. That is a `state`: an array of one record, which the methods take."""

    name: ClassVar[str]
    version: ClassVar[int]
    title: ClassVar[str]
    state_protocol: ClassVar[type]
    added_fields: ClassVar[tuple[str, ...]] = ()
    """The fields of the state that games saved before may lack. Those go on with zeros there."""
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
        self.rules["seat_at"] = np.arange(2 * MAX_SEATS) % self.players
        self.rules["pays_score"] = self.options.reward == "score"
        self.result_kind = self._read_result_kind()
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

    def draw_text(self, view: Position) -> str:
        """By default, the view's fields, one a line."""
        return plain_drawing.text(self.title, view)

    def draw_picture(self, view: Position) -> Array:
        """Height × width × RGB. By default, the lines of `draw_text`."""
        return plain_drawing.picture(self.draw_text(view))

    def figures(self, states: Array) -> dict[str, Figure]:
        """Optional: measures of these finished games, such as "revenue", which `bidzoo eval` reports."""
        return {}

    def deal_unknowns(self, states: Array, dealt: Array, view: Position) -> bool:
        """Optional, for speed: do for many seeds what `read_position` does with a view that is whole.

        `states` are copies of one game that fits the view, each with its own seed, and `dealt` are those
        seeds' new games. The engine deals the sealed choices. Returns False if the game has no such way.
        """
        return False

    def foresee(self, state: Array | None, action: int) -> dict[int, Outcome]:
        """Optional, for OpenSpiel's exact methods: the outcomes of a move, or of the deal if `state` is None.

        They are numbered below 256, or below `action_count`. A move that leaves nothing to chance has none.
        """
        return {}

    def recall(self, events: list[Event], seat: int) -> Array | None:
        """Optional, for OpenSpiel's information-state tensor: what a seat's observation forgets.

        It is a float32 vector whose length depends on the options alone.
        """
        return None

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
        self._start(state, self.rules, _ONLY_ROW, True)

    def observe(self, state: Array, seat: int, asked: bool) -> Observation:
        if not 0 <= seat < self.players:
            raise fields.wrong("seat", f"from 0 to {self.players - 1}", seat)
        seen, mask = self._seen.copy(), self._mask.copy()
        self._look(state, self.rules, seat, asked, seen, mask)
        return {"observation": seen, "action_mask": mask}

    def legal_actions(self, state: Array, seat: int, asked: bool) -> dict[str, int]:
        if not asked:
            return {"wait": WAIT}
        actions = np.flatnonzero(self.observe(state, seat, asked)["action_mask"]).tolist()
        return dict(zip(self.name_actions(state, actions), actions, strict=True))

    def act(self, state: Array, action: int) -> int:
        """Play an id, or FORFEIT, for the asked seat. Returns the next, or ILLEGAL if it cannot be played."""
        if state["seat"][0] == NOBODY or not FORFEIT <= action < self.action_count:
            return ILLEGAL
        return self.advance(state, action, np.empty(self.players))[0]

    def advance(self, state: Array, action: int, rewards: Array) -> tuple[int, Observation]:
        """`act`, which also writes float64 `rewards` and returns the next seat's observation.

        The caller makes sure that the game goes on, and that the id is from the action space.
        """
        seen, mask = self._seen.copy(), self._mask.copy()
        seat = self.act_kernel(state, self.rules, action, seen, mask, rewards)
        return seat, {"observation": seen, "action_mask": mask}

    def payoffs(self, states: Array) -> Array:
        """What each seat has got from these finished games: games × seats, in the units of `result_kind`."""
        payoffs = np.empty((len(states), self.players))
        self.kernels.payoffs(states, self.rules, payoffs)
        return payoffs

    def winners(self, state: Array) -> list[int]:
        """The seats that share the win; none while the game goes on, or if it is not one that is won."""
        if state["seat"][0] != NOBODY or not self.result_kind.has_winners:
            return []
        return np.flatnonzero(self.payoffs(state)[0]).tolist()

    def scores(self, state: Array) -> list[int]:
        """Each seat's score, in a game that is won."""
        record, rules, standing = state[0], self.rules[0], self.kernels.mechanics.standing
        return [int(standing(record, rules, seat)[0]) for seat in range(self.players)] if standing else []

    def _read_result_kind(self) -> ResultKind:
        reward, stake = self.options.reward, int(self.rules["stake"][0])
        if (reward == "payoff") != bool(self.kernels.mechanics.payoff):
            raise InputError(f"{self.id} needs both PayoffOptions and a payoff in its Mechanics, or neither.")
        if reward != "win" and stake <= 0:
            raise InputError(
                f"reward={reward!r} divides by the stake, and {self.id} has none: "
                "its compile_options must set a positive stake."
            )
        return ResultKind.payoff(float(stake)) if reward == "payoff" else ResultKind.win_share(self.players)

    # In a few games, Numba would take longer to look up the arguments' types than to run the rules.

    @functools.cached_property
    def _start(self) -> Callable[..., None]:
        return specialised(self.kernels.start, self.blank_states(1), self.rules, _ONLY_ROW, True)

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
