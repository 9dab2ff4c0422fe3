"""Agents from users' own Python code, named as `module:attribute`."""

import importlib
import inspect
import os
import sys
from typing import Any

from bidzoo.agents.base import Agent
from bidzoo.agents.fitting import fitted
from bidzoo.agents.outside.checks import Vetted, failure
from bidzoo.envs import Game, InputError
from bidzoo.support.errors import unknown


class ImportedAgent(Vetted):
    """The attribute is an `Agent` or another object with `probabilities`, a class or function that makes one
    (from the game, if it takes an argument), or a function of `(observations, masks)`."""

    def __init__(self, game: Game[Any], spec: str) -> None:
        found = _make(_find(spec), game, spec)
        self._answer: Any = getattr(found, "probabilities", found)
        if inspect.isclass(found) or not _accepts(self._answer, ("observations", "masks")):
            raise InputError(f"{spec} is not an agent, since it has no probabilities(observations, masks).")
        if isinstance(found, Agent) and isinstance(getattr(found, "game", None), Game):
            found = fitted(found, game)
        super().__init__(found, game, spec)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.game, self.name)


def _make(found: Any, game: Game[Any], spec: str) -> Any:
    if inspect.isclass(found) or inspect.isroutine(found):
        for arguments in ((game, spec), (game,), ()) if inspect.isclass(found) else ((game,), ()):
            if _accepts(found, arguments):
                try:
                    return found(*arguments)
                except InputError:
                    raise
                except Exception as error:
                    raise failure(spec, error) from error
    return found


def _accepts(function: Any, arguments: tuple[Any, ...]) -> bool:
    try:
        inspect.signature(function).bind(*arguments)
    except (TypeError, ValueError):
        return False
    return True


def _find(spec: str) -> Any:
    module_name, _, attribute = spec.partition(":")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())  # as `python` has it, and a console script does not
    try:
        module = importlib.import_module(module_name)
    except (Exception, SystemExit) as error:  # a script may parse our arguments as its own
        raise InputError(f"The module {module_name} cannot be imported: {error!r}.") from error
    if not hasattr(module, attribute):
        raise unknown(
            f"attribute of {module_name}", attribute, [name for name in dir(module) if name[0] != "_"]
        )
    return getattr(module, attribute)
