"""Positions of Private values, to and from plain JSON. What one leaves out is dealt from the seed."""

from collections.abc import Mapping
from typing import Any

from bidzoo.envs.engine import sets
from bidzoo.envs.engine.chance import by_lot, draw, key
from bidzoo.envs.engine.records import NOBODY, NOTHING
from bidzoo.envs.game import Position
from bidzoo.envs.private_values_v0.options import Options
from bidzoo.envs.private_values_v0.rules import TIE_BREAK, Rules, State, sell
from bidzoo.envs.seats import or_null, seat_or_nobody
from bidzoo.support import fields
from bidzoo.support.errors import InputError

FIELDS = ("players", "sales")
LOSING_BID, RUNNER_UP = range(TIE_BREAK + 1, TIE_BREAK + 3)  # what a draw is for


def write(game: State, options: Options, insiders: int) -> Position:
    known = [sets.has(insiders, seat) for seat in range(options.players)]
    players = [
        {"value": int(game.value[seat]), "paid": int(game.paid[seat])} if is_known else {}
        for seat, is_known in enumerate(known)
    ]
    sales = [
        {
            "winner": or_null(winner),
            "bid": None if winner == NOBODY else bids[winner],
            "bids": [or_null(bids[seat]) if is_known else None for seat, is_known in enumerate(known)],
        }
        for winner, bids in zip(game.winner[: game.sales].tolist(), game.bids.tolist(), strict=False)
    ]
    return {"players": players, "sales": sales}


def read(game: State, rules: Rules, options: Options, position: Mapping[str, Any]) -> None:
    seats, payments = options.players, dict[int, int]()
    for seat, entry in enumerate(
        fields.listing(position.get("players", [{}] * seats), "players", seats, seats)
    ):
        player = fields.mapping(entry, f"players[{seat}]", ("value", "paid"))
        if player.get("value") is not None:
            game.value[seat] = fields.whole(player["value"], f"players[{seat}].value", 0, options.top[seat])
        if player.get("paid") is not None:
            payments[seat] = fields.whole(player["paid"], f"players[{seat}].paid", 0, options.highest_top)
    for index, entry in enumerate(fields.listing(position.get("sales", []), "sales", 0, options.items)):
        sell(game, rules, _read_sale(game, options, entry, f"sales[{index}]", payments))
    for seat, paid in payments.items():
        if paid != game.paid[seat]:
            raise InputError(f"players[{seat}].paid is {paid}, which the bids in sales cannot have cost it.")


def _read_sale(game: State, options: Options, given: object, field: str, payments: dict[int, int]) -> int:
    """Write down a sale's bids, and return its winner."""
    sale, seats = fields.mapping(given, field, ("winner", "bid", "bids")), options.players
    if "winner" not in sale:
        raise InputError(f"{field} needs a winner: a seat, or null for an item that stayed unsold.")
    winner = seat_or_nobody(sale["winner"], f"{field}.winner", seats)
    bidders = sets.listed(sets.first(seats) & ~int(game.owners))
    listed = fields.listing(sale.get("bids", [None] * seats), f"{field}.bids", seats, seats)
    stated = {seat: bid for seat, bid in enumerate(listed) if bid is not None}
    if gone := {*stated, winner} - {*bidders, NOBODY}:
        raise InputError(f"{field} has a bid from seat {min(gone)}, which had its item and had left.")

    most = _highest_bid(options, sale, field, winner, stated)
    bids = {seat: fields.whole(bid, f"{field}.bids[{seat}]", 0, most) for seat, bid in stated.items()}
    if winner != NOBODY and bids.setdefault(winner, most) != most:
        raise InputError(f"{field}.bids[{winner}] must be the winning bid, {most}.")
    if options.payment == "all":
        bids = {seat: min(paid, most) for seat, paid in payments.items()} | bids
    unknown = [seat for seat in bidders if seat not in bids]
    if options.payment == "second" and winner in payments:  # a winner's price tells it the runner-up's bid
        most = min(payments[winner], most)
        if unknown and most > max([options.reserve, *(bids[seat] for seat in bids if seat != winner)]):
            bids[by_lot(game.seed, key(RUNNER_UP, game.sales), sets.set_of(unknown))] = most
    for seat in unknown:
        bids.setdefault(seat, draw(game.seed, key(LOSING_BID, game.sales, seat), most + 1))
    game.bids[game.sales, :seats] = [bids.get(seat, NOTHING) for seat in range(seats)]
    return winner


def _highest_bid(
    options: Options, sale: Mapping[str, Any], field: str, winner: int, stated: dict[int, object]
) -> int:
    """The most that anyone can have bid in a sale."""
    if winner != NOBODY:
        bid = stated.get(winner) if sale.get("bid") is None else sale["bid"]
        return fields.whole(bid, f"{field}.bid", options.reserve, options.highest_top)
    if not options.reserve:
        raise InputError(f"{field}.winner cannot be null: without a reserve, every item is sold.")
    if sale.get("bid") is not None:
        raise InputError(f"{field}.bid is the winning bid, and this sale has no winner.")
    return options.reserve - 1
