"""The Paper auction on the OpenAPI page, for readers and for client generators."""

from typing import Annotated, Any

from pydantic import Field

from bidzoo.envs.engine.records import MAX_SEATS
from bidzoo.play.frontends.short_views.schema import CommonView, Count, Seat, ViewPart


class PaperAuctionPlayer(ViewPart):
    tokens: Count | None = None
    """By default, the whole budget. A seat that has had to pay needs it."""
    points: Count = 0
    """It may be left out if the others' points account for every prize that has left the bag."""


class Tie(ViewPart):
    seats: list[Seat]
    """Who bids again."""
    rebids: Count = 1
    """1 for the first rebid on this prize."""
    first_bids: list[Count] | None = None
    bids: list[list[Count | None]] | None = None
    """Each rebid so far, by seat. The rule `tie_history` needs these and `first_bids`."""


class Sale(ViewPart):
    prize: Count
    first_bids: list[Count]


class PaperAuctionView(CommonView):
    prize: Count
    """The prize that is up."""
    bag: list[Count] | None = None
    """The prizes still to come. By default, all the others."""
    players: Annotated[list[PaperAuctionPlayer] | None, Field(min_length=2, max_length=MAX_SEATS)] = None
    tie: Tie | None = None
    history: list[Sale] | None = None
    """The latest sales, oldest first. The rule `history` needs it once a prize is sold."""
    shown: dict[str, Any] | None = None
    """The last bids shown. No agent reads them."""


EXAMPLES: dict[str, dict[str, Any]] = {
    "paper_auction": {
        "summary": "The Paper auction, with every probability",
        "value": {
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
            "rules": {"players": 5, "tokens": 100, "prizes": [10, 20, 30]},
            "seat": 0,
            "view": {"prize": 20},
            "legal": [f"bid {tokens}" for tokens in range(0, 101, 10)],
            "agent": "expert",
        },
    },
}
