"""Replies that have been paid for, kept on disk so that a run that stops can be taken up again."""

import contextlib
import json
import os
import sqlite3
import threading
from collections.abc import Iterator
from pathlib import Path

from bidzoo.envs import InputError
from bidzoo.envs.text.dialogue import Reply
from bidzoo.support.formats import check_format

APPLICATION_ID = int.from_bytes(b"bidr")
FORMAT = 1
NOWHERE = Path(":memory:")
_BUSY_SECONDS = 120


def usual_path() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "bidzoo" / "replies.db"


class Journal:
    """An SQLite file of replies, each under a digest of all that led to it.

    The usual file forgets a reply once its run has finished, since another model may then be served under
    the same name. A file that is named keeps everything.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path, self._forgets = path or usual_path(), path is None
        self._lock = threading.Lock()
        self._used: set[str] = set()
        if self._forgets:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._guarded():
            self._file = sqlite3.connect(self.path, _BUSY_SECONDS, check_same_thread=False)
            with self._file:
                self._file.execute("BEGIN IMMEDIATE")
                if not self._value("SELECT count(*) FROM sqlite_master"):
                    self._file.execute("CREATE TABLE replies (digest TEXT PRIMARY KEY, reply TEXT NOT NULL)")
                    self._file.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                    self._file.execute(f"PRAGMA user_version = {FORMAT}")
            if self._value("PRAGMA application_id") != APPLICATION_ID:
                raise InputError(f"{self.path} is not a file of replies.")
            check_format(self._value("PRAGMA user_version"), FORMAT, f"The file of replies {self.path}")

    def is_used(self, digest: str) -> bool:
        """Whether this run has asked for it before."""
        return digest in self._used

    def find(self, digest: str) -> Reply | None:
        with self._guarded():
            self._used.add(digest)
            row = self._file.execute("SELECT reply FROM replies WHERE digest = ?", [digest]).fetchone()
        return Reply(**json.loads(row[0])) if row else None

    def keep(self, digest: str, reply: Reply) -> None:
        with self._guarded(), self._file:
            self._file.execute("REPLACE INTO replies VALUES (?, ?)", [digest, json.dumps(reply._asdict())])

    def settle(self) -> None:
        """The games of the replies so far have been reported or stored."""
        with self._guarded(), self._file:
            if self._forgets:
                self._file.executemany("DELETE FROM replies WHERE digest = ?", zip(self._used))
            self._used.clear()

    def close(self) -> None:
        with self._lock:
            self._file.close()

    def _value(self, query: str) -> int:
        return int(self._file.execute(query).fetchone()[0])

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.Error as error:
            raise InputError(f"The file of replies {self.path} cannot be used: {error}.") from error
