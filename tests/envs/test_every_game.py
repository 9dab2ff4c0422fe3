"""What holds for every game, under any options and any play."""

import copy
import itertools
import json
import pickle
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import seed as hypothesis_seed
from hypothesis import strategies as st

from bidzoo.envs import AecGame, Batch, InputError, ParallelGame
from bidzoo.envs.engine.kernels import ILLEGAL
from bidzoo.envs.presidency_v0.narration import votes

from .playing import choose, decisions, games, is_over, restarted, sight


def on_many_games(examples):
    """Run a test of `(env, seed)` on fresh games with made-up options."""

    def decorate(check):
        @settings(max_examples=examples)
        @given(data=st.data(), seed=st.integers(0, 2**64 - 1))
        def test(name, data, seed):
            env = AecGame(data.draw(games(name)), render_mode="ansi", illegal="raise")
            env.reset(seed=seed)
            check(env, seed)

        # Hypothesis derives its fixed seed from the test's source, which these tests would share.
        return hypothesis_seed(check.__name__)(test)

    return decorate


@on_many_games(30)
def test_the_mask_is_exactly_what_step_accepts(env, seed):
    for _ in decisions(env, seed):
        before, mask = env.position(), env.observe(env.agent_selection)["action_mask"]
        names = env.legal_actions(env.agent_selection)
        assert list(names.values()) == np.flatnonzero(mask).tolist() != []
        for action in np.flatnonzero(mask == 0):
            with pytest.raises(InputError, match="illegal"):
                env.step(action)
        assert env.position() == before
        for action in names.values():
            assert env.game.act(env._state.copy(), action) != ILLEGAL


@on_many_games(60)
def test_only_the_asked_seat_has_more_to_do_than_wait(env, seed):
    def check(idle):
        for agent in idle:
            assert env.legal_actions(agent) == {"wait": 0}
            assert np.flatnonzero(env.observe(agent)["action_mask"]).tolist() == [0]

    for _ in decisions(env, seed):
        assert env.agents == env.possible_agents
        check(set(env.agents) - {env.agent_selection})
    check(env.possible_agents)


@on_many_games(40)
def test_observations_and_state_stay_in_their_spaces(env, seed):
    assert len(set(env.observation_names)) == env.observation_space("player_0")["observation"].shape[0]
    for _ in decisions(env, seed):
        assert env.state_space.contains(env.state())
    for agent in env.agents:
        assert env.observation_space(agent).contains(env.observe(agent))


def standings(env):
    players = env.position()["players"]
    if env.game.name == "paper_auction":
        return [(player["points"], player["tokens"]) for player in players]
    return [(votes(player), sum(player["hand"])) for player in players]


@on_many_games(100)
def test_the_game_ends_and_pays_what_the_rules_say(env, seed):
    seats, totals, rng = env.game.players, Counter(), random.Random(seed)
    for agent in env.agent_iter(100_000):
        seen, reward, terminated, truncated, _ = env.last()
        assert not truncated
        assert sum(env.rewards.values()) == pytest.approx(0, abs=1e-12)
        assert terminated or reward == 0 or env.game.options.reward == "score"
        totals[agent] += reward
        env.step(None if terminated else choose(seen["action_mask"], rng))
    assert env.agents == []

    places = standings(env)
    if env.game.options.reward == "win":
        shares = [(place == max(places)) / places.count(max(places)) for place in places]
        expected = [(seats * share - 1) / (seats - 1) for share in shares]
    else:
        scores, stake = [score for score, _ in places], env.game.rules["stake"][0]
        expected = [(score - (sum(scores) - score) / (seats - 1)) / stake for score in scores]
    assert [totals[agent] for agent in env.possible_agents] == pytest.approx(expected)


def check_tokens(options, before, after):
    """Only a sale changes anything: the winner's own bid goes to the bank, and the prize to the winner."""
    players, prizes = copy.deepcopy(before["players"]), Counter([before["prize"], *before["bag"]])
    if "answered" not in after and "tie" not in after:
        sale = after["shown"]
        assert sale["bids"][sale["winner"]] == max(bid for bid in sale["bids"] if bid is not None)
        players[sale["winner"]]["tokens"] -= sale["bids"][sale["winner"]]
        players[sale["winner"]]["points"] += before["prize"]
        prizes[before["prize"]] -= 1
    assert after["players"] == players
    assert Counter(filter(None, [after["prize"], *after["bag"]])) == +prizes
    assert min(player["tokens"] for player in players) >= 0


def check_cash(options, before, after):
    """Cards move only as a turn's payment says, and appear only where the rules draw one."""
    hands = [Counter(player["hand"]) for player in before["players"]]
    draws = Counter()
    if after["turn"] > before["turn"]:
        turn = after["last_turn"]
        if turn["paid"]:
            assert Counter(turn["paid"]) <= hands[turn["payer"]]
            hands[turn["payer"]] -= Counter(turn["paid"])
        if turn["payee"] is not None:
            hands[turn["payee"]] += Counter(turn["paid"])
        cancelled = turn["event"] not in ("debate", "super_tuesday") and [True] not in turn["answers"]
        draws[turn["initiator"]] += cancelled
        draws[after["initiator"]] += "event" in after
    for seat, player in enumerate(after["players"]):
        drawn = Counter(player["hand"]) - hands[seat]
        assert hands[seat] + drawn == Counter(player["hand"])
        assert drawn.total() == draws[seat]
        assert all(options.cash_cards[card] for card in drawn)
    owned = [code for player in after["players"] for code in player["states"]]
    assert len({*owned, *after["row"]}) == len(owned) + len(after["row"])
    assert {code for player in before["players"] for code in player["states"]} <= set(owned)


@on_many_games(60)
def test_money_and_tokens_are_conserved(env, seed):
    check = {"paper_auction": check_tokens, "presidency": check_cash}[env.game.name]
    positions = [*(env.position() for _ in decisions(env, seed)), env.position()]
    for before, after in itertools.pairwise(positions):
        check(env.game.options, before, after)


@on_many_games(50)
def test_aec_parallel_and_batch_play_the_same_game(env, seed):
    parallel, batch = ParallelGame(env.game, illegal="raise"), Batch(env.game, 1, False, "raise")
    seen, infos = parallel.reset(seed=seed)
    step, rng = batch.reset(seeds=[seed]), random.Random(seed)
    while parallel.agents:
        actions = {}
        for _ in range(sum(info["asked"] for info in infos.values())):
            agent = env.agent_selection
            assert infos[agent]["asked"]
            assert agent == f"player_{step.seat[0]}"
            for field, values in env.observe(agent).items():
                assert values.tolist() == seen[agent][field].tolist() == getattr(step, field)[0].tolist()
            actions[agent] = choose(step.action_mask[0], rng)
            env.step(actions[agent])
            step = batch.step([actions[agent]])
        seen, rewards, terminations, _, infos = parallel.step(actions)
        assert rewards == env.rewards
        assert step.rewards[0] == pytest.approx(list(rewards.values()), abs=1e-6)
        assert terminations == env.terminations == dict.fromkeys(env.agents, step.done[0])
        assert env.position() == parallel.position() == batch.position(0)


@on_many_games(30)
def test_a_copy_a_pickle_and_a_reloaded_position_continue_identically(env, seed):
    actions = list(decisions(env, seed))
    ending, split = env.position(), seed % len(actions)
    env.reset(seed=seed)
    for action in actions[:split]:
        env.step(action)
    reloaded = restarted(env, json.loads(json.dumps(env.position())), seed=1)
    twins = [copy.copy(env), copy.deepcopy(env), pickle.loads(pickle.dumps(env)), reloaded]
    for action in actions[split:]:
        for table in (env, *twins):
            table.step(action)
        for twin in twins:
            assert (twin.agent_selection, twin.rewards) == (env.agent_selection, env.rewards)
            assert twin.state().tolist() == env.state().tolist()
    assert all(is_over(twin) and twin.position() == ending for twin in twins)


@on_many_games(30)
def test_every_position_loads_as_it_was_written(env, seed):
    twin = restarted(env, {})
    for _ in itertools.chain(decisions(env, seed), ["the end"]):
        twin.reset(options={"position": env.position()})
        assert twin.position() == env.position()
        assert twin.state().tolist() == env.state().tolist()


@on_many_games(30)
def test_a_view_starts_a_game_with_other_secrets_that_looks_the_same(env, seed):
    twin = restarted(env, {})
    for number, _ in enumerate(itertools.chain(decisions(env, seed), ["the end"])):
        for agent in {env.agent_selection, f"player_{number % env.game.players}"}:
            view = env.view(agent)
            assert "seed" not in view
            twin.reset(seed=number, options={"position": view})
            assert twin.agent_selection == env.agent_selection
            assert sight(twin, agent) == sight(env, agent)
            assert twin.view(agent) == view
            assert twin.infos == env.infos
            assert twin.render() == env.render()


@on_many_games(25)
def test_a_sealed_choice_shows_to_nobody_else(env, seed):
    for action in decisions(env, seed):
        chooser, before = env.agent_selection, env.position()
        twins = []
        for choice in (action, max(env.legal_actions(chooser).values())):
            twins.append(restarted(env, before))
            twins[-1].step(choice)
        first, second = twins
        if "answered" in first.position():
            assert first.render() == second.render()
            assert (first.infos, first.rewards) == (second.infos, second.rewards)
            for rival in set(env.agents) - {chooser}:
                assert sight(first, rival) == sight(second, rival)
                assert first.view(rival) == second.view(rival)


@on_many_games(20)
def test_an_empty_position_is_the_usual_deal(env, seed):
    assert restarted(env, {}, seed).position() == env.position()
