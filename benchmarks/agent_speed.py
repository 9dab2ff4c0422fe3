"""How quickly the general champions answer, on decisions from their own games with five players."""

import argparse
import statistics
import time
from collections.abc import Callable

import numpy as np
from results import table, write_section

from bidzoo.agents import Agent, load
from bidzoo.agents.playing import Ply, play_out
from bidzoo.agents.shipped import FOLDER
from bidzoo.support.arrays import Array

PLAYERS, ROWS, REPEATS = 5, 2048, 5
GAMES = {"paper_auction": 200, "presidency": 20}


def general_champion(game: str) -> Agent:
    """By its file, since `champion` would be a specialist under the Paper auction's standard rules."""
    return load(FOLDER / game / "champion.onnx", game, players=PLAYERS)


def real_decisions(agent: Agent, games: int) -> tuple[Array, Array]:
    """`ROWS` observations and masks, drawn evenly from whole games."""
    rng, seen = np.random.default_rng(0), []

    def decide(ply: Ply) -> Array:
        seen.append(ply.seen())
        return agent.sample(*seen[-1], rng)

    play_out(agent.game, np.arange(games), decide)
    observations, masks = map(np.concatenate, zip(*seen, strict=True))
    rows = rng.choice(len(masks), ROWS, replace=False)
    return observations[rows], masks[rows]


def seconds(work: Callable[[], object], times: int) -> float:
    """Of one call, as the median of several runs."""

    def run() -> float:
        start = time.process_time()
        for _ in range(times):
            work()
        return (time.process_time() - start) / times

    return statistics.median(run() for _ in range(REPEATS))


def figures(game: str) -> list[str]:
    agent, rng = general_champion(game), np.random.default_rng(0)
    seen, masks = real_decisions(agent, GAMES[game])
    free = np.flatnonzero(masks.sum(axis=1) > 1)[:1]
    return [
        f"`{game}`",
        f"{seconds(lambda: agent.sample(seen, masks, rng), 20) / ROWS * 1e6:.1f} µs",
        f"{seconds(lambda: agent.sample(seen[free], masks[free], rng), 500) * 1e6:.0f} µs",
        f"{seconds(lambda: general_champion(game), 2) * 1e3:.0f} ms",
    ]


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    headings = ["Game", f"A decision, in a batch of {ROWS:,}", "A decision alone", "Loading"]
    write_section(
        "Speed of the champions",
        f"The general champion's `sample`, on decisions from its own games with {PLAYERS} players. Each "
        f"figure is processor time on one core, and the median of {REPEATS} runs. Loading includes fitting "
        "the network to the rules.",
        table(headings, map(figures, GAMES)),
        timed=True,
    )


if __name__ == "__main__":
    main()
