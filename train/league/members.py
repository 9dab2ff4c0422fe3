"""Who sits at each table: the learner, opponents, past snapshots and an exploiter."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.heuristics.base import Heuristic
from bidzoo.agents.onnx_agent import OnnxAgent
from bidzoo.envs import Game
from bidzoo.support.arrays import Array
from bidzoo.train.league.settings import Settings

# A seat holds a member of the league: one of these two, an opponent or a snapshot.
LEARNER, EXPLOITER, FIRST_OPPONENT = range(3)
SELF_TABLE, OPPONENT_TABLE, SNAPSHOT_TABLE, MIXED_TABLE, EXPLOITER_TABLE = range(5)
EXPLOITERS_OWN, ITSELF = "exploiter's own", "itself"  # in a record, beside the opponents' names
# The learner's record against a member fades over about so many games, and by this much a step.
_MEMORY, _FADING = 4000, 0.999
_LEAST_WEIGHT = 0.08  # even a member that always loses is met now and then
_SAVED = ("seating", "rival", "noise", "earned", "totals", "games")


class League:
    def __init__(
        self, game: Game[Any], settings: Settings, opponents: Sequence[Agent], rng: np.random.Generator
    ) -> None:
        self.game, self.settings, self.rng = game, settings, rng
        self.opponents = list(opponents)
        self.snapshots: list[OnnxAgent] = []
        self.first_snapshot = FIRST_OPPONENT + len(opponents)
        self.size = self.first_snapshot + settings.snapshots
        self.seating = np.zeros((settings.tables, game.players), np.int64)
        """Tables × seats: the member in each."""
        self.rival = np.zeros(settings.tables, np.int64)
        """(tables,): the member whose record a table counts toward; LEARNER at self and mixed tables."""
        parameters = max([0, *(len(agent.parameters) for agent in opponents if isinstance(agent, Heuristic))])
        self.noise = np.zeros((*self.seating.shape, parameters), np.float32)
        """Tables × seats × parameters: how far a heuristic in that seat is from its tuned self."""
        self.earned = np.zeros(self.seating.shape)
        """Tables × seats: the rewards so far in this game."""
        self.totals, self.games = np.zeros(self.size), np.zeros(self.size)
        """(members,): fading sums of the learner's payoffs against each, and of the games.

        EXPLOITER has the exploiter's own payoffs.
        """
        self._parent: tuple[League, int] | None = None
        self.seat(np.arange(settings.tables))

    def draw_guest(self) -> int:
        """An opponent or a snapshot, as often as tables have them."""
        of_opponents, of_snapshots = self.settings.opponent_tables, self.settings.snapshot_tables
        if self.snapshots and self.rng.random() * (of_opponents + of_snapshots) > of_opponents:
            return int(self._draw(self.first_snapshot + np.arange(len(self.snapshots)), 1)[0])
        return int(self._draw(np.arange(FIRST_OPPONENT, self.first_snapshot), 1)[0])

    def branch(self, game: Game[Any], guest: Agent, member: int, tables: int) -> "League":
        """A league under other rules, in which `guest` alone stands for `member`. Results count here too."""
        share = min(self.settings.opponent_tables + self.settings.snapshot_tables, 1)
        changes = {"tables": tables, "opponent_tables": share, "snapshot_tables": 0}
        branch = League(game, self.settings.model_copy(update=changes), [guest], self.rng)
        branch._parent = self, member
        return branch

    def payoffs(self) -> Array:
        """(members,): a learner's seat's recent payoff against each. It starts at the fair share, or at 0."""
        payoffs: Array = (self.totals + 0.01 * self.game.result_kind.zero) / (self.games + 0.01)
        return payoffs

    def record_by_name(self) -> dict[str, float]:
        """The recent payoffs of the learner against each opponent that it has met, and of the exploiter."""
        names = {member: agent.name for member, agent in enumerate(self.opponents, FIRST_OPPONENT)}
        names[EXPLOITER] = EXPLOITERS_OWN
        if self.game.result_kind.fair is None:  # otherwise it is known beforehand
            names[LEARNER] = ITSELF
        payoffs = self.payoffs()
        return {name: float(payoffs[member]) for member, name in names.items() if self.games[member]}

    def seat(self, tables: Array) -> None:
        """Draw new players for these tables."""
        count, players = len(tables), self.game.players
        shares = np.array(self.settings.table_shares)
        kinds = self.rng.choice(len(shares), count, p=shares / shares.sum())
        opponents = np.arange(FIRST_OPPONENT, self.first_snapshot)
        snapshots = self.first_snapshot + np.arange(len(self.snapshots))
        rival = np.full(count, LEARNER)
        counts = np.bincount(kinds, minlength=len(shares)).tolist()
        rival[kinds == OPPONENT_TABLE] = self._draw(opponents, counts[OPPONENT_TABLE])
        if self.snapshots:
            rival[kinds == SNAPSHOT_TABLE] = self._draw(snapshots, counts[SNAPSHOT_TABLE])
        seating = np.repeat(rival[:, None], players, axis=1)
        mixed = kinds == MIXED_TABLE
        seating[mixed] = self._draw(np.r_[LEARNER, opponents, snapshots], (counts[MIXED_TABLE], players))
        exploited = kinds == EXPLOITER_TABLE
        seating[np.arange(count), self.rng.integers(players, size=count)] = np.where(
            exploited, EXPLOITER, LEARNER
        )
        self.seating[tables], self.rival[tables] = seating, np.where(exploited, EXPLOITER, rival)
        # Some tables meet the heuristics nearly as tuned, and others meet wild variants.
        spread = self.rng.exponential(self.settings.opponent_noise, (count, 1, 1))
        # At half of them the rivals are alike.
        noise = self.rng.standard_normal((count, *self.noise.shape[1:]))
        alike = self.rng.random((count, 1, 1)) < 0.5
        self.noise[tables] = spread * np.where(alike, noise[:, :1], noise)

    def probabilities(
        self, member: int, observations: Array, masks: Array, tables: Array, seats: Array
    ) -> Array:
        """For a member that does not learn."""
        agent = [*self.opponents, *self.snapshots][member - FIRST_OPPONENT]
        if isinstance(agent, Heuristic):
            return agent.varied_probabilities(observations, masks, self.noise[tables, seats])
        return agent.probabilities(observations, masks)

    def incentives(self, tables: Array, rewards: Array) -> Array:
        """What each seat learns from. Against an exploiter, the learner's seats partly pool their rewards."""
        if not self.settings.team_spirit:
            return rewards
        lone = self.seating[tables] == EXPLOITER
        pooled = (rewards * ~lone).sum(axis=1, keepdims=True) / (self.game.players - 1)
        mates = lone.any(axis=1, keepdims=True) & ~lone
        incentives: Array = rewards + np.float32(self.settings.team_spirit) * mates * (pooled - rewards)
        return incentives

    def record(self, tables: Array, rewards: Array, done: Array) -> None:
        """Note one step's rewards at these tables, and seat new players where the game is over."""
        self.earned[tables] += rewards
        if not len(ended := tables[done]):
            return
        rivals, payoffs = self.rival[ended], self.game.result_kind.from_rewards(self.earned[ended].round(5))
        own = self.seating[ended] == np.where(rivals == EXPLOITER, EXPLOITER, LEARNER)[:, None]
        counted = (rivals != LEARNER) | own.all(axis=1)  # a mixed table counts toward nobody
        self._tally(rivals[counted], ((payoffs * own).sum(axis=1) / own.sum(axis=1))[counted])
        self.earned[ended] = 0
        self.seat(ended)

    def _tally(self, rivals: Array, payoffs: Array) -> None:
        if self._parent:
            league, member = self._parent
            # As at a table of its size: a fair share stays fair, and a win stays a win.
            here, there = self.game.result_kind, league.game.result_kind
            converted = there.zero + there.unit * (payoffs - here.zero) / here.unit
            league._tally(np.where(rivals == FIRST_OPPONENT, member, rivals), converted)
        games, totals = np.bincount(rivals, minlength=self.size), np.bincount(rivals, payoffs, self.size)
        memory = _MEMORY / (_MEMORY + games) * _FADING
        self.totals, self.games = self.totals * memory + totals, self.games * memory + games

    def admit(self, snapshot: bytes) -> None:
        """Add a snapshot. If there is no room, it replaces the one that the learner beats most."""
        agent = OnnxAgent(self.game, "snapshot", snapshot)
        if len(self.snapshots) < self.settings.snapshots:
            self.snapshots.append(agent)
        else:
            weakest = int(self.payoffs()[self.first_snapshot :].argmax())
            self.snapshots[weakest] = agent
            self.totals[self.first_snapshot + weakest] = self.games[self.first_snapshot + weakest] = 0

    def state(self) -> dict[str, Any]:
        snapshots = [np.frombuffer(agent.content, np.uint8) for agent in self.snapshots]
        return {name: getattr(self, name) for name in _SAVED} | {"snapshots": snapshots}

    def restore(self, state: dict[str, Any]) -> None:
        for name in _SAVED:
            getattr(self, name)[:] = state[name]
        self.snapshots = [
            OnnxAgent(self.game, "snapshot", content.tobytes()) for content in state["snapshots"]
        ]

    def _draw(self, members: Array, shape: int | tuple[int, int]) -> Array:
        """More often those that the learner loses to."""
        if not len(members):
            return members
        kind = self.game.result_kind
        weights = ((kind.high - self.payoffs()[members]) / (kind.high - kind.low)) ** 2 + _LEAST_WEIGHT
        drawn: Array = self.rng.choice(members, shape, p=weights / weights.sum())
        return drawn
