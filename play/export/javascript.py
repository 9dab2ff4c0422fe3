"""An agent as one ES module, joined from the sources in `js/`, and its TypeScript types."""

import base64
import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from bidzoo.agents.network import Network
from bidzoo.agents.stamp import stamp_of
from bidzoo.envs import Game, positions
from bidzoo.envs.presidency_v0 import Presidency
from bidzoo.envs.presidency_v0.board import STATES
from bidzoo.play import short_views
from bidzoo.support.arrays import Array

FORMAT = 1
SOURCES = Path(__file__).parent / "js"
_IMPORT = re.compile(r'^import \{[^}]*\} from "(.+)";\n', re.MULTILINE)
_GENERATED = ("agent.js", "weights.js")


def module_text(network: Network, game: Game[Any], name: str) -> str:
    """The sources share one scope once joined, and only `bot.js` keeps its exports."""
    *helpers, entry = _in_import_order(SOURCES / "bot.js", game, [])
    parts = [
        f"// An opponent for {game.title}, written by `bidzoo export`. It needs nothing else.\n"
        "// Call act(view, seat). The types are in the file beside this one, and the weights come last.",
        f"const AGENT = {_compact(_description(game, name))};",
        *(re.sub(r"^export ", "", _without_imports(path), flags=re.MULTILINE) for path in helpers),
        _without_imports(entry),
        "export { ViewError };",
        f"function packedNetwork() {{\n  return {_compact(_packed(network))};\n}}",
    ]
    return "\n\n".join(parts) + "\n"


def types_text(game: Game[Any]) -> str:
    return "\n".join((SOURCES / path).read_text("utf-8") for path in (f"{game.name}/game.d.ts", "bot.d.ts"))


def _in_import_order(path: Path, game: Game[Any], found: list[Path]) -> list[Path]:
    """Adds a source after all that it imports. `./game.js` stands for the one in the game's folder."""
    for target in _IMPORT.findall(path.read_text("utf-8")):
        needed = (SOURCES / game.name / target if target == "./game.js" else path.parent / target).resolve()
        if needed.name not in _GENERATED and needed not in found:
            _in_import_order(needed, game, found)
    found.append(path)
    return found


def _without_imports(path: Path) -> str:
    return re.sub(r"\n{3,}", "\n\n", _IMPORT.sub("", path.read_text("utf-8"))).strip()


def _description(game: Game[Any], name: str) -> dict[str, Any]:
    description = {
        "format": FORMAT,
        "agent": name,
        **stamp_of(game),
        "viewFormat": positions.FORMAT,
        "actionCount": game.action_count,
        "observationNames": game.observation_names,
    }
    if isinstance(game, Presidency):
        codes = game.options.states
        description["board"] = {
            code: {
                "name": STATES[code].name,
                "votes": STATES[code].votes,
                "neighbours": sorted(STATES[code].neighbours.intersection(codes)),
            }
            for code in codes
        }
        description["shortViews"] = {
            "maxCards": short_views.MAX_CARDS,
            "maxMoney": short_views.MAX_MONEY,
            "turnsAState": short_views.TURNS_A_STATE,
            "usualAccuracy": short_views.USUAL_ACCURACY,
        }
    return description


def _packed(network: Network) -> dict[str, Any]:
    each_input = {
        part: _base64(np.broadcast_to(getattr(network, part), network.columns.shape))
        for part in ("scale", "offset", "ceiling")
    }
    layers = [[_base64(weights), _base64(biases)] for weights, biases in network.layers]
    return {"columns": network.columns.tolist(), **each_input, "layers": layers}


def _base64(values: Array) -> str:
    return base64.b64encode(values.astype("<f4").tobytes()).decode()


def _compact(value: object) -> str:
    # The escape keeps a name from closing a <script> that the module is pasted into.
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
