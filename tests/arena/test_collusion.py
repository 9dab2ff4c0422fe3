"""Owners, feeders and one player entered twice."""

import itertools
import sys

import numpy as np
import pytest

from bidzoo.eval.arena.schedule import pairings as scheduled
from bidzoo.eval.arena.store import open_store
from bidzoo.eval.leaderboard import imitation
from bidzoo.eval.leaderboard.rating import rate
from bidzoo.eval.leaderboard.surprises import surprises

from .hosting import PATIENT, UNTRIED, arena, bidding, sql, write

HONEST = ["random", "paced", "reader", "sniper", "gambler", "partner=proportional"]
PLACING = ("rank", "rating", "rating_low", "rating_high", "win_share")


def throw(db, feeder, partner):
    """As if the feeder had lost each game between the two."""
    ids = dict(sql(db, "SELECT name, entrant FROM names"))
    for entrant, rival, share in ((partner, feeder, 1.0), (feeder, partner, 0.0)):
        sql(db, "UPDATE games SET share = ? WHERE entrant = ? AND rival = ?", share, ids[entrant], ids[rival])


def test_a_feeder_of_another_owner_is_marked_and_one_of_the_same_moves_nothing(db, bidzoo):
    def board():
        found = bidzoo.json("leaderboard", "--db", db)
        return found["marked"], {entry["name"]: entry for entry in found["entries"]}

    assert arena(db, *HONEST, "--deals", 20, "--seed", 1) == 0
    before = board()[1]
    assert arena(db, "feeder=saver") == 0
    assert not board()[0]
    throw(db, "feeder", "partner")
    ((pair,), fed) = board()
    assert (pair["entrant"], pair["rival"], pair["share"]) == ("partner", "feeder", 1)
    assert fed["partner"]["rating"] > before["partner"]["rating"] + 20
    assert "Marked: partner took 100% of the games with feeder" in bidzoo("leaderboard", "--db", db).out

    assert arena(db, "--owner", "feeder=Team A", "--owner", "partner=team  a") == 0
    marked, after = board()
    assert not marked
    assert (after["feeder"]["counted_as"], "feeder" in after["partner"]["head_to_head"]) == ("partner", False)
    assert after["feeder"]["rating"] < after["partner"]["rating"]
    assert [after["partner"][key] for key in PLACING] == [before["partner"][key] for key in PLACING]
    assert [after[name]["rating"] for name in before] == [entry["rating"] for entry in before.values()]


def test_one_owners_entrants_never_meet(db):
    assert (
        arena(db, "a=paced", "b=saver", "random", "--owner", "a=Ada", "--owner", "b=Ada", "--deals", 1) == 0
    )
    assert sql(db, "SELECT count(*) FROM games") == [(4 * 3,)]


def test_entering_anothers_entrant_does_not_make_it_ones_own(db, ranked):
    assert arena(db, "theirs=paced", "mine=saver", "--owner", "mine=Eve", "--deals", 1) == 0
    assert arena(db, "a_copy=paced", "--owner", "a_copy=Eve") == 0
    assert "theirs" in ranked(db)["mine"]["head_to_head"]


def test_a_second_entry_leaves_a_cycle_level():
    beats = {(0, 1), (1, 2), (2, 0), (3, 1), (2, 3)}  # 3 is 0 again
    pairings = np.array([pair for pair in itertools.permutations(range(4), 2) if {*pair} != {0, 3}])
    shares = np.array([[0.8 if tuple(pair) in beats else 0.1] * 200 for pair in pairings.tolist()])
    assert rate(4, pairings, shares, 3, np.zeros(4, bool), 50).above.any()
    ratings = rate(4, pairings, shares, 3, np.zeros(4, bool), 50, guests=np.arange(4) == 3)
    assert ratings.rating == pytest.approx(1000, abs=0.01)
    assert not ratings.above.any()


@pytest.mark.skipif(sys.platform == "win32", reason="runs sh")
def test_one_program_entered_from_two_places_counts_once(db, tmp_path, ranked):
    script = bidding(0)
    folder = write(tmp_path / "entries", {"one.sh": script})
    assert arena(db, "random", "paced", "--entries", folder, "--deals", 2, *PATIENT) == 0
    write(folder, {"two.sh": f"# Nothing like the other.\n{script}"})
    assert arena(db, "--entries", folder) == 0
    assert {entry["counted_as"] for entry in ranked(db).values()} in ({None, "one"}, {None, "two"})


def test_a_season_can_rank_by_win_share_against_its_references(db, tmp_path, bidzoo):
    season = 'game = "paper_auction"\nreferences = ["random", "sniper"]\nrank_by = "win_share"\nseed = 1'
    path = write(tmp_path, {"season.toml": season}) / "season.toml"
    assert arena(db, "partner=proportional", "reader", "feeder=saver", "--season", path) == 0

    def ranks(*flags):
        entries = bidzoo.json("leaderboard", "--db", db, *flags)["entries"]
        return [(entry["win_share"], entry["rank"], entry["worst_rank"], entry["name"]) for entry in entries]

    before, by_rating = ranks(), ranks("--rank-by", "rating")
    throw(db, "reader", "feeder")
    assert ranks() == before == sorted(before, key=lambda row: -row[0])
    assert before[-1][1] > 1
    assert ranks("--rank-by", "rating") != by_rating


def test_the_win_share_against_all_others_is_the_mean_of_its_row(db, ranked):
    assert arena(db, *HONEST, "--owner", "reader=A", "--owner", "paced=A", "--deals", 3) == 0
    for row in ranked(db).values():
        assert row["win_share"] == pytest.approx(
            np.mean([cell["win_share"] for cell in row["head_to_head"].values()])
        )


def test_ranking_by_win_share_needs_references(db, bidzoo):
    assert arena(db, "random", "paced", "--deals", 1) == 0
    assert "needs references" in bidzoo.refusal("leaderboard", "--db", db, "--rank-by", "win_share")


@pytest.mark.parametrize("deals", [1, 3, 20])
def test_chance_alone_marks_nothing(deals):
    rng, pairings = np.random.default_rng(0), np.array([*itertools.permutations(range(8), 2)])
    for _ in range(5):
        logs = rng.normal(size=8)
        chance = 1 / (1 + 2 * np.exp(logs[pairings[:, 1]] - logs[pairings[:, 0]]))
        shares = rng.binomial(3, chance[:, None], (len(pairings), deals)) / 3
        assert not surprises(pairings, shares, 3, imitated=lambda *_: 0)


def test_a_style_that_trumps_another_is_not_marked_but_a_thrown_pairing_is(db, bidzoo, monkeypatch):
    """Bidding 1 more wins every game, though both do alike against the others."""
    bids = {"ten": 10, "nine": 9}
    programs = [f"{name}=cmd:sh {write(db.parent, {name: bidding(bids[name])}) / name}" for name in bids]
    season = 'game = "paper_auction"\nshared_deals = true\nrules = {players = 2, tokens = 50}'
    duels = [
        "--season",
        write(db.parent, {"s.toml": season}) / "s.toml",
        "--deals",
        30,
        "--seed",
        1,
        *UNTRIED,
    ]
    assert arena(db, *programs, "random", "paced", "saver", "gambler", "proportional", *duels) == 0
    board = bidzoo.json("leaderboard", "--db", db)
    ten = next(entry for entry in board["entries"] if entry["name"] == "ten")
    assert (ten["head_to_head"]["nine"]["win_share"], board["marked"]) == (1, [])
    with monkeypatch.context() as by_ratings_alone:
        by_ratings_alone.setattr("bidzoo.eval.leaderboard.standings.imitated_share", lambda *_: 0)
        assert "Marked: ten took 100% of the games with nine" in bidzoo("leaderboard", "--db", db).out
    throw(db, "ten", "nine")
    marked = bidzoo.json("leaderboard", "--db", db)["marked"]
    assert [(pair["entrant"], pair["rival"]) for pair in marked] == [("nine", "ten")]


def test_an_imitation_replays_one_batch_however_many_rivals_there_are(db, monkeypatch):
    assert arena(db, *HONEST, "--deals", 1) == 0
    play_again, batches = imitation.play_again, []

    def noted(game, seeds, games, onlooker):
        batches.append(len(games))
        play_again(game, seeds, games, onlooker=onlooker)

    for name, value in {"play_again": noted, "_GAMES_A_BATCH": 12, "MOVES": 10}.items():
        monkeypatch.setattr(imitation, name, value)
    with open_store(db) as store:
        assert (
            0
            <= imitation.imitated_share(store, scheduled(store.entrants(), store.season().game), (2, 3))
            <= 1
        )
    assert batches == [9, 9]  # of each side's 24 games


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_files_that_are_called_alike_are_not_one_owners(db, tmp_path, ranked, monkeypatch):
    files = {f"{folder}/bot.sh": bidding(bid) for bid, folder in enumerate(("old", "a", "b"))}
    files |= {
        "b/bot.toml": 'owner = "bot"',
        "cup.toml": 'game = "paper_auction"\nreferences = ["old/bot.sh"]',
    }
    monkeypatch.chdir(write(tmp_path, files))
    named = ["a=a/bot.sh", "copy=a/bot.sh", "b=b/bot.sh"]
    assert arena(db, *named, "--season", "cup.toml", "--deals", 1, "--no-trial", *PATIENT) == 0
    assert ranked(db)["b"]["head_to_head"].keys() == {"a", "copy", "bot"}
