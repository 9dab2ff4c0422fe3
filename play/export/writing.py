"""Writes an export: the agent's file, and its companion beside it."""

from pathlib import Path
from typing import Any

from bidzoo.agents.loading import built_in, load_for
from bidzoo.agents.onnx_agent import OnnxAgent
from bidzoo.envs import Game, InputError
from bidzoo.play.export import javascript, portable_onnx
from bidzoo.support import fields
from bidzoo.support.files import write_atomically

# For each format, the endings that its file may have, and the ending of the companion that goes with each.
ENDINGS = {"js": {".mjs": ".d.mts", ".js": ".d.ts"}, "onnx": {".onnx": ".vectors.json"}}


def export(spec: str, game: Game[Any], out: Path, file_format: str | None = None) -> list[Path]:
    """Returns the paths written. With no format, the ending of `out` decides."""
    file_format = _read_format(out, file_format)
    agent = load_for(spec, game)
    if not isinstance(agent, OnnxAgent):
        raise InputError(
            f"{spec} is not a trained network, so it has no weights to export; export champion, medium, easy "
            f"or a run of `bidzoo train`, or reach it over HTTP with `bidzoo serve {game.name} {spec}`."
        )
    if file_format == "js":
        main = javascript.module_text(agent.network(), game, public_name(spec, game)).encode()
        companion = javascript.types_text(game)
    else:
        main, companion = portable_onnx.model_bytes(agent), portable_onnx.vectors_text(agent)
    beside = out.with_suffix(ENDINGS[file_format][out.suffix.lower()])
    out.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(out, main)
    write_atomically(beside, companion.encode())
    return [out, beside]


def public_name(spec: str, game: Game[Any]) -> str:
    """What strangers may know an agent as: a file's name, a run's folder or an attribute, but no path."""
    if spec in built_in(game.id):
        return spec
    path = Path(spec).absolute()
    return (
        path.parent.name if path.stem == "agent" else path.name.rpartition(":")[2].removesuffix(path.suffix)
    )


def _read_format(out: Path, given: str | None) -> str:
    formats = list(ENDINGS) if given is None else [fields.one_of(given, "format", ENDINGS)]
    for file_format in formats:
        if out.suffix.lower() in ENDINGS[file_format]:
            return file_format
    endings = " or ".join(ending for file_format in formats for ending in ENDINGS[file_format])
    raise InputError(f"The file to write must end in {endings}, and {out} does not.")
