"""Try an entrant as an arena would: a few games under the season's limits. Exits 0 if it is fit."""

import argparse
import collections
import contextlib
import textwrap
from pathlib import Path
from typing import Any

from bidzoo.agents.language.estimate import calls_a_seat
from bidzoo.agents.outside.program.sandbox import check_sandbox
from bidzoo.cli.common import add_game, add_json, print_json, whole_argument
from bidzoo.cli.models import (
    add_models,
    calls_shown,
    counts_in_words,
    model_settings,
    names_a_model,
    service_for,
)
from bidzoo.cli.seasons import SPEC_HELP, add_season, season_keys
from bidzoo.envs import InputError
from bidzoo.eval.arena.arguments import read_argument, split_name
from bidzoo.eval.arena.loaded import loaded
from bidzoo.eval.arena.models import model_for
from bidzoo.eval.arena.season import Season, overlaid
from bidzoo.eval.arena.trial import ONLY_NAMED_FILES, Trial, duration, explained, try_model, try_out
from bidzoo.support.outputs import check_outputs
from bidzoo.support.text import counted, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game(parser)
    parser.add_argument("agent", metavar="AGENT", help=SPEC_HELP)
    add_season(parser)
    parser.add_argument(
        "--games",
        type=whole_argument(1, 1000),
        metavar="N",
        help="how many a language model plays, from each seat in turn",
    )
    add_json(parser)
    add_models(parser)


def run(args: argparse.Namespace) -> int:
    settings, opening, _ = season_keys(args)
    season = Season.read({"seed": 0} | overlaid(opening, settings))
    check_outputs({"--replies": args.replies}, [args.season, args.questions], replaces="arena")
    specs = [split_name(args.agent, Path())[1]]
    is_model = names_a_model(specs)
    model_settings(args, is_model, "games")
    if is_model and not args.games:
        raise InputError("A language model's games cost calls, so say how many to play, as in --games 3.")
    with service_for(args, season.game, specs) as service:
        entrant = read_argument(args.agent, Path(), season, service)
        if service:
            with calls_shown(service, args.games * calls_a_seat(season.game), counted(args.games, "game")):
                trial = try_model(model_for(entrant.spec, season.game, service), season, args.games)
            return _report(args, entrant.name, trial.objection, _figures(trial, season) | {"sandbox": False})
    if sandboxed := season.sandbox and entrant.is_code:
        check_sandbox()
    try:
        with contextlib.closing(loaded()):
            trial = Trial() if entrant.unfit else try_out(entrant, season)
        objection = entrant.unfit or explained(trial.objection, entrant, season)
    except InputError as error:
        trial, objection = Trial(), str(error)
    return _report(args, entrant.name, objection, _figures(trial, season) | {"sandbox": sandboxed})


def _report(args: argparse.Namespace, name: str, objection: str | None, figures: dict[str, Any]) -> int:
    report = {"name": name, "fit": not objection, "reason": objection or None} | figures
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
        "faults": [
            {"kind": kind, "count": count, "detail": detail, "stderr": logs[kind, detail]}
            for (kind, detail), count in counts.items()
        ],
        **({"model": trial.counts.as_json()} if trial.counts else {}),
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
    if report["games"] and (report["reason"] or "").endswith(ONLY_NAMED_FILES):
        lines.append(ONLY_NAMED_FILES)
    if "model" in report:
        lines += [f"{line}." for line in counts_in_words(report["model"])]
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
