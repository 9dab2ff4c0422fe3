import itertools

import choix
import numpy as np
import pytest

from bidzoo.eval.leaderboard.rating import CENTRE, POINTS, rate

from .hosting import arena, sql


def everyone(count):
    return np.array(list(itertools.permutations(range(count), 2)))


def simulate(rng, logs, deals, players=3):
    """Shares by the model. An entrant's luck in a deal is much the same in all its games."""
    pairings = everyone(len(logs))
    chance = 1 / (1 + (players - 1) * np.exp(logs[pairings[:, 1]] - logs[pairings[:, 0]]))
    luck = rng.random((len(logs), deals, 1))[pairings[:, 0]]
    fresh = rng.random((len(pairings), deals, players))
    tickets = np.where(rng.random(fresh.shape) < 0.7, luck, fresh)
    return pairings, (tickets < chance[:, None, None]).mean(axis=2)


def rated(count, pairings, shares, resamples=50):
    return rate(count, pairings, shares, 3, np.zeros(count, bool), resamples)


def test_ratings_are_those_that_choix_fits_to_the_games_one_by_one():
    pairings, shares = simulate(np.random.default_rng(0), np.array([1.0, 0.2, 0, -1.2]), 10)
    tables = []
    for (entrant, rival), wins in zip(pairings, np.rint(9 * shares.sum(axis=1)).astype(int), strict=True):
        # Every game three times over, so that the made-up one can be split 1 to 2.
        tables += [(entrant, [rival, rival])] * (wins + 1) + [(rival, [entrant, rival])] * (90 - wins + 2)
    assert rated(4, pairings, shares).rating == pytest.approx(
        CENTRE + POINTS * choix.ilsr_top1(4, tables), abs=0.01
    )


def test_the_unbeaten_and_the_winless_are_finite_and_apart():
    pairings = everyone(3)
    ratings = rated(3, pairings, (pairings[:, :1] < pairings[:, 1:]) * np.ones(5000))
    assert np.isfinite([ratings.rating, ratings.reach]).all()
    assert (ratings.above == np.triu(np.ones((3, 3)), 1)).all()


def test_one_deal_separates_nobody():
    assert not rated(2, everyone(2), np.array([[1.0], [0.0]])).above.any()


def test_an_entrant_with_no_games_has_no_rating():
    pairings, shares = simulate(np.random.default_rng(0), np.zeros(3), 10)
    shares[(pairings == 1).any(axis=1)] = np.nan
    assert np.isnan(rated(3, pairings, shares).rating).tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("deals", "seasons", "resamples", "within"),
    [
        (50, 80, 40, 0.04),
        *(pytest.param(deals, 500, 100, 0.025, marks=pytest.mark.slow) for deals in (10, 100)),
    ],
)
def test_intervals_cover_the_truth_95_times_in_100(deals, seasons, resamples, within):
    rng, logs = np.random.default_rng(1), np.array([0.9, 0.1, 0.1, -0.3, -0.8])
    fits = [rated(5, *simulate(rng, logs, deals), resamples) for _ in range(seasons)]
    covered = np.mean([abs(fit.rating - CENTRE - POINTS * logs) < fit.reach for fit in fits])
    level = np.mean([not fit.above[1, 2] and not fit.above[2, 1] for fit in fits])
    print(f"{deals} deals: {covered:.1%} covered; equals tied in {level:.1%}")
    assert covered == pytest.approx(0.95, abs=within)
    assert level == pytest.approx(0.95, abs=1.5 * within)


def figures(entries):
    keys = ("rank", "worst_rank", "rating", "rating_low", "rating_high", "win_share", "worst_win_share")
    return {entry["hash"]: [entry[key] for key in keys] for entry in entries.values()}


def test_neither_names_nor_the_order_of_results_move_a_rating(db, tmp_path, ranked):
    other, usual = tmp_path / "other.db", ["--deals", 30, "--seed", 2]
    assert arena(db, "a=random", "b=paced", "c=sniper", "d=gambler", *usual) == 0
    assert arena(other, "z=gambler", "a=sniper", *usual) == 0
    assert arena(other, "y=random", "b=paced") == 0
    sql(other, "CREATE TABLE shuffled AS SELECT * FROM games ORDER BY random()")
    sql(other, "DROP TABLE games")
    sql(other, "ALTER TABLE shuffled RENAME TO games")
    assert figures(ranked(db)) == figures(ranked(other))


def test_copies_are_level_and_move_nobody_else(db, ranked):
    assert arena(db, "random", "paced", "gambler", "--deals", 30) == 0
    before = ranked(db)
    assert arena(db, "twin=gambler") == 0
    after = ranked(db)
    for key in ("rating", "rating_low", "win_share"):
        assert [after[name][key] for name in (*before, "twin")] == [
            before[name][key] for name in (*before, "gambler")
        ]
    assert "twin" in after["gambler"]["tied_with"]
    assert after["twin"]["rank"] == after["gambler"]["rank"] < after["twin"]["worst_rank"]
    assert after["twin"]["head_to_head"]["gambler"]["win_share"] == pytest.approx(1 / 3)


def test_a_table_of_nothing_but_copies_is_tied(db, ranked):
    assert arena(db, "paced", "paced", "--deals", 5) == 0
    assert [(entry["rating"], entry["rank"], entry["worst_rank"]) for entry in ranked(db).values()] == [
        (1000, 1, 2)
    ] * 2
