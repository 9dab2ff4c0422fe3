"""What the AEC and Parallel adapters share: one game in progress, its spaces, positions and rendering."""

import copy
import difflib
import warnings
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from gymnasium import logger, spaces

from bidzoo.envs import positions
from bidzoo.envs.adapters.actions import read_illegal
from bidzoo.envs.engine import sets
from bidzoo.envs.engine.records import NOBODY, record_type
from bidzoo.envs.events import ALL, Event, News, opening, play, truncation
from bidzoo.envs.game import Game, Observation, Position
from bidzoo.envs.snapshot import Snapshot
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.errors import InputError, unknown

RENDER_MODES = ("ansi", "human", "rgb_array")


def observation_box(game: Game[Any]) -> spaces.Box:
    high = np.array([element.high for element in game.elements], np.float32)
    box = spaces.Box(np.zeros_like(high), high, dtype=np.float32)
    # Libraries store the space with a model, so `save_agent` can tell what the model was trained under.
    vars(box)["bidzoo"] = {"game": game.name, "version": game.version, "rules": game.options.changed()}
    return box


def position_in(options: Mapping[str, Any] | None, game: Game[Any], stacklevel: int = 3) -> Position | None:
    """The position in `reset`'s options. Libraries pass keys of their own, which only get a warning."""
    if options is None:
        return None
    if not isinstance(options, Mapping):
        raise fields.wrong("options", "a mapping", options)
    for name in options.keys() - {"position"}:
        if name in (*game.position_fields, *positions.COMMON_FIELDS):
            raise InputError(f'{name} belongs in a position: give options={{"position": {{"{name}": ...}}}}.')
        if name in game.options.as_json():
            raise InputError(f"{name} is a rule, which is given when the environment is made, not to reset.")
        complaint = unknown("reset option", name, ["position"])
        if difflib.get_close_matches(str(name).lower(), ["position"], cutoff=0.8):
            raise complaint
        warnings.warn(f"{complaint} It is ignored.", stacklevel=stacklevel)
    return options.get("position")


class SingleGame:
    """One game in progress.

    Args:
        game: The game and its options.
        render_mode: "ansi" returns text, "human" prints it after every step, "rgb_array" returns a picture.
        illegal: "forfeit" ends the game on a masked action; "raise" raises and leaves the game as it was.
        max_cycles: Truncate the game after this many cycles.
        keep_events: Whether to keep what happens, for `events()`.
    """

    def __init__(
        self,
        game: Game[Any],
        render_mode: str | None = None,
        illegal: str = "forfeit",
        max_cycles: int | None = None,
        keep_events: bool = False,
    ) -> None:
        self.game = game
        self.render_mode = (
            None if render_mode is None else fields.one_of(render_mode, "render_mode", RENDER_MODES)
        )
        self.illegal = read_illegal(illegal)
        self.max_cycles = None if max_cycles is None else fields.whole(max_cycles, "max_cycles", 1, 2**31 - 1)
        self.metadata = {
            "name": f"{game.name}_v{game.version}",
            "render_modes": list(RENDER_MODES),
            "render_fps": 2,
            "is_parallelizable": False,  # seats sit out cycles, so use `parallel_env`, not `aec_to_parallel`
        }
        self.possible_agents = [f"player_{seat}" for seat in range(game.players)]
        self.agents: list[str] = []
        self.observation_names = game.observation_names
        self.action_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Discrete(game.action_count) for agent in self.possible_agents
        }
        box = observation_box(game)
        self.observation_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Dict(
                observation=copy.copy(box), action_mask=spaces.Box(0, 1, (game.action_count,), np.int8)
            )
            for agent in self.possible_agents
        }
        high = np.concatenate([np.tile(box.high, game.players), np.ones(2 * game.players, np.float32)])
        self.state_space = spaces.Box(np.zeros_like(high), high, dtype=np.float32)
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._state = game.blank_states(0)
        self._seat = NOBODY  # who is asked next; NOBODY after a truncation too
        self._payout, self._pays_score = np.zeros(game.players), game.options.reward == "score"
        self._all_zero, self._all_false = dict.fromkeys(self._seats, 0.0), dict.fromkeys(self._seats, False)
        self._news = News() if fields.flag(keep_events, "keep_events") else None

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def observe(self, agent: str) -> Observation:
        seat = self._seat_of(agent)
        return self.game.observe(self._state, seat, self._is_asked(seat))

    def legal_actions(self, agent: str) -> dict[str, int]:
        """Each legal action's id, by name."""
        seat = self._seat_of(agent)
        return self.game.legal_actions(self._state, seat, self._is_asked(seat))

    def position(self) -> Position:
        """Everything, as plain JSON: `reset(options={"position": ...})` continues the very same game."""
        self._require_reset()
        return positions.position_of(self.game, self._state)

    def snapshot(self) -> Snapshot:
        """The game as it stands, for tree search. `max_cycles` does not bind its children."""
        self._require_reset()
        return Snapshot(self.game, self._state)

    def view(self, agent: str) -> Position:
        """A position without what this seat cannot know."""
        return positions.view_of(self.game, self._state, self._seat_of(agent))

    def events(self, agent: str | None = None, since: int = 0) -> list[Event]:
        """What an agent has been told since `reset`, less the first `since` events.

        None is an onlooker, and "all" is told every secret.
        """
        self._require_reset()
        if self._news is None:
            raise InputError("events() needs an environment that was made with keep_events=True.")
        viewer = None if agent is None else ALL if agent == ALL else self._seat_of(agent)
        return self._news.told_to(viewer, fields.whole(since, "since", 0, 2**63))

    def state(self) -> Array:
        """Every seat's observation in seat order, then who has yet to answer, then the sealed choices."""
        self._require_reset()
        seen = [self.game.observe(self._state, seat, False)["observation"] for seat in self._seats.values()]
        record = self._state[0]
        waited_for = [sets.has(record.asked, seat) for seat in range(self.game.players)]
        sealed = (record.choice[: self.game.players] + 1) / self.game.action_count
        return np.concatenate([*seen, waited_for, sealed], dtype=np.float32)

    def render(self) -> str | Array | None:
        """The game as an onlooker sees it, so with nobody's secrets."""
        if self.render_mode is None:
            logger.warn("render() needs a render_mode, which is given when the environment is made.")
            return None
        self._require_reset()
        view = positions.view_of(self.game, self._state, None)
        if self.render_mode == "rgb_array":
            return self.game.draw_picture(view)
        if self.render_mode == "ansi":
            return self.game.draw_text(view)
        print(self.game.draw_text(view), end="\n\n")
        return None

    def close(self) -> None:
        """There is nothing to release."""

    def __copy__(self) -> Self:
        # A shallow copy would share the game in progress.
        return copy.deepcopy(self)

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        self.__dict__.update(attributes)
        # An unpickled dtype is equal but not identical, and Numba then takes its slow path on each call.
        self._state = np.array(self._state).view(record_type(self.game.state_protocol))

    def _is_asked(self, seat: int) -> bool:
        # A truncated game shows the mask that it would have had.
        return seat == (self._seat if self._seat != NOBODY else int(self._state["seat"][0]))

    def _require_reset(self) -> None:
        if not len(self._state):
            raise InputError("There is no game yet: call reset() first.")

    def _seat_of(self, agent: str) -> int:
        self._require_reset()
        try:
            return self._seats[agent]
        except (KeyError, TypeError):
            raise unknown("agent", agent, self._seats) from None

    def _start(self, seed: int | None, options: Mapping[str, Any] | None) -> None:
        """Replace the game, but only once the new one has been read without error."""
        position = None if options is None else position_in(options, self.game, stacklevel=4)
        if position is not None:
            self._state = positions.state_from(self.game, position, positions.choose_seed(seed, self._state))
        elif seed is None and len(self._state):
            self.game.deal_next(self._state)
        else:
            self._state = self.game.deal(positions.choose_seed(seed, self._state))
        self._seat = self._state["seat"].item()
        self.agents = self.possible_agents.copy()
        if self._news is not None:
            self._news = opening(self.game, self._state, dealt=position is None)

    def _record(self, before: Array, actions: list[int]) -> None:
        """Keep the events of a step that has been played from `before`."""
        assert self._news is not None
        for action in actions:
            self._news.extend(play(self.game, before, action))
        if self._state["seat"][0] != NOBODY and self._out_of_cycles():
            self._news.extend(truncation())

    def _out_of_cycles(self) -> bool:
        return self.max_cycles is not None and int(self._state["cycles"][0]) >= self.max_cycles
