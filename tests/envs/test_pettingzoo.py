"""PettingZoo's own tests, and the parts of its API that they leave out."""

import copy
import functools
import pickle
import warnings

import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import data_equivalence
from pettingzoo import test as conformance
from pettingzoo.test.state_test import state_test
from pettingzoo.utils import wrappers

from bidzoo.envs import GAMES, ForfeitWarning, InputError, paper_auction_v0
from bidzoo.envs.adapters.makers import Makers

from .games import known
from .playing import decisions

pytestmark = pytest.mark.filterwarnings("error", "ignore:Unknown reset option 'options'")


@pytest.fixture
def module(name):
    return Makers(GAMES[name])


@pytest.fixture(params=range(2, 7))
def makers(module, request):
    return [functools.partial(maker, players=request.param) for maker in (module.env, module.parallel_env)]


def test_api(makers):
    env, parallel_env = makers
    conformance.api_test(env(illegal="raise"), num_cycles=200)
    conformance.parallel_api_test(parallel_env(illegal="raise"), num_cycles=200)


def test_seeds_and_state(makers):
    env, parallel_env = makers
    conformance.seed_test(env)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ForfeitWarning)  # these two play without masks
        conformance.parallel_seed_test(parallel_env)
        state_test(env(), parallel_env())


def test_render(makers):
    conformance.render_test(makers[0])


def test_parallel_seeds_and_state_with_masks_over_a_whole_game(makers):
    first, second = makers[1](illegal="raise"), makers[1](illegal="raise")
    seen, infos = first.reset(seed=42)
    assert data_equivalence((seen, infos), second.reset(seed=42), exact=True)
    rng = np.random.default_rng(0)
    while first.agents:
        assert first.state_space.contains(first.state())
        actions = {agent: rng.choice(np.flatnonzero(seen[agent]["action_mask"])) for agent in first.agents}
        seen, *rest = first.step(actions)
        assert data_equivalence((seen, *rest), second.step(actions), exact=True)
    assert all(rest[1].values())
    assert "forfeit" not in first.position()


def test_aec_state_and_masks_over_a_whole_game(makers):
    env = makers[0](illegal="raise")
    env.reset(seed=42)
    for _ in decisions(env, 0):
        assert env.state_space.contains(env.state())
        assert env.observation_space(env.agent_selection).contains(env.last()[0])


@pytest.mark.parametrize("kind", ["aec", "parallel"])
def test_the_registries_make_every_game(name, kind):
    env = pettingzoo.make(kind, f"bidzoo/{GAMES[name].name}-v{GAMES[name].version}", players=4)
    env.reset(seed=1)
    assert env.agents == ["player_0", "player_1", "player_2", "player_3"]
    assert str(env) == f"{env.game.name}_v{env.game.version}"


def test_pettingzoos_wrappers_fit(module):
    env = wrappers.OrderEnforcingWrapper(wrappers.AssertOutOfBoundsWrapper(module.env()))
    env.reset(seed=1)
    for _ in env.agent_iter():
        seen, _, terminated, _, _ = env.last()
        env.step(None if terminated else int(seen["action_mask"].argmax()))
    assert env.agents == []
    assert "forfeit" not in env.unwrapped.position()


@pytest.mark.parametrize("maker", ["env", "parallel_env"])
def test_resets_without_a_seed_follow_from_the_last_seed(module, maker):
    def seeds(position):
        env = getattr(module, maker)()
        env.reset(seed=7)
        for _ in range(5):
            env.reset(options={"position": position})
            yield env.position()["seed"]

    assert list(seeds(None)) == list(seeds({}))
    assert len(set(seeds(None))) == 5


def test_a_reset_leaves_nothing_of_the_last_game(module):
    env, fresh = module.env(), module.env()
    env.reset(seed=1)
    list(decisions(env, 0))
    env.reset()
    fresh.reset(seed=env.position()["seed"])
    for action in decisions(env, 1):
        assert fresh.state().tolist() == env.state().tolist()
        fresh.step(action)
    assert fresh.position() == env.position()


def test_max_cycles_truncates_both_adapters_at_the_same_point(name, module):
    options = known(name).SEVERAL_CYCLES | {"max_cycles": 2}
    env, parallel = module.env(**options), module.parallel_env(**options)
    env.reset(seed=3)
    for _ in env.agent_iter():
        seen, reward, terminated, truncated, _ = env.last()
        assert (reward, terminated) == (0, False)
        env.step(None if truncated else seen["action_mask"].argmax())
    seen, _ = parallel.reset(seed=3)
    for _ in range(2):
        actions = {agent: seen[agent]["action_mask"].argmax() for agent in parallel.agents}
        seen, _, terminations, truncations, _ = parallel.step(actions)
    assert all(truncations.values())
    assert not any(terminations.values())
    assert parallel.agents == []
    assert parallel.position() == env.position()


def test_a_truncated_game_shows_the_masks_that_it_would_have_had(name, module):
    options = known(name).SEVERAL_CYCLES
    for maker in (module.env, module.parallel_env):
        cut, whole = maker(max_cycles=1, keep_events=True, **options), maker(**options)
        for env in (cut, whole):
            env.reset(seed=3)
        while cut.events()[-1] != {"type": "end", "why": "truncated"}:
            lowest = {agent: min(whole.legal_actions(agent).values()) for agent in whole.agents}
            action = lowest[whole.agent_selection] if maker == module.env else lowest
            for env in (cut, whole):
                env.step(action)
        seen = [[env.observe(agent) for agent in whole.agents] for env in (cut, whole)]
        assert data_equivalence(*seen, exact=True)
        assert any(own["action_mask"][1:].any() for own in seen[0])


@pytest.mark.parametrize("maker", ["env", "parallel_env"])
def test_a_librarys_reset_option_gets_a_warning(module, maker):
    with pytest.warns(UserWarning, match=r"'minari_autoseed'.* It is ignored") as caught:
        getattr(module, maker)().reset(options={"minari_autoseed": False})
    assert caught[0].filename == __file__


def test_parallel_copies_continue_apart(module):
    env = module.parallel_env()
    seen, _ = env.reset(seed=5)
    actions = {agent: seen[agent]["action_mask"].argmax() for agent in env.agents}
    twins = [copy.copy(env), copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    result = env.step(actions)
    for twin in twins:
        assert data_equivalence(twin.step(actions), result, exact=True)


def test_returned_arrays_are_never_reused(module):
    env = module.env()
    env.reset(seed=1)
    kept = [(seen, copy.deepcopy(seen)) for seen in (env.last()[0] for _ in decisions(env, 0))]
    assert all(data_equivalence(seen, then, exact=True) for seen, then in kept)


def test_last_gives_a_new_observation_each_time(module):
    env = module.env()
    env.reset(seed=1)
    for _ in zip(range(20), decisions(env, 0), strict=False):
        env.last()[0]["observation"][:] = 7
        assert data_equivalence(env.last()[0], env.observe(env.agent_selection), exact=True)


def test_writing_to_an_observation_changes_nothing():
    env = paper_auction_v0.env(illegal="raise")
    env.reset(seed=1, options={"position": {"players": [{"tokens": 1}] * 3}})
    env.last()[0]["action_mask"][:] = 1
    with pytest.raises(InputError, match="illegal"):
        env.step(env.action_space("player_0").n - 1)
