"""The bodies of requests and replies, as the OpenAPI page shows them."""

from typing import Annotated, Any

from fastapi.openapi.models import Example
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from bidzoo.envs import GAMES
from bidzoo.envs.engine.chance import SEED_RANGE
from bidzoo.envs.engine.records import MAX_SEATS
from bidzoo.play.server.view_schemas import PaperAuctionView, PresidencyView
from bidzoo.support import fields

# The engine checks a view, with better messages than a schema gives. The schemas only describe it.
_DESCRIBED = BeforeValidator(lambda view: view, json_schema_input_type=PresidencyView | PaperAuctionView)


class ActRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)

    game: Annotated[str, Field(json_schema_extra={"enum": list(GAMES)})]
    rules: dict[str, Any] | None = None
    """The game's options, where they are unusual. `players` defaults to the length of `view.players`."""
    seat: Annotated[int, Field(ge=0, lt=MAX_SEATS)]
    """Who is to act: an index into `view.players`."""
    view: Annotated[dict[str, Any], _DESCRIBED]
    """What that seat knows."""
    legal: list[str] | None = None
    """Narrows the choice to these actions. By default it is among all that the rules allow."""
    agent: str | None = None
    """A name from `/v1/agents`. By default, the first there that plays these rules."""
    seed: Annotated[int | None, Field(ge=0, lt=SEED_RANGE)] = None
    """Makes the draw repeatable. Use a new one for each decision."""
    explain: bool | None = False
    """Also return the agent, every probability and the view as it was completed."""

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


class Offer(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    game: str
    agent: str
    rules: list[dict[str, Any]] | None
    """Each set of rules that it plays, as it differs from the usual; null if it plays any."""


class Refusal(BaseModel):
    detail: str


EXAMPLES: dict[str, Example] = {
    "one_auction": {
        "summary": "Presidency: one auction, and only what the caller knows",
        "value": {
            "game": "presidency",
            "seat": 1,
            "view": {
                "players": [{"states": ["NM"]}, {"states": ["UT", "WY"], "cash": 40}, {}],
                "auction": {"state": "CO", "bids": [10, None, None]},
            },
        },
    },
    "paper_auction": {
        "summary": "The Paper auction, with every probability",
        "value": {
            "game": "paper_auction",
            "seat": 1,
            "view": {
                "prize": 3,
                "bag": [1, 5],
                "players": [
                    {"tokens": 12, "points": 4},
                    {"tokens": 25, "points": 2},
                    {"tokens": 30, "points": 0},
                ],
            },
            "explain": True,
        },
    },
    "own_rules": {
        "summary": "The Paper auction under other rules, with bids in tens",
        "value": {
            "game": "paper_auction",
            "rules": {"players": 5, "tokens": 100, "prizes": [10, 20, 30]},
            "seat": 0,
            "view": {"prize": 20},
            "legal": [f"bid {tokens}" for tokens in range(0, 101, 10)],
            "agent": "expert",
        },
    },
}
