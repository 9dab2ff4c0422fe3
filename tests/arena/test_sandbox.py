"""Seasons with `sandbox = true`, tried against files and a listener that the tests set up."""

import json
import shutil
import socket

import pytest

from bidzoo.agents.outside.program.sandbox import check_sandbox
from bidzoo.envs import InputError

from .hosting import PATIENT, arena, bidding, sql, write

SEASON = 'game = "paper_auction"\ndeals = 1\nsandbox = %s\n[rules]\nplayers = 2\n'
REACH = """
import socket

def reached():
    attempts = {
        "own file": lambda: open("own.txt").read(),
        "rival's file": lambda: open(%(top)r + "/entries/rival/bot.sh").read(),
        "season file": lambda: open(%(top)r + "/season.toml").read(),
        "writing": lambda: open("notes.txt", "w").close(),
        "listener": lambda: socket.create_connection(("127.0.0.1", %(port)d), 5).close(),
        "environment": lambda: __import__("os").environ["HOSTS_SECRET"],
    }
    found = []
    for name, attempt in attempts.items():
        try:
            attempt()
            found.append(name)
        except (OSError, KeyError):
            pass
    return found
"""
PROGRAM = {"main.py": "import reach\nraise SystemExit(str(reach.reached()))"}
MODULE = {
    "policy.py": "import reach\ndef act(observations, masks):\n    raise ValueError(reach.reached())",
    "entry.toml": 'agent = "policy:act"',
}
FINE = bidding(0)


@pytest.fixture
def bubblewrap():
    try:
        check_sandbox()
    except InputError as error:
        pytest.skip(str(error))


@pytest.mark.parametrize(
    "files", [PROGRAM, pytest.param(MODULE, marks=pytest.mark.slow)], ids=["program", "module"]
)
def test_an_entry_reaches_only_its_own_files(bubblewrap, tmp_path, bidzoo, monkeypatch, files):
    monkeypatch.setenv("HOSTS_SECRET", "1")
    write(tmp_path / "entries/rival", {"bot.sh": FINE})
    with socket.create_server(("127.0.0.1", 0)) as listener:
        reach = REACH % {"top": str(tmp_path), "port": listener.getsockname()[1]}
        entry = write(tmp_path / "entries/nosy", files | {"reach.py": reach, "own.txt": "mine"})

        def reached(sandbox):
            season = write(tmp_path, {"season.toml": SEASON % sandbox}) / "season.toml"
            printed = bidzoo("check", "paper_auction", entry, "--season", season, *PATIENT, "--json", code=1)
            return json.loads(printed.out)["faults"][0]["stderr"]

        assert reached("true").endswith("['own file']")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
        everything = ["own file", "rival's file", "season file", "writing", "listener", "environment"]
        assert reached("false").endswith(str(everything))


def test_a_season_is_played_in_it(bubblewrap, db, tmp_path, monkeypatch):
    guarded = f"test -e {tmp_path}/season.toml && exit 1\n{FINE}"
    monkeypatch.chdir(
        write(tmp_path, {"season.toml": SEASON % "true", "entries/a.sh": guarded, "b.sh": guarded})
    )
    assert arena(db, "cmd:sh b.sh", "--entries", "entries", "--season", "season.toml", *PATIENT) == 0
    assert arena(db, "random") == 0
    assert sql(db, "SELECT count(*), count(fault) FROM games") == [(6, 0)]


def test_an_entry_that_would_be_shown_more_than_its_own_is_unfit(bubblewrap, tmp_path, bidzoo):
    write(tmp_path, {"season.toml": SEASON % "true", "private/bot.sh": FINE})
    (tmp_path / "entries").mkdir()
    (tmp_path / "entries/link").symlink_to(tmp_path / "private")
    flags = ["--entries", tmp_path / "entries", "--season", tmp_path / "season.toml", "--workers", 1]
    summary = bidzoo.json("arena", "paper_auction", "random", "paced", *flags, "--db", tmp_path / "a.db")
    assert "is a link" in summary["unfit"]["link"]
    inside = ["--db", write(tmp_path / "entries/host", {"bot.sh": FINE}) / "a.db"]
    assert "a file of the entry host" in bidzoo.refusal("arena", "paper_auction", "random", *flags, *inside)


@pytest.mark.parametrize(
    "bwrap", [None, "#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1"], ids=["missing", "barred"]
)
def test_without_a_sandbox_nothing_is_run(db, tmp_path, refused, monkeypatch, bwrap):
    write(tmp_path, {"season.toml": SEASON % "true", "bot.sh": f"echo > {tmp_path}/ran\n{FINE}"})
    program = f"cmd:{shutil.which('sh')} {tmp_path}/bot.sh"
    if bwrap:
        (write(tmp_path, {"bwrap": bwrap}) / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "needs a sandbox" in refused(arena(db, program, "random", "--season", tmp_path / "season.toml"))
    assert not db.exists()
    assert not (tmp_path / "ran").exists()


def test_an_entry_is_not_shown_a_file_by_naming_it(bubblewrap, db, tmp_path, bidzoo):
    files = {"rival.sh": FINE, "thief.toml": 'command = "sh ./rival.sh"'}
    files["nosy.toml"] = f"command = {json.dumps(['sh', '-c', FINE, '../season.toml'])}"
    write(tmp_path, {"season.toml": SEASON % "true"})
    flags = ["--entries", write(tmp_path / "entries", files), "--season", tmp_path / "season.toml"]
    summary = bidzoo.json("arena", "paper_auction", "random", *flags, "--db", db, "--workers", 1, *PATIENT)
    assert summary["unfit"].keys() == {"nosy", "thief"}
    assert all("which is not its own" in reason for reason in summary["unfit"].values())
    assert (summary["played"], summary["faults"]) == (2, 0)
