"""Train an agent with masked PPO in a league, write DIR/agent.onnx, and benchmark it."""

import argparse
import json
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.table import Column, Table

from bidzoo.agents import load_for
from bidzoo.cli.common import (
    add_json,
    add_rules,
    console,
    print_json,
    progress_bar,
    read_pairs,
    seed_argument,
    whole_argument,
)
from bidzoo.cli.report import add_games, benchmark, print_benchmark
from bidzoo.cli.solvers import progress
from bidzoo.envs import GAMES, Game, InputError
from bidzoo.envs.registry import game_type, stored_game
from bidzoo.support.text import joined, printable
from bidzoo.train.league.config import MAX_STEPS, Config, as_flag, read_config
from bidzoo.train.league.settings import Settings
from bidzoo.train.runs.folder import RunFolder

if TYPE_CHECKING:
    from bidzoo.train.runs.training import Status

USUAL_MINUTES = 2
_OF_AN_EQUILIBRIUM = {
    "utility_loss": "Utility loss",
    "distance": "Distance from the known bids",
    "revenue": "Revenue",
}
_LENGTHS = {"steps", "minutes"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "game", metavar="GAME", nargs="?", help=f"{joined(list(GAMES), 'or')}; a config names its own"
    )
    add_rules(parser)
    parser.add_argument("--out", type=Path, metavar="DIR", help="the run's folder")
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--minutes", type=float, metavar="M", help=f"time to train (default {USUAL_MINUTES})")
    length.add_argument(
        "--steps",
        type=whole_argument(1, MAX_STEPS),
        metavar="N",
        help="decisions to learn from; repeats exactly",
    )
    seeds = parser.add_mutually_exclusive_group()
    seeds.add_argument("--seed", type=seed_argument, metavar="S", help="default 0")
    seeds.add_argument(
        "--seeds", type=seed_argument, nargs="+", metavar="S", help="one run a seed, in DIR/seed_S"
    )
    parser.add_argument("--ray", metavar="ADDRESS", help="train on the Ray cluster at HOST:PORT")
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help="a run's config.toml; other flags override it"
    )
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE", help="a trainer setting; repeatable"
    )
    parser.add_argument(
        "--settings", action="store_true", help="list the settings with this run's values, and do not train"
    )
    existing = parser.add_mutually_exclusive_group()
    existing.add_argument("--resume", action="store_true", help="go on with the run in DIR")
    existing.add_argument("--overwrite", action="store_true", help="replace the run in DIR")
    add_games(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    config, reports = Config.read(_describe_run(args)), {}
    if args.settings:
        (print_json if args.json else _print_settings)(config.settings.model_dump())
        return
    if not args.out:
        raise InputError("Name the run's folder with --out DIR.")
    try:
        for seed, path, status in _train(config, args):
            reports[seed] = _close_run(config, seed, RunFolder(path), status, args.games), path
            if not args.json:
                print_benchmark(config.game, reports[seed][0])
                _print_self_play(config.game, reports[seed][0])
    except KeyboardInterrupt:
        _tell("To go on from the last checkpoint, run the same command with --resume.")
        raise
    runs, paths = zip(*(reports[seed] for seed in sorted(reports)), strict=True)
    if _is_many(args):
        _compare(runs, paths, args)
    elif args.json:
        print_json(runs[0])


def _close_run(config: Config, seed: int, folder: RunFolder, status: "Status", games: int) -> dict[str, Any]:
    from bidzoo.train.runs.results import (  # here, because matplotlib is slow to import
        STILL_IMITATING,
        RunResult,
    )
    from bidzoo.train.runs.self_play import self_play

    _tell(f"Wrote {folder.agent} after {status.steps:,} decisions in {status.seconds:,.0f} s.")
    if still_imitating := RunResult.read(folder.path).still_imitating:
        _tell(f"This run {STILL_IMITATING}.")
    agent = load_for(folder.agent, config.game)
    report = benchmark(config.game, agent, [], games, seed=0)
    if not config.game.result_kind.has_winners:
        with progress("Finding its utility loss") as show:
            report |= {"utility_loss": None, "distance": None} | self_play(agent, games, on_progress=show)
    report |= {"training_seed": seed, "steps": status.steps, "training_seconds": status.seconds}
    report["still_imitating"] = still_imitating
    folder.write(folder.benchmark, json.dumps({"format": 1, **report}, indent=2).encode())
    return report


def _print_self_play(game: Game[Any], report: Mapping[str, Any]) -> None:
    if game.result_kind.has_winners:
        return
    out, stake = console(), game.result_kind.unit
    if report["utility_loss"] is None:
        out.print("\nIts exact utility loss cannot be had under these rules; `bidzoo exploit` gives a bound.")
        return
    table = Table.grid(padding=(0, 2), pad_edge=True)
    for name, meaning in _OF_AN_EQUILIBRIUM.items():
        if (amount := report[name]) is not None:
            table.add_row(meaning, f"{amount:.3f}", f"{amount / stake:.5f} of {stake:g}")
    out.print("\nAt a table of its own copies, exactly:", table)
    if report["distance"] is None:
        out.print("No formula for the equilibrium is known under these rules.")


def _compare(runs: Sequence[dict[str, Any]], paths: Sequence[Path], args: argparse.Namespace) -> None:
    from bidzoo.cli.compare import comparison, print_comparison

    compared = comparison(paths, games=args.games)
    if args.json:
        print_json({"runs": runs, "comparison": compared})
    else:
        print()
        print_comparison(compared)


def _describe_run(args: argparse.Namespace) -> dict[str, Any]:
    """The config, or that of the run to resume, with the flags laid over it."""
    source = args.config
    if args.resume and args.out and not source:
        stored = sorted(args.out.glob("seed_*/config.toml" if _is_many(args) else "config.toml"))
        if not stored and not _is_many(args):
            raise InputError(f"{args.out} holds no run to resume.")
        source = stored[0] if stored else None
    document = read_config(source) if source else {}
    if args.game:
        named = game_type(args.game)
        document.setdefault("game", named.id)
        if (stored_for := stored_game(document | {"rules": {}}).id) != named.id:
            raise InputError(f"{source} is for {stored_for}, not {named.id}.")
    for key, pairs, flag in (("rules", args.rule, "--rule"), ("settings", args.set, "--set")):
        if isinstance(document.setdefault(key, {}), Mapping):
            document[key] |= read_pairs(pairs, flag)
    if args.seed is not None:
        document["seed"] = args.seed
    if args.steps is not None or args.minutes is not None:
        document |= {"steps": args.steps, "minutes": args.minutes}
    elif _LENGTHS.isdisjoint(document):
        own = RunFolder(args.out) if args.resume and args.out and not _is_many(args) else None
        document |= own.stored_config().length if own else {"minutes": USUAL_MINUTES}
    return document


def _names_a_length(args: argparse.Namespace) -> bool:
    return bool(args.steps or args.minutes or (args.config and _LENGTHS & read_config(args.config).keys()))


def _print_settings(settings: Mapping[str, Any]) -> None:
    table = Table("Setting", Column("Value", overflow="fold", max_width=24), "Meaning", box=None)
    for name, value in settings.items():
        meaning = str(Settings.model_fields[name].description).replace("\n", " ")
        table.add_row(name, printable(as_flag(value)), meaning)
    console().print(table)


def _train(config: Config, args: argparse.Namespace) -> Iterator[tuple[int, Path, "Status"]]:
    from bidzoo.train.runs.seeds import train_seeds
    from bidzoo.train.runs.training import train  # here, because torch is slow to import

    how = {"resume": args.resume, "overwrite": args.overwrite, "command": shlex.join(["bidzoo", *args.argv])}
    if _is_many(args):
        seeds = list(dict.fromkeys(args.seeds or [config.seed]))
        how |= {"ray": args.ray, "keep_lengths": not _names_a_length(args)}
        for job, status in train_seeds(config, args.out, seeds, **how):
            yield job.config.seed, job.folder, status
        return
    with progress_bar() as bar:
        task, tenths = bar.add_task("Setting up", total=1), set()

        def show(status: "Status") -> None:
            bar.update(task, completed=status.progress, description=f"Training: {status.steps:,} decisions")
            if bar.disable and int(status.progress * 10) not in tenths:  # a log file gets lines instead
                tenths.add(int(status.progress * 10))
                _tell(f"Training: {status.progress:.0%}, {status.steps:,} decisions")

        status = train(config, args.out, on_progress=show, **how)
    yield config.seed, args.out, status


def _is_many(args: argparse.Namespace) -> bool:
    return bool(args.seeds or args.ray)


def _tell(message: str) -> None:
    print(message, file=sys.stderr)
