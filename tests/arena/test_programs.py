"""Outside programs, well and badly behaved."""

import itertools
import json
import shutil
import sys

import pytest

from bidzoo.cli.main import main
from bidzoo.envs import make_game
from bidzoo.eval.arena.audit import replay_of
from bidzoo.eval.arena.store import open_store

from .hosting import PATIENT, ROOT, arena, bot, is_alive, noted, sql

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
SHORT_CAMPAIGN = ["--rule", "max_turns=8"]


def faults(db):
    return sql(db, "SELECT fault, count(*) FROM games GROUP BY fault")


@pytest.mark.parametrize(
    ("mode", "kind", "telling"),
    [
        ("crash", "crash", "status 1 after 'ValueError"),
        ("greedy", "crash", "MemoryError"),
        ("illegal", "illegal", "'bid 31'"),
        ("number", "garbled", '{"action": 3}'),
        ("prose", "garbled", "I bid three"),
        ("deep", "garbled", "[[["),
        ("twice", "flood", "not asked for"),
        ("flood", "flood", "stdout"),
        ("shout", "flood", "stderr"),
    ],
)
def test_a_fault_forfeits_the_game_and_the_run_goes_on(db, tmp_path, mode, kind, telling):
    limits = [*PATIENT, "--limit", "memory_mb=512"]
    assert arena(db, bot(mode, tmp_path), "random", "paced", "--deals", 1, *limits) == 0
    assert faults(db) == [(None, 6), (kind, 12)]
    for offender, seat, share, detail in sql(
        db, "SELECT offender, seat, share, detail FROM games WHERE fault > ''"
    ):
        assert share == (offender != seat)
        assert telling in detail
    assert not any(map(is_alive, noted(tmp_path / "pids")))


def test_a_program_that_hangs_times_out_and_leaves_not_even_a_daemon(db, tmp_path):
    limits = ["--limit", "move_seconds=0.05", "--limit", "start_seconds=120"]
    assert arena(db, bot("daemon", tmp_path), "random", "--deals", 20, "--rule", "players=2", *limits) == 0
    assert faults(db) == [("timeout", 40)]
    started = noted(tmp_path / "pids")
    assert len(started) == 2 * 3  # after three in a row, it is not waited for again
    assert not any(map(is_alive, started))


def test_a_rival_gains_nothing_by_crashing_in_one_of_its_seats(db, tmp_path, ranked, capsys):
    assert arena(db, f"quitter={bot('quitter', tmp_path)}", "random", "--deals", 2, *PATIENT) == 0
    entries = ranked(db)
    assert [(entry["win_share"], entry["faults"]) for entry in entries.values()] == [(1, 0), (0, 12)]
    with open_store(db) as store:
        replay = replay_of(store, *entries["quitter"]["fault_kinds"][0]["game"])
    assert replay.note == "quitter exited with status 3."
    assert (replay.moves[-1].action, replay.seats[replay.moves[-1].seat]) == ("forfeit", "quitter")


def test_what_a_program_wrote_cannot_steer_the_terminal(db, tmp_path, capsys):
    assert arena(db, bot("crash", tmp_path), bot("prose", tmp_path), "--deals", 1, *PATIENT) == 0
    assert main(["leaderboard", "--db", str(db)]) == 0
    printed = capsys.readouterr().out
    assert "\x1b" not in printed
    assert printed.count(r"\x1b[2J") == 2


def test_logs_blank_lines_and_extra_keys_are_no_fault(db, tmp_path):
    assert arena(db, bot("chatty", tmp_path), "random", "--deals", 1, *PATIENT) == 0
    assert faults(db) == [(None, 6)]


def test_a_process_sees_one_seat_no_seed_and_no_deal_twice(db, tmp_path):
    assert (
        arena(db, bot("spy", tmp_path), "paced", "--deals", 3, *SHORT_CAMPAIGN, *PATIENT, game="presidency")
        == 0
    )
    with open_store(db) as store:
        season = store.season()
    secrets = [str(secret) for secret in (season.seed, *season.seeds(range(3)).tolist())]
    logs = [path.read_text() for path in tmp_path.glob("*.requests")]
    assert len(logs) == 3 + 3 * 2
    for log in logs:
        assert not any(secret in log for secret in ("seed", *secrets))
        requests = [json.loads(line) for line in log.splitlines()]
        (seat,) = {request["seat"] for request in requests}
        turns = [request["view"]["turn"] for request in requests]
        assert sum(later < earlier for earlier, later in itertools.pairwise(turns)) == 2  # three games
        for request in requests:
            assert list(request) == ["game", "rules", "seat", "view", "legal"]
            assert make_game(request["game"], **request["rules"]).options == season.game.options
            assert ["hand" in player for player in request["view"]["players"]] == [
                each == seat for each in range(3)
            ]


def test_a_guessable_seed_is_warned_of(db, tmp_path, capsys):
    assert arena(db, bot("fine", tmp_path), "random", "--deals", 1, "--seed", 1, *PATIENT) == 0
    assert "could guess this season's seed" in capsys.readouterr().err


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not on the PATH")
@pytest.mark.parametrize(("game", "rules"), [("paper_auction", []), ("presidency", SHORT_CAMPAIGN)])
def test_the_example_bots_play_without_a_fault(db, game, rules, monkeypatch):
    monkeypatch.chdir(ROOT)
    examples = f"cmd:{sys.executable} examples/bots/bot.py", "cmd:node examples/bots/bot.mjs"
    assert arena(db, *examples, "--deals", 2, *rules, *PATIENT, game=game) == 0
    assert faults(db) == [(None, 12)]
