"""An entrant's own files: listed in a folder or a zip, packed for the arena file, and unpacked to be run."""

import contextlib
import fnmatch
import functools
import hashlib
import io
import itertools
import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from bidzoo.support.errors import InputError, shown

MAX_FILES = 10_000
MAX_BYTES = 2**28
_MOST_DEPTH = 100
_LITTER = (
    *(".git", ".hg", ".idea", ".vscode", ".ipynb_checkpoints", ".*_cache", "__pycache__", "*.log", ".*.sw?"),
    *(".ds_store", "._*", "__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "*:zone.identifier"),
)


class File(NamedTuple):
    size: int
    read: Callable[[], bytes]
    is_link: bool = False
    """Then its content is where it leads."""


Files = dict[str, File]
"""By relative path, with forward slashes. A path that ends in one is a folder."""


def is_litter(path: str) -> bool:
    """Whether it is what systems and tools leave in a folder by themselves."""
    return any(fnmatch.fnmatchcase(part, each) for part in path.lower().split("/") for each in _LITTER)


def file_at(path: Path) -> File:
    return File(path.stat().st_size, path.read_bytes)


def files_in_folder(folder: Path) -> Files:
    """Links stay links, so that nothing from outside the folder is taken."""
    return _limited(_walk(folder, folder))


@contextlib.contextmanager
def files_in_zip(source: io.BytesIO) -> Iterator[Files]:
    """They can be read while it is open."""
    try:
        try:  # macOS and Linux write UTF-8 names without saying so
            archive = zipfile.ZipFile(source, metadata_encoding="utf-8")
        except UnicodeDecodeError:
            archive = zipfile.ZipFile(source)
        with archive:
            yield _checked(_limited(_member(archive, each) for each in archive.infolist()))
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        NotImplementedError,
        UnicodeError,
        OverflowError,
    ) as error:
        raise InputError(f"It cannot be read as a zip: {error}.") from None


def pack(files: Files) -> bytes:
    """As one zip."""
    _check_size(files)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, file in sorted(files.items()):
            if name.encode(errors="replace").decode() != name:
                raise InputError(f"The name of its file {shown(name)} is not UTF-8.")
            member = zipfile.ZipInfo(name)
            member.external_attr = (stat.S_IFLNK if file.is_link else stat.S_IFREG) << 16
            archive.writestr(member, file.read())
    return packed.getvalue()


def digests_in(packed: bytes) -> dict[str, str]:
    """The SHA-256 digest of each file."""
    with files_in_zip(io.BytesIO(packed)) as files:
        _check_size(files)
        found = {
            name: b"link to " * file.is_link + file.read() for name, file in files.items() if name[-1] != "/"
        }
    return {name: hashlib.sha256(content).hexdigest() for name, content in found.items()}


def unpack(files: Files, folder: Path) -> None:
    """Every file may be run, since a zip or a Windows disk does not say which could."""
    _check_size(files)
    for name, file in files.items():
        path = folder / name
        (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        if not name.endswith("/") and not file.is_link:
            path.write_bytes(file.read())
            path.chmod(0o755)
    for name, file in files.items():  # last, so that nothing is written through one
        if file.is_link:
            (folder / name).symlink_to(os.fsdecode(file.read()))


def _walk(top: Path, folder: Path) -> Iterator[tuple[str, File]]:
    for path in sorted(folder.iterdir()):
        if is_litter(path.name):
            continue
        name = _shallow(path.relative_to(top).as_posix())
        if path.is_symlink():
            target = os.readlink(path)
            if Path(target).is_relative_to(top):  # or it would break when the folder moves
                target = os.path.relpath(target, folder)
            yield name, File(len(target), functools.partial(os.fsencode, target), is_link=True)
        elif path.is_dir():
            yield f"{name}/", File(0, bytes)
            yield from _walk(top, path)
        elif path.is_file():
            yield name, file_at(path)


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> tuple[str, File]:
    # Only these two are unpacked piece by piece, and so never beyond the size that the zip states.
    if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("It has a password or an unusual compression; make a plain zip.")

    def read() -> bytes:
        with archive.open(member) as file:
            return file.read(member.file_size)

    written = _shallow(member.filename.replace("\\", "/"))
    name = PurePosixPath(written).as_posix() + "/" * written.endswith("/")
    return name, File(member.file_size, read, stat.S_ISLNK(member.external_attr >> 16))


def _shallow(name: str) -> str:
    if name.count("/") > _MOST_DEPTH:
        raise InputError(f"Its folders lie more than {_MOST_DEPTH} deep.")
    return name


def _limited(found: Iterable[tuple[str, File]]) -> Files:
    wanted = (each for each in found if not is_litter(each[0]) and each[0] != "./")
    if len(files := dict(itertools.islice(wanted, MAX_FILES + 1))) > MAX_FILES:
        raise InputError(f"It holds more than {MAX_FILES:,} files.")
    return files


def _checked(files: Files) -> Files:
    for name in files:
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts or any(str(each) in files for each in path.parents):
            raise InputError(f"Its file {shown(name)} would be unpacked outside its folder.")
    return files


def _check_size(files: Files) -> None:
    if (size := sum(file.size for file in files.values())) > MAX_BYTES:
        raise InputError(f"Its files take {size / 2**20:,.0f} MiB, and the limit is {MAX_BYTES >> 20} MiB.")
