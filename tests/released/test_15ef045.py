"""What 15ef045 wrote opens whole, and what it offered is still there. tests/arena has its arena files."""

import importlib
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bidzoo.agents import load
from bidzoo.envs import make_game
from bidzoo.envs.replay import Replay
from bidzoo.eval.benchmark import measure
from bidzoo.support import moved
from bidzoo.train.settings import Settings

STORED = Path(__file__).parent / "15ef045"
RULES = {"paper_auction": {}, "presidency": {"states": ["CO", "UT", "WY", "NM", "AZ"]}}


@pytest.mark.parametrize(
    "line", (STORED / "names.txt").read_text().splitlines(), ids=lambda line: line.split()[1]
)
def test_its_names_import(line):
    imported = {}
    exec(line, imported)
    assert set(line.partition(" import ")[2].split(", ")) <= imported.keys()


@pytest.mark.parametrize(
    "line", (STORED / "flags.txt").read_text().splitlines(), ids=lambda line: line.split()[0]
)
def test_its_flags_stay(line, bidzoo, capsys):
    command, *flags = line.split()
    with pytest.raises(SystemExit):
        bidzoo(command, "--help")
    assert set(flags) <= set(re.findall(r"--[\w-]+", capsys.readouterr().out))


def test_every_old_path_gives_the_very_module_or_name():
    for old, new in moved.MODULES.items():
        assert importlib.import_module(f"bidzoo.{old}") is importlib.import_module(f"bidzoo.{new}")
    for old in moved.NAMES:
        module, name = old.split(":")
        found = getattr(importlib.import_module(f"bidzoo.{module}"), name)
        assert found == moved.old_attribute(f"bidzoo.{module}", name), old
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("bidzoo.eval.exact.nothing")


def test_every_public_name_in_the_manual_imports():
    rows = re.findall(
        r"^\| (`bidzoo.*?) \| (.*?) \|", (Path(__file__).parents[2] / "docs/api.md").read_text(), re.M
    )
    assert len(rows) > 20
    for modules, names in rows:
        for module in modules.replace("`", "").split(", "):
            exec(f"from {module} import {names.replace('`', '')}")


def test_a_move_takes_trivia_by_its_name():
    from bidzoo.eval.replay import Move, Trivia

    answers = Trivia(0, (True,))
    assert Move(0, "challenge", trivia=answers).trivia == Move(0, "challenge", answers).annotation == answers


def test_what_took_no_options_assumes_the_published_rules():
    from bidzoo.envs.paper_auction_v0 import drawing
    from bidzoo.play.table.stories.presidency.payments import stakes

    view = {
        "prize": 2,
        "bag": [1],
        "players": [{"points": 3, "tokens": 21}, {"points": 0, "tokens": 30}],
        "shown": {"prize": 3, "bids": [9, 4], "winner": 0},
    }
    assert drawing.text(view).endswith("player_0 paid 9.")
    published = make_game("presidency").options
    assert stakes("history hard") == (published.trivia_credit[1], published.challenge_penalty[1])


def test_its_settings_keep_their_places():
    settings = Settings("scratch", 0.2, (8,), (4,), 64, 5, opponents=("random",))
    assert (settings.critic_layers, settings.tables, settings.horizon) == ((4,), 64, 5)


def test_its_setting_names_work():
    old = {"pull": 0.3, "whim": 0.2, "solidarity": 0.1}
    for settings in (Settings.read(make_game("paper_auction"), old), Settings(**old, opponents=("random",))):
        assert (settings.kl_coef, settings.opponent_noise, settings.team_spirit) == (0.3, 0.2, 0.1)
        assert (settings.pull, settings.whim, settings.solidarity) == (0.3, 0.2, 0.1)


@pytest.mark.parametrize("game", RULES)
def test_its_runs_load_and_go_on(game, bidzoo, tmp_path):
    run = shutil.copytree(STORED / f"run_{game}", tmp_path / "run")
    stored = json.loads((run / "benchmark.json").read_text())
    agent, against_random = load(run, game, **RULES[game]), stored["results"][0]
    found = measure(agent.game, agent, load("random", game, **RULES[game]), against_random["games"])
    assert found.win_share == against_random["win_share"]

    report = bidzoo.json("train", "--resume", "--steps", 12_000, "--out", run, "--games", 3)
    assert report["steps"] >= 12_000
    assert f"from_step = {stored['steps']}" in (run / "launches.toml").read_text()


def test_its_strategy_loads():
    agent = load(STORED / "strategy.npz", "paper_auction", tokens=6, prizes=(1, 2, 3))
    rival = load("random", "paper_auction", tokens=6, prizes=(1, 2, 3))
    assert measure(agent.game, agent, rival, 300).low > 1 / 3


@pytest.mark.parametrize("game", RULES)
def test_its_replays_replay(game, bidzoo):
    path = STORED / f"{game}_replay.json"
    stored, replay = json.loads(path.read_text()), Replay.load(path)
    assert replay.winners() == stored["winners"]
    assert json.loads(replay.dumps())["moves"] == stored["moves"]
    assert re.search("won|shared", bidzoo("replay", path, "--terminal").out)


def test_a_name_that_left_the_entry_point_is_found_by_a_first_import():
    subprocess.run([sys.executable, "-c", "from bidzoo.cli.main import COMMANDS, Parser"], check=True)
