"""What the schemas of all games' views share. They describe views for the OpenAPI page, and check none."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema

from bidzoo.envs.engine.records import MAX_SEATS

Seat = Annotated[int, Field(ge=0, lt=MAX_SEATS)]
Count = Annotated[int, Field(ge=0)]
Percent = Annotated[int, Field(ge=0, le=100)]


def among(*choices: str) -> WithJsonSchema:
    return WithJsonSchema({"type": "string", "enum": list(choices)})


class ViewPart(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Answered(ViewPart):
    seat: Seat
    action: str | None = None


class CommonView(ViewPart):
    format: int = 1
    answered: list[Answered] = Field(default=[])
    """Who has already made a sealed choice in this round. It may be left out."""
