"""Try an entrant as an arena would: a few games under the season's limits. Exits 0 if it is fit."""

import argparse
import collections
import contextlib
import textwrap
from pathlib import Path
from typing import Any

from bidzoo.agents.loading import built_in
from bidzoo.agents.outside.program.sandbox import check_sandbox
from bidzoo.cli.common import add_game, add_json, print_json
from bidzoo.cli.seasons import SPEC_HELP, add_season, season_keys
from bidzoo.envs import InputError
from bidzoo.eval.arena.applications import from_argument
from bidzoo.eval.arena.kept import KEPT
from bidzoo.eval.arena.recognition import entrant_of
from bidzoo.eval.arena.season import Season, overlaid
from bidzoo.eval.arena.trial import Trial, duration, try_out
from bidzoo.support.text import counted, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game(parser)
    parser.add_argument("agent", metavar="AGENT", help=SPEC_HELP)
    add_season(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    settings, opening, _ = season_keys(args)
    season = Season.read({"seed": 0} | overlaid(opening, settings))
    if season.sandbox:
        check_sandbox()
    application = from_argument(args.agent, Path(), built_in(season.game.id))
    try:
        with contextlib.closing(KEPT):
            trial = try_out(entrant_of(application, season), season)
        objection = trial.objection
    except InputError as error:
        trial, objection = Trial(), str(error)
    report = {"name": application.name, "fit": not objection, "reason": objection, **_figures(trial, season)}
    if args.json:
        print_json(report)
    else:
        print(*map(printable, _lines(report)), sep="\n")
    return int(bool(objection))


def _figures(trial: Trial, season: Season) -> dict[str, Any]:
    counts = collections.Counter((fault.kind, fault.detail) for fault in trial.faults)
    logs = {(fault.kind, fault.detail): fault.log for fault in reversed(trial.faults)}
    return {
        "games": trial.games,
        "moves": trial.moves,
        "seconds_a_move": trial.seconds / trial.moves if trial.moves else None,
        "slowest_move_seconds": trial.slowest_move or None,
        "slowest_game_seconds": trial.slowest_game or None,
        "limits": season.as_json()["limits"],
        "sandbox": season.sandbox,
        "faults": [
            {"kind": kind, "count": count, "detail": detail, "stderr": logs[kind, detail]}
            for (kind, detail), count in counts.items()
        ],
    }


def _lines(report: dict[str, Any]) -> list[str]:
    limits, games = report["limits"], counted(report["games"], "game") + " in a sandbox" * report["sandbox"]
    if report["fit"]:
        lines = [f"{report['name']} is fit: {games} without a fault."]
    elif report["games"]:
        forfeits = sum(fault["count"] for fault in report["faults"])
        lines = [f"{report['name']} is unfit: it forfeited {forfeits} of {games}."]
    else:
        lines = [f"{report['name']} is unfit. {report['reason']}"]
    for fault in report["faults"]:
        if report["games"]:
            lines.append(f"{fault['kind']}, in {counted(fault['count'], 'game')}: it {fault['detail']}.")
        if fault["stderr"]:
            lines += [
                "  Its error output ends:",
                *textwrap.indent(fault["stderr"].expandtabs(), "    ").split("\n"),
            ]
    if report["seconds_a_move"]:
        slowest = report["slowest_move_seconds"]
        at_most = f", and {duration(slowest)} for the slowest answer" if slowest else ""
        lines.append(
            f"Time a move: {duration(report['seconds_a_move'])} on average{at_most}. "
            f"The limit is {limits['move_seconds']:g} s."
        )
    if limits["game_seconds"] and report["slowest_game_seconds"]:
        slowest = duration(report["slowest_game_seconds"])
        lines.append(f"Time a game: {slowest} at most. The bank is {limits['game_seconds']:g} s.")
    return lines
