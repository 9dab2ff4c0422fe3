"""Measures bidzoo and its peers side by side, and prints the tables of docs/performance.md.

Needs Linux and the extra `bench`. Name sections to run only those: `python benchmarks/speed.py aec start`.
"""

import argparse
import functools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

GAMES = {"paper_auction": "Paper auction", "presidency": "Presidency"}
SMALL, LARGE = 4_096, 40_960
TRAINING_STEPS = 2_000_000

Rows = Iterator[list[str]]


def python(*arguments: object, **environment: str) -> Any:
    """The JSON that a fresh process prints."""
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return json.loads(done.stdout)


def run(*loop: object, cores: int = 1, **environment: str) -> Any:
    return python(Path(__file__).with_name("speed_loops.py"), cores, *loop, **environment)


measured = functools.cache(run)


def rate(decisions: float) -> str:
    return f"{decisions / 1e6:.2f} M" if decisions >= 1e6 else f"{float(f'{decisions:.3g}'):,.0f}"


def at_least(ratio: float, goal: float) -> list[str]:
    return [f"{ratio:.2f}×", f"{goal}×" + ("" if ratio >= goal else ", **missed**")]


def under(figure: float, goal: float, unit: str) -> list[str]:
    return [f"{figure:.2f}{unit}", f"under {goal}{unit}" + ("" if figure < goal else ", **missed**")]


def versus(ours: str, our_rate: float, peer: str, peer_rate: float, goal: float) -> list[str]:
    return [ours, rate(our_rate), peer, rate(peer_rate), *at_least(our_rate / peer_rate, goal)]


def batch() -> Rows:
    yield ["Batch", "Decisions/s", "Peer", "Decisions/s", "Ratio", "Goal"]
    for name, peer, goal in (("paper_auction", "kuhn_poker", 2), ("presidency", "leduc_holdem", 1)):
        yield versus(GAMES[name], measured("batch", name, SMALL), f"Pgx {peer}", run("pgx_batch", peer), goal)


def aec() -> Rows:
    yield ["AEC loop", "Decisions/s", "Peer", "Decisions/s", "Ratio", "Goal"]
    leduc = run("aec", "pettingzoo.classic.leduc_holdem_v4")
    ours = {name: run("aec", f"bidzoo.envs.{name}_v0") for name in GAMES}
    for name, goal in (("paper_auction", 15), ("presidency", 10)):
        yield versus(GAMES[name], ours[name], "PettingZoo leduc_holdem", leduc, goal)
    for cards in (13, 5):  # its default, and as many as the Paper auction has prizes
        peer = f"OpenSpiel goofspiel, {cards} cards"
        yield versus(GAMES["paper_auction"], ours["paper_auction"], peer, run("goofspiel", cards), 1)


def training() -> Rows:
    yield ["Training, two cores", "Decisions/s", "Peer", "Decisions/s", "Ratio", "Goal"]
    with tempfile.TemporaryDirectory() as folder:
        command = ["train", "paper_auction", "--steps", TRAINING_STEPS, "--out", f"{folder}/run"]
        report = python("-m", "bidzoo.cli", *command, "--games", 30, "--json")
    ours, peer = report["steps"] / report["training_seconds"], run("stock_ppo", cores=2)
    yield versus("`bidzoo train paper_auction`", ours, "MaskablePPO on 8 `gym_env`s", peer, 30)


def threads() -> Rows:
    yield ["Threads", "Games", "One thread", "Two threads", "Ratio", "Goal"]
    for name, title in GAMES.items():
        for size in (SMALL, LARGE):
            one, two = (run("threaded_batch", name, size, count, cores=2) for count in (1, 2))
            yield [title, f"{size:,}", rate(one), rate(two), *at_least(two / one, 1.6)]


def scaling() -> Rows:
    yield ["Cost a decision", f"{SMALL:,} games", f"{LARGE:,} games", "Ratio", "Goal"]
    for name, title in GAMES.items():
        small, large = (1e9 / measured("batch", name, size) for size in (SMALL, LARGE))
        yield [title, f"{small:.0f} ns", f"{large:.0f} ns", *under(large / small, 1.5, "×")]


def memory() -> Rows:
    yield ["Memory", "Games", "After 50 steps", "After 500 steps", "Bytes a game"]
    for name, title in GAMES.items():
        for size in (SMALL, LARGE):
            early, late = run("memory", name, size)
            yield [title, f"{size:,}", f"{early / 1e6:.1f} MB", f"{late / 1e6:.1f} MB", f"{late / size:,.0f}"]


def start() -> Rows:
    def seconds_to_first_steps(name: str, cache: str) -> float:
        began = time.time()
        return float(run("first_steps", name, NUMBA_CACHE_DIR=cache)) - began

    yield ["Start to first step", "First ever", "Goal", "Warm", "Goal"]
    for name, title in GAMES.items():
        with tempfile.TemporaryDirectory() as cache:
            cold = seconds_to_first_steps(name, cache)
            warm = statistics.median(seconds_to_first_steps(name, cache) for _ in range(5))
        yield [title, *under(cold, 30, " s"), *under(warm, 1.5, " s")]


SECTIONS = {section.__name__: section for section in (batch, aec, training, threads, scaling, memory, start)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)}")
    chosen = parser.parse_args().sections or list(SECTIONS)
    if strangers := set(chosen) - set(SECTIONS):
        parser.error(f"there is no section called {strangers.pop()}")
    for name in GAMES:
        run("first_steps", name)  # fills the compile cache, so that no figure includes a compile
    for section in chosen:
        header, *rows = SECTIONS[section]()
        print(*(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)), sep="\n")
        print(flush=True)


if __name__ == "__main__":
    main()
