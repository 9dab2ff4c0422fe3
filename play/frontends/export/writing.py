"""Writes an export: the agent's file, and its companion beside it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bidzoo.agents import onnx_agent
from bidzoo.agents.loading import built_in, load_for
from bidzoo.agents.onnx_agent import OnnxAgent
from bidzoo.agents.specs import files_named, read_spec
from bidzoo.envs import Game, InputError, make_game
from bidzoo.envs.registry import game_type, stored_game
from bidzoo.play.frontends.export import javascript, portable_onnx
from bidzoo.support import fields
from bidzoo.support.files import write_atomically
from bidzoo.support.outputs import check_outputs

# For each format, the endings that its file may have, and the ending of the companion that goes with each.
ENDINGS = {"js": {".mjs": ".d.mts", ".js": ".d.ts"}, "onnx": {".onnx": ".vectors.json"}}
_KINDS = {"js": ("script", "script"), "onnx": ("agent", "json")}


def export(spec: str, game: Game[Any], out: Path, file_format: str | None = None) -> list[Path]:
    """Returns the paths written. With no format, the ending of `out` decides."""
    file_format = _read_format(out, file_format)
    if file_format == "js":
        game.require("javascript", "`bidzoo export --format js`")
    beside = out.with_suffix(ENDINGS[file_format][out.suffix.lower()])
    if not _is_in_new_folder(out):
        outputs = {"--out": out, "The companion of --out": beside}
        check_outputs(
            outputs, files_named([spec]), replaces=dict(zip(outputs, _KINDS[file_format], strict=True))
        )
    agent = _network(spec, game)
    if file_format == "onnx":
        main, companion = portable_onnx.model_bytes(agent), portable_onnx.vectors_text(agent)
    elif agent.seated:
        raise InputError(f"{spec} has a state, which the module cannot keep; export it with --format onnx.")
    else:
        main = javascript.module_text(agent.model, agent.game, public_name(spec, game)).encode()
        companion = javascript.types_text(game)
    out.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(out, main)
    write_atomically(beside, companion.encode())
    return [out, beside]


def game_for(spec: str, name: str, rules: Mapping[str, Any]) -> Game[Any]:
    """The game under `rules`. For an agent file or a run folder, the others are as it was trained."""
    wanted = game_type(name)
    kind, _, path = read_spec(spec, built_in(wanted.id))
    if kind == "onnx" and path:
        stamp = onnx_agent.read_stamp(path)
        if (stamp.get("game"), stamp.get("version")) == (
            wanted.name,
            wanted.version,
        ):  # or loading refuses it
            rules = {**stored_game(stamp).options.changed(), **rules}
    return make_game(name, **rules)


def public_name(spec: str, game: Game[Any]) -> str:
    """What strangers may know an agent as: a file's name, a run's folder or an attribute, but no path."""
    if spec in built_in(game.id):
        return spec
    path = Path(spec).absolute()
    return (
        path.parent.name if path.stem == "agent" else path.name.rpartition(":")[2].removesuffix(path.suffix)
    )


def _network(spec: str, game: Game[Any]) -> OnnxAgent:
    """One that was made without history is exported without it."""
    agent = load_for(spec, game)
    if not isinstance(agent, OnnxAgent):
        raise InputError(
            f"{spec} is not a trained network, so it has no weights to export; export champion, medium, easy "
            f"or a run of `bidzoo train`, or reach it over HTTP with `bidzoo serve {game.id} {spec}`."
        )
    return agent if agent.made_for is agent.game else OnnxAgent(agent.made_for, agent.name, agent.content)


def _is_in_new_folder(out: Path) -> bool:
    """Such a folder is made once there is something to write, and holds nothing to lose."""
    folders = Path(os.path.realpath(out)).parents
    nearest = next(filter(os.path.lexists, folders))
    return nearest != folders[0] and nearest.is_dir() and os.access(nearest, os.W_OK)


def _read_format(out: Path, given: str | None) -> str:
    formats = list(ENDINGS) if given is None else [fields.one_of(given, "format", ENDINGS)]
    for file_format in formats:
        if out.suffix.lower() in ENDINGS[file_format]:
            return file_format
    endings = " or ".join(ending for file_format in formats for ending in ENDINGS[file_format])
    raise InputError(f"The file to write must end in {endings}, and {out} does not.")
