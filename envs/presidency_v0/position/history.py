"""A player's `history` in a position."""

from bidzoo.envs.engine.records import NOTHING
from bidzoo.envs.game import Position
from bidzoo.envs.presidency_v0.bidding import OPENING_BID
from bidzoo.envs.presidency_v0.history import MOST_PAID
from bidzoo.envs.presidency_v0.money import card_values, millions, read_amount
from bidzoo.envs.presidency_v0.options import MAX_CARD, MAX_HAND, Options
from bidzoo.envs.presidency_v0.position.values import read_cards, read_state
from bidzoo.envs.presidency_v0.state import State
from bidzoo.support import fields


def write_history(game: State, options: Options, seat: int) -> Position:
    past = game.past
    known = card_values(options.cash_cards, past.known[seat].tolist())
    history: Position = {"paid": millions(past.paid[seat]), "known": known}
    if past.dropped_turn[seat] != NOTHING:
        history["dropped"] = {
            "turn": int(past.dropped_turn[seat]),
            "state": options.states[past.dropped_state[seat]],
            "bid": millions(past.dropped_bid[seat]),
            "credits": millions(past.dropped_credits[seat]),
        }
    return history


def read_history(game: State, options: Options, seat: int, given: object) -> None:
    past, field = game.past, f"players[{seat}].history"
    history = fields.mapping(given, field, ("paid", "known", "dropped"))
    past.paid[seat] = read_amount(history.get("paid", 0), f"{field}.paid", 0, millions(MOST_PAID))
    past.known[seat, : len(options.cash_cards)] = read_cards(
        history.get("known", []), f"{field}.known", options
    )
    if history.get("dropped") is not None:
        field += ".dropped"
        dropped = fields.mapping(history["dropped"], field, ("turn", "state", "bid", "credits"))
        bids = millions(OPENING_BID), MAX_HAND * MAX_CARD
        past.dropped_turn[seat] = fields.whole(dropped.get("turn"), f"{field}.turn", 0, int(game.turn))
        past.dropped_state[seat] = read_state(dropped.get("state"), f"{field}.state", options)
        past.dropped_bid[seat] = read_amount(dropped.get("bid"), f"{field}.bid", *bids)
        credits = dropped.get("credits", 0)
        past.dropped_credits[seat] = read_amount(credits, f"{field}.credits", 0, options.most_credits)
