"""Series, and entrants that remember or listen."""

import json
import sys

import onnx
import onnx.parser
import pytest

from bidzoo.agents.onnx_agent import describe
from bidzoo.envs import make_game

from .hosting import PATIENT, ROOT, arena, bot, games, sql, write

DUEL = make_game("paper_auction", players=2, prizes=[1], max_rebids=0)
DUELS = ["--rule", "players=2", "--rule", "prizes=[1]", "--rule", "max_rebids=0", *PATIENT]


def bids_of(db, name):
    """By deal and seat, in a duel of one bid each."""
    rows = sql(
        db, "SELECT deal, seat, moves, entrant = (SELECT entrant FROM names WHERE name = ?) FROM games", name
    )
    return sorted((deal, moves[2 * (seat if alone else 1 - seat)]) for deal, seat, moves, alone in rows)


def test_series_are_whole_and_are_what_intervals_count(db, tmp_path, bidzoo, ranked):
    plain, usual = tmp_path / "plain.db", ["paced", "random", "--seed", 1]
    assert arena(db, *usual, "--deals", 10, "--series", 4) == 0
    assert arena(plain, *usual, "--deals", 12) == 0
    assert games(db) == games(plain)
    in_series, by_deal = ranked(db)["paced"], ranked(plain)["paced"]
    assert (len(in_series["by_game"]), by_deal["by_game"]) == (4, None)
    assert sum(in_series["by_game"]) / 4 == pytest.approx(in_series["win_share"]) == by_deal["win_share"]
    assert in_series["win_share_low"] != by_deal["win_share_low"]
    assert "12 deals in series of 4" in bidzoo("leaderboard", "--db", db).out
    assert "series=4, not 2" in bidzoo.refusal("arena", "paper_auction", "--db", db, "--series", 2)


def test_adaptive_learns_within_a_series_and_a_lost_game_is_played_again_alike(db, ranked):
    assert (
        arena(db, "adaptive", "proportional", "--series", 3, "--deals", 3, "--rule", "players=2", "--seed", 1)
        == 0
    )
    whole = games(db)
    sql(db, "DELETE FROM games WHERE deal = 2")
    assert arena(db, "adaptive") == 0
    assert [game[2:] for game in games(db)] == [game[2:] for game in whole]
    assert not any(entry["retired"] for entry in ranked(db).values())


@pytest.mark.slow
def test_search_is_known_again_by_its_moves(db, ranked):
    for agents in (["search", "random", "--deals", 1, "--rule", "max_turns=4"], ["search", "paced"]):
        assert arena(db, *agents, game="presidency") == 0
    assert sql(db, "SELECT count(*) FROM entrants") == [(3,)]
    assert ranked(db)["search"]["games"] == 12


def test_a_graphs_state_lasts_for_one_series(db, tmp_path):
    model = onnx.parser.parse_model(
        f"""<ir_version: 8, opset_import: ["": 15]>
        counting (float[N, {DUEL.observation_size}] observation, float[N, 31] action_mask, float[N, 1] state)
            => (float[N, 31] probabilities, float[N, 1] next_state) {{
            bids = Constant <value = float[31] {{{", ".join(map(str, range(31)))}}}> ()
            one = Constant <value = float {{1}}> ()
            chosen = Equal (state, bids)
            probabilities = Cast <to = 1> (chosen)
            next_state = Add (state, one) }}"""
    )
    describe(model, DUEL)
    onnx.save(model, tmp_path / "counting.onnx")
    assert arena(db, f"counting={tmp_path}/counting.onnx", "random", "--series", 3, "--deals", 6, *DUELS) == 0
    assert bids_of(db, "counting") == [(deal, deal % 3) for deal in range(6) for _ in range(2)]


COUNTING = """
import numpy as np
from bidzoo.agents import SeatedAgent

class Counting(SeatedAgent):
    def inform(self, memory, event):
        memory["results"] = memory.get("results", 0) + (event["type"] == "result")

    def decide(self, asked):
        assert all(asked.view(row)["prize"] == 1 for row in range(len(asked)))
        bids = [asked.legal(row)[f"bid {memory['results']}"] for row, memory in enumerate(asked.memories)]
        return np.eye(31)[bids]
"""


@pytest.mark.slow
def test_a_modules_memory_hears_results_and_lasts_for_one_series(db, tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"counting.py": COUNTING}))
    assert arena(db, "counting=counting:Counting", "random", "--series", 3, "--deals", 6, *DUELS) == 0
    assert bids_of(db, "counting") == [(deal, deal % 3) for deal in range(6) for _ in range(2)]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_program_that_asks_is_told_its_own_events_and_has_a_process_for_each_series(db, tmp_path):
    listener = bot("spy", tmp_path).replace("cmd:", "cmd:--events ")
    flags = [
        "--series",
        2,
        "--deals",
        4,
        "--rule",
        "players=2",
        "--rule",
        "max_turns=3",
        "--no-trial",
        *PATIENT,
    ]
    assert arena(db, listener, "paced", *flags, game="presidency") == 0
    assert sql(db, "SELECT count(*), count(fault) FROM games") == [(8, 0)]
    logs = [[*map(json.loads, path.read_text().splitlines())] for path in tmp_path.glob("*.requests")]
    assert len(logs) == 2 * 2
    for requests in logs:
        events, seat = [event for request in requests for event in request["events"]], requests[0]["seat"]
        assert [each["type"] for each in events if each["type"] in ("start", "result")] == [
            "start",
            "result",
        ] * 2
        ends = [(each["series_game"], each["events"][-1]["type"]) for each in requests if not each["legal"]]
        assert ends == [(1, "result"), (2, "result")]
        assert {event["seat"] for event in events if "hand" in event or "value" in event} == {seat}


def test_the_example_that_listens_is_fit_and_is_an_agent_for_eval(bidzoo):
    spec = f"cmd:--events {sys.executable} {ROOT}/examples/bots/listener.py"
    assert (
        "is fit" in bidzoo("check", "paper_auction", spec, "--series", 2, "--rule", "players=2", *PATIENT).out
    )
    assert (
        "proportional" in bidzoo("eval", "paper_auction", spec, "--against", "proportional", "--games", 3).out
    )
