"""Keeps released names working. `moved.toml` is the one table of old module paths and what they held."""

import functools
import importlib
import importlib.abc
import importlib.machinery
import importlib.util
import pkgutil
import sys
import tomllib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

_ROOT = "bidzoo."
_TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
MODULES: dict[str, str] = _TABLE["modules"]
NAMES: dict[str, str] = _TABLE["names"]
_LOST_A_NAME = {_ROOT + old.partition(":")[0] for old in NAMES}

Class = TypeVar("Class", bound=type)
Function = TypeVar("Function", bound=Callable[..., Any])


def present_path(module: str) -> str:
    """Where a module is now. For one that never moved, that is its own path."""
    package, inside = module.removeprefix(_ROOT), ""
    while package and package not in MODULES:
        package, _, last = package.rpartition(".")
        inside = f".{last}{inside}"
    return _ROOT + MODULES[package] + inside if package else module


def old_attribute(module: str, name: str) -> Any:
    old = module.removeprefix(_ROOT)
    new = NAMES.get(f"{old}:{name}") or MODULES.get(f"{old}.{name}")
    if new is None:
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    path, _, word = new.rstrip(")").partition("(")
    found = pkgutil.resolve_name(_ROOT + path)
    return found(word) if word else found


class _Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """An old path gives the very module at the new one, so classes and patches are shared."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if not name.startswith(_ROOT):
            return None
        if present_path(name) != name:
            return importlib.machinery.ModuleSpec(name, self) if self._exists(present_path(name)) else None
        if name in _LOST_A_NAME:
            others = (finder.find_spec(name, path) for finder in sys.meta_path if finder is not self)
            if (spec := next(filter(None, others), None)) and spec.origin:
                spec.loader = _WithOldNames(name, spec.origin)
                return spec
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(present_path(module.__name__))

    @staticmethod
    def _exists(name: str) -> bool:
        return importlib.util.find_spec(name) is not None


class _WithOldNames(importlib.machinery.SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        _add_old_names(module)
        super().exec_module(module)


def _add_old_names(module: ModuleType) -> None:
    vars(module).setdefault("__getattr__", functools.partial(old_attribute, module.__name__))


def install() -> None:
    sys.meta_path.insert(0, _Finder())
    for name in _LOST_A_NAME & sys.modules.keys():  # the packages whose import has led here
        _add_old_names(sys.modules[name])


def renamed(given: Mapping[str, Any], old_names: Mapping[str, str]) -> dict[str, Any]:
    """`given`, under its keys' present names. Of two names for one thing, the later stands."""
    return {old_names.get(name, name): value for name, value in given.items()}


def old_keywords(old_names: Mapping[str, str]) -> Callable[[Function], Function]:
    """Let a function take its arguments' old names."""

    def decorate(function: Any) -> Any:
        @functools.wraps(function)
        def call(*values: Any, **named: Any) -> Any:
            return function(*values, **renamed(named, old_names))

        return call

    return decorate


def answers_to(old_names: Mapping[str, str]) -> Callable[[Class], Class]:
    """Let a class take its fields' old names, as keywords and as attributes."""

    def alias(new: str) -> property:
        return property(lambda self: getattr(self, new), lambda self, value: setattr(self, new, value))

    def decorate(cls: Any) -> Any:
        maker = "__new__" if issubclass(cls, tuple) else "__init__"
        setattr(cls, maker, old_keywords(old_names)(getattr(cls, maker)))
        for old, new in old_names.items():
            setattr(cls, old, alias(new))
        return cls

    return decorate
