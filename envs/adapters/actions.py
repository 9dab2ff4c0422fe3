"""What happens to an action that the action space or the mask forbids."""

import contextlib
import operator
import warnings
from typing import Any

from bidzoo.envs.game import Game
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.errors import InputError


class ForfeitWarning(UserWarning):
    """A seat played a masked action and lost the game by it."""


def read_illegal(illegal: object) -> str:
    return fields.one_of(illegal, "value of illegal", ("forfeit", "raise"))


def action_id(action: Any, count: int, who: str) -> int:
    """An `int`, NumPy integer or 0-d array from the action space, as an `int`."""
    with contextlib.suppress(TypeError):
        if not isinstance(action, bool) and 0 <= (number := operator.index(action)) < count:
            return number
    raise fields.wrong(f"The action of {who}", f"an integer from 0 to {count - 1}", action)


def object_to(
    game: Game[Any], state: Array, action: int, illegal: str, where: str = "", depth: int = 0
) -> None:
    """Raise, or warn of the forfeit that follows. `depth` counts the calls between `step` and this one."""
    name = game.name_actions(state, [action])[0]
    complaint = f"Action {action} ({name}) is illegal for player_{state['seat'][0]}{where}"
    if illegal == "raise":
        raise InputError(f"{complaint}.")
    warnings.warn(f"{complaint}, who forfeits the game.", ForfeitWarning, stacklevel=3 + depth)
