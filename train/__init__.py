"""What learns: Stable-Baselines3 self-play, the league and exploiters."""

from bidzoo.train.runs import train
from bidzoo.train.settings import Config
from bidzoo.train.vector import vec_env

__all__ = ["Config", "train", "vec_env"]
