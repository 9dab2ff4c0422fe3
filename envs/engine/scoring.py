"""From a game's standings or payoffs to its result and its rewards."""

from collections.abc import Callable
from typing import Any, NamedTuple

from bidzoo.envs.engine import sets
from bidzoo.envs.engine.records import NOBODY, CommonRules, CommonState
from bidzoo.support.arrays import Array

Standing = Callable[[Any, Any, int], tuple[int, int]]
Payoff = Callable[[Any, Any, int], float]
Decorator = Callable[[Callable[..., None]], Callable[..., None]]


class Scoring(NamedTuple):
    """Rules that take the state and the compiled options first, and a vector by seat last."""

    settle: Callable[..., None]
    """Write a finished game's payoffs."""
    pay_result: Callable[..., None]
    """Write the rewards that its end brings."""
    pay_leads: Callable[..., None]
    """For `reward="score"`: add each seat's lead, times a sign."""


def by_standing(standing: Standing, own_rule: Decorator) -> Scoring:
    """A game that is won. A seat's payoff is its share of the win, and the rewards sum to 0."""

    @own_rule
    def share_win(game: CommonState, rules: CommonRules, shares: Array) -> None:
        winners = 0
        if game.offender != NOBODY:
            winners = sets.first(rules.players) & ~sets.only(game.offender)
        else:
            best = standing(game, rules, 0)
            for seat in range(rules.players):
                place = standing(game, rules, seat)
                if place > best:
                    best, winners = place, 0
                if place == best:
                    winners |= sets.only(seat)
        for seat in range(rules.players):
            shares[seat] = sets.has(winners, seat) / sets.size(winners)

    @own_rule
    def pay_win(game: CommonState, rules: CommonRules, rewards: Array) -> None:
        if game.offender != NOBODY:
            for seat in range(rules.players):
                rewards[seat] = -1.0 if seat == game.offender else 1 / (rules.players - 1)
        elif not rules.pays_score:
            share_win(game, rules, rewards)
            for seat in range(rules.players):
                rewards[seat] = (rules.players * rewards[seat] - 1) / (rules.players - 1)

    @own_rule
    def pay_leads(game: CommonState, rules: CommonRules, sign: int, rewards: Array) -> None:
        """A lead is over the mean of the others, times `players` − 1 to keep it whole."""
        total = 0
        for seat in range(rules.players):
            total += standing(game, rules, seat)[0]
        for seat in range(rules.players):
            rewards[seat] += sign * (rules.players * standing(game, rules, seat)[0] - total)

    return Scoring(share_win, pay_win, pay_leads)


def by_payoff(payoff: Payoff, own_rule: Decorator) -> Scoring:
    """A game that pays each seat its own payoff. The reward is that, as a share of the stake."""

    @own_rule
    def settle(game: CommonState, rules: CommonRules, payoffs: Array) -> None:
        for seat in range(rules.players):
            payoffs[seat] = -rules.stake if seat == game.offender else payoff(game, rules, seat)

    @own_rule
    def pay_payoffs(game: CommonState, rules: CommonRules, rewards: Array) -> None:
        settle(game, rules, rewards)
        for seat in range(rules.players):
            rewards[seat] /= rules.stake

    @own_rule
    def pay_no_leads(game: CommonState, rules: CommonRules, sign: int, rewards: Array) -> None:
        """Nobody leads such a game."""

    return Scoring(settle, pay_payoffs, pay_no_leads)
