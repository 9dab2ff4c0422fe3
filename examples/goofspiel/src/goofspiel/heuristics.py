"""An optional part: a rule of thumb, to measure against and for training to start from."""

from typing import ClassVar

import numpy as np

from bidzoo.agents.facts import Facts
from bidzoo.agents.heuristics.base import Heuristic, Ranges, Roster
from bidzoo.support.arrays import Array


class Matcher(Heuristic):
    """Bids the card that is nearest to the prize."""

    label = "matcher"
    parameters: ClassVar[Ranges] = {"extra": (-2, 2)}

    def choose(self, facts: Facts, masks: Array) -> Array:
        wish = facts["prize"] + facts.setting("extra")
        distance = np.abs(np.arange(1, masks.shape[1] + 1) - wish[:, None])
        nearest = np.where(masks, distance, np.inf).argmin(axis=1)
        chances: Array = np.eye(masks.shape[1], dtype=np.float32)[nearest]
        return chances


ROSTER = Roster.of([Matcher])
