"""Positions and mixes of bids, in words."""

import numpy as np

from bidzoo.envs.game import Position
from bidzoo.support.arrays import Array
from bidzoo.support.text import counted, joined

BIDS_TOLD = 4
UNLIKELY = 0.005  # would be shown as 0%


def as_mix(chances: Array) -> dict[int, float]:
    """The bids that can be made and their chances, likeliest first."""
    return {bid: float(chances[bid]) for bid in np.argsort(-chances, kind="stable").tolist() if chances[bid]}


def tell_bids(mix: dict[int, float]) -> str:
    likely = [(bid, chance) for bid, chance in mix.items() if chance >= UNLIKELY][:BIDS_TOLD]
    told = sum(chance for _, chance in likely)
    if told < 0.5:
        return f"scatters its bids around {sum(bid * chance for bid, chance in mix.items()):.0f}"
    if len(likely) == 1 and told > 1 - UNLIKELY:
        return f"bids {likely[0][0]}"
    parts = [f"{bid} ({chance:.0%})" for bid, chance in likely]
    return "bids " + joined([*parts, "something else"] if told < 0.98 else parts, "or")


def tell_position(position: Position) -> str:
    """As `player_0` faces it."""
    bag, tie = position["bag"], position.get("tie")
    up = f"Prize {position['prize']} is up" + (f", with {joined(bag)} to come" if bag else ", the last")
    if tie:
        up += f", in rebid {tie['rebids']}"
    own, *rivals = (
        f"{counted(player['tokens'], 'token')} and {counted(player['points'], 'point')}"
        + (" (out of the tie)" if tie and seat not in tie["seats"] else "")
        for seat, player in enumerate(position["players"])
    )
    if set(rivals) == {own}:
        return f"{up}. Everyone has {own}."
    others = "its rivals have" if rivals[1:] else "its rival has"
    return f"{up}. It has {own}; {others} {', then '.join(rivals)}."
