"""Presidency's rules under one set of options, short enough to read before the first move."""

from collections.abc import Mapping
from typing import Any

from bidzoo.envs.presidency_v0.bidding import OPENING_BID
from bidzoo.envs.presidency_v0.money import STEP, millions
from bidzoo.envs.presidency_v0.narration import EVENT_TITLES
from bidzoo.envs.presidency_v0.options import Options
from bidzoo.envs.presidency_v0.state import DEBATE_ROUNDS
from bidzoo.envs.presidency_v0.text.payments import money
from bidzoo.envs.presidency_v0.text.turns import EVENT_NOTES
from bidzoo.envs.text.narrator import Rules
from bidzoo.support.text import counted, joined

_EVENT_DETAILS = {
    "super_tuesday": " Only the winner pays. A tie goes by lot.",
    "debate": " The player whose turn it is picks the state and the subject. "
    f"Whoever misses drops out, unless all do. After {DEBATE_ROUNDS} rounds it goes by lot.",
}


def rules_of(options: Options, real_questions: bool) -> Rules:
    easy_credit, hard_credit = map(money, options.trivia_credit)
    easy_penalty, hard_penalty = map(money, options.challenge_penalty)
    border, most = min(options.border_credit, options.most_border_credit), options.most_border_credit
    borders = f"Each state of yours that borders the one up is a {money(border)} credit, to {money(most)}."
    cards = joined(
        (f"{money(value)} ({share})" for value, share in _shares(options.cash_cards).items()), "or"
    )
    drawn = "A simulated player reads no question, and" if real_questions else "Nobody reads a question: each"
    return Rules(
        f"Win states at auction. The first to {options.majority} electoral votes wins; "
        "if nobody gets there, the most votes.",
        [
            (
                "Pick a state",
                f"from the face-up row on your turn, and answer a question. "
                f"Easy earns a {easy_credit} credit, Hard {hard_credit}.",
            ),
            (
                "Challenge",
                "a rival who misses, and the credit can be yours. If nobody is right, there is no auction.",
            ),
            (
                "Bid",
                f"in turn, clockwise, until one is left. {borders if border else 'Borders earn no credit.'}",
            ),
            ("Pay", "your bid less your credits, in cards, if you win. No change is given."),
        ],
        [
            (
                "Cash.",
                "You draw a card on each of your turns, and one more when your missed question ends the "
                f"auction. A card is worth {cards}. Rivals see only how many you hold.",
            ),
            ("Accuracy.", f"{drawn} is right as often as their accuracy says."),
            (
                "A failed challenge",
                f"pays the rival {easy_penalty} on Easy and {hard_penalty} on Hard. If several call, one is "
                "drawn by lot to answer. A question with two choices cannot be challenged.",
            ),
            (
                "Bids",
                f"open at {money(millions(OPENING_BID))} and rise by {money(STEP)} or more, as far as your "
                "cash and credits. Whoever picked the state must open. A pass is final for that auction.",
            ),
            ("Credits", "last for one auction, and never become cash."),
            *(
                (f"{EVENT_TITLES[event]} ({share} of turns).", note + _EVENT_DETAILS.get(event, ""))
                for event, share in _shares(options.events).items()
                if (note := EVENT_NOTES.get(event))
            ),
            (
                "The end",
                f"also comes when every state is owned, or after {counted(options.max_turns, 'turn')}. "
                "A tie on votes goes to the most cash.",
            ),
        ],
    )


def _shares(weights: Mapping[Any, int]) -> dict[Any, str]:
    total = sum(weights.values())
    return {name: f"{100 * weight / total:.3g}%" for name, weight in weights.items() if weight}
