import numpy as np
import pytest

from bidzoo.train.league.trajectories import Trajectories

TABLE = np.array([0])


@pytest.fixture
def kept():
    return Trajectories(tables=1, seats=3, horizon=8, features=1, actions=2, rng=np.random.default_rng(0))


def decide(kept, *seats):
    for seat in seats:
        rows = kept.extend(TABLE, np.array([seat]))
        kept.features[rows] = seat


def test_each_seat_has_its_own_trajectory_and_the_losers_get_their_last_reward(kept):
    decide(kept, 0, 1, 2, 0, 1)
    kept.pay(TABLE, np.array([[-0.5, 1, -0.5]]), np.array([True]))
    decide(kept, 0)  # in the next game
    kept.finish(np.zeros(6, np.float32), gae_lambda=1)
    assert kept.returns.tolist() == [-0.5, 1, -0.5, -0.5, 1]


def test_advantages_look_ahead_to_the_same_seat(kept):
    decide(kept, 0, 1, 0, 1, 0)
    kept.pay(TABLE, np.array([[1, -1, 0]]), np.array([True]))
    kept.finish(np.array([0.1, 0, 0.3, -0.4, 0.8], np.float32), gae_lambda=0.5)
    assert kept.advantages == pytest.approx([0.2 + 0.25 + 0.05, -0.4 - 0.3, 0.5 + 0.1, -0.6, 0.2])


def test_an_open_decision_waits_for_the_next_rollout_with_its_rewards(kept):
    decide(kept, 2, 2)
    kept.pay(TABLE, np.array([[0, 0, 0.25]]), np.array([False]))
    kept.finish(np.array([0, 0.5], np.float32), gae_lambda=1)
    assert kept.returns.tolist() == [0.5]
    kept.keep_open()
    kept.pay(TABLE, np.array([[0, 0, 0.5]]), np.array([True]))
    kept.finish(np.zeros(1, np.float32), gae_lambda=1)
    (batch,) = kept.get(64)
    assert (batch.observations.tolist(), batch.returns.tolist()) == ([[2]], [0.75])


def test_thinning_leaves_the_critic_its_true_value():
    count, rng = 100_000, np.random.default_rng(0)
    kept = Trajectories(tables=count, seats=1, horizon=1, features=1, actions=2, rng=rng)
    tables, blunder = np.arange(count), rng.random(count) < 0.04
    rows = kept.extend(tables, np.zeros(count, np.int64))
    kept.log_probs[rows], kept.sure[rows] = np.log(np.where(blunder, 0.04, 0.96)), True
    kept.pay(tables, 1.0 - blunder[:, None], np.ones(count, np.bool_))
    value = 0.0
    for _ in range(20):  # a critic that fits each rollout's targets
        kept.finish(np.full(count, value, np.float32), gae_lambda=1)
        kept.thin_out(0.85)
        value = kept.returns.mean()
    assert len(kept.rows) < count / 5
    assert value == pytest.approx(0.96, abs=0.005)


def test_a_decision_is_judged_against_the_same_one_at_the_other_tables_of_its_deal():
    kept = Trajectories(tables=4, seats=2, horizon=3, features=1, actions=2, rng=np.random.default_rng(0))
    for tables, seat in (([0, 1, 2, 3], 0), ([0, 1, 2, 3], 1), ([0, 2], 0)):
        kept.extend(np.array(tables), np.full(len(tables), seat))
    kept.pay(np.arange(4), np.array([[1, 0], [2, 6], [6, 0], [5, 7]]), np.ones(4, np.bool_))
    kept.finish(np.zeros(10, np.float32), gae_lambda=1)
    kept.compare_within_deals(3)
    assert kept.advantages.tolist() == [-3, -1.5, 4.5, 5, -3, 6, -3, 7, -5, 5]
    assert kept.returns.tolist() == [1, 2, 6, 5, 0, 6, 0, 7, 1, 6]
