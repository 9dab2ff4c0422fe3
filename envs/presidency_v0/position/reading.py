"""From a position or a view to a game of Presidency. A position that cannot arise is refused."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bidzoo.envs.engine import sets
from bidzoo.envs.engine.jit import compiled
from bidzoo.envs.engine.records import NOBODY, NOTHING
from bidzoo.envs.presidency_v0 import campaign, holdings, trivia
from bidzoo.envs.presidency_v0.bidding import ask_next_bidder
from bidzoo.envs.presidency_v0.holdings import gain
from bidzoo.envs.presidency_v0.money import read_amount
from bidzoo.envs.presidency_v0.options import Options, by_question, read_accuracy
from bidzoo.envs.presidency_v0.position import values
from bidzoo.envs.presidency_v0.position.hands import read_hand
from bidzoo.envs.presidency_v0.position.history import read_history
from bidzoo.envs.presidency_v0.rules import put_up
from bidzoo.envs.presidency_v0.state import (
    CALL,
    DEBATE,
    EVENTS,
    PICK,
    STANDARD,
    Rules,
    State,
    Turn,
)
from bidzoo.envs.seats import seat_or_nobody
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.errors import InputError

FIELDS = ("turn", "initiator", "event", "row", "players", "auction", "last_turn")
_PLAYER = ("states", "hand", "cards", "accuracy", "confidence", "verdicts", "history")
_AUCTION = ("phase", "state", *values.PROCEEDINGS)
_LAST_TURN = ("initiator", "event", "states", "answers", "winner", "credits", "payer", "payee", "paid")


def read(
    state: Array, rules: Array, options: Options, position: Mapping[str, Any], sealed: Mapping[int, str]
) -> None:
    game, seats = state[0], options.players
    listed = fields.listing(position.get("players", [{}] * seats), "players", seats, seats)
    players = [fields.mapping(player, f"players[{seat}]", _PLAYER) for seat, player in enumerate(listed)]
    game.turn = fields.whole(position.get("turn", 0), "turn", 0, options.max_turns)
    initiator = position.get("initiator", (game.now.initiator + game.turn) % seats)
    game.now.initiator = fields.whole(initiator, "initiator", 0, seats - 1)
    # `state` is freshly dealt, and this is all that the deal has set of its first turn.
    game.now.event, game.now.lot, game.row_length = NOTHING, 0, 0

    for seat, player in enumerate(players):
        _read_holdings(state, rules, options, seat, player)
    _read_turn(state, rules, options, position)
    for seat, player in enumerate(players):
        if player.get("history") is not None:
            read_history(game, options, seat, player["history"])
        read_hand(state, rules, options, seat, player, sealed.get(seat, ""))
        _read_knowledge(game, seat, player)
    if position.get("last_turn") is not None:
        _read_last_turn(game.last, options, position["last_turn"])


def _read_holdings(
    state: Array, rules: Array, options: Options, seat: int, player: Mapping[str, Any]
) -> None:
    game, field = state[0], f"players[{seat}]"
    held = values.read_states(player.get("states", []), f"{field}.states", options)
    if (taken := _gain_all(state, rules, seat, np.array(held, np.int64))) != NOTHING:
        code, owner = options.states[taken], game.owner[taken]
        raise InputError(f"{field}.states names {code}, which players[{owner}] owns already.")
    if player.get("accuracy") is not None:
        game.accuracy[seat] = by_question(read_accuracy(player["accuracy"], f"{field}.accuracy"))


@compiled("Presidency's dealer", _nrt=False)
def _gain_all(state: Array, rules: Array, seat: int, held: Array) -> int:
    """Returns the first state that has an owner already, or NOTHING."""
    for gained in held:
        if state[0].owner[gained] != NOBODY:
            return int(gained)
        gain(state[0], rules[0], seat, gained)
    return NOTHING


def _read_turn(state: Array, rules: Array, options: Options, position: Mapping[str, Any]) -> None:
    game, auction, picked = state[0], position.get("auction"), NOTHING
    if auction is not None:
        auction = fields.mapping(auction, "auction", _AUCTION)
        picked = values.read_state(auction.get("state"), "auction.state", options)
    if position.get("event") is not None:
        event = EVENTS.index(fields.one_of(position["event"], "event", EVENTS))
    else:
        event = campaign.draw_event(game, rules[0]) if auction is None else STANDARD

    decided = campaign.is_decided(game, rules[0])
    if "row" in position:
        _read_row(game, options, position["row"], decided)
    elif not decided:
        if picked != NOTHING and game.owner[picked] == NOBODY:
            game.row[0], game.row_length = picked, 1
        holdings.fill_row(game, rules[0])

    if decided:
        campaign.end_campaign(game)
    else:
        _announce(state, rules, event)
        if auction is not None:
            _read_auction(game, rules[0], options, auction, picked)


@compiled("Presidency's dealer", _nrt=False)
def _announce(state: Array, rules: Array, event: int) -> None:
    campaign.announce(state[0], rules[0], event)


def _read_row(game: State, options: Options, given: object, decided: bool) -> None:
    row = values.read_states(given, "row", options)
    if not decided:
        fields.listing(row, "row", 1, options.row_size)
        if owned := [options.states[state] for state in row if game.owner[state] != NOBODY]:
            raise InputError(f"row names {owned[0]}, which is owned.")
    row = [state for state in row if game.owner[state] == NOBODY][: options.row_size]
    game.row[: len(row)] = row
    game.row_length = len(row)


def _read_auction(
    game: State, rules: Rules, options: Options, auction: Mapping[str, Any], picked: int
) -> None:
    now = game.now
    if game.phase != PICK or picked not in game.offers[: game.offer_count]:
        code, event = options.states[picked], EVENTS[now.event]
        raise InputError(f"auction.state is {code}, which cannot be picked when the event is {event}.")
    put_up(game, picked)
    values.read_proceedings(now, auction, "auction", options)
    phase = fields.one_of(auction.get("phase", "bid"), "auction.phase", ("ask", "call", "bid"))
    asked, challenged = now.question != NOTHING, now.challenger != NOBODY

    if phase != "bid" and (challenged or now.bids.any() or now.passed):
        raise InputError(f"auction.phase is {phase}, which comes before any challenger, bids or passes.")
    if phase == "ask":
        if asked:
            raise InputError("auction.phase is ask, so auction.question is not yet known.")
        return
    if now.event == DEBATE:
        raise InputError(f"auction.phase is {phase}, but a debate has no calls and no bids.")
    if (phase == "call" or challenged) and (not asked or now.binary):
        raise InputError("A challenge needs an auction.question that is not binary.")

    # With no question there is no trivia credit, which serves frontends that play without trivia.
    if asked:
        now.answers[now.initiator, 0] = phase == "bid" and not challenged
    if challenged:
        now.answers[now.challenger, 0] = True
    if phase == "call":
        trivia.open_calls(game, rules)
    else:
        _resume_bidding(game, rules)


def _resume_bidding(game: State, rules: Rules) -> None:
    now = game.now
    bids = [bid for bid in now.bids.tolist() if bid]
    if len(set(bids)) < len(bids):
        raise InputError("auction.bids holds two equal bids, but each must raise the last.")
    if bids:
        now.leader = int(now.bids.argmax())
        if sets.has(now.passed, now.leader):
            raise InputError(f"auction.passed names seat {now.leader}, whose bid stands.")
    if not ask_next_bidder(game, rules):
        raise InputError("auction.passed leaves nobody to ask, so that auction is already over.")


def _read_knowledge(game: State, seat: int, player: Mapping[str, Any]) -> None:
    field = f"players[{seat}]"
    values.read_answers(player.get("verdicts", []), f"{field}.verdicts", game.verdicts[seat])
    if player.get("confidence") is not None:
        game.confidence[seat] = fields.whole(player["confidence"], f"{field}.confidence", 0, 100)
    elif game.phase == CALL:
        trivia.draw_confidence(game, seat, 0)


def _read_last_turn(turn: Turn, options: Options, given: object) -> None:
    told, seats = fields.mapping(given, "last_turn", (*_LAST_TURN, *values.PROCEEDINGS)), options.players
    turn.initiator = fields.whole(told.get("initiator"), "last_turn.initiator", 0, seats - 1)
    turn.event = EVENTS.index(fields.one_of(told.get("event"), "last_turn.event", EVENTS))
    turn.lot = sets.set_of(values.read_states(told.get("states", []), "last_turn.states", options))
    values.read_proceedings(turn, told, "last_turn", options)
    for seat, answers in enumerate(fields.listing(told.get("answers", []), "last_turn.answers", 0, seats)):
        values.read_answers(answers, f"last_turn.answers[{seat}]", turn.answers[seat])
    for role in ("winner", "payer", "payee"):
        setattr(turn, role, seat_or_nobody(told.get(role), f"last_turn.{role}", seats))
    turn.credits = read_amount(told.get("credits", 0), "last_turn.credits", 0, options.most_credits)
    turn.paid[: len(options.cash_cards)] = values.read_cards(told.get("paid", []), "last_turn.paid", options)
