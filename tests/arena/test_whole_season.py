"""A season from start to end, and the rules for names, versions and owners."""

import shutil
import sys

import pytest

from bidzoo.agents import load
from bidzoo.eval.arena import trial

from .hosting import PATIENT, SANDBOXED, UNTRIED, arena, bidding, games, sql, write, zipped

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="runs sh")
SEASON = 'game = "paper_auction"\nseed = 7\ndeals = 2\n[rules]\nplayers = 2\n'
WRITES = "echo seen >> notes.txt || exit\n" + bidding("$(cat taste)")


@pytest.fixture(autouse=True)
def short_trials(monkeypatch):
    monkeypatch.setattr(trial, "PROGRAM_LAPS", 1)


def test_after_each_step_the_ranking_is_that_of_a_fresh_season(bubblewrap, tmp_path, bidzoo, monkeypatch):
    def run(db, *flags):
        flags = ["--season", "cup.toml", "--entries", "entries", "--db", db, "--workers", 1, *flags]
        played = bidzoo.json("arena", "paper_auction", "paced", *flags, *SANDBOXED)["played"]
        board = bidzoo.json("leaderboard", "--db", db, "--verify")
        return played, board | {"entries": [row | {"seconds_a_move": 0} for row in board["entries"]]}

    def step(*flags, withdrawn=()):
        """The games that it played, those who are ranked, and the unfit."""
        played, board = run("cup.db", *flags)
        (tmp_path / "fresh.db").unlink(missing_ok=True)
        assert board == run(tmp_path / "fresh.db", *withdrawn)[1]
        assert all(row["rank"] for row in board["entries"])
        return played, {row["name"] for row in board["entries"]} - {"paced"}, {*board["unfit"]}

    cup = write(tmp_path / "cup", {"cup.toml": SEASON})
    monkeypatch.chdir(cup)
    write(cup / "entries", {"a/bot.sh": WRITES, "a/notes.txt": "none", "a/taste": "3", "b.sh": bidding(5)})
    assert step() == (12, {"a", "b"}, set())
    write(cup / "entries", {"c.zip": zipped({"c/main.sh": bidding(6)}), "b.sh": "exit 1", "a/taste": "9"})
    assert step() == (12, {"a", "c"}, {"b"})
    write(cup / "entries", {"b.sh": bidding(5), "c.toml": 'name = "Cy"\nowner = "a"'})
    assert step() == (8, {"a", "b", "Cy"}, set())
    without_b = {"withdrawn": ["--withdraw", "b"]}
    assert step("--withdraw", "b", **without_b) == (0, {"a", "Cy"}, set())
    monkeypatch.chdir(cup := cup.rename(tmp_path / "moved"))
    write(cup / "entries", {"b.sh": bidding(4), "b.toml": 'name = "Somebody else"'})
    (cup / "entries/c.zip").unlink()
    (cup / "entries/c.toml").unlink()
    assert step(**without_b) == (0, {"a"}, set())
    assert run("cup.db", "--withdraw", "b")[0] == 0
    assert (cup / "entries/a/notes.txt").read_text() == "none"
    assert len(games(cup / "cup.db")) == 32


def test_a_program_that_writes_to_its_files_stays_itself_without_a_sandbox(db, tmp_path, monkeypatch):
    files = {"entries/a/bot.sh": WRITES, "entries/a/notes.txt": "none", "entries/a/taste": "3"}
    files |= {"bot.sh": 'echo >> "$0"\n' + bidding("$(cat taste)"), "taste": "4"}
    monkeypatch.chdir(write(tmp_path, files))
    for _ in range(2):
        assert arena(db, "typed=cmd:sh bot.sh", "--entries", "entries", "--deals", 1, *PATIENT) == 0
    assert sql(db, "SELECT count(*), count(fault) FROM games") == [(6, 0)]
    assert {name: (tmp_path / name).read_text() for name in files} == files


@pytest.mark.parametrize("file", ["bot.py", pytest.param("net.onnx", marks=pytest.mark.slow)])
def test_an_entrant_is_the_same_by_another_path_and_plays_on_without_its_files(db, tmp_path, ranked, file):
    files = {
        "bot.py": "import helper",
        "helper.py": f"import os; os.execlp('sh', 'sh', '-c', {bidding(3)!r})",
    }
    write(tmp_path / "here", files | {"net.onnx": load("easy", "paper_auction").content})
    for place, python in (("here", sys.executable), ("there", "python")):
        named = f"cmd:{python} " * (file == "bot.py") + str(tmp_path / place / file)
        assert arena(db, named, "paced", "--deals", 1, *PATIENT) == 0
        (tmp_path / place).rename(tmp_path / "there")
    shutil.rmtree(tmp_path / "there")
    assert arena(db, "random") == 0
    found = {name: (row["games"], row["faults"]) for name, row in ranked(db).items()}
    assert found == dict.fromkeys([file, "paced", "random"], (12, 0))


def test_a_new_version_replaces_the_old_one_whose_games_stay(db, tmp_path, bidzoo):
    found = []
    for content in (bidding(3), bidding(4), "exit 1", bidding(3)):
        write(tmp_path, {"mine.sh": content})
        assert arena(db, f"mine=cmd:sh {tmp_path}/mine.sh", "random", "--deals", 1, *PATIENT) == 0
        board = bidzoo.json("leaderboard", "--db", db)
        assert {row["name"] for row in board["entries"]} == {"mine", "random"}
        found.append((len(games(db)), [*board["unfit"]]))
    assert found == [(6, []), (12, []), (12, ["mine (new version)"]), (12, [])]


def test_a_replaced_onnx_file_plays_no_more(db, tmp_path, ranked):
    for level in ("easy", "medium"):
        write(tmp_path, {"mine.onnx": load(level, "paper_auction").content})
        assert arena(db, f"mine={tmp_path}/mine.onnx", "random", "--deals", 1, *UNTRIED) == 0
    assert ({*ranked(db)}, len(games(db))) == ({"mine", "random"}, 12)


def test_nobody_is_ranked_on_part_of_a_schedule(db, ranked):
    def ranks():
        return {name: (row["rank"], row["rating"], row["win_share"]) for name, row in ranked(db).items()}

    assert arena(db, "random", "paced", "saver", "--deals", 4) == 0
    before = ranks()
    assert arena(db, "reader") == 0
    sql(db, "DELETE FROM games WHERE entrant = 4 AND rival = 2 AND deal = 3")
    assert ranks() == before | {"reader": (None, None, None)}
    sql(db, "UPDATE entrants SET finished = 0")  # as after a first run that was killed
    assert {*ranks().values()} == {(None, None, None)}


def test_a_withdrawn_entry_comes_back_only_when_the_host_names_it(db, tmp_path, ranked):
    folder = write(tmp_path / "entries", {"a.sh": bidding(1)})
    assert arena(db, "random", "paced", "--entries", folder, "--deals", 1, *UNTRIED) == 0
    for flags, is_listed in (
        (["--withdraw", "a"], False),
        ([], False),
        ([folder / "a.sh"], True),
        ([], True),
    ):
        assert arena(db, "--entries", folder, *flags) == 0
        assert ("a" in ranked(db)) == is_listed
    assert len(games(db)) == 18


def test_an_owner_that_an_entry_states_changes_nothing_and_the_host_is_told(db, tmp_path, ranked, capsys):
    files = {"ada.sh": bidding(5), "ada.toml": 'owner = "Team A"', "eve.sh": bidding(1)}
    again = ["random", "--entries", write(tmp_path / "entries", files), "--deals", 2, *UNTRIED]
    assert arena(db, *again) == 0
    before = ranked(db)["ada"]
    for claim in ("ada", "team a"):
        write(tmp_path / "entries", {"eve.toml": f'owner = "{claim}"'})
        assert arena(db, *again) == 0
        assert f"eve states the owner {claim}, which would join it with ada." in capsys.readouterr().err
        assert ranked(db)["ada"] == before
    assert arena(db, *again, "--owner", "ada=Team A") == 0
    assert "eve" in ranked(db)["ada"]["head_to_head"]


def test_the_hosts_word_on_an_owner_outlasts_all_that_an_entry_does(db, tmp_path, ranked):
    files = {"a.sh": bidding(0), "feeder.sh": bidding(1), "feeder.toml": 'owner = "Nobody"'}
    again = ["--entries", write(tmp_path / "entries", files), "--deals", 1, *UNTRIED]
    assert arena(db, *again, "random", "--owner", "feeder=a") == 0
    for settings in ("name = ", 'owner = "Eve"\nname = "new"'):
        write(tmp_path / "entries", {"feeder.sh": bidding(2), "feeder.toml": settings})
        assert arena(db, *again) == 0
    entrants = ranked(db)
    assert {name: row["owner"] for name, row in entrants.items()} == {"a": "a", "new": "a", "random": ""}
    assert entrants["a"]["head_to_head"].keys() == {"random"}


def test_an_entry_cannot_take_a_name_that_is_anothers(db, tmp_path, bidzoo, ranked):
    season = write(tmp_path, {"season.toml": 'game = "paper_auction"\nreferences = ["paced"]\ndeals = 1'})
    folder = write(tmp_path / "entries", {"a.sh": bidding(0), "a.toml": 'name = "zoe"'})
    flags = ["--entries", folder, "--season", season / "season.toml", *UNTRIED]
    assert arena(db, "mine=saver", *flags) == 0
    write(folder, dict.fromkeys(["zoe.sh", "paced.sh", "mine.sh"], bidding(1)))
    assert arena(db, *flags) == 0
    assert bidzoo.json("leaderboard", "--db", db)["unfit"] == {
        "a": "The name zoe is taken by another entry.",
        "mine (entry)": "The name mine is taken by an entrant that the host entered.",
        "paced (entry)": "The name paced is taken by a reference.",
    }
    assert ranked(db).keys() == {"mine", "paced", "zoe"}
