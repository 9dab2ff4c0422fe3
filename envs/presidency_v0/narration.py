"""A Presidency view in words."""

from bidzoo.envs.game import Position
from bidzoo.envs.presidency_v0.board import STATES
from bidzoo.envs.presidency_v0.money import STEP, millions
from bidzoo.envs.presidency_v0.options import Options
from bidzoo.envs.seats import outcome
from bidzoo.support.text import counted

EVENT_TITLES = {
    "standard": "Auction",
    "october_surprise": "October Surprise",
    "recount": "Recount",
    "super_tuesday": "Super Tuesday",
    "debate": "Debate",
}


def votes(player: Position) -> int:
    return sum(STATES[code].votes for code in player["states"])


def is_over(view: Position) -> bool:
    return "event" not in view or "forfeit" in view


def offers(view: Position) -> list[str]:
    """The codes that the initiator picks from, or the blind auction's lot."""
    if is_over(view):
        return []
    if view["event"] not in ("october_surprise", "recount"):
        return list(view["row"])
    players, initiator = view["players"], view["initiator"]
    holdings = [
        player["states"] for player in players[initiator + 1 :] + players[:initiator] if player["states"]
    ]
    if view["event"] == "recount":
        return [states[-1] for states in holdings]
    return [max(sorted(states), key=lambda code: STATES[code].votes) for states in holdings]


def credits(view: Position, seat: int, options: Options) -> tuple[float, float]:
    """A seat's trivia and border credits for the state that is up."""
    auction = view["auction"]
    bordering = STATES[auction["state"]].neighbours.intersection(view["players"][seat]["states"])
    border = _tidy(min(options.border_credit * len(bordering), options.most_border_credit))
    earned = auction["phase"] == "bid" and seat == auction.get("challenger", view["initiator"])
    question = auction.get("question")
    return (options.trivia_credit[question.endswith("hard")] if earned and question else 0), border


def headline(view: Position, options: Options) -> str:
    if is_over(view):
        counts, turns = [(votes(player),) for player in view["players"]], counted(view["turn"], "turn")
        if "forfeit" not in view and counts.count(max(counts)) > 1:
            return f"After {turns} the vote is tied, and the most cash wins"
        return f"After {turns}, {outcome(view, counts)}"
    return f"Turn {view['turn'] + 1}: {EVENT_TITLES[view['event']]}. {options.majority} votes win"


def situation(view: Position) -> str:
    if is_over(view):
        return ""
    initiator, on_offer = f"player_{view['initiator']}", ", ".join(map(_with_votes, offers(view)))
    if view["event"] == "super_tuesday":
        return f"Blind bids for {on_offer}."
    if not (auction := view.get("auction")):
        return f"{initiator} picks from {on_offer}."
    up = f"{STATES[auction['state']].name} ({STATES[auction['state']].votes}) is up"
    if auction["phase"] == "ask":
        return f"{up}. {initiator} chooses a question."
    if auction["phase"] == "call":
        return f"{up}. {initiator} missed {auction['question']}: who challenges?"
    if "question" not in auction:
        return f"{up}."
    answerer = auction.get("challenger", view["initiator"])
    return f"{up}. player_{answerer} answered {auction['question']} rightly."


def status(view: Position, seat: int, options: Options) -> str:
    """One seat's part in the present turn."""
    if any(answer["seat"] == seat for answer in view.get("answered", [])):
        return "has decided"
    if is_over(view) or not (auction := view.get("auction")) or view["event"] == "debate":
        return ""
    words = f"credits {_tidy(sum(credits(view, seat, options)))}"
    if "bids" in auction and auction["bids"][seat]:
        words += f", bid {auction['bids'][seat]}"
    return f"{words}, passed" if seat in auction.get("passed", []) else words


def last_turn(view: Position) -> str:
    return f"Last turn: {_retell(view['last_turn'])}." if view.get("last_turn") else ""


def _retell(turn: Position) -> str:
    lot, winner = ", ".join(turn["states"]), turn["winner"]
    cards = " + ".join(map(str, turn["paid"])) or "nothing"
    payee = "the bank" if turn["payee"] is None else f"player_{turn['payee']}"
    if winner is not None and "bids" in turn:
        price = f"a bid of {turn['bids'][winner]} with credits of {turn['credits']}"
        return f"player_{winner} won {lot} on {price}, and paid {cards} to {payee}"
    if winner is not None:
        return f"player_{winner} won {lot} in a debate"
    if turn["payer"] is not None:
        return f"player_{turn['payer']} challenged, missed and paid {cards} to {payee}; {lot} was not sold"
    if "passed" in turn or "question" not in turn:
        return f"nobody bid for {lot}"
    return f"player_{turn['initiator']} missed {turn['question']} and drew a card; {lot} was not sold"


def _tidy(amount: float) -> float:
    return millions(int(amount // STEP))


def _with_votes(code: str) -> str:
    return f"{code} ({STATES[code].votes})"
