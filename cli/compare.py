"""Compare training runs: means and intervals over seeds, learning curves and a cross-play grid."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from rich.table import Table

from bidzoo.agents.specs import files_named
from bidzoo.cli.common import (
    add_json,
    add_rules,
    console,
    print_json,
    progress_bar,
    read_pairs,
    seed_argument,
)
from bidzoo.cli.report import add_games
from bidzoo.envs import InputError
from bidzoo.support.files import write_atomically
from bidzoo.support.outputs import check_outputs
from bidzoo.support.text import counted, joined, printable
from bidzoo.train.runs.comparison import Report, compare, label_of
from bidzoo.train.runs.comparison_picture import FORMATS, as_picture
from bidzoo.train.runs.folder import RunFolder
from bidzoo.train.runs.results import find_runs

_CURVE_ROWS = 8
_SHARES_A_TABLE, _CELLS_A_TABLE = 3, 8  # what fits in 80 columns, with and without intervals


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "runs", metavar="RUN", nargs="+", type=Path, help="a run's folder, or a folder that holds runs"
    )
    parser.add_argument(
        "--against",
        action="append",
        default=[],
        metavar="NAME",
        help="an opponent, in place of the heuristics; repeatable",
    )
    add_games(parser)
    parser.add_argument("--seed", type=seed_argument, default=0, metavar="S", help="which deals (default 0)")
    add_rules(parser)
    parser.add_argument("--picture", type=Path, metavar="FILE", help="draw it, as .png, .svg or .pdf")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    file_format = args.picture and (args.picture.suffix.lower().removeprefix(".") or "png")
    read = [path for run in find_runs(args.runs) for path in RunFolder(run).files()]
    check_outputs({"--picture": args.picture}, [*read, *files_named(args.against)], replaces="picture")
    if args.picture and file_format not in FORMATS:
        raise InputError(f"--picture writes {joined(FORMATS, 'or')} files, not {args.picture}.")
    rules = read_pairs(args.rule, "--rule")
    report = comparison(args.runs, against=args.against, games=args.games, seed=args.seed, rules=rules)
    if args.picture:
        write_atomically(args.picture, as_picture(report, file_format))
    (print_json if args.json else print_comparison)(report)


def comparison(runs: Sequence[Path], **how: Any) -> Report:
    with progress_bar() as bar:
        task = bar.add_task("Comparing", total=1)
        return compare(runs, on_progress=lambda done: bar.update(task, completed=done), **how)


def print_comparison(report: Report) -> None:
    groups, out = report["groups"], console()
    names = [group["name"] for group in groups]
    runs = counted(sum(len(group["runs"]) for group in groups), "run")
    out.print(f"{runs}: {report['title']}, {report['rules']['players']} players", style="bold")
    out.print(_groups(groups))

    out.print(f"\nWin share, with its 95% interval over seeds; {report['fair_share']:.3f} is fair:")
    rows = {name: [_share(group["against"][name]) for group in groups] for name in groups[0]["against"]}
    totals = [("Mean", [_share(group["win_share"]) for group in groups])]
    if len(groups) > 1:
        totals.append(("Lead over A", [_lead(group["lead_over_first"]) for group in groups]))
    _print_table("Against", names, [*rows.items(), *totals], _SHARES_A_TABLE)

    if curves := _curves(groups):
        out.print("\nWhile training, at the training tables:")
        _print_table("Decisions", names, curves, _SHARES_A_TABLE)

    grid = report["cross_play"]
    if len(grid["names"]) > 1:
        out.print("\nCross-play: the row's win share against a table of the column:")
        cells = [[f"{share:.3f}" for share in row] for row in grid["win_share"]]
        _print_table("", grid["names"], list(zip(grid["names"], cells, strict=True)), _CELLS_A_TABLE)
    if report["notes"]:
        out.print("", *map(printable, report["notes"]), sep="\n", soft_wrap=True)


def _groups(groups: list[Report]) -> Table:
    table = Table("Group", "Seeds", "Decisions", box=None)
    table.add_column("Settings that differ" if len(groups) > 1 else "", overflow="fold")
    for group in groups:
        steps = sorted({run["steps"] for run in group["runs"]} - {None})
        span = " to ".join(f"{count:,}" for count in dict.fromkeys(steps[:1] + steps[-1:]))
        seeds = ", ".join(str(run["seed"]) for run in group["runs"])
        table.add_row(group["name"], seeds, span, printable(label_of(group)))
    return table


def _curves(groups: list[Report]) -> list[tuple[str, list[str]]]:
    """Every group at the same few numbers of decisions, and at the end of each."""
    ends = [group["curve"][-1]["steps"] for group in groups if group["curve"]]
    if not ends:
        return []
    marks = sorted({*np.linspace(0, max(ends), _CURVE_ROWS + 1)[1:].round().astype(int).tolist(), *ends})
    rows = [(f"{mark:,}", [_share_at(group["curve"], mark) for group in groups]) for mark in marks]
    return [row for row in rows if any(row[1])]


def _share_at(curve: list[Report], mark: int) -> str:
    steps = [point["steps"] for point in curve]
    if not steps or not steps[0] <= mark <= steps[-1]:
        return ""
    parts = [part for part in ("mean", "low", "high") if curve[0][part] is not None]
    return _share({part: np.interp(mark, steps, [point[part] for point in curve]) for part in parts})


def _share(share: Report) -> str:
    span = "" if share.get("low") is None else f" ({share['low']:.3f}-{share['high']:.3f})"
    return f"{share['mean']:.3f}{span}"


def _lead(lead: Report | None) -> str:
    if lead is None:
        return ""
    reach = (
        ""
        if lead["low"] is None
        else f" ± {max(lead['high'] - lead['mean'], lead['mean'] - lead['low']):.3f}"
    )
    return f"{lead['mean']:+.3f}{reach}"


def _print_table(corner: str, names: list[str], rows: list[tuple[str, list[str]]], width: int) -> None:
    """In several parts if it has more than `width` columns."""
    for begin in range(0, len(names), width):
        table = Table(corner, *names[begin : begin + width], box=None)
        table.columns[0].overflow = "fold"
        for title, cells in rows:
            table.add_row(printable(title), *cells[begin : begin + width])
        console().print(table)
