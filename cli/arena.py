"""Play entrants against each other on shared deals, and store every game. Only missing games are played."""

import argparse
import contextlib
import dataclasses
import shlex
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from bidzoo.agents.language import Service
from bidzoo.agents.specs import files_named
from bidzoo.cli.common import add_game, add_json, print_json, whole_argument
from bidzoo.cli.models import add_models, calls_shown, names_a_model, service_for
from bidzoo.cli.progress import steps_shown
from bidzoo.cli.seasons import SPEC_HELP, add_season, season_keys
from bidzoo.envs import InputError
from bidzoo.envs.registry import game_type
from bidzoo.eval.arena import season
from bidzoo.eval.arena.admission import Request, admit
from bidzoo.eval.arena.arguments import split_name
from bidzoo.eval.arena.loaded import loaded
from bidzoo.eval.arena.models import model_for
from bidzoo.eval.arena.running import Summary, play_missing
from bidzoo.eval.arena.store import open_store
from bidzoo.support.cluster import check_ray
from bidzoo.support.errors import shown
from bidzoo.support.outputs import check_outputs
from bidzoo.support.text import counted, printable
from bidzoo.support.workers import Workers, available_cores


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game(parser)
    add = parser.add_argument
    add(
        "agents",
        nargs="*",
        metavar="AGENT",
        help=f"SPEC or NAME=SPEC, where SPEC is {SPEC_HELP}; those already in the file play too",
    )
    add("--db", type=Path, required=True, metavar="FILE", help="the SQLite file to make or add to")
    add(
        "--entries",
        type=Path,
        metavar="DIR",
        help="a folder in which each file, zip or sub-folder is an entry",
    )
    add_season(parser)
    add(
        "--deals",
        type=whole_argument(1, season.MAX_DEALS),
        metavar="N",
        help=f"deals for each pairing (default: the season's, or {season.DEFAULT_DEALS})",
    )
    add("--seed", type=whole_argument(0, season.MAX_SEED), help="decides the deals (default: a secret one)")
    add(
        "--owner",
        action="append",
        default=[],
        metavar="NAME=OWNER",
        help="one owner's entrants never meet; repeatable",
    )
    add(
        "--withdraw",
        action="append",
        default=[],
        metavar="NAME",
        help="keep an entrant off the leaderboard until it is named as an AGENT; repeatable",
    )
    add("--no-trial", action="store_true", help="admit whatever loads, without the games of `bidzoo check`")
    add("--workers", type=whole_argument(1, 1024), metavar="N", help="processes (default: one a core)")
    add("--ray", metavar="ADDRESS", help="play on the Ray cluster at HOST:PORT")
    add_json(parser)
    add_models(parser)


def run(args: argparse.Namespace) -> None:
    if args.workers and args.ray:
        raise InputError("Give --workers or --ray, not both.")
    if args.ray is not None:
        check_ray(args.ray)
    settings, opening, home = season_keys(args)
    references = (settings | opening).get("references", [])
    specs = [split_name(each, Path())[1] for each in args.agents]
    inputs = [
        args.season,
        args.questions,
        *files_named([*specs, *(home / split_name(each, home)[1] for each in references)]),
    ]
    check_outputs({"--db": args.db, "--replies": args.replies}, inputs, replaces="arena")
    if names_a_model(specs) and not args.deals:
        raise InputError(
            "A language model's games cost calls, so say how many deals to play, as in --deals 10."
        )
    owners = dict(map(_read_owner, args.owner))
    with (
        service_for(args, game_type(args.game), specs) as service,
        Workers(1 if args.ray else args.workers or available_cores()) as workers,
        contextlib.closing(loaded()),
    ):
        request = Request(
            settings,
            opening,
            home,
            arguments=args.agents,
            entries=args.entries,
            withdrawn=args.withdraw,
            owners=owners,
            trials=not args.no_trial,
            service=service,
        )
        with steps_shown("Trying", "entrant") as show:
            admission = admit(args.db, request, workers, show if args.entries else None)
        _tell(admission.notices)
        game, sound = admission.season.game, admission.tried if request.trials else None
        models = [model_for(spec, game, service) for spec in specs if service and names_a_model([spec])]
        with open_store(args.db) as store, _progress(service) as watch:
            summary = play_missing(store, admission.season, workers, args.ray, watch, sound, models)
    _tell([f"{name} could not play, because {reason}." for name, reason in summary.absences.items()])
    retry = "To try it again, name it as an AGENT."
    _tell([f"{name} is unfit, and is left out. {reason} {retry}" for name, reason in summary.unfit.items()])
    summary.unfit |= admission.unfit
    if args.json:
        print_json(dataclasses.asdict(summary) | {"notices": admission.notices})
    else:
        unfit = f" {len(summary.unfit):,} unfit and left out." if summary.unfit else ""
        ranking = f"bidzoo leaderboard --db {shlex.quote(str(args.db))}"
        print(f"{_outcome(summary)}{unfit} For the ranking: {ranking}")


@contextlib.contextmanager
def _progress(service: Service | None) -> Iterator[Callable[[Summary], None]]:
    """In calls if there will be any, since they take all the time, and otherwise in games."""
    shows: list[Callable[[int, int], None]] = []

    def watch(part: Summary) -> None:
        if not shows and service and part.expected_calls:
            stack.enter_context(calls_shown(service, part.expected_calls, "the missing games"))
            shows.append(lambda *_: None)
        elif not shows:
            shows.append(stack.enter_context(steps_shown("Playing", "game")))
        shows[0](part.played, part.missing)

    with contextlib.ExitStack() as stack:
        yield watch


def _tell(notices: list[str]) -> None:
    for notice in notices:
        print(printable(notice), file=sys.stderr)


def _read_owner(pair: str) -> tuple[str, str]:
    name, equals, owner = pair.rpartition("=")
    if not equals:
        raise InputError(f"--owner takes NAME=OWNER, not {shown(pair)}.")
    return name.strip(), owner


def _outcome(summary: Summary) -> str:
    if not summary.missing:
        return "No games were missing."
    faults = f", of which {summary.faults:,} ended by a fault" if summary.faults else ""
    return f"Played {counted(summary.played, 'game')}{faults}."
