"""Checks that every way of playing a game plays the same one."""

import copy
import itertools
import json
import pickle
import random

import numpy as np

from bidzoo.envs import AecGame, Batch, ParallelGame
from bidzoo.envs.replay import Replay
from bidzoo.envs.testing.playing import choose, decisions, is_over, moments, sight, started


def aec_parallel_batch_and_replay_play_and_tell_the_same_game(env: AecGame, seed: int) -> None:
    parallel = ParallelGame(env.game, illegal="raise", keep_events=True)
    batch = Batch(env.game, 1, autoreset=False, illegal="raise", keep_events=True)
    (seen, infos), step, rng = parallel.reset(seed=seed), batch.reset(seeds=[seed]), random.Random(seed)
    told, played = batch.events(0, "all"), []
    while parallel.agents:
        actions = {}
        for _ in range(sum(info["asked"] for info in infos.values())):
            agent = env.agent_selection
            assert infos[agent]["asked"]
            assert agent == f"player_{step.seat[0]}"
            for field, values in sight(env, agent).items():
                assert values == seen[agent][field].tolist() == getattr(step, field)[0].tolist()
            actions[agent] = choose(step.action_mask[0], rng)
            env.step(actions[agent])
            step = batch.step([actions[agent]])
            told += batch.events(0, "all")
        played += list(actions.values())
        seen, rewards, terminations, _, infos = parallel.step(actions)
        assert rewards == env.rewards
        assert np.allclose(step.rewards[0], list(rewards.values()), atol=1e-6)
        assert terminations == env.terminations == dict.fromkeys(env.agents, step.done[0])
        assert env.position() == parallel.position() == batch.position(0)
    replayed = itertools.chain(*Replay.from_actions(env.game, seed, env.possible_agents, played).events())
    assert (
        told == env.events("all") == parallel.events("all") == list(replayed) == json.loads(json.dumps(told))
    )


def a_copy_a_pickle_and_a_reloaded_position_continue_identically(env: AecGame, seed: int) -> None:
    actions = list(decisions(env, seed))
    ending, split = env.position(), seed % len(actions)
    env.reset(seed=seed)
    for action in actions[:split]:
        env.step(action)
    reloaded = started(env.game, 1, env.position())
    twins = [copy.copy(env), copy.deepcopy(env), pickle.loads(pickle.dumps(env)), reloaded]
    for action in actions[split:]:
        for table in (env, *twins):
            table.step(action)
        for twin in twins:
            assert (twin.agent_selection, twin.rewards) == (env.agent_selection, env.rewards)
            assert twin.state().tolist() == env.state().tolist()
    assert all(is_over(twin) and twin.position() == ending for twin in twins)


def a_snapshot_follows_the_game_and_never_changes(env: AecGame, seed: int) -> None:
    snapshots, positions = [env.snapshot()], [env.position()]
    for action in decisions(env, seed):
        last, agent = snapshots[-1], env.agent_selection
        assert (f"player_{last.seat}", last.result()) == (agent, None)
        assert (last.legal_actions(), last.view()) == (env.legal_actions(agent), env.view(agent))
        assert last.actions() == list(last.legal_actions().values())
        assert {name: values.tolist() for name, values in last.observation().items()} == sight(env, agent)
        snapshots.append(last.child(action))
        positions.append(snapshots[-1].position())
    payoffs = env.events("all")[-1][env.game.result_kind.event_field]
    assert (snapshots[-1].result(), positions[-1]) == (payoffs, env.position())
    batch = Batch(env.game, len(snapshots))
    batch.reset(snapshots=snapshots)
    assert [batch.position(row) for row in range(batch.size)] == positions


def a_batch_deals_a_view_as_reset_does(env: AecGame, seed: int) -> None:
    batch, seeds = Batch(env.game, 2), [seed, 7]
    for number in moments(env, seed):
        if number < 6 or number % 5 == 0 or is_over(env):
            view = env.view(f"player_{number % env.game.players}")
            batch.reset(seeds=seeds, view=view)
            for row, own in enumerate(seeds):
                twin, dealt = started(env.game, own, view), batch.snapshot(row)
                assert dealt.position() == twin.position()
                for action in itertools.islice(decisions(twin, seed), 8):
                    dealt = dealt.child(action)
                    assert dealt.position() == twin.snapshot().child(action).position()


CHECKS = (
    aec_parallel_batch_and_replay_play_and_tell_the_same_game,
    a_copy_a_pickle_and_a_reloaded_position_continue_identically,
    a_snapshot_follows_the_game_and_never_changes,
    a_batch_deals_a_view_as_reset_does,
)
