"""The arguments that `arena` and `check` share."""

import argparse
from pathlib import Path
from typing import Any

from bidzoo.cli.common import read_pairs, whole_argument
from bidzoo.envs.registry import game_type
from bidzoo.eval.arena import season

SPEC_HELP = (
    'a built-in name, a file, an entry\'s folder or zip, module:attribute, llm:MODEL or "cmd:PROGRAM ARGS"'
)


def add_season(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--season", metavar="FILE", help=f"a season file, or `{season.STANDARD}`")
    add(
        "--series",
        type=whole_argument(1, season.MAX_SERIES),
        metavar="N",
        help="each table plays N deals in a row, with memories kept",
    )
    add(
        "--limit",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="move_seconds=1, start_seconds=5, memory_mb=2048 or a time bank, game_seconds=N; repeatable",
    )
    add("--no-sandbox", action="store_true", help="run programs and modules unprotected, as you, in this run")


def season_keys(args: argparse.Namespace) -> tuple[dict[str, Any], dict[str, Any], Path]:
    """What must hold, what holds only for a new season, and the folder that the season's paths count from."""
    game = game_type(args.game).id
    tables = {"rules": read_pairs(args.rule, "--rule"), "limits": read_pairs(args.limit, "--limit")}
    given = {key: getattr(args, key, None) for key in ("deals", "seed", "series")}
    given |= {key: table or None for key, table in tables.items()}
    given["sandbox"] = False if args.no_sandbox else None
    settings = {key: value for key, value in given.items() if value is not None} | {"game": game}
    if not args.season:
        return settings, {}, Path()
    pinned, home = season.pinned_by(args.season, game)
    # A standard season stays as it was when its file began, whatever a later bidzoo makes of it.
    later = ("limits", "references") if args.season == season.STANDARD else ()
    opening = {key: pinned.pop(key) for key in later if key in pinned}
    return season.overlaid(pinned, settings), opening, home
