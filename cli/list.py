"""Show the games, their options and their agents."""

import argparse
import dataclasses
import json
from typing import Any

from rich.table import Table

from bidzoo.agents.loading import built_in
from bidzoo.cli.common import add_json, console, print_json
from bidzoo.envs import GAMES, make_game


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", nargs="?", help="show this game alone")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    games = [describe(name) for name in ([args.game] if args.game else GAMES)]
    if args.json:
        return print_json({"games": games})
    out = console()
    for game in games:
        out.rule(f"{game['title']}: {game['name']}, version {game['version']}", align="left")
        options = Table("--rule", "Default", "Meaning", box=None)
        options.columns[0].no_wrap = True
        for name, option in game["options"].items():
            options.add_row(name, _as_flag(option["default"]), option["meaning"])
        agents = Table("Agent", "How it plays", box=None)
        for name, meaning in game["agents"].items():
            agents.add_row(name, meaning)
        out.print(options, "", agents, "")


def describe(name: str) -> dict[str, Any]:
    game = make_game(name)
    defaults = game.options.as_json()
    options = {
        field.name: {"default": defaults[field.name], "meaning": field.metadata["meaning"]}
        for field in dataclasses.fields(game.options)
    }
    header = {"name": game.name, "version": game.version, "title": game.title}
    return header | {"options": options, "agents": built_in(name)}


def _as_flag(value: object) -> str:
    """As one would type it after `--rule NAME=`, with room to wrap."""
    if isinstance(value, dict):
        return ", ".join(f"{name}:{entry}" for name, entry in value.items())
    if isinstance(value, list):
        return ", ".join(map(_as_flag, value if len(value) <= 8 else [*value[:3], "…", value[-1]]))
    return value if isinstance(value, str) else json.dumps(value)
