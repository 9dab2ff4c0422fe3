"""`bidzoo check`, admission, folders of entries and time limits."""

import json
import os
import sys

import pytest

from bidzoo.agents import load
from bidzoo.cli import seasons
from bidzoo.eval.arena.applications import from_argument, from_entries

from .hosting import PATIENT, ROOT, UNTRIED, arena, bidding, bot, noted, sql, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
MEEK, READS = bidding(0), bidding("$(cat taste)")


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
    assert arena(db, *slow, "random", "--deals", 10, "--no-trial") == 0
    assert sql(db, "SELECT fault, count(*) FROM games GROUP BY fault") == [("timeout", 20)]


@pytest.mark.parametrize(
    ("mode", "bank", "fault"), [("lingering", 0.45, "timeout"), ("leaving", 60, "crash")]
)
def test_a_listeners_next_game_pays_for_its_answer_to_the_end(db, tmp_path, mode, bank, fault):
    """A game is one move and the end, and `lingering` takes 0.25 s over each."""
    listener = bot(mode, tmp_path).replace("cmd:", "cmd:--events ")
    duels = ["--rule", "players=2", "--rule", "prizes=[1]", "--rule", "max_rebids=0", "--deals", 2]
    assert arena(db, listener, "random", *duels, "--limit", f"game_seconds={bank}", *UNTRIED) == 0
    assert sql(db, "SELECT fault, count(*) FROM games GROUP BY fault") == [(None, 2), (fault, 2)]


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
    assert sorted(sql(db, "SELECT name FROM names")) == [("meek",), ("right",)]
    assert sql(db, "SELECT count(*), count(fault) FROM games") == [(6, 0)]


def test_running_again_picks_up_new_changed_and_renamed_entries(db, tmp_path, bidzoo, ranked):
    folder = write(
        tmp_path / "entries", {"a/bot.sh": "echo >> notes.txt\n" + READS, "a/taste": "3", "a/notes.txt": "."}
    )
    again = ["--entries", folder]
    assert played(bidzoo, db, *again, "random", "--deals", 2, *PATIENT)["played"] == 12
    assert played(bidzoo, db, *again)["played"] == 0
    write(folder, {"b.sh": MEEK, "b.toml": 'name = "Bea"\nowner = "Team B"'})
    assert played(bidzoo, db, *again)["played"] == 24
    write(folder, {"b.toml": 'name = "Béa"\nowner = "Team C"'})
    assert played(bidzoo, db, *again)["played"] == 0
    write(folder, {"a/taste": "4"})
    assert played(bidzoo, db, *again)["played"] == 24
    found = {name[:2]: (entry["owner"], entry["retired"]) for name, entry in ranked(db).items()}
    assert found == {"a": ("a", False), "a@": ("a", True), "Bé": ("Team C", False), "ra": ("", False)}


def test_an_entry_cannot_take_the_name_of_another_or_of_a_reference(db, tmp_path, bidzoo):
    files = {"zoe.sh": MEEK, "a.sh": MEEK, "a.toml": 'name = "zoe"', "paced.sh": MEEK}
    season = write(tmp_path, {"season.toml": 'game = "paper_auction"\nreferences = ["paced"]\ndeals = 1'})
    folder = write(tmp_path / "entries", files)
    unfit = played(bidzoo, db, "--entries", folder, "--season", season / "season.toml", *PATIENT)["unfit"]
    assert sorted(unfit.values()) == [
        "The name paced is taken by a reference.",
        "The name zoe is taken by another entry.",
    ]
    assert sql(db, "SELECT origin FROM names WHERE name = 'zoe'") == [(str(folder / "zoe"),)]


def test_an_entry_cannot_take_a_name_that_the_host_gave(db, tmp_path, bidzoo):
    played(bidzoo, db, "mine=paced", "random", "--deals", 1)
    unfit = played(bidzoo, db, "--entries", write(tmp_path / "entries", {"mine.sh": MEEK}), "--no-trial")[
        "unfit"
    ]
    assert "that the host entered" in unfit["mine"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"x/agent.onnx": "", "x/config.toml": 'game = "presidency"'}, "./agent.onnx"),
        ({"x/main.sh": "", "x/helper.sh": "", "x/model.onnx": ""}, "cmd:sh ./main.sh"),
        ({"x/x/bot.sh": "", "x/__MACOSX/._bot.sh": ""}, "cmd:sh ./bot.sh"),
        ({"x/one.sh": "", "x/two.sh": ""}, "one.sh or two.sh"),
        ({"x/Entry.TOML": 'Command = ["sh", "my bot.sh"]\nevents = true'}, "cmd:--events sh 'my bot.sh'"),
        ({"x/team.toml": 'agent = "policy:act"\r\n'.encode("utf-16")}, "policy:act"),
        ({"x/entry.toml": 'agent = "../y.onnx"'}, "one of the entry's files"),
        ({"x/b.sh": "", "x/entry.toml": 'files = ["../../x"]'}, "not in its folder"),
        ({"x.sh": "", "x.toml": "name = "}, "not valid TOML"),
        ({"x.sh": "", "x.toml": 'name = "\\u001b[2J"'}, "printable"),
    ],
)
def test_an_entry_says_how_it_is_played_or_is_asked_to(tmp_path, files, expected):
    (application,), _ = from_entries(write(tmp_path / "entries", files))
    assert expected in (application.objection or application.spec)


def test_scripts_of_one_stem_are_entries_of_their_own():
    found, _ = from_entries(ROOT / "examples/bots")
    assert {"bot.mjs", "bot.py"} <= {application.name for application in found}
    assert from_argument("mine=bot.mjs", ROOT / "examples/bots").spec == "cmd:node ./bot.mjs"


def test_a_program_whose_unnamed_data_changed_is_no_copy_of_the_old_one(db, tmp_path, ranked, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"bot.sh": READS, "taste": "3"}))
    assert arena(db, "old=cmd:sh bot.sh", "random", "--deals", 2, *PATIENT) == 0
    write(tmp_path, {"taste": "9"})
    for _ in range(2):
        assert arena(db, "new=cmd:sh bot.sh") == 0
    entries = ranked(db)
    assert entries.keys() == {"old", "new", "random"}
    assert entries["old"]["hash"] != entries["new"]["hash"]
    assert (entries["old"]["retired"], entries["new"]["retired"]) == (True, False)


@pytest.mark.slow
def test_a_program_that_plays_at_random_stays_itself(db, tmp_path):
    for _ in range(2):
        assert arena(db, f"dice={bot('dice', tmp_path)}", "random", "--deals", 1, *PATIENT) == 0
    assert sql(db, "SELECT count(*), sum(retired) FROM entrants") == [(2, 0)]


MODULE = """
import numpy as np
%s
taste = int(open("weights.txt").read())

def policy(observations, masks):
    return np.eye(masks.shape[1])[np.minimum(taste, masks.sum(axis=1) - 1)]
"""


@pytest.mark.slow
@pytest.mark.parametrize("declaration", ['DATA_FILES = ["weights.txt"]', ""], ids=["named", "unnamed"])
def test_a_module_whose_weights_changed_is_a_new_entrant(db, tmp_path, ranked, monkeypatch, declaration):
    monkeypatch.chdir(write(tmp_path, {"mine.py": MODULE % declaration, "weights.txt": "0"}))
    assert (
        arena(db, "v1=mine:policy", "paced", "--deals", 10, "--seed", 1, "--rule", "players=2", *PATIENT) == 0
    )
    write(tmp_path, {"weights.txt": "9"})
    assert arena(db, "v2=mine:policy") == 0
    entries = ranked(db)
    assert entries["v1"]["retired"]
    assert entries["v1"]["hash"] != entries["v2"]["hash"]
    assert entries["v2"]["games"] == 20


def test_a_program_starts_a_few_times_whatever_the_number_of_rivals(db, tmp_path):
    rivals = ["random", "paced", "saver", "sniper", "gambler"]
    assert arena(db, bot("fine", tmp_path), *rivals, "--deals", 2, *PATIENT) == 0
    assert len(noted(tmp_path / "pids")) == 6  # two for each seat


def test_progress_and_time_left_show_in_piped_output(db, capsys, monkeypatch):
    monkeypatch.setattr(seasons, "FIRST_LINE_SECONDS", 0)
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
