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
    """A specialist in these very rules if one ships, or else a general network.

    An option's value can have levels of its own: `payment="all"` has the folders `paper_auction_all*`.
    """
    folder: Path | None = game.part("shipped")
    if folder is None:
        return None
    variant = {
        option: value
        for option, value in game.options.changed().items()
        if isinstance(value, str) and (folder / f"{game.id}_{value}").is_dir()
    }
    general = "_".join([game.id, *variant.values()])
    homes = [f"{general}_{game.players}p", general] if _is_standard(game, variant) else [general]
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


def _is_standard(game: Game[Any], variant: dict[str, str]) -> bool:
    """Options that change only the reward, or only add to the observation, leave a game standard."""
    try:
        check_stamp(stamp_of(type(game)(players=game.players, **variant)), game, "A specialist")
    except InputError:
        return False
    return True
