"""The hands of a position: those that are given, and those that must be dealt to fit the bidding."""

import operator
from collections.abc import Mapping
from typing import Any

from bidzoo.envs.engine import sets
from bidzoo.envs.engine.jit import compiled, rule
from bidzoo.envs.engine.records import NOBODY
from bidzoo.envs.presidency_v0.bidding import OPENING_BID, credits
from bidzoo.envs.presidency_v0.campaign import deal_hand, draw_turn_card
from bidzoo.envs.presidency_v0.money import STEP, millions
from bidzoo.envs.presidency_v0.options import MAX_HAND, Options
from bidzoo.envs.presidency_v0.payment import add_cards
from bidzoo.envs.presidency_v0.position.values import read_cards
from bidzoo.envs.presidency_v0.state import BLIND, CALL, OVER, Rules, State
from bidzoo.envs.presidency_v0.trivia import draw_confidence
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.errors import InputError

_REDEALS = 30


def read_hand(
    state: Array, rules: Array, options: Options, seat: int, player: Mapping[str, Any], sealed: str
) -> None:
    """Needs the auction to be in place. `sealed` is the name of the seat's sealed choice, or empty."""
    game, field = state[0], f"players[{seat}]"
    bid, credit = int(game.now.bids[seat]), credits(game, rules[0], seat)
    cards, known = player.get("cards"), game.past.known[seat].tolist()
    if cards is not None:
        cards = fields.whole(cards, f"{field}.cards", 0, MAX_HAND)

    if player.get("hand") is not None:
        counts = read_cards(player["hand"], f"{field}.hand", options)
        if cards not in (None, sum(counts)):
            raise InputError(f"{field}.cards is {cards}, but its hand holds {sum(counts)}.")
        if any(map(operator.gt, known, counts)):
            raise InputError(f"{field}.history.known names a card that its hand does not hold.")
        game.hand[seat, : len(counts)] = counts
        game.cards[seat] = sum(counts)
        game.cash[seat] = game.hand[seat] @ rules[0].card_value
    else:
        least = _blind_bid(sealed) if game.phase == BLIND else bid - credit
        could_not_open = seat == game.now.initiator and sets.has(game.now.passed, seat) and not bid
        turn_card = cards is None and seat == game.now.initiator and game.phase != OVER
        certain = sum(known)
        if cards is not None and cards < certain:
            raise InputError(f"{field}.cards is {cards}, but its history knows of {certain}.")
        count = max(options.starting_cards, certain) if cards is None else cards
        _deal(state, rules, seat, count - certain, bool(turn_card), int(least), bool(could_not_open))

    if game.now.leader != NOBODY and bid > game.cash[seat] + credit:
        raise InputError(
            f"auction.bids[{seat}] is {millions(bid)}, more than the cash and credits of {field} can cover."
        )


def deal_secrets(states: Array, rules: Array, options: Options, view: Mapping[str, Any]) -> None:
    """Deal, in each of many games that fit a view, what the view does not hold of its players."""
    for seat, player in enumerate(view["players"]):
        if "hand" not in player:
            read_hand(states, rules, options, seat, player, "")
            if states["phase"][0] == CALL:
                _deal_confidence(states, seat)


@compiled("Presidency's dealer", _nrt=False)
def _deal_confidence(states: Array, seat: int) -> None:
    for row in range(len(states)):
        draw_confidence(states[row], seat, 0)


def _blind_bid(name: str) -> int:
    """Anything that is no bid counts as none here, and is refused when it is replayed."""
    try:
        return min(max(int(float(name.removeprefix("bid ")) / STEP), 0), MAX_HAND)
    except (ValueError, OverflowError):
        return 0


@compiled("Presidency's dealer", _nrt=False)
def _deal(
    states: Array, rules: Array, seat: int, count: int, turn_card: bool, least: int, poor: bool
) -> None:
    for row in range(len(states)):
        _deal_one(states[row], rules[0], seat, count, turn_card, least, poor)


@rule
def _deal_one(
    game: State, rules: Rules, seat: int, count: int, turn_card: bool, least: int, poor: bool
) -> None:
    """Deal `count` cards besides the known ones, to be worth `least`: by a few tries, else by trading up."""
    known = game.past.known[seat]
    for card in range(rules.denominations):
        least -= known[card] * rules.card_value[card]
    for attempt in range(_REDEALS):
        deal_hand(game, rules, seat, count, attempt)
        if turn_card:
            draw_turn_card(game, rules)
        if game.cash[seat] >= least:
            break

    top = rules.denominations - 1
    top_drawn = top
    while rules.card_weight[top_drawn] == 0:
        top_drawn -= 1
    for better in (top_drawn, top):
        for card in range(better):
            while game.hand[seat, card] and game.cash[seat] < least:
                add_cards(game, rules, seat, card, -1)
                add_cards(game, rules, seat, better, 1)

    # An initiator who passed without opening holds less than the opening bid, if so few cards can.
    held = game.cards[seat]
    if poor and held * rules.card_value[0] < OPENING_BID:
        deal_hand(game, rules, seat, 0, 0)
        add_cards(game, rules, seat, 0, held)
    for card in range(rules.denominations):
        add_cards(game, rules, seat, card, known[card])
