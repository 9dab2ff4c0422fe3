"""Cash cards: drawing them, and paying with them when no change is given."""

import numpy as np

from bidzoo.envs.engine import sets
from bidzoo.envs.engine.chance import draw_weighted
from bidzoo.envs.engine.jit import allocating_rule, rule
from bidzoo.envs.engine.records import NOBODY
from bidzoo.envs.engine.telling import tell, tell_list
from bidzoo.envs.presidency_v0 import history, told
from bidzoo.envs.presidency_v0.state import Rules, State
from bidzoo.support.arrays import Array

_UNREACHABLE = 1_000_000
_BITS = 63  # totals below this fit in the bits of an int64


@rule
def add_cards(game: State, rules: Rules, seat: int, card: int, count: int) -> None:
    game.hand[seat, card] += count
    game.cards[seat] += count
    game.cash[seat] += count * rules.card_value[card]


@rule
def draw_card(game: State, rules: Rules, seat: int, name: int) -> int:
    card = draw_weighted(game.seed, name, rules.card_weight[: rules.denominations])
    add_cards(game, rules, seat, card, 1)
    return card


@rule
def pay(game: State, rules: Rules, payer: int, payee: int, debt: int) -> None:
    """Hand over cards that cover the debt, or every card if they cannot. The bank is NOBODY."""
    game.now.payer, game.now.payee = payer, payee
    if debt > 0:
        choose_cards(game.hand[payer], rules, min(debt, game.cash[payer]), game.now.paid)
        held = game.cash[payer]
        for card in range(rules.denominations):
            add_cards(game, rules, payer, card, -game.now.paid[card])
            if payee != NOBODY:
                add_cards(game, rules, payee, card, game.now.paid[card])
        if game.now.winner != NOBODY:  # or it is a challenger's penalty
            game.revenue += held - game.cash[payer]
        if rules.history:
            history.note_payment(game, rules)
    tell(rules, told.PAYMENT, payer, payee, game.now.winner == NOBODY, max(debt, 0))
    tell_list(rules, game.now.paid, rules.denominations)


@rule
def choose_cards(hand: Array, rules: Rules, debt: int, chosen: Array) -> None:
    """The smallest total that covers the debt, then the fewest cards, then the largest cards."""
    total = smallest_cover(hand, rules, debt)
    if rules.cards_divide:  # then a card always does better than smaller ones that add up to it
        for card in range(rules.denominations - 1, -1, -1):
            chosen[card] = min(hand[card], total // rules.card_value[card])
            total -= chosen[card] * rules.card_value[card]
    else:
        _choose_by_table(hand, rules, total, chosen)


@allocating_rule
def _choose_by_table(hand: Array, rules: Rules, total: int, chosen: Array) -> None:
    fewest = _fewest_cards(hand, rules, total)
    for card in range(rules.denominations - 1, -1, -1):
        value = rules.card_value[card]
        count = min(hand[card], total // value)
        while count + fewest[card, total - count * value] != fewest[card + 1, total]:
            count -= 1
        chosen[card] = count
        total -= count * value


@rule
def smallest_cover(hand: Array, rules: Rules, debt: int) -> int:
    """What a hand that is worth at least `debt` really pays for it."""
    if rules.cards_divide:
        return _smallest_dividing_cover(hand, rules, debt)
    if debt + rules.card_value[rules.denominations - 1] > _BITS:
        return _smallest_large_cover(hand, rules, debt)
    totals = 1  # the set of totals that some of the cards make
    for card in range(rules.denominations):
        for _ in range(min(hand[card], debt)):
            totals |= (totals & sets.first(debt)) << int(rules.card_value[card])
    return sets.lowest(totals & ~sets.first(debt))


@rule
def _smallest_dividing_cover(hand: Array, rules: Rules, debt: int) -> int:
    """Pay the largest cards that stay short of the debt. The smallest card left over then covers it."""
    paid, cover = 0, 0
    for card in range(rules.denominations - 1, -1, -1):
        value, room = int(rules.card_value[card]), max(debt - 1 - paid, 0)
        fitting = np.int64(np.uint32(room) // np.uint32(value))  # quicker in 32 bits, which hold any debt
        count = min(int(hand[card]), int(fitting))
        paid += count * value
        cover = paid + value if count < hand[card] else cover
    return cover


@allocating_rule
def _smallest_large_cover(hand: Array, rules: Rules, debt: int) -> int:
    fewest = _fewest_cards(hand, rules, debt + rules.card_value[rules.denominations - 1])
    while fewest[rules.denominations, debt] == _UNREACHABLE:
        debt += 1
    return debt


@allocating_rule
def _fewest_cards(hand: Array, rules: Rules, most: int) -> Array:
    """`[k, total]` is the fewest cards of the `k` lowest denominations that make exactly `total`."""
    fewest = np.full((rules.denominations + 1, most + 1), _UNREACHABLE, np.int32)
    fewest[0, 0] = 0
    for card in range(rules.denominations):
        value, with_it = rules.card_value[card], fewest[card + 1]
        for total in range(most + 1):
            with_it[total] = fewest[card, total]
        # Bundles of 1, 2, 4, ... cards, each taken or not, make every count in few passes.
        left, bundle = min(hand[card], most // value), 1
        while left:
            for total in range(most, bundle * value - 1, -1):
                with_it[total] = min(with_it[total], with_it[total - bundle * value] + bundle)
            left -= bundle
            bundle = min(2 * bundle, left)
    return fewest
