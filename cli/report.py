"""The benchmark that `bidzoo eval` prints, and that ends `bidzoo train`."""

import argparse
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from rich.table import Table

from bidzoo.agents import Agent, load_for
from bidzoo.agents.heuristics import resolve_expert, roster_of
from bidzoo.agents.loading import crowd_of
from bidzoo.agents.specs import CROWD
from bidzoo.cli.common import console, progress_bar, whole_argument
from bidzoo.envs import Game
from bidzoo.eval.benchmark import MAX_GAMES, SeriesResult, count_series, measure_series, standard_opponents
from bidzoo.eval.crowd import CrowdResult, measure_crowd
from bidzoo.eval.record import Recorder
from bidzoo.support.text import printable

Report = dict[str, Any]
USUAL_GAMES = 3000
_MOST_SPANS = 8  # columns of win shares by game


def add_games(parser: argparse.ArgumentParser, exception: str = "") -> None:
    parser.add_argument(
        "--games",
        type=whole_argument(1, MAX_GAMES),
        default=USUAL_GAMES,
        metavar="N",
        help=f"games against each opponent, rounded up to whole deals (default {USUAL_GAMES}{exception})",
    )


def load_opponents(game: Game[Any], names: Sequence[str]) -> dict[str, Agent]:
    """By name, with the crowd's members in place of the crowd."""
    opponents: dict[str, Agent] = {}
    for name in names:
        opponents |= crowd_of(game)[0] if name == CROWD else {name: load_for(name, game, programs=True)}
    return opponents


def benchmark(
    game: Game[Any],
    agent: Agent,
    against: Sequence[str],
    games: int,
    seed: int,
    series: int | None = None,
    recorder: Recorder | None = None,
) -> Report:
    opponents = load_opponents(game, against or standard_opponents(game))
    style = game.part("style")(game) if game.parts.style else None
    players = {name: resolve_expert(name, game) for name in opponents}  # `expert` need not be played twice
    length = series or 1
    measured: dict[str, SeriesResult] = {}
    crowd = None
    with progress_bar() as bar:
        each = count_series(game, games, length) * length * game.players
        task = bar.add_task("Benchmarking", total=each * len(set(players.values())))
        shared: dict[str, Any] = {"style": style, "recorder": recorder}
        shared["on_progress"] = lambda ended: bar.advance(task, ended)
        if CROWD in against:
            crowd = measure_crowd(game, agent, games, length, seed, **shared)
            measured |= crowd.each
        for name, player in players.items():
            if player not in measured:
                measured[player] = measure_series(game, agent, opponents[name], games, length, seed, **shared)
    held_out = {*roster_of(game).held_out, *(crowd_of(game)[1] if game.parts.crowd else ())}
    results = [
        {"against": name, **_written(measured[player], series), "held_out": name in held_out}
        for name, player in players.items()
    ]
    return {
        "game": game.id,
        "rules": game.options.as_json(),
        "agent": agent.name,
        "seed": seed,
        **({"series": series} if series else {}),
        "fair_share": 1 / game.players,
        "results": results,
        **({"crowd": _summary(crowd, series)} if crowd else {}),
        "style": style.figures() if style else {},
    }


def _written(result: SeriesResult, series: int | None) -> Report:
    written = {"win_share": result.payoff, "low": result.low, "high": result.high, "games": result.games}
    return written | ({"by_game": result.by_game} if series else {})


def _summary(crowd: CrowdResult, series: int | None) -> Report:
    def part(mean: SeriesResult, worst: str) -> Report:
        least = {"against": worst, **_written(crowd.each[worst], series)}
        return {"mean": _written(mean, series), "worst": least}

    held_out = crowd.held_out_mean and part(crowd.held_out_mean, crowd.worst(held_out=True))
    return part(crowd.mean, crowd.worst()) | {"held_out": held_out}


def print_benchmark(game: Game[Any], report: Report) -> None:
    series, sections = report.get("series", 1), _sections(game, report)
    out = console()
    manner = f", series of {series:,} games" if series > 1 else ""
    out.print(f"{printable(report['agent'])}: {game.title}, {game.players} players{manner}", style="bold")
    out.print(_win_shares(sections, report["fair_share"]))
    if series > 1:
        out.print("\nWin share by game of the series:", _by_game(sections, series))
    if report["style"]:
        meanings = game.part("style").meanings
        habits = Table.grid(padding=(0, 1), pad_edge=True)
        habits.add_column(justify="right")
        for key, figure in report["style"].items():
            habits.add_row("none" if figure is None else f"{figure:.2f}", meanings[key])
        out.print("\nHow it plays, over all these games:", habits)


def _sections(game: Game[Any], report: Report) -> dict[str, dict[str, Report]]:
    """By heading, the rows by label."""
    sections: dict[str, dict[str, Report]] = {"": {}, "Held out of training:": {}}
    for row in report["results"]:
        name = row["against"]
        label = f"expert ({resolve_expert(name, game)})" if name == "expert" else printable(name)
        sections["Held out of training:" if row["held_out"] else ""][label] = row
    if crowd := report.get("crowd"):
        for heading, part in (("The whole crowd:", crowd), ("Its held-out members:", crowd["held_out"])):
            if part:
                sections[heading] = {
                    "mean": part["mean"],
                    f"worst ({part['worst']['against']})": part["worst"],
                }
    return {heading: rows for heading, rows in sections.items() if rows}


def _win_shares(sections: dict[str, dict[str, Report]], fair: float) -> Table:
    table = _table("Win share", "95% interval", "Fair share", "Games")
    for heading, rows in sections.items():
        if heading:
            table.add_row(heading, style="italic")
        for label, row in rows.items():
            table.add_row(
                label,
                f"{row['win_share']:.3f}",
                f"{row['low']:.3f} to {row['high']:.3f}",
                f"{fair:.3f}",
                f"{row['games']:,}",
                style="green" if row["low"] > fair else "red" if row["high"] < fair else None,
            )
    return table


def _by_game(sections: dict[str, dict[str, Report]], series: int) -> Table:
    """In a long series the spans grow, since most is learned in the first games."""
    spans = _spans(series)
    table = _table(*(f"{begin + 1}" if end == begin + 1 else f"{begin + 1}-{end}" for begin, end in spans))
    table.padding = (0, 0, 0, 1)
    for heading, rows in sections.items():
        if heading:
            table.add_row(heading, style="italic")
        for label, row in rows.items():
            table.add_row(label, *(f"{np.mean(row['by_game'][begin:end]):.2f}" for begin, end in spans))
    return table


def _spans(series: int) -> list[tuple[int, int]]:
    ends = [0]
    for ideal in np.geomspace(1, series, min(series, _MOST_SPANS)):
        ends.append(max(round(ideal), ends[-1] + 1))
    return list(itertools.pairwise(ends))


def _table(*figures: str) -> Table:
    table = Table("Against a table of", box=None)
    table.columns[0].overflow = "fold"
    for heading in figures:
        table.add_column(heading, justify="right", no_wrap=True)
    return table
