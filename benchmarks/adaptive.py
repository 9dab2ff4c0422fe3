"""The tables and the picture of docs/adaptive.md: `adaptive` beside the champion, in series of 20 games."""

import argparse
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from adaptive_rivals import baiters, changers
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from bidzoo.agents import Agent, Seating, load_for
from bidzoo.agents.heuristics import roster_of
from bidzoo.agents.outside.checks import forgetful
from bidzoo.agents.paper_auction.crowd import HABITS, HELD_OUT
from bidzoo.agents.playing import play_seated, play_series
from bidzoo.envs import make_game
from bidzoo.eval.rotation import lineup_around
from bidzoo.support.arrays import Array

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
    error: float
    """The standard error of their mean, over series."""
    series: int

    def __str__(self) -> str:
        return f"{self.by_game.mean():.3f} ± {1.96 * self.error:.3f}"


Pair = tuple[Score, Score]
"""Of `adaptive` and of the champion."""


class Bench:
    def __init__(self, scale: float, **rules: Any) -> None:
        self.scale, self.game = scale, make_game("paper_auction", **rules)
        self.adaptive = self.named("adaptive")
        self.champion = forgetful(self.adaptive)  # which is the champion, and plays under any payment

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
        for table in np.split(shares, len(tables)):
            own = table[np.arange(len(seats)), :, seats].reshape(count, turns, LENGTH).mean(axis=1)
            scores.append(Score(own.mean(axis=0), own.mean(axis=1).std(ddof=1) / count**0.5, len(seats)))
        return scores

    def each(self, tables: Mapping[str, Sequence[Agent]], series: int, turns: int = 1) -> dict[str, Pair]:
        """The champion plays the same deals, and more where no memory slows the tables."""
        rivals = list(tables.values())
        own = self.scores(self.adaptive, rivals, series, turns)
        champions = self.scores(self.champion, rivals, series * (1 if rivals[0][0].seated else 5), turns)
        return dict(zip(tables, zip(own, champions, strict=True), strict=True))

    def timed(self, rival: str, length: int) -> tuple[float, int]:
        """The CPU seconds of one series, and how many decisions `adaptive` made in it."""
        lineup, asked = lineup_around(np.zeros(1, int), self.game.players, 2), []
        with Seating(self.game, [self.adaptive, self.named(rival)], lineup) as seating:
            began = time.process_time()
            for seeds in SEED + np.arange(length, dtype=np.uint64)[:, None]:
                play_seated(seating, seeds, listener=lambda ply, *_: asked.append(ply.seats[0]))
            return time.process_time() - began, asked.count(0)

    def tables_of(self, names: Sequence[str], series: int) -> dict[str, Pair]:
        return self.each({f"`{name}`": [self.named(name)] for name in names}, series)


def mean_of(results: Mapping[str, Pair]) -> Pair:
    def mean(scores: Sequence[Score]) -> Score:
        by_game, errors, series = zip(*scores, strict=True)
        return Score(np.mean(by_game, axis=0), float(np.linalg.norm(errors)) / len(errors), sum(series))

    own, champions = zip(*results.values(), strict=True)
    return mean(own), mean(champions)


def show(title: str, results: Mapping[str, Pair]) -> None:
    print(f"\n| {title} | `adaptive` | `champion` | Series |\n|---|---|---|---|")
    for name, (own, champion) in results.items():
        print(f"| {name} | {own} | {champion} | {own.series} |", flush=True)


def draw(panels: Mapping[str, Pair]) -> None:
    figure, games = Figure((11, 3.8), dpi=110, layout="constrained"), np.arange(1, LENGTH + 1)
    for axes, (title, pair) in zip(figure.subplots(1, len(panels), sharey=True), panels.items(), strict=True):
        for result, name, colour in zip(pair, ("adaptive", "champion"), ("#d1495b", "#30638e"), strict=True):
            axes.plot(games, result.by_game, "o-", color=colour, markersize=3, label=name)
        axes.axhline(1 / 3, color="#555555", linewidth=0.6, linestyle=":", label="fair share")
        axes.set(title=title, xlabel="game of the series", ylim=(0, 1.02), xticks=[1, 5, 10, 15, 20])
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel("win share")
    figure.axes[0].legend(loc="center right", frameon=False)
    figure.savefig(PICTURE, metadata={"Software": None})


def strength(scale: float) -> None:
    bench = Bench(scale)
    strangers = bench.tables_of(STRANGERS, 12)
    show("Held out", strangers | {"Mean": mean_of(strangers)})
    changing = bench.each({title: [rival] for title, rival in changers(bench.named).items()}, 9)
    show("Change after game 10", changing)
    champions = bench.each({"`champion`, each series from each seat": [bench.champion]}, 30, turns=3)
    show("Against a table of", champions)
    titles = "Held-out bidders", "Rivals who change style after game 10", "Two champions"
    draw(dict(zip(titles, map(mean_of, (strangers, changing, champions)), strict=True)))


def safety(scale: float) -> None:
    bench = Bench(scale)
    show("Against a table of", bench.tables_of(["random", *roster_of(bench.game).players, "medium"], 12))
    show("Bait and punish", bench.each({title: [rival] for title, rival in baiters(bench.named).items()}, 24))


def tables(scale: float) -> None:
    bench, known = Bench(scale), [f"crowd/{name}" for name in HABITS if name not in HELD_OUT]
    pairs = zip(STRANGERS, np.roll(STRANGERS, 5).tolist(), strict=True)
    results = {
        "The rest of the crowd": bench.tables_of(known, 3),
        "Two different held-out bidders": bench.each(
            {str(pair): list(map(bench.named, pair)) for pair in pairs}, 3
        ),
        "Held-out bidders, four players": Bench(scale, players=4).tables_of(STRANGERS, 4),
    }
    show("Mean against", {title: mean_of(each) for title, each in results.items()})


def rules(scale: float) -> None:
    results = {}
    for options in OTHER_RULES:
        bench = Bench(scale, **options)
        results[", ".join(f"`{name}={value}`" for name, value in options.items())] = mean_of(
            bench.tables_of(STRANGERS[::4], 2)
        )
    show("Mean against three held-out bidders", results)


def speed(scale: float) -> None:
    """At one table, so that nothing is shared by a batch. The engine and the rivals are timed too."""
    print("\n| Rules | Rivals | CPU time a decision |\n|---|---|---|")
    for title, options, names, length in (
        ("Standard", {}, STRANGERS, LENGTH),
        ("Standard", {}, ["champion"], LENGTH),
        ("6 players, 1,000 tokens, 20 prizes", LARGEST, ["crowd/shaky"], 3),
    ):
        bench = Bench(scale, **options)
        bench.timed("crowd/shaky", 2)  # compiles, or loads what was compiled
        seconds, decisions = np.sum([bench.timed(name, length) for name in names], axis=0)
        rivals = "Held out" if len(names) > 1 else f"`{names[0]}`"
        print(f"| {title} | {rivals} | {1000 * seconds / decisions:.1f} ms |", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (strength, safety, tables, rules, speed)}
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
