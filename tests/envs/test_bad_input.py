"""Bad options and actions get one plain sentence, and leave the game as it was."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bidzoo.envs import AecGame, ForfeitWarning, InputError, ParallelGame, make_game, paper_auction_v0
from bidzoo.envs.engine.kernels import FORFEIT, ILLEGAL

from .games import known
from .playing import JUNK, decisions, play, refusal, started

COMMON = [
    ({"player": 3}, "Unknown option 'player'; did you mean 'players'?"),
    ({"players": 1}, "players must be a whole number from 2 to 6, not 1."),
    ({"players": 7}, "players must be a whole number from 2 to 6, not 7."),
    ({"players": 2.5}, "players must be a whole number"),
    ({"players": "3"}, "players must be a whole number"),
    ({"players": 10**5000}, "players must be a whole number from 2 to 6"),
    ({"reward": "scores"}, "Unknown reward 'scores'"),
]


def test_bad_options_are_named(name):
    for options, cause in COMMON + known(name).BAD_OPTIONS:
        assert cause in refusal(make_game, name, **options)


def test_no_action_or_seat_out_of_range_reaches_the_compiled_rules(name):
    game = make_game(name)
    state = game.deal(0)
    for seat in (-1, game.players):
        assert f"seat must be from 0 to {game.players - 1}" in refusal(game.observe, state, seat, True)
    assert {game.act(state, action) for action in (-2, game.action_count, 2**40)} == {ILLEGAL}
    assert state.tobytes() == game.deal(0).tobytes()
    game.act(state, FORFEIT)
    finished = state.tobytes()
    assert (game.act(state, 0), state.tobytes()) == (ILLEGAL, finished)


@settings(max_examples=150)
@given(data=st.data())
def test_any_value_of_any_option_is_refused_plainly_or_plays(name, data):
    options = {data.draw(st.sampled_from(list(make_game(name).options.as_json()))): data.draw(JUNK)}
    try:
        env = started(name, **options)
    except InputError:
        refusal(make_game, name, **options)
    else:
        assert env.observation_space("player_0").contains(env.observe("player_0"))


def test_options_at_their_limits_play(name):
    env = started(name, players=6, **known(name).LIMITS)
    for _ in decisions(env, 0):
        assert env.observation_space(env.agent_selection).contains(env.last()[0])


def test_options_read_the_same_in_any_usual_form():
    plain = make_game("presidency", states=["CO", "UT"], cash_cards={2.5: 1, 5: 2}, events={"debate": 1})
    loose = make_game(
        "Presidency", states={"ut", " Co"}, cash_cards={"5": 2.0, "2.5": np.int8(1)}, events={"debate": 1}
    )
    assert loose.options == plain.options == make_game("presidency", **plain.options.as_json()).options


def test_bad_adapter_arguments_are_named():
    assert "did you mean 'presidency'?" in refusal(make_game, "presidancy")
    assert "did you mean 'rgb_array'?" in refusal(paper_auction_v0.env, render_mode="rgb-aray")
    assert "did you mean 'render_mode'?" in refusal(paper_auction_v0.env, rendermode="ansi")
    assert "did you mean 'threads'?" in refusal(paper_auction_v0.batch_env, 4, thread=2)
    assert "forfeit, raise" in refusal(paper_auction_v0.parallel_env, illegal="skip")
    assert "max_cycles" in refusal(paper_auction_v0.env, max_cycles=0)


@pytest.mark.parametrize("adapter", [AecGame, ParallelGame])
def test_use_before_reset_says_so(name, adapter):
    env = adapter(make_game(name), render_mode="ansi")
    for call in (env.position, env.state, env.render, lambda: env.step(0), lambda: env.observe("player_0")):
        assert "call reset()" in refusal(call)


def test_a_bad_reset_or_agent_leaves_the_game(name):
    env = started(name)
    before = env.position()
    for seed in (-1, 2**64, 0.5, "1"):
        assert "seed must be" in refusal(env.reset, seed)
    assert "options must be a mapping" in refusal(env.reset, options="position")
    assert "did you mean 'player_1'?" in refusal(env.view, "player1")
    assert "Unknown agent" in refusal(env.observe, [0])
    assert env.position() == before


@pytest.mark.parametrize("illegal", ["forfeit", "raise"])
@pytest.mark.parametrize(
    "action", [-1, 1000, 2**70, 1.0, "bid 1", None, True, [1], np.array([1, 2])], ids=repr
)
def test_an_action_outside_the_space_always_raises(name, action, illegal):
    env, parallel = AecGame(make_game(name), illegal=illegal), ParallelGame(make_game(name), illegal=illegal)
    env.reset(seed=0)
    parallel.reset(seed=0)
    before = env.position()
    assert "must be an integer from 0 to" in refusal(env.step, action)
    assert "must be an integer from 0 to" in refusal(parallel.step, dict.fromkeys(env.agents, action))
    assert env.position() == parallel.position() == before


@pytest.mark.parametrize("form", [int, np.int8, np.uint64, np.array])
def test_actions_may_be_numpy_integers_and_0d_arrays(form):
    env, parallel = started("paper_auction"), paper_auction_v0.parallel_env()
    parallel.reset(seed=0)
    parallel.step({agent: form(seat + 1) for seat, agent in enumerate(env.agents)})
    for bid in (1, 2, 3):
        env.step(form(bid))
    assert env.position()["shown"]["bids"] == parallel.position()["shown"]["bids"] == [1, 2, 3]


@pytest.mark.parametrize("reward", ["win", "score"])
def test_a_masked_action_forfeits_with_a_warning_that_names_it(reward):
    env = paper_auction_v0.env(tokens=[9, 5, 9], reward=reward)
    env.reset(seed=0)
    play(env, "bid 1")
    with pytest.warns(ForfeitWarning, match=r"Action 6 \(bid 6\) is illegal for player_1") as caught:
        env.step(6)
    assert caught[0].filename == __file__
    assert list(env.rewards.values()) == [0.5, -1, 0.5]
    assert all(env.terminations.values())
    env.reset(options={"position": env.position()})
    assert list(env.rewards.values()) == [0.5, -1, 0.5]


def test_in_parallel_every_action_is_checked_before_any_is_played():
    env = paper_auction_v0.parallel_env(tokens=[9, 5, 5], illegal="raise")
    env.reset(seed=0)
    before = env.position()
    assert "illegal for player_2" in refusal(env.step, {"player_0": 9, "player_1": 5, "player_2": 6})
    assert "player_1 is asked, but has no action" in refusal(env.step, {"player_0": 1, "player_2": 1})
    assert "must be a mapping" in refusal(env.step, [1, 2, 3])
    assert env.position() == before


def test_in_parallel_the_first_offender_in_asking_order_forfeits():
    env = ParallelGame(make_game("presidency"))
    env.reset(options={"position": {"initiator": 2, "event": "super_tuesday"}})
    with pytest.warns(ForfeitWarning, match="player_2") as caught:
        rewards = env.step(dict.fromkeys(env.agents, 1))[1]
    assert [warning.filename for warning in caught] == [__file__]
    assert list(rewards.values()) == [0.5, 0.5, -1]
    assert "call reset()" in refusal(env.step, {})


def test_in_parallel_the_actions_of_seats_that_are_not_asked_are_ignored():
    env = ParallelGame(make_game("presidency"), illegal="raise")
    _, infos = env.reset(options={"position": {"initiator": 1, "event": "standard", "row": ["CO"]}})
    assert [info["asked"] for info in infos.values()] == [False, True, False]
    env.step({"player_0": 17, "player_1": env.legal_actions("player_1")["pick CO"]})
    assert env.position()["auction"]["state"] == "CO"


def test_after_the_end_only_none_or_wait_steps(name):
    env = started(name)
    list(decisions(env, 0))
    assert "The game is over" in refusal(env.step, 1)
    for action in (None, 0, None):
        env.step(action)
    assert env.agents == []
    assert "call reset()" in refusal(env.step, None)


def test_a_reset_option_that_was_meant_for_the_game_is_refused():
    env = paper_auction_v0.env()
    assert "did you mean 'position'?" in refusal(env.reset, options={"postion": {"prize": 3}})
    assert "prize belongs in a position" in refusal(env.reset, options={"prize": 3})
    assert "tokens is a rule" in refusal(env.reset, options={"tokens": 3})
