"""Verifying, replaying and publishing."""

import csv
import json
import os
import re
import shutil
from pathlib import Path

import pytest

from bidzoo.agents import load
from bidzoo.cli.main import main
from bidzoo.envs import make_game
from bidzoo.envs.replay import Replay
from bidzoo.eval.arena.store import open_store
from bidzoo.eval.leaderboard import leaderboard, text
from bidzoo.eval.leaderboard.page import to_html
from bidzoo.solve import best_response

from .hosting import PATIENT, UNTRIED, arena, bot, evenly, sql

SAMPLE = Path(__file__).with_name("schema_1.db")
NAMES = [
    "<script>document.title='taken'</script>",
    '"><img src=x onerror=alert(1)>',
    "=1+1",
    "@SUM(A1);-2",
    "x'); DROP TABLE games; --",
    "[bold red]:smile:[/] | {{ 7*7 }} 名 👩\u200d🔬",
]


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """A file whose entrants have those names, and its leaderboard."""
    db = tmp_path_factory.mktemp("awkward") / "arena.db"
    agents = ["random", "paced", "saver", "sniper", "gambler", "reader"]
    assert arena(db, *map("{}={}".format, NAMES, agents), "--deals", 10) == 0
    with open_store(db) as store:
        return db, leaderboard(store)


def test_names_stay_text_in_sql_the_terminal_and_a_spreadsheet(awkward, tmp_path, capsys):
    assert sorted(sql(awkward[0], "SELECT name FROM names")) == sorted(zip(NAMES, strict=True))
    assert main(["leaderboard", "--db", str(awkward[0]), "--csv", str(tmp_path / "board.csv")]) == 0
    printed = capsys.readouterr().out
    assert all(name in printed for name in NAMES)
    with (tmp_path / "board.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["name"] for row in rows} == {*NAMES[:2], "'=1+1", "'@SUM(A1);'-2", *NAMES[4:]}
    assert not any(cell.startswith(("=", "@", "+")) for row in rows for cell in row.values())


def test_names_stay_text_in_markdown(awkward):
    table = text.to_markdown(awkward[1]).partition("\n\n")[0]
    assert len({len(re.findall(r"(?<!\\)\|", line)) for line in table.splitlines()}) == 1
    assert not re.search(r"(?<!\\)[<\[]", table)


def test_the_page_shows_names_as_text_fetches_nothing_and_fits_a_phone(awkward, page, tmp_path):
    db, board = awkward
    (tmp_path / "board.html").write_bytes(to_html(board))
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.set_viewport_size({"width": 360, "height": 800})
    page.goto((tmp_path / "board.html").as_uri())
    names = [row.name for row in board.rows]
    assert page.locator("#ranking .who").all_text_contents() == names
    assert page.locator("#grid thead bdi").all_text_contents() == [*text.short_names(names).values()]
    assert page.locator("#grid tbody td:not(.none)").count() == 6 * 5
    assert page.locator("script, img").count() == 0
    assert len(fetched) == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    with open_store(db) as store:
        assert str(store.season().seed) not in page.content() + json.dumps(board.as_json())


@pytest.mark.parametrize(
    ("change", "telling"),
    [
        ("share = 0.75", "the stored win share is 0.75"),
        ("moves = substr(moves, 1, 4)", "its moves stop before the end"),
        ("moves = CAST(moves || x'0000' AS BLOB)", "comes after the end"),
        ("moves = x'ff00'", "move 1 is not legal"),
        ("moves = 'text'", "its record is damaged"),
        ("fault = 'crash', offender = 2, share = 1", "was not the one asked"),
        ("fault = 'crash', offender = 2, share = 1, moves = x''", "was not the one asked"),
    ],
)
def test_verify_names_the_result_that_does_not_follow(db, capsys, change, telling):
    assert arena(db, "a=random", "b=paced", "--deals", 4) == 0
    sql(db, f"UPDATE games SET {change} WHERE entrant = 1 AND deal = 2 AND seat = 1")
    capsys.readouterr()
    assert main(["leaderboard", "--db", str(db), "--verify"]) == 1
    problem, total = capsys.readouterr().out.splitlines()
    assert problem.startswith("a against b, deal 2, seat 1: ")
    assert telling in problem
    assert total == "1 problem in 24 games."


def test_a_deal_that_lacks_a_game_is_left_out_and_said_to_be(db, capsys):
    assert arena(db, "paced", "random", "--deals", 4) == 0
    sql(db, "DELETE FROM games WHERE entrant = 1 AND deal = 0 AND seat = 0")
    assert main(["leaderboard", "--db", str(db), "--verify"]) == 0
    assert "21 games on 4 deals, 3 players. 3 more are still to be played." in capsys.readouterr().out


def test_verify_notices_a_swapped_file(db, capsys):
    assert arena(db, "easy", "random", "--deals", 4) == 0
    sql(db, "UPDATE contents SET content = x'00'")
    capsys.readouterr()
    assert main(["leaderboard", "--db", str(db), "--verify", "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["problems"] == [
        "easy: its stored file does not have its hash."
    ]


@pytest.mark.parametrize("players", [2, 3])
def test_any_game_is_saved_as_a_replay_with_its_stored_result(db, tmp_path, players, ranked):
    rules = ["--rule", f"players={players}", "--rule", "max_turns=6"]
    assert arena(db, "random", "paced", "--deals", 1, *rules, game="presidency") == 0
    entries, path = ranked(db), tmp_path / "game.json"
    for name, rival in (("random", "paced"), ("paced", "random")):
        won = 0
        for seat in range(players):
            assert (
                main(["leaderboard", "--db", str(db), "--replay", name, rival, "0", str(seat), str(path)])
                == 0
            )
            replay = Replay.load(path)
            assert replay.seats[seat] == name
            won += (seat in replay.winners()) / len(replay.winners())
        assert entries[name]["win_share"] == pytest.approx(won / players)


def test_best_responses_are_computed_once_and_not_for_programs(db, tmp_path, ranked, monkeypatch):
    rules = {"tokens": 4, "prizes": [1, 2, 3]}
    flags = ["--rule", "tokens=4", "--rule", "prizes=1,2,3", "--deals", 1, *PATIENT]
    assert arena(db, "paced", f"bot={bot('fine', tmp_path)}", *flags) == 0
    exact = best_response(load("paced", "paper_auction", **rules)).win_share
    for _ in range(2):
        entries = ranked(db, "--best-response")
        assert entries["paced"]["best_response_win_share"] == pytest.approx(exact, abs=1e-5)
        assert entries["bot"]["best_response_win_share"] is None
        monkeypatch.setattr("bidzoo.solve.best_response", None)


@pytest.mark.slow
def test_a_strangers_file_gets_its_best_response_on_several_cores(db, tmp_path, ranked, monkeypatch):
    game = make_game("paper_auction", tokens=8, prizes=[1, 2, 3, 4])
    (tmp_path / "mine.onnx").write_bytes(evenly(game))
    rules = ["--rule", "tokens=8", "--rule", "prizes=1,2,3,4"]
    assert arena(db, f"mine={tmp_path}/mine.onnx", "random", "--deals", 1, *rules, *UNTRIED) == 0
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(4), raising=False)
    found = [entry["best_response_win_share"] for entry in ranked(db, "--best-response").values()]
    assert found[0] == pytest.approx(found[1], abs=1e-5)


def test_a_file_of_schema_1_still_verifies_and_ranks_as_it_did(db, ranked):
    shutil.copy(SAMPLE, db)
    found = [(name, round(entry["rating"]), entry["faults"]) for name, entry in ranked(db).items()]
    assert found == [("paced", 1342, 0), ("random", 1055, 0), ("broken", 603, 36)]
