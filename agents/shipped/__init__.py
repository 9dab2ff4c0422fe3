"""The trained agents that ship in the package."""

from pathlib import Path
from typing import Any

from bidzoo.agents.base import Agent
from bidzoo.agents.stamp import check_stamp, stamp_of
from bidzoo.envs import Game, InputError

FOLDER = Path(__file__).parent
LEVELS = {
    "champion": "The strongest trained agent",
    "hard": "The champion",
    "medium": "A weaker trained agent",
    "easy": "A beginner that still plays sensibly",
}


def shipped_file(level: str, game: Game[Any]) -> Path | None:
    """A specialist in these very rules if one ships, or else the game's general network."""
    folder: Path | None = game.part("shipped")
    if folder is None:
        return None
    homes = [f"{game.id}_{game.players}p", game.id] if _is_standard(game) else [game.id]
    paths = (folder / home / f"{'champion' if level == 'hard' else level}.onnx" for home in homes)
    return next((path for path in paths if path.exists()), None)


def load_level(level: str, game: Game[Any]) -> Agent:
    from bidzoo.agents.onnx_agent import OnnxAgent

    path = shipped_file(level, game)
    if path is None:
        rules = "".join(f" --rule {rule}" for rule in game.options.as_flags())
        raise InputError(
            f"No {level!r} ships for these rules; use 'expert', "
            f"or train your own with: bidzoo train {game.id}{rules} --out DIR"
        )
    return OnnxAgent(game, level, path.read_bytes())


def _is_standard(game: Game[Any]) -> bool:
    """Options that change only the reward, or only add to the observation, leave a game standard."""
    try:
        check_stamp(stamp_of(type(game)(players=game.players)), game, "A specialist")
    except InputError:
        return False
    return True
