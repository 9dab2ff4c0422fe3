"""Positions, to and from plain JSON. What one leaves out stays as it was dealt."""

from collections.abc import Mapping
from typing import Any

from bidzoo.envs import InputError, Position
from bidzoo.envs.engine import sets
from bidzoo.envs.engine.records import NOTHING
from bidzoo.support import fields
from goofspiel.options import Options
from goofspiel.rules import Rules, State, next_prize, turn_up

FIELDS = ("prize", "deck", "players")


def write(game: State, options: Options) -> Position:
    return {
        "prize": None if game.prize == NOTHING else int(game.prize) + 1,
        "deck": _ranks(game.deck),
        "players": [
            {"hand": _ranks(game.hand[seat]), "points": int(game.points[seat])}
            for seat in range(options.players)
        ],
    }


def read(game: State, rules: Rules, options: Options, position: Mapping[str, Any]) -> None:
    game.deck = _read_cards(position, "deck", "deck", options)
    if "prize" not in position:
        prize = next_prize(game, rules)
    elif position["prize"] is None:
        prize, game.deck = NOTHING, 0
    else:
        prize = fields.whole(position["prize"], "prize", 1, options.cards) - 1
        if "deck" in position and sets.has(game.deck, prize):
            raise InputError(f"deck holds the {prize + 1}, which is the prize.")
    turn_up(game, rules, prize)

    rounds = sets.size(game.deck) + (prize != NOTHING)
    players = position.get("players", [{}] * options.players)
    for seat, entry in enumerate(fields.listing(players, "players", options.players, options.players)):
        field = f"players[{seat}]"
        player = fields.mapping(entry, field, ("hand", "points"))
        game.hand[seat] = _read_cards(player, "hand", f"{field}.hand", options) if rounds else 0
        if sets.size(game.hand[seat]) != rounds:
            raise InputError(f"{field}.hand must hold a card for each of the {rounds} prizes left.")
        game.points[seat] = fields.whole(player.get("points", 0), f"{field}.points", 0, options.stake)
    gone = options.stake - sum(_ranks(game.deck)) - (prize + 1)
    if (held := game.points[: options.players].sum()) > gone:
        raise InputError(f"The players' points add up to {held}, but only {gone} have left the deck.")


def _ranks(cards: int) -> list[int]:
    return [card + 1 for card in sets.listed(cards)]


def _read_cards(given: Mapping[str, Any], key: str, field: str, options: Options) -> int:
    """The whole suit, if they are not given."""
    ranks = fields.listing(given.get(key, range(1, options.cards + 1)), field, 0, options.cards)
    cards = sets.set_of(fields.whole(rank, f"Each of {field}", 1, options.cards) - 1 for rank in ranks)
    if sets.size(cards) < len(ranks):
        raise InputError(f"{field} holds a card twice.")
    return cards
