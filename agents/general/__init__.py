"""Networks that play one game under any rules, with the same weights."""

from bidzoo.agents.general.architecture import Architecture
from bidzoo.agents.general.network import GeneralNetwork, OutsideRangesWarning, refit

__all__ = ["Architecture", "GeneralNetwork", "OutsideRangesWarning", "refit"]
