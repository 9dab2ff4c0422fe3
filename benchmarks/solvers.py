"""Time and peak memory of `bidzoo solve` and `bidzoo exploit` at full size, each in a process of its own.

Run `python benchmarks/solvers.py` for all of them, or name some. Linux and macOS only.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

COMMANDS = {
    "solve-2": "solve paper_auction --rule players=2",
    "solve-3": "solve paper_auction",
    "solve-4": "solve paper_auction --rule players=4",
    "optimal": "exploit paper_auction optimal --rule players=2",
    "random": "exploit paper_auction random",
    "network": "exploit paper_auction champion",
    "network-gap": "exploit paper_auction champion --gap 0.01",
    "expert-4": "exploit paper_auction expert --rule players=4",
    "random-4": "exploit paper_auction random --rule players=4 --minutes 1",
    "network-4": "exploit paper_auction champion --rule players=4 --minutes 1",
}
WARM_UPS = [  # so that compiling is not timed
    "solve paper_auction --rule tokens=2",
    "exploit paper_auction optimal --rule players=2 --rule tokens=2",
]
RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Run(NamedTuple):
    report: dict[str, Any]
    seconds: float
    cpu_seconds: float
    gigabytes: float


def run(command: str, folder: str, **environment: str) -> Run:
    began = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "bidzoo.cli", *command.split(), "--json"],
        stdout=subprocess.PIPE,
        cwd=folder,
        env=os.environ | environment,
    )
    assert process.stdout
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"bidzoo {command} failed.")
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Run(json.loads(output), time.perf_counter() - began, cpu_seconds, usage.ru_maxrss * RSS_UNIT / 1e9)


def result_of(report: dict[str, Any]) -> str:
    if "low" in report:
        return f"{report['low']:.6f}" + ("" if report["exact"] else f" to {report['high']:.6f}")
    if report["exact"]:
        return f"{report['win_share'][0]:.6f}"
    return f"best response at most {report['best_response_win_share']:.6f}"


def print_row(label: str, done: Run) -> None:
    figures = f"{done.seconds:.0f} s | {done.cpu_seconds:.0f} s | {done.gigabytes:.1f} GB"
    print(f"| {label} | {result_of(done.report)} | {figures} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(COMMANDS))
    names = parser.parse_args().names or list(COMMANDS)
    if unknown := set(names) - set(COMMANDS):
        parser.error(f"unknown: {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as folder:
        for command in WARM_UPS:
            run(command, folder)
        print("| `bidzoo …` | Result | Time | CPU time | Peak memory |\n|---|---|---|---|---|")
        for name in names:
            print_row(f"`{COMMANDS[name]}`", run(COMMANDS[name], folder))
            if name == "solve-2":
                cold = run(COMMANDS[name], folder, NUMBA_CACHE_DIR=str(Path(folder, "empty")))
                print_row("The same on a first run, which compiles", cold)


if __name__ == "__main__":
    main()
