"""The levels against a table of `expert`, under rule sets drawn from the ranges that they were trained on.

    python benchmarks/any_rules.py GAME [--sets N] [--games N] [--seed S] [--agents SPEC...]

Each figure is a win share as a multiple of the fair share. The sets take each number of players in turn.
"""

import argparse
import math

import numpy as np
from champions import row

from bidzoo.agents import load_for
from bidzoo.envs import make_game
from bidzoo.envs.registry import part_by_game
from bidzoo.eval.benchmark import measure
from bidzoo.train.league.general.draws import draw_game, read_ranges

SEED = 2028  # no run was trained or chosen on these rules or deals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("game", choices=part_by_game("architecture"))
    parser.add_argument("--sets", type=int, default=30)
    parser.add_argument("--games", type=int, default=1200, help="for each agent under each set")
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--agents", nargs="+", default=["champion", "medium", "easy"])
    args = parser.parse_args()
    standard, rng = make_game(args.game), np.random.default_rng(args.seed)
    ranges, expert_tables = read_ranges(standard, {}), []
    fewest, most = map(int, ranges["players"])
    row("Players", *(f"`{agent}`" for agent in args.agents), "Rules")
    row(*["---"] * (len(args.agents) + 2))
    for number in range(args.sets):
        players = fewest + number % (most - fewest + 1)
        game = draw_game(standard, ranges | {"players": (players, players)}, rng)
        expert = load_for("expert", game)
        results = [
            measure(game, load_for(agent, game), expert, args.games, args.seed) for agent in args.agents
        ]
        expert_tables.append([[players, *(players * figure for figure in result[:3])] for result in results])
        cells = (f"{mean:.2f} ({low:.2f} to {high:.2f})" for _, mean, low, high in expert_tables[-1])
        row(str(players), *cells, " ".join(game.options.as_flags()))
    summarise(args.agents, np.array(expert_tables))


def summarise(agents: list[str], figures: np.ndarray) -> None:
    """`figures` is sets × agents × (players, mean, low, high)."""
    counts = sorted(set(figures[:, 0, 0].astype(int)))
    print()
    row("Agent", "Mean", *(f"{count} players" for count in counts), "Worst set", "Sets significantly below 1")
    row(*["---"] * (len(counts) + 4))
    for agent, (players, means, _, highs) in zip(agents, figures.transpose(1, 2, 0), strict=True):
        overall = f"{means.mean():.2f} ± {1.96 * means.std() / math.sqrt(len(means)):.2f}"
        by_count = (f"{means[players == count].mean():.2f}" for count in counts)
        row(f"`{agent}`", overall, *by_count, f"{means.min():.2f}", str((highs < 1 - 1e-9).sum()))


if __name__ == "__main__":
    main()
