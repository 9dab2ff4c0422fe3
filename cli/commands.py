"""Finds and runs a command: a module with a docstring, `add_arguments(parser)` and `run(args)`."""

import argparse
import importlib
import importlib.metadata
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
    return command.run(args) or 0
