"""Where an agent gives away the most, in words.

Copies of one agent win the fair share each, on average. What a best response wins beyond that is the sum,
over the positions that the copies meet, of how often they meet each times what their bid loses there
against the best one. The losses come from the solver; how often is counted in seeded games.
"""

from dataclasses import dataclass

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.playing import play_seated
from bidzoo.agents.seating import Seating
from bidzoo.envs.engine.sets import listed
from bidzoo.envs.game import Position
from bidzoo.solve.equilibrium.observations import Codec, Positions
from bidzoo.solve.responses.bounds import tighten_at
from bidzoo.solve.responses.limits import LOW
from bidzoo.solve.responses.nodes import Follow
from bidzoo.solve.responses.values import Values
from bidzoo.solve.wording import as_mix, tell_bids, tell_position
from bidzoo.solve.workers import OnProgress
from bidzoo.support.arrays import Array

GAMES = 2_000
COMMONEST = 5_000  # positions that are valued
WORTH_TELLING = 1e-5
SECONDS = 20  # for narrowing bounds along the agent's own lines of play


@dataclass(frozen=True)
class Leak:
    """One position, with the agent as `player_0`. Shares assume best play by that seat from then on."""

    position: Position
    """For `reset(options={"position": ...})`."""
    frequency: float
    """How often a seat meets it in a game among copies of the agent."""
    bids: dict[int, float]
    """The agent's bids there, likeliest first."""
    win_share: float
    """After the agent's bid; at most this, if the best response has only bounds."""
    best_bid: int
    best_win_share: float
    """After the best bid; at least this, if the best response has only bounds."""

    @property
    def cost(self) -> float:
        """Its part of what a best response wins beyond the fair share."""
        return self.frequency * (self.best_win_share - self.win_share)

    def __str__(self) -> str:
        return (
            f"{tell_position(self.position)} It {tell_bids(self.bids)}, which leaves it {self.win_share:.1%} "
            f"of the wins; bidding {self.best_bid} would leave it {self.best_win_share:.1%}. "
            f"This comes up in {self.frequency:.1%} of its games."
        )


def find_leaks(values: Values, count: int, on_progress: OnProgress) -> list[Leak]:
    codec = values.numbering.codec
    observations, masks, frequencies = _positions_met(values.agent)
    if values.columns > 1:  # bounds are close only where the responder goes, and the agent goes elsewhere
        tighten_at(values, codec.read(observations, masks), frequencies, SECONDS, on_progress)
    observations, masks, frequencies = observations[:COMMONEST], masks[:COMMONEST], frequencies[:COMMONEST]
    positions, chances = codec.read(observations, masks), values.agent.probabilities(observations, masks)
    worth = values.bid_values(positions, Follow.EVERY_BID)
    played, best = (worth[:, -1] * chances).sum(axis=1), worth[:, LOW].max(axis=1)
    costs = frequencies * (best - played)
    return [
        Leak(
            position=_as_json(codec, positions, row),
            frequency=float(frequencies[row]),
            bids=as_mix(chances[row]),
            win_share=float(played[row]),
            best_bid=int(worth[row, LOW].argmax()),
            best_win_share=float(best[row]),
        )
        for row in np.argsort(-costs, kind="stable")[:count].tolist()
        if costs[row] > WORTH_TELLING
    ]


def _positions_met(agent: Agent) -> tuple[Array, Array, Array]:
    """The observations and masks in games among copies of `agent`, commonest first, and how common."""
    met: list[tuple[Array, Array]] = []
    with Seating(agent.game, [agent], np.zeros((GAMES, agent.game.players))) as seating:
        play_seated(seating, np.arange(GAMES), listener=lambda ply, *_: met.append(ply.seen()))
    observations, masks = (np.concatenate(part) for part in zip(*met, strict=True))
    _, rows, counts = np.unique(observations, axis=0, return_index=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return observations[rows[order]], masks[rows[order]], counts[order] / (GAMES * agent.game.players)


def _as_json(codec: Codec, positions: Positions, row: int) -> Position:
    holdings = zip(positions.tokens[row].tolist(), positions.points[row].tolist(), strict=True)
    position: Position = {
        "prize": int(positions.prize[row]),
        "bag": codec.bag_of(positions, row),
        "players": [{"tokens": tokens, "points": points} for tokens, points in holdings],
    }
    if rebids := int(positions.rebids[row]):
        position["tie"] = {"seats": listed(positions.bidders[row]), "rebids": rebids}
    return position
