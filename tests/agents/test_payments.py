"""Second price and all-pay have heuristics and levels of their own, and first price keeps its."""

import pytest

from bidzoo.agents import load_for
from bidzoo.agents.heuristics import roster_of
from bidzoo.agents.heuristics.base import tuned
from bidzoo.envs import make_game, paper_auction_v0
from bidzoo.eval.benchmark import measure

OTHERS = ("second", "all")


def chances_in(position, agent, **rules):
    env = paper_auction_v0.env(**rules)
    env.reset(seed=0, options={"position": position})
    seen = env.observe("player_0")
    return load_for(agent, env.unwrapped.game).probabilities(*(part[None] for part in seen.values()))[0]


@pytest.mark.parametrize("players", range(2, 7))
def test_each_payment_has_its_own_settings_for_every_heuristic(players):
    roster = roster_of("paper_auction")
    found = [tuned(make_game("paper_auction", players=players, payment=each)) for each in ("first", *OTHERS)]
    assert all(settings["expert"] in roster.trained_against for settings in found)
    for label, kind in roster.players.items():
        assert all(settings[label].keys() == kind.parameters.keys() for settings in found)
        assert len({str(settings[label]) for settings in found}) == 3


@pytest.mark.parametrize("payment", OTHERS)
def test_random_takes_little_from_the_expert(payment):
    game = make_game("paper_auction", payment=payment)
    assert measure(game, load_for("random", game), load_for("expert", game), 9000).high < 0.1


def test_where_all_pay_a_heuristic_sits_out_unless_it_is_the_favourite_or_needs_the_prize():
    def sits_out(tokens, points=(0, 0, 0), payment="all"):
        players = [{"tokens": left, "points": won} for left, won in zip(tokens, points, strict=True)]
        bag = [1, 2] if any(points) else [1, 2, 3, 5]
        return chances_in({"prize": 4, "bag": bag, "players": players}, "paced", payment=payment)[0]

    assert sits_out((30, 30, 30)) == pytest.approx(1 / 3)
    assert sits_out((12, 30, 30)) > 0.9
    assert sits_out((30, 20, 20)) == 0
    assert sits_out((12, 30, 30), points=(0, 5, 3)) == 0
    assert sits_out((12, 30, 30), payment="second") == 0
