"""The Paper auction's scenes, narration and prompt."""

from collections.abc import Sequence
from typing import Any

from bidzoo.envs import Game, Position
from bidzoo.envs.events import Event
from bidzoo.play.table.stories.base import Json, Story, amount_of, choice, option
from bidzoo.play.table.stories.paper_auction import review
from bidzoo.play.table.stories.paper_auction.review import BidRound, Purchase
from bidzoo.support.text import counted, joined

_TERMS = {
    "first": "If you win, you keep {}.",
    "second": "If you win, you pay the next highest bid, and keep at least {}.",
    "all": "Win or lose, you pay it, and keep {}.",
}


class PaperStory(Story):
    pages = "bidzoo.play.table.stories.paper_auction/static"
    screen = "bidzoo.play.terminal.paper_auction:PaperScreen"
    tie_break = ("points", "tokens left")

    def __init__(self, game: Game[Any], names: Sequence[str], person: int | None) -> None:
        super().__init__(game, names, person)
        self._sales: list[Purchase] = []
        self._rounds: list[BidRound] = []  # for the prize that is up
        self._up: Event = {}
        self._bidders: Sequence[int] = range(game.players)
        self._shown: Json = {}  # while the bids lie open

    @staticmethod
    def board(options: Any) -> Json:
        return {"title": "Paper auction", "prizes": options.prizes, "tokens": options.tokens}

    @staticmethod
    def own_levels(options: Any) -> dict[str, str]:
        is_solved = options.players == 2 and options.payment == "first"
        return {"adaptive": "Learns how you bid"} | ({"optimal": "Plays perfectly"} if is_solved else {})

    def why_it_ended(self, end: Event) -> str:
        return "Every prize is sold, and the most points won."

    def on_start(self, event: Event) -> None:
        if view := event.get("view"):
            number = len(self.game.options.prizes) - len(view["bag"])
            tokens = [player["tokens"] for player in view["players"]]
            self._up = {"number": number, "prize": view["prize"], "bag": view["bag"], "tokens": tokens}
            self._bidders = view["tie"]["seats"] if "tie" in view else range(self.game.players)
            self.cut("turn")

    def on_prize(self, event: Event) -> None:
        self._up, self._rounds, self._bidders, self._shown = event, [], range(self.game.players), {}
        self.say(None, f"{self._heading()}: {counted(event['prize'], 'point')}", "turn")
        self.cut("turn")

    def on_bids(self, event: Event) -> None:
        bids = event["bids"]
        self._rounds.append(BidRound(bids, self.attended, []))
        self._shown = {"bids": bids, "leaders": event["leaders"], "winner": None}
        if self.person is not None and self.person in self._bidders and not self._up["tokens"][self.person]:
            self.say(self.person, f"{self.name(self.person)} had no tokens left, so bid 0.")
        made = ", ".join(f"{self.name(seat)} {bid}" for seat, bid in enumerate(bids) if bid is not None)
        self.say(None, f"Bids: {made}.")

    def on_tie(self, event: Event) -> None:
        self._conclude(None, f"{self.listed(event['seats'])} tied at {event['bid']}, and bid again.", event)
        self._bidders, self._shown = event["seats"], {}
        self.cut("turn")

    def on_sale(self, event: Event) -> None:
        winner = event["seat"]
        self._sales.append(Purchase(event["prize"], winner, self._rounds, bool(event["lot"])))
        told = f"{self.name(winner)} won {counted(event['prize'], 'point')}{' by lot' * bool(event['lot'])}"
        told += f", and paid {counted(event['price'], 'token')}"
        told += ", the next highest bid." if event["price"] < event["bid"] else "."
        self._conclude(winner, told, event)

    def _conclude(self, winner: int | None, outcome: str, event: Event) -> None:
        self._rounds[-1].paid[:] = paid = event["paid"]
        if losses := [
            f"{self.object_name(seat)} {own}" for seat, own in enumerate(paid) if own and seat != winner
        ]:
            outcome += f" Losing bids were paid: {joined(losses)}."
        self._shown |= {"winner": winner, "outcome": outcome}
        self.say(winner, outcome, "result")
        self.cut("verdict")

    def _heading(self) -> str:
        return f"Prize {self._up['number']} of {len(self.game.options.prizes)}"

    def scene(self) -> Json:
        seats = range(len(self.names))
        players = [
            player
            | {"bidding": seat in self._bidders, "won": [s.prize for s in self._sales if s.winner == seat]}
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
        heading = self._heading() + ", rebid" * bool(self._rounds and not self._shown)
        offer = {"heading": heading, "prize": self._up["prize"], "bag": self._up["bag"]}
        return offer | {"players": players, "sales": sales} | self._shown

    def prompt(self, view: Position, legal: list[str]) -> Json:
        tokens, terms = len(legal) - 1, _TERMS[self.game.options.payment]
        options = [
            option(action, f"Bid {bid}", terms.format(counted(tokens - bid, "token")), amount=bid)
            for action in legal
            for bid in [int(amount_of(action))]
        ]
        title = "A tie: bid again" if "tie" in view else "Your sealed bid"
        return choice("sealed", f"{title} for {counted(view['prize'], 'point')}", options)

    def standings(self, view: Position) -> list[tuple[Any, str]]:
        held = [(player["points"], player["tokens"]) for player in view["players"]]
        return [(own, f"{counted(own[0], 'point')}, {counted(own[1], 'token')} left") for own in held]

    def sections(self) -> list[Json]:
        return [part(self, self._sales) for part in (review.overpaid, review.bidding, review.every_bid)]
