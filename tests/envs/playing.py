"""Seeded random play, and Hypothesis-made options for both games."""

import random

import numpy as np
import pytest
from hypothesis import strategies as st

from bidzoo.envs import AecGame, InputError, make_game
from bidzoo.envs.presidency_v0.board import STATES
from bidzoo.envs.presidency_v0.state import EVENTS

EVERY_EVENT = dict.fromkeys(EVENTS, 1) | {"standard": 3}
JUNK = st.recursive(
    st.sampled_from([None, True, "", "CO", "bid 5", "history hard", "recount", "call", 2**70, 1e300])
    | st.integers(-2, 7)
    | st.sampled_from([2.5, 20, 30, 100, 128, 40_000, float("nan"), float("inf")]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["seat", "5", 5]), inner),
    max_leaves=4,
)


def refusal(function, /, *arguments, **keywords):
    """The message that a call is refused with, which must be one short sentence."""
    with pytest.raises(InputError) as raised:
        function(*arguments, **keywords)
    message = str(raised.value)
    assert message.endswith((".", "?"))
    assert "\n" not in message
    assert len(message) < 400
    return message


def started(name, position=None, seed=0, **options):
    env = AecGame(make_game(name, **options), illegal="raise")
    env.reset(seed=seed, options={"position": position})
    return env


def restarted(env, position, seed=0):
    """A second environment of the same game, at `position`."""
    other = type(env)(env.game, env.render_mode, illegal="raise")
    other.reset(seed=seed, options={"position": position})
    return other


def play(env, *moves):
    for move in moves:
        env.step(env.legal_actions(env.agent_selection)[move])


def is_over(env):
    return any(env.terminations.values())


def choose(mask, rng):
    """Half the time one of the two lowest actions, which makes for ties, passes and long auctions."""
    legal = np.flatnonzero(mask).tolist()
    return legal[int(rng.random() * (min(len(legal), 2) if rng.random() < 0.5 else len(legal)))]


def decisions(env, seed):
    """Play an AEC game to its end, yielding each action just before it is played."""
    rng = random.Random(seed)
    while not is_over(env):
        action = choose(env.observe(env.agent_selection)["action_mask"], rng)
        yield action
        env.step(action)


def sight(env, agent):
    return {name: values.tolist() for name, values in env.observe(agent).items()}


def legal_batch(step, rng):
    return (rng.random(step.action_mask.shape) * step.action_mask).argmax(axis=1)


def assert_same_steps(first, second):
    for ours, theirs in zip(first, second, strict=True):
        np.testing.assert_array_equal(ours, theirs)


def _weights(names):
    return st.dictionaries(names, st.integers(0, 3), min_size=1, max_size=5).filter(
        lambda weights: any(weights.values())
    )


def _options(name, players):
    def each_seat(values):
        return st.lists(values, min_size=players, max_size=players)

    percent = st.sampled_from([0, 35, 50, 80, 100])
    if name == "paper_auction":
        return {
            "tokens": st.integers(0, 40) | each_seat(st.integers(0, 6)),
            "prizes": st.lists(st.integers(1, 5), min_size=1, max_size=8),
            "max_rebids": st.integers(0, 3),
            "history": st.booleans(),
        }
    return {
        "states": st.none() | st.lists(st.sampled_from(list(STATES)), min_size=1, max_size=12, unique=True),
        "cash_cards": _weights(st.sampled_from([2.5, 5, 7.5, 10, 20, 100])),
        "starting_cards": st.sampled_from([0, 1, 3, 8]),
        "events": st.just(EVERY_EVENT) | _weights(st.sampled_from(EVENTS)),
        "accuracy": st.none() | percent | each_seat(st.none() | percent),
        "binary_percent": st.sampled_from([20, 0, 100]),
        "row_size": st.integers(1, 5),
        "bid_steps": st.sampled_from([40, 1, 3]),
        "max_turns": st.sampled_from([12, 1, 5]),
    }


@st.composite
def games(draw, name):
    players = draw(st.integers(2, 6))
    options = draw(st.fixed_dictionaries(_options(name, players)))
    return make_game(name, players=players, reward=draw(st.sampled_from(["win", "score"])), **options)
