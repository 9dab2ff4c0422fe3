"""Short views of the Paper auction, whose engine fills every gap with a fixed value by itself."""

from collections.abc import Mapping
from typing import Any

from bidzoo.envs import InputError, Position
from bidzoo.play.frontends.short_views.base import ShortViews, stated, stated_players
from bidzoo.play.frontends.short_views.paper_auction.events import read_event
from bidzoo.play.frontends.short_views.paper_auction.schema import EXAMPLES, PaperAuctionView
from bidzoo.support.arrays import Array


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

    def check_defaults(self, completed: Position, seat: int, state: Array) -> None:
        self._check_standings(completed, seat, state)
        options, tie = self.game.options, completed.get("tie")
        if options.history and state["sold"][0] and "history" not in completed:
            raise InputError("view.history is missing, and the rule history shows the earlier sales.")
        if options.tie_history and tie:
            for name in ("first_bids", "bids") if state["rebids"][0] > 1 else ("first_bids",):
                if name not in tie:
                    raise InputError(f"tie.{name} is missing, and the rule tie_history shows those bids.")

    def _check_standings(self, completed: Position, seat: int, state: Array) -> None:
        """The whole budget and no points are right only until a seat has paid or won."""
        options = self.game.options
        players = completed.get("players", [{}] * options.players)
        if all("tokens" in player and "points" in player for player in players):
            return
        whole = self.game.write_position(state, 0)
        sold = sum(options.prizes) - whole["prize"] - sum(whole["bag"])
        unclaimed = sold - sum(player.get("points", 0) for player in players)
        bidders = completed["tie"]["seats"] if "tie" in completed else range(options.players)
        for other in (*range(seat, options.players), *range(seat)):
            player, field = players[other], f"players[{other}]"
            if "points" not in player and unclaimed:
                raise InputError(f"{field}.points is missing, and prizes worth {unclaimed} have no owner.")
            has_paid = options.payment == "all" and (sold or other not in bidders)
            if "tokens" not in player and (player.get("points") or has_paid):
                raise InputError(
                    f"{field}.tokens is missing, and the view shows that this seat has had to pay."
                )

    def read_event(self, event: object, field: str) -> dict[str, Any]:
        return read_event(self.game, event, field)
