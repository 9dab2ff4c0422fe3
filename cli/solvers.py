"""What `bidzoo solve` and `bidzoo exploit` share."""

import argparse
import contextlib
from collections.abc import Callable, Iterator

from bidzoo.cli.common import progress_bar, whole_argument
from bidzoo.solve.workers import MAX_THREADS, USUAL_THREADS


def add_threads(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--threads",
        type=whole_argument(1, MAX_THREADS),
        metavar="N",
        help=f"threads for the solver (default: one a core, {USUAL_THREADS} at most)",
    )


@contextlib.contextmanager
def progress(description: str) -> Iterator[Callable[[float], None]]:
    """A bar, and the function that moves it to a part from 0 to 1."""
    with progress_bar() as bar:
        task = bar.add_task(description, total=1)
        yield lambda done: bar.update(task, completed=done)
