"""Finds the pairs whose result is far from what both sides' other games predict, as a thrown match is."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from bidzoo.eval.leaderboard.rating import strengths
from bidzoo.support.arrays import Array

LEAST_GAP, LEAST_MISS = 0.1, 2
"""Between the share and a predicted one, as shares and in log-odds. It must be three standard errors too."""
LEAST_DEVIATIONS = 7
"""Of the ratings' usual miss for the two sides. Beyond that, it is no excuse that imitations do the same."""
_MANY_ENTRANTS = 30
_LEAST_SPREAD = 0.3  # in log-odds
_MOST_SUSPECTS = 80


class Surprise(NamedTuple):
    entrant: int
    rival: int
    share: float
    """The entrant's, of the games between the two, alone or as the table. A half is even."""
    expected: float


def surprises(
    pairings: Array, shares: Array, players: int, imitated: Callable[[int, int], float], series: int = 1
) -> list[Surprise]:
    """The greatest first. The arguments are as for `rate`, and a column of `shares` is `series` deals.

    `imitated` gives a second opinion on one entrant's share against another, where the ratings are far off.
    """
    useful = (pairings[:, 0] != pairings[:, 1]) & np.isfinite(shares).any(axis=1)
    pairings, shares = pairings[useful], shares[useful]
    if not len(pairings):
        return []
    count, (alone, table) = int(pairings.max()) + 1, pairings.T
    wins, games = np.zeros((count, count)), np.zeros((count, count))
    wins[alone, table] = players * series * np.nansum(shares, axis=1)
    games[alone, table] = players * series * np.isfinite(shares).sum(axis=1)
    met = games + games.T
    observed = (wins + (games - wins).T + 1) / (met + 2)

    def expected_from(some: Array) -> Array:
        logs = strengths(count, pairings[some], shares[some], players)
        lone = games / (1 + (players - 1) * np.exp(logs - logs[:, None]))
        return np.where(met > 0, (lone + (games - lone).T + 1) / (met + 2), np.nan)

    unmarked = np.ones(len(pairings), np.bool_)  # a thrown pairing must not make the others look odd
    usual = expected_from(unmarked)
    suspicion = np.where(observed - usual > LEAST_GAP / 2, _odds(observed) - _odds(usual), 0)
    # Imitations fall short of a clean sweep, and the more pairs there are, the further some of them do.
    found, blur = [], LEAST_GAP * min(1 + count / _MANY_ENTRANTS, 2)
    for place in np.argsort(-suspicion, axis=None, kind="stable")[:_MOST_SUSPECTS].tolist():
        one, other = divmod(place, count)
        if suspicion[one, other] <= 0:
            break
        rest = unmarked & (np.isin(pairings, (one, other)).sum(axis=1) < 2)
        expected = expected_from(rest)
        misses = _odds(observed) - _odds(expected)
        elsewhere = np.delete(misses[[one, other]], [one, other], axis=1)
        if np.isfinite(elsewhere).sum(axis=1).min() < 2:
            continue
        elsewhere = elsewhere[np.isfinite(elsewhere)]
        spread = np.sqrt(elsewhere @ elsewhere / (len(elsewhere) - 2) + _LEAST_SPREAD**2)
        result = observed[one, other], met[one, other]
        if _is_far_above(*result, expected[one, other], LEAST_GAP) and (
            misses[one, other] > LEAST_DEVIATIONS * spread
            or _is_far_above(*result, imitated(one, other), blur)
        ):
            share = (wins + (games - wins).T)[one, other] / met[one, other]
            found.append(Surprise(one, other, float(share), float(expected[one, other])))
            unmarked = rest
    return found


def _is_far_above(share: float, games: float, predicted: float, gap: float) -> bool:
    error, odds = math.sqrt(predicted * (1 - predicted) / games), _odds(np.array([share, predicted]))
    return bool(share - predicted > max(gap, 3 * error) and odds[0] - odds[1] > LEAST_MISS)


def _odds(shares: Array) -> Array:
    """Log-odds, in which losing everything stands out from losing most, but not without bound."""
    odds: Array = logit(0.01 + 0.98 * shares)
    return odds
