"""`adaptive` beside the champion, in series of 20 games: its sections of docs/results.md, and its picture."""

import argparse
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from adaptive_rivals import Reckless, Thrice, baiters, changers
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from results import plus_minus, table, write_section

from bidzoo.agents import Agent, Seating, load_for
from bidzoo.agents.heuristics import roster_of
from bidzoo.agents.paper_auction.crowd import HELD_OUT, STYLES
from bidzoo.agents.playing import play_seated, play_series
from bidzoo.envs import make_game
from bidzoo.eval.rotation import lineup_around
from bidzoo.support.arrays import Array
from bidzoo.support.intervals import student

SEED, LENGTH = 2028, 20  # nothing was tuned on these deals
PICTURE = Path(__file__).parents[1] / "docs" / "images" / "adaptive.png"
STRANGERS = [f"crowd/{name}" for name in HELD_OUT]
OTHER_RULES: list[dict[str, Any]] = [
    {"players": 2},
    {"players": 6},
    {"tokens": [20, 30, 40]},
    {"tokens": 100, "prizes": list(range(1, 11))},
    {"payment": "second"},
    {"payment": "all"},
]
LARGEST = {"players": 6, "tokens": 1000, "prizes": list(range(1, 21))}


class Score(NamedTuple):
    by_game: Array
    variance: float
    """Between series at the same table."""
    series: int

    def __str__(self) -> str:
        mean, reach = self.by_game.mean(), student(self.series - 1) * (self.variance / self.series) ** 0.5
        return plus_minus([mean, mean - reach, mean + reach])


Pair = tuple[Score, Score]
"""Of `adaptive` and of the champion."""


class Bench:
    def __init__(self, scale: float, **rules: Any) -> None:
        self.scale, self.game = scale, make_game("paper_auction", **rules)
        self.adaptive = self.named("adaptive")
        self.champion = self.named("champion")

    def named(self, name: str) -> Agent:
        return load_for(name, self.game)

    def scores(self, agent: Agent, tables: Sequence[Sequence[Agent]], series: int, turns: int) -> list[Score]:
        """Each series is played from `turns` seats. Against simple rivals a second would mostly repeat it."""
        count, players = max(round(series * self.scale), 2), self.game.players
        seats, agents, lineups = np.arange(count * turns) % players, [agent], []
        for rivals in tables:
            lineup = lineup_around(seats, players, 1 + len(rivals))
            lineups.append(np.where(lineup, lineup + len(agents) - 1, 0))
            agents += rivals
        seeds = np.random.default_rng(SEED).integers(2**32, size=(count, len(tables), LENGTH)).swapaxes(0, 1)
        shares = play_series(
            self.game, agents, np.concatenate(lineups), np.concatenate(seeds).repeat(turns, 0)
        )
        scores = []
        for each in np.split(shares, len(tables)):
            own = each[np.arange(len(seats)), :, seats].reshape(count, turns, LENGTH).mean(axis=1)
            scores.append(Score(own.mean(axis=0), own.mean(axis=1).var(ddof=1), count))
        return scores

    def each(self, tables: Mapping[str, Sequence[Agent]], series: int, turns: int = 1) -> dict[str, Pair]:
        """The champion plays the same deals, and more where no memory slows the tables."""
        rivals = list(tables.values())
        own = self.scores(self.adaptive, rivals, series, turns)
        champions = self.scores(self.champion, rivals, series * (1 if rivals[0][0].seated else 5), turns)
        return dict(zip(tables, zip(own, champions, strict=True), strict=True))

    def timed(self, rivals: Sequence[str], length: int) -> tuple[float, int]:
        """The CPU seconds of one series, and how many decisions `adaptive` made in it."""
        lineup, asked = lineup_around(np.zeros(1, int), self.game.players, 1 + len(rivals)), []
        with Seating(self.game, [self.adaptive, *map(self.named, rivals)], lineup) as seating:
            began = time.process_time()
            for seeds in SEED + np.arange(length, dtype=np.uint64)[:, None]:
                play_seated(seating, seeds, listener=lambda ply, *_: asked.append(ply.seats[0]))
            return time.process_time() - began, asked.count(0)

    def beside(self, other: str, series: int) -> dict[str, Pair]:
        """Each held-out bidder with one `other` rival, in both orders."""
        orders = [order for name in STRANGERS for order in ((other, name), (name, other))]
        return self.each({str(order): list(map(self.named, order)) for order in orders}, series)

    def at_the_default_table(self, person: Agent, series: int, length: int) -> Iterator[list[Any]]:
        """As in `bidzoo play`: after each game, the memory of both `adaptive` rivals, for each series."""
        count = round(series * self.scale)
        with Seating(self.game, [self.adaptive, person], [[1, 0, 0]] * count) as seating:
            for seeds in np.random.default_rng(SEED).integers(2**32, size=(length, count), dtype=np.uint64):
                play_seated(seating, seeds)
                yield [
                    [
                        self.adaptive.read_memory(seating.write_memory(at, seat)["content"], seat)
                        for seat in (1, 2)
                    ]
                    for at in range(count)
                ]

    def tables_of(self, names: Sequence[str], series: int) -> dict[str, Pair]:
        return self.each({f"`{name}`": [self.named(name)] for name in names}, series)


def mean_of(results: Mapping[str, Pair]) -> Pair:
    def mean(scores: Sequence[Score]) -> Score:
        by_game, variances, series = zip(*scores, strict=True)
        return Score(np.mean(by_game, axis=0), float(np.mean(variances)), sum(series))

    own, champions = zip(*results.values(), strict=True)
    return mean(own), mean(champions)


def shown(title: str, results: Mapping[str, Pair]) -> str:
    rows = [[name, own, champion, own.series] for name, (own, champion) in results.items()]
    return table([title, "`adaptive`", "`champion`", "Series"], rows)


def draw(panels: Mapping[str, Pair]) -> None:
    figure, games = Figure((13, 3.8), dpi=110, layout="constrained"), np.arange(1, LENGTH + 1)
    for axes, (title, pair) in zip(figure.subplots(1, len(panels), sharey=True), panels.items(), strict=True):
        for result, name, colour in zip(pair, ("adaptive", "champion"), ("#d1495b", "#30638e"), strict=True):
            axes.plot(games, result.by_game, "o-", color=colour, markersize=3, label=name)
        axes.axhline(1 / 3, color="#555555", linewidth=0.6, linestyle=":", label="fair share")
        axes.set(title=title, xlabel="game of the series", ylim=(0, 1.02), xticks=[1, 5, 10, 15, 20])
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel("win share")
    figure.axes[0].legend(loc="lower right", frameon=False)
    figure.savefig(PICTURE, metadata={"Software": None})


def strength(scale: float) -> None:
    bench = Bench(scale)
    strangers = bench.tables_of(STRANGERS, 12)
    mixed = {other: mean_of(bench.beside(other, 3)) for other in ("champion", "medium", "expert")}
    changing = bench.each({title: [rival] for title, rival in changers(bench.named).items()}, 9)
    champions = bench.each({"`champion`, each series from each seat": [bench.champion]}, 30, turns=3)
    others = bench.tables_of(["random", *roster_of(bench.game).players, "medium"], 12)
    write_section(
        "`adaptive` in series of 20 games",
        "Win shares of three players under the standard rules, over all 20 games. Copies of a rival hold the "
        "other seats. The champion plays the same deals, and five times as many against rivals without "
        "memory.",
        shown("Held out of the crowd", strangers | {"Mean": mean_of(strangers)}),
        "`adaptive` takes a rival whom it cannot read to play as the champion, and so foresees a real "
        "champion exactly. Beside `medium` or `expert` it has no such help.",
        shown("One held-out bidder, and one", {f"`{other}`": pair for other, pair in mixed.items()}),
        shown("Against a table of", champions | others),
        shown("Change after game 10", changing),
        "The bait is `crowd/fives` or `crowd/majority`; `benchmarks/adaptive_rivals.py` has each baiter.",
        shown(
            "Bait and punish", bench.each({key: [rival] for key, rival in baiters(bench.named).items()}, 24)
        ),
    )
    draw(
        {
            "Held-out bidders": mean_of(strangers),
            "One of those, and a champion": mixed["champion"],
            "Rivals who change after game 10": mean_of(changing),
            "Two champions": mean_of(champions),
        }
    )


def tables(scale: float) -> None:
    bench, known = Bench(scale), [f"crowd/{name}" for name in STYLES if name not in HELD_OUT]
    pairs = zip(STRANGERS, np.roll(STRANGERS, 5).tolist(), strict=True)
    results = {
        "The rest of the crowd": bench.tables_of(known, 3),
        "Two different held-out bidders": bench.each(
            {str(pair): list(map(bench.named, pair)) for pair in pairs}, 3
        ),
        "Held-out bidders, four players": Bench(scale, players=4).tables_of(STRANGERS, 4),
    }
    by_rules = {}
    for options in OTHER_RULES:
        title = ", ".join(f"`{name}={value}`" for name, value in options.items())
        by_rules[title] = mean_of(Bench(scale, **options).tables_of(STRANGERS[::4], 3))
    write_section(
        "`adaptive` at other tables",
        "Win shares in series of 20 games.",
        shown("Mean against", {title: mean_of(each) for title, each in results.items()}),
        shown("Mean against three held-out bidders", by_rules),
    )


def review(scale: float) -> None:
    bench, rows = Bench(scale), []
    for title, person in {
        "3 times the prize": Thrice(bench.game),
        "At random, up to their tokens": bench.named("random"),
        "At random from 0 to 30, cut by their tokens": Reckless(bench.game, 30),
        "At random from 0 to 15, cut by their tokens": Reckless(bench.game, 15),
    }.items():
        games = list(bench.at_the_default_table(person, 100, 6))
        planned = [[any(own.games[-1].planned for own in pair) for pair in game] for game in games[:3]]
        said = [
            [" ".join(line for own in pair for line in bench.adaptive.noticed(own, 0)) for pair in game]
            for game in games
        ]
        told = [["first bids were" in review for review in game] for game in said]
        rows.append([title, len(told[0]), *(np.any(each, axis=0).sum() for each in (planned, told))])
    write_section(
        "What `adaptive` makes of a person",
        "A scripted person plays series of six games against two `adaptive` rivals, as at `bidzoo play`. "
        "A series counts if either rival plans, or if any of its reviews names a habit.",
        table(["The person bids", "Series", "Planned against by game 3", "Told a habit"], rows),
    )


def speed(scale: float) -> None:
    rows = []
    for title, options, rivals, length in (
        ("Standard", {}, ["crowd/shaky"], LENGTH),
        ("Standard", {}, ["champion"], LENGTH),
        ("Standard", {}, ["crowd/shaky", "champion"], LENGTH),
        ("6 players, 1,000 tokens, 20 prizes", LARGEST, ["crowd/shaky"], 3),
    ):
        bench = Bench(scale, **options)
        bench.timed(["crowd/shaky"], 2)  # compiles, or loads what was compiled
        seconds, decisions = bench.timed(rivals, length)
        rows.append(
            [title, ", ".join(f"`{name}`" for name in rivals), f"{1000 * seconds / decisions:.1f} ms"]
        )
    write_section(
        "The speed of `adaptive`",
        "At a single table, with the time of the engine and the rivals counted in.",
        table(["Rules", "Rivals", "CPU time a decision"], rows),
        timed=True,
    )


def main() -> None:
    parts = {part.__name__: part for part in (strength, tables, review, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", nargs="+", choices=parts, default=list(parts), help="strength draws the picture"
    )
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of series")
    args = parser.parse_args()
    for name in args.only:
        parts[name](args.scale)


if __name__ == "__main__":
    main()
