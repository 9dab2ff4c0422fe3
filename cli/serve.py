"""Answer for agents over HTTP: POST /v1/act takes a view and returns an action. With no arguments, it
serves the shipped agents of every game."""

import argparse
import sys

from bidzoo.cli import common
from bidzoo.envs import GAMES, InputError
from bidzoo.play.frontends.export.writing import game_for
from bidzoo.play.frontends.server import running
from bidzoo.play.frontends.server.answering import warm_up
from bidzoo.play.frontends.server.app import create_app
from bidzoo.play.frontends.server.catalogue import Catalogue, split_entry
from bidzoo.play.frontends.server.guard import is_loopback
from bidzoo.support.text import joined
from bidzoo.support.workers import available_cores

# Workers are forked, which is safe only on Linux.
_MOST_WORKERS = 64 if sys.platform == "linux" else 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", nargs="?", help=f"serve only {joined(GAMES, 'or')}")
    parser.add_argument(
        "agents",
        metavar="AGENT",
        nargs="*",
        help="serve only these: a built-in name, a file or NAME=SPEC, under its own rules or --rule",
    )
    common.add_rules(parser)
    add_address(parser, 8000)
    parser.add_argument(
        "--workers",
        type=common.whole_argument(1, _MOST_WORKERS),
        default=min(available_cores(), 4, _MOST_WORKERS),
        metavar="N",
        help="processes that answer; more than one needs Linux (default: %(default)s)",
    )
    parser.add_argument(
        "--allow-origin",
        action="append",
        default=[],
        metavar="ORIGIN",
        help="let pages from here call the server, such as http://localhost:5173, or * for any; repeatable",
    )


def add_address(parser: argparse.ArgumentParser, default_port: int) -> None:
    parser.add_argument(
        "--host", default=running.LOOPBACK, help="the address to listen on (default: this machine only)"
    )
    parser.add_argument(
        "--port",
        type=common.whole_argument(0, 65_535),
        default=default_port,
        help="0 takes any free port (default: %(default)s)",
    )


def run(args: argparse.Namespace) -> None:
    catalogue = _catalogue(args)
    app = create_app(catalogue, args.host, args.allow_origin)
    with running.listen(args.host, args.port) as listener:
        warm_up(catalogue)
        url = running.url_of(listener)
        print(f"Answering at {url}/v1/act; try it at {url}/docs. Ctrl-C stops.", flush=True)
        if not is_loopback(args.host):
            print(f"Anyone who can reach {args.host} can call it: there is no password.", file=sys.stderr)
        running.run(app, listener, args.workers)


def _catalogue(args: argparse.Namespace) -> Catalogue:
    if args.agents:
        catalogue, rules = Catalogue(), common.read_pairs(args.rule, "--rule")
        for entry in args.agents:
            catalogue.add(entry, game_for(split_entry(entry)[1], args.game, rules))
        return catalogue
    if args.rule:
        raise InputError("--rule gives the rules of the agents that you name; a request carries its own.")
    return Catalogue.shipped([args.game] if args.game else list(GAMES))
