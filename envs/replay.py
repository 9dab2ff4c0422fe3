"""Replays: a game saved as its rules, its seed and its moves, which the engine plays again."""

import collections
import dataclasses
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self

from bidzoo.envs import Game, InputError
from bidzoo.envs.engine.kernels import FORFEIT
from bidzoo.envs.engine.records import NOBODY, copied
from bidzoo.envs.events import ALL, Event, News, Viewer, opening, play, read_viewer
from bidzoo.envs.positions import read_seed
from bidzoo.envs.registry import stored_game
from bidzoo.envs.results import plain_number
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.errors import shown
from bidzoo.support.files import read_text, write_atomically
from bidzoo.support.formats import check_format

KIND = "bidzoo replay"
FORMAT = 2
"""It added remarks. A replay without any is written as format 1, which earlier releases read."""
MAX_BYTES = 2**25
MAX_REMARK = 8_000
MAX_NAME = 200
MAX_LABELS = 50
GIVE_UP = "forfeit"
"""The action of a seat that loses the game by a fault."""

_NEEDED = ("kind", "format", "game", "version", "rules", "seed", "seats", "moves")


class Annotation(Protocol):
    """What came from outside the engine with a move, such as a person's answer. It is a game's own part."""

    @classmethod
    def read(cls, given: object, field: str, game: Game[Any]) -> Self: ...

    def as_json(self) -> dict[str, Any]: ...

    def applied_to(self, game: Game[Any], state: Array) -> Array:
        """A new state, from which the move is then played."""


class Remark(NamedTuple):
    """What a language model said on the way to a move: its own move, or one that put a question to it."""

    seat: int
    about: str
    """The table's words, such as the question, or why the reply could not be used."""
    text: str


class Move(NamedTuple):
    seat: int
    action: str
    annotation: Annotation | None = None
    remarks: tuple[Remark, ...] = ()


@dataclasses.dataclass(frozen=True)
class Replay:
    game: Game[Any]
    seed: int
    seats: tuple[str, ...]
    moves: tuple[Move, ...]
    note: str = ""
    labels: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """What the table called things that the game names otherwise, such as {"history": "Maths"}."""

    @classmethod
    def from_actions(
        cls,
        game: Game[Any],
        seed: int,
        seats: Sequence[str],
        actions: Iterable[int],
        *,
        forfeit: bool = False,
        note: str = "",
    ) -> Self:
        """A replay of the game that `seed` deals.

        Args:
            game: The game and its rules.
            seed: As given to `env.reset(seed=...)`, or one of a batch's `seeds`.
            seats: A name for each seat.
            actions: The ids, in the order in which they were played.
            forfeit: Whether the seat that is asked after the last action gave the game up.
            note: A line for whoever watches, such as the cause of the forfeit.
        """
        seed = read_seed(seed)
        state, moves = game.deal(seed), []
        for number, action in enumerate([*actions, *[FORFEIT] * forfeit], 1):
            names = {legal: name for name, legal in _open_actions(game, state).items()}
            if action not in names:
                raise InputError(f"Move {number} of the replay, action {shown(action)}, is not legal.")
            moves.append(Move(asked_seat(state), names[action]))
            game.act(state, int(action))
        return cls(game, seed, _read_seats([name[:MAX_NAME] for name in seats], game), tuple(moves), note)

    def states(self) -> Iterator[Array]:
        """The deal, then the game after each move."""
        state = self.game.deal(self.seed)
        yield state
        for number, move in enumerate(self.moves, 1):
            try:
                state = after(self.game, state, move)
            except InputError as error:
                raise InputError(f"Move {number} cannot be played. {error}") from None
            yield state

    def events(self, viewer: Viewer = ALL) -> Iterator[list[Event]]:
        """What the deal told the viewer, then what each move did: one list for each of `states`."""
        viewer = read_viewer(viewer, self.game)
        yield opening(self.game, self.game.deal(self.seed), dealt=True).told_to(viewer)
        for state, move in zip(self.states(), self.moves, strict=False):
            yield after_with_news(self.game, state, move)[1].told_to(viewer)

    def winners(self) -> list[int]:
        """The seats that share the win; none if the game was not finished, or is not one that is won."""
        return self.game.winners(self._last_state())

    def payoffs(self) -> list[float]:
        """Each seat's payoff, or share of the win; none if the game was not finished."""
        state = self._last_state()
        return list(map(plain_number, self.game.payoffs(state)[0])) if asked_seat(state) == NOBODY else []

    def _last_state(self) -> Array:
        return collections.deque(self.states(), maxlen=1)[0]

    def _result(self) -> tuple[str, Sequence[float]]:
        """The field that says how the game came out."""
        has_winners = self.game.result_kind.has_winners
        return ("winners", self.winners()) if has_winners else ("payoffs", self.payoffs())

    def dumps(self) -> str:
        """JSON, with one field or move a line."""
        field, result = self._result()
        head = {
            "kind": KIND,
            "format": FORMAT if any(move.remarks for move in self.moves) else 1,
            "game": self.game.name,
            "version": self.game.version,
            "rules": self.game.options.as_json(),
            "seed": self.seed,
            "seats": self.seats,
            field: result,
        }
        head |= {name: extra for name, extra in (("note", self.note), ("labels", dict(self.labels))) if extra}
        lines = "".join(f'"{name}": {json.dumps(value)},\n' for name, value in head.items())
        moves = ",\n".join(json.dumps(written_move(move)) for move in self.moves)
        return f'{{\n{lines}"moves": [\n{moves}\n]\n}}\n'

    def save(self, path: Path | str) -> None:
        write_atomically(Path(path), self.dumps().encode())

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """Read a file, and check every move of it against the rules."""
        text = read_text(Path(path), MAX_BYTES, "replay")
        try:
            document = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"The replay {path} is not valid JSON: {error}.") from None
        try:
            return cls.from_json(document)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    @classmethod
    def from_json(cls, document: object) -> Self:
        if not isinstance(document, dict) or document.get("kind") != KIND:
            raise InputError(f'This is not a replay, which is a JSON object with "kind": "{KIND}".')
        check_format(document.get("format"), FORMAT, "The replay")
        given = fields.mapping(document, "replay", (*_NEEDED, "winners", "payoffs", "note", "labels"))
        if missing := [name for name in _NEEDED if name not in given]:
            raise InputError(f"The replay has no {missing[0]}.")
        game = stored_game(given)
        listed = fields.listing(given["moves"], "moves", 0, MAX_BYTES)
        moves = tuple(read_move(move, f"Move {number}", game) for number, move in enumerate(listed, 1))
        note = _read_text(given.get("note", ""), "note", MAX_BYTES)
        seats, labels = _read_seats(given["seats"], game), read_labels(given.get("labels", {}))
        replay = cls(game, read_seed(given["seed"]), seats, moves, note, labels)
        for field, result in (("winners", replay.winners()), ("payoffs", replay.payoffs())):
            if given.get(field, result) != result:
                raise InputError(f"{field} is {shown(given[field])}, but the moves give {result}.")
        return replay


def asked_seat(state: Array) -> int:
    """NOBODY once the game is over."""
    return int(state["seat"][0])


def after(game: Game[Any], state: Array, move: Move) -> Array:
    """A new state in which the move has been played."""
    state, action = prepared(game, state, move)
    game.act(state, action)
    return state


def after_with_news(game: Game[Any], state: Array, move: Move) -> tuple[Array, News]:
    """`after`, and what the move tells."""
    state, action = prepared(game, state, move)
    return state, play(game, state, action)


def prepared(game: Game[Any], state: Array, move: Move) -> tuple[Array, int]:
    """A new state that is ready for the move, and the move's id."""
    seat, actions = asked_seat(state), _open_actions(game, state)
    if seat == NOBODY:
        raise InputError("The game is over.")
    if move.seat != seat:
        raise InputError(f"Seat {seat} is asked, not seat {move.seat}.")
    if move.action not in actions:
        raise InputError(f"{shown(move.action)} is not legal now.")
    ready = copied(state) if move.annotation is None else move.annotation.applied_to(game, state)
    return ready, actions[move.action]


def _open_actions(game: Game[Any], state: Array) -> dict[str, int]:
    seat = asked_seat(state)
    return {} if seat == NOBODY else game.legal_actions(state, seat, asked=True) | {GIVE_UP: FORFEIT}


def written_move(move: Move) -> list[Any]:
    written = [move.seat, move.action, move.annotation and move.annotation.as_json(), move.remarks]
    return written[: 4 if move.remarks else 3 if move.annotation else 2]


def _read_text(value: object, field: str, longest: int) -> str:
    if not isinstance(value, str) or len(value) > longest:
        raise fields.wrong(field, f"text of at most {longest:,} characters", value)
    return value


def _read_seats(names: object, game: Game[Any]) -> tuple[str, ...]:
    listed = fields.listing(names, "seats", game.players, game.players)
    return tuple(_read_text(name, "Each of seats", MAX_NAME) for name in listed)


def read_labels(given: object) -> dict[str, str]:
    if not isinstance(given, Mapping) or len(given) > MAX_LABELS:
        raise fields.wrong("labels", f"a mapping of at most {MAX_LABELS} names to text", given)
    return {
        _read_text(name, "Each name in labels", MAX_NAME): _read_text(label, "Each of labels", MAX_NAME)
        for name, label in given.items()
    }


def read_move(given: object, field: str, game: Game[Any]) -> Move:
    seat, action, told, remarks, *_ = *fields.listing(given, field, 2, 4), None, None
    annotation = (
        None if told is None else game.require("annotation", f"{field}'s third entry").read(told, field, game)
    )
    listed = fields.listing([] if remarks is None else remarks, f"{field}'s remarks", 0, MAX_BYTES)
    return Move(
        fields.whole(seat, f"{field}'s seat", 0, game.players - 1),
        _read_text(action, f"{field}'s action", MAX_NAME),
        annotation,
        tuple(_read_remark(remark, f"A remark of {field.lower()}", game) for remark in listed),
    )


def _read_remark(given: object, field: str, game: Game[Any]) -> Remark:
    seat, *texts = fields.listing(given, field, 3, 3)
    seat = fields.whole(seat, f"{field}: its seat", 0, game.players - 1)
    return Remark(seat, *(_read_text(text, f"{field}: each text", MAX_REMARK) for text in texts))
