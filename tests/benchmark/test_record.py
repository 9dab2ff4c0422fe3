import json
import tracemalloc

import numpy as np
import pytest

from bidzoo.agents import Agent, load_for
from bidzoo.envs import GAMES, InputError, make_game
from bidzoo.eval import benchmark, measure, recording


@pytest.mark.parametrize(
    ("name", "reward"), [(name, reward) for name in GAMES for reward in GAMES[name].options_type.rewards]
)
def test_a_record_holds_every_decision_as_the_engine_plays_it_again(bidzoo, tmp_path, name, reward):
    rules = ["--rule", f"reward={reward}", *(["--rule", "max_turns=3"] if name == "presidency" else [])]
    command = "eval", name, "expert", "--against", "random", "--games", 12, "--series", 2, *rules
    report = bidzoo.json(*command, "--record", tmp_path / "games.npz")
    assert report == bidzoo.json(*command)
    assert [path.name for path in tmp_path.iterdir()] == ["games.npz"]

    record = dict(np.load(tmp_path / "games.npz"))
    header = json.loads(record["header"].item())
    assert (header["format"], header["players"]) == (1, ["expert", "random"])
    game = make_game(header["game"], **header["rules"])
    assert header["observation_names"] == game.observation_names
    assert len(record["game_seed"]) == report["results"][0]["games"]
    assert set(np.unique_counts(record["game_series"]).counts) == {2}
    key = game.result_kind.key
    won = record[f"game_{key}s"][record["game_players"] == 0]
    assert won.mean() == pytest.approx(report["results"][0][key])
    for number, seed in enumerate(record["game_seed"]):
        state, rows, returns = game.deal(seed), np.flatnonzero(record["game"] == number), 0
        for row in rows:
            seat, paid = state["seat"][0], np.zeros(game.players)
            seen = game.observe(state, seat, asked=True)
            assert (record["seat"][row], record["player"][row]) == (
                seat,
                record["game_players"][number, seat],
            )
            assert all(np.array_equal(record[key][row], seen[key]) for key in seen)
            game.advance(state, record["action"][row], paid)
            returns += paid
        assert state["seat"][0] == -1
        np.testing.assert_allclose(record["reward"][rows], returns[record["seat"][rows]], atol=1e-5)
    for player, spec in enumerate(header["players"]):
        own = record["player"] == player
        chances = load_for(spec, game).probabilities(record["observation"][own], record["action_mask"][own])
        taken = chances[np.arange(own.sum()), record["action"][own]]
        np.testing.assert_allclose(record["probability"][own], taken, rtol=1e-5)


def test_more_games_take_no_more_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(benchmark, "_VALUES_A_BATCH", 2**15)
    game = make_game("paper_auction")
    agent = load_for("random", game)

    def peak(games):
        tracemalloc.start()
        with recording(tmp_path / "games.npz", game) as recorder:
            measure(game, agent, agent, games, recorder=recorder)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(3)
    few, many = peak(1500), peak(6000)
    with np.load(tmp_path / "games.npz") as record:
        assert many - few < record["observation"].nbytes / 10


def test_a_benchmark_that_fails_leaves_the_old_record(tmp_path):
    class Fails(Agent):
        def probabilities(self, observations, masks):
            raise OSError("no weights")

    game, path = make_game("paper_auction"), tmp_path / "games.npz"
    path.write_bytes(b"old")
    with pytest.raises(InputError, match="The agent mine failed"), recording(path, game) as recorder:
        measure(game, load_for("random", game), Fails(game, "mine"), 30, recorder=recorder)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
