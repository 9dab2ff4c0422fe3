"""Private values in words."""

from bidzoo.envs.game import Event, Position
from bidzoo.envs.text.choices import amount_of, choice, option
from bidzoo.envs.text.narrator import Json, Narrator, Rules
from bidzoo.support.text import joined

_PAYMENTS = {
    "first": "takes the item, and pays their bid. Nobody else pays.",
    "second": "takes the item, and pays the next highest bid{}. Nobody else pays.",
    "all": "takes the item, but everyone pays their bid.",
}


class PrivateValuesNarrator(Narrator):
    def rules(self) -> Rules:
        options = self.game.options
        tops = f"from 0 to {options.top[0]}"
        if len(set(options.top)) > 1:
            tops = f"from 0 to their own top. The tops are {joined(options.top)}, in the order of the seats"
        payment = _PAYMENTS[options.payment].format(
            ", or the reserve if that is more" * bool(options.reserve)
        )
        more = [("Ties", "for highest go by lot.")]
        if options.reserve:
            more.append(
                ("The reserve", f"is {options.reserve}. If no bid reaches it, the item stays unsold.")
            )
        if options.items > 1:
            in_turn = "are sold one after another. A player wants only one, and leaves once they have it."
            more.append((f"{options.items} like items", in_turn))
        more.append(("After a sale", "everyone learns the winner and the winning bid, and nothing else."))
        return Rules(
            "Make your own payoff as large as you can: your value if you get an item, less all that you pay. "
            "What the others get does not matter.",
            [
                ("Each player", f"draws a secret value, evenly from the whole numbers {tops}."),
                ("Everyone bids", f"in secret, from 0 to {options.highest_top}, whatever their value."),
                ("The highest bidder", payment),
            ],
            more,
        )

    def situation(self, view: Position) -> list[str]:
        assert self.person is not None
        own, sales, items = view["players"][self.person], view["sales"], self.game.options.items
        lines = [f"Your value is {own['value']}." + f" You have paid {own['paid']}." * bool(own["paid"])]
        if len(sales) < items and "forfeit" not in view:
            left = [seat for seat in range(len(self.names)) if all(sale["winner"] != seat for sale in sales)]
            lines.append(f"{self._heading(len(sales) + 1)} is up. Bidding: {self.listed(left, inside=True)}.")
        return lines

    def prompt(self, view: Position, legal: list[str]) -> Json:
        assert self.person is not None
        value = view["players"][self.person]["value"]
        options = [
            option(action, f"Bid {bid}", self._terms(value, bid), amount=bid)
            for action in legal
            for bid in [int(amount_of(action))]
        ]
        return choice("sealed", f"Your sealed bid for an item that is worth {value} to you", options)

    def _terms(self, value: int, bid: int) -> str:
        options = self.game.options
        if bid < options.reserve:
            return "That is below the reserve, so it cannot win."
        if options.payment == "all":
            return f"Your payoff is {value - bid} if you win, and {-bid} if you lose."
        return f"If you win, your payoff is {'at least ' * (options.payment == 'second')}{value - bid}."

    def on_start(self, event: Event) -> None:
        if view := event.get("view"):
            for number, sale in enumerate(view["sales"], 1):
                self.on_sale({"item": number, "seat": sale["winner"], **sale})

    def on_values(self, event: Event) -> None:
        self.say(None, "The deal", "turn")
        for seat, value in enumerate(event["values"]):
            if value is not None:
                self.say(seat, f"{self.name(seat)} drew a value of {value}.")
        self.cut("turn")

    def on_sale(self, event: Event) -> None:
        winner, paid = event.get("seat"), dict(enumerate(event.get("paid", [])))
        self.say(None, self._heading(event["item"]), "turn")
        for seat, bid in enumerate(event["bids"]):
            if bid is not None and seat != winner:
                self.say(seat, f"{self.name(seat)} bid {bid}{', and paid it' * bool(paid.get(seat))}.")
        if winner is None:
            self.say(None, "No bid reached the reserve, so the item stayed unsold.", "result")
        else:
            price = "" if paid.get(winner) is None else f", and paid {paid[winner]}"
            self.say(winner, f"{self.name(winner)} won with a bid of {event['bid']}{price}.", "result")
        self.cut("result")

    on_unsold = on_sale

    def _heading(self, number: int) -> str:
        items = self.game.options.items
        return "The item" if items == 1 else f"Item {number} of {items}"
