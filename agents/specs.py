"""The one reader of an AGENT: what kind of player a user's text names, and which files that takes."""

import os
import re
import shlex
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Literal, NamedTuple

COMMAND = "cmd:"
CROWD = "crowd"
MODEL = "llm:"
WHERE_MODELS_PLAY = "those play only where `bidzoo eval`, `check`, `arena` or `play` names them"
RUN_AGENT = "agent.onnx"
"""The agent file in a run folder."""

Kind = Literal["built-in", "crowd", "program", "model", "module", "onnx", "strategy", "pickle", "unknown"]
_BY_ENDING: dict[str, Kind] = {
    ".npz": "strategy",
    ".zip": "pickle",
    ".pkl": "pickle",
    ".pt": "pickle",
    ".pth": "pickle",
}


class Spec(NamedTuple):
    kind: Kind
    text: str
    path: Path | None = None
    """The file of the kinds "onnx", "strategy" and "pickle", which need not exist."""


def read_spec(given: str | os.PathLike[str], built_in: Collection[str] = (), folder: Path = Path()) -> Spec:
    """Opens no file and refuses nothing. Paths count from `folder`, and a `Path` is never a name."""
    text = os.fspath(given)
    path = folder / text
    if isinstance(given, str):
        if text in built_in:
            return Spec("built-in", text)
        if text.startswith(COMMAND):
            return Spec("program", text)
        if text.startswith(MODEL):
            return Spec("model", text)
        if re.fullmatch(r"\w+(\.\w+)*:\w+", text):
            return Spec("module", text)
        if not text or not os.path.exists(path):
            if re.fullmatch(rf"{CROWD}(/[\w-]+)?", text):
                return Spec("crowd", text)
            if not Path(text).suffix and os.sep not in text:
                return Spec("unknown", text)
    if os.path.isdir(path):
        return Spec("onnx", text, path / RUN_AGENT)
    return Spec(_BY_ENDING.get(path.suffix.lower(), "onnx"), text, path)


def files_named(specs: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """The paths that these agents may read, for `check_outputs`. Of a program, that is each of its words."""
    paths = []
    for spec in map(read_spec, specs):
        if spec.path:
            paths.append(spec.path)
        elif spec.kind == "module":
            paths.append(Path(*spec.text.partition(":")[0].split(".")).with_suffix(".py"))
        elif spec.kind == "program":
            try:
                paths += map(Path, shlex.split(spec.text.removeprefix(COMMAND)))
            except ValueError:  # whoever runs the command says what is wrong with it
                continue
    return paths
