"""Plackett-Luce ratings from who won, with intervals from a bootstrap over deals.

Each seat has its entrant's strength, and wins with probability strength ÷ the table's total.
"""

import math
from typing import NamedTuple

import choix
import numpy as np
from scipy.sparse import csgraph

from bidzoo.support.arrays import Array
from bidzoo.support.intervals import student

CENTRE = 1000
POINTS = 400 / math.log(10)  # as in Elo: ten times the strength is 400 points
RESAMPLES = 1000
_MAX_STEPS = 500


class Ratings(NamedTuple):
    """NaN for an entrant that no chain of games links to the others."""

    rating: Array
    reach: Array
    """Half the width of the 95% interval."""
    above: Array
    """`above[a, b]`: the 95% interval of a's lead over b lies above 0."""


def rate(
    count: int,
    pairings: Array,
    shares: Array,
    players: int,
    anchors: Array,
    resamples: int = RESAMPLES,
    guests: Array | None = None,
) -> Ratings:
    """Ratings whose mean over `anchors` is 1,000.

    Args:
        count: The number of entrants.
        pairings: Rows of (the entrant in one seat, the rival in the others).
        shares: Pairings × deals: the entrant's mean share of the win, or NaN if it was not played.
        players: Seats at a table.
        anchors: One flag an entrant. If no rated entrant has it, all count.
        resamples: Of the deals.
        guests: One flag an entrant. These are rated against the others, whose ratings they do not move.
    """
    ratings = Ratings(np.full(count, np.nan), np.full(count, np.nan), np.zeros((count, count), np.bool_))
    played = ~np.isnan(shares)
    useful = played.any(axis=1) & (pairings[:, 0] != pairings[:, 1])
    visits = np.zeros_like(useful) if guests is None else useful & guests[pairings].any(axis=1)
    visits &= (useful & ~visits).any()  # with no other games, theirs are all that there is to go by
    useful &= ~visits
    linked = _largest_group(count, pairings[useful])
    useful &= linked[pairings[:, 0]]
    visits &= linked[pairings].any(axis=1)
    if not useful.any():
        if count == 1 and played.any():  # copies of one entrant, and nobody else
            ratings.rating[0], ratings.reach[0] = CENTRE, 0
        return ratings
    dealt = played[useful].any(axis=0)
    model = _Model(linked.cumsum()[pairings[useful]] - 1, shares[useful][:, dealt], players)
    visitors = _Guests(pairings[visits], shares[visits][:, dealt], players, linked)
    anchors = anchors[linked] if anchors[linked].any() else np.ones(model.count, np.bool_)

    deals, rng = int(dealt.sum()), np.random.default_rng(0)
    best = model.fit(np.ones(deals), 1 / players, np.zeros(model.count), tolerance=1e-9)
    fits, guests_rng = [visitors.added_to(best, np.ones(deals), 1 / players)], np.random.default_rng(1)
    for _ in range(resamples):
        # The made-up games vary too, or a short run of wins would look like certainty.
        made_up = rng.beta(1, players - 1, len(model.pairings))
        weights = np.bincount(rng.integers(deals, size=deals), minlength=deals)
        logs = model.fit(weights, made_up, best)
        fits.append(visitors.added_to(logs, weights, guests_rng.beta(1, players - 1, visits.sum())))
    centres = np.array(fits)[:, np.flatnonzero(linked)[anchors]].mean(axis=1, keepdims=True)
    linked = np.isfinite(fits[0])
    centred = (fits - centres)[:, linked]
    best, samples = centred[0], centred[1:]

    # With few deals a bootstrap is too sure of itself; Student's t and Bessel's factor make up for that.
    freedom = max(deals - 1, 1)
    widening = student(freedom) * math.sqrt(deals / freedom)
    covariance = np.cov(samples.T)
    variance = covariance.diagonal()
    lead_error = np.sqrt(np.maximum(variance[:, None] + variance - 2 * covariance, 0))
    ratings.rating[linked] = CENTRE + POINTS * best
    ratings.reach[linked] = POINTS * widening * np.sqrt(variance)
    ratings.above[np.ix_(linked, linked)] = (best[:, None] - best > widening * lead_error) & (deals > 1)
    return ratings


def strengths(count: int, pairings: Array, shares: Array, players: int) -> Array:
    """The logs of those behind `rate`, without intervals. Each pairing is of two entrants, and has games."""
    logs, linked = np.full(count, np.nan), _largest_group(count, pairings)
    if (useful := linked[pairings[:, 0]]).any():
        model = _Model(linked.cumsum()[pairings[useful]] - 1, shares[useful], players)
        logs[linked] = model.fit(np.ones(shares.shape[1]), 1 / players, np.zeros(model.count))
    return logs


def surely_above(shares: Array, games: int) -> Array:
    """As `Ratings.above`, by the mean of each row. A column is a deal: the mean of `games` games, or NaN."""
    above = np.zeros((len(shares), len(shares)), np.bool_)
    for row, own in zip(above, shares, strict=True):
        leads = np.ma.masked_invalid(own - shares)
        deals = leads.count(axis=1)
        # The deviation of one more deal is added, or a few that end alike would look like certainty.
        variance = (leads.var(axis=1) * deals + 0.25 / games) / np.maximum(deals - 1, 1)
        reach = student(np.maximum(deals - 1, 1)) * np.sqrt(variance / np.maximum(deals, 1))
        row[:] = (leads.mean(axis=1) > reach).filled(False) & (deals > 1)
    return above


class _Model:
    def __init__(self, pairings: Array, shares: Array, players: int) -> None:
        self.pairings, self.rivals, self.count = pairings, players - 1, int(pairings.max()) + 1
        self.wins, self.games = players * np.nan_to_num(shares), players * (1.0 - np.isnan(shares))

    def fit(self, weights: Array, made_up: Array | float, start: Array, tolerance: float = 1e-4) -> Array:
        """Log strengths, by iterative Luce spectral ranking (Maystre and Grossglauser, 2015).

        Each pairing gets one more game, of which the entrant wins `made_up`. That keeps the unbeaten finite.
        """
        entrant, rival = self.pairings.T
        wins = self.wins @ weights + made_up
        losses = self.games @ weights + 1 - wins
        logs = start
        for _ in range(_MAX_STEPS):
            strengths = np.exp(logs)
            table = strengths[entrant] + self.rivals * strengths[rival]
            # choix.ilsr_top1 builds this same chain, but from a list that would hold every single game.
            flow = np.zeros((self.count, self.count))
            flow[entrant, rival] += self.rivals * wins / table
            flow[rival, entrant] += losses / table
            before, logs = logs, choix.lsr_pairwise_dense(flow)
            if np.abs(logs - before).max() < tolerance:
                break
        return logs


class _Guests:
    """Pairings between one of the `rated` and a guest."""

    def __init__(self, pairings: Array, shares: Array, players: int, rated: Array) -> None:
        self.model = _Model(pairings, shares, players) if len(pairings) else None
        self.rated = rated

    def added_to(self, logs: Array, weights: Array, made_up: Array | float) -> Array:
        """Everyone's log strength, or NaN. A guest's is the one at which it would win as often as it did."""
        everyone = np.full(len(self.rated), np.nan)
        everyone[self.rated] = logs
        if self.model is None:
            return everyone
        entrant, rival = self.model.pairings.T
        guest, sign = np.where(self.rated[entrant], rival, entrant), np.where(self.rated[entrant], -1, 1)
        wins, games = self.model.wins @ weights + made_up, self.model.games @ weights + 1
        everyone[guest], present = logs.mean(), np.unique(guest)
        for _ in range(_MAX_STEPS):  # Newton's method, in steps of at most 1
            chance = 1 / (1 + self.model.rivals * np.exp(everyone[rival] - everyone[entrant]))
            surplus = np.bincount(guest, sign * (wins - games * chance))[present]
            step = surplus / np.bincount(guest, games * chance * (1 - chance))[present]
            everyone[present] += step.clip(-1, 1)
            if np.abs(step).max() < 1e-6:
                break
        return everyone


def _largest_group(count: int, pairings: Array) -> Array:
    met = np.zeros((count, count), np.bool_)
    met[pairings[:, 0], pairings[:, 1]] = True
    groups = csgraph.connected_components(met, directed=False)[1]
    largest: Array = groups == np.bincount(groups, minlength=1).argmax()
    return largest
