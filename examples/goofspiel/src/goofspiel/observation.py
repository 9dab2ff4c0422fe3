"""What a seat sees, which is all but the deck's order. `describe` names what `observe` writes."""

from bidzoo.envs.engine import sets
from bidzoo.envs.engine.asking import clockwise
from bidzoo.envs.engine.jit import rule
from bidzoo.envs.game import Element
from bidzoo.envs.seats import relative_names
from bidzoo.support.arrays import Array
from goofspiel.options import Options
from goofspiel.rules import Rules, State


def describe(options: Options) -> list[Element]:
    ranks = range(1, options.cards + 1)
    elements = [Element("prize", options.cards)]
    elements += [Element(f"{fact}_{rank}") for fact in ("prize.is", "deck.holds") for rank in ranks]
    for seat in relative_names(options.players):
        elements += [Element(f"{seat}.points", options.stake)]
        elements += [Element(f"{seat}.holds_{rank}") for rank in ranks]
    return elements


@rule
def observe(game: State, rules: Rules, seat: int, seen: Array) -> None:
    seen[0] = (game.prize + 1) / rules.cards
    for card in range(rules.cards):
        seen[1 + card] = card == game.prize
        seen[1 + rules.cards + card] = sets.has(game.deck, card)
    for steps in range(rules.players):
        other, at = clockwise(rules, seat, steps), (2 + steps) * rules.cards + 1 + steps
        seen[at] = game.points[other] / rules.stake
        for card in range(rules.cards):
            seen[at + 1 + card] = sets.has(game.hand[other], card)
