"""Measures bidzoo and its peers side by side, and prints the tables of docs/performance.md.

Needs Linux, Git and the extra `bench`. To run only some sections: `python benchmarks/speed.py aec start`.
"""

import argparse
import atexit
import contextlib
import functools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

GAMES = {"paper_auction": "Paper auction", "presidency": "Presidency"}
SMALL, LARGE = 4_096, 40_960
ALTERNATIONS = 5
TRAINING_STEPS = 2_000_000
RELEASE = "15ef045"
PATIENCE = 45  # seconds of training

REPOSITORY = Path(__file__).parents[1]
EXAMPLE_GAME = REPOSITORY / "examples" / "goofspiel" / "src"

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


@functools.cache
def released() -> dict[str, str]:
    """The variables under which `bidzoo` is the earlier release."""
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    archive = subprocess.check_output(["git", "archive", "--prefix=bidzoo/", RELEASE], cwd=REPOSITORY)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return {"PYTHONPATH": folder}


def alternated(*loops: Sequence[object], cores: int = 1, **peer_environment: str) -> list[list[float]]:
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
        processes = [
            stack.enter_context(subprocess.Popen(command, env=os.environ | environment, **pipes))
            for command, environment in zip(commands, ({}, peer_environment), strict=True)
        ]

        def measure(process: Any) -> float:
            print(file=process.stdin)
            return float(process.stdout.readline())

        _warm_up, *turns = ([measure(process) for process in processes] for _ in range(1 + ALTERNATIONS))
    return turns


def rate(decisions: float) -> str:
    return f"{decisions / 1e6:.2f} M" if decisions >= 1e6 else f"{float(f'{decisions:.3g}'):,.0f}"


def compared(turns: list[list[float]], unit: Callable[[float], str] = rate) -> list[str]:
    """The median of the first and of the second figures, then of their ratios, with the range of those."""
    ratios = [first / second for first, second in turns]
    medians = (unit(statistics.median(figures)) for figures in zip(*turns, strict=True))
    return [*medians, f"{statistics.median(ratios):.2f}× ({min(ratios):.2f} to {max(ratios):.2f})"]


def batch() -> Rows:
    yield ["Batch", "Peer", "Decisions/s", "Peer's", "Ratio"]
    for name, peer in (("paper_auction", "kuhn_poker"), ("presidency", "leduc_holdem")):
        yield [GAMES[name], f"Pgx {peer}", *compared(alternated(["batch", name], ["pgx_batch", peer]))]
    yield ["Goofspiel", "OpenSpiel goofspiel", *compared(alternated(["batch", "goofspiel"], ["goofspiel"]))]


def aec() -> Rows:
    yield ["AEC loop", "Peer", "Decisions/s", "Peer's", "Ratio"]
    for name, title in GAMES.items():
        turns = alternated(["aec", f"bidzoo.envs.{name}_v0"], ["aec", "pettingzoo.classic.leduc_holdem_v4"])
        yield [title, "PettingZoo leduc_holdem", *compared(turns)]
    yield ["Goofspiel", "OpenSpiel goofspiel", *compared(alternated(["aec", "goofspiel"], ["goofspiel"]))]


def snapshots() -> Rows:
    yield ["`child`", "Time", "OpenSpiel leduc_poker's", "Ratio"]
    for name, title in GAMES.items():
        turns = [[1e6 / figure for figure in turn] for turn in alternated(["child", name], ["leduc_child"])]
        yield [title, *compared(turns, "{:.2f} µs".format)]


def training() -> Rows:
    yield ["Training, two cores", "Peer", "Decisions/s", "Peer's", "Ratio"]
    with tempfile.TemporaryDirectory() as folder:
        command = ["train", "paper_auction", "--steps", TRAINING_STEPS, "--out", f"{folder}/run"]
        report = python("-m", "bidzoo.cli", *command, "--games", 30, "--json")
    ours, peer = report["steps"] / report["training_seconds"], run("stock_ppo", cores=2)
    names = "`bidzoo train paper_auction`", "MaskablePPO on 8 `gym_env`s"
    yield [*names, rate(ours), rate(peer), f"{ours / peer:.0f}×"]


def threads() -> Rows:
    yield ["Threads", "Games", "Two threads", "One thread", "Ratio"]
    for name, title in GAMES.items():
        for size in (SMALL, LARGE):
            turns = alternated(*(["threaded_batch", name, size, count] for count in (2, 1)), cores=2)
            yield [title, f"{size:,}", *compared(turns)]


def memory() -> Rows:
    yield ["Memory", "Games", "After 50 steps", "After 500 steps", "Bytes a game"]
    for name, title in GAMES.items():
        for size in (SMALL, LARGE):
            early, late = run("memory", name, size)
            yield [title, f"{size:,}", f"{early / 1e6:.1f} MB", f"{late / 1e6:.1f} MB", f"{late / size:,.0f}"]


def start() -> Rows:
    yield ["Start to first step", "First ever", "Warm"]
    for name, title in GAMES.items():
        with tempfile.TemporaryDirectory() as cache:
            cold, *warm = (seconds_from_launch("first_steps", name, NUMBA_CACHE_DIR=cache) for _ in range(6))
        yield [title, f"{cold:.1f} s", f"{statistics.median(warm):.1f} s"]


def loops() -> Rows:
    yield ["Loop", "Game", "Decisions/s", f"{RELEASE}'s", "Ratio"]
    for name, title in GAMES.items():
        kinds = {"AEC": ["aec", f"bidzoo.envs.{name}_v0"]}
        kinds |= {f"`{kind}`": ["versus", kind, name] for kind in ("gym_env", "vec_env")}
        for kind, loop in kinds.items():
            yield [kind, title, *compared(alternated(loop, loop, **released()))]


def first_eval() -> Rows:
    def seconds(environment: dict[str, str]) -> float:
        with tempfile.TemporaryDirectory() as cache:
            return seconds_from_launch("first_eval", NUMBA_CACHE_DIR=cache, **environment)

    yield ["First ever", "Time", f"{RELEASE}'s", "Ratio"]
    turns = [[seconds({}), seconds(released())] for _ in range(ALTERNATIONS)]
    yield ["`bidzoo eval presidency expert`", *compared(turns, "{:.1f} s".format)]


def learning() -> Rows:
    yield ["Seed", "Time to 0.65", f"{RELEASE}'s"]
    for seed in range(3):
        times = (
            run("seconds_to_strength", seed, PATIENCE, **environment) for environment in ({}, released())
        )
        yield [str(seed), *(f"{seconds:.0f} s" if seconds else f"over {PATIENCE} s" for seconds in times)]


SECTIONS = {
    section.__name__: section
    for section in (batch, aec, snapshots, training, threads, memory, start, loops, first_eval, learning)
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
        header, *rows = SECTIONS[section]()
        print(*(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)), sep="\n")
        print(flush=True)


if __name__ == "__main__":
    main()
