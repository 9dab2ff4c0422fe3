"""Step through a saved game, in the browser or in the terminal."""

import argparse
import sys
from pathlib import Path

from bidzoo.cli import common
from bidzoo.cli.play import add_display, open_in_browser
from bidzoo.envs.replay import Replay
from bidzoo.play import terminal
from bidzoo.play.table.app import replay_app


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a replay from play, eval or the arena")
    add_display(parser, 0)


def run(args: argparse.Namespace) -> None:
    replay = Replay.load(args.file)
    if args.terminal:
        terminal.step_through(replay, common.console(), pause=sys.stdin.isatty())
    else:
        open_in_browser(replay_app(replay, args.host), args, "The replay")
