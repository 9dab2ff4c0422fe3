"""Versions stand side by side, and stored things outlive a new version or a new option."""

import dataclasses
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pettingzoo
import pytest

from bidzoo.agents import load
from bidzoo.envs import GAMES, Game, InputError, Parts, make_game, register, registry
from bidzoo.envs.game import option
from bidzoo.envs.paper_auction_v0 import PaperAuction
from bidzoo.envs.paper_auction_v0.options import Options
from bidzoo.envs.replay import Replay
from bidzoo.eval.benchmark import first_game
from bidzoo.train import Config

RELEASED = Path(__file__).parents[1] / "released" / "15ef045"
RUN, REPLAY = RELEASED / "run_paper_auction", RELEASED / "paper_auction_replay.json"


@dataclasses.dataclass
class MoreOptions(Options):
    flourish: int = option(0, "an option that is newer than the stored files")


class NextPaperAuction(PaperAuction):
    version = 1
    parts = Parts()


@pytest.fixture(autouse=True)
def own_registry(monkeypatch):
    monkeypatch.setattr(registry, "_registered", dict(GAMES))


def test_a_v1_stands_beside_the_v0_whose_agents_and_replays_still_load(tmp_path):
    register(NextPaperAuction)
    assert type(make_game("paper_auction")) is type(make_game("paper_auction-v0")) is PaperAuction
    assert type(make_game("paper_auction-v1")) is type(make_game("Paper_Auction_v1")) is NextPaperAuction
    assert pettingzoo.make("aec", "bidzoo/paper_auction-v1").metadata["name"] == "paper_auction_v1"

    assert load(RUN, "paper_auction").game.version == Replay.load(REPLAY).game.version == 0
    with pytest.raises(InputError, match="plays version 0 of paper_auction, not 1"):
        load(RUN, "paper_auction-v1")

    agent = load("expert", "paper_auction-v1")
    first_game(agent.game, agent, agent).save(tmp_path / "new.json")
    assert type(Replay.load(tmp_path / "new.json").game) is NextPaperAuction
    config = Config.read({"game": "paper_auction-v1", "steps": 1})
    assert type(Config.read(config.as_document()).game) is NextPaperAuction


def test_the_commands_keep_two_versions_apart(bidzoo, tmp_path):
    register(NextPaperAuction)
    listed = [(game["name"], game["version"]) for game in bidzoo.json("list")["games"]]
    assert {("paper_auction", 0), ("paper_auction", 1)} <= set(listed)
    db = ("--db", tmp_path / "a.db", "--deals", 2, "--workers", 1)
    bidzoo("arena", "paper_auction-v1", "a=random", "b=random", *db)
    assert bidzoo.json("leaderboard", *db[:2], "--verify")["version"] == 1
    assert "paper_auction-v1" in bidzoo.refusal("arena", "paper_auction", "paced", *db)
    run = shutil.copytree(RUN, tmp_path / "run")
    assert "not paper_auction-v1" in bidzoo.refusal("train", "paper_auction-v1", "--resume", "--out", run)


def test_an_option_that_a_stored_file_does_not_name_has_its_default(monkeypatch):
    monkeypatch.setattr(PaperAuction, "options_type", MoreOptions)
    assert load(RUN, "paper_auction").game.options.flourish == 0
    assert load(RELEASED / "strategy.npz", "paper_auction", tokens=6, prizes=(1, 2, 3)).game.players == 3
    assert Replay.load(REPLAY).winners() == json.loads(REPLAY.read_text())["winners"]
    assert Config.load(RUN / "config.toml").game.options.flourish == 0
    with pytest.raises(InputError, match="made for flourish=0, but this game has flourish=1"):
        load(RUN, "paper_auction", flourish=1)


def test_a_file_of_a_version_that_is_not_here_says_so():
    with pytest.raises(InputError, match="no version 7 of paper_auction, only paper_auction"):
        Replay.from_json(json.loads(REPLAY.read_text()) | {"version": 7})


@pytest.mark.parametrize(
    ("game", "complaint"),
    [
        (make_game("paper_auction"), "a subclass of Game"),
        (type("Empty", (Game,), {"name": "empty"}), "Empty has no version"),
        (type("Rival", (PaperAuction,), {}), "paper_auction is already the game"),
        (type("Spaced", (PaperAuction,), {"name": "my game"}), "a lower-case word"),
    ],
)
def test_what_cannot_be_registered_is_named(game, complaint):
    with pytest.raises(InputError, match=complaint):
        register(game)
    assert GAMES["paper_auction"] is PaperAuction


def test_a_broken_plug_in_is_left_out_and_one_may_be_imported_first(tmp_path):
    (tmp_path / "broken-1.dist-info").mkdir()
    (tmp_path / "broken-1.dist-info" / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (tmp_path / "broken-1.dist-info" / "entry_points.txt").write_text("[bidzoo.games]\nbroken = gone:Game\n")
    script = "import goofspiel; from bidzoo.envs import GAMES; print(*GAMES)"
    paths = {"PYTHONPATH": f"{tmp_path}{os.pathsep}{os.environ['PYTHONPATH']}"}
    done = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | paths, capture_output=True, text=True
    )
    assert done.stdout.split() == ["paper_auction", "presidency", "private_values", "goofspiel"]
    assert "The installed game broken is left out" in done.stderr
