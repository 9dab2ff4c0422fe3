"""Seasons that 15ef045 stored, and built-in entrants that change or only seem to."""

import dataclasses
import json
import lzma
from pathlib import Path

import numpy as np
import pytest

from bidzoo.agents import load_for
from bidzoo.agents.heuristics import base
from bidzoo.envs import InputError, make_game
from bidzoo.eval.arena import entrants

from .hosting import arena, bot, games, sql

SAMPLES = Path(__file__).with_name("15ef045")
GAMES = ["paper_auction", "presidency"]


def restore(db, game="paper_auction"):
    db.write_bytes(lzma.decompress((SAMPLES / f"{game}.db.xz").read_bytes()))
    return json.loads((SAMPLES / f"{game}_win_shares.json").read_text())


def win_shares(entries):
    return {name: round(entry["win_share"], 6) for name, entry in entries.items()}


def retune(monkeypatch, name, **settings):
    usual = base.tuned
    monkeypatch.setattr(base, "tuned", lambda game: usual(game) | {name: usual(game)[name] | settings})


@pytest.mark.parametrize("game", GAMES)
def test_it_verifies_and_gives_its_figures_without_being_changed(db, ranked, game):
    expected, before = restore(db, game), db.read_bytes()
    assert win_shares(ranked(db)) == expected
    assert db.read_bytes() == before


@pytest.mark.parametrize("game", [GAMES[0], pytest.param(GAMES[1], marks=pytest.mark.slow)])
def test_it_takes_a_late_entrant_with_the_standard_season_given_again(db, ranked, game):
    expected, before = restore(db, game), games(db)
    deals = 1 + max(deal for _, _, deal, *_ in before)
    assert arena(db, *expected, "late=medium", "--season", "standard", "--deals", deals, game=game) == 0
    entries = ranked(db)
    assert entries.pop("late")["games"] == len(games(db)) - len(before) == 2 * 6 * 3 * deals
    assert {*before} < {*games(db)}
    assert win_shares(entries) == expected
    assert not any(entry["retired"] for entry in entries.values())
    assert sql(db, "PRAGMA user_version") == [(2,)]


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

    expected, hashes = restore(db), sql(db, "SELECT hash FROM entrants")
    monkeypatch.setattr(entrants, "load_for", changed)
    assert arena(db, "champion", "easy", "saver", "--season", "standard", "--deals", 3) == 0
    assert "champion plays on as this file keeps it" in capsys.readouterr().err
    assert {*hashes} < {*sql(db, "SELECT hash FROM entrants")}
    assert win_shares(ranked(db)).items() > expected.items()


def test_a_reference_that_really_plays_differently_stops_it(db, refused, monkeypatch):
    restore(db)
    before = db.read_bytes()
    retune(monkeypatch, "paced", extra=base.tuned(make_game("paper_auction"))["paced"]["extra"] + 0.002)
    assert "without its reference paced" in refused(arena(db, "saver"))
    assert db.read_bytes() == before


def test_another_name_for_a_stored_heuristic_is_a_copy(db, ranked):
    restore(db)
    assert arena(db, "again=reader") == 0
    entries = ranked(db)
    assert entries["again"]["hash"] == entries["reader"]["hash"]


def test_another_machines_rounding_is_no_change(db, monkeypatch, capsys):
    def rounded_otherwise(self, observations, masks):
        chances = usual(self, observations, masks)
        return chances * np.random.default_rng(0).uniform(1 - 1e-6, 1 + 1e-6, chances.shape).astype(
            np.float32
        )

    assert arena(db, "paced", "gambler", "--deals", 30, "--seed", 1) == 0
    sql(db, "UPDATE entrants SET hash = 'as another machine had it ' || id")
    usual = base.Heuristic.probabilities
    monkeypatch.setattr(base.Heuristic, "probabilities", rounded_otherwise)
    assert arena(db, "paced", "gambler", "saver") == 0
    assert sql(db, "SELECT count(*), sum(retired) FROM entrants") == [(3, 0)]


def test_a_retuned_heuristic_is_a_new_entrant_and_the_old_one_retires(db, monkeypatch, ranked):
    assert arena(db, "paced", "random", "--deals", 10) == 0
    retune(monkeypatch, "paced", goal=0.6)
    assert arena(db, "paced") == 0
    assert sorted((name[:6], entry["retired"]) for name, entry in ranked(db).items()) == [
        ("paced", False),
        ("paced@", True),
        ("random", False),
    ]


def test_an_option_at_its_default_does_not_change_a_built_in(tmp_path):
    usual = make_game("paper_auction")
    fields = [("novelty", int, dataclasses.field(default=0))]
    options = dataclasses.make_dataclass("Options", fields, bases=(usual.options_type,))
    later = type("Later", (type(usual),), {"options_type": options})()
    assert "novelty" in later.options.as_json()
    for name in ("random", "reader"):
        assert entrants.identify(name, later, tmp_path) == entrants.identify(name, usual, tmp_path)
