"""How language models are called. It does without pydantic, whose import would slow every `bidzoo eval`."""

import dataclasses
from typing import Any

from bidzoo.support import fields


def _setting(default: float | None, low: float, high: float, meaning: str) -> Any:
    return dataclasses.field(default=default, metadata={"range": (low, high), "meaning": meaning})


@dataclasses.dataclass(frozen=True)
class Settings:
    temperature: float | None = _setting(None, 0, 2, "for sampling; by default the service's own")
    reply_tokens: int = _setting(2048, 1, 10**6, "the longest reply, with its reasoning")
    calls_at_once: int = _setting(8, 1, 512, "how many calls may be under way together")
    call_seconds: float = _setting(300, 0.01, 86_400, "how long to wait for a reply before calling again")
    retry_seconds: float = _setting(
        60, 0, 86_400, "how long the service may keep failing before the run stops"
    )

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value, (low, high) = getattr(self, field.name), field.metadata["range"]
            if field.type is int:
                value = fields.whole(value, field.name, low, high)
            elif value is not field.default:
                value = fields.number(value, field.name, low, high)
            object.__setattr__(self, field.name, value)
