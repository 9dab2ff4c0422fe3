"""Measure an agent against a table of each heuristic, on shared deals with the seats rotated."""

import argparse
from pathlib import Path

from bidzoo.agents import load_for
from bidzoo.cli.common import add_agent, add_game, add_json, game_from, print_json, seed_argument
from bidzoo.cli.report import add_games, benchmark, print_benchmark
from bidzoo.eval.benchmark import first_game


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game(parser)
    add_agent(parser)
    parser.add_argument(
        "--against",
        action="append",
        default=[],
        metavar="NAME",
        help="any agent; repeatable (default: all heuristics)",
    )
    add_games(parser)
    parser.add_argument("--seed", type=seed_argument, default=0, help="decides the deals")
    parser.add_argument(
        "--replay",
        type=Path,
        metavar="FILE",
        help="save the first game against the first --against, or `expert`",
    )
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    game = game_from(args)
    agent = load_for(args.agent, game)
    if args.replay:
        opponent = load_for(args.against[0] if args.against else "expert", game)
        first_game(game, agent, opponent, args.seed).save(args.replay)
    report = benchmark(game, agent, args.against, args.games, args.seed)
    if args.json:
        print_json(report)
    else:
        print_benchmark(game, report)
