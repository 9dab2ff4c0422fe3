"""Play entrants against each other on shared deals, and store every game. Only missing games are played."""

import argparse
import contextlib
import dataclasses
import shlex
import sys
from pathlib import Path

from bidzoo.agents.specs import files_named
from bidzoo.cli.common import add_game, add_json, print_json, whole_argument
from bidzoo.cli.seasons import SPEC_HELP, add_season, season_keys, steps_shown
from bidzoo.envs import InputError
from bidzoo.eval.arena import season
from bidzoo.eval.arena.admission import Request, admit
from bidzoo.eval.arena.arguments import split_name
from bidzoo.eval.arena.loaded import loaded
from bidzoo.eval.arena.running import Summary, play_missing
from bidzoo.eval.arena.store import open_store
from bidzoo.support.cluster import check_ray
from bidzoo.support.errors import shown
from bidzoo.support.outputs import check_outputs
from bidzoo.support.text import counted, printable
from bidzoo.support.workers import Workers, available_cores


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game(parser)
    add = parser.add_argument
    add(
        "agents",
        nargs="*",
        metavar="AGENT",
        help=f"SPEC or NAME=SPEC, where SPEC is {SPEC_HELP}; those already in the file play too",
    )
    add("--db", type=Path, required=True, metavar="FILE", help="the SQLite file to make or add to")
    add(
        "--entries",
        type=Path,
        metavar="DIR",
        help="a folder in which each file, zip or sub-folder is an entry",
    )
    add_season(parser)
    add(
        "--deals",
        type=whole_argument(1, season.MAX_DEALS),
        metavar="N",
        help=f"deals for each pairing (default: the season's, or {season.DEFAULT_DEALS})",
    )
    add("--seed", type=whole_argument(0, season.MAX_SEED), help="decides the deals (default: a secret one)")
    add(
        "--owner",
        action="append",
        default=[],
        metavar="NAME=OWNER",
        help="one owner's entrants never meet; repeatable",
    )
    add(
        "--withdraw",
        action="append",
        default=[],
        metavar="NAME",
        help="keep an entrant off the leaderboard until it is named as an AGENT; repeatable",
    )
    add("--no-trial", action="store_true", help="admit whatever loads, without the games of `bidzoo check`")
    add("--workers", type=whole_argument(1, 1024), metavar="N", help="processes (default: one a core)")
    add("--ray", metavar="ADDRESS", help="play on the Ray cluster at HOST:PORT")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    if args.workers and args.ray:
        raise InputError("Give --workers or --ray, not both.")
    if args.ray is not None:
        check_ray(args.ray)
    settings, opening, home = season_keys(args)
    references = (settings | opening).get("references", [])
    specs = [split_name(each, Path())[1] for each in args.agents]
    inputs = [args.season, *files_named([*specs, *(home / split_name(each, home)[1] for each in references)])]
    check_outputs({"--db": args.db}, inputs, replaces="arena")
    owners = dict(map(_read_owner, args.owner))
    request = Request(
        settings, opening, home, args.agents, args.entries, args.withdraw, owners, not args.no_trial
    )
    with (
        Workers(1 if args.ray else args.workers or available_cores()) as workers,
        contextlib.closing(loaded()),
    ):
        with steps_shown("Trying", "entrant") as show:
            admission = admit(args.db, request, workers, show if args.entries else None)
        _tell(admission.notices)
        with open_store(args.db) as store, steps_shown("Playing", "game") as show:
            sound = admission.tried if request.trials else None
            summary = play_missing(
                store,
                admission.season,
                workers,
                args.ray,
                lambda part: show(part.played, part.missing),
                sound,
            )
    _tell([f"{name} could not play, because {reason}." for name, reason in summary.absences.items()])
    _tell([f"{name} is unfit, and is left out. {reason}" for name, reason in summary.unfit.items()])
    summary.unfit |= admission.unfit
    if args.json:
        print_json(dataclasses.asdict(summary) | {"notices": admission.notices})
    else:
        unfit = f" {len(summary.unfit):,} unfit and left out." if summary.unfit else ""
        ranking = f"bidzoo leaderboard --db {shlex.quote(str(args.db))}"
        print(f"{_outcome(summary)}{unfit} For the ranking: {ranking}")


def _tell(notices: list[str]) -> None:
    for notice in notices:
        print(printable(notice), file=sys.stderr)


def _read_owner(pair: str) -> tuple[str, str]:
    name, equals, owner = pair.rpartition("=")
    if not equals:
        raise InputError(f"--owner takes NAME=OWNER, not {shown(pair)}.")
    return name.strip(), owner


def _outcome(summary: Summary) -> str:
    if not summary.missing:
        return "No games were missing."
    faults = f", of which {summary.faults:,} ended by a fault" if summary.faults else ""
    return f"Played {counted(summary.played, 'game')}{faults}."
