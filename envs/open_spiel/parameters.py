"""Options as OpenSpiel's parameters, which are numbers, flags, or text without commas."""

import contextlib
import dataclasses
import json
from collections.abc import Mapping
from typing import Any, get_type_hints

from bidzoo.envs.game import CommonOptions

USUAL = "usual"
"""The value of a text parameter that is not given."""


def parameters_of(options: CommonOptions) -> dict[str, Any]:
    """`reward` is left out, since OpenSpiel is paid at the end."""
    kinds, changed = get_type_hints(type(options)), options.changed()
    parameters = {}
    for name in (field.name for field in dataclasses.fields(options) if field.name != "reward"):
        if kinds[name] in (int, float, bool, str):
            parameters[name] = kinds[name](getattr(options, name))
        else:
            parameters[name] = _written(changed[name]) if name in changed else USUAL
    return parameters


def options_from(parameters: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _read(value) for name, value in parameters.items() if value != USUAL}


def _written(value: Any) -> str:
    return json.dumps(value, separators=(";", ":"))


def _read(value: Any) -> Any:
    """Text is JSON with semicolons for commas. A list needs no brackets, and its words no quotes."""
    if not isinstance(value, str):
        return value
    with contextlib.suppress(ValueError):
        return json.loads(value.replace(";", ","))
    return [_read(entry) for entry in value.split(";")] if ";" in value else value.strip()
