"""A game of payoffs in `eval`: its figures, its record and its picture."""

import numpy as np
import pytest

from bidzoo.agents import load_for
from bidzoo.agents.facts import Facts, Layout
from bidzoo.envs import make_game
from bidzoo.envs.game import Element
from bidzoo.eval import measure_series
from bidzoo.eval.bid_chart import chart_for


def test_truthful_bidders_get_the_exact_payoff_and_revenue(bidzoo, tmp_path):
    command = "eval", "private_values", "truthful", "--rule", "payment=second", "--against", "itself"
    report = bidzoo.json(*command, "--games", 30_000, "--record", tmp_path / "r.npz")
    (row,) = report["results"]
    assert row["low"] < 8.415842 < row["high"] < row["low"] + 0.3
    assert (row["revenue"], row["efficiency"]) == (pytest.approx(50, abs=0.6), 1)
    assert "win_share" not in row
    assert report["style"]["items_won"] == pytest.approx(1 / 3)
    record = np.load(tmp_path / "r.npz")
    assert record["game_payoffs"][record["game_players"] == 0].mean() == pytest.approx(row["payoff"])
    assert all(word in bidzoo(*command, "--games", 30).out for word in ("Payoff", "Revenue", "Efficiency"))


@pytest.mark.parametrize("series", [1, 4])
def test_the_interval_of_revenue_counts_a_deal_once(bidzoo, series):
    """All three rotations of a deal bring the same: the middle of three values, which deviates by 22.6."""
    command = "eval", "private_values", "truthful", "--rule", "payment=second", "--against", "itself"
    (row,) = bidzoo.json(*command, "--games", 12_000, "--series", series)["results"]
    reach = pytest.approx(1.96 * 22.6 / 4000**0.5, rel=0.06)
    assert (row["revenue_high"] - row["revenue"], row["revenue"] - row["revenue_low"]) == (reach, reach)
    assert (row["efficiency_low"], row["efficiency_high"]) == pytest.approx((1, 1))
    assert bidzoo.json(*command, "--games", 1)["results"][0]["revenue_low"] is None


def test_a_loss_has_an_interval_below_zero(bidzoo):
    report = bidzoo.json("eval", "private_values", "random", "--rule", "payment=all", "--against", "random")
    (row,) = report["results"]
    assert row["low"] < 50 / 3 - 50 < row["high"] < -30


def lines_of(game, agent):
    chart, player = chart_for(game), load_for(agent, game)
    measure_series(game, player, player, 900, 1, observers=[chart])
    return {axes.get_title(): [line.get_xydata() for line in axes.lines] for axes in chart.draw().axes}


def test_the_picture_has_the_bids_of_each_sale_beside_the_known_ones():
    panels = lines_of(make_game("private_values", items=2, top=12), "truthful")
    for title, part in (("Sale 1", 1 / 3), ("Sale 2", 1 / 2)):
        own, known = panels.pop(title)
        assert own[:, 1] == pytest.approx(own[:, 0])
        assert known[:, 1] == pytest.approx(known[:, 0] * part, abs=0.5)
    assert not panels


def test_the_paper_auctions_picture_is_by_prize():
    (own,) = lines_of(make_game("paper_auction"), "random")["The first prize"]
    assert own == pytest.approx(np.array([[prize, 15] for prize in range(1, 6)]))


@pytest.mark.parametrize(
    ("game", "name", "cause"),
    [("presidency", "a.png", "no such picture"), ("paper_auction", "a.gif", "png, svg")],
)
def test_a_picture_that_cannot_be_drawn_is_refused_first(bidzoo, tmp_path, game, name, cause):
    assert cause in bidzoo.refusal("eval", game, "nobody", "--picture", tmp_path / name)


def test_a_fact_that_is_no_half_is_not_rounded():
    game = make_game("paper_auction")
    game.elements = [Element("third", 7), Element("whole", 7)]
    facts = Facts(Layout(game), np.float32([[1 / 21, 3 / 7]]))
    assert (facts["third"][0], facts["whole"][0]) == (pytest.approx(1 / 3), 3)
