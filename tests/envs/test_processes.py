"""The engine in fresh processes: without the compiler, with bounds checks, in children, with no cache."""

import multiprocessing
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import bidzoo.envs

from . import fingerprint as script

BOTH = list(script.GAMES)


def python(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=1500)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def expected():
    return script.fingerprint(BOTH, threads=1)


@pytest.fixture
def installed(tmp_path):
    """A copy of the environments with no cache, and the variables that make Python use it."""
    source, target = Path(bidzoo.envs.__file__).parent, tmp_path / "bidzoo" / "envs"
    shutil.copytree(source, target, ignore=shutil.ignore_patterns("__pycache__"))
    return target, {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": ""}


def test_plain_python_plays_the_same_games_as_compiled_code(expected):
    done = python("-W", "error", script.__file__, ",".join(BOTH), NUMBA_DISABLE_JIT="1")
    assert done.stdout.split() == [expected]


def test_threaded_batches_survive_fork_forkserver_and_spawn(expected):
    methods = multiprocessing.get_all_start_methods()
    done = python(script.__file__, ",".join(BOTH), *methods)
    assert done.stdout.split() == [expected] * (1 + len(methods))
    assert "compiling" not in done.stderr


def test_importing_the_environments_imports_no_learning_or_drawing_library():
    loaded = python("-c", "import sys, bidzoo.envs; print(*sys.modules)").stdout.split()
    assert "numba" in loaded
    assert not {"torch", "stable_baselines3", "onnxruntime", "PIL", "matplotlib", "pygame"} & set(loaded)


def test_the_games_run_where_no_folder_is_writable(installed):
    folder, environment = installed
    # Permissions do not stop root, so a file stands wherever a cache folder would be made.
    for package in folder.rglob("__init__.py"):
        (package.parent / "__pycache__").touch()
    blocked = str(folder / "__pycache__" / "home")
    done = python(script.__file__, "paper_auction", HOME=blocked, XDG_CACHE_HOME=blocked, **environment)
    assert done.stdout.split() == [script.fingerprint(["paper_auction"])]
    assert "compiling the Paper auction" in done.stderr
    assert not list(folder.rglob("*.nbi"))


KERNEL = """
from bidzoo.envs.engine.jit import compiled
import helper

@compiled("a kernel")
def kernel(number):
    return helper.shifted(number)

print(kernel(1), kernel(0.5))
"""
HELPER = """
from bidzoo.envs.engine.jit import rule
from constants import SHIFT

@rule
def shifted(number):
    return number + SHIFT
"""


def test_the_cache_follows_the_rules_alone_and_mends_itself(tmp_path):
    for file, source in {"main.py": KERNEL, "helper.py": HELPER, "constants.py": "SHIFT = 1"}.items():
        (tmp_path / file).write_text(source)

    def run():
        done = python(tmp_path / "main.py", NUMBA_CACHE_DIR=str(tmp_path), PYTHONDONTWRITEBYTECODE="1")
        return done.stdout.strip(), "compiling" in done.stderr

    assert run() == ("2 1.5", True)
    first, second = tmp_path.rglob("*.nbc")
    second.write_bytes(first.read_bytes())  # as when two processes give their files the same number
    first.write_bytes(b"")
    assert run() == ("2 1.5", True)
    next(tmp_path.rglob("*.nbi")).write_bytes(b"")
    assert run() == ("2 1.5", True)
    (tmp_path / "helper.py").write_text(f"# A comment\n{HELPER}\nUNUSED = 1")
    assert run() == ("2 1.5", False)
    (tmp_path / "constants.py").write_text("SHIFT = 2")
    assert run() == ("3 2.5", True)


READ_ONLY = """
import runpy, sys, tempfile
from unittest import mock

def probe(dir, real=tempfile.TemporaryFile):
    if dir.startswith(sys.argv[2]):
        raise PermissionError(dir)
    return real(dir=dir)

with mock.patch("tempfile.TemporaryFile", probe):
    sys.path.insert(0, sys.argv[1])
    runpy.run_path(sys.argv[1] + "/main.py", run_name="__main__")
"""


def test_a_read_only_install_uses_what_was_compiled_in_it(tmp_path):
    """Permissions do not stop root, so Numba's test of a folder is made to fail."""
    (code := tmp_path / "code").mkdir()
    for file, source in {"main.py": KERNEL, "helper.py": HELPER, "constants.py": "SHIFT = 1"}.items():
        (code / file).write_text(source)
    assert "compiling" in python(code / "main.py", NUMBA_CACHE_DIR="").stderr
    for read_only in (code, tmp_path):
        done = python("-c", READ_ONLY, code, read_only, NUMBA_CACHE_DIR="", XDG_CACHE_HOME=str(tmp_path))
        assert (done.stdout, done.stderr) == ("2 1.5\n", "")


@pytest.mark.slow
def test_a_compile_is_announced_kept_and_redone_after_an_edit_to_a_rule(installed):
    folder, environment = installed
    environment["PYTHONDONTWRITEBYTECODE"] = ""  # the first run reads sources, and the second .pyc files
    first, second = (python(script.__file__, "paper_auction", **environment) for _ in range(2))
    assert "compiling the Paper auction" in first.stderr
    assert (second.stdout, second.stderr) == (first.stdout, "")
    rules = folder / "paper_auction_v0" / "rules.py"
    rules.write_text(rules.read_text().replace("-= paid", "-= paid // 2"))
    assert python(script.__file__, "paper_auction", **environment).stdout != first.stdout


@pytest.mark.slow
def test_no_index_is_out_of_bounds(tmp_path):
    tests = Path(__file__).parent
    options = ["-q", "-p", "no:cacheprovider", "--ignore", __file__]
    done = python("-m", "pytest", tests, *options, NUMBA_BOUNDSCHECK="1", NUMBA_CACHE_DIR=str(tmp_path))
    assert " passed" in done.stdout
    assert list(tmp_path.rglob("*step_many*.nbi"))
