"""The Paper auction as a person follows it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from bidzoo.envs import Game, Position
from bidzoo.envs.replay import Move
from bidzoo.play.table.stories.base import Json, Story, amount_of, frame, line, option, section
from bidzoo.support.text import counted


class Purchase(NamedTuple):
    prize: int
    winner: int
    rounds: list[list[int | None]]
    """The bids of each round, by seat."""
    attended: bool

    @property
    def price(self) -> int:
        return self.rounds[-1][self.winner] or 0

    @property
    def runner_up(self) -> int:
        return max(bid or 0 for seat, bid in enumerate(self.rounds[-1]) if seat != self.winner)


class PaperStory(Story):
    def __init__(self, game: Game[Any], names: Sequence[str], person: int | None) -> None:
        super().__init__(game, names, person)
        self._sales: list[Purchase] = []
        self._rounds: list[list[int | None]] = []

    @staticmethod
    def board(options: Any) -> Json:
        return {"title": "Paper auction", "prizes": options.prizes, "tokens": options.tokens}

    def opening(self, view: Position) -> Json:
        number, count = len(self._sales) + 1, len(self.game.options.prizes)
        heading = f"Prize {number} of {count}"
        told = [] if "tie" in view else [line(None, f"{heading}: {counted(view['prize'], 'point')}", "turn")]
        bidders = view.get("tie", {}).get("seats", range(self.game.players))
        scene = self._scene(view, f"{heading}, rebid" if "tie" in view else heading, view["prize"], bidders)
        return frame(scene, told, "turn")

    def tell(self, before: Position, move: Move, after: Position) -> list[Json]:
        if "answered" in after:
            return []
        prize, bids, winner = (after["shown"][name] for name in ("prize", "bids", "winner"))
        bidders = [seat for seat, bid in enumerate(bids) if bid is not None]
        highest = max(bids[seat] for seat in bidders)
        leaders = [seat for seat in bidders if bids[seat] == highest]
        heading = f"Prize {len(self._sales) + 1} of {len(self.game.options.prizes)}"
        self._rounds.append(bids)
        if winner is None:
            outcome = f"{self.listed(leaders)} tied at {highest}, and bid again."
        else:
            by_lot = " by lot" if leaders[1:] else ""
            cost = counted(highest, "token")
            outcome = f"{self.names[winner]} won {counted(prize, 'point')}{by_lot}, and paid {cost}."
            self._sales.append(Purchase(prize, winner, self._rounds, self.attended))
            self._rounds = []
        shown = ", ".join(f"{self.names[seat]} {bids[seat]}" for seat in bidders)
        scene = self._scene(after, heading, prize, bidders)
        scene |= {
            "bag": before["bag"],
            "bids": bids,
            "leaders": leaders,
            "winner": winner,
            "outcome": outcome,
        }
        frames = [frame(scene, [line(None, f"Bids: {shown}."), line(winner, outcome, "result")], "verdict")]
        return frames if after["prize"] is None else [*frames, self.opening(after)]

    def prompt(self, view: Position, legal: list[str]) -> Json:
        tokens = len(legal) - 1
        options = [
            option(
                action, f"Bid {bid}", f"If you win, you keep {counted(tokens - bid, 'token')}.", amount=bid
            )
            for action in legal
            for bid in [int(amount_of(action))]
        ]
        title = "A tie: bid again" if "tie" in view else "Your sealed bid"
        return {
            "kind": "sealed",
            "title": f"{title} for {counted(view['prize'], 'point')}",
            "options": options,
        }

    def review(self, view: Position, winners: list[int]) -> Json:
        players = view["players"]
        order = sorted(range(len(players)), key=lambda s: (-players[s]["points"], -players[s]["tokens"]))
        scores = [f"{counted(p['points'], 'point')}, {counted(p['tokens'], 'token')} left" for p in players]
        return {
            "headline": self.headline(winners),
            "winners": winners,
            "standings": [{"seat": seat, "score": scores[seat]} for seat in order],
            "sections": [self._overpaid(), self._habits(), self._every_bid()],
        }

    def _scene(self, view: Position, heading: str, prize: int, bidders: Sequence[int]) -> Json:
        players = [
            player | {"bidding": seat in bidders, "won": [s.prize for s in self._sales if s.winner == seat]}
            for seat, player in enumerate(view["players"])
        ]
        sales = [{"prize": s.prize, "winner": s.winner, "bids": s.rounds[-1]} for s in self._sales]
        return {"heading": heading, "prize": prize, "bag": view["bag"], "players": players, "sales": sales}

    def _overpaid(self) -> Json:
        rows: list[list[Any]] = [
            [self.names[sale.winner], counted(sale.prize, "point"), sale.price, sale.runner_up, spare]
            for sale in self._sales
            if self.is_reviewed(sale.winner, sale.attended) and (spare := sale.price - sale.runner_up - 1) > 0
        ]
        total = counted(sum(row[-1] for row in rows), "token")
        text = (
            f"One more than the next bid would have won, and saved {total}."
            if rows
            else "No bid won by more than 1."
        )
        columns = ["Buyer", "Prize", "Paid", "Next bid", "Overpaid"]
        skipped = self.person is not None
        return section(self.overpaid_title(), columns[skipped:], [row[skipped:] for row in rows], text)

    def _habits(self) -> Json:
        rows = []
        for seat, name in enumerate(self.names):
            won = [sale for sale in self._sales if sale.winner == seat]
            first_bids = [sale.rounds[0][seat] or 0 for sale in self._sales]
            offered = sum(first_bids) / max(sum(sale.prize for sale in self._sales), 1)
            paid = f"{sum(s.price for s in won) / sum(s.prize for s in won):.1f}" if won else "–"
            rows.append([name, len(won), f"{offered:.1f}", paid, max(first_bids, default=0)])
        columns = ["", "Prizes", "Bid per point", "Paid per point", "Top first bid"]
        return section("How each player bid", columns, rows)

    def _every_bid(self) -> Json:
        def bids(sale: Purchase, seat: int) -> str:
            made = " → ".join(str(bids[seat]) for bids in sale.rounds if bids[seat] is not None)
            return f"{made} ✓" if seat == sale.winner else made

        seats = range(len(self.names))
        rows = [[counted(sale.prize, "point"), *(bids(sale, seat) for seat in seats)] for sale in self._sales]
        return section("Every bid", ["Prize", *self.names], rows)
