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
from bidzoo.support.outputs import check_outputs
from bidzoo.support.pictures import picture_format, save_picture
from bidzoo.support.text import counted, printable
from bidzoo.train.runs.comparison import Report, compare, heading_of, label_of
from bidzoo.train.runs.comparison_picture import draw
from bidzoo.train.runs.folder import RunFolder
from bidzoo.train.runs.results import find_runs

_CURVE_ROWS = 8
_MEANS_A_TABLE, _CELLS_A_TABLE = 3, 8  # what fits in 80 columns, with and without intervals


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
    parser.add_argument(
        "--own-rules",
        action="store_true",
        help="measure each run under its own rules, even if all could play at one table",
    )
    parser.add_argument("--picture", type=Path, metavar="FILE", help="draw it, as .png, .svg or .pdf")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    read = [path for run in find_runs(args.runs) for path in RunFolder(run).files()]
    check_outputs({"--picture": args.picture}, [*read, *files_named(args.against)], replaces="picture")
    if args.picture:
        picture_format(args.picture)
    how = {"rules": read_pairs(args.rule, "--rule"), "own_rules": args.own_rules}
    report = comparison(args.runs, against=args.against, games=args.games, seed=args.seed, **how)
    if args.picture:
        save_picture(draw(report), args.picture)
    (print_json if args.json else print_comparison)(report)


def comparison(runs: Sequence[Path], **how: Any) -> Report:
    with progress_bar() as bar:
        task = bar.add_task("Comparing", total=1)
        return compare(runs, on_progress=lambda done: bar.update(task, completed=done), **how)


def print_comparison(report: Report) -> None:
    groups, key, fair, out = report["groups"], report["result"], report["fair_share"], console()
    names = [group["name"] for group in groups]
    runs = counted(sum(len(group["runs"]) for group in groups), "run")
    out.print(f"{runs}: {heading_of(report)}", style="bold")
    out.print(_groups(groups))

    aside = "" if fair is None else f"; {fair:.3f} is fair"
    out.print(f"\n{_title(key)}, with its 95% interval over seeds{aside}:")
    rows = _rows(groups, "against")
    rows.append(("Mean", [_mean(group[key]) for group in groups]))
    if fair is None and groups[0]["fair_share"]:
        rows.append(("Fair share", [f"{group['fair_share']:.3f}" for group in groups]))
    if len(groups) > 1:
        rows.append(("Lead over A", [_lead(group["lead_over_first"]) for group in groups]))
    _print_table("Against", names, rows, _MEANS_A_TABLE)

    if rows := _rows(groups, "self_play"):
        out.print("\nAt a table of its own copies:")
        _print_table("", names, [(_title(name), cells) for name, cells in rows], _MEANS_A_TABLE)

    if curves := _curves(groups):
        out.print("\nWhile training, at the training tables:")
        _print_table("Decisions", names, curves, _MEANS_A_TABLE)

    sides = report["cross_play"]["names"]
    cells = [["" if cell is None else f"{cell:.3f}" for cell in row] for row in report["cross_play"][key]]
    if sum(bool(cell) for row in cells for cell in row) > len(sides):
        out.print(f"\nCross-play: the row's {_title(key).lower()} against a table of the column:")
        _print_table("", sides, list(zip(sides, cells, strict=True)), _CELLS_A_TABLE)
    if report["notes"]:
        out.print("", *map(printable, report["notes"]), sep="\n", soft_wrap=True)


def _title(key: str) -> str:
    return key.replace("_", " ").capitalize()


def _rows(groups: list[Report], part: str) -> list[tuple[str, list[str]]]:
    names = dict.fromkeys(name for group in groups for name in group[part])
    return [(name, [_mean(group[part].get(name)) for group in groups]) for name in names]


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
    rows = [(f"{mark:,}", [_mean_at(group["curve"], mark) for group in groups]) for mark in marks]
    return [row for row in rows if any(row[1])]


def _mean_at(curve: list[Report], mark: int) -> str:
    steps = [point["steps"] for point in curve]
    if not steps or not steps[0] <= mark <= steps[-1]:
        return ""
    parts = [part for part in ("mean", "low", "high") if curve[0][part] is not None]
    return _mean({part: np.interp(mark, steps, [point[part] for point in curve]) for part in parts})


def _mean(figure: Report | None) -> str:
    """Three figures after the point for a share, and fewer for larger amounts."""
    if figure is None:
        return ""
    digits = 3 if abs(figure["mean"]) < 1 else 2 if abs(figure["mean"]) < 10 else 1
    mean, low, high = (f"{figure.get(part) or 0:.{digits}f}" for part in ("mean", "low", "high"))
    return mean if figure.get("low") is None else f"{mean} ({low}{' to ' if low[0] == '-' else '-'}{high})"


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
