"""The entry point, which turns every expected failure into one sentence.

It imports next to nothing until Ctrl-C can be caught.
"""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal that lacks a character must not stop a report
        sys.stdout.reconfigure(errors="backslashreplace")
    usual_hook, sys.unraisablehook = sys.unraisablehook, _interrupt_again
    try:
        return _run(list(sys.argv[1:] if argv is None else argv))
    except (KeyboardInterrupt, Exception) as error:
        if not _came_of_interrupt(error):
            raise
        print("Interrupted.", file=sys.stderr)
        return 130
    finally:
        sys.unraisablehook = usual_hook


def _run(argv: list[str]) -> int:
    from bidzoo.cli import commands
    from bidzoo.support.errors import InputError
    from bidzoo.support.libraries import how_to_install
    from bidzoo.support.text import printable

    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: print(
                printable(f"Warning: {message}"), file=sys.stderr
            )
            return commands.run(argv)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except InputError as error:
        message = str(error)
    except MemoryError:
        message = "There is not enough memory for this; choose smaller rules, or fewer threads or workers."
    except ModuleNotFoundError as error:
        if not (message := how_to_install(error, f"`bidzoo {argv[0]}`")):
            raise
    except OSError as error:
        message = f"{error.filename}: {error.strerror}." if error.filename else f"{error}."
    print(printable(message), file=sys.stderr)
    return 2


def _came_of_interrupt(error: BaseException | None) -> bool:
    """A library that is interrupted while it loads may raise an error of its own."""
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or error.__context__
    return error is not None


def _interrupt_again(lost: Any) -> None:
    """Ctrl-C is swallowed if it lands in a finaliser, or in one of the compiler's callbacks."""
    if not isinstance(lost.exc_value, KeyboardInterrupt):
        sys.__unraisablehook__(lost)
        return
    import _thread
    import threading

    threading.Timer(0.01, _thread.interrupt_main).start()
