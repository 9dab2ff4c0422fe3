"""The benchmark that `bidzoo eval` prints, and that ends `bidzoo train`."""

import argparse
import contextlib
import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from rich.progress import Progress
from rich.table import Table

from bidzoo.agents import Agent, load_for
from bidzoo.agents.heuristics import resolve_expert, roster_of
from bidzoo.agents.language import LanguageModel, Service
from bidzoo.agents.language.estimate import calls_a_seat
from bidzoo.agents.loading import crowd_of
from bidzoo.agents.specs import CROWD
from bidzoo.cli.common import console, progress_bar, whole_argument
from bidzoo.cli.models import calls_shown, counts_in_words
from bidzoo.envs import Game, InputError
from bidzoo.eval.benchmark import (
    MAX_GAMES,
    SeriesResult,
    count_series,
    graded_opponents,
    measure_series,
    standard_opponents,
)
from bidzoo.eval.crowd import CrowdResult, measure_crowd
from bidzoo.eval.lineups import EveryOrder, Lineups, Rivals
from bidzoo.eval.observers import Figures, ModelCounts, Observer
from bidzoo.support.arrays import Array
from bidzoo.support.text import counted, printable

Report = dict[str, Any]
USUAL_GAMES = 3000
ITSELF = "itself"
_MOST_SPANS = 8  # columns of payoffs by game


def add_games(parser: argparse.ArgumentParser, exception: str = "") -> None:
    parser.add_argument(
        "--games",
        type=whole_argument(1, MAX_GAMES),
        default=USUAL_GAMES,
        metavar="N",
        help=f"games against each opponent, rounded up to whole deals (default {USUAL_GAMES}{exception})",
    )


def load_tables(
    game: Game[Any],
    agent: Agent,
    against: Sequence[str],
    mixed: Sequence[Sequence[str]] = (),
    service: Service | None = None,
) -> dict[str, Rivals]:
    """The rivals of each row of the report, by its name. The crowd's members take the place of the crowd."""

    @functools.cache
    def load(name: str) -> Agent:
        return agent if name == ITSELF else load_for(name, game, programs=True, service=service)

    tables: dict[str, Rivals] = {}
    if not against and not mixed and isinstance(agent, LanguageModel):
        against = graded_opponents(game)
    elif not against and not mixed:
        against = standard_opponents(game)
        if game.result_kind.fair is None:  # then only its own table shows what a seat can expect
            tables[ITSELF] = agent
    for name in against:
        tables |= crowd_of(game)[0] if name == CROWD else {name: load(name)}
    return tables | {" + ".join(names): EveryOrder(map(load, sorted(names))) for names in mixed}


class _Advance(Observer):
    def __init__(self, bar: Progress, games: int) -> None:
        self.bar, self.task = bar, bar.add_task("Benchmarking", total=games)

    def finish(self, payoffs: Array) -> None:
        self.bar.advance(self.task, len(payoffs))


def benchmark(
    game: Game[Any],
    agent: Agent,
    against: Sequence[str],
    games: int,
    seed: int,
    series: int | None = None,
    *,
    mixed: Sequence[Sequence[str]] = (),
    observers: Sequence[Observer] = (),
    service: Service | None = None,
) -> Report:
    tables, length = load_tables(game, agent, against, mixed, service), series or 1
    style = game.part("style")(game) if game.parts.style else None
    players = {name: resolve_expert(name, game) for name in tables}  # `expert` need not be played twice
    figures = {player: Figures(game) for player in players.values()}
    measured: dict[str, SeriesResult] = {}
    crowd, models = None, ModelCounts()
    with contextlib.ExitStack() as shown:
        shared = [*observers, *([style] if style else [])]
        if service:
            rivals = {player: tables[name] for name, player in players.items()}.values()
            played, seats = np.sum(
                [_games_and_seats(game, agent, table, games, length) for table in rivals], axis=0
            )
            shown.enter_context(calls_shown(service, seats * calls_a_seat(game), counted(played, "game")))
            shared.append(models)
        else:
            each = count_series(game, games, length) * length * game.players
            shared.append(_Advance(shown.enter_context(progress_bar()), each * len(figures)))
        if CROWD in against:
            crowd = measure_crowd(
                game, agent, games, length, seed, observers=lambda name: [*shared, figures[name]]
            )
            measured |= crowd.each
        for name, player in players.items():
            if player not in measured:
                following = [*shared, figures[player]]
                measured[player] = measure_series(
                    game, agent, tables[name], games, length, seed, observers=following
                )
    held_out = {*roster_of(game).held_out, *(crowd_of(game)[1] if game.parts.crowd else ())}
    write = functools.partial(_written, game.result_kind.key, series)
    results = [
        {
            "against": name,
            **write(measured[player]),
            "held_out": name in held_out,
            **figures[player].with_intervals(),
        }
        for name, player in players.items()
    ]
    return {
        "game": game.id,
        "rules": game.options.as_json(),
        "agent": agent.name,
        "seed": seed,
        **({"series": series} if series else {}),
        "fair_share": game.result_kind.fair,
        "results": results,
        **({"crowd": _summary(crowd, write)} if crowd else {}),
        "style": style.figures() if style else {},
        **({"models": {name: own.as_json() for name, own in models.totals.items()}} if service else {}),
    }


def _games_and_seats(game: Game[Any], agent: Agent, rivals: Rivals, games: int, series: int) -> list[int]:
    """How many games one row comes to, and how many seats language models have in them."""
    lineups = Lineups(game, agent, rivals)
    played = count_series(game, games, series, len(lineups.orders)) * series * game.players
    models = sum(isinstance(lineups.agents[at], LanguageModel) for at in lineups.take(1)[0])
    if models and played >= games + game.players:
        raise InputError(
            f"To play every seat, order and series alike, --games {games} would become {played:,} games. "
            f"A language model's cost calls, so if you mean that many, give --games {played}."
        )
    return [played, played * models]


def _written(key: str, series: int | None, result: SeriesResult) -> Report:
    written = {key: result.payoff, "low": result.low, "high": result.high, "games": result.games}
    return written | ({"by_game": result.by_game} if series else {})


def _summary(crowd: CrowdResult, write: Callable[[SeriesResult], Report]) -> Report:
    def part(mean: SeriesResult, worst: str) -> Report:
        return {"mean": write(mean), "worst": {"against": worst, **write(crowd.each[worst])}}

    held_out = crowd.held_out_mean and part(crowd.held_out_mean, crowd.worst(held_out=True))
    return part(crowd.mean, crowd.worst()) | {"held_out": held_out}


def print_benchmark(game: Game[Any], report: Report) -> None:
    series, sections = report.get("series", 1), _sections(game, report)
    out = console()
    manner = f", series of {series:,} games" if series > 1 else ""
    out.print(f"{printable(report['agent'])}: {game.title}, {game.players} players{manner}", style="bold")
    out.print(_payoffs(sections, game))
    if series > 1:
        out.print(
            f"\n{game.result_kind.title.capitalize()} by game of the series:", _by_game(sections, series)
        )
    if report["style"]:
        meanings = game.part("style").meanings
        figures = Table.grid(padding=(0, 1), pad_edge=True)
        figures.add_column(justify="right")
        for key, figure in report["style"].items():
            figures.add_row("none" if figure is None else f"{figure:.2f}", meanings[key])
        out.print("\nHow it plays, over all these games:", figures)
    for name, counts in report.get("models", {}).items():
        out.print(f"\n{printable(name)}, over all these games:", *counts_in_words(counts), sep="\n  ")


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


def _payoffs(sections: dict[str, dict[str, Report]], game: Game[Any]) -> Table:
    kind, figures = game.result_kind, list(game.figures(game.blank_states(0)))
    fair = [] if kind.fair is None else [kind.fair]
    headings = kind.title, "95% interval", *["fair share"] * len(fair), *figures, "games"
    table = _table(*map(str.capitalize, headings))
    table.padding = (0, 0, 0, 1) if len(headings) > 4 else table.padding
    for heading, rows in sections.items():
        if heading:
            table.add_row(heading, style="italic")
        for label, row in rows.items():
            ahead, behind = any(row["low"] > each for each in fair), any(row["high"] < each for each in fair)
            table.add_row(
                label,
                f"{row[kind.key]:.3f}",
                f"{row['low']:.3f} to {row['high']:.3f}",
                *(f"{each:.3f}" for each in fair),
                *(
                    "" if row.get(name) is None else f"{row[name]:.{3 if row[name] <= 1 else 2}f}"
                    for name in figures
                ),
                f"{row['games']:,}",
                style="green" if ahead else "red" if behind else None,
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
