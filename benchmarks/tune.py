"""Tunes a game's heuristics, and says which is then the strongest.

    python benchmarks/tune.py presidency

Every seat of every game gets a random heuristic with its settings shaken, and each heuristic then moves
toward the settings that won. Then each meets a table of each other. The one that takes the most, less what
its own table gives away, becomes `expert`: a lone specialist can do well, yet make an easy table.
"""

import argparse
import itertools
import tomllib
from typing import Any

import numpy as np
import tomli_w

from bidzoo.agents.base import draw_actions
from bidzoo.agents.heuristics import roster_of
from bidzoo.agents.heuristics.base import TUNED_FILE, Heuristic
from bidzoo.envs import GAMES, Batch, make_game
from bidzoo.envs.wins import win_shares
from bidzoo.eval.benchmark import measure
from bidzoo.support.arrays import Array

# The Paper auction's best bids change greatly with the number of players, so each has settings of its own.
TABLES = {"paper_auction": {str(seats): (seats,) for seats in range(2, 7)}, "presidency": {"any": (3, 4)}}
GAMES_A_GENERATION = {"paper_auction": 20_000, "presidency": 4_000}
GENERATIONS = 30
FIRST_SHAKE, LAST_SHAKE = 0.15, 0.06  # as shares of each parameter's range
STRIDE = 2.0  # how far past the winners' mean a step goes


def play_crowd(players: list[Heuristic], seating: Array, noise: Array, rng: np.random.Generator) -> Array:
    batch = Batch(players[0].game, len(seating), autoreset=False, illegal="raise")
    step = batch.reset(int(rng.integers(2**32)))
    rewards, rows = np.zeros(seating.shape), np.arange(len(seating))
    live = rows
    while len(rows):
        seats, actions = step.seat[live], np.empty(len(rows), np.int64)
        for index, player in enumerate(players):
            if len(own := np.flatnonzero(seating[rows, seats] == index)):
                seen, masks = step.observation[live[own]], step.action_mask[live[own]]
                chances = player.varied_probabilities(seen, masks, noise[rows[own], seats[own]])
                actions[own] = draw_actions(chances, rng.random(len(own)))
        step = batch.step(actions, only=rows)
        rewards[rows] += step.rewards
        live = np.flatnonzero(~step.done)
        rows = rows[live]
    return win_shares(rewards)


def generation(
    name: str, seats: int, settings: dict[str, dict[str, float]], shake: float, rng: np.random.Generator
) -> None:
    """Improve `settings` in place."""
    game = make_game(name, players=seats)
    players = [
        kind(game, settings.get(label) or {key: sum(ends) / 2 for key, ends in kind.parameters.items()})
        for label, kind in roster_of(name).players.items()
    ]
    seating = rng.integers(len(players), size=(GAMES_A_GENERATION[name], seats))
    noise = rng.normal(0, shake, (*seating.shape, max(len(player.parameters) for player in players)))
    shares = play_crowd(players, seating, noise, rng)
    for index, player in enumerate(players):
        won, tried = shares[seating == index], noise[seating == index]
        step = STRIDE * (np.average(tried, axis=0, weights=won + 1e-9) - tried.mean(axis=0))
        moved = player.varied_settings(step[None])[0].tolist()
        settings[player.label] = {
            key: round(value, 3) for key, value in zip(player.parameters, moved, strict=True)
        }


def tune(name: str, seat_counts: tuple[int, ...]) -> dict[str, Any]:
    rng = np.random.default_rng(0)
    settings: dict[str, dict[str, float]] = {}
    for seats, shake in zip(itertools.cycle(seat_counts), np.geomspace(FIRST_SHAKE, LAST_SHAKE, GENERATIONS)):
        generation(name, seats, settings, shake, rng)
    margins = sum(round_robin(name, seats, settings) for seats in seat_counts)
    print(
        seat_counts,
        ", ".join(f"{label} {margin:+.2f}" for label, margin in zip(settings, margins, strict=True)),
    )
    # Training starts from `expert`, so it cannot be one of those held out.
    expert = max(roster_of(name).trained_against, key=dict(zip(settings, margins, strict=True)).__getitem__)
    return {"expert": expert, **settings}


def round_robin(name: str, seats: int, settings: dict[str, dict[str, float]]) -> Array:
    """For each heuristic, what it takes from the others' tables less what they take from its own."""
    game = make_game(name, players=seats)
    players = [roster_of(name).players[label](game, values) for label, values in settings.items()]
    games = GAMES_A_GENERATION[name] // 5
    shares = np.array(
        [[measure(game, lone, table, games).win_share for table in players] for lone in players]
    )
    return shares.mean(axis=1) - shares.mean(axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=GAMES)
    name = parser.parse_args().game
    found = {key: tune(name, seat_counts) for key, seat_counts in TABLES[name].items()}
    stored = tomllib.loads(TUNED_FILE.read_text(encoding="utf-8")) | {name: found}
    TUNED_FILE.write_text(f"# Written by benchmarks/tune.py.\n\n{tomli_w.dumps(stored)}", encoding="utf-8")


if __name__ == "__main__":
    main()
