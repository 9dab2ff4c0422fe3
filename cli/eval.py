"""Measure an agent against a table of each heuristic, on shared deals with the seats rotated."""

import argparse
import contextlib
from pathlib import Path
from typing import Any

from bidzoo.agents import load_for
from bidzoo.agents.language import Service
from bidzoo.agents.seating import MAX_SERIES
from bidzoo.agents.specs import CROWD, files_named
from bidzoo.cli.common import add_game, add_json, game_from, print_json, seed_argument, whole_argument
from bidzoo.cli.models import add_models, names_a_model, service_for
from bidzoo.cli.report import USUAL_GAMES, add_games, benchmark, load_tables, print_benchmark
from bidzoo.envs import Game, InputError
from bidzoo.eval.benchmark import first_game, graded_opponents
from bidzoo.eval.bid_chart import chart_for
from bidzoo.eval.record import recording
from bidzoo.support.outputs import check_outputs
from bidzoo.support.pictures import picture_format, save_picture
from bidzoo.support.text import counted

CROWD_GAMES = 600  # its members are dozens


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game(parser)
    parser.add_argument(
        "agent",
        metavar="AGENT",
        help="a built-in name, a file, a run folder, module:attribute, llm:MODEL or 'cmd:PROGRAM ARGS'",
    )
    parser.add_argument(
        "--against",
        action="append",
        default=[],
        metavar="NAME",
        help="any agent, `itself`, or `crowd` for each of its members; repeatable (default: all heuristics, "
        "or for a language model the graded levels)",
    )
    parser.add_argument(
        "--table",
        action="append",
        default=[],
        nargs="+",
        metavar="NAME",
        help="one mixed table of these rivals, in every order; repeatable",
    )
    add_games(parser, f", or {CROWD_GAMES} with the crowd; none for a language model")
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
        help="save the first game against the first --against or --table, or `expert`",
    )
    parser.add_argument("--record", type=Path, metavar="FILE", help="save every decision, as NumPy's .npz")
    parser.add_argument("--picture", type=Path, metavar="FILE", help="draw how it bids, as PNG, SVG or PDF")
    add_json(parser)
    add_models(parser)


def run(args: argparse.Namespace) -> None:
    seats = [f"players={len(args.table[0]) + 1}"] if args.table else []
    args.rule = [*seats, *args.rule]
    game = game_from(args)
    for names in args.table:
        if len(names) != game.players - 1:
            raise InputError(
                f"{game.players} players need {counted(game.players - 1, 'rival')} in each --table, "
                f"not {len(names)}."
            )
    specs = [args.agent, *args.against, *(name for names in args.table for name in names)]
    outputs = {"--replay": args.replay, "--record": args.record, "--picture": args.picture}
    check_outputs(
        outputs | {"--replies": args.replies},
        inputs=[args.questions, *files_named(specs)],
        replaces={"--replay": "replay", "--record": "record", "--picture": "picture", "--replies": "arena"},
    )
    if names_a_model(specs) and not args.games:
        raise InputError("A language model's games cost calls, so say how many to play, as in --games 30.")
    with service_for(args, game, specs) as service:
        _report(args, game, service)


def _report(args: argparse.Namespace, game: Game[Any], service: Service | None) -> None:
    chart = chart_for(game) if args.picture and picture_format(args.picture) else None
    agent = load_for(args.agent, game, programs=True, service=service)
    games = args.games or (CROWD_GAMES if CROWD in args.against else USUAL_GAMES)
    with recording(args.record, game) if args.record else contextlib.nullcontext() as recorder:
        observers = [each for each in (recorder, chart) if each]
        report = benchmark(
            *(game, agent, args.against, games, args.seed, args.series),
            mixed=args.table,
            observers=observers,
            service=service,
        )
    if args.replay:  # afterwards, when a model's replies to this game are at hand
        usual = graded_opponents(game)[-1] if service else "expert"
        rivals, *_ = load_tables(
            game, agent, args.against or [usual] * (not args.table), args.table, service
        ).values()
        first_game(game, agent, rivals, args.seed).save(args.replay)
    if chart:
        save_picture(chart.draw(), args.picture)
    if args.json:
        print_json(report)
    else:
        print_benchmark(game, report)
