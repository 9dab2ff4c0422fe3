"""What the table remembers of each seat under `history=True`: payments, known cards, and its last pass."""

from bidzoo.envs.engine.jit import rule
from bidzoo.envs.engine.records import NOBODY, NOTHING
from bidzoo.envs.presidency_v0.state import MAX_DENOMINATIONS, Rules, State

MOST_PAID = 10**9  # the total stops here, short of overflow


@rule
def forget(game: State, seat: int) -> None:
    game.past.paid[seat] = 0
    game.past.dropped_turn[seat] = NOTHING
    for card in range(MAX_DENOMINATIONS):
        game.past.known[seat, card] = 0


@rule
def note_payment(game: State, rules: Rules) -> None:
    """Cards that a seat is paid are known, until it pays cards of the same value."""
    past, payer, payee = game.past, game.now.payer, game.now.payee
    for card in range(rules.denominations):
        count = game.now.paid[card]
        past.paid[payer] = min(past.paid[payer] + count * rules.card_value[card], MOST_PAID)
        past.known[payer, card] = max(past.known[payer, card] - count, 0)
        if payee != NOBODY:
            past.known[payee, card] += count


@rule
def note_pass(game: State, seat: int, bid: int, credits: int) -> None:
    game.past.dropped_turn[seat] = game.turn
    game.past.dropped_state[seat] = game.now.state
    game.past.dropped_bid[seat] = bid
    game.past.dropped_credits[seat] = credits
