"""OpenSpiel's compiled search bots let go of the GIL and then call the game, which crashes any Python game.

That happens before any code of ours runs, so the refusal has to stand in front of their own methods.
"""

import functools
from collections.abc import Callable
from typing import Any

import pyspiel

from bidzoo.support.errors import InputError

_SEARCHING = ("step", "step_with_policy", "get_policy", "mcts_search")
_IN_PYTHON = {"MCTSBot": "mcts.MCTSBot", "ISMCTSBot": "ismcts.ISMCTSBot"}


def refuse_compiled_bots(our_states: type) -> None:
    """The bots go on playing all other games as before."""
    for name in _IN_PYTHON:
        bot = getattr(pyspiel, name)
        for method in vars(bot).keys() & _SEARCHING:
            setattr(bot, method, _refusing(getattr(bot, method), name, our_states))


def _refusing(search: Callable[..., Any], name: str, our_states: type) -> Callable[..., Any]:
    @functools.wraps(search)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        if any(isinstance(given, our_states) for given in (*arguments, *keywords.values())):
            raise InputError(
                f"pyspiel.{name} crashes on any game that is written in Python; "
                f"use open_spiel.python.algorithms.{_IN_PYTHON[name]}."
            )
        return search(*arguments, **keywords)

    return checked
