"""The one rule for outputs, and writing that loses nothing."""

import os
import shutil
import sqlite3
import threading
from pathlib import Path

import numpy as np
import pytest

from bidzoo.agents.specs import files_named
from bidzoo.envs import InputError
from bidzoo.support.files import replacing, write_atomically
from bidzoo.support.outputs import check_outputs, kind_of

STORED = Path(__file__).parents[1] / "released" / "15ef045"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(STORED / "run_presidency" / "agent.onnx", "mine.onnx")


@pytest.mark.parametrize(
    ("stored", "kind"),
    [
        ("run_presidency/agent.onnx", "agent"),
        ("run_presidency/checkpoints/latest.npz", "checkpoint"),
        ("run_presidency/benchmark.json", "json"),
        ("run_presidency/curve.csv", "curve"),
        ("strategy.npz", "strategy"),
        ("presidency_replay.json", "replay"),
        ("../../table/questions/entities.csv", "questions"),
    ],
)
def test_a_stored_file_is_known_whatever_its_name(stored, kind):
    shutil.copy(STORED / stored, "x.html")
    assert kind_of(Path("x.html")) == kind
    check_outputs({"--out": "x.html"}, replaces=kind)
    with pytest.raises(InputError, match=r"--html cannot write x\.html, because that is an? "):
        check_outputs({"--html": "x.html"}, replaces="page")


@pytest.mark.parametrize("spec", ["mine.onnx", "./mine.onnx", "cmd:python bot.py mine.onnx", "link"])
def test_an_input_is_never_an_output(spec):
    os.link("mine.onnx", "link")
    with pytest.raises(InputError, match="would replace the input"):
        check_outputs({"--out": "mine.onnx"}, [None, *files_named(["champion", spec])], replaces="agent")


@pytest.mark.parametrize(
    ("html", "complaint"),
    [
        ("x", "--csv cannot write x, because --html writes the same file"),
        ("to_x", "--html writes the same file"),
        (".", "it is a folder"),
        ("none/x", "there is no folder none"),
        ("b.db", "that is a database"),
        ("to_db", "that is a database"),
        ("bot.py", "that is a program"),
    ],
)
def test_a_clash_is_named(html, complaint):
    sqlite3.connect("b.db").executescript("CREATE TABLE t (x)").connection.close()
    Path("bot.py").write_text("print()")
    os.symlink("x", "to_x")
    os.symlink("b.db", "to_db")
    with pytest.raises(InputError, match=complaint):
        check_outputs({"--html": html, "--csv": "x"}, replaces={"--html": "page", "--csv": "table"})


@pytest.mark.parametrize("kind", ["strategy", "record", "replay"])
def test_the_data_of_a_users_model_is_not_taken_for_ours(kind):
    np.savez("own.npz", weights=[1], observation=[2])
    Path("damaged.npz").write_bytes(Path("own.npz").read_bytes().replace(b"PK\1\2", b"????"))
    Path("own.json").write_text("[[0.5, 1], [2, 3]]")
    for name in ("own.npz", "damaged.npz", "own.json"):
        with pytest.raises(InputError, match=r"that is (an archive|a JSON file)"):
            check_outputs({"--out": name}, replaces=kind)


def test_a_link_and_a_pipe_are_written_through():
    Path("real").write_text("old")
    Path("real").chmod(0o640)
    os.symlink("real", "link")
    write_atomically(Path("link"), b"new")
    assert Path("link").is_symlink()
    assert (Path("real").read_text(), Path("real").stat().st_mode & 0o777) == ("new", 0o640)

    os.mkfifo("pipe")
    check_outputs({"--html": "pipe"}, replaces="page")
    writer = threading.Thread(target=write_atomically, args=(Path("pipe"), b"through"))
    writer.start()
    assert Path("pipe").read_bytes() == b"through"
    writer.join()
    assert Path("pipe").is_fifo()


def test_a_write_that_is_cut_short_leaves_the_old_file():
    before = Path("mine.onnx").read_bytes()

    def interrupted():
        with replacing(Path("mine.onnx")) as file:
            file.write(b"half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert (os.listdir(), Path("mine.onnx").read_bytes()) == (["mine.onnx"], before)


def test_what_a_killed_write_left_goes_with_the_next_but_a_live_one_stays():
    live = f".mine.onnx.{os.getppid()}.partial"
    for name in (live, ".other.npz.999999999.partial", ".mine.partial"):
        Path(name).write_bytes(b"half")
    write_atomically(Path("mine.onnx"), b"whole")
    assert sorted(os.listdir()) == [live, ".mine.partial", "mine.onnx"]
