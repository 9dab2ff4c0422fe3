"""Checks on masks, spaces, rewards and positions."""

import json
import random
from collections.abc import Iterable

import numpy as np

from bidzoo.envs import AecGame, InputError
from bidzoo.envs.testing.playing import choose, decisions, moments, started


def the_mask_is_exactly_what_step_accepts(env: AecGame, seed: int) -> None:
    for _ in decisions(env, seed):
        before, mask = env.position(), env.observe(env.agent_selection)["action_mask"]
        legal = list(env.legal_actions(env.agent_selection).values())
        assert legal == np.flatnonzero(mask).tolist() != []
        for action in np.flatnonzero(mask == 0):
            try:
                env.step(action)
            except InputError:
                continue
            raise AssertionError(f"The masked action {action} was played.")
        assert env.position() == before
        for allowed in legal:
            env.snapshot().child(allowed)


def only_the_asked_seat_has_more_to_do_than_wait(env: AecGame, seed: int) -> None:
    def check(idle: Iterable[str]) -> None:
        for agent in idle:
            assert env.legal_actions(agent) == {"wait": 0}
            assert np.flatnonzero(env.observe(agent)["action_mask"]).tolist() == [0]

    for _ in decisions(env, seed):
        assert env.agents == env.possible_agents
        check(set(env.agents) - {env.agent_selection})
    check(env.possible_agents)


def observations_and_state_stay_in_their_spaces(env: AecGame, seed: int) -> None:
    assert len(set(env.observation_names)) == env.game.observation_size
    for _ in decisions(env, seed):
        assert env.state_space.contains(env.state())
    for agent in env.agents:
        assert env.observation_space(agent).contains(env.observe(agent))


def the_game_ends_and_pays_what_its_result_says(env: AecGame, seed: int) -> None:
    game, totals, rng = env.game, dict.fromkeys(env.agents, 0.0), random.Random(seed)
    kind = game.result_kind
    for agent in env.agent_iter(1_000_000):
        _, reward, terminated, truncated, _ = env.last()
        assert not truncated
        assert abs(sum(env.rewards.values())) < 1e-12 or not kind.has_winners
        assert terminated or reward == 0 or game.options.reward == "score"
        totals[agent] += reward
        env.step(None if terminated else choose(env.observe(agent)["action_mask"], rng))
    assert env.agents == []

    *_, end, result = env.events("all")
    assert (end["type"], result["type"]) == ("end", "result")
    payoffs = np.array(result[kind.event_field])
    assert kind.low <= payoffs.min() <= payoffs.max() <= kind.high, f"The payoffs {payoffs} exceed the stake."
    if game.options.reward != "score":
        expected = (payoffs - kind.zero) / kind.unit
    else:
        scores = np.array(result["scores"])
        expected = (scores - (scores.sum() - scores) / (game.players - 1)) / game.rules["stake"][0]
    assert np.allclose(list(totals.values()), expected)


def every_reward_on_offer_has_a_stake(env: AecGame, seed: int) -> None:
    assert env.game.rules["stake"][0] > 0 or env.game.options.rewards == ("win",), (
        "compile_options must set the stake, the total score on offer, which reward='score' divides by."
    )


def every_position_loads_as_it_was_written(env: AecGame, seed: int) -> None:
    twin = started(env.game, 0)
    for _ in moments(env, seed):
        twin.reset(options={"position": json.loads(json.dumps(env.position()))})
        assert twin.position() == env.position()
        assert twin.state().tolist() == env.state().tolist()


def an_empty_position_is_the_usual_deal(env: AecGame, seed: int) -> None:
    assert started(env.game, seed, {}).position() == env.position()


def options_for_the_observation_only_append_to_it(env: AecGame, seed: int) -> None:
    options = env.game.options
    plain = started(
        type(env.game)(**options.as_json() | dict.fromkeys(options.observation_only, False)), seed
    )
    size = plain.game.observation_size
    assert env.game.elements[:size] == plain.game.elements
    for action in decisions(env, seed):
        seen = env.observe(env.agent_selection)["observation"]
        assert seen[:size].tolist() == plain.observe(plain.agent_selection)["observation"].tolist()
        plain.step(action)
    assert plain.events("all") == env.events("all")


CHECKS = (
    every_reward_on_offer_has_a_stake,
    the_mask_is_exactly_what_step_accepts,
    only_the_asked_seat_has_more_to_do_than_wait,
    observations_and_state_stay_in_their_spaces,
    the_game_ends_and_pays_what_its_result_says,
    every_position_loads_as_it_was_written,
    an_empty_position_is_the_usual_deal,
    options_for_the_observation_only_append_to_it,
)
