"""Play against the agents, at a table in the browser or in the terminal."""

import argparse
import contextlib
import functools
import itertools
import os
import sys
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path

from fastapi import FastAPI

from bidzoo.agents.language import Service
from bidzoo.agents.language.estimate import calls_a_seat
from bidzoo.agents.language.journal import NOWHERE
from bidzoo.agents.specs import files_named
from bidzoo.cli import common
from bidzoo.cli.models import add_models, announce, model_settings, names_a_model, tell
from bidzoo.cli.serve import add_address
from bidzoo.envs import GAMES, InputError
from bidzoo.envs.engine.chance import MAX_SEED
from bidzoo.envs.presidency_v0.questions import (
    Question,
    named_subjects,
    read_questions,
    shipped_questions,
    subjects_of,
)
from bidzoo.envs.replay import Replay
from bidzoo.play import terminal
from bidzoo.play.frontends.server import running
from bidzoo.play.frontends.server.guard import is_loopback
from bidzoo.play.table import House, Table
from bidzoo.play.table.app import table_app
from bidzoo.play.table.house import ANSWER_SECONDS
from bidzoo.play.table.table import table_type
from bidzoo.support.files import is_stream
from bidzoo.support.outputs import check_outputs
from bidzoo.support.text import joined


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_game(parser)
    parser.add_argument(
        "--level",
        metavar="AGENT",
        help="easy, medium (the default), hard, or any other agent, such as llm:MODEL",
    )
    parser.add_argument("--questions", type=Path, metavar="FILE", help="your own trivia, as .csv or .xlsx")
    parser.add_argument(
        "--subjects", nargs="+", metavar="NAME", help="ask only the questions of these subjects"
    )
    parser.add_argument(
        "--seconds",
        type=common.whole_argument(1, 3_600),
        default=ANSWER_SECONDS,
        help="the time for an answer (default: %(default)s)",
    )
    parser.add_argument("--late", action="store_true", help="join a long game for its home stretch")
    parser.add_argument("--seed", type=common.whole_argument(0, MAX_SEED), help="deal this game")
    parser.add_argument(
        "--save",
        type=Path,
        metavar="FILE",
        help="save each game's replay; a name that is taken gets a number",
    )
    add_display(parser, 8270)
    add_models(parser, files=False)


def add_display(parser: argparse.ArgumentParser, default_port: int) -> None:
    parser.add_argument("--terminal", action="store_true", help="use the terminal, not the browser")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    add_address(parser, default_port)


def run(args: argparse.Namespace) -> None:
    game = common.game_from(args)
    for flag in ("questions", "subjects", "late"):
        if getattr(args, flag) and flag not in table_type(game).flags:
            takers = [name for name, other in GAMES.items() if flag in table_type(other).flags]
            raise InputError(f"--{flag} is for {joined(takers)} alone.")
    check_outputs(
        {"--save": args.save},
        [args.questions, *files_named([args.level] if args.level else [])],
        replaces="replay",
    )
    read = args.questions and read_questions(args.questions)
    questions = _of_subjects(read or shipped_questions(), args.subjects) if args.subjects else read
    keep = args.save and functools.partial(_save, args.save)
    settings = model_settings(args, wanted := names_a_model([args.level]))
    with Service(replies=NOWHERE, **settings) if wanted else contextlib.nullcontext() as service:
        house = House(
            game,
            args.level,
            questions=questions,
            seconds=args.seconds,
            seed=args.seed,
            keep=keep,
            service=service,
        )
        if read:
            print(read.summary, flush=True)
        if service:
            service.on_notice = tell
            announce(service, calls_a_seat(game) * (game.players - 1), "each game")
        _open(house, args)


def _open(house: House, args: argparse.Namespace) -> None:
    if house.choosable_subjects:
        print("Each game takes three subjects. --subjects chooses them, and so does the lobby.", flush=True)
    if args.terminal:
        _play_in_terminal(house, args.late)
    else:
        house.warm_up()
        open_in_browser(table_app(house, args.host, args.late), args, "The table")


def _of_subjects(questions: Sequence[Question], names: list[str]) -> list[Question]:
    """Commas part names too, unless a subject has them."""
    known = set(map(str.casefold, subjects_of(questions)))
    parted = [
        part for name in names for part in ([name] if name.casefold() in known else name.split(",")) if part
    ]
    chosen = named_subjects(questions, parted or names)
    return [question for question in questions if question.subject in chosen]


def _play_in_terminal(house: House, late: bool) -> None:
    console, table = common.console(), None
    while table is None or (table.over and terminal.wants_another(table, console)):
        table = Table(house, house.level, late, after=table)
        try:
            terminal.play(table, console)
        finally:
            if house.keep and not table.over:
                house.keep(table.replay())


def open_in_browser(app: FastAPI, args: argparse.Namespace, what: str) -> None:
    with running.listen(args.host, args.port) as listener:
        url = running.url_of(listener)
        print(f"{what} is at {url}; Ctrl-C stops.", flush=True)
        if not is_loopback(args.host):
            print(f"Anyone who can reach {args.host} can open it: there is no password.", file=sys.stderr)
        # With no display, `webbrowser` would start a text browser in this terminal.
        has_display = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & set(os.environ)
        if has_display and not args.no_browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        running.run(app, listener)


def _save(path: Path, replay: Replay) -> None:
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    free = next(name for name in itertools.chain([path], numbered) if is_stream(name) or not name.exists())
    try:
        replay.save(free)
        print(f"Saved the replay as {free}.", file=sys.stderr)
    except InputError as error:  # the game's review still shows
        print(error, file=sys.stderr)
