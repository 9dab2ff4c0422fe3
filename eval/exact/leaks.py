"""Where an agent gives away the most, in words.

Copies of one agent win the fair share each, on average. What a best response wins beyond that is the sum,
over the positions that the copies meet, of how often they meet each times what their bid loses there
against the best one. The losses come from the solver; how often is counted in seeded games.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.equilibrium.observations import Codec, Positions
from bidzoo.envs.engine.records import Array
from bidzoo.envs.engine.sets import has, listed
from bidzoo.eval.exact.limits import LOW
from bidzoo.eval.exact.values import Values
from bidzoo.eval.match import play

GAMES = 2_000
COMMONEST = 5_000  # positions that are valued
WORTH_TELLING = 1e-5
BIDS_TOLD = 3


@dataclass(frozen=True)
class Leak:
    """One position, with the agent as `player_0`. Shares assume best play by that seat from then on."""

    position: dict[str, object]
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
    situation: str

    @property
    def cost(self) -> float:
        """Its part of what a best response wins beyond the fair share."""
        return self.frequency * (self.best_win_share - self.win_share)

    def __str__(self) -> str:
        return (
            f"{self.situation} It {_tell_bids(self.bids)}, which leaves it {self.win_share:.1%} of the wins; "
            f"bidding {self.best_bid} would leave it {self.best_win_share:.1%}. "
            f"This comes up in {self.frequency:.1%} of its games."
        )


class _Witness(Agent):
    """Plays like another agent, and keeps what it was shown."""

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent.game, agent.name)
        self.agent = agent
        self.shown: list[tuple[Array, Array]] = []

    def probabilities(self, observations: Array, masks: Array) -> Array:
        self.shown.append((observations, masks))
        return self.agent.probabilities(observations, masks)


def find_leaks(values: Values, count: int) -> list[Leak]:
    if not count:
        return []
    observations, masks, frequencies = _commonest_positions(values.agent)
    positions = values.atlas.codec.read(observations, masks)
    worth, chances = (
        values.bid_values(positions, prune=False),
        values.agent.probabilities(observations, masks),
    )
    played, best = (worth[:, -1] * chances).sum(axis=1), worth[:, LOW].max(axis=1)
    costs = frequencies * (best - played)
    return [
        Leak(
            position=_as_json(values.atlas.codec, positions, row),
            frequency=float(frequencies[row]),
            bids={bid: float(chances[row, bid]) for bid in _likeliest_first(chances[row])},
            win_share=float(played[row]),
            best_bid=int(worth[row, LOW].argmax()),
            best_win_share=float(best[row]),
            situation=_tell_situation(values.atlas.codec, positions, row),
        )
        for row in np.argsort(-costs, kind="stable")[:count].tolist()
        if costs[row] > WORTH_TELLING
    ]


def _commonest_positions(agent: Agent) -> tuple[Array, Array, Array]:
    witness, seats = _Witness(agent), agent.game.players
    play(agent.game, [witness], np.zeros((GAMES, seats), np.int64), np.arange(GAMES))
    observations, masks = (np.concatenate(part) for part in zip(*witness.shown, strict=True))
    _, rows, counts = np.unique(observations, axis=0, return_index=True, return_counts=True)
    kept = np.argsort(-counts, kind="stable")[:COMMONEST]
    return observations[rows[kept]], masks[rows[kept]], counts[kept] / (GAMES * seats)


def _likeliest_first(chances: Array) -> list[int]:
    return [bid for bid in np.argsort(-chances, kind="stable").tolist() if chances[bid] > 0]


def _as_json(codec: Codec, positions: Positions, row: int) -> dict[str, object]:
    holdings = list(zip(positions.tokens[row].tolist(), positions.points[row].tolist(), strict=True))
    position: dict[str, object] = {
        "prize": int(positions.prize[row]),
        "bag": codec.bag_of(positions, row),
        "players": [{"tokens": tokens, "points": points} for tokens, points in holdings],
    }
    if rebids := int(positions.rebids[row]):
        position["tie"] = {"seats": listed(positions.bidders[row]), "rebids": rebids}
    return position


def _tell_situation(codec: Codec, positions: Positions, row: int) -> str:
    prize, bag, rebids = positions.prize[row], codec.bag_of(positions, row), positions.rebids[row]
    up = f"Prize {prize} is up" + (f", with {_join(bag, 'and')} to come" if bag else ", the last")
    tie = f", in rebid {rebids}" if rebids else ""
    own, *rivals = (
        f"{_counted(tokens, 'token')} and {_counted(points, 'point')}"
        + ("" if has(positions.bidders[row], seat) else " (out of the tie)")
        for seat, (tokens, points) in enumerate(
            zip(positions.tokens[row], positions.points[row], strict=True)
        )
    )
    if set(rivals) == {own}:
        return f"{up}{tie}. Everyone has {own}."
    return f"{up}{tie}. It has {own}, against {', and '.join(rivals)}."


def _tell_bids(bids: dict[int, float]) -> str:
    likeliest = list(bids.items())[:BIDS_TOLD]
    if likeliest[0][1] >= 0.995:
        return f"bids {likeliest[0][0]}"
    if sum(chance for _, chance in likeliest) < 0.5:
        return f"scatters its bids around {sum(bid * chance for bid, chance in bids.items()):.0f}"
    return "bids " + _join([f"{bid} ({chance:.0%})" for bid, chance in likeliest if chance >= 0.005], "or")


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _join(parts: Sequence[object], conjunction: str) -> str:
    *others, last = map(str, parts)
    return f"{', '.join(others)} {conjunction} {last}" if others else last
