"""Solving, and the agent that plays the result."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bidzoo.agents import load
from bidzoo.envs import InputError, make_game, paper_auction_v0
from bidzoo.eval.benchmark import measure
from bidzoo.solve import TooLargeError, best_response, solve, solving
from bidzoo.solve.equilibrium.stage_game import Effort
from bidzoo.solve.responses import response
from bidzoo.solve.strategy import optimal

THREE = {"players": 3, "tokens": 6, "prizes": (1, 2, 3, 4)}
FEEBLE = Effort(tolerance=1e-4, iterations=0)


@settings(max_examples=40)
@given(
    tokens=st.tuples(st.integers(0, 14), st.integers(0, 14)),
    prizes=st.lists(st.integers(1, 6), min_size=1, max_size=5),
    max_rebids=st.integers(0, 4),
)
def test_the_safest_bids_are_an_equilibrium_of_any_two_player_game(tokens, prizes, max_rebids):
    game = make_game("paper_auction", players=2, tokens=tokens, prizes=prizes, max_rebids=max_rebids)
    assert best_response(optimal(game)).by_seat == pytest.approx(solve(game).win_share, abs=1e-6)


def test_three_players_are_certified_whatever_the_threads(auction):
    alone, together = (solve(auction(**THREE), threads=threads) for threads in (1, 3))
    assert (alone.exact, alone.shortfall) == (False, None)
    assert 1 / 3 - 1e-6 < alone.best_response_win_share < 1 / 3 + 1e-3
    assert all(map(np.array_equal, alone.agent.table, together.agent.table))


def test_a_poor_attempt_is_followed_by_a_harder_one(auction, monkeypatch, tmp_path):
    monkeypatch.setattr(solving, "EFFORTS", (FEEBLE, *solving.EFFORTS))
    solution = solve(auction(**THREE), out=tmp_path / "best.npz")
    assert solution.shortfall is None
    assert best_response(load(tmp_path / "best.npz", "paper_auction", **THREE)).win_share < 1 / 3 + 1e-3


def test_out_of_time_it_keeps_what_is_certified_and_says_why(auction, monkeypatch, tmp_path):
    monkeypatch.setattr(solving, "EFFORTS", (FEEBLE, *solving.EFFORTS))
    monkeypatch.setattr(solving, "monotonic", itertools.count(step=3600).__next__)
    solution = solve(auction(**THREE), out=tmp_path / "best.npz")
    assert f"did not converge in {solution.unsolved:,} of" in solution.shortfall
    assert "time ran out" in solution.shortfall
    saved = best_response(load(tmp_path / "best.npz", "paper_auction", **THREE))
    assert saved.win_share == pytest.approx(solution.best_response_win_share, abs=2e-6)
    assert saved.win_share > 1 / 3 + 1e-3


def test_a_solution_too_large_to_certify_says_so(auction, monkeypatch):
    monkeypatch.setattr(response, "MAX_BOUNDS_WORK", 0)
    solution = solve(auction(**THREE))
    assert solution.best_response_win_share is None
    assert solution.shortfall.startswith("There is no certificate")


def test_history_changes_nothing(auction):
    plain, with_history = solve(auction(**THREE)), solve(auction(**THREE, history=True))
    assert with_history.best_response_win_share == pytest.approx(plain.best_response_win_share, abs=1e-6)
    games = (solution.agent.game for solution in (plain, with_history))
    rivals = [load("random", game.name, **game.options.as_json()) for game in games]
    results = [
        measure(rival.game, solution.agent, rival, 300)
        for solution, rival in zip((plain, with_history), rivals, strict=True)
    ]
    assert results[0] == results[1]


def test_opening_bids_are_what_the_agent_plays(auction):
    rules = THREE | {"tokens": (6, 5, 3)}
    agent, env = solve(auction(**rules)).agent, paper_auction_v0.parallel_env(**rules)
    for prize, mixes in agent.opening_bids().items():
        seen = env.reset(options={"position": {"prize": prize}})[0].values()
        batch = (np.array([each[part] for each in seen]) for part in ("observation", "action_mask"))
        assert np.array_equal(agent.probabilities(*batch), mixes)


def test_a_position_that_play_cannot_reach_is_solved_when_it_is_met():
    agent, env = load("optimal", "paper_auction", players=2), paper_auction_v0.env(players=2)
    smaller = load("optimal", "paper_auction", players=2, tokens=(8, 7), prizes=(1, 2, 3, 4))
    for prize, mixes in smaller.opening_bids().items():
        bag = [other for other in (1, 2, 3, 4) if other != prize]
        env.reset(
            options={"position": {"prize": prize, "bag": bag, "players": [{"tokens": 8}, {"tokens": 7}]}}
        )
        assert agent.act(env.observe("player_0")) == mixes[0].argmax()


def test_a_seat_that_is_not_asked_waits():
    agent, env = load("optimal", "paper_auction", players=2), paper_auction_v0.env(players=2)
    env.reset(options={"position": {"prize": 5}})
    assert agent.act(env.observe("player_0")) > 0
    assert agent.act(env.observe("player_1")) == 0


def test_nonsense_observations_get_probabilities_or_an_error(auction):
    game = auction(players=2, tokens=(4, 3), prizes=(1, 2, 2))
    rng, masks = np.random.default_rng(0), np.ones((300, game.action_count), np.int8)
    with pytest.raises(InputError, match="numbers from 0 to 1"):
        optimal(game).probabilities(np.full((300, game.observation_size), np.nan), masks)
    chances = optimal(game).probabilities(rng.random((300, game.observation_size)), masks)
    assert chances.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    "rules",
    [{"players": 5}, {"tokens": 1000}, {"players": 2, "prizes": range(1, 21)}, {"max_rebids": 100}],
    ids=str,
)
def test_a_size_that_will_not_fit_is_refused_with_an_estimate(auction, rules):
    with pytest.raises(TooLargeError, match=r"too large to solve: .*\d positions.* limit"):
        solve(auction(**rules))


def test_optimal_is_for_two_players():
    with pytest.raises(InputError, match="needs players=2"):
        load("optimal", "paper_auction", players=3)
