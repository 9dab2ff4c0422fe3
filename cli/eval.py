"""Measure an agent against a table of each heuristic, on shared deals with the seats rotated."""

import argparse
import contextlib
from pathlib import Path

from bidzoo.agents import load_for
from bidzoo.agents.seating import MAX_SERIES
from bidzoo.agents.specs import CROWD, files_named
from bidzoo.cli.common import add_game, add_json, game_from, print_json, seed_argument, whole_argument
from bidzoo.cli.report import USUAL_GAMES, add_games, benchmark, load_opponents, print_benchmark
from bidzoo.eval.benchmark import first_game
from bidzoo.eval.record import recording
from bidzoo.support.outputs import check_outputs

CROWD_GAMES = 600  # its members are dozens


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game(parser)
    parser.add_argument(
        "agent",
        metavar="AGENT",
        help="a built-in name, a file, a run folder, module:attribute, or a program as 'cmd:COMMAND'",
    )
    parser.add_argument(
        "--against",
        action="append",
        default=[],
        metavar="NAME",
        help="any agent, or `crowd` for each of the game's crowd; repeatable (default: all heuristics)",
    )
    add_games(parser, f", or {CROWD_GAMES} with the crowd")
    parser.set_defaults(games=None)
    parser.add_argument(
        "--series",
        type=whole_argument(1, MAX_SERIES),
        metavar="N",
        help="play in series of N games, through which seats and memories are kept",
    )
    parser.add_argument("--seed", type=seed_argument, default=0, help="decides the deals")
    parser.add_argument(
        "--replay",
        type=Path,
        metavar="FILE",
        help="save the first game against the first --against, or `expert`",
    )
    parser.add_argument("--record", type=Path, metavar="FILE", help="save every decision, as NumPy's .npz")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    game = game_from(args)
    check_outputs(
        {"--replay": args.replay, "--record": args.record},
        inputs=files_named([args.agent, *args.against]),
        replaces={"--replay": "replay", "--record": "record"},
    )
    agent = load_for(args.agent, game, programs=True)
    if args.replay:
        opponent, *_ = load_opponents(game, args.against or ["expert"]).values()
        first_game(game, agent, opponent, args.seed).save(args.replay)
    games = args.games or (CROWD_GAMES if CROWD in args.against else USUAL_GAMES)
    with recording(args.record, game) if args.record else contextlib.nullcontext() as recorder:
        report = benchmark(game, agent, args.against, games, args.seed, args.series, recorder)
    if args.json:
        print_json(report)
    else:
        print_benchmark(game, report)
