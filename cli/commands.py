"""Finds and runs a command: a module with a docstring, `add_arguments(parser)` and `run(args)`."""

import argparse
import importlib
import importlib.metadata
import os
from typing import NoReturn

from bidzoo.support.errors import InputError, unknown

COMMANDS = {
    "train": "train an agent, and benchmark it",
    "eval": "measure an agent against the heuristics",
    "compare": "compare training runs over their seeds",
    "solve": "find the equilibrium of a game that has a solver",
    "exploit": "say how beatable an agent is",
    "check": "try an entrant before it is sent to an arena",
    "arena": "play entrants against each other, and store the games",
    "leaderboard": "rank the entrants of an arena",
    "export": "write an agent for a frontend, as JavaScript or ONNX",
    "serve": "answer for agents over HTTP",
    "play": "play against the agents, in the browser or the terminal",
    "replay": "step through a saved game",
    "list": "show the games, their options and their agents",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[:1].upper()}{message[1:]}; see `{self.prog} --help`.")


def run(argv: list[str]) -> int:
    if not argv or argv[0].startswith("-"):
        overview = Parser(prog="bidzoo", description="Auction games for reinforcement learning.")
        overview.add_argument("--version", action="version", version=importlib.metadata.version("bidzoo"))
        commands = overview.add_subparsers(title="commands", metavar="COMMAND")
        for name, summary in COMMANDS.items():
            commands.add_parser(name, help=summary)
        overview.parse_args(argv)
        overview.print_help()
        return 0
    if argv[0] not in COMMANDS:
        raise unknown("command", argv[0], COMMANDS)
    # Only the chosen command is imported, so none pays for another's libraries.
    command = importlib.import_module(f"bidzoo.cli.{argv[0]}")
    parser = Parser(prog=f"bidzoo {argv[0]}", description=command.__doc__)
    command.add_arguments(parser)
    args, extra = parser.parse_known_intermixed_args(argv[1:], argparse.Namespace(argv=argv))
    if extra and extra[0].startswith("--"):
        raise unknown("flag", extra[0].partition("=")[0], parser._option_string_actions)
    if extra:
        parser.error(f"unexpected argument {extra[0]!r}")
    _refuse_namesakes(args)
    return command.run(args) or 0


def _refuse_namesakes(args: argparse.Namespace) -> None:
    """A run folder may be called like a built-in agent, which would then play in its place unnoticed."""
    given = [vars(args).get(name) for name in ("agent", "level")]
    given += [word for name in ("agents", "against") for word in vars(args).get(name) or []]
    given += [word for table in vars(args).get("table") or [] for word in table]
    for name in (str(word).rpartition("=")[2] for word in given if word):
        if name.isidentifier() and os.path.isdir(name):
            from bidzoo.agents.loading import built_in  # here, because few commands get this far
            from bidzoo.agents.specs import RUN_AGENT
            from bidzoo.envs import GAMES

            games = [args.game] if vars(args).get("game") else GAMES
            if os.path.isfile(os.path.join(name, RUN_AGENT)) and any(
                name in built_in(game) for game in games
            ):
                raise InputError(
                    f"{name} is both a built-in agent and a run folder; "
                    f"write ./{name} for the folder, or rename it for the built-in one."
                )
