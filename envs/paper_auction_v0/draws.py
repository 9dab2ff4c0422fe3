"""Chance spelled out: each way in which the deal or a move can go, as a state from which the rules go so."""

import itertools
from collections import Counter
from typing import Any

from bidzoo.envs.engine.records import copied
from bidzoo.envs.events import play
from bidzoo.envs.game import Event, Game, Outcome
from bidzoo.support.arrays import Array


def first_prizes(game: Game[Any]) -> dict[int, Outcome]:
    values, prizes, outcomes = game.options.values, game.options.prizes, dict[int, Outcome]()
    for seed in itertools.count():
        state = game.deal(seed)
        prize = values[kind := int(state["order"][0, 0])]
        outcomes.setdefault(kind, Outcome(f"prize {prize}", prizes.count(prize) / len(prizes), state))
        if len(outcomes) == len(values):
            break
    return outcomes


def lots_and_prizes(game: Game[Any], state: Array, action: int) -> dict[int, Outcome]:
    """Who wins the lot, if there is one, and which prize comes next. Empty if neither is in doubt."""
    sale = _sale(game, state, action)
    if sale is None:
        return {}
    by_winner, seeds = {sale["seat"]: state}, itertools.count()
    while len(by_winner) < len(sale["lot"]):
        trial = copied(state)
        trial["seed"] = next(seeds)
        by_winner.setdefault((_sale(game, trial, action) or sale)["seat"], trial)

    values, following = game.options.values, int(state["sold"][0]) + 1
    bag = state["order"][0, following : len(game.options.prizes)].tolist()
    shares = {kind: copies / len(bag) for kind, copies in Counter(bag).items()} or {0: 1.0}
    outcomes = {}
    for winner, won in by_winner.items():
        for kind, share in shares.items():
            drawn = copied(won)
            drawn["order"][0, following : following + len(bag)] = sorted(bag, key=kind.__ne__)
            name = f"player_{winner} wins" + (f", prize {values[kind]}" if bag else "")
            outcomes[winner * len(values) + kind] = Outcome(name, share / len(by_winner), drawn)
    return outcomes if len(outcomes) > 1 else {}


def _sale(game: Game[Any], state: Array, action: int) -> Event | None:
    told = play(game, copied(state), action).told_to(None)
    return next((event for event in told if event["type"] == "sale"), None)
