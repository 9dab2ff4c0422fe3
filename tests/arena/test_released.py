"""Seasons that earlier releases stored, and built-in entrants that change or only seem to."""

import json
import lzma
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from bidzoo.agents import load_for
from bidzoo.agents.heuristics import base
from bidzoo.envs import InputError, make_game
from bidzoo.eval.arena import built_ins
from bidzoo.eval.arena.earlier import goes_on_as
from bidzoo.eval.arena.entrant import Entrant, hash_of
from bidzoo.eval.arena.entries import entry_at, read_entry

from .hosting import arena, bot, games, sql, write

PAPER = "15ef045/paper_auction"
SAMPLES = [PAPER, "15ef045/presidency", "549a956/series", "549a956/presidency"]
SLOW_TO_PLAY = ("15ef045/presidency", "549a956/series")
SCRIPT = """import json, sys

for line in sys.stdin:
    legal = json.loads(line)["legal"]
    print(json.dumps({"action": legal[%s]}), flush=True)
"""
CUP = {  # what lay in /home/host/cup when 549a956 last played programs.db
    "entries/ada.py": SCRIPT % "len(legal) // 3",
    "entries/bea/main.py": SCRIPT % 'min(int(open("taste.txt").read()), len(legal) - 1)',
    "entries/bea/taste.txt": "7\n",
    "entries/bea/entry.toml": 'name = "Bea"\nowner = "ada"\n',
    "entries/dan/play.sh": """while read -r line; do echo '{"action": "bid 0"}'; done\n# mended\n""",
    "entries/dan/entry.toml": 'command = "sh play.sh"\n',
    "entries/mod/policy.py": "def act(observations, masks):\n"
    "    return masks / masks.sum(axis=1, keepdims=True)\n",
    "entries/mod/entry.toml": 'agent = "policy:act"\n',
    "mine/bot.py": SCRIPT % "len(legal) // 4",
}


def unpack(db, sample):
    db.write_bytes(lzma.decompress((Path(__file__).parent / f"{sample}.db.xz").read_bytes()))


def restore(db, sample=PAPER):
    """Returns the win shares that its release gave."""
    unpack(db, sample)
    return pytest.approx(
        json.loads((Path(__file__).parent / f"{sample}_win_shares.json").read_text()), abs=1e-6
    )


def win_shares(entrants):
    return {name: entrant["win_share"] for name, entrant in entrants.items()}


def hashes(entrants):
    return {name: entrant["hash"] for name, entrant in entrants.items()}


def retune(monkeypatch, name, **settings):
    usual = base.tuned
    monkeypatch.setattr(base, "tuned", lambda game: usual(game) | {name: usual(game)[name] | settings})


@pytest.mark.parametrize("sample", SAMPLES)
def test_it_verifies_and_gives_its_figures_without_being_changed(db, ranked, sample):
    expected, before = restore(db, sample), db.read_bytes()
    assert win_shares(ranked(db)) == expected
    assert db.read_bytes() == before


def test_a_run_with_nothing_to_play_keeps_its_figures(db, ranked):
    expected, before = restore(db, "549a956/series"), games(db)
    assert arena(db, "random", "expert", "champion", "adaptive") == 0
    assert (games(db), win_shares(ranked(db))) == (before, expected)


@pytest.mark.parametrize(
    "sample", [pytest.param(each, marks=[pytest.mark.slow] * (each in SLOW_TO_PLAY)) for each in SAMPLES]
)
def test_it_takes_a_late_entrant_and_all_others_go_on(db, ranked, sample):
    expected, before, earlier = restore(db, sample), games(db), ranked(db)
    deals = 1 + max(deal for _, _, deal, *_ in before)
    again = [*earlier, "--season", "standard", "--deals", deals] if "15ef045" in sample else []
    assert (
        arena(db, "late=medium", *again, game="presidency" if "presidency" in sample else "paper_auction")
        == 0
    )
    entrants = ranked(db)
    assert entrants.pop("late")["games"] == 2 * len(earlier) * 3 * deals
    assert {*before} < {*games(db)}
    renewed = {name for name, digest in hashes(entrants).items() ^ hashes(earlier).items()}
    assert renewed == {"adaptive"} & earlier.keys()  # the one that this bidzoo plays otherwise
    assert all(entrant["rank"] for entrant in entrants.values())
    if again:
        assert win_shares(entrants) == expected


@pytest.mark.skipif(sys.platform == "win32", reason="runs sh")
@pytest.mark.parametrize("folder", ["moved", "where it was"])
def test_its_programs_and_modules_go_on_as_the_same_entrants(db, tmp_path, ranked, monkeypatch, folder):
    unpack(db, "549a956/programs")
    monkeypatch.chdir(write(tmp_path / "cup", CUP))
    earlier = ranked(db)
    assert earlier.keys() == {"ada", "Bea", "dan", "mod", "typed", "random"}  # without dan's first version
    assert all(entrant["rank"] for entrant in earlier.values())
    again = ["--entries", "entries", "typed=cmd:python3 mine/bot.py"]
    if folder == "where it was":
        again = []
        for column in ("folder", "files"):
            sql(
                db,
                f"UPDATE entrants SET {column} = replace({column}, '/home/host/cup', ?)",
                f"{tmp_path}/cup",
            )
    before = games(db)
    assert arena(db, *again, "--no-trial") == 0
    assert hashes(ranked(db)) == hashes(earlier)
    assert len({*games(db)} - {*before}) == 12  # Bea's claim to be ada's no longer keeps them apart
    assert sql(db, "SELECT count(*), count(fault) FROM games") == [(len(before) + 12, 0)]
    assert sql(db, "SELECT count(*) FROM contents") == [(5,)]


def test_an_entry_goes_on_although_its_litter_was_hashed_and_sh_ran_it(tmp_path):
    files = {"bot.sh": b"#!/bin/bash\n", "Thumbs.db": b"pictures"}
    present = read_entry(entry_at(write(tmp_path / "ada", files)), sandboxed=True)
    hashed = {f"/home/host/ada/{name}": hash_of(content) for name, content in files.items()}
    stored = Entrant("ada", "program", "cmd:sh ./bot.sh", files=hashed, folder="/home/host/ada")
    assert goes_on_as(stored, present)
    assert not goes_on_as(stored, present.but(files={"bot.sh": hash_of(b"mended")}))


def test_its_strategy_file_is_copied_in_and_plays_on(db, tmp_path, ranked):
    strategy = Path(shutil.copy(Path(__file__).parents[1] / "released/15ef045/strategy.npz", tmp_path))
    rules = ["--rule", "tokens=6", "--rule", "prizes=1,2,3"]
    assert arena(db, f"solved={strategy}", "random", "--deals", 2, *rules) == 0
    ((digest,),) = sql(db, "SELECT hash FROM entrants WHERE kind = 'strategy'")
    sql(db, "DELETE FROM contents")  # earlier schemas kept only its path
    sql(db, "UPDATE entrants SET files = ? WHERE hash = ?", json.dumps({str(strategy): digest}), digest)
    assert arena(db) == 0
    strategy.unlink()
    assert arena(db, "paced") == 0
    assert ranked(db)["solved"]["games"] == 24


def test_a_program_whose_files_are_gone_has_no_rank_once_it_lacks_games(db, ranked, capsys):
    unpack(db, "549a956/programs")
    assert arena(db, "paced") == 0
    assert "ada could not play, because its files have changed or are gone" in capsys.readouterr().err
    assert {name for name, entrant in ranked(db).items() if entrant["rank"]} == {"paced", "random"}


@pytest.mark.slow
def test_a_late_program_meets_its_shared_deals(db, tmp_path, ranked):
    restore(db)
    assert arena(db, f"late={bot('fine', tmp_path)}", "--no-trial") == 0
    assert json.loads(sql(db, "SELECT settings FROM season")[0][0])["shared_deals"]
    assert ranked(db)["late"]["games"] == 2 * 6 * 3 * 3


@pytest.mark.parametrize("fate", ["a new file", "gone"])
def test_it_plays_on_with_the_levels_that_it_stored(db, ranked, monkeypatch, capsys, fate):
    def changed(name, game):
        if name in ("champion", "easy") and fate == "gone":
            raise InputError(f"There is no {name}.")
        return load_for("medium" if name in ("champion", "easy") else name, game)

    expected, earlier = restore(db), ranked(db)
    monkeypatch.setattr(built_ins, "load_for", changed)
    assert arena(db, "champion", "easy", "saver", "--season", "standard", "--deals", 3) == 0
    assert "champion plays on as this file keeps it" in capsys.readouterr().err
    entrants = ranked(db)
    del entrants["saver"]
    assert (hashes(entrants), win_shares(entrants)) == (hashes(earlier), expected)


def test_a_heuristic_that_plays_otherwise_is_replaced_once_it_lacks_a_game(db, ranked, monkeypatch, capsys):
    expected = restore(db)
    before, earlier = games(db), hashes(ranked(db))
    retune(monkeypatch, "paced", extra=base.tuned(make_game("paper_auction"))["paced"]["extra"] + 0.002)
    assert arena(db, "paced") == 0
    assert (games(db), win_shares(ranked(db))) == (before, expected)
    for notices in (1, 0):
        assert arena(db, "paced", "saver") == 0
        assert capsys.readouterr().err.count("paced plays otherwise in this bidzoo") == notices
    entrants = ranked(db)
    assert [name for name, digest in earlier.items() if digest != entrants[name]["hash"]] == ["paced"]
    assert entrants["paced"]["reference"]
    assert all(entrant["rank"] for entrant in entrants.values())
    assert {*before} < {*games(db)}


def test_a_heuristic_that_plays_otherwise_gets_no_best_response(db, bidzoo, monkeypatch):
    assert arena(db, "paced", "random", "--deals", 5, "--rule", "tokens=6", "--rule", "prizes=1,2,3") == 0
    monkeypatch.setattr(built_ins, "load_for", lambda name, game: load_for("random", game))
    assert "No best response to paced" in bidzoo("leaderboard", "--db", db, "--best-response").err
    assert sql(db, "SELECT spec FROM best_responses JOIN entrants ON id = entrant") == [("random",)]


def test_another_name_for_a_stored_heuristic_is_a_copy(db, ranked):
    restore(db)
    assert arena(db, "again=reader") == 0
    entrants = ranked(db)
    assert entrants["again"]["hash"] == entrants["reader"]["hash"]


def test_another_machines_rounding_is_no_change(db, monkeypatch):
    def rounded_otherwise(self, observations, masks):
        chances = usual(self, observations, masks)
        return chances * np.random.default_rng(0).uniform(1 - 1e-6, 1 + 1e-6, chances.shape).astype(
            np.float32
        )

    assert arena(db, "paced", "gambler", "--deals", 30, "--seed", 1) == 0
    usual = base.Heuristic.probabilities
    monkeypatch.setattr(base.Heuristic, "probabilities", rounded_otherwise)
    assert arena(db, "paced", "gambler", "saver") == 0
    assert sql(db, "SELECT count(*) FROM entrants") == [(3,)]
