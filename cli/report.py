"""The benchmark that `bidzoo eval` prints, and that ends `bidzoo train`."""

import argparse
from collections.abc import Sequence
from typing import Any

from rich.table import Table

from bidzoo.agents import Agent, load_for
from bidzoo.agents.heuristics import resolve_expert, roster_of
from bidzoo.cli.common import console, progress_bar, whole_argument
from bidzoo.envs import Game
from bidzoo.eval.benchmark import MAX_GAMES, measure, standard_opponents


def add_games(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--games",
        type=whole_argument(1, MAX_GAMES),
        default=3000,
        metavar="N",
        help="games against each opponent, rounded up to whole deals (default 3000)",
    )


def benchmark(game: Game[Any], agent: Agent, against: Sequence[str], games: int, seed: int) -> dict[str, Any]:
    opponents = {name: load_for(name, game) for name in against or standard_opponents(game)}
    roster, style = roster_of(game), game.part("style")(game) if game.parts.style else None
    measured, results = {}, []
    with progress_bar() as bar:
        for name in bar.track(opponents, description="Benchmarking"):
            player = resolve_expert(name, game)
            if player not in measured:
                measured[player] = measure(game, agent, opponents[name], games, seed, style)
            results.append(
                {"against": name, **measured[player]._asdict(), "held_out": name in roster.held_out}
            )
    header = {"game": game.name, "rules": game.options.as_json(), "agent": agent.name, "seed": seed}
    return header | {
        "fair_share": 1 / game.players,
        "results": results,
        "style": style.figures() if style else {},
    }


def print_benchmark(game: Game[Any], report: dict[str, Any]) -> None:
    table = Table("Against a table of", "Win share", "95% interval", "Fair share", "Games", box=None)
    for column in table.columns[1:]:
        column.justify = "right"
    for held_out in (False, True):
        rows = [row for row in report["results"] if row["held_out"] == held_out]
        if held_out and rows:
            table.add_row("Held out of training:", style="italic")
        for row in rows:
            ahead, behind = row["low"] > report["fair_share"], row["high"] < report["fair_share"]
            table.add_row(
                f"expert ({resolve_expert('expert', game)})"
                if row["against"] == "expert"
                else row["against"],
                f"{row['win_share']:.3f}",
                f"{row['low']:.3f} to {row['high']:.3f}",
                f"{report['fair_share']:.3f}",
                f"{row['games']:,}",
                style="green" if ahead else "red" if behind else None,
            )
    habits = Table.grid(padding=(0, 1), pad_edge=True)
    habits.add_column(justify="right")
    for key, figure in report["style"].items():
        habits.add_row("none" if figure is None else f"{figure:.2f}", game.part("style").meanings[key])
    out = console()
    out.print(f"{report['agent']}: {game.title}, {game.players} players", style="bold")
    out.print(table)
    if report["style"]:
        out.print("\nHow it plays, over all these games:", habits)
