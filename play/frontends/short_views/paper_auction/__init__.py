"""Short views of the Paper auction, whose engine fills every gap with a fixed value by itself."""

from collections.abc import Mapping
from typing import Any

from bidzoo.envs import InputError, Position
from bidzoo.play.frontends.short_views.base import ShortViews, stated, stated_players
from bidzoo.play.frontends.short_views.paper_auction.events import read_event
from bidzoo.play.frontends.short_views.paper_auction.schema import EXAMPLES, PaperAuctionView


class PaperAuctionViews(ShortViews):
    schema = PaperAuctionView
    examples = EXAMPLES

    def complete(self, view: Mapping[str, Any], seat: int) -> Position:
        if "prize" not in view:
            raise InputError("view.prize is missing: say which prize is up.")
        full: Position = {"prize": None} | stated(view, "view")  # a null prize means that the game is over
        if "players" in full:
            full["players"] = stated_players(full["players"], self.game.players)
        if "tie" in full:
            full["tie"] = stated(full["tie"], "tie")
        if isinstance(full.get("history"), list):
            full["history"] = [stated(sale, f"history[{at}]") for at, sale in enumerate(full["history"])]
        return full

    def read_event(self, event: object, field: str) -> dict[str, Any]:
        return read_event(self.game, event, field)
