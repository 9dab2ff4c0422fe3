"""What learns: Stable-Baselines3 self-play, the league and exploiters."""

import importlib
from typing import TYPE_CHECKING, Any

from bidzoo.train.settings import Config

if TYPE_CHECKING:
    from bidzoo.train.comparison import compare
    from bidzoo.train.runs import train
    from bidzoo.train.saving import save_agent
    from bidzoo.train.vector import vec_env

__all__ = ["Config", "compare", "save_agent", "train", "vec_env"]

_HOMES = {"compare": "comparison", "save_agent": "saving", "train": "runs", "vec_env": "vector"}


def __getattr__(name: str) -> Any:
    """torch takes seconds to import, and a bad config should be refused before that."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
