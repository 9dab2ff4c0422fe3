"""What the loop that plays games out hands to whoever decides."""

from typing import NamedTuple

import numpy as np

from bidzoo.envs import Batch, Step
from bidzoo.envs.engine.chance import SEED_RANGE, draw, key
from bidzoo.envs.engine.jit import compiled
from bidzoo.envs.replay import Annotation
from bidzoo.support.arrays import Array

LATER = -2
"""In place of an action: this game waits, and is asked again with the next ply."""
_AGENT_DRAW = 252  # a purpose that no game uses


class Ply(NamedTuple):
    """The next decision of every game that is still going."""

    batch: Batch
    rows: Array
    """(going,): the games' places in `batch`."""
    seats: Array
    """(going,): who is asked."""
    seeds: Array
    """(going,): what each game was dealt from."""
    numbers: Array
    """(going,): how many decisions each game has had."""
    step: Step
    places: Array
    """(going,): the games' places in `step`, which may also hold some that have ended."""
    annotations: dict[int, Annotation]
    """By row. Whoever decides puts here what a move carries besides its action, such as real answers."""

    def only(self, some: Array) -> "Ply":
        """The same for some entries of `rows`."""
        rows, seats, seeds, numbers = self.rows[some], self.seats[some], self.seeds[some], self.numbers[some]
        return Ply(self.batch, rows, seats, seeds, numbers, self.step, self.places[some], self.annotations)

    def seen(self, some: Array | None = None) -> tuple[Array, Array]:
        """The observations and masks of all these games, or of some entries of `rows`."""
        if some is None and len(self.places) == len(self.step.done):
            return self.step.observation, self.step.action_mask
        places = self.places if some is None else self.places[some]
        return self.step.observation.take(places, axis=0), self.step.action_mask.take(places, axis=0)

    def uniforms(self) -> Array:
        """(going,): the number in [0, 1) with which each game draws this action from its probabilities."""
        return _uniforms(self.seeds, self.numbers)


def annotate(batch: Batch, annotations: dict[int, Annotation]) -> None:
    """Get these games ready for their next moves. No annotation changes which moves are legal."""
    for row, annotation in annotations.items():
        batch.states[row : row + 1] = annotation.applied_to(batch.game, batch.states[row : row + 1])


@compiled("the match runner")
def _uniforms(seeds: Array, numbers: Array) -> Array:
    uniforms = np.empty(len(seeds))
    for index, seed in enumerate(seeds):
        uniforms[index] = draw(seed, key(_AGENT_DRAW, numbers[index]), SEED_RANGE) / SEED_RANGE
    return uniforms
