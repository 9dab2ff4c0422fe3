"""The one check on what an agent answers, wherever the agent comes from."""

from typing import Any

import numpy as np

from bidzoo.envs.engine.jit import compiled
from bidzoo.support.arrays import Array
from bidzoo.support.errors import InputError, shown


class BadPolicyError(InputError):
    """An agent answered with something other than probabilities over its legal actions."""


def are_distributions(answer: Array, masks: Array) -> Array:
    """Whether each row of an answer of the right shape is a distribution over its legal actions."""
    return _are_distributions(np.ascontiguousarray(answer, np.float32), np.ascontiguousarray(masks, np.int8))


@compiled("the sampler")
def _are_distributions(answer: Array, masks: Array) -> Array:
    sound = np.empty(len(answer), np.bool_)
    for row in range(len(answer)):
        total, stray = 0.0, False
        for action in range(answer.shape[1]):
            chance = answer[row, action]
            total += chance
            stray |= (chance < 0) | ((chance != 0) & (masks[row, action] == 0))
        sound[row] = not stray and abs(total - 1) < 1e-3
    return sound


def checked(name: str, answer: object, masks: Array) -> Array:
    """An answer from code or a file that is not ours, once it is known to be probabilities."""
    try:
        chances = np.asarray(answer, np.float32)
    except Exception:  # a tensor that records gradients, for one, raises RuntimeError
        raise BadPolicyError(f"The agent {name} answered with something other than numbers.") from None
    if chances.shape != np.shape(masks):
        raise BadPolicyError(f"The agent {name} answered with shape {chances.shape}, not {np.shape(masks)}.")
    if not are_distributions(chances, masks).all():
        raise BadPolicyError(f"The agent {name} did not answer with probabilities over its legal actions.")
    return chances


def checked_actions(name: str, answer: Any, masks: Array) -> Array:
    """`checked`, for an agent that draws its own actions."""
    try:
        actions = np.array(answer)
    except Exception:
        actions = np.array(None)
    if actions.dtype.kind not in "iu" or actions.shape != (len(masks),):
        raise BadPolicyError(
            f"The agent {name} chose {shown(answer)}, not one action id for each observation."
        )
    wrong = ~((actions[:, None] == np.arange(np.shape(masks)[1])) & (np.asarray(masks) != 0)).any(axis=1)
    if wrong.any():
        raise BadPolicyError(f"The agent {name} chose action {actions[wrong][0]}, which is not legal.")
    return actions.astype(np.int64)
