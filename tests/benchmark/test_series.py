"""Series, and the promise that no memory or process meets a deal twice."""

import json
import sys

import numpy as np
import pytest

from bidzoo.agents import SeatedAgent, load_for
from bidzoo.envs import InputError, make_game
from bidzoo.eval import measure, measure_series
from bidzoo.eval.benchmark import SeriesTotals

GAME = make_game("paper_auction", prizes=[1], max_rebids=0)
ONE_PRIZE = "--rule", "prizes=[1]", "--rule", "max_rebids=0"


class Sleeper(SeatedAgent):
    """Bids 0 in the first two games that it remembers, and 2 from then on."""

    def sit(self, seat):
        return {"games": 0}

    def restart(self, memory):
        memory["games"] += 1

    def decide(self, asked):
        return np.eye(self.game.action_count)[[2 * (memory["games"] > 2) for memory in asked.memories]]


def bids_one(observations, masks):
    return np.eye(masks.shape[1])[np.ones(len(masks), int)]


def test_memory_lasts_through_a_series_and_no_further(bidzoo):
    command = "eval", "paper_auction", f"{__name__}:Sleeper", "--against", f"{__name__}:bids_one", *ONE_PRIZE
    report = bidzoo.json(*command, "--games", 100, "--series", 5)
    (row,) = report["results"]
    assert (report["series"], row["games"], row["by_game"]) == (5, 105, [0, 0, 1, 1, 1])
    assert row["win_share"] == pytest.approx(0.6)
    (single,) = bidzoo.json(*command, "--games", 100)["results"]
    assert single["win_share"] == 0
    assert "by_game" not in single
    printed = [line.split() for line in bidzoo(*command, "--games", 36, "--series", 12).out.splitlines()]
    assert ["1", "2", "3", "4", "5", "6", "7-8", "9-12"] in [line[-8:] for line in printed]
    assert ["0.00"] * 2 + ["1.00"] * 6 in [line[-8:] for line in printed]


def test_series_are_the_same_deals_as_single_games_whoever_plays():
    game = make_game("paper_auction")
    agent, rival = load_for("gambler", game), load_for("paced", game)
    in_series = measure_series(game, agent, rival, 240, series=8, seed=3)
    assert in_series.win_share == pytest.approx(measure(game, agent, rival, 240, seed=3).win_share)
    assert np.mean(in_series.by_game) == pytest.approx(in_series.win_share)

    class Seated(SeatedAgent):
        max_tables = 3

        def decide(self, asked):
            assert len(asked) <= 3
            return agent.probabilities(asked.observations, asked.masks)

    assert measure_series(game, Seated(game, "seated"), rival, 240, series=8, seed=3) == in_series


def test_a_list_of_rivals_sits_clockwise():
    class Watcher(Sleeper):
        def inform(self, memory, event):
            if event["type"] == "bids":
                seen.add(tuple(event["bids"]))

    seen, one = set(), load_for(f"{__name__}:bids_one", GAME)
    measure_series(GAME, Watcher(GAME, "watcher"), [one, Sleeper(GAME, "sleeper")], 6, series=2)
    assert seen == {(0, 1, 0), (0, 0, 1), (1, 0, 0)}
    with pytest.raises(InputError, match="3 players need 2 rivals, not 3"):
        measure(GAME, one, [one] * 3, 3)


@pytest.mark.parametrize("count", [4, 50])
def test_the_interval_covers_the_truth_although_the_games_of_a_series_go_together(count):
    rng, covered = np.random.default_rng(0), 0
    for _ in range(1000):
        totals = SeriesTotals(20, 0, 1)
        totals.add((rng.random((count, 20)) < rng.beta(4, 6, (count, 1))).astype(float))
        result = totals.result(1)
        covered += result.low <= 0.4 <= result.high
    assert 0.93 <= covered / 1000 <= 0.98


LOGGER = """
import json, os, sys
with open(os.path.join(sys.argv[1], f"{os.getpid()}.log"), "w") as log:
    for line in sys.stdin:
        legal = json.loads(line)["legal"]
        print(line if legal else "", end="", file=log, flush=True)
        print(json.dumps({"action": legal[0]} if legal else {}), flush=True)
"""


@pytest.mark.parametrize(("flag", "series", "games_a_process"), [("", 1, 4), ("", 2, 2), ("--events", 1, 1)])
def test_no_program_meets_a_deal_twice_or_two_series(bidzoo, tmp_path, flag, series, games_a_process):
    (tmp_path / "logger.py").write_text(LOGGER)
    program = f"cmd:{flag} {sys.executable} -S {tmp_path}/logger.py {tmp_path}"
    rules = "--rule", f"prizes={list(range(1, 13))}", "--rule", "max_rebids=0"
    command = "eval", "paper_auction", program, "--against", program, *rules
    (row,) = bidzoo.json(*command, "--games", 12, "--series", series)["results"]
    assert row["win_share"] == pytest.approx(1 / 3)
    logs = [[json.loads(line) for line in path.read_text().splitlines()] for path in tmp_path.glob("*.log")]
    assert len(logs) == 12 * 3 / games_a_process
    for requests in logs:
        assert len({request["seat"] for request in requests}) == 1
        deals = np.reshape([request["view"]["prize"] for request in requests], (-1, 12))
        assert len(np.unique(deals, axis=0)) == len(deals) == games_a_process


def test_exploit_calls_nothing_exact_for_an_agent_with_memory(bidzoo):
    command = "exploit", "paper_auction", f"{__name__}:Sleeper", *ONE_PRIZE, "--games", 30
    report = bidzoo.json(*command)
    assert (report["exact"], report["memory"], report["method"]) == (False, True, "blank_memory")
    assert report["best_response_win_share"] == 1
    printed = bidzoo(*command).out
    assert "a lower bound" in printed
    assert "exact" not in printed
