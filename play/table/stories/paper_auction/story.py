"""The Paper auction's scenes and review."""

from collections.abc import Sequence
from typing import Any

from bidzoo.envs import Game, Position
from bidzoo.envs.events import Event
from bidzoo.envs.paper_auction_v0.text import PaperNarrator
from bidzoo.play.table.stories.base import Json, Story
from bidzoo.play.table.stories.paper_auction import review
from bidzoo.play.table.stories.paper_auction.review import BidRound, Purchase
from bidzoo.support.text import counted


class PaperStory(PaperNarrator, Story):
    pages = "bidzoo.play.table.stories.paper_auction/static"
    screen = "bidzoo.play.terminal.paper_auction:PaperScreen"

    def __init__(self, game: Game[Any], names: Sequence[str], person: int | None) -> None:
        super().__init__(game, names, person)
        self._sales: list[Purchase] = []
        self._rounds: list[BidRound] = []  # for the prize that is up
        self._shown: Json = {}  # while the bids lie open

    @staticmethod
    def board(options: Any) -> Json:
        return {"title": "Paper auction", "prizes": options.prizes, "tokens": options.tokens}

    @staticmethod
    def own_levels(options: Any) -> dict[str, str]:
        is_solved = options.players == 2 and options.payment == "first"
        return {"adaptive": "Learns how you bid"} | ({"optimal": "Plays perfectly"} if is_solved else {})

    def on_prize(self, event: Event) -> None:
        self._rounds, self._shown = [], {}
        super().on_prize(event)

    def on_bids(self, event: Event) -> None:
        self._rounds.append(BidRound(event["bids"], self.attended, []))
        self._shown = {"bids": event["bids"], "leaders": event["leaders"], "winner": None}
        super().on_bids(event)

    def on_tie(self, event: Event) -> None:
        super().on_tie(event)
        self._shown = {}
        self.cut("turn")

    def on_sale(self, event: Event) -> None:
        self._sales.append(Purchase(event["prize"], event["seat"], self._rounds, bool(event["lot"])))
        super().on_sale(event)

    def conclude(self, winner: int | None, outcome: str, event: Event) -> None:
        self._rounds[-1].paid[:] = event["paid"]
        self._shown |= {"winner": winner, "outcome": outcome}
        super().conclude(winner, outcome, event)

    def scene(self) -> Json:
        seats = range(len(self.names))
        players = [
            player
            | {"bidding": seat in self.bidders, "won": [s.prize for s in self._sales if s.winner == seat]}
            for seat, player in enumerate(self.view["players"])
        ]
        sales = [
            {
                "prize": sale.prize,
                "winner": sale.winner,
                "by_lot": sale.by_lot,
                "bids": [sale.bids_of(seat) for seat in seats],
            }
            for sale in self._sales
        ]
        heading = self.heading() + ", rebid" * bool(self._rounds and not self._shown)
        offer = {"heading": heading, "prize": self.up["prize"], "bag": self.up["bag"]}
        return offer | {"players": players, "sales": sales} | self._shown

    def standings(self, view: Position) -> list[tuple[Any, str]]:
        held = [(player["points"], player["tokens"]) for player in view["players"]]
        return [(own, f"{counted(own[0], 'point')}, {counted(own[1], 'token')} left") for own in held]

    def sections(self) -> list[Json]:
        return [part(self, self._sales) for part in (review.overpaid, review.bidding, review.every_bid)]
