"""Tunes a game's heuristics, and says which is then the strongest.

    python benchmarks/tune.py presidency

Each game seats heuristics with their settings shaken, and each heuristic then moves toward the settings that
won. Half of the tables are mixed. At the others, copies of one heuristic face a stranger, which is often
`random`: a style that lives off the others' mistakes does well alone, yet makes a table that anyone beats.
The one that then takes the most from the others' tables, less what its own gives away, becomes `expert`.
"""

import argparse
import functools
import itertools
import tomllib
from collections.abc import Sequence
from typing import Any

import numpy as np
import tomli_w

from bidzoo.agents.base import RandomAgent, draw_actions
from bidzoo.agents.heuristics import roster_of
from bidzoo.agents.heuristics.base import Heuristic
from bidzoo.agents.playing import Ply, play_out
from bidzoo.envs import Game, make_game
from bidzoo.eval.benchmark import measure
from bidzoo.support.arrays import Array

Settings = dict[str, dict[str, float]]

# The rule sets of one list share their settings. The Paper auction's first price is left as it is,
# because every stored general network reads that expert's bids.
RULES: dict[str, list[list[dict[str, Any]]]] = {
    "paper_auction": [
        [{"payment": payment, "players": players}] for payment in ("second", "all") for players in range(2, 7)
    ],
    "presidency": [[{"players": 3}, {"players": 4}]],
}
GAMES_A_GENERATION = {"paper_auction": 20_000, "presidency": 4_000}
GENERATIONS = 30
FIRST_SHAKE, LAST_SHAKE = 0.15, 0.06  # as shares of each parameter's range
STRIDE = 2.0  # how far past the winners' mean a step goes


def draw_tables(players: Sequence[Heuristic], shake: float, rng: np.random.Generator) -> tuple[Array, Array]:
    """Who sits where, games × seats, with `random` after the last player; and each seat's noise."""
    game = players[0].game
    games = GAMES_A_GENERATION[game.name]
    seating = rng.integers(len(players), size=(games, game.players))
    noise = rng.normal(0, shake, (*seating.shape, max(len(player.parameters) for player in players)))
    of_copies = slice(games // 2)
    for by_seat in (seating, noise):
        by_seat[of_copies, 2:] = by_seat[of_copies, 1:2]
    seating[: games // 4, 0] = len(players)
    return seating, noise


def play_shaken(players: list[Heuristic], seating: Array, noise: Array, rng: np.random.Generator) -> Array:
    """Each seat's payoff."""
    game = players[0].game

    def decide(ply: Ply) -> Array:
        actions, asked = np.empty(len(ply.rows), np.int64), seating[ply.rows, ply.seats]
        for index in np.unique(asked):
            own = np.flatnonzero(asked == index)
            if index == len(players):
                chances = RandomAgent(game, "random").probabilities(*ply.seen(own))
            else:
                shaken = noise[ply.rows[own], ply.seats[own]]
                chances = players[index].varied_probabilities(*ply.seen(own), shaken)
            actions[own] = draw_actions(chances, rng.random(len(own)))
        return actions

    return play_out(game, rng.integers(2**63, size=len(seating), dtype=np.uint64), decide)


def heuristics(game: Game[Any], settings: Settings) -> list[Heuristic]:
    return [roster_of(game).players[label](game, values) for label, values in settings.items()]


def generation(game: Game[Any], settings: Settings, shake: float, rng: np.random.Generator) -> None:
    """Improve `settings` in place."""
    players = heuristics(game, settings)
    seating, noise = draw_tables(players, shake, rng)
    shares = play_shaken(players, seating, noise, rng)
    for index, player in enumerate(players):
        won, tried = shares[seating == index], noise[seating == index]
        step = STRIDE * (np.average(tried, axis=0, weights=won + 1e-9) - tried.mean(axis=0))
        moved = player.varied_settings(step[None])[0].tolist()
        settings[player.label] = {
            key: round(value, 3) for key, value in zip(player.parameters, moved, strict=True)
        }


def round_robin(game: Game[Any], settings: Settings) -> Array:
    """For each heuristic, what it takes from the others' tables less what they take from its own."""
    players = [*heuristics(game, settings), RandomAgent(game, "random")]
    games = GAMES_A_GENERATION[game.name] // 10
    shares = np.array([[measure(game, lone, table, games).payoff for table in players] for lone in players])
    return (shares.mean(axis=1) - shares.mean(axis=0))[:-1]


def tune(games: Sequence[Game[Any]]) -> dict[str, Any]:
    rng, roster = np.random.default_rng(0), roster_of(games[0])
    settings = {
        label: {key: sum(ends) / 2 for key, ends in kind.parameters.items()}
        for label, kind in roster.players.items()
    }
    for game, shake in zip(itertools.cycle(games), np.geomspace(FIRST_SHAKE, LAST_SHAKE, GENERATIONS)):
        generation(game, settings, shake, rng)
    margins = dict(zip(settings, sum(round_robin(game, settings) for game in games), strict=True))
    print(*games[0].options.as_flags(), *(f"{label} {margin:+.2f}" for label, margin in margins.items()))
    # Training starts from `expert`, so it cannot be one of those held out.
    return {"expert": max(roster.trained_against, key=margins.__getitem__), **settings}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("game", choices=RULES)
    name = parser.parse_args().game
    roster = roster_of(name)
    assert roster.tuned_file
    stored = tomllib.loads(roster.tuned_file.read_text(encoding="utf-8"))
    for rule_sets in RULES[name]:
        keys = [str(rule_sets[0][option]) for option in roster.tuned_by]
        table = functools.reduce(lambda outer, key: outer.setdefault(key, {}), keys, stored)
        table.update(tune([make_game(name, **rules) for rules in rule_sets]))
    text = f"# Written by benchmarks/tune.py.\n\n{tomli_w.dumps(stored)}"
    roster.tuned_file.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
