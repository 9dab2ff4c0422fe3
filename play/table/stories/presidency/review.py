"""After a game of Presidency: the purchases that cost too much, and how each player bid."""

import itertools
from typing import Any

from bidzoo.envs.presidency_v0.money import STEP
from bidzoo.envs.presidency_v0.text.payments import lot_name, lot_votes, money
from bidzoo.envs.presidency_v0.text.turns import TurnRecord
from bidzoo.envs.text.narrator import STAND_IN
from bidzoo.play.table.stories.base import Json, Story, section
from bidzoo.support.text import counted

_WORST = 5
_OPENING_BID = 5


def overpaid(story: Story, turns: list[TurnRecord]) -> Json:
    sales = [turn for turn in turns if turn.receipt]
    rate = _paid(sales) / max(_votes(sales), 1)
    own = [turn for turn in sales if story.is_reviewed(turn.sale["seat"], turn.attended)]
    rows: list[tuple[float, list[Any]]] = []
    for turn in own:
        if (excess := _paid([turn]) - rate * _votes([turn])) >= STEP:
            buyer, lot = story.names[turn.sale["seat"]], f"{lot_name(turn.lot)} ({_votes([turn])})"
            rows.append((excess, [buyer, lot, money(_paid([turn])), money(round(excess)), _why(turn)]))
    rows.sort(key=lambda row: -row[0])
    lost, alone = sum(turn.receipt.lost for turn in own if turn.receipt), story.person is not None
    whose = "of your own purchases" if alone else "of the purchases"
    text = f"The table paid ${rate:.2f}M in cash per vote. "
    text += "These cost the most above that. " if rows else f"None {whose} cost much more than that. "
    text += f"In all {whose}, {money(lost) if lost else 'nothing'} was lost in change."
    if not own:
        text = "You bought nothing yourself." if alone else "Nothing was bought."
    columns = ["Buyer", "State (votes)", "Paid", "Over", "Why"]
    return section(story.overpaid_title(), columns[alone:], [row[alone:] for _, row in rows[:_WORST]], text)


def _why(turn: TurnRecord) -> str:
    assert turn.receipt
    receipt = turn.receipt
    rival = max((step["bid"] or 0 for step in turn.ladder if step["seat"] != turn.sale["seat"]), default=0)
    reasons = []
    if receipt.bid > max(rival + STEP, _OPENING_BID):
        reasons.append(f"bid {receipt.bid:g} against {f'{rival:g}' if rival else 'no other bid'}")
    elif rival:
        reasons.append(f"pushed up to {receipt.bid:g}")
    if not receipt.trivia + receipt.border:
        reasons.append("no credits")
    if receipt.lost:
        reasons.append(f"{receipt.lost:g} lost in change")
    return "; ".join(reasons)


def bidding(story: Story, turns: list[TurnRecord]) -> Json:
    attended, names, text = [turn for turn in turns if turn.attended], story.names, ""
    if turns and not attended:
        names = [STAND_IN if seat == story.person else name for seat, name in enumerate(names)]
    elif len(attended) < len(turns):
        text = f"In the {counted(len(attended), 'turn')} that you played."
    by_seat = [_record_of(seat, attended or turns) for seat in range(len(names))]
    rows = [[name, *(record[name] for record in by_seat)] for name in by_seat[0]]
    return section("How each player bid", ["", *names], rows, text)


def _record_of(seat: int, turns: list[TurnRecord]) -> dict[str, str]:
    auctions = [turn for turn in turns if turn.receipt]
    entered = [turn for turn in auctions if turn.top_bid(seat)]
    won = [turn for turn in auctions if turn.sale["seat"] == seat]
    raises = [
        later["bid"] - earlier["bid"]
        for turn in auctions
        if turn.event != "super_tuesday"
        for earlier, later in itertools.pairwise(step for step in turn.ladder if step["bid"])
        if later["seat"] == seat
    ]
    answers = [answer for turn in turns for answer in turn.answers if answer["seat"] == seat]
    asked = [answer["right"] for answer in answers if not answer["challenge"]]
    challenged = [answer["right"] for answer in answers if answer["challenge"]]
    return {
        "Auctions bid in": f"{len(entered)} of {len(auctions)}",
        "Auctions won": str(len(won)),
        "Top bid per vote": _per_vote(sum(turn.top_bid(seat) for turn in entered), entered),
        "Cash paid per vote": _per_vote(_paid(won), won),
        "Raises that jumped": f"{sum(step > STEP for step in raises)} of {len(raises)}",
        "Questions right": f"{sum(asked)} of {len(asked)}",
        "Challenges right": f"{sum(challenged)} of {len(challenged)}",
    }


def _paid(sales: list[TurnRecord]) -> float:
    return sum(sum(turn.receipt.paid) for turn in sales if turn.receipt)


def _votes(sales: list[TurnRecord]) -> int:
    return sum(lot_votes(turn.lot) for turn in sales)


def _per_vote(amount: float, sales: list[TurnRecord]) -> str:
    return f"${amount / _votes(sales):.2f}M" if sales else "–"
