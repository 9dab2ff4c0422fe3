"""Goofspiel as text and as a picture, drawn from a view."""

from bidzoo.envs import Position
from bidzoo.envs.canvas import SEAT_COLOURS, Canvas
from bidzoo.envs.seats import outcome
from bidzoo.support.arrays import Array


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


def picture(view: Position) -> Array:
    headline, *seats = text(view).splitlines()
    canvas = Canvas(720, 70 + 32 * len(seats))
    canvas.text(24, 30, headline, size=20, width=672)
    for seat, line in enumerate(seats):
        canvas.text(24, 70 + 32 * seat, line.strip(), size=16, colour=SEAT_COLOURS[seat], width=672)
    return canvas.pixels()


def _cards(ranks: list[int]) -> str:
    return " ".join(map(str, ranks)) or "empty"
