"""The course of a Presidency turn: pick, ask, the calls if a challenge is open, then the bids."""

from bidzoo.envs.engine import sets
from bidzoo.envs.engine.asking import ask
from bidzoo.envs.engine.chance import key
from bidzoo.envs.engine.jit import rule
from bidzoo.envs.engine.telling import tell
from bidzoo.envs.presidency_v0 import told
from bidzoo.envs.presidency_v0.bidding import (
    ask_next_bidder,
    award,
    legal_bids,
    open_auction,
    sell_row,
    sell_state,
    take_bid,
)
from bidzoo.envs.presidency_v0.campaign import end_turn
from bidzoo.envs.presidency_v0.holdings import gain
from bidzoo.envs.presidency_v0.payment import draw_card
from bidzoo.envs.presidency_v0.state import (
    ASK,
    BID,
    CALL,
    CHALLENGE,
    CONSOLATION_CARD,
    DEBATE,
    FIRST_PICK,
    PASS,
    PICK,
    QUESTION_COUNT,
    Rules,
    State,
)
from bidzoo.envs.presidency_v0.trivia import difficulty, hear_challenge, hold_debate, open_calls, put_question
from bidzoo.support.arrays import Array


@rule
def legal(game: State, rules: Rules, seat: int, mask: Array) -> None:
    if game.phase == PICK:
        for offer in range(game.offer_count):
            mask[FIRST_PICK + offer] = 1
    elif game.phase == ASK:
        for question in range(QUESTION_COUNT):
            mask[rules.first_ask + question] = game.now.event != DEBATE or difficulty(question) == 1
    elif game.phase == CALL:
        mask[PASS] = mask[CHALLENGE] = 1
    else:
        legal_bids(game, rules, seat, mask)


@rule
def apply(game: State, rules: Rules) -> None:
    if not _turn_goes_on(game, rules):
        end_turn(game, rules)


@rule
def _turn_goes_on(game: State, rules: Rules) -> bool:
    action = game.choice[game.seat]
    if game.phase == PICK:
        put_up(game, game.offers[action - FIRST_PICK])
        tell(rules, told.PICK, game.now.initiator, game.now.state)
        return True
    if game.phase == ASK:
        game.now.question = action - rules.first_ask
        return _debate(game, rules) if game.now.event == DEBATE else _quiz(game, rules)
    if game.phase == CALL:
        return open_auction(game, rules) if hear_challenge(game, rules) else _cancel(game, rules)
    if game.phase == BID:
        take_bid(game, rules)
        if ask_next_bidder(game, rules):
            return True
        sell_state(game, rules)
    else:
        sell_row(game, rules)
    return False


@rule
def put_up(game: State, state: int) -> None:
    game.now.state = state
    game.now.lot = sets.only(state)
    game.phase = ASK
    ask(game, game.now.initiator)


@rule
def _quiz(game: State, rules: Rules) -> bool:
    """A right answer opens the bidding. A wrong one may be challenged, unless the question is binary."""
    if put_question(game, rules):
        return open_auction(game, rules)
    if game.now.binary:
        return _cancel(game, rules)
    open_calls(game, rules)
    return True


@rule
def _cancel(game: State, rules: Rules) -> bool:
    """There is no auction, and the initiator draws one cash card."""
    seat = game.now.initiator
    tell(rules, told.UNSOLD, game.now.lot, True)
    card = draw_card(game, rules, seat, key(CONSOLATION_CARD, game.turn))
    tell(rules, told.DRAW, seat, True, game.cards[seat], card)
    return False


@rule
def _debate(game: State, rules: Rules) -> bool:
    """The winner takes the state for free."""
    gain(game, rules, award(game, rules, hold_debate(game, rules)), game.now.state)
    return False
