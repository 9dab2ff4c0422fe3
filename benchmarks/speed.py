"""Measures bidzoo and its peers side by side, and writes the tables into docs/results.md.

Needs Linux and the extra `bench`. To run only some sections: `python benchmarks/speed.py aec start`.
"""

import argparse
import contextlib
import importlib.metadata
import inspect
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from results import table, write_section

GAMES = {"paper_auction": "Paper auction", "presidency": "Presidency", "private_values": "Private values"}
IN_OPEN_SPIEL = [
    ("private_values", "Private values", "first_sealed_auction"),
    ("goofspiel", "Goofspiel", "goofspiel"),
]
SMALL, LARGE = 4_096, 40_960
ALTERNATIONS = 5
TRAINING_STEPS = 2_000_000

EXAMPLE_GAME = Path(__file__).parents[1] / "examples" / "goofspiel" / "src"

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


def seconds_from_launch(*loop: object, **environment: str) -> float:
    began = time.time()
    return float(run(*loop, **environment)) - began


def alternated(*loops: Sequence[object], cores: int = 1) -> list[list[float]]:
    """The rate of two loops, in each of several turns. Each loop has a process, which waits between turns."""
    script = Path(__file__).with_name("speed_loops.py")
    with contextlib.ExitStack() as stack:
        commands = ([sys.executable, script, str(cores), "serve", *map(str, loop)] for loop in loops)
        pipes: dict[str, Any] = {
            "stdin": subprocess.PIPE,
            "stdout": subprocess.PIPE,
            "text": True,
            "bufsize": 1,
        }
        processes = [stack.enter_context(subprocess.Popen(command, **pipes)) for command in commands]

        def measure(process: Any) -> float:
            print(file=process.stdin)
            return float(process.stdout.readline())

        _warm_up, *turns = ([measure(process) for process in processes] for _ in range(1 + ALTERNATIONS))
    return turns


def rate(decisions: float) -> str:
    return f"{decisions / 1e6:.2f} M" if decisions >= 1e6 else f"{float(f'{decisions:.3g}'):,.0f}"


def compared(turns: list[list[float]]) -> list[str]:
    """The median of the first and of the second figures, then of their ratios, with the range of those."""
    ratios = [first / second for first, second in turns]
    medians = (rate(statistics.median(figures)) for figures in zip(*turns, strict=True))
    return [*medians, f"{statistics.median(ratios):.2f}× ({min(ratios):.2f} to {max(ratios):.2f})"]


def batch() -> Rows:
    """Speed of a batch

    4,096 games a step. Pgx is jitted and vmapped, with its `auto_reset`, and the choice of action is timed
    neither for it nor for us. OpenSpiel has no batch, so its figure is that of the loop that the AEC
    environments are set against. [Performance](performance.md) gives the method.
    """
    yield ["Batch", "Peer", "Decisions/s", "Peer's", "Ratio"]
    for name, peer in (("paper_auction", "kuhn_poker"), ("presidency", "leduc_holdem")):
        yield [GAMES[name], f"Pgx {peer}", *compared(alternated(["batch", name], ["pgx_batch", peer]))]
    for name, title, peer in IN_OPEN_SPIEL:
        yield [title, f"OpenSpiel {peer}", *compared(alternated(["batch", name], [peer]))]


def aec() -> Rows:
    """Speed of an AEC loop

    `agent_iter`, `last` and `step`, with resets. OpenSpiel is driven from Python, and produces each seat's
    observation tensor and mask. The choice of action is timed on both sides.
    """
    yield ["AEC loop", "Peer", "Decisions/s", "Peer's", "Ratio"]
    for name in ("paper_auction", "presidency"):
        turns = alternated(["aec", f"bidzoo.envs.{name}_v0"], ["aec", "pettingzoo.classic.leduc_holdem_v4"])
        yield [GAMES[name], "PettingZoo leduc_holdem", *compared(turns)]
    for name, title, peer in IN_OPEN_SPIEL:
        module = f"bidzoo.envs.{name}_v0" if name in GAMES else name
        yield [title, f"OpenSpiel {peer}", *compared(alternated(["aec", module], [peer]))]


def snapshots() -> Rows:
    """Speed of a snapshot

    Copying a game and making one move, over the moves of whole games.
    """
    yield ["`child`", "Calls/s", "OpenSpiel leduc_poker's", "Ratio"]
    for name, title in GAMES.items():
        yield [title, *compared(alternated(["child", name], ["leduc_child"]))]


def training() -> Rows:
    """Speed of training

    Decisions that the learner trains on, by the clock, in one run of 2,000,000 steps. The peer is two
    rollouts and updates at MaskablePPO's defaults, against `random`, the quickest opponent.
    """
    yield ["Training, two cores", "Peer", "Decisions/s", "Peer's", "Ratio"]
    with tempfile.TemporaryDirectory() as folder:
        command = ["train", "paper_auction", "--steps", TRAINING_STEPS, "--out", f"{folder}/run"]
        report = python("-m", "bidzoo.cli", *command, "--games", 30, "--json")
    ours, peer = report["steps"] / report["training_seconds"], run("stock_ppo", cores=2)
    names = "`bidzoo train paper_auction`", "MaskablePPO on 8 `gym_env`s"
    yield [*names, rate(ours), rate(peer), f"{ours / peer:.0f}×"]


def threads() -> Rows:
    """Threads in a batch

    `batch_env(size, threads=2)`, in decisions a second by the clock. Between steps the caller's thread reads
    the masks and chooses actions, untimed.
    """
    yield ["Threads", "Games", "Two threads", "One thread", "Ratio"]
    for name, title in GAMES.items():
        for size in (SMALL, LARGE):
            turns = alternated(*(["threaded_batch", name, size, count] for count in (2, 1)), cores=2)
            yield [title, f"{size:,}", *compared(turns)]


def memory() -> Rows:
    """Memory of a batch

    The resident memory that a batch adds to its process, with the caller holding one step.
    """
    yield ["Memory", "Games", "After 50 steps", "After 500 steps", "Bytes a game"]
    for name, title in GAMES.items():
        for size in (SMALL, LARGE):
            early, late = run("memory", name, size)
            yield [title, f"{size:,}", f"{early / 1e6:.1f} MB", f"{late / 1e6:.1f} MB", f"{late / size:,.0f}"]


def start() -> Rows:
    """Start-up

    From launching Python to the first step of both an AEC environment and a batch, by the clock. The first
    ever start has an empty [compile cache](environments.md#the-compile-cache). Warm is the median of five.
    """
    yield ["Start to first step", "First ever", "Warm"]
    for name, title in GAMES.items():
        with tempfile.TemporaryDirectory() as cache:
            cold, *warm = (seconds_from_launch("first_steps", name, NUMBA_CACHE_DIR=cache) for _ in range(6))
        yield [title, f"{cold:.1f} s", f"{statistics.median(warm):.1f} s"]


SECTIONS = {
    section.__name__: section for section in (batch, aec, snapshots, training, threads, memory, start)
}
"""Each docstring is the section's title and its method."""
PEERS = {
    "batch": ("pgx", "jax", "open-spiel"),
    "aec": ("pettingzoo", "open-spiel"),
    "snapshots": ("open-spiel",),
    "training": ("sb3-contrib",),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)}")
    chosen = parser.parse_args().sections or list(SECTIONS)
    if strangers := set(chosen) - set(SECTIONS):
        parser.error(f"there is no section called {strangers.pop()}")
    os.environ["PYTHONPATH"] = os.pathsep.join(
        filter(None, [os.environ.get("PYTHONPATH"), str(EXAMPLE_GAME)])
    )
    for name in GAMES:
        run("first_steps", name)  # fills the compile cache, so that no figure includes a compile
    for section in chosen:
        title, method = inspect.cleandoc(SECTIONS[section].__doc__ or "").split("\n\n")
        if peers := [f"{peer} {importlib.metadata.version(peer)}" for peer in PEERS.get(section, ())]:
            method += f"\nPeers: {', '.join(peers)}."
        headings, *rows = SECTIONS[section]()
        write_section(title, method, table(headings, rows), timed=True)


if __name__ == "__main__":
    main()
