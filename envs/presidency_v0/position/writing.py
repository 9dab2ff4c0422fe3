"""A game of Presidency as a position or a view."""

from bidzoo.envs.engine import sets
from bidzoo.envs.engine.records import NOBODY, NOTHING
from bidzoo.envs.game import Position
from bidzoo.envs.presidency_v0.money import card_values, millions
from bidzoo.envs.presidency_v0.options import Options
from bidzoo.envs.presidency_v0.position.history import write_history
from bidzoo.envs.presidency_v0.state import (
    BLIND,
    CALL,
    CATEGORIES,
    EVENTS,
    OVER,
    PHASES,
    PICK,
    QUESTIONS,
    State,
    Turn,
)
from bidzoo.envs.seats import or_null
from bidzoo.support.arrays import Array


def write(game: State, options: Options, insiders: int) -> Position:
    now, phase = game.now, game.phase
    position: Position = {"turn": int(game.turn), "initiator": int(now.initiator)}
    if phase != OVER:
        position["event"] = EVENTS[now.event]
    position["row"] = [options.states[state] for state in game.row[: game.row_length]]
    position["players"] = [
        _player(game, options, seat, sets.has(insiders, seat)) for seat in range(options.players)
    ]
    if phase not in (PICK, BLIND, OVER):
        position["auction"] = {"phase": PHASES[phase], "state": options.states[now.state]}
        position["auction"] |= _proceedings(now, options)
    if game.last.event != NOTHING:
        position["last_turn"] = _last_turn(game.last, options)
    return position


def _player(game: State, options: Options, seat: int, with_secrets: bool) -> Position:
    held = sorted(sets.listed(game.held[seat]), key=game.gained_at.tolist().__getitem__)
    player: Position = {"states": [options.states[state] for state in held]}
    if with_secrets:
        player["hand"] = card_values(options.cash_cards, game.hand[seat].tolist())
        if game.phase == CALL:
            player["confidence"] = int(game.confidence[seat])
        if verdicts := _answers(game.verdicts[seat]):
            player["verdicts"] = verdicts
    else:
        player["cards"] = int(game.cards[seat])
    pairs = zip(CATEGORIES, game.accuracy[seat].reshape(-1, 2).tolist(), strict=True)
    player["accuracy"] = {category: {"easy": easy, "hard": hard} for category, (easy, hard) in pairs}
    if options.history:
        player["history"] = write_history(game, options, seat)
    return player


def _answers(answers: Array) -> list[bool]:
    return [bool(answer) for answer in answers.tolist() if answer != NOTHING]


def _proceedings(turn: Turn, options: Options) -> Position:
    """The question, the calls and the bids, as far as they have come."""
    told: Position = {}
    if turn.question != NOTHING:
        told["question"] = QUESTIONS[turn.question]
    if turn.binary != NOTHING:
        told["binary"] = bool(turn.binary)
    if turn.challenger != NOBODY:
        told |= {"callers": sets.listed(turn.callers), "challenger": int(turn.challenger)}
    if turn.bids.any():
        told["bids"] = [millions(bid) if bid else None for bid in turn.bids[: options.players]]
    if turn.passed:
        told["passed"] = sets.listed(turn.passed)
    return told


def _last_turn(turn: Turn, options: Options) -> Position:
    return {
        "initiator": int(turn.initiator),
        "event": EVENTS[turn.event],
        "states": [options.states[state] for state in sets.listed(turn.lot)],
        **_proceedings(turn, options),
        "answers": [_answers(answers) for answers in turn.answers[: options.players]],
        "winner": or_null(turn.winner),
        "credits": millions(turn.credits),
        "payer": or_null(turn.payer),
        "payee": or_null(turn.payee),
        "paid": card_values(options.cash_cards, turn.paid.tolist()),
    }
