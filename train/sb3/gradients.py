"""What an optimizer's averages show of the observations that a model was trained on.

A model that is loaded onto an environment forgets its last observations, but it keeps those averages. The
gradient of a first layer's unit is a weighted sum of the inputs, and that of its bias is the sum of the same
weights. So if some weighted sum of a game's elements is always 1, as a one-hot group's is, then the same sum
of a unit's gradients is its bias's. That holds exactly, for Adam's running mean too, and rescaling undoes it.
"""

from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.torch_layers import CombinedExtractor, FlattenExtractor

from bidzoo.support.arrays import Array

_ROUNDING = 5e-4  # float32 leaves a misfit near 1e-7, a GPU's TF32 2e-4, and rescaling 1e-3 or more
_VANISHED = 1e-20  # well before float32 loses its digits


def saw_rescaled(policy: BasePolicy, real: Array) -> bool:
    """Whether the policy's last updates cannot have come from observations like `real`."""
    averages = _first_layer(policy)
    if "exp_avg" in averages:
        gradients = averages["exp_avg"]
    elif "square_avg" in averages:  # RMSprop keeps no signs, so only an element that never varies can tell
        steady = (real == real[0]).all(axis=0)
        real, gradients = real[:, steady], np.sqrt(averages["square_avg"][:, [*steady, True]])
    else:
        return False
    size = np.linalg.norm(gradients[:, -1])
    if not _VANISHED < size < np.inf:
        return False
    # The triangle obeys the same linear laws as the observations, in far fewer rows.
    laws: Any = np.linalg.qr(np.hstack([real, np.ones((len(real), 1))]), "r")
    return _misfit(laws) < _ROUNDING / 2 and _misfit(np.vstack([laws, gradients / size])) > _ROUNDING


def never_seen(policy: BasePolicy) -> Array:
    """The indices of the elements that were 0 in all of the policy's updates."""
    averages = _first_layer(policy)
    squares = averages.get("exp_avg_sq", averages.get("square_avg"))
    if squares is None or not squares.max() > _VANISHED:
        return np.zeros(0, np.intp)
    return np.flatnonzero(~squares[:, :-1].any(axis=0))


def _misfit(rows: Array) -> float:
    """How far the last column is from every weighted sum of the others."""
    others, last = rows[:, :-1], rows[:, -1]
    return float(np.linalg.norm(others @ np.linalg.lstsq(others, last)[0] - last))


def _first_layer(policy: Any) -> dict[str, Array]:
    """The optimizer's averages by name, each units × (elements + 1), with the bias's last.

    It is empty if anything but the observation may have gone into them.
    """
    optimizer = getattr(policy, "optimizer", None)
    if (
        not type(policy).__module__.startswith(("stable_baselines3.", "sb3_contrib."))
        or policy.features_extractor_class not in (FlattenExtractor, CombinedExtractor)
        or not type(optimizer).__module__.startswith("torch.optim.")
        or any(group.get("weight_decay") for group in policy.optimizer.param_groups)
    ):
        return {}
    learned = policy.optimizer.state
    parameters = dict(getattr(policy, "lstm_actor", policy).named_parameters())
    first = next((name for name in parameters if "weight" in name and parameters[name] in learned), "")
    weights, biases = (learned.get(parameters.get(name)) for name in (first, first.replace("weight", "bias")))
    space = policy.observation_space
    parts = space.spaces if isinstance(space, spaces.Dict) else {"observation": space}
    columns = np.array(
        [key == "observation" for key, part in parts.items() for _ in range(spaces.flatdim(part))]
    )
    if not weights or not biases or parameters[first].shape[1:] != columns.shape:
        return {}
    return {
        name: np.column_stack([weights[name].cpu()[:, columns], biases[name].cpu()]).astype(np.float64)
        for name in weights.keys() & {"exp_avg", "exp_avg_sq", "square_avg"}
    }
