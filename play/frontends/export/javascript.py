"""An agent as one ES module, joined from the shared sources and its game's, and its TypeScript types."""

import json
import re
from pathlib import Path
from typing import Any

import onnx

from bidzoo.agents.stamp import stamp_of
from bidzoo.envs import Game, positions
from bidzoo.play.frontends.export.base import GameExport
from bidzoo.play.frontends.export.packing import packed

FORMAT = 1
SOURCES = Path(__file__).parent / "js"
_IMPORT = re.compile(r'^import \{[^}]*\} from "(.+)";\n', re.MULTILINE)
_GENERATED = ("bidzoo/agent.js", "bidzoo/weights.js")


def module_text(model: onnx.ModelProto, game: Game[Any], name: str) -> str:
    """The sources share one scope once joined, and only `bot.js` keeps its exports."""
    own = _own_part(game)
    *helpers, entry = _in_import_order(SOURCES / "bot.js", own.sources, [])
    parts = [
        f"// An opponent for {game.title}, written by `bidzoo export`. It needs nothing else.\n"
        "// Call act(view, seat). The types are in the file beside this one, and the weights come last.",
        f"const AGENT = {_compact(_description(own, name))};",
        *(re.sub(r"^export ", "", _without_imports(path), flags=re.MULTILINE) for path in helpers),
        _without_imports(entry),
        "export { ViewError };",
        f"function packedGraph() {{\n  return {_compact(packed(model, name))};\n}}",
    ]
    return "\n\n".join(parts) + "\n"


def types_text(game: Game[Any]) -> str:
    paths = _own_part(game).sources / "game.d.ts", SOURCES / "bot.d.ts"
    return "\n".join(path.read_text("utf-8") for path in paths)


def _own_part(game: Game[Any]) -> GameExport:
    own: GameExport = game.require("javascript", "`bidzoo export --format js`")(game)
    return own


def _in_import_order(path: Path, own: Path, found: list[Path]) -> list[Path]:
    """Adds a source after all that it imports. "bidzoo/" is the shared folder, and "game/" the game's."""
    for target in _IMPORT.findall(path.read_text("utf-8")):
        folder, _, inside = target.partition("/")
        needed = ({"bidzoo": SOURCES, "game": own}.get(folder, path.parent / folder) / inside).resolve()
        if target not in _GENERATED and needed not in found:
            _in_import_order(needed, own, found)
    found.append(path)
    return found


def _without_imports(path: Path) -> str:
    return re.sub(r"\n{3,}", "\n\n", _IMPORT.sub("", path.read_text("utf-8"))).strip()


def _description(own: GameExport, name: str) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "agent": name,
        **stamp_of(own.game),
        "viewFormat": positions.FORMAT,
        "actionCount": own.game.action_count,
        "observationNames": own.game.observation_names,
        "components": own.components(),
        **own.module_settings(),
    }


def _compact(value: object) -> str:
    # The escape keeps a name from closing a <script> that the module is pasted into.
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
