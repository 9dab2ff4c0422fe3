"""Outside programs, well and badly behaved."""

import itertools
import json
import re
import shutil
import sys

import numpy as np
import pytest
import tomli_w

from bidzoo.agents import load_for
from bidzoo.agents.outside.program.child import Child
from bidzoo.agents.playing import play
from bidzoo.cli.main import main
from bidzoo.envs import make_game
from bidzoo.eval.arena.audit import replay_of
from bidzoo.eval.arena.schedule import pack_of
from bidzoo.eval.arena.store import open_store

from .hosting import (
    PATIENT,
    ROOT,
    UNTRIED,
    arena,
    arena_arguments,
    bidding,
    bot,
    games,
    is_alive,
    noted,
    sql,
    write,
)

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
    limits = [*UNTRIED, "--limit", "memory_mb=512", "--rule", "players=2"]
    assert arena(db, bot(mode, tmp_path), "random", "paced", "--deals", 1, *limits) == 0
    assert faults(db) == [(None, 2), (kind, 4)]
    for offender, seat, share, detail in sql(
        db, "SELECT offender, seat, share, detail FROM games WHERE fault > ''"
    ):
        assert share == (offender != seat)
        assert telling in detail
    assert not any(map(is_alive, noted(tmp_path / "pids")))


def test_a_program_that_keeps_hanging_is_unfit_and_leaves_not_even_a_daemon(db, tmp_path, bidzoo):
    limits = ["--limit", "move_seconds=0.05", "--limit", "start_seconds=120", "--no-trial"]
    entrants = f"stuck={bot('daemon', tmp_path)}", "random", "paced"
    for named in (entrants, ()):
        assert arena(db, *named, "--deals", 50, "--rule", "players=2", *limits) == 0
    started, board = noted(tmp_path / "pids"), bidzoo.json("leaderboard", "--db", db)
    assert 0 < dict(faults(db))["timeout"] <= len(started) / 2 <= 11
    assert "It keeps failing" in board["unfit"]["stuck"]
    assert (len(board["entries"]), board["games"], board["missing_games"]) == (2, 100, 0)
    assert not any(map(is_alive, started))


def test_one_that_keeps_failing_through_short_pairings_is_unfit_too(db, tmp_path, bidzoo):
    assert arena(db, f"a={bot('crash', tmp_path)}", "random", "paced", "--deals", 1, *UNTRIED) == 0
    assert [*bidzoo.json("leaderboard", "--db", db)["unfit"]] == ["a"]


def test_one_that_kept_failing_is_tried_again_when_the_host_names_it(db, tmp_path, bidzoo):
    folder = write(tmp_path, {"busy": "", "entries/a.sh": f"test -e {tmp_path}/busy && exit\n{bidding(3)}"})
    flags = "random", "--entries", folder / "entries", "--deals", 6, "--seed", 5, "--rule", "players=2"

    def run(db, *named):
        return bidzoo(*arena_arguments(db, *named, *flags, "--workers", 1, *UNTRIED)).err

    assert "To try it again, name it as an AGENT." in run(db)
    (folder / "busy").unlink()
    assert "a is unfit" in run(db)
    assert "unfit" not in run(db, folder / "entries/a.sh") + run(db) + run(folder / "fresh.db")
    assert (games(db), faults(db)) == (games(folder / "fresh.db"), [(None, 12)])


def test_three_slow_moves_forfeit_three_games(db, tmp_path, ranked, monkeypatch):
    def exchange(self, request, seconds, longest):
        """Only the moves that stall are short of time, however busy the machine is."""
        return usual(self, request, 1 if (tmp_path / "stalls").stat().st_size < 3 else 60, longest)

    usual = Child.exchange
    monkeypatch.setattr(Child, "exchange", exchange)
    (tmp_path / "stalls").touch()
    assert arena(db, f"a={bot('stalling', tmp_path)}", "random", "--deals", 10, *UNTRIED) == 0
    assert (ranked(db)["a"]["games"], faults(db)) == (60, [(None, 57), ("timeout", 3)])


def test_a_rival_gains_nothing_by_crashing_in_one_of_its_seats(db, tmp_path, ranked, capsys):
    assert arena(db, f"quitter={bot('quitter', tmp_path)}", "random", "--deals", 1, *UNTRIED) == 0
    entries = ranked(db)
    assert [(entry["win_share"], entry["faults"]) for entry in entries.values()] == [(1, 0), (0, 6)]
    with open_store(db) as store:
        replay = replay_of(store, *entries["quitter"]["fault_kinds"][0]["game"])
    assert replay.note == "quitter exited with status 3."
    assert (replay.moves[-1].action, replay.seats[replay.moves[-1].seat]) == ("forfeit", "quitter")


def test_what_a_program_wrote_cannot_steer_the_terminal(db, tmp_path, capsys):
    assert (
        arena(db, f"a={bot('crash', tmp_path)}", f"b={bot('prose', tmp_path)}", "--deals", 1, *UNTRIED) == 0
    )
    assert main(["leaderboard", "--db", str(db)]) == 0
    printed = capsys.readouterr().out
    assert "\x1b" not in printed
    assert printed.count(r"\x1b[2J") == 2


def test_logs_blank_lines_and_extra_keys_are_no_fault(db, tmp_path):
    assert arena(db, bot("chatty", tmp_path), "random", "--deals", 1, *UNTRIED) == 0
    assert faults(db) == [(None, 6)]


@pytest.mark.parametrize(("shared", "starts"), [("false", 6), ("true", 2 * 9)])
def test_a_process_sees_one_seat_no_seed_and_no_deal_twice(db, tmp_path, shared, starts):
    rules = {"max_turns": 1, "events": {"standard": 1}}
    keys = {"game": "presidency", "deals": 3, "seed": 2**62, "shared_deals": shared == "true", "rules": rules}
    (tmp_path / "season.toml").write_text(tomli_w.dumps(keys))
    entrants = [bot("spy", tmp_path), "paced", "random"]
    assert arena(db, *entrants, "--season", tmp_path / "season.toml", *UNTRIED, game="presidency") == 0
    with open_store(db) as store:
        season = store.season()
    logs = [path.read_text() for path in tmp_path.glob("*.requests")]
    assert len(logs) == starts
    for log in logs:
        assert "seed" not in log
        assert not re.search(r"\d{10}", log)
        requests = [json.loads(line) for line in log.splitlines()]
        (seat,) = {request["seat"] for request in requests}
        deals = [deal for deal, _ in itertools.groupby(map(deal_of, requests))]
        assert len(deals) == len({*deals})
        for request in requests:
            assert list(request) == ["game", "rules", "seat", "view", "legal"]
            assert make_game(request["game"], **request["rules"]).options == season.game.options
            assert ["hand" in player for player in request["view"]["players"]] == [
                each == seat for each in range(3)
            ]


def test_a_program_gets_the_games_that_it_would_get_one_by_one(db, tmp_path, ranked):
    assert arena(db, f"bot={bot('fine', tmp_path)}", "gambler", "--deals", 4, *UNTRIED) == 0
    with open_store(db) as store:
        season, sides = store.season(), [store.entrant(name) for name in ("bot", "gambler")]
        stored = store.results((sides[0].id, sides[1].id), range(4))
    seeds = season.seeds((each.deal for each in stored), pack_of(season, *sides))
    agents = [load_for(spec, season.game, programs=True) for spec in (bot("fine", tmp_path), "gambler")]
    for result, seed in list(zip(stored, seeds, strict=True))[::3]:
        moves, lineup = [], np.arange(3)[None] != result.seat
        play(season.game, agents, lineup, [seed], lambda _, __, moved, moves=moves: moves.extend(moved))
        assert moves == np.frombuffer(result.moves, "<u2").tolist()
    assert ranked(db)["bot"]["games"] == 24


def deal_of(request):
    view = request["view"]
    return json.dumps([view["row"], view["initiator"], [player["accuracy"] for player in view["players"]]])


def test_a_guessable_seed_is_warned_of(db, tmp_path, capsys):
    assert arena(db, bot("fine", tmp_path), "random", "--deals", 1, "--seed", 1, *PATIENT) == 0
    assert "could guess this season's seed" in capsys.readouterr().err


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not on the PATH")
@pytest.mark.parametrize(
    ("game", "rules"),
    [
        ("paper_auction", []),
        pytest.param("presidency", SHORT_CAMPAIGN, marks=pytest.mark.slow),
        ("private_values", []),
    ],
)
def test_the_example_bots_play_without_a_fault(db, game, rules, monkeypatch):
    monkeypatch.chdir(ROOT)
    examples = f"cmd:{sys.executable} examples/bots/bot.py", "cmd:node examples/bots/bot.mjs"
    assert arena(db, *examples, "--deals", 2, *rules, *PATIENT, game=game) == 0
    assert faults(db) == [(None, 12)]
