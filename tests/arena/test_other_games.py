"""A plug-in game, and a later version of a game beside the first."""

import pytest

from bidzoo.envs import GAMES, registry

from .hosting import PATIENT, arena, bot, sql


@pytest.mark.skipif("goofspiel" not in GAMES, reason="examples/goofspiel is not installed")
def test_a_plug_in_has_all_but_a_standard_season_and_best_responses(db, tmp_path, bidzoo, ranked):
    refusal = bidzoo.refusal("arena", "goofspiel", "random", "--season", "standard", "--db", db)
    assert refusal == "--season standard needs the game's standard season, and goofspiel has none."
    assert arena(db, "random", "expert", bot("fine", tmp_path), "--deals", 2, *PATIENT, game="goofspiel") == 0
    assert [entry["faults"] for entry in ranked(db, "--site", tmp_path / "site").values()] == [0, 0, 0]
    assert len([*(tmp_path / "site/viewer").glob("*.html")]) == 6
    assert "needs the game's solver" in bidzoo.refusal("leaderboard", "--db", db, "--best-response")


def test_each_version_of_a_game_has_its_own_seasons(db, tmp_path, bidzoo, ranked, monkeypatch):
    later = type("Later", (GAMES["paper_auction"],), {"version": 1, "title": "the later auction"})
    monkeypatch.setitem(registry._registered, later.id, later)
    assert arena(db, "random", "paced", "--deals", 1, game=later.id) == 0
    assert arena(db, "saver", game="paper_auction_v1") == 0
    assert sql(db, "SELECT settings ->> 'version' FROM season") == [(1,)]
    assert len(ranked(db, "--html", tmp_path / "page.html")) == 3
    assert "<h1>Later auction" in (tmp_path / "page.html").read_text()
    assert "games of paper_auction-v1, not paper_auction;" in bidzoo.refusal(
        "arena", "paper_auction", "--db", db
    )
