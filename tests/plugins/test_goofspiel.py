"""The example plug-in: it is the real game, and the commands work for it with no edit to bidzoo."""

import importlib.metadata
import json
import random
import tomllib
from pathlib import Path

import pettingzoo
import pyspiel
import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "goofspiel"


def test_the_tests_see_the_entry_point_that_an_install_gives():
    declared = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]["entry-points"]
    found = importlib.metadata.entry_points(group="bidzoo.games")
    assert declared["bidzoo.games"].items() <= {entry.name: entry.value for entry in found}.items()


def test_it_agrees_with_openspiel_move_for_move_on_1000_games():
    rng, tables, ties = random.Random(0), {}, 0
    for seed in range(1000):
        size = players, cards = rng.choice([(2, 13), (2, 4), (3, 7), (4, 2), (6, 5)])
        if size not in tables:
            tables[size] = (
                pettingzoo.make("parallel", "bidzoo/goofspiel-v0", players=players, cards=cards),
                pyspiel.load_game("goofspiel", {"players": players, "num_cards": cards}),
            )
        ours, theirs = tables[size][0], tables[size][1].new_initial_state()
        seen, _ = ours.reset(seed=seed)
        while ours.agents:
            legal = {agent: seen[agent]["action_mask"].nonzero()[0].tolist() for agent in ours.agents}
            bids = {agent: rng.choice(hand) for agent, hand in legal.items()}
            if not theirs.is_terminal():  # OpenSpiel plays the last, forced round by itself
                view = ours.view("player_0")
                left = [outcome + 1 for outcome, _ in theirs.chance_outcomes()]
                assert left == sorted([view["prize"], *view["deck"]])
                assert points(theirs) == [player["points"] for player in view["players"]]
                theirs.apply_action(view["prize"] - 1)
                assert list(legal.values()) == [theirs.legal_actions(seat) for seat in range(players)]
                theirs.apply_actions(list(bids.values()))
            seen, rewards, *_ = ours.step(bids)
        assert theirs.is_terminal()
        assert points(theirs) == [player["points"] for player in ours.position()["players"]]
        assert [reward > 0 for reward in rewards.values()] == [paid > 0 for paid in theirs.returns()]
        ties += points(theirs).count(max(points(theirs))) > 1
    assert ties > 20


def points(state):
    return [int(word) for word in str(state).partition("Points:")[2].split()]


def test_an_agent_is_trained_measured_entered_and_replayed(bidzoo, tmp_path):
    run, db, replay = tmp_path / "run", tmp_path / "arena.db", tmp_path / "game.json"
    small = ("--set", "tables=256", "--set", "minibatch=256", "--set", "warm_up=0.5")
    trained = bidzoo.json("train", "goofspiel", "--steps", 30_000, *small, "--games", 200, "--out", run)
    assert next(row for row in trained["results"] if row["against"] == "random")["low"] > 0.5

    bidzoo("eval", "goofspiel", run, "--games", 2, "--replay", replay)
    assert len(json.loads(replay.read_text())["moves"]) == 26
    assert "Goofspiel" in bidzoo("replay", replay, "--terminal").out

    patient = ("--limit", "move_seconds=60", "--workers", 1)
    played = bidzoo.json("arena", "goofspiel", f"mine={run}", "random", "--db", db, "--deals", 20, *patient)
    assert (played["played"], played["faults"]) == (40, 0)
    board = bidzoo.json("leaderboard", "--db", db, "--verify", "--html", tmp_path / "board.html")
    assert [entry["name"] for entry in board["entries"]] == ["mine", "random"]


@pytest.mark.parametrize(
    ("command", "part"),
    [
        ("solve goofspiel", "solver"),
        ("eval goofspiel champion", "shipped agents"),
        ("arena goofspiel random --season standard --db a.db", "standard season"),
    ],
)
def test_a_command_names_the_part_that_it_misses(bidzoo, command, part, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert f"{part}, and goofspiel has none" in bidzoo.refusal(*command.split())
