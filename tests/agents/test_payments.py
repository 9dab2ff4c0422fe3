"""Second price and all-pay have heuristics and levels of their own, and first price keeps its."""

import pytest

from bidzoo.agents import load_for
from bidzoo.agents.heuristics import roster_of
from bidzoo.agents.heuristics.base import tuned
from bidzoo.agents.networks.general import OutsideRangesWarning
from bidzoo.agents.shipped import FOLDER, shipped_file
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


@pytest.mark.parametrize("players", [2, 4, 5, 6])
def test_where_all_pay_the_expert_holds_random_down_at_a_table_of_any_size(players):
    game = make_game("paper_auction", payment="all", players=players)
    assert measure(game, load_for("random", game), load_for("expert", game), 3000).high < 0.45 / players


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


@pytest.mark.parametrize("payment", OTHERS)
def test_each_payment_has_levels_of_its_own(payment):
    def home(level, **rules):
        return shipped_file(level, make_game("paper_auction", payment=payment, **rules)).parent.name

    assert home("hard") == home("hard", history=True, reward="score") == f"paper_auction_{payment}_3p"
    assert home("hard", players=4) == home("hard", tokens=31) == home("easy") == f"paper_auction_{payment}"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("payment", OTHERS)
@pytest.mark.parametrize("rules", [{}, {"players": 4, "tokens": 44, "prizes": [1, 3, 4, 4, 7, 9]}])
def test_each_level_beats_a_table_of_the_one_below(payment, rules):
    game = make_game("paper_auction", payment=payment, **rules)
    for above, below in [("champion", "medium"), ("medium", "easy"), ("easy", "random")]:
        assert measure(game, load_for(above, game), load_for(below, game), 2400).low > 1 / game.players, above


@pytest.mark.parametrize("payment", OTHERS)
@pytest.mark.parametrize("level", ["easy", "medium", "champion"])
def test_every_level_takes_a_sure_win(payment, level):
    players = [{"tokens": 12, "points": 5}, {"tokens": 9, "points": 3}, {"tokens": 4, "points": 0}]
    chances = chances_in({"prize": 4, "bag": [1, 2], "players": players}, level, payment=payment)
    assert chances[10:].sum() == pytest.approx(1)


@pytest.mark.parametrize("payment", OTHERS)
def test_a_stored_general_network_reads_first_prices_expert_under_any_payment(payment):
    """The tuning of a payment's own heuristics must not change what stored weights are shown."""
    position = {"prize": 3, "players": [{"tokens": 30}, {"tokens": 26}, {"tokens": 21}]}
    path = FOLDER / "paper_auction" / "groundwork.onnx"
    with pytest.warns(OutsideRangesWarning, match=f"payment='{payment}'"):
        chances = chances_in(position, path, payment=payment)
    assert chances == pytest.approx(chances_in(position, path), abs=1e-5)
