"""What a game adds to the exports."""

from pathlib import Path
from typing import Any, ClassVar

from bidzoo.envs import Game


class GameExport:
    """A game's `javascript` part is a subclass. A game with none gets these defaults, and ONNX alone."""

    sources: ClassVar[Path]
    """The folder of `game.js` and `game.d.ts`. They import the shared sources as "bidzoo/checks.js"."""
    phase_facts: ClassVar[tuple[str, ...]] = ("phase.",)
    """How the names begin of the elements that tell one kind of decision from another."""

    def __init__(self, game: Game[Any]) -> None:
        self.game = game

    def action_names(self) -> list[str]:
        """What each id means in any position."""
        return self.game.name_actions(self.game.deal(0), list(range(self.game.action_count)))

    def components(self) -> dict[str, Any]:
        """What an encoder must know besides the rules, such as a `board`. Both exports hold it."""
        return {}

    def module_settings(self) -> dict[str, Any]:
        """Further entries of `AGENT`, for the game's own sources."""
        return {}


def export_of(game: Game[Any]) -> GameExport:
    found: GameExport = (game.part("javascript") or GameExport)(game)
    return found
