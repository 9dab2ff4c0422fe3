"""Snapshots and dealt views, beyond what the shipped checks cover."""

import pickle

import pytest

from bidzoo.envs import Batch, Snapshot, make_game

from .playing import refusal, started


def test_a_snapshot_starts_from_a_position_and_pickles(name):
    env = started(name, seed=4)
    snapshot = pickle.loads(pickle.dumps(Snapshot.of(env.game, env.view("player_0"), seed=9)))
    assert snapshot.view(0) == env.view("player_0")
    assert snapshot.child(snapshot.actions()[0]).position()["seed"] == 9
    assert Snapshot.of(env.game, seed=4).position() == env.position()


def test_bad_moves_are_refused():
    snapshot = Snapshot.of(make_game("paper_auction", players=2, tokens=[1, 5], prizes=[1]))
    assert "(bid 2) is illegal for player_0" in refusal(snapshot.child, 2)
    for action in (-1, 6, True, "bid 1"):
        assert "must be an integer from 0 to 5" in refusal(snapshot.child, action)
    end = snapshot.child(1).child(0)
    assert (end.seat, end.actions(), end.result()) == (-1, [], [1, 0])
    assert "The game is over" in refusal(end.child, 0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"snapshots": [None]}, "must be a Snapshot"),
        ({"snapshots": []}, "snapshots must hold 1"),
        ({"view": {"seed": 1}}, "A view holds no seed"),
        ({"view": []}, "position must be a mapping"),
        ({"view": {}, "positions": [{}]}, "only one of"),
    ],
)
def test_bad_starts_are_refused(name, arguments, cause):
    assert cause in refusal(Batch(make_game(name), 1).reset, **arguments)


def test_a_snapshot_under_other_options_is_refused(name):
    batch = Batch(make_game(name, players=2), 1)
    assert "other options" in refusal(batch.reset, snapshots=[Snapshot.of(make_game(name, players=4))])


def test_what_a_partial_view_leaves_out_is_dealt_in_each_game():
    batch = Batch(make_game("paper_auction"), 40)
    batch.reset(seed=0, view={"bag": [1, 2, 3]})
    assert {batch.view(row)["prize"] for row in range(40)} == {1, 2, 3}


def test_chosen_rows_restart_from_seeds_and_positions(name):
    batch, env = Batch(make_game(name, players=3), 3), started(name, seed=8)
    batch.reset(seed=0)
    untouched = batch.position(1)
    batch.restart([0, 2], seeds=[8, 5], positions=[None, env.position()])
    assert [batch.position(row) for row in range(3)] == [env.position(), untouched, env.position()]
