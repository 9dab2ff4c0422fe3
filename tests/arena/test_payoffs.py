"""A season of a game that pays each seat its own payoff."""

import csv
import json
import sys

import numpy as np
import pytest

from bidzoo.agents import load_for
from bidzoo.agents.playing import play
from bidzoo.eval.arena.store import open_store

from .hosting import UNTRIED, arena, bot, sql, write

GAME = "private_values"


def test_the_standard_season_ranks_by_mean_payoff_against_its_references(db, tmp_path, bidzoo, ranked):
    assert arena(db, "theorist", "--season", "standard", "--deals", 200, "--seed", 1, game=GAME) == 0
    rows = ranked(db, "--csv", tmp_path / "board.csv", "--site", tmp_path / "site")
    with open_store(db) as store:
        season = store.season()
    seats, seeds = np.tile(np.eye(3, dtype=int), (200, 1)), season.seeds(range(200)).repeat(3)
    agents = [[load_for(name, season.game) for name in (rival, "theorist")] for rival in season.references]
    direct = np.mean([play(season.game, pair, seats, seeds)[seats == 1] for pair in agents])
    assert rows["theorist"]["payoff_low"] < rows["theorist"]["payoff"] == pytest.approx(direct)
    assert [row["payoff"] for row in rows.values()] == sorted(
        (row["payoff"] for row in rows.values()), reverse=True
    )
    assert (rows["random"]["rank"], rows["random"]["rating"], rows["truthful"]["payoff"]) == (6, None, 0)
    assert rows["random"]["payoff"] < 0 < rows["truthful"]["payoff_high"] < 1
    with (tmp_path / "board.csv").open(encoding="utf-8-sig") as file:
        assert {row["name"]: float(row["payoff"]) for row in csv.DictReader(file)}[
            "theorist"
        ] == pytest.approx(direct)
    pages = "".join(path.read_text() for path in (tmp_path / "site").glob("[ie]*/*.html"))
    assert "Payoff" in pages
    assert "win share" not in (pages + (tmp_path / "site/index.html").read_text()).lower()
    assert "no ranking by rating" in bidzoo.refusal("leaderboard", "--db", db, "--rank-by", "rating")
    sql(db, "UPDATE games SET share = share + 1 WHERE entrant = 1 AND rival = 2 AND deal = 0 AND seat = 0")
    assert "the stored payoff is" in bidzoo("leaderboard", "--db", db, "--verify", code=1).out


def test_two_seats_each_have_their_own_payoff(db, ranked):
    assert arena(db, "truthful", "shaded", "--rule", "players=2", "--deals", 30, game=GAME) == 0
    rows = ranked(db, "--best-response")
    assert rows["shaded"]["payoff"] > rows["truthful"]["payoff"] == 0
    assert rows["shaded"]["best_response_payoff"] > rows["truthful"]["best_response_payoff"] > 0


@pytest.mark.skipif(sys.platform == "win32", reason="runs programs")
def test_a_program_is_told_its_own_result_alone_and_a_forfeit_gives_its_rival_nothing(db, tmp_path, ranked):
    listener, broken = (
        bot("spy", tmp_path).replace("cmd:", "cmd:--events "),
        write(tmp_path, {"broken.sh": "exit"}),
    )
    assert (
        arena(
            db,
            f"spy={listener}",
            broken / "broken.sh",
            "truthful",
            "--deals",
            1,
            "--owner",
            "spy=A",
            "--owner",
            "broken=A",
            *UNTRIED,
            game=GAME,
        )
        == 0
    )
    rows = ranked(db)
    assert (rows["broken"]["payoff"], rows["truthful"]["head_to_head"]["broken"]["payoff"]) == (-100, 0)
    requests = [
        json.loads(line) for path in tmp_path.glob("*.requests") for line in path.read_text().splitlines()
    ]
    told = [(each["seat"], event) for each in requests for event in each["events"]]
    lists = [
        (seat, event[key])
        for seat, event in told
        for key in ("values", "bids", "paid", "payoffs")
        if key in event
    ]
    assert len(lists) == 4 * 9
    assert all(
        [each is not None for each in amounts] == [each == seat for each in range(3)]
        for seat, amounts in lists
    )
