"""Deals the rivals' hands in the light of what they have spent, last paid and now bid."""

from collections.abc import Sequence

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.search import Dealer
from bidzoo.agents.search.dealer import MOST_DEALS, draws
from bidzoo.envs import Position
from bidzoo.envs.engine import sets
from bidzoo.envs.engine.chance import SEED_RANGE, draw_weighted, key, shuffle
from bidzoo.envs.engine.jit import compiled, rule
from bidzoo.envs.engine.records import NOBODY
from bidzoo.envs.presidency_v0.bidding import OPENING_BID, credits
from bidzoo.envs.presidency_v0.campaign import deal_hand
from bidzoo.envs.presidency_v0.payment import add_cards, smallest_cover
from bidzoo.envs.presidency_v0.state import (
    CALL,
    OPENING_CARD,
    PASS,
    STATE_ORDER,
    Rules,
    State,
)
from bidzoo.envs.presidency_v0.trivia import draw_confidence
from bidzoo.support.arrays import Array

_HANDS = 40  # that are weighed for each rival
_UNLIKE_THE_MODEL = 0.02  # the weight of a hand with which `rivals` would have passed
_DRAWS_A_TURN = 1.3  # with the consolation cards
_LARGE_FIRST = 0.4  # a card is spent at a rate that grows with this power of its value
_STRIDES = (
    np.sqrt([5.0, 2, 3, 7, 11, 13]) % 1
)  # their multiples spread evenly, for each seat and between seats


class HandDealer(Dealer):
    """A rival's moves depend on its own hand alone, so each rival's hands are weighed by themselves."""

    def __init__(self, views: Sequence[Position], seats: Sequence[int], rivals: Agent, seed: int) -> None:
        super().__init__(views, seats, rivals, seed)
        game, count = self.game, len(views)
        self.pool = self.roots.take(np.repeat(np.arange(count), _HANDS))
        """(views × hands,): games that differ in the rivals' hands."""
        self.pool["seed"] = draws(
            np.repeat(self.seeds, _HANDS), MOST_DEALS + np.tile(np.arange(_HANDS), count)
        )
        weights = self._weigh_bids(_deal_hands(self.pool, game.rules))
        cash = self.pool["cash"][:, : game.players].reshape(count, _HANDS, -1)
        self.by_cash = cash.argsort(axis=1, kind="stable")
        """(views, hands, seats): places among a view's hands, the poorest first."""
        totals = np.take_along_axis(weights.reshape(cash.shape), self.by_cash, axis=1).cumsum(axis=1)
        self.cumulative = totals / totals[:, -1:]
        """(views, hands, seats): the chance of that hand or a poorer one."""

    def _weigh_bids(self, weights: Array) -> Array:
        """Each hand counts as far as `rivals` would have stayed in with it up to the seat's highest bid."""
        bidding = _are_bidding(self.pool, self.game.players) & (weights > 0)
        rows, seats = np.divmod(np.flatnonzero(bidding), self.game.players)
        earlier = self.pool.take(rows)
        _take_back_bids(earlier, seats)
        if len(rows):
            weights[rows, seats] *= _UNLIKE_THE_MODEL + 1 - self.chances(earlier, seats)[:, PASS]
        return weights

    def deal_unknowns(self, rows: Array, numbers: Array, seeds: Array) -> Array:
        players = self.game.players
        starts = self.seeds[rows, None] / SEED_RANGE * np.arange(1, players + 1)
        quantiles = (starts[:, None] + numbers[:, None] * _STRIDES[:players]) % 1
        ranks = (self.cumulative[rows, None] <= quantiles[:, :, None]).sum(axis=2)
        hands = np.take_along_axis(self.by_cash[rows], ranks, axis=1) + rows[:, None, None] * _HANDS
        states = self.roots.take(np.repeat(rows, len(numbers)))
        states["seed"] = seeds.ravel()
        _deal_games(states, self.game.rules, self.pool, hands.reshape(-1, players))
        return states


def _are_bidding(states: Array, players: int) -> Array:
    """States × seats: the rivals who have bid in this auction, and may bid again."""
    now, seats = states["now"], np.arange(players)
    still_in = (now["passed"][:, None] >> seats) & 1 == 0
    bidding: Array = (now["bids"][:, :players] > 0) & still_in & (seats != states["seat"][:, None])
    return bidding


@compiled("Presidency's search")
def _deal_hands(pool: Array, rules: Array) -> Array:
    """Returns each hand's weight, games × seats. A view's first game keeps its hands, which surely fit."""
    weights, odds = np.ones((len(pool), rules[0].players)), np.empty(rules[0].denominations, np.int64)
    for first in range(0, len(pool), _HANDS):
        for seat in range(rules[0].players):
            if seat != pool[first].seat:
                _odds_of_cards(pool[first], rules[0], seat, odds)
                weights[first, seat] = 1e-6
                for row in range(first + 1, first + _HANDS):
                    _deal_hand(pool[row], rules[0], seat, odds)
                    weights[row, seat] = _fits_the_bids(pool[row], rules[0], seat) and _fits_its_payment(
                        pool[row], rules[0], seat
                    )
    return weights


@rule
def _odds_of_cards(game: State, rules: Rules, seat: int, odds: Array) -> None:
    """Debts are paid with the fewest cards, so the more a seat has spent, the smaller those that are left."""
    drawn = rules.starting_cards + _DRAWS_A_TURN * game.turn / rules.players
    kept, total, mean = min((game.cards[seat] + 0.5) / (drawn + 0.5), 1.0), 0.0, 0.0
    for card in range(rules.denominations):
        total += rules.card_weight[card]
        mean += rules.card_weight[card] * float(rules.card_value[card]) ** _LARGE_FIRST
    for card in range(rules.denominations):
        rate = float(rules.card_value[card]) ** _LARGE_FIRST * total / mean
        odds[card] = np.ceil(1e9 * rules.card_weight[card] / total * kept**rate)


@rule
def _deal_hand(game: State, rules: Rules, seat: int, odds: Array) -> None:
    """The cards that it is known to have been paid, and others by `odds`."""
    count = game.cards[seat]
    deal_hand(game, rules, seat, 0, 0)
    for card in range(rules.denominations):
        paid = game.last.paid[card] if game.last.payee == seat else 0
        add_cards(
            game, rules, seat, card, min(max(game.past.known[seat, card], paid), count - game.cards[seat])
        )
    for number in range(count - game.cards[seat]):
        add_cards(game, rules, seat, draw_weighted(game.seed, key(OPENING_CARD, number, seat), odds), 1)


@rule
def _fits_the_bids(game: State, rules: Rules, seat: int) -> bool:
    power, bid = game.cash[seat] + credits(game, rules, seat), game.now.bids[seat]
    if seat == game.now.initiator and sets.has(game.now.passed, seat) and not bid:
        return bool(power < OPENING_BID)
    return bool(power >= bid)


@rule
def _fits_its_payment(game: State, rules: Rules, seat: int) -> bool:
    """A seat that overpaid in the last turn had no way to pay less. The initiator has drawn a card since."""
    last = game.last
    if last.payer != seat or last.winner != seat or game.now.initiator == seat:
        return True
    debt, paid = last.bids[seat] - last.credits, 0
    for card in range(rules.denominations):
        paid += last.paid[card] * rules.card_value[card]
    if not 0 < debt < paid:
        return True
    for card in range(rules.denominations):
        add_cards(game, rules, seat, card, last.paid[card])
    least = smallest_cover(game.hand[seat], rules, debt)
    for card in range(rules.denominations):
        add_cards(game, rules, seat, card, -last.paid[card])
    return bool(least == paid)


@compiled("Presidency's search")
def _take_back_bids(states: Array, seats: Array) -> None:
    """Go back to where each seat's highest bid was the lowest that it could make: a view tells no more."""
    for row in range(len(states)):
        now, seat = states[row].now, seats[row]
        standing, now.leader = now.bids[seat] - 1, NOBODY
        for other in range(len(now.bids)):
            now.bids[other] = min(now.bids[other], standing - 1) if standing > OPENING_BID else 0
        if standing >= OPENING_BID:
            now.leader = states[row].seat
            now.bids[now.leader] = standing


@compiled("Presidency's search")
def _deal_games(states: Array, rules: Array, pool: Array, hands: Array) -> None:
    """`hands` is games × seats: the game of `pool` that each seat's hand comes from."""
    for row in range(len(states)):
        game = states[row]
        shuffle(game.seed, STATE_ORDER, game.order, rules[0].board_size)
        for seat in range(rules[0].players):
            if seat != game.seat:
                source = pool[hands[row, seat]]
                for card in range(rules[0].denominations):
                    add_cards(game, rules[0], seat, card, source.hand[seat, card] - game.hand[seat, card])
                if game.phase == CALL:
                    draw_confidence(game, seat, 0)
