"""After a game of Presidency: the purchases that cost too much, and each player's habits."""

import itertools
from typing import Any, NamedTuple

from bidzoo.envs import Position
from bidzoo.envs.presidency_v0 import narration
from bidzoo.envs.presidency_v0.money import STEP
from bidzoo.play.table.stories.base import Json, Story, section
from bidzoo.play.table.stories.presidency.payments import Receipt, lot_name, lot_votes, money
from bidzoo.support.text import counted

_WORST = 5
_OPENING_BID = 5


class Ended(NamedTuple):
    turn: Position
    """As a position's `last_turn`."""
    ladder: list[Json]
    receipt: Receipt | None
    attended: bool

    @property
    def votes(self) -> int:
        return lot_votes(self.turn["states"])

    @property
    def paid(self) -> float:
        return sum(self.receipt.paid) if self.receipt else 0


def review(story: Story, turns: list[Ended], view: Position, winners: list[int]) -> Json:
    votes = [narration.votes(player) for player in view["players"]]
    order = sorted(range(len(votes)), key=lambda seat: (seat not in winners, -votes[seat]))
    how = ""
    if len(winners) == 1 and "forfeit" not in view and max(votes) < story.game.options.majority:
        how = " on cash, with the votes tied" if votes.count(max(votes)) > 1 else " with the most votes"
    held = [counted(len(player["states"]), "state") for player in view["players"]]
    return {
        "headline": story.headline(winners) + how,
        "winners": winners,
        "standings": [{"seat": seat, "score": f"{votes[seat]} votes, {held[seat]}"} for seat in order],
        "sections": [_overpaid(story, turns), _habits(story, turns)],
    }


def _overpaid(story: Story, turns: list[Ended]) -> Json:
    sales = [sale for sale in turns if sale.receipt]
    rate = sum(sale.paid for sale in sales) / max(sum(sale.votes for sale in sales), 1)
    rows: list[tuple[float, list[Any]]] = []
    for sale in sales:
        buyer, excess = sale.turn["winner"], sale.paid - rate * sale.votes
        if story.is_reviewed(buyer, sale.attended) and excess >= STEP:
            lot = f"{lot_name(sale.turn['states'])} ({sale.votes})"
            rows.append(
                (excess, [story.names[buyer], lot, money(sale.paid), money(round(excess)), _why(sale)])
            )
    rows.sort(key=lambda row: -row[0])
    lost = sum(
        sale.receipt.lost
        for sale in sales
        if sale.receipt and story.is_reviewed(sale.turn["winner"], sale.attended)
    )
    text = f"The table paid ${rate:.2f}M in cash per vote. "
    text += "These cost the most above that. " if rows else "No purchase cost much more than that. "
    text += f"{money(lost)} in all was lost in change." if lost else "Nothing was lost in change."
    columns, skipped = ["Buyer", "State (votes)", "Paid", "Over", "Why"], story.person is not None
    return section(
        story.overpaid_title(), columns[skipped:], [row[skipped:] for _, row in rows[:_WORST]], text
    )


def _why(sale: Ended) -> str:
    assert sale.receipt
    receipt, buyer = sale.receipt, sale.turn["winner"]
    rival = max(bid or 0 for seat, bid in enumerate(sale.turn["bids"]) if seat != buyer)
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


def _habits(story: Story, turns: list[Ended]) -> Json:
    attended = [ended for ended in turns if ended.attended] or turns
    text = f"In the {counted(len(attended), 'turn')} that you played." if len(attended) < len(turns) else ""
    by_seat = [_habits_of(seat, attended) for seat in range(len(story.names))]
    rows = [[habit, *(habits[habit] for habits in by_seat)] for habit in by_seat[0]]
    return section("How each player bid", ["", *story.names], rows, text)


def _habits_of(seat: int, turns: list[Ended]) -> dict[str, str]:
    auctions = [ended for ended in turns if ended.receipt]
    entered = [ended for ended in auctions if ended.turn["bids"][seat]]
    won = [ended for ended in auctions if ended.turn["winner"] == seat]
    raises = [
        later["bid"] - earlier["bid"]
        for ended in auctions
        if ended.turn["event"] != "super_tuesday"
        for earlier, later in itertools.pairwise(step for step in ended.ladder if step["bid"])
        if later["seat"] == seat
    ]
    quizzes = [ended.turn for ended in turns if ended.turn["event"] != "debate" and "question" in ended.turn]
    asked = [turn["answers"][seat][0] for turn in quizzes if turn["initiator"] == seat]
    challenged = [turn["answers"][seat][0] for turn in quizzes if turn.get("challenger") == seat]
    return {
        "Auctions bid in": f"{len(entered)} of {len(auctions)}",
        "Auctions won": str(len(won)),
        "Top bid per vote": _per_vote(sum(ended.turn["bids"][seat] for ended in entered), entered),
        "Cash paid per vote": _per_vote(sum(ended.paid for ended in won), won),
        "Raises that jumped": f"{sum(step > STEP for step in raises)} of {len(raises)}",
        "Questions right": f"{sum(asked)} of {len(asked)}",
        "Challenges right": f"{sum(challenged)} of {len(challenged)}",
    }


def _per_vote(amount: float, sales: list[Ended]) -> str:
    return f"${amount / sum(sale.votes for sale in sales):.2f}M" if sales else "–"
