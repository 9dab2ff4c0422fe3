"""Language models in `check`, `arena` and the leaderboard."""

import collections
import csv
import itertools
import json
import sqlite3
import zlib
from pathlib import Path

import pytest

from bidzoo.envs.replay import Replay

from .scripted import KEY, Failure, answer, failing, sensible

DB = ("--db", "season.db")
PAPER = ("arena", "paper_auction", *DB, "--rule", "prizes=1,2", "--workers", 1)
CAMPAIGN = (
    "arena",
    "presidency",
    *DB,
    "--rule",
    "max_turns=6",
    "--rule",
    "events=standard:3,debate:1",
    "--workers",
    1,
)


def rows(bidzoo, *flags):
    return {row["name"]: row for row in bidzoo.json("leaderboard", *DB, *flags)["entries"]}


def edit(statement, *parameters):
    with sqlite3.connect("season.db") as file:
        return file.execute(statement, parameters).fetchall()


def test_check_plays_the_games_that_are_asked_for(server, bidzoo):
    assert "--games" in bidzoo.refusal("check", "private_values", "llm:m")
    assert "no llm:MODEL is named" in bidzoo.refusal("check", "private_values", "expert", "--games", 1)
    printed = bidzoo("check", "private_values", "llm:m", "--games", 2)
    assert ("Expect about 2 calls" in printed.err, len(server.requests)) == (True, 2)
    assert printed.out.startswith("llm:m is fit: 2 games without a fault.\n0 of 2 replies could not be read.")
    server.script = lambda prompt: "Hm" if "You are player_1" in prompt else sensible(prompt)
    report = json.loads(bidzoo("check", "private_values", "llm:m", "--games", 4, "--json", code=1).out)
    assert (report["faults"][0]["kind"], report["faults"][0]["count"], report["model"]["unreadable"]) == (
        "unreadable",
        1,
        3,
    )


def test_games_with_real_trivia_are_stored_verified_and_published(server, bidzoo):
    def script(prompt):
        knows = len(prompt) % 3
        return (
            "<b>Surely</b>.\n" + answer(prompt, bool(knows)) if "\nAnswer: <" in prompt else sensible(prompt)
        )

    server.script = script
    printed = bidzoo(
        *CAMPAIGN,
        "--rule",
        "players=2",
        "--seed",
        1,
        "llm:one",
        "llm:/home/me/two.gguf",
        "expert",
        "--deals",
        1,
    )
    assert "calls to 127.0.0.1" in printed.err
    calls = len(server.requests)
    found = rows(bidzoo, "--verify", "--site", "site", "--csv", "table.csv")
    counts = [found[name]["model"] for name in ("llm:one", "two.gguf")]
    assert sum(own["replies"] for own in counts) == calls == len(server.requests)
    assert sum(own["questions"] for own in counts) == sum("\nAnswer: <" in each for each in server.prompts)
    assert all(own["games"] == 4 and 0 < own["accuracy"] < 1 for own in counts)
    assert found["expert"]["model"] is None
    sheet = {
        row["name"]: row for row in csv.DictReader(Path("table.csv").read_text("utf-8-sig").splitlines())
    }
    assert sheet["llm:one"]["model_reply_tokens"] == str(7 * counts[0]["replies"])
    assert "questions answered rightly" in bidzoo("leaderboard", *DB).out
    assert "Right challenges" in Path("site/index.html").read_text()
    published = b"".join(path.read_bytes() for path in Path("site").rglob("*") if path.is_file())
    assert b"Surely" in published
    assert not any(each.encode() in published for each in ("<b>Surely</b>", "/home/me"))
    assert not any(
        each.encode() in published + Path("season.db").read_bytes() for each in (KEY, server.address)
    )

    bidzoo("leaderboard", *DB, "--replay", "llm:one", "expert", 0, 1, "game.json")
    assert any(move.annotation and move.remarks for move in Replay.load("game.json").moves)
    stored = edit("SELECT rowid, content FROM transcripts")
    row, content = next(each for each in stored if b' hard"' in zlib.decompress(each[1]))
    for forged in (zlib.compress(zlib.decompress(content).replace(b' hard"', b' easy"')), b"junk"):
        edit("UPDATE transcripts SET content = ? WHERE rowid = ?", forged, row)
        assert "its transcript does not tell its moves" in bidzoo("leaderboard", *DB, "--verify", code=1).out


def test_a_model_that_cannot_be_read_loses_those_games_and_stays_ranked(server, bidzoo):
    server.script = lambda _: "I like auctions."
    assert bidzoo.json(*PAPER, "llm:m", "random", "--deals", 4)["faults"] == 24
    model = rows(bidzoo, "--verify")["llm:m"]
    assert (model["rank"], model["win_share"], model["faults"], model["model"]["unreadable"]) == (
        2,
        0,
        24,
        72,
    )


def test_a_service_that_stays_down_costs_no_game_and_no_call_twice(server, bidzoo):
    run = *PAPER, "llm:m", "random", "expert", "--deals", 2, "--seed", 5, "--retry-seconds", 0
    bidzoo(*run)
    whole, calls = edit("SELECT * FROM games"), collections.Counter(server.answered)
    Path("season.db").unlink(), server.answered.clear()
    server.script = failing(sensible, itertools.repeat(Failure(503)), after=calls.total() // 2 + 3)
    assert "answered 503" in bidzoo(*run, code=2).err
    assert 12 < len(edit("SELECT * FROM games")) < len(whole)
    server.script = sensible
    bidzoo(*run)
    assert (edit("SELECT * FROM games"), collections.Counter(server.answered)) == (whole, calls)
    assert "No games were missing" in bidzoo(*run).out


def test_a_model_plays_a_program(server, bidzoo):
    bot = Path(__file__).parents[2] / "examples" / "bots" / "bot.py"
    limits = "--no-sandbox", "--no-trial", "--limit", "move_seconds=60", "--limit", "start_seconds=60"
    assert bidzoo.json(*PAPER, "llm:m", f"bot={bot}", "--deals", 2, *limits)["played"] == 12
    assert [row["faults"] for row in rows(bidzoo, "--verify").values()] == [0, 0]


def test_an_entrant_is_not_handed_the_key_even_without_a_sandbox(server, bidzoo):
    Path("bot.py").write_text("import os, sys; sys.exit(f\"Told {os.environ.get('OPENAI_API_KEY')}\")")
    limit = "--limit", "start_seconds=60"
    assert "Told None" in bidzoo("check", "paper_auction", "bot.py", "--no-sandbox", *limit, code=1).out


def test_only_the_command_line_starts_calls(server, bidzoo):
    assert "--deals" in bidzoo.refusal(*PAPER, "llm:m", "--season", "standard")
    Path("season.toml").write_text('game = "paper_auction"\nreferences = ["llm:m", "random"]')
    assert "only the command line" in bidzoo.refusal(*PAPER, "--season", "season.toml")
    assert not server.requests
    bidzoo(*PAPER, "llm:m", "random", "--deals", 1)
    server.requests.clear()

    Path("entries/sly").mkdir(parents=True)
    Path("entries/sly/entry.toml").write_text('agent = "llm:m"')
    report = bidzoo.json(*PAPER, "expert", "--entries", "entries", "--no-sandbox")
    assert (list(report["unfit"]), list(report["absences"])) == (["sly"], ["llm:m"])
    bidzoo("leaderboard", *DB, "--site", "site")
    for kind in ("built-in", "shipped", "strategy"):
        edit("UPDATE entrants SET kind = ? WHERE spec = 'llm:m'", kind)
        assert list(bidzoo.json(*PAPER)["absences"]) == ["llm:m"]
    assert not server.requests


@pytest.mark.parametrize("flags", [("--temperature", 1), ("--reply-tokens", 9)])
def test_other_settings_make_a_new_version(server, bidzoo, flags):
    bidzoo(*PAPER, "llm:m", "random", "--deals", 1)
    assert "No games" in bidzoo(*PAPER, "llm:m", "--deals", 1, "--calls-at-once", 2).out
    assert "new version" in bidzoo(*PAPER, "llm:m", "--deals", 1, *flags).err
