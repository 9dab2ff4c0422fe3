"""Scripted games with their right results, through AEC and Parallel."""

import json
from pathlib import Path

import pytest

from bidzoo.envs import AecGame, ParallelGame, make_game

CASES = [
    pytest.param(path.stem, case, id=f"{path.stem}: {case['name']}")
    for path in sorted((Path(__file__).parent / "cases").glob("*.json"))
    for case in json.loads(path.read_text())
]


def check_ending(env, rewards, case):
    for player, expected in zip(env.position()["players"], case["end"], strict=True):
        for field, value in expected.items():
            assert player[field] == (sorted(value) if field == "hand" else value)
    if "rewards" in case:
        assert list(rewards.values()) == pytest.approx(case["rewards"])


@pytest.mark.parametrize(("game", "case"), CASES)
def test_case_through_aec(game, case):
    env = AecGame(make_game(game, **case.get("rules", {})), illegal="raise")
    env.reset(seed=0, options={"position": case["position"]})
    for seat, move in case["moves"]:
        assert env.agent_selection == f"player_{seat}"
        env.step(env.legal_actions(env.agent_selection)[move])
    assert all(env.terminations.values())
    check_ending(env, env.rewards, case)


@pytest.mark.parametrize(("game", "case"), CASES)
def test_case_through_parallel(game, case):
    env = ParallelGame(make_game(game, **case.get("rules", {})), illegal="raise")
    _, infos = env.reset(seed=0, options={"position": case["position"]})
    moves = [(f"player_{seat}", move) for seat, move in case["moves"]]
    while moves:
        asked = {agent for agent, info in infos.items() if info["asked"]}
        cycle, moves = dict(moves[: len(asked)]), moves[len(asked) :]
        assert set(cycle) == asked
        actions = {agent: env.legal_actions(agent)[move] for agent, move in cycle.items()}
        _, rewards, terminations, _, infos = env.step(actions)
    assert all(terminations.values())
    assert env.agents == []
    check_ending(env, rewards, case)
