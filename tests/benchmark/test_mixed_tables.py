"""Tables of unlike rivals: in every order, and drawn from a pool."""

import collections
import json

import numpy as np
import pytest

from bidzoo.agents import load_for
from bidzoo.envs import InputError, make_game
from bidzoo.eval import measure, recording


def tables_met(path):
    """How often each table came up, by its rivals' names clockwise from the measured agent."""
    record = np.load(path)
    names = json.loads(record["header"].item())["players"]
    rolled = (np.roll(players, -players.argmin())[1:] for players in record["game_players"])
    return collections.Counter(tuple(names[player] for player in players) for players in rolled)


def test_a_table_is_played_in_every_order_alike(bidzoo, tmp_path):
    command = "eval", "paper_auction", "paced", "--games", 50, "--table"
    (row,) = bidzoo.json(*command, "sniper", "random", "random", "--record", tmp_path / "r.npz")["results"]
    assert (row["against"], row["games"]) == ("sniper + random + random", 60)
    orders = [("sniper", "random", "random"), ("random", "sniper", "random"), ("random", "random", "sniper")]
    assert tables_met(tmp_path / "r.npz") == dict.fromkeys(orders, 20)
    assert bidzoo.json(*command, "random", "sniper", "random")["results"][0]["win_share"] == row["win_share"]


def test_a_table_of_copies_is_the_usual_one(bidzoo):
    command = (
        "eval",
        "paper_auction",
        "paced",
        "--games",
        60,
        "--against",
        "sniper",
        "--table",
        "sniper",
        "sniper",
    )
    usual, mixed = bidzoo.json(*command)["results"]
    assert usual["win_share"] == mixed["win_share"]


def test_the_measured_agent_can_be_one_of_the_rivals(bidzoo):
    command = "eval", "paper_auction", "paced", "--games", 60, "--table"
    [itself], [named] = (bidzoo.json(*command, name, "sniper")["results"] for name in ("itself", "paced"))
    assert (itself["against"], itself["win_share"]) == ("itself + sniper", named["win_share"])


def test_a_table_must_fill_the_seats(bidzoo):
    words = "eval", "paper_auction", "paced", "--rule", "players=4", "--table", "random", "sniper"
    assert "4 players need 3 rivals" in bidzoo.refusal(*words)


def test_a_pool_is_drawn_from_by_its_weights(tmp_path):
    game = make_game("paper_auction")
    agent, sniper = load_for("paced", game), load_for("sniper", game)
    with recording(tmp_path / "r.npz", game) as recorder:
        result = measure(game, agent, {"random": 3, sniper: 1, "gambler": 0}, 3000, recorder=recorder)
    met = tables_met(tmp_path / "r.npz")
    assert len(met) == 4
    assert met["random", "random"] / 3000 == pytest.approx(9 / 16, abs=0.04)
    assert measure(game, agent, {"random": 3, sniper: 1, "gambler": 0}, 3000) == result


def test_a_record_keeps_rivals_of_one_name_apart(tmp_path):
    game = make_game("paper_auction")
    agent, first, second = (load_for(name, game) for name in ("random", "paced", "sniper"))
    second.name = first.name
    with recording(tmp_path / "r.npz", game) as recorder:
        measure(game, agent, [first, second], 3, recorder=recorder)
    assert (np.sort(np.load(tmp_path / "r.npz")["game_players"]) == [0, 1, 2]).all()


def test_a_pool_of_whole_tables_keeps_their_order():
    game = make_game("paper_auction")
    agent, *rivals = (load_for(name, game) for name in ("paced", "sniper", "random"))
    assert measure(game, agent, {("sniper", "random"): 1}, 90) == measure(game, agent, rivals, 90)
    with pytest.raises(InputError, match="weight above 0"):
        measure(game, agent, {}, 90)
