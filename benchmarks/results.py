"""Writes a benchmark's figures into docs/results.md, and the tables that they are given in."""

import os
import platform
import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "results.md"


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (headings, ["---"] * len(headings), *rows))


def plus_minus(result: Sequence[float], digits: int = 3) -> str:
    """For a `Result` or an `Estimate`: the mean, and the longer arm of its interval."""
    mean, low, high = result[:3]
    return f"{mean:.{digits}f} ± {max(high - mean, mean - low):.{digits}f}"


def write_section(title: str, *paragraphs: str, timed: bool = False) -> None:
    """Print the section, and put it in place of the one with that title. It ends with this run's command.

    The paragraphs give the method and the tables. A section that is `timed` also names the machine.
    """
    command = shlex.join(["python", f"benchmarks/{Path(sys.argv[0]).name}", *sys.argv[1:]])
    origin = f"From `{command}`" + (f", on {_machine()}." if timed else ".")
    section = "\n\n".join([f"## {title}", *paragraphs, origin])
    print(section, flush=True)
    opening, *sections = re.split(r"\n+(?=## )", PAGE.read_text("utf-8").strip())
    by_heading = {each.partition("\n")[0]: each for each in [*sections, section]}
    PAGE.write_text("\n\n".join([opening, *by_heading.values()]) + "\n", "utf-8")


def _machine() -> str:
    about = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", about.read_text()) if about.exists() else None
    return f"{os.cpu_count()} cores of {named[1] if named else platform.processor()}"
