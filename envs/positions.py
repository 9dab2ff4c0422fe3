"""Positions and views: the fields that all games share, around each game's own."""

import secrets
from typing import Any

from bidzoo.envs.engine import chance, sets
from bidzoo.envs.engine.asking import end_game
from bidzoo.envs.engine.records import NOBODY, NOTHING
from bidzoo.envs.game import Game, Position
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.errors import InputError, shown
from bidzoo.support.formats import check_format

FORMAT = 1
COMMON_FIELDS = ("format", "seed", "answered", "forfeit")


def read_seed(seed: object) -> int:
    return fields.whole(seed, "seed", 0, chance.MAX_SEED)


def choose_seed(seed: object, previous: Array) -> int:
    """The caller's seed; failing that the one that follows the `previous` games', or a fresh one."""
    if seed is not None:
        return read_seed(seed)
    return chance.next_seed(previous["seed"][0]) if len(previous) else secrets.randbelow(chance.SEED_RANGE)


def position_of(game: Game[Any], state: Array) -> Position:
    """Everything, so that `state_from` continues the very same game."""
    return {**_write(game, state, sets.first(game.players)), "seed": int(state["seed"][0])}


def view_of(game: Game[Any], state: Array, seat: int | None) -> Position:
    """What one seat knows, or an onlooker if `seat` is None."""
    return _write(game, state, 0 if seat is None else sets.only(seat))


def _write(game: Game[Any], state: Array, insiders: int) -> Position:
    position: Position = {"format": FORMAT, **game.write_position(state, insiders)}
    asked, choices = int(state["seat"][0]), state["choice"][0].tolist()
    for steps in range(game.players):
        seat = (asked + steps) % game.players
        if choices[seat] != NOTHING:
            answer: Position = {"seat": seat}
            if sets.has(insiders, seat):
                answer["action"] = game.name_actions(state, [choices[seat]])[0]
            position.setdefault("answered", []).append(answer)
    if state["offender"][0] != NOBODY:
        position["forfeit"] = int(state["offender"][0])
    return position


def state_from(game: Game[Any], position: object, seed: int) -> Array:
    """The game that a position or view describes. What it leaves out is dealt from its seed, or `seed`."""
    given = fields.mapping(position, "position", (*game.position_fields, *COMMON_FIELDS))
    check_format(given.get("format", FORMAT), FORMAT, "The position")
    if given.get("seed") is not None:
        seed = read_seed(given["seed"])
    answers = _read_answers(given.get("answered", []), game.players)
    state = game.deal(seed)
    game.read_position(state, given, {seat: name for seat, name in answers if name is not None})
    for index, (seat, name) in enumerate(answers):
        _seal(game, state, seat, name, f"answered[{index}]")
    if given.get("forfeit") is not None:
        state["offender"] = fields.whole(given["forfeit"], "forfeit", 0, game.players - 1)
        end_game(state[0])
    return state


def _read_answers(answered: object, players: int) -> list[tuple[int, str | None]]:
    answers = []
    for index, entry in enumerate(fields.listing(answered, "answered", 0, players - 1)):
        answer = fields.mapping(entry, f"answered[{index}]", ("seat", "action"))
        name = answer.get("action")
        if name is not None and not isinstance(name, str):
            raise fields.wrong(f"answered[{index}].action", "an action's name", name)
        seat = fields.whole(answer.get("seat"), f"answered[{index}].seat", 0, players - 1)
        answers.append((seat, None if name is None else " ".join(name.lower().split())))
    return answers


def _seal(game: Game[Any], state: Array, seat: int, name: str | None, field: str) -> None:
    """Replay one sealed choice; one that the position leaves out is drawn evenly from the legal ones."""
    record = state[0]
    if sets.size(record.asked) < 2:
        raise InputError(f"{field} cannot be, because it would leave no sealed choice to wait for.")
    if seat != record.seat:
        raise InputError(f"{field}.seat must be {record.seat}, who is asked before the others, not {seat}.")
    legal = game.legal_actions(state, seat, asked=True)
    if name is None:
        name = list(legal)[chance.draw(record.seed, chance.key(chance.SEALED_CHOICE, 0, seat), len(legal))]
    if name not in legal:
        raise InputError(f"{field}.action is {shown(name)}, which is not legal for player_{seat}.")
    game.act(state, legal[name])
