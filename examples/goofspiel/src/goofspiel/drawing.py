"""Goofspiel as text, drawn from a view. Its picture is the default one, of this text."""

from bidzoo.envs import Position
from bidzoo.envs.seats import outcome


def text(view: Position) -> str:
    players = view["players"]
    if view["prize"] is None or "forfeit" in view:
        headline = outcome(view, [(player["points"],) for player in players])
    else:
        headline = f"Prize {view['prize']} is up. Deck: {_cards(view['deck'])}"
    seats = (
        f"  player_{seat} {player['points']:3} points. Hand: {_cards(player['hand'])}"
        for seat, player in enumerate(players)
    )
    return "\n".join([f"Goofspiel. {headline}", *seats])


def _cards(ranks: list[int]) -> str:
    return " ".join(map(str, ranks)) or "empty"
