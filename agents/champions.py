"""The trained agents that ship in the package."""

from pathlib import Path
from typing import Any

from bidzoo.agents.base import Agent
from bidzoo.agents.stamp import stamp_of
from bidzoo.envs import Game, InputError

FOLDER = Path(__file__).parent / "shipped"
LEVELS = {
    "champion": "The strongest trained agent",
    "hard": "The champion",
    "medium": "A weaker trained agent",
    "easy": "A beginner that still plays sensibly",
}


def shipped_file(level: str, game: Game[Any]) -> Path | None:
    """The file for these rules, if one ships."""
    folder: Path | None = game.part("shipped")
    if folder is None:
        return None
    path = folder / f"{game.id}_{game.players}p" / f"{'champion' if level == 'hard' else level}.onnx"
    standard = stamp_of(game) == stamp_of(type(game)(players=game.players))
    return path if standard and path.exists() else None


def load_level(level: str, game: Game[Any]) -> Agent:
    from bidzoo.agents.onnx_agent import OnnxAgent

    path = shipped_file(level, game)
    if path is None:
        rules = "".join(f" --rule {rule}" for rule in game.options.as_flags())
        raise InputError(
            f"{level!r} ships only for 3 or 4 players under the standard rules; use 'expert', "
            f"or train your own with: bidzoo train {game.name}{rules} --out DIR"
        )
    return OnnxAgent(game, level, path.read_bytes())
