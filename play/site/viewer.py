"""The table's viewer as pages that play from any server, and from disk.

A page on disk may load no module and fetch nothing. So the modules travel in one plain script, as an import
map of data: URLs, and each page holds its own game.
"""

import hashlib
import json
import posixpath
import re
import urllib.parse
from typing import Any

from bidzoo.envs import Game
from bidzoo.envs.replay import Replay
from bidzoo.play.table.viewer import viewer_files, viewer_json

_START = "js/main.js"
_IMPORT = re.compile(r'(\bfrom |^import )"(\.\.?/[^"]+)"', re.MULTILINE)
_SCRIPT = """\
Object.assign(globalThis.bundled, {data});
const map = Object.assign(document.createElement("script"), {{ type: "importmap", text: {imports} }});
document.head.append(map);
import({start});
"""


class Viewer:
    def __init__(self, game: Game[Any]) -> None:
        found = viewer_files(game)
        modules = {
            path: _as_url(path, found.pop(path).decode()) for path in list(found) if path.endswith(".js")
        }
        data = {path: json.loads(found.pop(path)) for path in list(found) if path.endswith(".json")}
        imports = json.dumps(json.dumps({"imports": modules}))
        self._page = found.pop("index.html").decode()
        self.files = found
        """By path, with each page that has been added."""
        self._script = self._add(
            "viewer", ".js", _SCRIPT.format(data=json.dumps(data), imports=imports, start=json.dumps(_START))
        )

    def add_page(self, stem: str, replay: Replay, back: str) -> str:
        """Returns its path. `back` is the address of a link."""
        setup = viewer_json(replay, back).decode().replace("<", r"\u003c")
        scripts = f'<script>globalThis.bundled = {{"api/setup": {setup}}};</script>'
        scripts += f'<script defer src="{self._script}"></script>'
        return self._add(
            stem, ".html", self._page.replace(f'<script type="module" src="{_START}"></script>', scripts)
        )

    def _add(self, stem: str, ending: str, text: str) -> str:
        """Its name changes with its content, so that no browser shows an earlier one from its cache."""
        path = f"{stem}-{hashlib.sha256(text.encode()).hexdigest()[:10]}{ending}"
        self.files[path] = text.encode()
        return path


def _as_url(path: str, source: str) -> str:
    """A data: URL has no folder, so its imports are given the names of the import map."""

    def mapped(found: re.Match[str]) -> str:
        return f'{found[1]}"{posixpath.normpath(posixpath.join(posixpath.dirname(path), found[2]))}"'

    return "data:text/javascript;charset=utf-8," + urllib.parse.quote(
        _IMPORT.sub(mapped, source), safe=" /=:;,(){}[]<>"
    )
