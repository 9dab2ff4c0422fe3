"""Agents that are not ours, and what each way of playing them does about their faults."""

import numpy as np
import pytest

from bidzoo.agents import Agent, BadPolicyError, SeatedAgent, Seating, gym_env, load, load_for, vetted
from bidzoo.agents.base import RandomAgent
from bidzoo.envs import Batch, make_game
from bidzoo.eval import measure, play
from bidzoo.solve import best_response

GAME = make_game("paper_auction", players=2, tokens=4, prizes=[1, 2, 3])


def even(masks):
    return masks / masks.sum(axis=1, keepdims=True)


FAULTS = {
    "NaN": (lambda masks: np.full(masks.shape, np.nan), "did not answer with probabilities"),
    "illegal mass": (lambda masks: even(np.ones(masks.shape)), "did not answer with probabilities"),
    "logits": (lambda masks: masks - 0.5, "did not answer with probabilities"),
    "shape": (lambda masks: even(masks)[0], "answered with shape"),
    "words": (lambda masks: "all in", "other than numbers"),
    "exception": (lambda masks: 1 / 0, "failed: ZeroDivisionError"),
}


def subclass(answer):
    class Mine(Agent):
        def probabilities(self, observations, masks):
            return answer(masks)

    return Mine(GAME, "mine")


def subclass_of_ours(answer):
    class Mine(RandomAgent):
        def probabilities(self, observations, masks):
            return answer(masks)

    return Mine(GAME, "mine")


def patched(answer):
    agent = RandomAgent(GAME, "mine")
    agent.probabilities = lambda observations, masks: answer(masks)
    return agent


def seated(answer):
    class Mine(SeatedAgent):
        def decide(self, asked):
            return answer(asked.masks)

    return Mine(GAME, "mine")


def in_measure(agent):
    return measure(GAME, agent, load_for("random", GAME), 40)


def in_play(agent):
    return play(GAME, [agent], np.zeros((20, 2), int), np.arange(20))


def in_gym_env(agent):
    env = gym_env("paper_auction", agent, **GAME.options.changed())
    for seed in range(20):
        env.reset(seed=seed)
        while not env.step(0)[2]:
            pass


@pytest.mark.parametrize("use", [in_measure, in_play, in_gym_env])
@pytest.mark.parametrize("kind", [subclass, subclass_of_ours, patched, seated])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_answer_is_named(use, kind, fault):
    answer, cause = FAULTS[fault]
    with pytest.raises(BadPolicyError, match=f"The agent mine .*{cause}"):
        use(kind(answer))


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_answer_is_named_by_best_response(fault):
    answer, cause = FAULTS[fault]
    with pytest.raises(BadPolicyError, match=cause):
        best_response(subclass_of_ours(answer))


def test_an_agents_own_act_does_not_turn_nan_into_a_bid():
    with pytest.raises(BadPolicyError):
        subclass(FAULTS["NaN"][0]).act(GAME.observe(GAME.deal(0), 0, asked=True))


class Vandal(Agent):
    def probabilities(self, observations, masks):
        chances = even(masks)
        observations[:], masks[:] = 9, 0
        return chances


def test_changing_observations_and_masks_in_place_changes_no_result():
    vandal, honest = Vandal(GAME, "vandal"), load_for("random", GAME)
    assert in_measure(vandal) == in_measure(honest)
    spoiled, clean = best_response(vandal), best_response(honest)
    assert spoiled.win_share == pytest.approx(clean.win_share)
    assert [str(leak) for leak in spoiled.leaks()] == [str(leak) for leak in clean.leaks()]


@pytest.mark.parametrize(
    ("chosen", "cause"),
    [(99, "action 99, which is not legal"), (-1, "action -1"), (0.5, "not one action id"), (None, "not one")],
)
def test_an_agents_own_choices_are_checked(chosen, cause):
    class Samples(RandomAgent):
        def sample(self, observations, masks, rng):
            return [chosen] * len(masks)

    class Acts(RandomAgent):
        def act(self, observation, rng=None):
            return chosen

    for kind in (Samples, Acts):
        with pytest.raises(BadPolicyError, match=cause):
            in_gym_env(kind(GAME, "mine"))


def test_an_agents_own_choices_are_honoured():
    class AllIn(RandomAgent):
        def sample(self, observations, masks, rng):
            return masks.sum(axis=1) - 1

    batch, rng = Batch(GAME, 30), np.random.default_rng(0)
    seating = Seating(GAME, [AllIn(GAME, "all in")], np.zeros((30, 2)))
    step = batch.reset(0)
    assert set(seating.sample(batch.states, *step[:2], rng, uniforms=np.zeros(30))) == {4}
    assert {seating.act(batch.states[:1], rng) for _ in range(9)} == {4}


def test_one_memory_for_two_seats_is_refused():
    class Shares(SeatedAgent):
        def sit(self, seat, notebook={}):  # noqa: B006
            return notebook

        def decide(self, asked):
            return even(asked.masks)

    with pytest.raises(BadPolicyError, match="two seats one memory"):
        in_measure(Shares(GAME, "mine"))


def test_our_agents_are_not_wrapped_and_others_only_once():
    for name in ("random", "expert", "champion"):
        agent = load(name, "paper_auction")
        assert vetted(agent) is agent
        assert agent.thread_safe
    mine = vetted(subclass(even))
    assert vetted(mine) is mine


def test_thread_safety_is_declared_and_never_inherited_by_a_users_class():
    class Declared(RandomAgent):
        thread_safe = True

    assert vetted(Declared(GAME, "mine")).thread_safe
    assert not vetted(subclass_of_ours(even)).thread_safe
    assert not vetted(patched(even)).thread_safe


def test_a_subclass_that_skips_init_still_plays():
    class Bare(Agent):
        def __init__(self):
            pass

        def probabilities(self, observations, masks):
            return even(masks)

    assert in_measure(Bare()) == in_measure(load_for("random", GAME))
    assert load_for(Bare(), GAME).name == "Bare"
