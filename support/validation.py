"""Files that users write, as pydantic models whose errors are one plain sentence."""

from collections.abc import Mapping
from typing import Any, Self

import pydantic

from bidzoo.support.errors import InputError, shown, unknown


class Schema(pydantic.BaseModel):
    """The docstring below a field is its description. A validator refuses a value with `InputError`."""

    model_config = pydantic.ConfigDict(
        extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False, defer_build=True
    )

    @classmethod
    def validated(cls, given: Mapping[str, Any], kind: str, **context: Any) -> Self:
        """`kind` is what a field is called in a message, such as "setting"."""
        try:
            return cls.model_validate(given, context=context)
        except pydantic.ValidationError as errors:
            error = errors.errors()[0]
        name = ".".join(map(str, error["loc"]))
        if isinstance(cause := error.get("ctx", {}).get("error"), InputError):
            raise cause
        if error["type"] == "extra_forbidden":
            if len(error["loc"]) > 1:
                raise InputError(f"Unknown {kind} {shown(name)}.")
            raise unknown(kind, name, cls.model_fields)
        if error["type"] == "missing":
            raise InputError(f"The {kind} {name} is missing.")
        wanted = error["msg"].partition(" should ")[2].replace(" after validation", "")
        if not wanted or ", not " in wanted:
            raise InputError(f"The {kind} {name} is wrong: {error['msg']}.")
        raise InputError(f"The {kind} {name} must {wanted}, not {shown(error['input'])}.")
