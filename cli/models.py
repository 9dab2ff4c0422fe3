"""The arguments and output that the commands share for language models."""

import argparse
import contextlib
import dataclasses
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from bidzoo.agents.language import Service, Settings
from bidzoo.agents.specs import MODEL, read_spec
from bidzoo.cli.progress import steps_shown
from bidzoo.envs import Game, InputError
from bidzoo.envs.text.transcript import in_words
from bidzoo.support.text import printable


def add_models(parser: argparse.ArgumentParser, files: bool = True) -> None:
    group = parser.add_argument_group(
        "language models", f"{MODEL}MODEL is called at OPENAI_BASE_URL, with OPENAI_API_KEY"
    )
    for field in dataclasses.fields(Settings):
        meaning = field.metadata["meaning"] + f" (default: {field.default})" * (field.default is not None)
        group.add_argument(_flag(field.name), type=float, metavar="N", help=meaning)
    if files:
        group.add_argument("--questions", type=Path, metavar="FILE", help="your own trivia, as .csv or .xlsx")
        group.add_argument(
            "--replies",
            type=Path,
            metavar="FILE",
            help="keep every reply in this file, and never pay for it again",
        )


def names_a_model(specs: Iterable[str | None]) -> bool:
    return any(spec and read_spec(spec).kind == "model" for spec in specs)


def model_settings(args: argparse.Namespace, wanted: bool, *flags: str) -> dict[str, Any]:
    """Those that were given. They and the further `flags` are refused unless a model is `wanted`."""
    names = (*(field.name for field in dataclasses.fields(Settings)), *flags)
    given = {name: value for name in names if (value := getattr(args, name)) is not None}
    if given and not wanted:
        raise InputError(f"{_flag(next(iter(given)))} is for a language model, and no {MODEL}MODEL is named.")
    return {name: value for name, value in given.items() if name not in flags}


@contextlib.contextmanager
def service_for(
    args: argparse.Namespace, game: Game[Any] | type[Game[Any]], specs: Iterable[str]
) -> Iterator[Service | None]:
    """None unless one of `specs`, which must come from the command line, is a model."""
    settings = model_settings(args, wanted := names_a_model(specs), "questions", "replies")
    if not wanted:
        yield None
        return
    questions = args.questions and game.require("quiz", "--questions").read(args.questions)
    with Service(questions=questions, replies=args.replies, **settings) as service:
        service.on_notice = tell
        if questions:
            tell(questions.summary)
        yield service


def announce(service: Service, calls: float, games: str) -> None:
    rounded = int(float(f"{calls:.2g}"))
    tell(f"Expect about {rounded:,} calls to {service.host} for {games}, and more if replies cannot be read.")


@contextlib.contextmanager
def calls_shown(service: Service, calls: float, games: str) -> Iterator[None]:
    """Says what is to come, and then how far it has got."""
    announce(service, calls, games)
    with steps_shown("Calling", "call") as show:
        service.on_reply = lambda: show(done := service.calls + service.reused, max(round(calls), done + 1))
        try:
            yield
        finally:
            service.on_reply = lambda: None


def tell(sentences: str) -> None:
    print(*map(printable, sentences.splitlines()), sep="\n", file=sys.stderr, flush=True)


def counts_in_words(counts: Mapping[str, Any]) -> list[str]:
    """From `Counts.as_json`."""
    return in_words(counts) + ["--reply-tokens allows longer replies"] * bool(counts["cut_off"])


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
