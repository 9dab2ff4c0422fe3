"""`bidzoo check`, admission, folders of entries and time limits."""

import json
import os
import sys

import pytest

from bidzoo.agents import load
from bidzoo.agents.loading import crowd_of
from bidzoo.cli import progress
from bidzoo.envs import make_game
from bidzoo.eval.arena.entries import entries_in, read_entry

from .hosting import PATIENT, ROOT, SANDBOXED, UNTRIED, arena, bidding, bot, noted, sql, write, zipped

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
MEEK = bidding(0)


def played(bidzoo, db, *arguments):
    return bidzoo.json("arena", "paper_auction", *arguments, "--db", db, "--workers", 1)


def test_check_passes_the_example_and_tells_its_time(bidzoo):
    printed = bidzoo(
        "check", "paper_auction", ROOT / "examples/bots/bot.py", "--season", "standard", *PATIENT
    ).out
    assert "is fit" in printed
    assert "Time a move" in printed
    assert "The bank is 3 s" in printed


def test_check_shows_each_fault_with_the_programs_own_error_output(bidzoo, tmp_path):
    printed = bidzoo("check", "paper_auction", bot("crash", tmp_path), *PATIENT, code=1).out
    assert "is unfit: it forfeited 4 of 4 games" in printed
    assert "Traceback (most recent call last)" in printed
    assert r"ValueError: \x1b[2Jno more" in printed
    report = json.loads(
        bidzoo("check", "paper_auction", bot("illegal", tmp_path), *PATIENT, "--json", code=1).out
    )
    assert (report["fit"], report["faults"][0]["kind"]) == (False, "illegal")


@pytest.mark.parametrize(
    ("spec", "telling"),
    [
        ("cmd:sh missing.sh", "missing.sh"),
        ("missing.onnx", "cannot be read"),
        ("cmd:nothing-such", "not found"),
    ],
)
def test_check_finds_what_is_missing_unfit(bidzoo, spec, telling):
    printed = bidzoo("check", "paper_auction", spec, *PATIENT, code=1).out
    assert "is unfit" in printed
    assert telling in printed


def test_a_time_bank_stops_a_program_that_is_slow_within_the_limit_a_move(db, tmp_path, bidzoo):
    slow = [bot("slow", tmp_path), "--rule", "players=2", *PATIENT, "--limit", "game_seconds=0.05"]
    assert "used up its time bank of 0.05 s" in bidzoo("check", "paper_auction", *slow, code=1).out
    assert arena(db, *slow, "random", "--deals", 4, "--no-trial") == 0
    assert sql(db, "SELECT fault, count(*) FROM games GROUP BY fault") == [("timeout", 8)]


def test_a_fault_after_the_end_of_a_game_fails_the_trial_but_forfeits_nothing(db, tmp_path, bidzoo):
    listener = bot("leaving", tmp_path).replace("cmd:", "cmd:--events ")
    assert "when told the end of a game" in bidzoo("check", "paper_auction", listener, *PATIENT, code=1).out
    assert arena(db, listener, "random", "--rule", "players=2", "--deals", 2, *UNTRIED) == 0
    assert sql(db, "SELECT count(*), count(fault) FROM games") == [(4, 0)]


@pytest.mark.parametrize("name", ["entries/a/empty", "entries/a/new.db", "entries/b.db", "named"])
def test_the_arena_file_is_never_one_of_an_entrants(tmp_path, bidzoo, monkeypatch, name):
    files = {"entries/a/bot.sh": MEEK, "entries/a/empty": "", "entries/b.sh": MEEK, "named": ""}
    monkeypatch.chdir(write(tmp_path, files))
    entrants = ["cmd:sh entries/b.sh named", "--entries", "entries"]
    assert "--db cannot write" in bidzoo.refusal("arena", "paper_auction", *entrants, "--db", name)
    found = (path for path in tmp_path.rglob("*") if path.is_file())
    assert {path.relative_to(tmp_path).as_posix(): path.read_text() for path in found} == files


def test_the_unfit_are_named_and_the_rest_play(db, tmp_path, bidzoo):
    folder = write(
        tmp_path / "entries",
        {
            "wrong.onnx": load("easy", "presidency").content,
            "right.onnx": load("easy", "paper_auction").content,
            "meek.sh": MEEK,
            "greedy.sh": """read -r line; echo '{"action": "bid 31"}'""",
            "lost/entry.toml": 'command = "sh missing.sh"',
            "typo/entry.toml": 'onwer = "Ada"',
            "empty/notes.txt": "",
            "README.md": "Send your entries here.",
        },
    )
    os.mkfifo(folder / "pipe.py")
    printed = bidzoo(
        "arena", "paper_auction", "--entries", folder, "--db", db, "--deals", 1, "--workers", 1, *PATIENT
    )
    for name, telling in {
        "wrong": "plays 'presidency'",
        "greedy": "'bid 31'",
        "lost": "missing.sh",
        "typo": "did you mean 'owner'",
        "empty": "must give a command",
    }.items():
        assert any(
            line.startswith(f"{name} is unfit") and telling in line for line in printed.err.splitlines()
        )
    assert "No entry is made of pipe.py and README.md" in printed.err
    assert sorted(sql(db, "SELECT name FROM names WHERE entrant")) == [("meek",), ("right",)]
    assert sql(db, "SELECT count(*), count(fault) FROM games") == [(6, 0)]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"x/agent.onnx": "graph", "x/config.toml": 'game = "presidency"'}, "agent.onnx"),
        ({"x/main.sh": "", "x/helper.sh": "", "x/model.onnx": ""}, "cmd:sh ./main.sh"),
        ({"x/x/bot.sh": "", "x/__MACOSX/._bot.sh": ""}, "cmd:sh ./bot.sh"),
        ({"x/bot.sh": "", "x/config.toml": "[agent]\nrate = 1", "x/form.toml": "{{"}, "cmd:sh ./bot.sh"),
        ({"x/bot.sh": "", "x/config.toml": 'name = "ppo"\nrate = 1'}, "cmd:sh ./bot.sh"),
        ({"x/bot.sh": "", "x/team.toml": 'command = "sh bot.sh -v"\nevnts = true'}, "team.toml: Unknown"),
        ({"x/index.sh": "", "x/pick.sh": ""}, "cmd:sh ./index.sh"),
        ({"x/run.sh": "", "x/bot.sh": ""}, "cmd:sh ./bot.sh"),
        ({"x/player": "\x7fELF", "x/player.c": "", "x/build.sh": ""}, "cmd:./player"),
        ({"x/player.c": "", "x/build.sh": ""}, "player.c cannot be run as it is"),
        ({"x/src/bot.sh": "", "x/LICENSE": "MIT"}, "cmd:sh ./bot.sh"),
        ({"x.sh": "#!/usr/bin/env bash\nset -o pipefail"}, "cmd:bash ./x.sh"),
        ({"x/one.sh": "", "x/two.sh": ""}, "one.sh or two.sh"),
        ({"x/Entry.TOML": 'Command = ["sh", "my bot.sh"]\nevents = true'}, "cmd:--events sh 'my bot.sh'"),
        ({"x/team.toml": 'agent = "policy:act"\r\n'.encode("utf-16")}, "policy:act"),
        ({"x/entry.toml": 'agent = "../y.onnx"'}, "one of the entry's files"),
        ({"x/b.sh": "", "x/entry.toml": 'files = ["../../x"]'}, "not in its folder"),
        ({"x.sh": "", "x.toml": "name = "}, "not valid TOML"),
        ({"x.sh": "", "x.toml": 'name = "\\u001b[2J"'}, "printable"),
        ({"x/x/bot.sh": "", "x/Thumbs.db": "", "x/desktop.ini": "", "x/README.txt": ""}, "cmd:sh ./bot.sh"),
        ({"__proto.py": "", "__pycache__/a.pyc": ""}, "cmd:python ./__proto.py"),
        ({"x/bot": "#!/bin/sh", "x/LICENSE": "MIT"}, "cmd:./bot"),
        ({"x.sh": "", "x.toml": "events = 1"}, "x.toml: The entry key events must be"),
        ({"x.tar.gz": ""}, "cannot be run as it is"),
        ({"x.ZIP": zipped({"x\\bot.sh": "", "__MACOSX/x/._bot.sh": ""})}, "cmd:sh ./bot.sh"),
        ({"x.zip": zipped({"x/entry.toml": 'agent = "net.onnx"', "x/net.onnx": "graph"})}, "net.onnx"),
        ({"x/sent.zip": zipped({"bot.sh": ""}), "x/x.toml": "events = true"}, "cmd:--events sh ./bot.sh"),
        ({"x.zip": zipped({"data": "", "policy.pth": ""})}, "unpickled"),
        ({"x.zip": zipped({"bot.sh": "", "../outside": ""})}, "outside its folder"),
        ({"x.zip": zipped({"bot.sh": "", "a": "", "a/b": ""})}, "outside its folder"),
        ({"x.zip": zipped({"bot.sh": ""})[:-9]}, "cannot be read as a zip"),
    ],
)
def test_an_entry_says_how_it_is_played_or_is_asked_to(tmp_path, files, expected):
    (entry,), _ = entries_in(write(tmp_path / "entries", files))
    entrant = read_entry(entry, sandboxed=True)
    assert expected in (entrant.unfit or entrant.spec)


def test_an_entry_is_known_by_its_files_however_it_comes(tmp_path, monkeypatch):
    own = {"bot.sh": MEEK, "data/é.txt": "1"}
    files = {f"a/{name}": content for name, content in own.items()} | {"a/.git/HEAD": "", "a/run.log": "x"}
    files |= {"b.zip": zipped({f"b/{name}": content for name, content in own.items()} | {"b/.DS_Store": ""})}
    files |= {"c.zip": zipped(own | {"data/é.txt": "2"}), "d.zip": zipped(own | {"large": bytes(2000)})}
    monkeypatch.setattr("bidzoo.agents.outside.program.files.MAX_BYTES", 1000)
    a, b, c, d = (read_entry(entry, True) for entry in entries_in(write(tmp_path, files))[0])
    assert a.hash == b.hash != c.hash
    assert "the limit is" in d.unfit


def test_a_shell_script_from_windows_is_the_same_entrant(tmp_path):
    files = {"a/bot.sh": f"#!/bin/sh\n{MEEK}", "b/bot.sh": f"#!/bin/sh\n{MEEK}".replace("\n", "\r\n")}
    a, b = (read_entry(entry, True) for entry in entries_in(write(tmp_path, files))[0])
    assert a.hash == b.hash != ""


def test_scripts_of_one_stem_are_entries_of_their_own():
    assert {"bot.mjs", "bot.py"} <= {entry.origin.name for entry in entries_in(ROOT / "examples/bots")[0]}


def test_a_member_of_the_crowd_is_an_entrant(db, ranked):
    member = next(iter(crowd_of(make_game("paper_auction"))[0]))
    for agents in ([member, "random", "--deals", 1], ["paced"]):
        assert arena(db, *agents) == 0
    assert ranked(db)[member]["games"] == 12


MODULE = """
import numpy as np
from helper import taste

def policy(observations, masks):
    return np.eye(masks.shape[1])[np.minimum(taste, masks.sum(axis=1) - 1)]
"""
HELPER = 'DATA_FILES = ["weights.txt"]\ntaste = int(open("weights.txt").read())'


@pytest.mark.slow
def test_a_module_brings_what_it_imports_and_names(bubblewrap, db, tmp_path, bidzoo, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"mine.py": MODULE, "helper.py": HELPER}))
    for weights, games in (("0", 2), ("0", 0), ("9", 2)):
        write(tmp_path, {"weights.txt": weights})
        summary = played(bidzoo, db, "mine:policy", "paced", "--deals", 1, "--rule", "players=2", *SANDBOXED)
        assert (summary["played"], summary["faults"]) == (games, 0)


def test_a_program_starts_a_few_times_whatever_the_number_of_rivals(db, tmp_path):
    rivals = ["random", "paced", "saver", "sniper", "gambler"]
    assert arena(db, bot("fine", tmp_path), *rivals, "--deals", 2, *PATIENT) == 0
    assert len(noted(tmp_path / "pids")) == 6  # two for each seat


def test_progress_and_time_left_show_in_piped_output(db, capsys, monkeypatch):
    monkeypatch.setattr(progress, "FIRST_LINE_SECONDS", 0)
    assert arena(db, "random", "paced", "saver", "--deals", 2) == 0
    assert "Playing: 12 of 36 games (33%), about 0:" in capsys.readouterr().err


def test_a_built_in_name_is_not_taken_for_a_folder_of_that_name(db, tmp_path, bidzoo, monkeypatch):
    season = 'game = "paper_auction"\nreferences = ["random"]'
    monkeypatch.chdir(write(tmp_path, {"random/bot.sh": MEEK, "paced/notes.txt": "", "cup.toml": season}))
    summary = played(bidzoo, db, "paced", "empty=./paced", "--season", "cup.toml", "--deals", 1)
    assert list(summary["unfit"]) == ["empty"]
    assert sql(db, "SELECT kind FROM entrants") == [("built-in",)] * 2
    assert "is fit" in bidzoo("check", "paper_auction", "paced").out


def test_no_entrant_can_have_the_arena_file_refused(db, tmp_path, monkeypatch):
    monkeypatch.chdir(db.parent)
    assert arena(db, "random", "paced", "--deals", 1, *PATIENT) == 0
    folder = write(tmp_path / "entries", {f"x={db.name}/bot.sh": MEEK, "linked/notes": ""})
    (folder / "linked/agent.onnx").symlink_to(db)
    assert arena(db, "--entries", folder, *UNTRIED) == 0
    assert (f"x={db.name}",) in sql(db, "SELECT name FROM names")


def test_the_arena_file_is_found_in_an_entry_that_is_named_through_a_link(tmp_path, bidzoo):
    (tmp_path / "link").symlink_to(write(tmp_path / "real", {"a/bot.sh": MEEK}))
    command = ["arena", "paper_auction", "random", tmp_path / "link/a", "--db", tmp_path / "link/a/a.db"]
    assert "a file of the entry a" in bidzoo.refusal(*command)
