"""The arguments and output that several commands share."""

import argparse
import json
from collections.abc import Callable
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from bidzoo.envs import GAMES, Game, InputError, make_game
from bidzoo.envs.engine.chance import SEED_RANGE
from bidzoo.support import fields
from bidzoo.support.errors import shown
from bidzoo.support.text import joined


def add_game(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help=joined(GAMES, "or"))
    add_rules(parser)


def add_agent(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "agent", metavar="AGENT", help="a built-in name, a file, a run folder or module:attribute"
    )


def add_rules(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rule",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a game option, such as players=4, tokens=30,29 or events=standard:1; repeatable",
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def game_from(args: argparse.Namespace) -> Game[Any]:
    return make_game(args.game, **read_pairs(args.rule, "--rule"))


def read_pairs(pairs: list[str], flag: str) -> dict[str, Any]:
    """NAME=VALUE arguments. A value is JSON, a word, a list `a,b` or a mapping `a:1,b:2`."""
    read = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals:
            raise InputError(f"{flag} takes NAME=VALUE, not {shown(pair)}.")
        read[name.strip()] = _read_value(text.strip())
    return read


def _read_value(text: str) -> Any:
    try:
        return json.loads(text.lower() if text.lower() in ("true", "false") else text)
    except (ValueError, RecursionError):
        parts = [part.strip() for part in text.strip("()[]{}").split(",") if part.strip()]
    if parts and all(part.count(":") == 1 for part in parts):
        entries = (part.split(":") for part in parts)
        return {name.strip(" '\""): _read_value(value.strip()) for name, value in entries}
    return text.strip("'") if parts in ([], [text]) else [_read_value(part) for part in parts]


def whole_argument(low: int, high: int) -> Callable[[str], int]:
    """An argparse type for a whole number within limits. It accepts 1e6 and 1_000_000 too."""

    def read(text: str) -> int:
        try:
            return fields.whole(int(text) if text.isdecimal() else float(text), "it", low, high)
        except ValueError:
            raise argparse.ArgumentTypeError(
                f"must be a whole number from {low:,} to {high:,}, not {shown(text)}"
            ) from None

    return read


seed_argument = whole_argument(0, SEED_RANGE - 1)


def console(stderr: bool = False) -> Console:
    """Markup is off, so that names from users stay text."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def progress_bar() -> Progress:
    """On stderr, which leaves stdout to the results."""
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    errors = console(stderr=True)
    return Progress(
        *columns, TimeRemainingColumn(), console=errors, transient=True, disable=not errors.is_terminal
    )


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))
