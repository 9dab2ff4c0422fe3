"""The arguments and output that `arena`, `check` and `leaderboard` share."""

import argparse
import contextlib
import datetime
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from bidzoo.cli.common import progress_bar, read_pairs, whole_argument
from bidzoo.envs.registry import game_type
from bidzoo.eval.arena import season
from bidzoo.support.text import counted

SPEC_HELP = 'a built-in name, a file, an entry\'s folder or zip, module:attribute or "cmd:PROGRAM ARGS"'
FIRST_LINE_SECONDS, LINE_SECONDS = 2, 10  # of progress that goes to a pipe or a file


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


@contextlib.contextmanager
def steps_shown(doing: str, noun: str) -> Iterator[Callable[[int, int], None]]:
    """A function of the steps done and their total, which moves a bar, or off a terminal writes lines."""
    due = 0.0
    first: list[tuple[float, int]] = []  # the pace counts from the first step, which had to wait for start-up

    def show(done: int, total: int) -> None:
        nonlocal due
        bar.update(task, completed=done, total=total)
        now = time.monotonic()
        if done and not first:
            first.append((now, done))
            due = now + FIRST_LINE_SECONDS
        if bar.disable and first and first[0][1] < done < total and now >= due:
            (began, before), due = first[0], now + LINE_SECONDS
            left = datetime.timedelta(seconds=round((now - began) * (total - done) / (done - before)))
            so_far = f"{done:,} of {counted(total, noun)} ({done / total:.0%})"
            print(f"{doing}: {so_far}, about {left} left", file=sys.stderr, flush=True)

    with progress_bar() as bar:
        task = bar.add_task(doing, total=None)
        yield show
