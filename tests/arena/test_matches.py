"""Scheduling, identity, and runs that are split, killed or doubled."""

import json
import signal
import sqlite3
import subprocess
import sys

import numpy as np
import pytest

from bidzoo.agents import load_for
from bidzoo.agents.heuristics import resolve_expert
from bidzoo.agents.playing import play
from bidzoo.envs import make_game
from bidzoo.eval.arena.arguments import split_name
from bidzoo.eval.arena.store import open_store

from .hosting import (
    PATIENT,
    UNTRIED,
    arena,
    arena_arguments,
    bidding,
    bot,
    games,
    is_alive,
    noted,
    sql,
    wait_for,
    write,
)

PAPER = make_game("paper_auction")


def start(db, *arguments):
    return subprocess.Popen([sys.executable, "-m", "bidzoo.cli", *arena_arguments(db, *arguments)])


@pytest.mark.parametrize(("players", "pairings"), [(2, 3), (3, 6), (5, 6)])
def test_every_pairing_plays_every_deal_from_every_seat(db, players, pairings):
    assert arena(db, "random", "paced", "saver", "--deals", 7, "--rule", f"players={players}") == 0
    places = sql(db, "SELECT deal, seat, count(*) FROM games GROUP BY deal, seat")
    assert places == [(deal, seat, pairings) for deal in range(7) for seat in range(players)]


@pytest.mark.parametrize("name", ["paper_auction", "presidency"])
def test_stored_shares_are_those_of_a_plain_match(db, name):
    assert arena(db, "paced", "random", "--deals", 8, "--seed", 3, game=name) == 0
    with open_store(db) as store:
        season = store.season()
        stored = store.results((store.entrant("paced").id, store.entrant("random").id), range(8))
    seats = np.array([result.seat for result in stored])
    agents = [load_for(agent, season.game) for agent in ("paced", "random")]
    seating = (np.arange(3) != seats[:, None]).astype(int)
    shares = play(season.game, agents, seating, season.seeds(result.deal for result in stored))
    assert [result.payoff for result in stored] == shares[np.arange(24), seats].tolist()


def test_only_missing_games_are_played(db, tmp_path, capsys):
    def played(*arguments):
        assert arena(db, *arguments, "--json") == 0
        return json.loads(capsys.readouterr().out)["played"]

    assert played("random", "paced", "--deals", 5, "--seed", 1) == 2 * 15
    assert played("random", "paced") == 0
    assert played("saver") == 4 * 15
    assert played("--deals", 6) == 6 * 3
    sql(db, "DELETE FROM games WHERE deal = 2 AND seat = 1")
    assert played() == 6
    assert played("--withdraw", "saver", "renamed=saver") == 0
    assert arena(tmp_path / "once.db", "saver", "paced", "random", "--deals", 6, "--seed", 1) == 0
    assert games(db) == games(tmp_path / "once.db")


def test_without_a_seed_each_file_has_its_own_deals(db, tmp_path):
    for path in (db, tmp_path / "other.db"):
        assert arena(path, "random", "paced", "--deals", 5) == 0
    assert games(db) != games(tmp_path / "other.db")


def test_other_names_for_a_built_in_are_copies(db, tmp_path, ranked):
    write(tmp_path, {"copy.onnx": load_for("hard", PAPER).content})
    expert = resolve_expert("expert", PAPER)
    assert (
        arena(db, "champion", "hard", tmp_path / "copy.onnx", "expert", expert, "--deals", 1, *UNTRIED) == 0
    )
    hashes = {name: row["hash"] for name, row in ranked(db).items()}
    assert hashes["champion"] == hashes["hard"] == hashes["copy.onnx"] != hashes["expert"] == hashes[expert]


def test_the_arena_file_is_opened_by_its_path_and_not_as_a_uri(tmp_path, monkeypatch):
    """SQLite refuses the URI of a network share."""
    opened, connect = [], sqlite3.connect
    monkeypatch.setattr(
        sqlite3, "connect", lambda path, *rest, **more: opened.append(path) or connect(path, *rest, **more)
    )
    assert arena(db := tmp_path / "a?b#c%20.db", "random", "paced", "--deals", 1) == 0
    assert {*opened} == {str(db)}


@pytest.mark.parametrize(
    ("argument", "expected"),
    [
        ("random", ("random", "random")),
        ("=1+1=random", ("=1+1", "random")),
        ("<img src=x>=random", ("<img src=x>", "random")),
        ("cmd:bot --depth=2", ("cmd:bot --depth=2", "cmd:bot --depth=2")),
        ("a=b=cmd:bot --depth=2", ("a=b", "cmd:bot --depth=2")),
        ("lr=0.1.onnx", ("lr=0.1.onnx", "lr=0.1.onnx")),
        ("slow=lr=0.1.onnx", ("slow", "lr=0.1.onnx")),
    ],
)
def test_names_and_specs_may_hold_equals_signs(argument, expected, tmp_path):
    (tmp_path / "lr=0.1.onnx").touch()
    assert split_name(argument, tmp_path) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("ending", [signal.SIGKILL, pytest.param(signal.SIGINT, marks=pytest.mark.slow)])
def test_a_killed_run_on_two_workers_resumes_to_the_games_of_one_worker(db, tmp_path, ending):
    entrants = ["random", "paced", "saver", bot("trap", tmp_path), "--deals", 3, "--seed", 5, *UNTRIED]
    assert arena(tmp_path / "whole.db", *entrants) == 0
    (tmp_path / "trap").touch()
    with start(db, *entrants, "--workers", 2) as run:
        workers = wait_for(lambda: noted(tmp_path / "worker"))
        wait_for(lambda: games(db))
        run.send_signal(ending)
    wait_for(lambda: not any(map(is_alive, workers + noted(tmp_path / "pids"))), 30)
    assert len(games(db)) < len(games(tmp_path / "whole.db"))
    assert arena(db) == 0
    assert games(db) == games(tmp_path / "whole.db")


@pytest.mark.slow
def test_trials_in_two_workers_admit_and_play_as_in_one(db, tmp_path, bidzoo):
    files = {"a.sh": bidding(3), "b.sh": bidding(4), "broken.sh": "echo no luck >&2; exit 1"}
    flags = ["--entries", write(tmp_path / "entries", files), "--deals", 1, "--seed", 5, *PATIENT]
    alone, shared = (
        bidzoo.json(*arena_arguments(path, *flags, "--workers", count))
        for count, path in enumerate((tmp_path / "alone.db", db), 1)
    )
    assert shared == alone
    assert "no luck" in shared["unfit"]["broken"]
    assert games(db) == games(tmp_path / "alone.db") != []


@pytest.mark.slow
def test_two_runs_on_one_new_file_store_each_game_once(db, tmp_path):
    entrants = ["random", "paced", "saver", "sniper", "gambler", "--deals", 300, "--seed", 5]
    runs = [start(db, *entrants, "--workers", 1) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert sql(db, "PRAGMA integrity_check") == [("ok",)]
    assert arena(tmp_path / "alone.db", *entrants) == 0
    assert games(db) == games(tmp_path / "alone.db")
