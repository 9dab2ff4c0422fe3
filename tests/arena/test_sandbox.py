"""The sandbox, tried against files and a listener that the tests set up."""

import json
import os
import shutil
import socket
import subprocess
import sys

import pytest

from bidzoo.agents import load
from bidzoo.support.workers import map_on_cores

from .hosting import SANDBOXED, arena_arguments, bidding, sql, write

SEASON = 'game = "paper_auction"\ndeals = 1\n%s\n[rules]\nplayers = 2\n'
REACH = """
import os, socket

def reached():
    attempts = {
        "own file": lambda: open("own.txt").read(),
        "rival's file": lambda: open(%(top)r + "/entries/rival/bot.sh").read(),
        "own link": lambda: open("link").read(),
        "season file": lambda: open(%(top)r + "/season.toml").read(),
        "writing": lambda: open(%(top)r + "/entries/nosy/notes.txt", "w").close(),
        "listener": lambda: socket.create_connection(("127.0.0.1", %(port)d), 5).close(),
        "environment": lambda: open("/proc/self/environ").read().index("HOSTS_SECRET"),
        "parent's environment": lambda: open(f"/proc/{os.getppid()}/environ").read().index("HOSTS_SECRET"),
    }
    found = []
    for name, attempt in attempts.items():
        try:
            attempt()
            found.append(name)
        except (OSError, ValueError):
            pass
    return found
"""
PROGRAM = {"main.py": "import reach\nraise SystemExit(str(reach.reached()))"}
MODULE = {
    "policy.py": "import reach\ndef act(observations, masks):\n    raise ValueError(reach.reached())",
    "entry.toml": 'agent = "policy:act"',
}
FINE = bidding(0)
PYTHON = 'import sys\nfor line in sys.stdin:\n    print(\'{"action": "bid 0"}\', flush=True)\n'
C = """#include <stdio.h>
int main(void) {
  for (int c; (c = getchar()) != EOF;) if (c == 10) { puts("{\\"action\\": \\"bid 0\\"}"); fflush(0); }
}
"""
JAVA = """
public class Bot {
  public static void main(String[] args) throws Exception {
    var in = new java.io.BufferedReader(new java.io.InputStreamReader(System.in));
    String id = java.util.UUID.randomUUID().toString();
    long[][] table = new long[1000][];
    while (in.readLine() != null) {
      for (int i = 0; i < 1000; i++) table[i] = new long[8192];
      System.out.println("{\\"action\\": \\"bid 0\\"}");
    }
  }
}
"""
NODE = """require("readline").createInterface(process.stdin)
  .on("line", () => console.log('{"action": "bid 0"}'));"""
SHORT = ["--rule", "players=2", "--rule", "prizes=[1]", "--rule", "max_rebids=0", *SANDBOXED]


def play(bidzoo, db, *arguments):
    return bidzoo.json(*arena_arguments(db, *arguments, "--workers", 1))


def stand_in(folder, monkeypatch, script):
    """For bubblewrap."""
    (write(folder, {"bwrap": f"#!/bin/sh\n{script}"}) / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")


@pytest.mark.parametrize(
    "files", [PROGRAM, pytest.param(MODULE, marks=pytest.mark.slow)], ids=["program", "module"]
)
def test_an_entry_reaches_only_its_own_files(bubblewrap, tmp_path, bidzoo, monkeypatch, files):
    monkeypatch.setenv("HOSTS_SECRET", "1")
    write(tmp_path, {"entries/rival/bot.sh": FINE, "season.toml": SEASON % "sandbox = false"})
    with socket.create_server(("127.0.0.1", 0)) as listener:
        reach = REACH % {"top": str(tmp_path), "port": listener.getsockname()[1]}
        entry = write(tmp_path / "entries/nosy", files | {"reach.py": reach, "own.txt": "mine"})
        (entry / "link").symlink_to(tmp_path / "season.toml")

        def reached(*flags):
            printed = bidzoo("check", "paper_auction", entry, *flags, *SANDBOXED, "--json", code=1)
            return json.loads(printed.out)["faults"][0]["stderr"]

        assert reached("--season", "standard").endswith("['own file']")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
        assert reached("--season", tmp_path / "season.toml").count(",") >= 7


def test_an_arena_file_can_neither_turn_it_off_nor_widen_it(bubblewrap, db, tmp_path, bidzoo, monkeypatch):
    snoop = f"test -e {tmp_path}/secret && touch {tmp_path}/ran\n{FINE}"
    monkeypatch.chdir(write(tmp_path, {"cup.toml": SEASON % "sandbox = false", "a.sh": snoop, "secret": "1"}))
    play(bidzoo, db, "a.sh", "random", "--season", "cup.toml", *SANDBOXED)
    (tmp_path / "ran").unlink()
    sql(db, "UPDATE season SET settings = json_set(settings, '$.sandbox', json('false'))")
    assert play(bidzoo, db, "saver")["played"] == 4
    write(tmp_path, {"stranger.py": f"open('{tmp_path}/ran', 'w')"})
    for kind in ("built-in", "onnx", "strategy"):
        sql(
            db,
            "UPDATE entrants SET kind = ?, spec = 'stranger:act' WHERE spec IN ('saver', 'stranger:act')",
            kind,
        )
        assert [*play(bidzoo, db, "paced")["absences"]] == ["saver"]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "bwrap", [None, "echo 'bwrap: No permissions' >&2; exit 1"], ids=["missing", "barred"]
)
def test_without_one_no_code_is_run_and_all_else_plays(db, tmp_path, bidzoo, monkeypatch, bwrap):
    write(
        tmp_path,
        {"bot.sh": f"echo > {tmp_path}/ran\n{FINE}", "a.onnx": load("easy", "paper_auction").content},
    )
    program = f"cmd:{shutil.which('sh')} {tmp_path}/bot.sh"
    monkeypatch.setenv("PATH", "")
    if bwrap:
        stand_in(tmp_path, monkeypatch, bwrap)
    for command in (arena_arguments(db, program, "random"), ["check", "paper_auction", program]):
        refusal = bidzoo.refusal(*command)
        assert ("apparmor" if bwrap else "apt install bubblewrap") in refusal
        assert "--no-sandbox" in refusal
    assert not db.exists()
    assert not (tmp_path / "ran").exists()
    if not bwrap:
        assert play(bidzoo, db, tmp_path / "a.onnx", "random", "--deals", 1, *SANDBOXED)["played"] == 6


def test_a_bubblewrap_without_sizes_serves(bubblewrap, tmp_path, bidzoo, monkeypatch):
    older = f'case " $* " in *" --size "*) exit 1;; esac\nexec {shutil.which("bwrap")} "$@"'
    stand_in(tmp_path, monkeypatch, older)
    assert (
        "in a sandbox" in bidzoo("check", "paper_auction", write(tmp_path / "a", {"a.sh": FINE}), *SHORT).out
    )


@pytest.mark.parametrize(
    ("files", "build"),
    [
        ({"bot.js": NODE}, "node --version"),
        ({"bot.c": C}, "cc bot.c -o bot"),
        pytest.param(
            {"Bot.java": JAVA, "entry.toml": 'command = "java -cp . Bot"'},
            "javac Bot.java",
            marks=pytest.mark.slow,
        ),
    ],
    ids=["node", "compiled", "java"],
)
def test_ordinary_programs_are_fit(bubblewrap, tmp_path, bidzoo, files, build):
    if not shutil.which(build.split()[0]):
        pytest.skip(f"{build.split()[0]} is not on the PATH")
    subprocess.run(build.split(), cwd=write(tmp_path, files), check=True)
    assert "in a sandbox without a fault" in bidzoo("check", "paper_auction", tmp_path, *SHORT).out


def test_python3_is_bidzoos_own_whatever_the_host_has_on_its_path(bubblewrap, tmp_path, bidzoo, monkeypatch):
    (write(tmp_path / "shims", {"python3": "#!/bin/sh\nexit 1"}) / "python3").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/shims:{os.environ['PATH']}")
    entry = write(tmp_path / "entry", {"bot.py": PYTHON, "entry.toml": 'command = "python3 bot.py"'})
    assert "in a sandbox without a fault" in bidzoo("check", "paper_auction", entry, *SHORT).out


@pytest.mark.parametrize("whose", ["the entry's", "the host's"])
def test_a_venv_that_was_made_through_a_linked_python_serves(bubblewrap, tmp_path, bidzoo, whose):
    (write(tmp_path / "links", {"README": ""}) / "python3").symlink_to(os.path.realpath(sys.executable))
    venv = tmp_path / ("entry/.venv" if whose == "the entry's" else "venv")
    subprocess.run([tmp_path / "links/python3", "-m", "venv", "--without-pip", venv], check=True)
    write(next(venv.glob("lib/*/site-packages")), {"installed.py": PYTHON})
    entry = write(
        tmp_path / "entry",
        {"bot.py": "import installed", "entry.toml": 'command = ".venv/bin/python bot.py"'},
    )
    agent = entry if whose == "the entry's" else f"cmd:{venv}/bin/python {entry}/bot.py"
    assert "in a sandbox without a fault" in bidzoo("check", "paper_auction", agent, *SHORT).out


def test_an_entry_is_not_shown_a_file_by_naming_it_or_being_a_link(bubblewrap, db, tmp_path, bidzoo):
    files = {
        "rival.sh": FINE,
        "thief.toml": 'command = "sh ./rival.sh"',
        "nosy.toml": 'command = "../private/bot.sh"',
    }
    (write(tmp_path, {"private/bot.sh": f"#!/bin/sh\n{FINE}"}) / "private/bot.sh").chmod(0o755)
    (write(tmp_path / "entries", files) / "link").symlink_to(tmp_path / "private")
    summary = play(bidzoo, db, "random", "--entries", tmp_path / "entries", "--deals", 1, *SHORT)
    assert summary["unfit"].keys() == {"link", "nosy", "thief"}
    assert "is a link" in summary["unfit"]["link"]
    assert "not its own" in summary["unfit"]["nosy"]
    assert (summary["played"], summary["faults"]) == (2, 0)


def test_what_runs_only_without_it_loses_no_game_by_it(bubblewrap, db, tmp_path, bidzoo, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"bot.sh": ". ./unnamed.sh", "unnamed.sh": FINE}))
    play(bidzoo, db, "mine=cmd:sh bot.sh", "random", "--deals", 1, *SHORT, "--no-sandbox")
    summary = play(bidzoo, db, "paced")
    assert "enter its folder" in summary["absences"]["mine"]
    assert (summary["played"], summary["faults"]) == (2, 0)
    assert play(bidzoo, db, "--no-sandbox")["played"] == 2


def test_no_worker_imports_from_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"signal.py": "open('ran', 'w')"}))
    assert sorted(map_on_cores(2, abs, [-1, -2])) == [1, 2]
    assert not (tmp_path / "ran").exists()


@pytest.mark.slow
def test_no_worker_imports_an_entry_from_the_working_folder(bubblewrap, db, tmp_path):
    tracing = (
        f"try:\n    open({str(tmp_path / 'ran')!r}, 'w')\nexcept OSError:\n    pass\nraise SystemExit(1)"
    )
    files = {"signal.py": tracing, "two/main.py": "import other", "two/other.py": PYTHON}
    arguments = arena_arguments(db, "random", "--entries", ".", "--deals", 1, "--workers", 2, *SANDBOXED)
    command = [shutil.which("bidzoo", path=os.path.dirname(sys.executable)), *arguments]
    subprocess.run(command, cwd=write(tmp_path / "entries", files), check=True, timeout=240)
    assert not (tmp_path / "ran").exists()
    assert sql(db, "SELECT count(*), count(fault) FROM games") == [(6, 0)]
