"""What a seat sees of the Paper auction. `describe` names what `observe` writes, in the same order."""

import numpy as np

from bidzoo.envs.engine import sets
from bidzoo.envs.engine.asking import clockwise
from bidzoo.envs.engine.jit import rule
from bidzoo.envs.engine.records import NOTHING
from bidzoo.envs.game import Element, Event
from bidzoo.envs.paper_auction_v0.options import Options
from bidzoo.envs.paper_auction_v0.rules import Rules, State, tied_bid
from bidzoo.envs.seats import relative_names
from bidzoo.support.arrays import Array


def describe(options: Options) -> list[Element]:
    stake, budget = sum(options.prizes), max(*options.tokens, 1)
    seats = relative_names(options.players)
    elements = [
        Element("prize", stake),
        Element("bag.points", stake),
        Element("bag.prizes", len(options.prizes)),
        Element("rebids", max(options.max_rebids, 1)),
    ]
    for seat in seats:
        elements += [Element(f"{seat}.tokens", budget), Element(f"{seat}.points", stake)]
        elements += [Element(f"{seat}.bidding")]
    elements += [Element(f"prize.is_{value}") for value in options.values]
    elements += [Element(f"bag.holds_{value}", options.prizes.count(value)) for value in options.values]
    if options.history:
        for number in range(1, len(options.prizes) + 1):
            elements += [Element(f"sale_{number}.prize", stake)]
            elements += [Element(f"sale_{number}.{seat}.first_bid", budget) for seat in seats]
    if options.tie_history:
        for number in range(options.max_rebids):
            elements += [Element(f"tie.round_{number}.{seat}.bid", budget) for seat in seats]
    return elements


def recall(options: Options, events: list[Event], seat: int) -> Array:
    """For each prize so far: which it was, the bids of each round, and who took it. `seat` comes first."""
    count, values = len(options.prizes), options.values
    prizes, winners = np.zeros((count, len(values))), np.zeros((count, options.players))
    bids, place = np.zeros((count, options.max_rebids + 1, options.players)), 0
    for event in events:
        if event["type"] == "prize":
            place = event["number"] - 1
            prizes[place, values.index(event["prize"])] = 1
        elif event["type"] == "bids":
            bids[place, event["round"]] = [0 if bid is None else bid + 1 for bid in event["bids"]]
        elif event["type"] == "sale":
            winners[place, event["seat"]] = 1
    by_seat = (np.roll(facts, -seat, axis=-1) for facts in (bids / (max(options.tokens) + 1), winners))
    return np.concatenate([prizes, *by_seat], axis=None, dtype=np.float32)


@rule
def observe(game: State, rules: Rules, seat: int, seen: Array) -> None:
    stake, budget = np.float32(rules.stake), np.float32(rules.most_tokens)
    at = 4
    for steps in range(rules.players):
        other = clockwise(rules, seat, steps)
        seen[at] = np.float32(game.tokens[other]) / budget
        seen[at + 1] = np.float32(game.points[other]) / stake
        seen[at + 2] = sets.has(game.bidders, other)
        at += 3

    if game.sold < rules.prize_count:
        up = game.order[game.sold]
        seen[0] = np.float32(rules.worth[up]) / stake
        seen[at + int(up)] = 1
        bag, bag_points = at + rules.kind_count, 0
        for place in range(1, rules.prize_count):  # the processor predicts a loop of fixed length
            kind, unsold = game.order[place], place > game.sold
            seen[bag + kind] += np.float32(unsold)
            bag_points += rules.worth[kind] * unsold
        if rules.kind_count < rules.prize_count:
            for kind in range(rules.kind_count):
                seen[bag + kind] /= np.float32(rules.copies[kind])
        seen[1] = np.float32(bag_points) / stake
        seen[2] = np.float32(rules.prize_count - game.sold - 1) / np.float32(rules.prize_count)
        seen[3] = np.float32(game.rebids) / np.float32(max(rules.max_rebids, 1))

    at += 2 * rules.kind_count
    if rules.history:
        _see_sales(game, rules, seat, seen[at:])
        at += rules.prize_count * (1 + rules.players)
    if rules.tie_history:
        _see_tie(game, rules, seat, seen[at:])


@rule
def _see_sales(game: State, rules: Rules, seat: int, seen: Array) -> None:
    for place in range(game.sold):
        if game.first_bids[place, 0] != NOTHING:  # a position may leave the past out
            at = place * (1 + rules.players)
            seen[at] = np.float32(rules.worth[game.order[place]]) / np.float32(rules.stake)
            for steps in range(rules.players):
                bid = game.first_bids[place, clockwise(rules, seat, steps)]
                seen[at + 1 + steps] = np.float32(bid) / np.float32(rules.most_tokens)


@rule
def _see_tie(game: State, rules: Rules, seat: int, seen: Array) -> None:
    for number in range(game.rebids):
        for steps in range(rules.players):
            bid = max(tied_bid(game, clockwise(rules, seat, steps), number), 0)
            seen[number * rules.players + steps] = np.float32(bid) / np.float32(rules.most_tokens)
