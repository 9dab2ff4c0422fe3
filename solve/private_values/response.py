"""The best response to a table of one agent, and that table's exact figures."""

from dataclasses import dataclass

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.outside.checks import repeatable
from bidzoo.agents.private_values.equilibrium import sure_of
from bidzoo.envs.private_values_v0.options import Options
from bidzoo.solve.private_values.bidders import Bidders
from bidzoo.solve.private_values.histories import Codec, History
from bidzoo.solve.private_values.induction import Induction
from bidzoo.solve.private_values.size import check_size
from bidzoo.solve.workers import OnProgress, part_of
from bidzoo.support.arrays import Array

_DECIMALS = 11  # past these, a difference of two payoffs is rounding


class Responder(Agent):
    """Plays a best response from any seat. After a sale that the agent never allows, it copies it."""

    def __init__(self, agent: Agent, best_bids: dict[History, Array]) -> None:
        super().__init__(agent.game, f"best response to {agent.name}")
        self._agent, self._best_bids, self._codec = agent, best_bids, Codec(agent.game)

    def probabilities(self, observations: Array, masks: Array) -> Array:
        self._check_shapes(observations, masks)
        observations, masks = np.asarray(observations), np.asarray(masks)
        bids = np.full(len(masks), -1)
        for history, rows, values, own_bids in self._codec.read(observations):
            if history in self._best_bids:
                bids[rows] = self._best_bids[history][history.ties(own_bids), values]
        chances, unforeseen = sure_of(bids, masks), bids < 0
        if unforeseen.any():
            chances[unforeseen] = self._agent.probabilities(observations[unforeseen], masks[unforeseen])
        return chances


@dataclass(frozen=True)
class PayoffResponse:
    """A table of copies of one agent, in the game's units. A seat's figure is a mean over the seats."""

    payoff: float
    """What the agent gets."""
    best_response_payoff: float
    """What `responder` gets in its place, which is the most that anyone can."""
    utility_loss: float
    """The difference."""
    by_seat: list[float]
    """The utility loss of each seat. These differ only if the tops do."""
    revenue: float
    efficiency: float
    """The winners' mean values, over the mean of the most that the items could have had."""
    distance: float | None
    """The root mean square distance of all the bids made from the known ones. None if none are known."""
    responder: Responder
    exact: bool = True


def best_response(
    agent: Agent,
    *,
    gap: float | None = None,
    minutes: float | None = None,
    threads: int | None = None,
    on_progress: OnProgress | None = None,
) -> PayoffResponse:
    """As `bidzoo.solve.best_response`. It is exact on one thread, or raises TooLargeError at once."""
    bidders, options = Bidders(repeatable(agent)), agent.game.options
    by_seat = [History(options.top).seen_by(seat).tops for seat in range(options.players)]
    tables = list(dict.fromkeys(by_seat))
    check_size(bidders, tables)
    solved = {
        tops: Induction(bidders, tops, part_of(on_progress, done / len(tables), (done + 1) / len(tables)))
        for done, tops in enumerate(tables)
    }
    part_of(on_progress)(1.0)

    seats = [solved[tops] for tops in by_seat]
    losses = [max(0.0, round(seat.best_payoff - (seat.gained - seat.paid), _DECIMALS)) for seat in seats]
    mean_square = sum(seat.misses for seat in seats) / sum(seat.decisions for seat in seats)
    best_bids = {history: bids for seat in solved.values() for history, bids in seat.best_bids.items()}
    return PayoffResponse(
        payoff=sum(seat.gained - seat.paid for seat in seats) / len(seats),
        best_response_payoff=sum(seat.best_payoff for seat in seats) / len(seats),
        utility_loss=sum(losses) / len(seats),
        by_seat=losses,
        revenue=sum(seat.paid for seat in seats),
        efficiency=min(sum(seat.gained for seat in seats) / _most_value(options), 1.0),
        distance=None if bidders.known is None else mean_square**0.5,
        responder=Responder(bidders.agent, best_bids),
    )


def _most_value(options: Options) -> float:
    """The mean sum of the `items` highest values: for each amount, how many of those reach it."""
    total = 0.0
    for amount in range(1, options.highest_top + 1):
        reaching = np.ones(1)  # the chance of each number of seats
        for top in options.top:
            chance = max(top + 1 - amount, 0) / (top + 1)
            reaching = np.convolve(reaching, [1 - chance, chance])
        total += float(reaching @ np.minimum(np.arange(len(reaching)), options.items))
    return total
