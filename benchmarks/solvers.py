"""Time and peak memory of `bidzoo solve` and `bidzoo exploit` at full size, each in a process of its own.

Linux and macOS only.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from typing import Any, NamedTuple

from results import table, write_section

COMMANDS = [
    "solve paper_auction --rule players=2",
    "solve paper_auction",
    "exploit paper_auction optimal --rule players=2",
    "exploit paper_auction random",
    "exploit paper_auction expert --rule players=4",
    "exploit private_values equilibrium",
    "exploit private_values equilibrium --rule items=2",
]
WARM_UPS = [  # so that compiling is not timed
    "solve paper_auction --rule tokens=2",
    "exploit paper_auction optimal --rule players=2 --rule tokens=2",
    "exploit private_values truthful --rule top=2",
]
RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Run(NamedTuple):
    report: dict[str, Any]
    seconds: float
    gigabytes: float


def run(command: str, folder: str) -> Run:
    began = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "bidzoo.cli", *command.split(), "--json"],
        stdout=subprocess.PIPE,
        cwd=folder,
    )
    assert process.stdout
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"bidzoo {command} failed.")
    return Run(json.loads(output), time.perf_counter() - began, usage.ru_maxrss * RSS_UNIT / 1e9)


def result_of(report: dict[str, Any]) -> str:
    if "utility_loss" in report:
        return f"a utility loss of {report['utility_loss']:.6f}"
    if "low" in report:
        return f"{report['low']:.6f}" + ("" if report["exact"] else f" to {report['high']:.6f}")
    if report["exact"]:
        return f"{report['win_share'][0]:.6f}"
    return f"best response at most {report['best_response_win_share']:.6f}"


def row(label: str, done: Run) -> list[str]:
    return [label, result_of(done.report), f"{done.seconds:.0f} s", f"{done.gigabytes:.1f} GB"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for command in WARM_UPS:
            run(command, folder)
        rows = [row(f"`{command}`", run(command, folder)) for command in COMMANDS]
    write_section(
        "The solvers",
        "Whole commands, with start-up but with the kernels already compiled.",
        table(["`bidzoo …`", "Result", "Time", "Peak memory"], rows),
        timed=True,
    )


if __name__ == "__main__":
    main()
