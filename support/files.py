"""Reading and writing users' files, so that a fault gives one plain sentence and loses nothing."""

import codecs
import os
import tomllib
from pathlib import Path
from typing import Any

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
    """Text as people save it: UTF-8, UTF-16 or Windows-1252, with any byte-order mark and line ends."""
    content = read_limited(path, limit, kind)
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    else:
        encodings = ["utf-8-sig", "cp1252"]
    for encoding in encodings:
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
    raise InputError(f"The {kind} {path} is not text; save it as UTF-8.")


def write_atomically(path: Path, content: bytes) -> None:
    """Whenever the process dies, `path` holds either its old content or the new."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None
    finally:
        if partial.exists():
            partial.unlink()


def read_toml(path: Path, kind: str) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, MAX_TOML_BYTES, kind))
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"The {kind} {path} is not valid TOML: {error}.") from None
