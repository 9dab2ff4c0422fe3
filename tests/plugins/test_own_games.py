"""What the manual promises a plug-in's author: payoffs, a default drawing, and errors that name the cause."""

import dataclasses

import pytest

from bidzoo.envs import AecGame, Game, InputError
from bidzoo.envs.engine.jit import rule
from bidzoo.envs.engine.kernels import Mechanics, build_kernels
from bidzoo.envs.game import PayoffOptions, option
from bidzoo.envs.testing import check_game
from bidzoo.envs.testing.rules import the_game_ends_and_pays_what_its_result_says
from goofspiel import Goofspiel, observation, rules
from goofspiel.options import Options


@rule
def payoff(game, rules, seat):
    return game.points[seat] - 0.5


@dataclasses.dataclass
class PaidOptions(PayoffOptions):
    cards: int = option(3, "cards in each suit")
    stake, compile = Options.stake, Options.compile


class Paid(Goofspiel):
    """Goofspiel for its points, less a fee of a half."""

    name = "paid"
    options_type = PaidOptions
    kernels = build_kernels(
        "Paid", Mechanics(rules.start, rules.legal, rules.apply, observation.observe, payoff=payoff)
    )
    draw_text = Game.draw_text


class NoStake(Goofspiel):
    def compile_options(self):
        compiled = super().compile_options()
        compiled["stake"] = 0
        return compiled


def test_a_plug_in_may_pay_payoffs_and_needs_no_drawing():
    check_game(Paid(), range(2))
    env = AecGame(Paid(players=2, cards=2), "ansi", keep_events=True)
    env.reset(options={"position": {"prize": 2, "deck": [1]}})
    env.step(1)
    assert env.render().splitlines() == [
        "Goofspiel",
        "  prize: 2",
        "  deck: 1",
        "  player_0: hand 1 2, points 0",
        "  player_1: hand 1 2, points 0",
        "  answered: seat 0",
    ]
    for action in (0, 0, 1):
        env.step(action)
    assert env.rewards == {"player_0": 1.5 / 3, "player_1": 0.5 / 3}
    assert env.events("player_1")[-1] == {"type": "result", "payoffs": [None, 0.5]}


def test_payoffs_beyond_the_stake_fail_the_check():
    class Overpaid(Paid):
        def compile_options(self):
            compiled = super().compile_options()
            compiled["stake"] = 1
            return compiled

    with pytest.raises(AssertionError, match="exceed the stake"):
        check_game(Overpaid(cards=9), checks=[the_game_ends_and_pays_what_its_result_says])


def test_a_game_without_a_stake_plays_for_the_win_alone_and_fails_the_check():
    with pytest.raises(InputError, match="reward='score' divides by the stake, and goofspiel has none"):
        NoStake(reward="score")
    env = AecGame(NoStake(cards=1))
    env.reset()
    env.step(0)
    env.step(0)
    assert env.rewards == {"player_0": 0, "player_1": 0}
    with pytest.raises(AssertionError, match="compile_options must set the stake"):
        check_game(env.game)


def test_a_payoff_and_its_options_go_together():
    for options_type, kernels in ((PaidOptions, Goofspiel.kernels), (Options, Paid.kernels)):
        with pytest.raises(InputError, match="both PayoffOptions and a payoff in its Mechanics, or neither"):
            type("Mixed", (Goofspiel,), {"options_type": options_type, "kernels": kernels})()
    with pytest.raises(InputError, match="either a standing or a payoff"):
        build_kernels("Neither", Mechanics(rules.start, rules.legal, rules.apply, observation.observe))
