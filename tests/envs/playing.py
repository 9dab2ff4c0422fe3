"""Starting and playing games in tests."""

import numpy as np
import pytest
from hypothesis import strategies as st

from bidzoo.envs import AecGame, InputError, make_game
from bidzoo.envs.testing.playing import decisions, is_over, sight

__all__ = ["decisions", "is_over", "sight"]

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
    env = AecGame(make_game(name, **{"players": 3} | options), illegal="raise", keep_events=True)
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


def legal_batch(step, rng):
    return (rng.random(step.action_mask.shape) * step.action_mask).argmax(axis=1)


def assert_same_steps(first, second):
    for ours, theirs in zip(first, second, strict=True):
        np.testing.assert_array_equal(ours, theirs)
