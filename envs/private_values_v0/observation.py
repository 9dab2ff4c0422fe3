"""What a seat sees of Private values. `describe` names what `observe` writes, in the same order."""

import numpy as np

from bidzoo.envs.engine import sets
from bidzoo.envs.engine.asking import clockwise
from bidzoo.envs.engine.jit import rule
from bidzoo.envs.game import Element
from bidzoo.envs.private_values_v0.options import Options
from bidzoo.envs.private_values_v0.rules import Rules, State
from bidzoo.envs.seats import relative_names
from bidzoo.support.arrays import Array


def describe(options: Options) -> list[Element]:
    top, seats = options.highest_top, relative_names(options.players)
    elements = [Element("me.value", top), Element("me.paid", top), Element("items_left", options.items)]
    for seat in seats:
        elements += [Element(f"{seat}.top", top), Element(f"{seat}.has_item")]
    for number in range(1, options.items + 1):
        elements += [Element(f"sale_{number}.me.bid", top), Element(f"sale_{number}.winning_bid", top)]
        elements += [Element(f"sale_{number}.{seat}.won") for seat in seats]
    return elements


@rule
def observe(game: State, rules: Rules, seat: int, seen: Array) -> None:
    top = np.float32(rules.stake)
    seen[0] = np.float32(game.value[seat]) / top
    seen[1] = np.float32(game.paid[seat]) / top
    seen[2] = np.float32(rules.items - game.sales) / np.float32(rules.items)
    at = 3
    for steps in range(rules.players):
        other = clockwise(rules, seat, steps)
        seen[at] = np.float32(rules.top[other]) / top
        seen[at + 1] = sets.has(game.owners, other)
        at += 2

    for sale in range(game.sales):
        seen[at] = np.float32(max(game.bids[sale, seat], 0)) / top
        for steps in range(rules.players):
            other = clockwise(rules, seat, steps)
            if other == game.winner[sale]:
                seen[at + 1] = np.float32(game.bids[sale, other]) / top
                seen[at + 2 + steps] = 1
        at += 2 + rules.players
