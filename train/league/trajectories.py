"""A rollout buffer that keeps one trajectory a seat."""

from collections.abc import Iterator

import numpy as np
import torch
from sb3_contrib.common.maskable.buffers import MaskableRolloutBufferSamples

from bidzoo.envs.engine.jit import compiled
from bidzoo.support.arrays import Array
from bidzoo.train.league.networks.policy import NEAR_CERTAIN

OPEN, ENDED = -1, -2
_OF_AN_OPEN_DECISION = ("features", "masks", "actions", "log_probs", "rewards", "sure")


class Trajectories:
    """Decisions in the order made, each linked to the next one of the same seat in the same game.

    A seat collects rewards between its decisions, so the losers get their last reward too. Its latest
    decision is open: the outcome is not known yet, so it waits for the next rollout.
    """

    def __init__(
        self, tables: int, seats: int, horizon: int, features: int, actions: int, rng: np.random.Generator
    ) -> None:
        room = tables * (horizon + seats)
        self.rng = rng
        self.size = 0
        self.latest = np.full((tables, seats), OPEN)
        """Tables × seats: the row of each seat's open decision."""
        self.features = np.zeros((room, features), np.float32)
        self.masks = np.zeros((room, actions), np.int8)
        self.actions = np.zeros(room, np.int64)
        self.log_probs = np.zeros(room, np.float32)
        self.sure = np.zeros(room, np.bool_)
        """(room,): whether some action was near certain, be it the one taken or not."""
        self.rewards = np.zeros(room, np.float32)
        self.following = np.zeros(room, np.int64)
        """(room,): the row of the seat's next decision, or OPEN or ENDED."""
        self.places = np.zeros(room, np.int64)
        """(room,): where in `latest`, flattened, a decision of this rollout was made."""
        self.rows = np.zeros(0, np.int64)
        """(closed decisions,): those to learn from. The next three have one entry for each."""
        self.values = self.advantages = self.returns = np.zeros(0, np.float32)

    def extend(self, tables: Array, seats: Array) -> slice:
        """Rows for a new decision by each of these seats, which the caller fills."""
        rows = np.arange(self.size, self.size + len(tables))
        before = self.latest[tables, seats]
        self.following[before[before != OPEN]] = rows[before != OPEN]
        self.latest[tables, seats] = rows
        added = slice(self.size, self.size + len(tables))
        self.following[added], self.rewards[added] = OPEN, 0
        self.places[added] = tables * self.latest.shape[1] + seats
        self.size = added.stop
        return added

    def pay(self, tables: Array, rewards: Array, done: Array) -> None:
        """`rewards` is tables × seats."""
        latest = self.latest[tables, : rewards.shape[1]]
        self.rewards[latest[latest != OPEN]] += rewards[latest != OPEN]
        last = latest[done]
        self.following[last[last != OPEN]] = ENDED
        self.latest[tables[done]] = OPEN

    def finish(self, values: Array, gae_lambda: float) -> None:
        """Work out advantages, given the critic's value of every row. Nothing is discounted."""
        self.rows = np.flatnonzero(self.following[: self.size] != OPEN)
        self.advantages = _advantages(self.rewards, values, self.following, gae_lambda)[self.rows]
        self.values = values[self.rows]
        self.returns = self.values + self.advantages

    def compare_within_deals(self, tables_per_deal: int) -> None:
        """Take from each advantage the mean of the same decision's at the other tables with that deal.

        Their players drew their actions independently, so this takes out the luck of the deal and adds no
        bias. The rollout must hold one whole game at each table.
        """
        seats = self.latest.shape[1]
        tables, seat = np.divmod(self.places[self.rows], seats)
        nth = _numbers(self.following[: self.size])[self.rows]
        groups = nth * self.latest.size + tables // tables_per_deal * seats + seat
        others = np.bincount(groups)[groups] - 1
        baseline = (np.bincount(groups, self.advantages)[groups] - self.advantages) / np.maximum(others, 1)
        self.advantages = (self.advantages - baseline).astype(np.float32)

    def thin_out(self, share: float) -> None:
        """Leave out this share of the near-certain decisions, whose gradients are nearly 0.

        The rare departures from a near-certain action all stay, since the actor learns from them. The critic
        would then meet them too often, so their errors count only as much as the decisions that are left.
        """
        usual = self.sure[self.rows] & (self.log_probs[self.rows] >= np.log(NEAR_CERTAIN))
        kept = ~usual | (self.rng.random(len(self.rows)) >= share)
        if np.count_nonzero(kept) > 1:
            self.returns = self.returns - np.float32(share) * self.advantages * (
                self.sure[self.rows] & ~usual
            )
            self.rows, self.values = self.rows[kept], self.values[kept]
            self.advantages, self.returns = self.advantages[kept], self.returns[kept]

    def get(self, batch_size: int) -> Iterator[MaskableRolloutBufferSamples]:
        """Shuffled minibatches of nearly equal size, as `MaskablePPO.train` asks for them."""
        order = self.rng.permutation(len(self.rows))
        for chosen in np.array_split(order, max(round(len(order) / batch_size), 1)):
            rows = self.rows[chosen]
            parts = (
                self.features.take(rows, axis=0),
                self.actions[rows],
                self.values[chosen],
                self.log_probs[rows],
                self.advantages[chosen],
                self.returns[chosen],
                self.masks.take(rows, axis=0),
            )
            yield MaskableRolloutBufferSamples(*map(torch.from_numpy, parts))

    def keep_open(self) -> None:
        """Forget every decision that has been learned from."""
        waiting = self.latest != OPEN
        self.restore(
            {name: getattr(self, name)[self.latest[waiting]] for name in _OF_AN_OPEN_DECISION}
            | {"waiting": waiting}
        )

    def forget(self, tables: slice = slice(None)) -> None:
        """Between rollouts, drop the open decisions at these tables."""
        self.latest[tables] = OPEN
        self.keep_open()

    def state(self) -> dict[str, Array]:
        """Between rollouts."""
        return {name: getattr(self, name)[: self.size] for name in _OF_AN_OPEN_DECISION} | {
            "waiting": self.latest != OPEN
        }

    def restore(self, state: dict[str, Array]) -> None:
        self.size = len(state["actions"])
        for name in _OF_AN_OPEN_DECISION:
            getattr(self, name)[: self.size] = state[name]
        self.following[: self.size] = OPEN
        self.latest[:] = OPEN
        self.latest[state["waiting"]] = np.arange(self.size)


@compiled("the trainer")
def _numbers(following: Array) -> Array:
    """For each decision, how many the same seat made before it."""
    numbers = np.zeros(len(following), np.int64)
    for row, later in enumerate(following):
        if later >= 0:
            numbers[later] = numbers[row] + 1
    return numbers


@compiled("the trainer")
def _advantages(rewards: Array, values: Array, following: Array, gae_lambda: float) -> Array:
    advantages = np.zeros(len(values), np.float32)
    for row in range(len(values) - 1, -1, -1):
        later = following[row]
        if later != OPEN:
            future = 0.0 if later == ENDED else values[later] + gae_lambda * advantages[later]
            advantages[row] = rewards[row] + future - values[row]
    return advantages
