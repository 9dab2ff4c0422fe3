"""The levels under rule sets that are drawn from the ranges of their training.

    python benchmarks/any_rules.py GAME [--sets N] [--games N] [--seed S] [--agents AGENT...]

They meet tables of `expert` and of each held-out rival and, in small Paper auctions, the exact best response.
"""

import argparse
from collections.abc import Sequence
from typing import Any

import numpy as np
from champions import TITLES
from results import plus_minus, table, write_section

from bidzoo.agents import load_for
from bidzoo.agents.heuristics import roster_of
from bidzoo.agents.loading import crowd_of
from bidzoo.envs import Game, make_game
from bidzoo.eval.benchmark import measure
from bidzoo.solve import best_response
from bidzoo.support.arrays import Array
from bidzoo.support.intervals import Estimate
from bidzoo.train.recipes.draws import draw_game, read_ranges

SEED = 2028  # no run was trained or chosen on these rules or deals
SETS_AND_GAMES = {"paper_auction": (30, 300), "presidency": (20, 300)}
VARIANTS = {"paper_auction": [{"payment": each} for each in ("first", "second", "all")], "presidency": [{}]}
SMALL_SETS, SMALL = 24, {"players": (2, 3), "tokens": (10, 24), "prize_count": (3, 5)}


def draw_sets(game: Game[Any], count: int, seed: int, **narrower: tuple[int, int]) -> list[Game[Any]]:
    """They take each number of players in turn."""
    ranges, rng = read_ranges(game, narrower), np.random.default_rng(seed)
    fewest, most = map(int, ranges["players"])
    seats = (fewest + number % (most - fewest + 1) for number in range(count))
    return [draw_game(game, ranges | {"players": (players, players)}, rng) for players in seats]


def held_out(game: Game[Any]) -> list[str]:
    return [*roster_of(game).held_out, *(crowd_of(game)[1] if game.parts.crowd else ())]


def multiples(agent: str, sets: Sequence[Game[Any]], rivals: Sequence[str], games: int, seed: int) -> Array:
    """Sets × rivals: the win share against a table of each, as a multiple of the fair share."""
    shares = []
    for game in sets:
        player = load_for(agent, game)
        shares.append([measure(game, player, load_for(rival, game), games, seed).payoff for rival in rivals])
    return np.array(shares) * [[game.players] for game in sets]


def gains(agent: str, sets: Sequence[Game[Any]]) -> Array:
    """(sets,): what the exact best response takes beyond the fair share."""
    responses = (best_response(load_for(agent, game), gap=0, threads=1) for game in sets)
    return np.array([response.win_share - response.fair_share for response in responses])


def strength(name: str, agents: Sequence[str], count: int, games: int, seed: int) -> list[str]:
    rivals, rows = held_out(make_game(name)), []
    for variant in VARIANTS[name]:
        sets = draw_sets(make_game(name, **variant), count, seed)
        for agent in agents:
            strangers = multiples(agent, sets, rivals, games, seed)
            by_set, experts = (
                strangers.mean(axis=1),
                multiples(agent, sets, ["expert"], 3 * games, seed)[:, 0],
            )
            rows.append(
                [
                    *(f"`{label}`" for label in (*variant.values(), agent)),
                    plus_minus(Estimate.of(by_set), 2),
                    *(f"{each.min():.2f}" for each in (by_set, strangers.mean(axis=0), strangers)),
                    plus_minus(Estimate.of(experts), 2),
                    f"{experts.min():.2f}",
                ]
            )
    headings = [*map(str.capitalize, VARIANTS[name][0]), "Agent", "Held out: mean"]
    headings += ["Worst set", "Worst rival", "Worst table", "`expert`: mean", "Worst set"]
    return [
        f"{count} rule sets are drawn from the [ranges](champions.md#ranges), with each number of players in "
        f"turn. Under each, the agent plays {games:,} games against a table of each of the {len(rivals)} "
        f"held-out rivals, and {3 * games:,} against a table of `expert`. A figure is its win share as a "
        "multiple of the fair share. The worst set is a mean over the rivals, the worst rival a mean over "
        "the sets, and the worst table one rival under one set.",
        table(headings, rows),
    ]


def exploitability(agents: Sequence[str], seed: int) -> list[str]:
    sets = draw_sets(make_game("paper_auction"), SMALL_SETS, seed, **SMALL)
    seats, rows = np.array([game.players for game in sets]), []
    for agent in agents:
        gained = gains(agent, sets)
        by_seats = (f"{gained[seats == players].mean():.3f}" for players in (2, 3))
        rows.append([f"`{agent}`", plus_minus(Estimate.of(gained)), *by_seats, f"{gained.max():.3f}"])
    return [
        "What the exact best response wins above the fair share, as a mean over the seats, under first price "
        f"on {SMALL_SETS} sets that are small enough: 2 or 3 players, 10 to 24 tokens and 3 to 5 prizes.",
        table(["Against a table of", "Mean", "2 players", "3 players", "Worst set"], rows),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("game", choices=VARIANTS)
    parser.add_argument("--sets", type=int)
    parser.add_argument("--games", type=int, help="against each held-out rival, under each set")
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--agents", nargs="+", default=["champion", "medium", "easy", "expert"])
    args = parser.parse_args()
    sets, games = SETS_AND_GAMES[args.game]
    paragraphs = strength(args.game, args.agents, args.sets or sets, args.games or games, args.seed)
    if args.game == "paper_auction":
        paragraphs += exploitability(args.agents, args.seed)
    write_section(f"{TITLES[args.game]} under drawn rules", *paragraphs)


if __name__ == "__main__":
    main()
