"""An equilibrium of one round of bids, given what each of its outcomes is worth to each seat.

Each seat's safest bid is tried first. With two players that is always a saddle point (docs/solving.md
has the argument). Where it fails, the method is predictive regret matching with restarts. That need not
converge beyond two players, so every candidate is measured and the one that leaves least to gain is kept.
"""

from typing import NamedTuple

import numpy as np

from bidzoo.envs.engine.jit import rule
from bidzoo.envs.engine.sets import has
from bidzoo.solve.equilibrium.rounds import Floats, count_prices, fill_bid_values, fill_chances
from bidzoo.solve.equilibrium.stages import Ints

EQUAL = 1e-11
FIRST_RUN = 64  # iterations before the first restart; each run is longer than the last


class Effort(NamedTuple):
    """A round is solved once no bidder can gain `tolerance`, and is given up after `iterations`."""

    tolerance: float
    iterations: int


class Round(NamedTuple):
    """A round to solve, and working space for it. Arrays of mixes are (seats, bids)."""

    payoffs: Floats
    tokens: Ints
    twins: Ints  # for each seat, the first seat that is placed exactly like it and so must bid like it
    best: Floats  # the answer
    trial: Floats
    current: Floats
    average: Floats
    regrets: Floats
    chances: Floats
    worth: Floats
    worst: Floats

    @classmethod
    def blank(cls, seats: int, bids: int) -> "Round":
        return cls(
            payoffs=np.zeros((seats, 1 << seats, bids)),
            tokens=np.zeros(seats, np.int64),
            twins=np.zeros(seats, np.int64),
            best=np.zeros((seats, bids)),
            trial=np.zeros((seats, bids)),
            current=np.zeros((seats, bids)),
            average=np.zeros((seats, bids)),
            regrets=np.zeros((seats, bids)),
            chances=np.zeros((1 << seats, bids)),
            worth=np.zeros(bids),
            worst=np.zeros(bids),
        )


@rule
def solve_round(game: Round, bidders: int, guessed: bool, effort: Effort | None) -> bool:
    """Put an equilibrium in `game.best`, and return False if it is only the nearest that was found.

    If `guessed`, what `game.best` holds is tried first. A seat to which no outcome matters bids 0.
    With no `effort`, which suits two players, the safest bids are the answer and Numba compiles no more.
    """
    keen = _keen_bidders(game, bidders)
    if effort is None:
        _try_safest(game, bidders, keen)
        copy_mixes(game.best, game.trial)
        return True
    gain = np.inf
    for attempt in range(0 if guessed else 1, 2):
        if attempt == 0:
            copy_mixes(game.trial, game.best)
        else:
            _try_safest(game, bidders, keen)
        gain = _keep_if_better(game, bidders, keen, gain)
        if gain <= EQUAL:
            break
    run, left = FIRST_RUN, effort.iterations
    while gain > effort.tolerance and left > 0:
        gain = _match_regrets(game, bidders, keen, gain, effort.tolerance, min(run, left), run > FIRST_RUN)
        left -= run
        run += run // 4
    return gain <= effort.tolerance


@rule
def _keen_bidders(game: Round, bidders: int) -> int:
    """The bidders to whom the outcome makes a difference."""
    keen = 0
    for seat in range(len(game.tokens)):
        for buyer in range(len(game.tokens)):
            if has(bidders, seat) and has(bidders, buyer) and not has(keen, seat):
                for price in range(game.tokens[buyer] + 1):
                    if abs(game.payoffs[seat, 1 << buyer, price] - game.payoffs[seat, 1 << seat, 0]) > EQUAL:
                        keen |= 1 << seat
                        break
    return keen


@rule
def _spread(game: Round, keen: int, at_random: bool) -> None:
    """Have the keen seats in `game.current` make every bid, evenly or not, and the others bid 0."""
    game.current[:] = 0.0
    for seat in range(len(game.tokens)):
        for bid in range(game.tokens[seat] + 1 if has(keen, seat) else 1):
            if game.twins[seat] != seat:
                game.current[seat, bid] = game.current[game.twins[seat], bid]
            else:
                game.current[seat, bid] = np.random.random() ** 8 + EQUAL if at_random else 1.0
    for seat in range(len(game.tokens)):
        _normalise(game.current[seat])


@rule
def _try_safest(game: Round, bidders: int, keen: int) -> None:
    """Put in `game.trial` the bids with the best worst case; of those, the best against random bids."""
    _spread(game, keen, False)
    game.trial[:] = 0.0
    for seat in range(len(game.tokens)):
        safest = 0
        if has(keen, seat):
            _appraise(game, game.current, bidders, seat)
            _fill_worst(game, bidders, seat)
            for bid in range(game.tokens[seat] + 1):
                safer = game.worst[bid] - game.worst[safest]
                if safer > EQUAL or (safer > -EQUAL and game.worth[bid] > game.worth[safest] + EQUAL):
                    safest = bid
        game.trial[seat, safest] = 1.0


@rule
def _fill_worst(game: Round, bidders: int, seat: int) -> None:
    """Write each bid's worst outcome among those that `game.chances` makes possible."""
    me, outbid = 1 << seat, np.inf
    for price in range(count_prices(game.tokens, bidders) - 1, -1, -1):
        worst = min(outbid, game.payoffs[seat, me, price]) if price else outbid
        top = bidders & ~me
        while top:
            if game.chances[top, price] > 0.0:
                worst = min(worst, game.payoffs[seat, top | me, price])
                outbid = min(outbid, game.payoffs[seat, top, price])
            top = (top - 1) & bidders & ~me
        game.worst[price] = worst


@rule
def _match_regrets(
    game: Round, bidders: int, keen: int, gain: float, tolerance: float, iterations: int, restart: bool
) -> float:
    """One run, from even mixes or, on a restart, from random ones."""
    seats = len(game.tokens)
    _spread(game, keen, restart)
    game.average[:] = 0.0
    game.regrets[:] = 0.0
    check = 1
    for iteration in range(1, iterations + 1):
        for seat in range(seats):
            if has(keen, seat) and game.twins[seat] == seat:
                _update(game, bidders, seat, float(iteration) ** 2)
        if iteration in (check, iterations):
            check += 1 + check // 2
            for candidate in range(3):
                copy_mixes(game.trial, game.average if candidate == 2 else game.current)
                for seat in range(seats):
                    if has(keen, seat):
                        _trim(game.trial[seat], 1.0 if candidate == 0 else tolerance)
                gain = _keep_if_better(game, bidders, keen, gain)
                if gain <= tolerance:
                    return gain
    return gain


@rule
def _update(game: Round, bidders: int, seat: int, weight: float) -> None:
    expected = _appraise(game, game.current, bidders, seat)
    bids, total = game.tokens[seat] + 1, 0.0
    for bid in range(bids):
        regret = game.worth[bid] - expected
        game.regrets[seat, bid] = max(game.regrets[seat, bid] + regret, 0.0)
        game.worth[bid] = max(game.regrets[seat, bid] + regret, 0.0)  # predict the same regret again
        total += game.worth[bid]
    for twin in range(seat, len(game.tokens)):
        if game.twins[twin] == seat:
            for bid in range(bids):
                if total > EQUAL:
                    game.current[twin, bid] = game.worth[bid] * (1.0 / total)
                game.average[twin, bid] += weight * game.current[twin, bid]


@rule
def _appraise(game: Round, mixes: Floats, bidders: int, seat: int) -> float:
    """Write each bid's worth to `seat` in `game.worth`, and return the worth of its own mix."""
    rivals, prices = bidders & ~(1 << seat), count_prices(game.tokens, bidders)
    fill_chances(game.chances, mixes, rivals, prices)
    fill_bid_values(game.worth, game.payoffs, seat, game.chances, seat, rivals, prices)
    expected = 0.0
    for bid in range(game.tokens[seat] + 1):
        expected += mixes[seat, bid] * game.worth[bid]
    return expected


@rule
def _keep_if_better(game: Round, bidders: int, keen: int, gain_to_beat: float) -> float:
    """Make `game.trial` the answer if it leaves less to gain. Returns what the answer leaves."""
    gain = 0.0
    for seat in range(len(game.tokens)):
        if not has(keen, seat):
            game.trial[seat] = 0.0
            game.trial[seat, 0] = 1.0
    for seat in range(len(game.tokens)):
        if has(keen, seat) and game.twins[seat] == seat:
            expected = _appraise(game, game.trial, bidders, seat)
            for bid in range(game.tokens[seat] + 1):
                gain = max(gain, game.worth[bid] - expected)
            if gain >= gain_to_beat:
                return gain_to_beat
    copy_mixes(game.best, game.trial)
    return gain


@rule
def _trim(mix: Floats, share: float) -> None:
    """Drop the bids whose weight is less than `share` of the greatest. A share of 1 leaves one bid."""
    favourite = 0
    for bid in range(len(mix)):
        if mix[bid] > mix[favourite] + EQUAL:
            favourite = bid
    for bid in range(len(mix)):
        if bid != favourite and (share == 1.0 or mix[bid] < share * mix[favourite]):
            mix[bid] = 0.0
    _normalise(mix)


@rule
def _normalise(mix: Floats) -> None:
    total = 0.0
    for bid in range(len(mix)):
        total += mix[bid]
    for bid in range(len(mix)):
        mix[bid] *= 1.0 / total


@rule
def copy_mixes(target: Floats, source: Floats) -> None:
    for seat in range(source.shape[0]):
        for bid in range(source.shape[1]):
            target[seat, bid] = source[seat, bid]
