"""The Paper auction in words."""

from collections.abc import Sequence
from typing import Any

from bidzoo.envs.game import Event, Game, Position
from bidzoo.envs.text.choices import amount_of, choice, option
from bidzoo.envs.text.narrator import Json, Narrator, Rules
from bidzoo.support.text import counted, joined

_PAYMENTS = {
    "first": "pays their bid and takes the prize. Nobody else pays.",
    "second": "takes the prize, and pays the next highest bid. Nobody else pays.",
    "all": "takes the prize, but everyone pays their last bid on it.",
}
_TERMS = {
    "first": "If you win, you keep {}.",
    "second": "If you win, you pay the next highest bid, and keep at least {}.",
    "all": "Win or lose, you pay it, and keep {}.",
}


class PaperNarrator(Narrator):
    tie_break = ("points", "tokens left")

    def __init__(self, game: Game[Any], names: Sequence[str], person: int | None) -> None:
        super().__init__(game, names, person)
        self.up: Event = {}
        self.bidders: Sequence[int] = range(game.players)

    def rules(self) -> Rules:
        options = self.game.options
        budgets = f"Everyone starts with {counted(options.tokens[0], 'token')}"
        if len(set(options.tokens)) > 1:
            budgets = f"The seats start with {_listed(options.tokens)} tokens, in order"
        again = f"bid again, any amount, at most {counted(options.max_rebids, 'time')}, and then "
        return Rules(
            f"Win the most points from the prizes {_listed(options.prizes)}. "
            f"{budgets}, and nobody gets more.",
            [
                ("A prize", "is drawn from the bag."),
                ("Everyone bids", "in secret, from 0 to all their tokens. The bids are shown together."),
                ("The highest bidder", _PAYMENTS[options.payment]),
            ],
            [
                ("Ties.", f"Those who tie for highest {again * bool(options.max_rebids)}draw lots."),
                ("The end", "comes when the bag is empty. A tie on points goes to the most tokens left."),
            ],
        )

    def situation(self, view: Position) -> list[str]:
        lines = [
            f"{self.name(seat)}: {counted(player['tokens'], 'token')}, {counted(player['points'], 'point')}."
            for seat, player in enumerate(view["players"])
        ]
        if view["prize"] is None or "forfeit" in view:
            return lines
        up = f"{self.heading()} is up: {counted(view['prize'], 'point')}."
        lines.append(f"{up} Still in the bag: {_listed(view['bag']) or 'nothing'}.")
        if tie := view.get("tie"):
            most = self.game.options.max_rebids
            lines.append(
                f"{self.listed(tie['seats'])} tied. This is rebid {tie['rebids']} of at most {most}."
            )
        return lines

    def prompt(self, view: Position, legal: list[str]) -> Json:
        assert self.person is not None
        tokens, terms = view["players"][self.person]["tokens"], _TERMS[self.game.options.payment]
        options = [
            option(action, f"Bid {bid}", terms.format(counted(tokens - bid, "token")), amount=bid)
            for action in legal
            for bid in [int(amount_of(action))]
        ]
        title = "A tie: bid again" if "tie" in view else "Your sealed bid"
        return choice("sealed", f"{title} for {counted(view['prize'], 'point')}", options)

    def why_it_ended(self, end: Event) -> str:
        return "Every prize is sold, and the most points won."

    def heading(self) -> str:
        return f"Prize {self.up['number']} of {len(self.game.options.prizes)}"

    def on_start(self, event: Event) -> None:
        if view := event.get("view"):
            number = len(self.game.options.prizes) - len(view["bag"])
            tokens = [player["tokens"] for player in view["players"]]
            self.up = {"number": number, "prize": view["prize"], "bag": view["bag"], "tokens": tokens}
            self.bidders = view["tie"]["seats"] if "tie" in view else range(self.game.players)
            self.cut("turn")

    def on_prize(self, event: Event) -> None:
        self.up, self.bidders = event, range(self.game.players)
        self.say(None, f"{self.heading()}: {counted(event['prize'], 'point')}", "turn")
        self.cut("turn")

    def on_bids(self, event: Event) -> None:
        if self.person is not None and self.person in self.bidders and not self.up["tokens"][self.person]:
            self.say(self.person, f"{self.name(self.person)} had no tokens left, so bid 0.")
        made = (f"{self.name(seat)} {bid}" for seat, bid in enumerate(event["bids"]) if bid is not None)
        self.say(None, f"Bids: {', '.join(made)}.")

    def on_tie(self, event: Event) -> None:
        self._tell(None, f"{self.listed(event['seats'])} tied at {event['bid']}, and bid again.", event)
        self.bidders = event["seats"]

    def on_sale(self, event: Event) -> None:
        winner = event["seat"]
        told = f"{self.name(winner)} won {counted(event['prize'], 'point')}{' by lot' * bool(event['lot'])}"
        told += f", and paid {counted(event['price'], 'token')}"
        told += ", the next highest bid." if event["price"] < event["bid"] else "."
        self._tell(winner, told, event)

    def _tell(self, winner: int | None, outcome: str, event: Event) -> None:
        paid = enumerate(event["paid"])
        if losses := [f"{self.object_name(seat)} {own}" for seat, own in paid if own and seat != winner]:
            outcome += f" Losing bids were paid: {joined(losses)}."
        self.conclude(winner, outcome, event)

    def conclude(self, winner: int | None, outcome: str, event: Event) -> None:
        """A round of bids has ended in a sale or a tie."""
        self.say(winner, outcome, "result")
        self.cut("verdict")


def _listed(numbers: Sequence[int]) -> str:
    return ", ".join(map(str, numbers))
