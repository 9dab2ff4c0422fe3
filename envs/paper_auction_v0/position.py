"""Paper auction positions, to and from plain JSON."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from bidzoo.envs.engine import sets
from bidzoo.envs.engine.records import NOBODY, NOTHING
from bidzoo.envs.game import Position
from bidzoo.envs.paper_auction_v0.options import MAX_PRIZE, Options
from bidzoo.envs.paper_auction_v0.rules import Rules, State, call_for_bids, draw_prize, tied_bid
from bidzoo.envs.seats import or_null, seat_list, seat_or_nobody
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.errors import InputError

FIELDS = ("prize", "bag", "players", "tie", "history", "shown")


def write(game: State, options: Options) -> Position:
    seats, sold, values = options.players, int(game.sold), options.values
    prizes = [values[kind] for kind in game.order[: len(options.prizes)]]
    first_bids = game.first_bids[:, :seats].tolist()
    position: Position = {
        "prize": prizes[sold] if sold < len(prizes) else None,
        "bag": sorted(prizes[sold + 1 :]),
        "players": [
            {"tokens": tokens, "points": points}
            for tokens, points in zip(game.tokens[:seats].tolist(), game.points[:seats].tolist(), strict=True)
        ],
    }
    if game.rebids:
        position["tie"] = {"seats": sets.listed(game.bidders), "rebids": int(game.rebids)}
        if NOTHING not in first_bids[sold]:
            position["tie"]["first_bids"] = first_bids[sold]
        if options.tie_history and game.rebids > 1 and game.highest_rebids[1] != NOTHING:
            position["tie"]["bids"] = [
                [or_null(tied_bid(game, seat, number)) for seat in range(seats)]
                for number in range(1, game.rebids)
            ]
    known = [place for place in range(sold) if NOTHING not in first_bids[place]]
    if known:
        position["history"] = [{"prize": prizes[place], "first_bids": first_bids[place]} for place in known]
    if game.shown_prize != NOTHING:
        position["shown"] = {
            "prize": int(game.shown_prize),
            "bids": [or_null(bid) for bid in game.shown_bids[:seats]],
            "winner": or_null(game.shown_winner),
        }
    return position


def read(game: State, rules: Rules, options: Options, position: Mapping[str, Any]) -> None:
    history = _read_history(options, position.get("history", []))
    sold = _read_prizes(game, options, position, [prize for prize, _ in history])
    game.first_bids[:] = game.highest_rebids[:] = NOTHING
    for place, (_, bids) in enumerate(history, len(sold) - len(history)):
        game.first_bids[place, : options.players] = bids
    _read_players(game, options, position.get("players", [{}] * options.players), sum(sold))
    draw_prize(game, rules)
    if position.get("tie") is not None:
        _read_tie(game, options, position["tie"])
    if position.get("shown") is not None:
        _read_shown(game, options, position["shown"])


def shuffle_bags(states: Array, dealt: Array, options: Options, view: Position) -> None:
    """Put each game's bag in its own seed's order, as `_read_prizes` does for one."""
    count, values = len(options.prizes), options.values
    backwards = dealt["order"][:, :count][:, ::-1]
    in_bag = np.zeros(backwards.shape, np.bool_)
    for prize, copies in Counter[int](view["bag"]).items():
        equal = backwards == values.index(prize)
        in_bag |= equal & (equal.cumsum(axis=1) <= copies)
    states["order"][:, count - len(view["bag"]) : count] = backwards[in_bag].reshape(len(states), -1)[:, ::-1]


def _read_prizes(game: State, options: Options, position: Mapping[str, Any], earlier: list[int]) -> list[int]:
    """Arrange the seed's order as sold, up and in the bag. Returns the prizes that were sold."""
    values, count = options.values, len(options.prizes)
    unplaced = Counter(options.prizes)

    def place(prize: object, field: str) -> int:
        worth = fields.whole(prize, field, 1, MAX_PRIZE)
        if not unplaced[worth]:
            raise InputError(f"{field} has a {worth} too many for the prizes {list(options.prizes)}.")
        unplaced[worth] -= 1
        return worth

    for prize in earlier:
        place(prize, "history")
    up = [] if position.get("prize") is None else [place(position["prize"], "prize")]
    if "bag" in position:
        bag = Counter(place(prize, "bag") for prize in fields.listing(position["bag"], "bag", 0, count))
    else:
        bag = unplaced.copy()
    if "prize" in position and not up:
        bag.clear()

    # Of equal prizes the bag holds the last in the seed's order, as it does in play.
    to_come: list[int] = []
    for kind in game.order[:count][::-1]:
        if bag[values[kind]]:
            bag[values[kind]] -= 1
            to_come.insert(0, values[kind])
    sold = [*(Counter(options.prizes) - Counter(earlier + up + to_come)).elements(), *earlier]
    game.order[:count] = [values.index(prize) for prize in sold + up + to_come]
    game.sold = len(sold)
    return sold


def _read_players(game: State, options: Options, players: object, awarded: int) -> None:
    for seat, entry in enumerate(fields.listing(players, "players", options.players, options.players)):
        field, budget = f"players[{seat}]", options.tokens[seat]
        player = fields.mapping(entry, field, ("tokens", "points"))
        game.tokens[seat] = fields.whole(player.get("tokens", budget), f"{field}.tokens", 0, budget)
        game.points[seat] = fields.whole(player.get("points", 0), f"{field}.points", 0, sum(options.prizes))
    if (held := game.points[: options.players].sum()) > awarded:
        raise InputError(f"The players' points add up to {held}, but only {awarded} have left the bag.")


def _read_bids(options: Options, bids: object, field: str) -> list[int]:
    return [
        NOTHING if bid is None else fields.whole(bid, f"{field}[{seat}]", 0, options.tokens[seat])
        for seat, bid in enumerate(fields.listing(bids, field, options.players, options.players))
    ]


def _read_first_bids(options: Options, bids: object, field: str) -> list[int]:
    first_bids = _read_bids(options, bids, f"{field}.first_bids")
    if NOTHING in first_bids:
        raise InputError(f"{field}.first_bids must hold a bid for every seat.")
    return first_bids


def _read_history(options: Options, history: object) -> list[tuple[Any, list[int]]]:
    sales = []
    for index, entry in enumerate(fields.listing(history, "history", 0, len(options.prizes))):
        sale = fields.mapping(entry, f"history[{index}]", ("prize", "first_bids"))
        prize = fields.whole(sale.get("prize"), f"history[{index}].prize", 1, MAX_PRIZE)
        sales.append((prize, _read_first_bids(options, sale.get("first_bids"), f"history[{index}]")))
    return sales


def _read_tie(game: State, options: Options, given: object) -> None:
    tie = fields.mapping(given, "tie", ("seats", "rebids", "first_bids", "bids"))
    if game.seat == NOBODY or not options.max_rebids:
        raise InputError("tie cannot be, because the game is over or max_rebids is 0.")
    seats = seat_list(tie.get("seats"), "tie.seats", options.players)
    if len(seats) < 2:
        raise InputError("tie.seats must name at least two seats.")
    game.rebids = fields.whole(tie.get("rebids", 1), "tie.rebids", 1, options.max_rebids)
    if "first_bids" in tie:
        game.first_bids[game.sold, : options.players] = _read_first_bids(options, tie["first_bids"], "tie")
    if "bids" in tie:
        _read_rebids(game, options, tie["bids"], sorted(seats))
    call_for_bids(game, sets.set_of(seats))


def _read_rebids(game: State, options: Options, given: object, tied: list[int]) -> None:
    rounds, leaders = fields.listing(given, "tie.bids", game.rebids - 1, game.rebids - 1), None
    for number, entry in enumerate(rounds, 1):
        bids = _read_bids(options, entry, f"tie.bids[{number - 1}]")
        bidders = [seat for seat, bid in enumerate(bids) if bid != NOTHING]
        if leaders not in (None, bidders) or not bidders:
            raise InputError(f"tie.bids[{number - 1}] must hold a bid for just the seats that had tied.")
        game.highest_rebids[number] = max(bids)
        for seat in bidders:
            game.last_round[seat], game.last_rebid[seat] = number, bids[seat]
        leaders = [seat for seat in bidders if bids[seat] == max(bids)]
    if leaders not in (None, tied):
        raise InputError("tie.seats must be the seats that have the highest of the last of tie.bids.")


def _read_shown(game: State, options: Options, given: object) -> None:
    shown = fields.mapping(given, "shown", ("prize", "bids", "winner"))
    bids = _read_bids(options, shown.get("bids"), "shown.bids")
    game.shown_prize = fields.whole(shown.get("prize"), "shown.prize", 1, max(options.prizes))
    game.shown_bids[: options.players] = bids
    game.shown_winner = seat_or_nobody(shown.get("winner"), "shown.winner", options.players)
    if game.shown_winner != NOBODY and bids[game.shown_winner] < max(*bids, 0):
        raise InputError("shown.winner must have the highest of shown.bids.")
