"""Values that were computed twice, by other methods."""

import pytest

from bidzoo.agents import load
from bidzoo.solve import best_response, solve


@pytest.mark.parametrize(
    ("rules", "share"),
    [
        ({}, 0.5),
        ({"tokens": (30, 29)}, 0.769792),
        ({"tokens": (30, 27)}, 1),
        ({"tokens": (8, 7), "prizes": (1, 2, 3, 4)}, 0.854167),
    ],
)
def test_perfect_play(auction, rules, share):
    solution = solve(auction(players=2, **rules))
    assert solution.exact
    assert solution.win_share == pytest.approx([share, 1 - share], abs=1e-5)


@pytest.mark.parametrize(
    ("rules", "share"),
    [({"tokens": 4, "prizes": (1, 2, 3)}, 0.934076), pytest.param({}, 0.98911, marks=pytest.mark.slow)],
)
def test_best_response_to_uniform_bidders(rules, share):
    found = best_response(load("random", "paper_auction", players=3, **rules))
    assert found.exact
    assert found.win_share == found.high == pytest.approx(share, abs=1e-5)


@pytest.mark.parametrize(("tokens", "by_seat"), [(30, [0.5, 0.5]), ((30, 29), [0.769792, 0.230208])])
def test_optimal_cannot_be_exploited(tokens, by_seat):
    found = best_response(load("optimal", "paper_auction", players=2, tokens=tokens))
    assert found.exact
    assert found.win_share == pytest.approx(0.5, abs=1e-6)
    assert found.by_seat == pytest.approx(by_seat, abs=1e-6)


@pytest.mark.slow
def test_the_full_three_player_game(auction):
    solution = solve(auction(players=3))
    assert solution.best_response_win_share < 0.334
    assert best_response(solution.agent).win_share == pytest.approx(
        solution.best_response_win_share, abs=2e-6
    )
