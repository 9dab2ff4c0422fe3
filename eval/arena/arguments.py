"""Reads the entrants that a host names: `SPEC` or `NAME=SPEC`."""

import os
from pathlib import Path
from typing import Any

from bidzoo.agents.language import Service
from bidzoo.agents.loading import built_in, load_for
from bidzoo.agents.outside.program.files import file_at
from bidzoo.agents.specs import Spec, read_spec
from bidzoo.envs import InputError
from bidzoo.eval.arena import built_ins, identify
from bidzoo.eval.arena.entrant import Entrant, read_name
from bidzoo.eval.arena.entries import RUNNERS, entry_at, read_entry
from bidzoo.eval.arena.models import model_entrant, model_for
from bidzoo.eval.arena.season import Season
from bidzoo.support.errors import shown


def split_name(argument: str, folder: Path) -> tuple[str, str]:
    """The name and the spec. Either may itself hold a `=`."""
    cuts = [at for at, sign in enumerate(argument) if sign == "=" and at]
    specs = [argument, *(argument[at + 1 :] for at in cuts)]
    plain = (
        spec
        for spec in specs
        if spec and (read_spec(spec).kind in ("program", "model") or os.path.exists(folder / spec))
    )
    spec = next(plain, specs[-1])
    name = (argument.removesuffix(spec).removesuffix("=") or spec).strip()
    if not name or not spec.strip():
        raise InputError(f"An entrant is SPEC or NAME=SPEC, not {shown(argument)}.")
    return read_name(name, "The name"), spec.strip()


def read_argument(argument: str, folder: Path, season: Season, service: Service | None = None) -> Entrant:
    """Paths count from `folder`. A mistyped name is refused, and what cannot be read comes back as unfit.

    A language model needs a `service`, which only the command line's own arguments are given.
    """
    name, text = split_name(argument, folder)
    spec = read_spec(text, built_in(season.game), folder)
    if spec.kind == "model":
        if service is None:
            raise InputError(f"{shown(text)} is a language model, which only the command line can name.")
        return model_entrant(name, model_for(text, season.game, service))
    if spec.path and (entry := entry_at(folder / text)):
        found = read_entry(entry, season.sandbox, follows_links=True)
        # What the host names is known by that name alone: many people call their file bot.py.
        return found if name == text else found.but(name=name, origin="")
    if spec.kind in ("built-in", "crowd", "unknown"):
        return built_ins.named(name, text, season.game)
    try:
        return _identified(name, spec, folder.resolve(), season.game)
    except InputError as error:
        return Entrant(name, spec=text, unfit=str(error))
    except OSError as error:
        return Entrant(name, spec=text, unfit=f"The file {error.filename} cannot be read: {error.strerror}.")


def _identified(name: str, spec: Spec, folder: Path, game: Any) -> Entrant:
    if spec.kind == "program":
        return identify.of_command(name, spec.text, folder)
    if not spec.path:
        return identify.of_module(name, spec.text, folder)
    if spec.path.suffix.lower() in RUNNERS:
        raise InputError(f"There is no file {spec.text}.")
    if spec.kind == "pickle":
        load_for(spec.path, game)  # says why not
    return identify.of_file(
        name, "onnx" if spec.kind == "onnx" else "strategy", spec.text, file_at(spec.path)
    )
