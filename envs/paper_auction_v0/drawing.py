"""The Paper auction as text and as a picture, drawn from an onlooker's view."""

from bidzoo.envs.canvas import GOLD, INK, MUTED, PANEL, SEAT_COLOURS, Canvas
from bidzoo.envs.game import Position
from bidzoo.envs.paper_auction_v0.options import Options
from bidzoo.envs.seats import named, outcome
from bidzoo.support.arrays import Array
from bidzoo.support.text import counted


def _headline(view: Position) -> str:
    standings = [(player["points"], player["tokens"]) for player in view["players"]]
    if view["prize"] is None or "forfeit" in view:
        return outcome(view, standings)
    if tie := view.get("tie"):
        return f"Prize {view['prize']}: rebid {tie['rebids']} between {named(tie['seats'])}"
    return f"Prize {view['prize']} is up"


def _last_round(view: Position, options: Options) -> str:
    if not (shown := view.get("shown")):
        return "No bids have been shown."
    bids = ", ".join("out" if bid is None else str(bid) for bid in shown["bids"])
    winner = shown["winner"]
    highest, second, *_ = sorted((bid or 0 for bid in shown["bids"]), reverse=True)
    paid = {"first": f"paid {highest}", "second": f"paid {second}", "all": "won, and all paid"}
    result = "a tie" if winner is None else f"player_{winner} {paid[options.payment]}"
    return f"Last bids, for prize {shown['prize']}: {bids}; {result}."


def _status(view: Position, seat: int) -> str:
    if view["prize"] is None or "forfeit" in view:
        return ""
    if "tie" in view and seat not in view["tie"]["seats"]:
        return "out of the tie"
    return "bid sealed" if any(answer["seat"] == seat for answer in view.get("answered", [])) else "to bid"


def text(view: Position, options: Options) -> str:
    lines = [f"Paper auction. {_headline(view)}. Bag: {' '.join(map(str, view['bag'])) or 'empty'}"]
    for seat, player in enumerate(view["players"]):
        holdings = f"{counted(player['points'], 'point', 3)} {counted(player['tokens'], 'token', 4)}"
        lines.append(f"  player_{seat} {holdings}  {_status(view, seat)}".rstrip())
    return "\n".join([*lines, _last_round(view, options)])


def picture(view: Position, options: Options) -> Array:
    canvas = Canvas(720, 230 + 56 * options.players)
    canvas.text(24, 32, _headline(view), size=22, width=672)
    canvas.box(24, 62, 84, 104, GOLD if view["prize"] else PANEL)
    canvas.text(66, 114, str(view["prize"] or ""), size=48, centred=True, width=76)
    canvas.text(132, 72, "In the bag" if view["bag"] else "The bag is empty", size=14, colour=MUTED)
    for index, prize in enumerate(view["bag"]):
        left, top = 132 + 56 * (index % 10), 86 + 42 * (index // 10)
        canvas.box(left, top, 50, 38, PANEL)
        canvas.text(left + 25, top + 19, str(prize), size=20, centred=True, width=46)

    for seat, player in enumerate(view["players"]):
        top, colour = 186 + 56 * seat, SEAT_COLOURS[seat]
        canvas.text(24, top + 14, f"player_{seat}", size=18, colour=colour)
        canvas.text(24, top + 34, _status(view, seat), size=13, colour=MUTED)
        for left, noun, most in (
            (132, "point", sum(options.prizes)),
            (424, "token", max(*options.tokens, 1)),
        ):
            count = player[f"{noun}s"]
            canvas.text(left, top + 12, counted(count, noun), size=15, colour=INK)
            canvas.bar(left, top + 26, 272, count / most, colour)
    canvas.text(24, 206 + 56 * options.players, _last_round(view, options), size=15, width=672)
    return canvas.pixels()
