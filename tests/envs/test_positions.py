"""Positions as people write them, views in hard corners, and positions that cannot arise."""

import copy
import functools
import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bidzoo.envs import InputError, ParallelGame
from bidzoo.envs.presidency_v0.board import STATES

from .games import known, seats
from .games.presidency import EVERY_EVENT, auction
from .playing import JUNK, decisions, is_over, play, refusal, restarted, sight, started

COMMON = [
    ("{}", "position must be a mapping"),
    ({"player": []}, "did you mean 'players'?"),
    ({"players": [{}]}, "players must hold 3 entries, not 1."),
    ({"format": 2}, "format 2"),
    ({"seed": -1}, "seed"),
    ({"forfeit": 3}, "forfeit"),
]


def test_a_position_that_cannot_arise_is_refused_by_field_and_the_game_goes_on(name):
    env = started(name)
    before = env.position()
    for position, cause in COMMON + known(name).IMPOSSIBLE:
        assert cause in refusal(env.reset, options={"position": position})
        assert env.position() == before


@functools.cache
def played(name):
    env = started(name, **known(name).SHORT)
    return env, [written for _ in decisions(env, 0) for written in (env.position(), env.view("player_1"))]


def places(value):
    """Every container in a position, with each of its keys."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            if key != "accuracy":
                yield from places(value[key])


@settings(max_examples=500)
@given(data=st.data())
def test_a_damaged_position_is_refused_plainly_or_plays_soundly(name, data):
    table, positions = played(name)
    position = copy.deepcopy(data.draw(st.sampled_from(positions)))
    container, key = data.draw(st.sampled_from(list(places(position))))
    if data.draw(st.integers(0, 3)):
        container[key] = data.draw(JUNK)
    else:
        del container[key]
    try:
        env = restarted(table, position)
    except InputError:
        refusal(restarted, table, position)
    else:
        for _ in zip(range(6), decisions(env, 0), strict=False):
            assert env.state_space.contains(env.state())
        assert restarted(env, env.position()).position() == env.position()
        assert env.game.draw_text(env.view("player_0"))


def test_a_position_reads_the_same_as_people_save_it():
    clean = {
        "initiator": 0,
        "event": "super_tuesday",
        "row": ["CO", "KS"],
        **seats({"states": ["UT"], "hand": [5, 10]}),
        "answered": [{"seat": 0, "action": "bid 10"}],
    }
    loose = {
        "initiator": 0.0,
        "event": "Super Tuesday",
        "row": ("co", " Ks "),
        **seats({"states": ["ut"], "hand": [10.0, 5.0]}),
        "answered": [{"seat": 0, "action": "Bid  10"}],
    }
    assert started("presidency", loose).position() == started("presidency", clean).position()


def test_the_order_of_the_bag_means_nothing():
    endings = []
    for bag in ([1, 2, 4, 5], [5, 1, 4, 2]):
        env = started("paper_auction", {"prize": 3, "bag": bag})
        endings.append([env.position() for _ in decisions(env, 0)])
    assert endings[0] == endings[1]


def test_a_positions_seed_overrides_that_of_reset(name):
    assert started(name, {"seed": 5}, seed=6).position() == started(name, seed=5).position()


def test_a_position_is_neither_changed_nor_kept(name):
    position = started(name).position()
    written = json.dumps(position)
    list(decisions(started(name, position), 0))
    assert json.dumps(position) == written


@pytest.mark.parametrize(
    ("game", "position"),
    [
        ("paper_auction", {"prize": None, **seats({"points": 15})}),
        ("presidency", {"turn": 150, **seats({"states": ["CO"]})}),
        ("presidency", seats({"states": list(STATES)[:35]})),
    ],
)
def test_a_position_that_meets_an_ending_loads_as_a_finished_game(game, position):
    env = started(game, position)
    assert is_over(env)
    assert env.last()[1] == 1
    parallel = ParallelGame(env.game)
    parallel.reset(options={"position": position})
    assert parallel.agents == []


def test_a_given_row_is_not_topped_up_until_the_next_turn():
    env = started("presidency", {"event": "debate", "row": ["CO"]})
    assert env.position()["row"] == ["CO"]
    play(env, "pick CO", "ask history hard")
    assert len(env.position()["row"]) == 3


def test_a_recount_with_nothing_on_offer_is_a_standard_turn():
    assert started("presidency", {"event": "recount"}).position()["event"] == "standard"


def test_a_view_holds_ones_own_secrets_and_nobody_elses():
    env = started("presidency", auction(phase="call", question="history hard"))
    play(env, "challenge")
    own, rival = env.view("player_1"), env.view("player_2")
    assert own["answered"] == [{"seat": 1, "action": "challenge"}]
    assert rival["answered"] == [{"seat": 1}]
    assert set(own["players"][1]) == {"states", "hand", "confidence", "accuracy"}
    assert set(rival["players"][1]) == {"states", "cards", "accuracy"}


@pytest.mark.parametrize(("cards", "weights"), [(3, {5: 999, 20: 1}), (2, {5: 1, 20: 1, 30: 0})])
def test_an_unknown_hand_covers_its_bid_however_unlikely(cards, weights):
    position = auction([{"cards": cards}], bids=[60, None, None])
    for seed in range(10):
        env = started("presidency", position, seed, cash_cards=weights)
        assert env.position()["players"][0]["hand"] == [60 / cards] * cards


def test_a_missing_sealed_choice_is_drawn_evenly_from_the_legal_ones():
    env = started("paper_auction", tokens=3)
    play(env, "bid 2")
    view, drawn = env.view("player_1"), Counter()
    for _ in range(400):
        env.reset(options={"position": view})
        drawn[env.position()["answered"][0]["action"]] += 1
    assert sorted(drawn) == ["bid 0", "bid 1", "bid 2", "bid 3"]
    assert min(drawn.values()) > 70


def test_views_start_games_in_every_phase():
    env, phases = started("presidency", events=EVERY_EVENT, max_turns=30), set()
    for _ in decisions(env, 0):
        agent = env.agent_selection
        twin = restarted(env, env.view(agent), seed=1)
        assert (twin.agent_selection, sight(twin, agent)) == (agent, sight(env, agent))
        seen = zip(env.observation_names, env.observe(agent)["observation"], strict=True)
        phases |= {name for name, value in seen if value and name.startswith("phase.")}
    assert len(phases) == 5
