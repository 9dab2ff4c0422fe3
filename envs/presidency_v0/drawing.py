"""Presidency's tile map as text and as a picture, drawn from an onlooker's view."""

from bidzoo.envs.canvas import GOLD, INK, MUTED, PANEL, SEAT_COLOURS, WHITE, Canvas
from bidzoo.envs.game import Position
from bidzoo.envs.presidency_v0 import narration
from bidzoo.envs.presidency_v0.board import STATES, TILE_ROWS
from bidzoo.envs.presidency_v0.options import Options
from bidzoo.support.arrays import Array
from bidzoo.support.text import counted

_TILE = 54


def _owners(view: Position) -> dict[str, int]:
    return {code: seat for seat, player in enumerate(view["players"]) for code in player["states"]}


def _cards(player: Position) -> int:
    return len(player["hand"]) if "hand" in player else int(player["cards"])


def _in_play(view: Position) -> list[str]:
    return [view["auction"]["state"]] if "auction" in view else narration.offers(view)


def text(view: Position, options: Options) -> str:
    """A tile shows its owner's seat number, and has brackets when it is on offer."""
    owners, in_play = _owners(view), _in_play(view)

    def tile(code: str) -> str:
        if code not in options.states:
            return " " * 6
        label = f"{code}:{owners[code]}" if code in owners else f" {code.lower()} "
        return f"[{label}]" if code in in_play else f" {label} "

    lines = [f"Presidency. {narration.headline(view, options)}."]
    lines += ["".join(map(tile, codes)) for codes in TILE_ROWS]
    for seat, player in enumerate(view["players"]):
        holdings = f"{narration.votes(player):3} votes {counted(_cards(player), 'card', 3)}"
        lines.append(f"  player_{seat} {holdings}  {narration.status(view, seat, options)}")
    lines += [narration.last_turn(view), narration.situation(view)]
    return "\n".join(line.rstrip() for line in lines if line.strip())


def picture(view: Position, options: Options) -> Array:
    canvas = Canvas(920, 576)
    canvas.text(24, 30, narration.headline(view, options), size=22, width=600)
    owners, in_play = _owners(view), _in_play(view)
    for code in options.states:
        state, owner = STATES[code], owners.get(code)
        left, top = 24 + _TILE * state.tile[0], 60 + _TILE * state.tile[1]
        fill = (GOLD if code in view["row"] else PANEL) if owner is None else SEAT_COLOURS[owner]
        ink = INK if owner is None else WHITE
        canvas.box(left, top, _TILE - 4, _TILE - 4, fill, INK if code in in_play else None)
        canvas.text(left + 25, top + 17, code, size=17, colour=ink, centred=True)
        caption = f"{state.votes}" if owner is None else f"{state.votes} p{owner}"
        canvas.text(left + 25, top + 36, caption, size=12, colour=ink, centred=True)

    for seat, player in enumerate(view["players"]):
        top, votes = 62 + 72 * seat, narration.votes(player)
        canvas.text(648, top + 8, f"player_{seat}", size=17, colour=SEAT_COLOURS[seat])
        canvas.text(736, top + 9, f"{votes} votes, {counted(_cards(player), 'card')}", size=14, width=160)
        canvas.bar(648, top + 23, 248, votes / options.majority, SEAT_COLOURS[seat])
        canvas.text(648, top + 48, narration.status(view, seat, options), size=14, colour=MUTED, width=248)
    canvas.box(648, 24, 14, 14, GOLD)
    canvas.text(668, 31, "face-up row", size=13, colour=MUTED)
    canvas.box(764, 24, 14, 14, PANEL, INK)
    canvas.text(784, 31, "on offer", size=13, colour=MUTED)
    canvas.text(24, 520, narration.situation(view), size=17, width=872)
    canvas.text(24, 548, narration.last_turn(view), size=15, colour=MUTED, width=872)
    return canvas.pixels()
