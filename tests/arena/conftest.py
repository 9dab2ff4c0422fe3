import functools
import json
import os

import pytest

from bidzoo.agents.outside.program.sandbox import check_sandbox
from bidzoo.cli.main import main
from bidzoo.envs import InputError
from bidzoo.eval.leaderboard import rating, standings


@pytest.fixture(autouse=True)
def short_bootstrap(monkeypatch):
    monkeypatch.setattr(standings, "rate", functools.partial(rating.rate, resamples=100))


@pytest.fixture
def bubblewrap():
    try:
        check_sandbox()
    except InputError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


@pytest.fixture
def db(tmp_path):
    return tmp_path / "arena.db"


@pytest.fixture
def ranked(capsys):
    """A function from an arena file to its verified leaderboard's entries, by name."""

    def entries(db, *flags):
        capsys.readouterr()
        assert main(["leaderboard", "--db", str(db), "--verify", "--json", *map(str, flags)]) == 0
        return {entry["name"]: entry for entry in json.loads(capsys.readouterr().out)["entries"]}

    return entries


@pytest.fixture
def refused(capsys):
    """A function from an exit status, which must be 2, to the one line that explains it."""

    def message(status):
        lines = [line for line in capsys.readouterr().err.splitlines() if "compiling" not in line]
        assert (status, len(lines)) == (2, 1), lines
        return lines[0]

    return message
