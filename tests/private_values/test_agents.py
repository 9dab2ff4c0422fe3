"""The known equilibria and the heuristics, judged by their exact utility loss."""

import numpy as np
import pytest

from bidzoo.agents import load
from bidzoo.agents.heuristics import roster_of
from bidzoo.envs import InputError, make_game, private_values_v0
from bidzoo.solve import best_response

WITH_A_FORMULA = [
    {"players": 2},
    {"players": 6, "top": 200},
    {"players": 5, "payment": "all", "top": 300},
    {"items": 2},
    {"items": 2, "players": 5, "payment": "second"},
    {"items": 3, "players": 4, "top": 40},
    {"reserve": 50},
    {"reserve": 30, "payment": "second", "top": [100, 60, 20]},
    {"players": 2, "top": [100, 50]},
]


@pytest.mark.parametrize("rules", WITH_A_FORMULA, ids=str)
def test_the_equilibrium_loses_a_trifle_and_brings_the_theorys_revenue(rules):
    agent = load("equilibrium", "private_values", **rules)
    found, options = best_response(agent), agent.game.options
    seats, items, top = options.players, options.items, options.highest_top
    assert found.utility_loss < 0.002 * top
    assert found.distance <= 0.5
    if not options.reserve and len(set(options.top)) == 1:
        assert found.revenue == pytest.approx(items * (seats - items) / (seats + 1) * top, abs=0.02 * top)
    assert best_response(load("expert", "private_values", **rules)).payoff == found.payoff


@pytest.mark.parametrize(
    ("rules", "most"),
    [
        ({"items": 2, "reserve": 30}, 0.05),
        ({"items": 2, "reserve": 30, "payment": "second"}, 0.05),
        ({"top": [100, 50, 20]}, 1),
        ({"top": [100, 80, 80], "payment": "all"}, 3),
    ],
    ids=str,
)
def test_without_a_formula_there_is_no_equilibrium_but_an_expert(rules, most):
    with pytest.raises(InputError, match=r"No equilibrium is known for .*; 'expert' plays under any rules"):
        load("equilibrium", "private_values", **rules)
    assert best_response(load("expert", "private_values", **rules)).utility_loss < most


def test_the_heuristic_that_knows_the_formula_is_held_out():
    assert roster_of(make_game("private_values")).trained_against == ["truthful", "shaded", "scattered"]


@pytest.mark.parametrize(
    ("name", "bids"), [("truthful", [41]), ("shaded", [20]), ("scattered", range(42)), ("equilibrium", [27])]
)
def test_what_each_bids_on_a_value_of_41_and_when_it_is_not_asked(name, bids):
    env, agent = private_values_v0.env(), load(name, "private_values")
    env.reset(options={"position": {"players": [{"value": 41}] * 3}})
    for seat, expected in (("player_0", bids), ("player_1", [0])):
        seen = env.observe(seat)
        (chances,) = agent.probabilities(seen["observation"][None], seen["action_mask"][None])
        assert np.flatnonzero(chances).tolist() == list(expected)
        assert chances.sum() == pytest.approx(1)
