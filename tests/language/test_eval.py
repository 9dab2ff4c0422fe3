"""`bidzoo eval` with a language model, against the scripted server."""

import collections
import email.utils
import itertools
import json
import os
import sqlite3
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

from bidzoo.agents import SeatedAgent, load, load_for
from bidzoo.agents.language import Service
from bidzoo.envs import InputError, make_game
from bidzoo.envs.replay import Replay
from bidzoo.eval import measure

from .reader import chances_from
from .scripted import KEY, CutOff, Failure, answer, failing, legal_moves, sensible

PAPER = ("eval", "paper_auction", "llm:m", "--against", "random", "--rule", "prizes=1,2,3", "--games", 6)
ONE_PRIZE = ("eval", "paper_auction", "llm:m", "--against", "random", "--rule", "prizes=1", "--games", 3)


def campaign(turns):
    return "eval", "presidency", "llm:m", "--rule", f"max_turns={turns}", "--games", 3


def highest(prompt):
    return f"Move: {legal_moves(prompt)[-1]}"


def kept_replies():
    return sqlite3.connect("cache/bidzoo/replies.db").execute("SELECT count(*) FROM replies").fetchone()[0]


def test_a_chatty_model_that_reads_the_text_gets_its_heuristics_result(server, bidzoo):
    shaded = load("shaded", "private_values")

    def chatty(prompt):
        chances = chances_from(shaded, prompt)
        return f"I might bid 1 or bid 2.\n\n**Move:** {max(chances, key=chances.get).title()}.\nEnjoy!"

    server.script = chatty
    printed = bidzoo(
        "eval",
        "private_values",
        "llm:org/m:7b",
        "--games",
        12,
        "--temperature",
        0.5,
        "--reply-tokens",
        99,
        "--json",
    )
    report = json.loads(printed.out)
    same = bidzoo.json(
        "eval", "private_values", "shaded", "--games", 12, "--against", "random", "--against", "expert"
    )
    assert report["results"] == same["results"]
    assert "Expect about 24 calls to 127.0.0.1" in printed.err
    counts = report["models"]["llm:org/m:7b"]
    assert [counts[key] for key in ("games", "replies", "unreadable", "prompt_tokens", "reply_tokens")] == [
        24,
        24,
        0,
        2400,
        168,
    ]
    assert {(each["model"], each["temperature"], each["max_tokens"]) for each in server.requests} == {
        ("org/m:7b", 0.5, 99)
    }
    assert server.keys == {f"Bearer {KEY}"}


def test_a_model_meets_the_graded_levels_and_a_forced_move_costs_no_call(server, bidzoo):
    server.script = highest
    report = bidzoo.json("eval", "paper_auction", "llm:m", "--games", 3)
    assert [row["against"] for row in report["results"]] == ["random", "easy", "medium", "hard"]
    assert all(len(legal_moves(prompt)) > 1 for prompt in server.prompts)
    assert len(server.prompts) < 12 * 2


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("Move: bid 31", '"bid 31" is not one legal move'),
        ("Move: bid 1\nMove: bid 2", "more than one"),
        ("Move: \ud83d", "not one legal move"),
        ("", "empty"),
        ({"choices": [{"message": {"content": None}, "finish_reason": "stop"}]}, "empty"),
        (CutOff("Move: bid 1"), "cut off"),
    ],
)
def test_an_unreadable_reply_is_asked_again_with_the_reason(server, bidzoo, reply, reason):
    server.script = lambda prompt: sensible(prompt) if reason in prompt.partition("Your last")[2] else reply
    counts = bidzoo.json(*ONE_PRIZE)["models"]["llm:m"]
    assert (counts["unreadable"] * 2, counts["forfeits"]) == (counts["replies"], 0)
    assert counts["cut_off"] == counts["unreadable"] * isinstance(reply, CutOff)


def test_three_unreadable_replies_forfeit_that_game_alone(server, bidzoo):
    server.script = lambda prompt: "No idea." if "You are player_0" in prompt else highest(prompt)
    printed = bidzoo(*PAPER, "--replay", "game.json", "--record", "games.npz").out
    assert "2 of 6 games forfeited" in printed
    assert sum("You are player_0" in prompt for prompt in server.prompts) == 2 * 3
    [move] = Replay.load("game.json").moves
    assert (move.action, [remark.text for remark in move.remarks]) == ("forfeit", ["No idea."] * 3)
    record = np.load("games.npz")
    assert (record["action"] >= 0).all()
    assert record["reward"] == pytest.approx(
        1.5 * record["game_win_shares"][record["game"], record["seat"]] - 0.5
    )


def test_a_busy_or_failing_service_is_retried_and_costs_the_model_nothing(server, bidzoo):
    server.script = highest
    calm = bidzoo.json(*PAPER)
    failures = [Failure(500), Failure(503, "<html>"), Failure(200, "<html>"), {"error": "busy"}, server.hang]
    server.script = failing(highest, failures, after=2)
    printed = bidzoo(*PAPER, "--call-seconds", 2, "--json")
    assert json.loads(printed.out) == calm
    assert all(each in printed.err for each in ("500 (Out of order); trying again", "no reply in 2 s"))


def test_it_waits_as_long_as_the_service_asks(server, bidzoo):
    times = []
    busy = failing(sensible, [Failure(429, headers=[("Retry-After", "1")])])
    server.script = lambda prompt: times.append(time.monotonic()) or busy(prompt)
    bidzoo(*ONE_PRIZE, "--calls-at-once", 1)
    assert times[1] - times[0] >= 1
    server.script = lambda _: Failure(429, headers=[("Retry-After", "7200")])
    assert "asks for a wait of 7,200 s" in bidzoo(*PAPER, code=2).err
    server.script = lambda _: Failure(
        503, headers=[("Retry-After", email.utils.formatdate(time.time() + 7300))]
    )
    assert "asks for a wait of 7," in bidzoo(*PAPER, code=2).err


def test_the_calls_to_expect_allow_for_every_order_of_a_mixed_table(server, bidzoo):
    run = "eval", "private_values", "shaded", "--table", "llm:m", "llm:m", "random"
    assert "give --games 12" in bidzoo.refusal(*run, "--games", 1)
    assert "give --games 150" in bidzoo.refusal(*PAPER, "--series", 50)
    printed = bidzoo(*run, "--games", 10)
    assert "about 24 calls" in printed.err
    assert len(server.requests) == 24


def test_a_service_that_stays_down_stops_the_run_and_nothing_is_paid_twice(server, bidzoo):
    run = *campaign(4), "--against", "expert"
    calm, calls = bidzoo.json(*run), collections.Counter(server.answered)
    assert kept_replies() == 0
    server.answered.clear()
    server.script = failing(sensible, itertools.repeat(Failure(500)), after=10)
    printed = bidzoo(*run, "--retry-seconds", 0.3, code=2)
    assert (printed.out, kept_replies()) == ("", 10)
    assert printed.err.endswith("the same command goes on from them.\n")
    server.script = sensible
    assert bidzoo.json(*run, "--calls-at-once", 2) == calm
    assert collections.Counter(server.answered) == calls


def test_a_killed_run_is_taken_up_again(server, bidzoo):
    calm, calls = bidzoo.json(*PAPER), collections.Counter(server.answered)
    server.answered.clear()
    server.script = failing(sensible, itertools.repeat(server.hang), after=9)
    with subprocess.Popen(
        [sys.executable, "-m", "bidzoo.cli", *map(str, PAPER)], stderr=subprocess.DEVNULL
    ) as run:
        while run.poll() is None and (len(server.answered) < 9 or kept_replies() < 9):
            time.sleep(0.05)
        run.kill()
    server.script = sensible
    assert bidzoo.json(*PAPER) == calm
    assert collections.Counter(server.answered) == calls


def test_replies_outlast_a_finished_run_only_in_a_file_that_is_named(server, bidzoo):
    report, calls = bidzoo.json(*PAPER, "--replies", "mine.db"), len(server.requests)
    server.script = highest
    assert (bidzoo.json(*PAPER, "--replies", "mine.db"), len(server.requests)) == (report, calls)
    assert bidzoo.json(*PAPER) != report
    sqlite3.connect("mine.db", isolation_level=None).execute("PRAGMA user_version = 2")
    assert "has format 2" in bidzoo.refusal(*PAPER, "--replies", "mine.db")
    sqlite3.connect("other.db", isolation_level=None).execute("CREATE TABLE notes (text)")
    assert "not a file of replies" in bidzoo.refusal(*PAPER, "--replies", "other.db")


def test_tables_play_side_by_side_up_to_the_limit(server, bidzoo):
    """Only four calls at once get past the barrier, and a game that waits holds up no other."""
    barrier, busy, most = threading.Barrier(4), [], []

    def together(prompt):
        busy.append(prompt), most.append(len(busy))
        barrier.wait(60), busy.pop()
        return sensible(prompt)

    server.script = together
    bidzoo("eval", "private_values", "llm:m", "--games", 12, "--against", "random", "--calls-at-once", 4)
    assert max(most) == 4

    def last_of_all():
        while sum("Prize 3 of 3 is up" in each and "rebid" not in each for each in server.answered) < 5:
            time.sleep(0.01)
        return "Move: bid 0"

    server.script = failing(sensible, [last_of_all])
    assert bidzoo.json(*PAPER, "--call-seconds", 60, "--retry-seconds", 0)["models"]["llm:m"]["games"] == 6


def test_the_newer_name_for_the_length_is_used_where_it_is_demanded(server, bidzoo):
    refusal = Failure(400, '{"error": {"message": "Use \'max_completion_tokens\' instead."}}')
    server.script = lambda prompt: refusal if "max_tokens" in server.requests[-1] else sensible(prompt)
    bidzoo(*ONE_PRIZE, "--calls-at-once", 1)
    assert ["max_tokens" in each for each in server.requests[:3]] == [True, False, False]


@pytest.mark.parametrize(
    "status", [401, 500, *(pytest.param(each, marks=pytest.mark.slow) for each in (400, 404))]
)
def test_the_key_is_in_no_file_or_message(server, bidzoo, monkeypatch, status):
    monkeypatch.setenv("OPENAI_BASE_URL", server.address.replace("/v1", f"/{KEY}/v1"))
    server.script = lambda prompt: f"Your key is {KEY}.\n{sensible(prompt)}"
    said = [bidzoo(*ONE_PRIZE, "--replay", "game.json", "--replies", "replies.db", "--json")]
    server.script = lambda _: Failure(status, json.dumps({"error": {"message": f"Bad key {KEY}"}}))
    said.append(bidzoo(*PAPER, "--retry-seconds", 0, code=2))
    assert f"{status}" in said[-1].err
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\nx")
    said.append(bidzoo(*PAPER, code=2))
    assert KEY not in str(said)
    assert not [path for path in Path().rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]
    assert "Your key is [key]." in Path("game.json").read_text()


def test_no_call_is_made_unless_it_is_asked_for(server, bidzoo, monkeypatch):
    assert "--games" in bidzoo.refusal("eval", "paper_auction", "llm:m")
    assert "--games" in bidzoo.refusal("eval", "paper_auction", "expert", "--table", "llm:m", "random")
    assert "no llm:MODEL is named" in bidzoo.refusal("eval", "paper_auction", "expert", "--temperature", 1)
    assert "name of a model" in bidzoo.refusal("eval", "paper_auction", "llm:", "--games", 3)
    assert "calls_at_once must be" in bidzoo.refusal(*PAPER, "--calls-at-once", 0)
    assert "real questions" in bidzoo.refusal(*PAPER, "--questions", "quiz.csv")
    assert "is a language model" in bidzoo.refusal("exploit", "paper_auction", "llm:m")
    with pytest.raises(InputError, match="is a language model"):
        load("llm:m", "paper_auction")
    monkeypatch.setenv("OPENAI_BASE_URL", "")
    assert "OPENAI_BASE_URL must be" in bidzoo.refusal(*PAPER)
    monkeypatch.delenv("OPENAI_BASE_URL"), monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.setitem(sys.modules, "openai", None)  # without an address, no client may even be made
    assert "needs OPENAI_BASE_URL" in bidzoo.refusal(*PAPER)
    assert not server.requests


def test_no_test_can_reach_a_public_service():
    assert os.environ["OPENAI_BASE_URL"].startswith("http://127.0.0.1:")


@pytest.mark.parametrize("knows", [True, False])
def test_real_answers_replace_the_draws(server, bidzoo, knows):
    server.script = lambda prompt: answer(prompt, knows) if "\nAnswer: <" in prompt else sensible(prompt)
    rules = "--rule", "accuracy=10", "--rule", "events=standard:3,debate:1"
    report = bidzoo.json(
        *campaign(12), *rules, "--against", "expert", "--replay", "game.json", "--record", "games.npz"
    )
    counts = report["models"]["llm:m"]
    assert (counts["accuracy"], counts["challenge_accuracy"]) == (knows, knows)
    assert counts["questions"] == sum("\nAnswer: <" in prompt for prompt in server.prompts)
    assert len(server.prompts) == counts["replies"]  # the replay cost nothing more
    calls = [prompt for prompt in server.prompts if "Do you challenge?" in prompt]
    assert calls
    assert all("# The question that was missed" in prompt and "Your chance" not in prompt for prompt in calls)
    replay = Replay.load("game.json")
    events = [event for told in replay.events() for event in told]
    rights = [event["right"] for event in events if event["type"] == "answer" and event["seat"] == 0]
    rights += [event["answers"][0] for event in events if event["type"] == "debate"]
    assert set(rights) - {None} == {knows}
    record = np.load("games.npz")
    assert record["game_win_shares"][0].tolist() == replay.payoffs()
    assert record["reward"] == pytest.approx(
        1.5 * record["game_win_shares"][record["game"], record["seat"]] - 0.5
    )


def test_two_models_answer_the_same_questions_from_a_file(server, bidzoo):
    rows = [f"Sums,{'easy' if n % 2 else 'hard'},What is {n} + {n}?,{2 * n}" for n in range(40)]
    Path("sums.csv").write_text("\n".join(["category,difficulty,question,answer", *rows]))

    def adder(prompt):
        if "\nAnswer: <" not in prompt:
            return sensible(prompt)
        return (
            "Let me see"
            if "What is 3" in prompt
            else f"Answer: {2 * int(prompt.split(' + ')[1].split('?')[0])}"
        )

    server.script = adder
    rules = "--rule", "events=standard:1,debate:1", "--questions", "sums.csv", "--replay", "game.json"
    models = bidzoo.json(*campaign(4), *rules, "--against", "llm:other")["models"]
    assert [(own["games"], own["forfeits"]) for own in models.values()] == [(3, 0), (6, 0)]
    assert all(
        own["unreadable"] == 3 * (own["questions"] - own["questions_right"]) > 0 for own in models.values()
    )
    assert "- ask Sums easy ($5M credit)\n- ask Sums hard ($15M credit)\n\n" in "".join(server.prompts)
    replay = Replay.load("game.json")
    debate = next(move for move in replay.moves if move.annotation and move.annotation.others)
    asked = [remark.about.partition("?")[0] for remark in debate.remarks if remark.about.startswith("What")]
    assert (len(set(asked[:3])), replay.labels["history"]) == (1, "Sums")


def test_a_rival_that_listens_hears_what_really_happened(server):
    class Listener(SeatedAgent):
        def inform(self, memory, event):
            if event["type"] == "answer" and event["seat"] == memory["model"]:
                heard.append(event["right"])

        def sit(self, seat):
            return {"model": 1 - seat}

        def decide(self, asked):
            return load_for("random", game).probabilities(asked.observations, asked.masks)

    game, heard = make_game("presidency", players=2, accuracy=0, max_turns=8), []
    with Service(temperature=0) as service:
        assert measure(game, service.model(game, "m"), Listener(game, "listener"), games=2).games == 2
    assert set(heard) == {True}
