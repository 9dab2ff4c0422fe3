"""Draws the picture in docs/solving.md: the first bid for each prize, and what other bids are worth."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from bidzoo.envs import make_game, paper_auction_v0
from bidzoo.solve import best_response, solve
from bidzoo.support.arrays import Array

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "opening_bids.png"
PLAYERS, PRIZES = (2, 3), (1, 2, 3, 4, 5)
PLAYED, OTHERS = "#d1495b", "#9db4c8"


def draw_prize(axes: Axes, mix: Array, worth: Array, players: int) -> None:
    axes.bar(np.arange(len(worth)), worth, 0.85, color=[PLAYED if chance else OTHERS for chance in mix])
    axes.axhline(1 / players, color="#555555", linewidth=0.6, linestyle=":")
    played = np.flatnonzero(mix)
    label = f"bids {' or '.join(map(str, played))}"
    axes.text(max(played.mean(), 4), 1 / players + 0.02, label, color=PLAYED, ha="center", weight="bold")
    axes.set(ylim=(0, 0.6), xlim=(-1, len(worth)))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.spines[["top", "right"]].set_visible(False)


def main() -> None:
    figure = Figure((11, 4.8), dpi=110, layout="constrained")
    grid = figure.subplots(len(PLAYERS), len(PRIZES), sharex=True, sharey=True)
    for row, players in zip(grid, PLAYERS, strict=True):
        agent = solve(make_game("paper_auction", players=players)).agent
        responder, env = best_response(agent).responder, paper_auction_v0.env(players=players)
        for axes, prize in zip(row, PRIZES, strict=True):
            env.reset(options={"position": {"prize": prize}})
            seen = env.observe("player_0")
            batch = seen["observation"][None], seen["action_mask"][None]
            draw_prize(axes, agent.probabilities(*batch)[0], responder.bid_values(*batch)[0], players)
        row[0].set_ylabel(f"{players} players\nwin share")
    for top, bottom, prize in zip(grid[0], grid[-1], PRIZES, strict=True):
        top.set_title(f"Prize {prize} comes first", size=11)
        bottom.set_xlabel("first bid")
    figure.suptitle(
        "What each first bid wins against the equilibrium, with best play after it", weight="bold"
    )
    figure.savefig(PICTURE, metadata={"Software": None})


if __name__ == "__main__":
    main()
