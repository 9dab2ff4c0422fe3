"""Events: what each seat may know, as it happens, in plain JSON. The rules themselves tell them."""

import functools
import threading
from collections.abc import Callable, Iterable
from typing import Any, Literal

import numpy as np

from bidzoo.envs.engine.kernels import FORFEIT, ILLEGAL
from bidzoo.envs.engine.records import LOG_SIZE, NOBODY, NOTHING, copied
from bidzoo.envs.engine.telling import NEW_EVENT
from bidzoo.envs.game import Event, Game
from bidzoo.envs.positions import position_of, view_of
from bidzoo.envs.results import plain_number
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.errors import InputError

__all__ = ["ALL", "Event", "News", "Viewer", "foretold", "opening", "play", "read_viewer", "truncation"]

Viewer = int | Literal["all"] | None
"""A seat, None for an onlooker, or ALL."""
ALL: Literal["all"] = "all"
"""The viewer who is told every secret."""

_Entry = tuple[Callable[..., Event], tuple[Any, ...]]


class News:
    """The events of a deal or a move. Each viewer gets its own objects, so none can signal through them."""

    __slots__ = ("_entries",)

    def __init__(self, entries: Iterable[_Entry] = ()) -> None:
        self._entries = list(entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __add__(self, later: "News") -> "News":
        return News(self._entries + later._entries)

    def extend(self, later: "News") -> None:
        self._entries += later._entries

    def told_to(self, viewer: Viewer, since: int = 0) -> list[Event]:
        """The events from number `since` on.

        A writer's "secret" holds fields for the event's "seat" alone. Its "private" holds lists by seat,
        in which each seat is told its own entry, and None for the others.
        """
        events = []
        for write, facts in self._entries[since:]:
            event = write(viewer, *facts) if write is _resumption else write(*facts)
            if (secret := event.pop("secret", None)) and viewer in (event["seat"], ALL):
                event |= secret
            for name, entries in event.pop("private", {}).items():
                event[name] = [entry if viewer in (seat, ALL) else None for seat, entry in enumerate(entries)]
            events.append(event)
        return events


def read_viewer(viewer: object, game: Game[Any]) -> Viewer:
    if viewer is None or (isinstance(viewer, str) and viewer == ALL):
        return viewer and ALL
    return fields.whole(viewer, "The viewer's seat", 0, game.players - 1)


def opening(game: Game[Any], state: Array, dealt: bool | None = None) -> News:
    """The events that begin a game. `dealt` is whether it is its seed's deal, if the caller knows."""
    if dealt is not False:
        recorder = _recorder(game, threading.get_ident())
        fresh = game.blank_states(1)
        fresh["seed"] = state["seed"]
        game.kernels.start(fresh, recorder.cleared(), np.zeros(1, np.int64), False)
        if (
            dealt
            or fresh.tobytes() == state.tobytes()
            or position_of(game, fresh) == position_of(game, state)
        ):
            return News([(_start, ()), *recorder.entries()])
    entries: list[_Entry] = [(_resumption, (game, copied(state)))]
    return News(entries + _ending(game, state, entries) if state["seat"][0] == NOBODY else entries)


def foretold(game: Game[Any], told: Iterable[tuple[int, ...]]) -> News:
    """The events that begin a game, from the kind and the facts of each."""
    return News(
        [(_start, ()), *((game.event_writers[kind], (game.options, *facts)) for kind, *facts in told)]
    )


def play(game: Game[Any], state: Array, action: int) -> News:
    """Play a legal id, or FORFEIT, in place, and return what that tells."""
    recorder, action = _recorder(game, threading.get_ident()), int(action)
    if state["seat"][0] == NOBODY or not FORFEIT <= action < game.action_count:
        raise InputError(f"Action {action} cannot be played now.")
    entries = [] if game.event_writers or action == FORFEIT else _revealed(game, state, action)
    following = game.act_kernel(state, recorder.cleared(), action, *recorder.scratch)
    if following == ILLEGAL:
        raise InputError(f"Action {action} is not legal now.")
    entries += recorder.entries()
    return News(entries + _ending(game, state, entries) if following == NOBODY else entries)


def truncation() -> News:
    return News([(_end, ("truncated",))])


class _Recorder:
    """A private copy of a game's compiled options, whose log the rules write to."""

    def __init__(self, game: Game[Any]) -> None:
        self._game, self._rules = game, game.rules.copy()
        self._rules["listening"] = True
        self._log, self._logged = self._rules["log"][0], self._rules["logged"]
        seen, mask = np.empty(game.observation_size, np.float32), np.empty(game.action_count, np.int8)
        self.scratch = seen, mask, np.empty(game.players)

    def cleared(self) -> Array:
        self._logged[0] = 0
        return self._rules

    def entries(self) -> list[_Entry]:
        game, count = self._game, self._logged.item()
        if count > LOG_SIZE:
            raise InputError(f"One move of {game.id} told {count:,} numbers, and {LOG_SIZE:,} is the most.")
        numbers, entries, begin = [*self._log[:count].tolist(), NEW_EVENT], [], 0
        while begin < count:
            end = numbers.index(NEW_EVENT, begin + 1)
            entries.append(
                (game.event_writers[numbers[begin + 1]], (game.options, *numbers[begin + 2 : end]))
            )
            begin = end
        return entries


@functools.lru_cache(maxsize=256)
def _recorder(game: Game[Any], thread: int) -> _Recorder:
    return _Recorder(game)


def _revealed(game: Game[Any], state: Array, action: int) -> list[_Entry]:
    """For a game that tells nothing itself: a cycle's choices, once this action completes it."""
    record = state[0]
    if int(record.asked).bit_count() > 1:
        return []
    choices = record.choice[: game.players].tolist()
    choices[record.seat] = action
    seats = [seat for seat, choice in enumerate(choices) if choice != NOTHING]
    return [(_moves, (seats, game.name_actions(state, [choices[seat] for seat in seats])))]


def _ending(game: Game[Any], state: Array, told: list[_Entry]) -> list[_Entry]:
    """The end, unless the rules have given its reason, and the result."""
    offender = int(state["offender"][0])
    result = _won(game, state) if game.result_kind.has_winners else (_paid, tuple(game.payoffs(state)[0]))
    if offender != NOBODY:
        return [(_forfeit, (offender,)), result]
    explained = any(event["type"] == "end" for event in News(told[-1:]).told_to(None))
    return [result] if explained else [(_end, ("rules",)), result]


def _won(game: Game[Any], state: Array) -> _Entry:
    winners, scores = game.winners(state), game.scores(state)
    if state["offender"][0] != NOBODY:
        return _result, (winners, scores, "forfeit")
    decided_by = "shared" if winners[1:] else "money" if scores.count(max(scores)) > 1 else "score"
    return _result, (winners, scores, decided_by)


def _start() -> Event:
    return {"type": "start"}


def _resumption(viewer: Viewer, game: Game[Any], state: Array) -> Event:
    view = position_of(game, state) if isinstance(viewer, str) else view_of(game, state, viewer)
    return {"type": "start", "view": view}


def _moves(seats: list[int], names: list[str]) -> Event:
    moves = [{"seat": seat, "action": name} for seat, name in zip(seats, names, strict=True)]
    return {"type": "moves", "moves": moves}


def _end(why: str) -> Event:
    return {"type": "end", "why": why}


def _forfeit(seat: int) -> Event:
    return {"type": "end", "why": "forfeit", "seat": seat}


def _result(winners: list[int], scores: list[int], decided_by: str) -> Event:
    return {
        "type": "result",
        "winners": winners.copy(),
        "shares": [(seat in winners) / len(winners) for seat in range(len(scores))],
        "scores": scores.copy(),
        "decided_by": decided_by,
    }


def _paid(*payoffs: float) -> Event:
    return {"type": "result", "private": {"payoffs": [plain_number(payoff) for payoff in payoffs]}}
