"""What learns: Stable-Baselines3 self-play, the league and exploiters."""

import importlib
from typing import TYPE_CHECKING, Any

from bidzoo.train.league.config import Config

if TYPE_CHECKING:
    from bidzoo.train.runs.comparison import compare
    from bidzoo.train.runs.training import train
    from bidzoo.train.sb3.saving import save_agent
    from bidzoo.train.sb3.vector import vec_env

__all__ = ["Config", "compare", "save_agent", "train", "vec_env"]

_HOMES = {
    "compare": "runs.comparison",
    "save_agent": "sb3.saving",
    "train": "runs.training",
    "vec_env": "sb3.vector",
}


def __getattr__(name: str) -> Any:
    """torch takes seconds to import, and a bad config should be refused before that."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
