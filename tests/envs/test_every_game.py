"""What holds for every game, under any options and any play."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import seed as hypothesis_seed
from hypothesis import strategies as st

from bidzoo.envs import GAMES, make_game
from bidzoo.envs.testing import CHECKS, check_game

from .games import known
from .playing import decisions, started


@st.composite
def games(draw, name):
    players = draw(st.integers(2, 6))
    options, rewards = known(name).options(players), GAMES[name].options_type.rewards
    options = draw(st.fixed_dictionaries(options) if isinstance(options, dict) else options)
    return make_game(name, players=players, reward=draw(st.sampled_from(rewards)), **options)


def on_many_games(name, check, examples=25):
    @hypothesis_seed(check.__name__)  # or it would come from this source, which every check shares
    @settings(max_examples=examples)
    @given(game=games(name), seed=st.integers(0, 2**64 - 1))
    def run(game, seed):
        check_game(game, [seed], [check])

    run()


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
def test_the_shipped_check_passes(name, check):
    on_many_games(name, check)


def test_money_is_conserved_and_the_best_standing_wins(name):
    rules = known(name)
    if not rules.check_move:
        pytest.skip("the game has no second account of its money")

    def follows_the_second_account(env, seed):
        positions = [*(env.position() for _ in decisions(env, seed)), env.position()]
        for before, after in itertools.pairwise(positions):
            rules.check_move(env.game.options, before, after)
        places, result = rules.standings(positions[-1]["players"]), env.events()[-1]
        assert result["winners"] == [seat for seat, place in enumerate(places) if place == max(places)]
        assert result["scores"] == [score for score, _ in places]

    on_many_games(name, follows_the_second_account, 100)


def test_a_failure_names_its_check_and_seed(name):
    def never_holds(env, seed):
        raise AssertionError

    with pytest.raises(AssertionError, match=f"never_holds fails for {name} .*, seed 4"):
        check_game(make_game(name), [4], [never_holds])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("paper_auction", {"payment": "all"}),
        ("presidency", {"max_turns": 40}),
        ("private_values", {"items": 2}),
    ],
)
def test_revenue_is_all_that_the_events_say_was_paid_for_what_was_sold(name, options):
    env = started(name, **options)
    list(decisions(env, 0))
    paid = sum(sum(event.get("paid", [])) for event in env.events("all") if event.get("why") != "penalty")
    assert env.game.figures(env.snapshot()._state)["revenue"].amounts.tolist() == [paid] != [0]
