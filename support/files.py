"""Reading and writing users' files, so that a fault gives one plain sentence and loses nothing."""

import contextlib
import functools
import io
import os
import re
import shutil
import tomllib
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from bidzoo.support.errors import InputError

MAX_TOML_BYTES = 2**20


def read_limited(path: Path, limit: int, kind: str) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"The {kind} {path} cannot be read: {error.strerror}.") from None
    if len(content) > limit:
        raise InputError(f"The {kind} {path} is larger than the limit of {limit:,} bytes.")
    return content


def read_text(path: Path, limit: int, kind: str) -> str:
    return decoded(read_limited(path, limit, kind), f"The {kind} {path}")


def decoded(content: bytes, subject: str) -> str:
    """Text as people save it, in any encoding and with any line ends. `subject` names it in a message."""
    import chardet

    # Plain ASCII can look like the two that are excluded.
    found = chardet.detect(content, max_bytes=len(content) + 1, exclude_encodings=["utf-7", "hz"])
    if (encoding := found["encoding"]) is None:
        raise InputError(f"{subject} is not text; save it as UTF-8.")
    if not encoding.lower().startswith(("ascii", "utf-8")):
        warnings.warn(f"{subject} is not UTF-8, and was read as {encoding}.", stacklevel=2)
    return io.TextIOWrapper(io.BytesIO(content), encoding, errors="replace").read()


def is_stream(path: Path) -> bool:
    """Whether it is a pipe or a device, which can be written to but not replaced."""
    return path.exists() and (not path.is_file() or path.parent in (Path("/dev"), Path("/dev/fd")))


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write. Whenever the process dies, `path` holds either its old content or all of the new.

    A link is written through, and so is a pipe or a device.
    """
    try:
        if is_stream(path):
            with path.open("wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        stem = "." + os.fsdecode(os.fsencode(target.name)[:200])
        partial = target.with_name(f"{stem}.{os.getpid()}.partial")
        _sweep(target.parent)
        try:
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, partial)
            partial.replace(target)
        finally:
            if partial.exists():
                partial.unlink()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None


@functools.cache
def _sweep(folder: Path) -> None:
    """Once a process: remove the partial files that killed commands have left in a folder."""
    for left in folder.glob(".*.partial"):
        if writer := re.fullmatch(r"\..+\.(\d{1,9})\.partial", left.name):
            import psutil

            if not psutil.pid_exists(int(writer[1])):
                with contextlib.suppress(OSError):  # another user's, or just swept
                    left.unlink()


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def read_toml(path: Path, kind: str) -> dict[str, Any]:
    return parse_toml(read_limited(path, MAX_TOML_BYTES, kind), f"The {kind} {path}")


def parse_toml(content: bytes, subject: str) -> dict[str, Any]:
    text = decoded(content, subject)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{subject} is not valid TOML: {error}.") from None
