"""Play entrants against each other on shared deals, and store every game. Only missing games are played."""

import argparse
import dataclasses
import shlex
import sys
from pathlib import Path
from typing import Any

from bidzoo.cli.common import add_game, add_json, print_json, progress_bar, read_pairs, whole_argument
from bidzoo.envs import GAMES, InputError
from bidzoo.eval.arena import season
from bidzoo.eval.arena.admission import admit
from bidzoo.eval.arena.running import Summary, play_missing
from bidzoo.eval.arena.store import open_store
from bidzoo.support import fields
from bidzoo.support.cluster import check_ray
from bidzoo.support.text import counted, printable
from bidzoo.support.workers import available_cores


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game(parser)
    add = parser.add_argument
    add(
        "agents",
        nargs="*",
        metavar="AGENT",
        help="SPEC or NAME=SPEC, where SPEC is a built-in name, a file, module:attribute or "
        '"cmd:PROGRAM ARGS"; those already in the file play too',
    )
    add("--db", type=Path, required=True, metavar="FILE", help="the SQLite file to make or add to")
    add("--season", metavar="FILE", help=f"a season file, or `{season.STANDARD}`")
    add(
        "--deals",
        type=whole_argument(1, season.MAX_DEALS),
        metavar="N",
        help=f"deals for each pairing (default: the season's, or {season.DEFAULT_DEALS})",
    )
    add("--seed", type=whole_argument(0, season.MAX_SEED), help="decides the deals (default: a secret one)")
    add(
        "--limit",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="move_seconds=1, start_seconds=5 or memory_mb=2048; repeatable",
    )
    add("--withdraw", action="append", default=[], metavar="NAME", help="take an entrant off the leaderboard")
    add("--workers", type=whole_argument(1, 1024), metavar="N", help="processes (default: one a core)")
    add("--ray", metavar="ADDRESS", help="play on the Ray cluster at HOST:PORT")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    if args.workers and args.ray:
        raise InputError("Give --workers or --ray, not both.")
    if args.ray is not None:
        check_ray(args.ray)
    game = fields.one_of(args.game, "game", GAMES)
    settings, home = _from_flags(args) | {"game": game}, Path()
    if args.season:
        path = season.season_path(args.season, game)
        pinned = season.read_season_file(path)
        if pinned["game"] != game:
            raise InputError(f"{path} is a season of {pinned['game']}, not {game}.")
        settings, home = season.overlaid(pinned, settings), path.parent
    for notice in admit(args.db, settings, args.agents, args.withdraw, home):
        print(printable(notice), file=sys.stderr)

    with open_store(args.db) as store, progress_bar() as bar:
        task = bar.add_task("Playing", total=None)
        summary = play_missing(
            store,
            args.workers or available_cores(),
            args.ray,
            lambda so_far: bar.update(task, completed=so_far.played, total=so_far.missing),
        )
    for name, reason in summary.absences.items():
        print(printable(f"{name} could not play, because {reason}."), file=sys.stderr)
    if args.json:
        print_json(dataclasses.asdict(summary))
    else:
        print(f"{_outcome(summary)} For the ranking: bidzoo leaderboard --db {shlex.quote(str(args.db))}")


def _from_flags(args: argparse.Namespace) -> dict[str, Any]:
    tables = {"rules": read_pairs(args.rule, "--rule"), "limits": read_pairs(args.limit, "--limit")}
    given = {"deals": args.deals, "seed": args.seed} | {key: table or None for key, table in tables.items()}
    return {key: value for key, value in given.items() if value is not None}


def _outcome(summary: Summary) -> str:
    if not summary.missing:
        return "No games were missing."
    faults = f", of which {summary.faults:,} ended by a fault" if summary.faults else ""
    return f"Played {counted(summary.played, 'game')}{faults}."
