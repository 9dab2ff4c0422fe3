"""After a Paper auction: the tokens that were not needed, how each player bid, and every bid."""

from typing import Any, NamedTuple

from bidzoo.envs.text.narrator import STAND_IN
from bidzoo.play.table.stories.base import Json, Story, section
from bidzoo.support.text import counted


class BidRound(NamedTuple):
    bids: list[int | None]
    """By seat; None for one that sat out."""
    attended: bool
    paid: list[int]


class Purchase(NamedTuple):
    prize: int
    winner: int
    rounds: list[BidRound]
    by_lot: bool

    @property
    def paid(self) -> list[int]:
        return [sum(own) for own in zip(*(made.paid for made in self.rounds), strict=True)]

    @property
    def price(self) -> int:
        return self.paid[self.winner]

    @property
    def runner_up(self) -> int:
        return max(bid or 0 for seat, bid in enumerate(self.rounds[-1].bids) if seat != self.winner)

    def bids_of(self, seat: int) -> list[int]:
        return [bid for made in self.rounds if (bid := made.bids[seat]) is not None]

    def attended_by(self, seat: int) -> bool:
        """Whether the person was there for the seat's last bid."""
        return self.rounds[len(self.bids_of(seat)) - 1].attended


def overpaid(story: Story, sales: list[Purchase]) -> Json:
    payment, alone = story.game.options.payment, story.person is not None
    if payment == "second":
        return section(
            story.overpaid_title(), [], [], "Nobody can overpay: the next highest bid is the price."
        )
    bought = [sale for sale in sales if story.is_reviewed(sale.winner, sale.attended_by(sale.winner))]
    rows: list[list[Any]] = [
        [story.names[sale.winner], counted(sale.prize, "point"), sale.price, sale.runner_up, spare]
        for sale in bought
        if (spare := sale.price - sale.runner_up - 1) > 0
    ]
    if rows:
        total = counted(sum(row[-1] for row in rows), "token")
        text = f"One more than the next bid would have won, and saved {total}."
    elif bought:
        text = f"{'None of your own bids' if alone else 'No bid'} won by more than 1."
    else:
        text = "None of your own bids won a prize." if alone else "No prize was sold."
    if payment == "all":
        lost = sum(
            paid
            for sale in sales
            for seat, paid in enumerate(sale.paid)
            if seat != sale.winner and story.is_reviewed(seat, sale.attended_by(seat))
        )
        text += f" {'Your losing' if alone else 'Losing'} bids cost {counted(lost, 'token')}."
    columns = ["Buyer", "Prize", "Paid", "Next bid", "Overpaid"]
    return section(story.overpaid_title(), columns[alone:], [row[alone:] for row in rows], text)


def bidding(story: Story, sales: list[Purchase]) -> Json:
    rows = []
    for seat, name in enumerate(story.names):
        for attended, bidder in ((True, name), (False, STAND_IN)):
            opened = [sale for sale in sales if (seat != story.person or sale.rounds[0].attended) == attended]
            closed = [sale for sale in sales if (seat != story.person or sale.attended_by(seat)) == attended]
            if attended or closed:
                rows.append([bidder, *_record_of(seat, opened, closed)])
    return section(
        "How each player bid", ["", "Prizes", "Bid per point", "Paid per point", "Top first bid"], rows
    )


def _record_of(seat: int, opened: list[Purchase], closed: list[Purchase]) -> list[Any]:
    """Of the sales in which the bidder made the seat's first bid, and its last."""
    won = [sale for sale in closed if sale.winner == seat]
    first_bids = [sale.bids_of(seat)[0] for sale in opened]
    spent = sum(sale.paid[seat] for sale in closed)
    return [
        len(won),
        _per_point(sum(first_bids), opened),
        _per_point(spent, won),
        max(first_bids, default="–"),
    ]


def _per_point(tokens: int, sales: list[Purchase]) -> str:
    return f"{tokens / sum(sale.prize for sale in sales):.1f}" if sales else "–"


def every_bid(story: Story, sales: list[Purchase]) -> Json:
    def cell(sale: Purchase, seat: int) -> str:
        made = zip(sale.bids_of(seat), sale.rounds, strict=False)
        bids = " → ".join(f"{bid}{'*' * (seat == story.person and not own.attended)}" for bid, own in made)
        return f"{bids} ✓{' by lot' * sale.by_lot}" if seat == sale.winner else bids

    seats = range(len(story.names))
    rows = [[counted(sale.prize, "point"), *(cell(sale, seat) for seat in seats)] for sale in sales]
    stood_in = any("*" in each for row in rows for each in row)
    return section("Every bid", ["Prize", *story.names], rows, "* marks your stand-in's bids." * stood_in)
