import numpy as np
import pytest

from bidzoo.agents import load_for
from bidzoo.agents.heuristics import roster_of
from bidzoo.envs import GAMES, make_game
from bidzoo.envs.replay import Replay
from bidzoo.eval.benchmark import measure
from bidzoo.support.intervals import interval


@pytest.mark.parametrize("players", [2, 3, 5])
def test_against_itself_an_agent_takes_exactly_the_fair_share(players):
    game = make_game("paper_auction", players=players, tokens=list(range(10, 10 + players)))
    agent = load_for("gambler", game)
    result = measure(game, agent, agent, games=100)
    assert result.win_share == pytest.approx(1 / players)
    assert result.games == -(-100 // players) * players


def test_the_interval_covers_the_truth_although_the_games_of_a_deal_go_together():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(2000):
        luck = rng.beta(0.4, 0.6, (200, 1))
        by_deal = (rng.random((200, 3)) < luck).mean(axis=1)
        low, high = interval(by_deal.mean(), by_deal.var(), 200)
        covered += low <= 0.4 <= high
    assert covered / 2000 == pytest.approx(0.95, abs=0.015)


def test_a_clean_sweep_still_leaves_some_doubt():
    assert interval(1.0, 0.0, 100) == pytest.approx((0.963, 1.0), abs=1e-3)


@pytest.mark.parametrize("game", GAMES)
def test_eval_reports_every_heuristic_and_marks_those_held_out(bidzoo, game):
    rules = ["--rule", "max_turns=6"] if game == "presidency" else []
    report = bidzoo.json("eval", game, "expert", "--games", 30, *rules)
    rows = {row["against"]: row for row in report["results"]}
    kind = make_game(game).result_kind
    assert set(rows) == {"random", "expert", *roster_of(game).players, *["itself"] * (kind.fair is None)}
    assert [name for name in rows if rows[name]["held_out"]] == list(roster_of(game).held_out)
    assert all(kind.low <= row["low"] <= row[kind.key] <= row["high"] <= kind.high for row in rows.values())
    assert rows["expert"][kind.key] == pytest.approx(report["fair_share"] or rows["itself"][kind.key])


def test_eval_prints_a_table_that_repeats_for_a_seed_and_saves_a_replay(bidzoo, tmp_path):
    command = "eval", "paper_auction", "paced", "--against", "random", "--games", 90
    table = bidzoo(*command, "--replay", tmp_path / "game.json").out
    assert table == bidzoo(*command).out != bidzoo(*command, "--seed", 1).out
    assert f"{bidzoo.json(*command)['results'][0]['win_share']:.3f}" in table
    assert Replay.load(tmp_path / "game.json").winners()


@pytest.mark.parametrize("flag", ["--replay", "--record"])
def test_eval_writes_over_neither_an_agent_nor_its_other_output(bidzoo, tmp_path, flag):
    content = load_for("easy", make_game("paper_auction")).content
    for name in ("mine.onnx", "other.onnx"):
        (tmp_path / name).write_bytes(content)
    command = "eval", "paper_auction", tmp_path / "mine.onnx", "--games", 3, flag
    assert "would replace the input" in bidzoo.refusal(*command, tmp_path / "mine.onnx")
    assert "that is an agent" in bidzoo.refusal(*command, tmp_path / "other.onnx")
    assert "is a folder" in bidzoo.refusal(*command, tmp_path)
    both = tmp_path / "x", "--record" if flag == "--replay" else "--replay", tmp_path / "x"
    assert "writes the same file" in bidzoo.refusal(*command, *both)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [content] * 2


def test_the_crowd_gets_fewer_games_by_default(bidzoo):
    for against, games in (("random", 3000), ("crowd", 600)):
        report = bidzoo.json("eval", "paper_auction", "random", "--against", against, "--rule", "prizes=[1]")
        assert {row["games"] for row in report["results"]} == {games}


def test_the_crowd_is_reported_by_member_with_its_mean_and_worst(bidzoo):
    command = "eval", "paper_auction", "paced", "--games", 24, "--series", 2, "--against"
    report = bidzoo.json(*command, "crowd", "--against", "random")
    *members, other = report["results"]
    assert len(members) >= 30
    assert other["against"] == "random"
    held_out = [row for row in members if row["held_out"]]
    for rows, summary in ((members, report["crowd"]), (held_out, report["crowd"]["held_out"])):
        assert summary["mean"]["win_share"] == pytest.approx(np.mean([row["win_share"] for row in rows]))
        assert summary["mean"]["by_game"] == pytest.approx(np.mean([row["by_game"] for row in rows], axis=0))
        assert summary["mean"]["games"] == 24 * len(rows)
        assert summary["worst"]["win_share"] == min(row["win_share"] for row in rows)
    assert bidzoo.json(*command, members[0]["against"])["results"] == members[:1]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("evl", "did you mean 'eval'"),
        ("eval presidancy random", "did you mean 'presidency'"),
        ("eval presidency random --rule player=4", "did you mean 'players'"),
        ("eval presidency random --rule players=7", "from 2 to 6"),
        ("eval presidency random --rule players", "NAME=VALUE"),
        ("eval presidency random --against bilder", "did you mean 'builder'"),
        ("eval presidency random --games 0", "--games"),
        ("eval presidency random --gmaes 9", "did you mean '--games'"),
        ("eval presidency random --series 0", "--series"),
        ("eval presidency random --against crowd", "needs the game's crowd, and presidency has none"),
        ("eval paper_auction crowd", "name one, such as crowd/"),
        ("eval paper_auction random --against crowd/sixx", "did you mean 'crowd/six'"),
        ("exploit paper_auction cmd:true", "only in `bidzoo eval` and the arena"),
        ("eval presidency", "AGENT"),
        ("list poker", "Unknown game 'poker'"),
    ],
)
def test_bad_input_gets_one_sentence(bidzoo, words, cause):
    assert cause in bidzoo.refusal(*words.split())


def test_list_shows_options_that_make_the_standard_game(bidzoo):
    for game in bidzoo.json("list")["games"]:
        defaults = {name: option["default"] for name, option in game["options"].items()}
        assert make_game(game["name"], **defaults).options == make_game(game["name"]).options
        assert {"random", "expert"} <= game["agents"].keys()
        assert ("champion" in game["agents"]) == bool(GAMES[game["name"]].parts.shipped)
    assert "max_rebids" in bidzoo("list", "paper_auction").out
