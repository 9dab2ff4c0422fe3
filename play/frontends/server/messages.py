"""The bodies of requests and replies, as the OpenAPI page shows them."""

import functools
import operator
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

from fastapi.openapi.models import Example
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    create_model,
    field_validator,
    model_validator,
)

from bidzoo.envs import GAMES
from bidzoo.envs.engine.chance import SEED_RANGE
from bidzoo.envs.engine.records import MAX_SEATS
from bidzoo.play.frontends.short_views.base import ShortViews, views_type
from bidzoo.support import fields


class ActRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)

    game: str
    rules: dict[str, Any] | None = None
    """The game's options, where they are unusual. `players` defaults to the length of `view.players`."""
    seat: Annotated[int, Field(ge=0, lt=MAX_SEATS)]
    """Who is to act: an index into `view.players`."""
    view: dict[str, Any]
    """What that seat knows."""
    legal: list[str] | None = None
    """Narrows the choice to these actions. By default it is among all that the rules allow."""
    agent: str | None = None
    """A name from `/v1/agents`. By default, the first there that plays these rules."""
    seed: Annotated[int | None, Field(ge=0, lt=SEED_RANGE)] = None
    """Makes the draw repeatable. Use a new one for each decision."""
    explain: bool | None = False
    """Also return the agent, every probability and the view as it was completed."""
    memory: dict[str, Any] | None = None
    """For an agent that remembers: the `memory` of this seat's last reply. Leave it out to start afresh."""
    events: list[dict[str, Any]] | None = None
    """For such an agent: what has happened since that reply, as this seat may know it."""

    @model_validator(mode="before")
    @classmethod
    def _name_misspelt_fields(cls, given: object) -> object:
        return fields.mapping(given, "request", cls.model_fields)

    @field_validator("seat", "seed", mode="before")
    @classmethod
    def _accept_whole_floats(cls, given: object) -> object:
        """Godot and Lua have one type of number, and write 1 as 1.0."""
        return int(given) if isinstance(given, float) and given.is_integer() else given


class ActReply(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    action: Annotated[str, Field(examples=["bid 12.5"])]
    """Drawn by the agent's probabilities."""
    agent: str | None = None
    """With `explain`: who answered."""
    probabilities: dict[str, float] | None = None
    """With `explain`: the chance of each legal action."""
    view: dict[str, Any] | None = None
    """With `explain`: the view, with what was assumed filled in."""
    warning: str | None = None
    """With `explain`: that the agent was not trained for such rules."""
    memory: dict[str, Any] | None = None
    """From an agent that remembers: send it back, as it is, with this seat's next request."""


class Offer(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    game: str
    agent: str
    rules: list[dict[str, Any]] | None
    """Each set of rules that it plays, as it differs from the usual; null if it plays any."""


class Refusal(BaseModel):
    detail: str


def described_request(games: Sequence[str]) -> type[ActRequest]:
    """`ActRequest`, with a schema that lists these games and their views."""
    schemas = [views_type(GAMES[game]).schema for game in games] or [ShortViews.schema]
    views = functools.reduce(operator.or_, schemas)
    # The engine checks a view, with better messages than a schema gives. The schemas only describe it.
    unchecked = BeforeValidator(lambda view: view, json_schema_input_type=views)
    return create_model(
        ActRequest.__name__,
        __base__=ActRequest,
        game=(str, Field(json_schema_extra={"enum": [*games]})),
        view=(Annotated[dict[str, Any], unchecked], ActRequest.model_fields["view"]),
    )


def examples_of(games: Iterable[str]) -> dict[str, Example]:
    """Of two versions of a game that share an example, the first gives it."""
    examples: dict[str, Example] = {}
    for game in games:
        for name, example in views_type(GAMES[game]).examples.items():
            request = {"game": game, **example["value"]}
            examples.setdefault(name, Example(summary=example["summary"], value=request))
    return examples
