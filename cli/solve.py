"""Solve the Paper auction: exactly for two players, and for more with a best response as its certificate."""

import argparse
import itertools
from pathlib import Path
from typing import Any

from rich.table import Table

from bidzoo.cli.common import add_game, add_json, console, game_from, print_json
from bidzoo.cli.solvers import add_threads, progress
from bidzoo.envs import Game
from bidzoo.solve import Solution
from bidzoo.solve.solving import USUAL_MINUTES, USUAL_TOLERANCE
from bidzoo.support.outputs import check_outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game(parser)
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FILE.npz",
        help="where to save the strategy, which loads as an agent "
        "(default for three or more players: a new file in this folder)",
    )
    parser.add_argument(
        "--tolerance",
        type=float,
        default=USUAL_TOLERANCE,
        metavar="T",
        help="try harder while a best response beats the fair share by more than this (default %(default)g)",
    )
    parser.add_argument(
        "--minutes",
        type=float,
        default=USUAL_MINUTES,
        metavar="M",
        help="when to stop trying harder, and keep the best result (default %(default)g)",
    )
    add_threads(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    game = game_from(args)
    solver = game.require("solver", "`bidzoo solve`")
    out = args.out or (_new_file(game) if game.players > 2 else None)
    check_outputs({"--out": out}, replaces="strategy")
    with progress("Solving") as report:
        solution = solver.solve(
            game,
            out=out,
            tolerance=args.tolerance,
            minutes=args.minutes,
            threads=args.threads,
            on_progress=report,
        )
    if args.json:
        header = {"game": game.name, "rules": game.options.as_json(), "file": out and str(out)}
        print_json(header | solution.as_json() | solution.details())
    else:
        _print(game, solution, out)


def _new_file(game: Game[Any]) -> Path:
    """A long solve is worth keeping, and so is the one before it."""
    numbers = itertools.chain([""], (f"_{number}" for number in itertools.count(2)))
    paths = (Path(f"{game.name}_{game.players}p{number}.npz") for number in numbers)
    return next(path for path in paths if not path.exists())


def _print(game: Game[Any], solution: Solution, saved: Path | None) -> None:
    out = console()
    kind = "The exact" if solution.exact else "An approximate"
    out.print(f"{kind} equilibrium of {game.title}, {game.players} players", style="bold")
    out.print("Win share by seat:", ", ".join(f"{share:.6f}" for share in solution.win_share))
    if solution.best_response_win_share is not None:
        out.print(
            f"A best response wins at most {solution.best_response_win_share:.6f}; "
            f"in an equilibrium it would win {1 / game.players:.6f}."
        )
    if solution.shortfall:
        out.print(solution.shortfall, style="yellow")

    headings, *rows = solution.table()
    table = Table(*headings, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    out.print("", table, "", sep="\n")
    out.print(
        f"Saved as {saved}, which loads as an agent." if saved else "The agent `optimal` plays it.",
        soft_wrap=True,
    )
