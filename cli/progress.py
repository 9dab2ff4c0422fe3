"""Progress of a long job, on a terminal or off one."""

import contextlib
import datetime
import sys
import time
from collections.abc import Callable, Iterator

from bidzoo.cli.common import progress_bar
from bidzoo.support.text import counted

FIRST_LINE_SECONDS, LINE_SECONDS = 2, 10  # of progress that goes to a pipe or a file


@contextlib.contextmanager
def steps_shown(doing: str, noun: str) -> Iterator[Callable[[int, int], None]]:
    """A function of the steps done and their total, which moves a bar, or off a terminal writes lines."""
    due = 0.0
    first: list[tuple[float, int]] = []  # the pace counts from the first step, which had to wait for start-up

    def show(done: int, total: int) -> None:
        nonlocal due
        bar.update(task, completed=done, total=total)
        now = time.monotonic()
        if done and not first:
            first.append((now, done))
            due = now + FIRST_LINE_SECONDS
        if bar.disable and first and first[0][1] < done < total and now >= due:
            (began, before), due = first[0], now + LINE_SECONDS
            left = datetime.timedelta(seconds=round((now - began) * (total - done) / (done - before)))
            so_far = f"{done:,} of {counted(total, noun)} ({done / total:.0%})"
            print(f"{doing}: {so_far}, about {left} left", file=sys.stderr, flush=True)

    with progress_bar() as bar:
        task = bar.add_task(doing, total=None)
        yield show
