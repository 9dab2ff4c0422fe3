"""The SQLite file. Each write is one transaction, and a game's key is its place in the schedule."""

import contextlib
import json
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bidzoo.envs import InputError
from bidzoo.eval.arena.entrants import Entrant
from bidzoo.eval.arena.season import Season
from bidzoo.support.arrays import Array
from bidzoo.support.errors import unknown
from bidzoo.support.formats import check_format

APPLICATION_ID = int.from_bytes(b"bidz")
SCHEMA_VERSION = 2
BUSY_SECONDS = 120

_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = 1;
CREATE TABLE season (id INTEGER PRIMARY KEY CHECK (id = 1), settings TEXT NOT NULL);
CREATE TABLE entrants (
    id INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, spec TEXT NOT NULL,
    folder TEXT NOT NULL, files TEXT NOT NULL, retired INTEGER NOT NULL);
CREATE TABLE contents (entrant INTEGER PRIMARY KEY REFERENCES entrants, content BLOB NOT NULL);
CREATE TABLE names (
    name TEXT PRIMARY KEY, entrant INTEGER NOT NULL REFERENCES entrants, reference INTEGER NOT NULL);
CREATE TABLE timings (
    entrant INTEGER PRIMARY KEY REFERENCES entrants, moves INTEGER NOT NULL, seconds REAL NOT NULL);
CREATE TABLE best_responses (
    entrant INTEGER PRIMARY KEY REFERENCES entrants, low REAL NOT NULL, high REAL NOT NULL);
CREATE TABLE games (
    entrant INTEGER NOT NULL REFERENCES entrants, rival INTEGER NOT NULL REFERENCES entrants,
    deal INTEGER NOT NULL, seat INTEGER NOT NULL, share REAL NOT NULL, moves BLOB NOT NULL,
    offender INTEGER, fault TEXT, detail TEXT,
    PRIMARY KEY (entrant, rival, deal, seat)) WITHOUT ROWID;
CREATE INDEX faults ON games (entrant, rival, deal, seat) WHERE fault IS NOT NULL
"""
# By table: the columns that schema 2 adds, each with what it holds for a row of schema 1.
_ADDED = {
    "entrants": {"visible": "'null'", "habits": "''"},
    "names": {"owner": "''", "origin": "''", "host_owner": "''"},
}
_VERSIONS = "(name = ? OR origin = nullif(?, '')) AND NOT reference"

Pairing = tuple[int, int]
"""The ids of an entrant in one seat, and of the rival in all the others."""


class Entry(NamedTuple):
    """A name on the leaderboard. Copies are several names for one entrant."""

    name: str
    entrant: int
    hash: str
    kind: str
    reference: bool
    retired: bool
    """It can no longer play as it was entered. The games that it has played still count."""
    owner: str = ""
    """The entrant's, which is the one given with its first name. A reference has none."""
    origin: str = ""
    """The file or folder that it was found as, in a folder of entries."""


class GameRecord(NamedTuple):
    """One game of a pairing."""

    deal: int
    seat: int
    """The entrant's."""
    share: float
    """The entrant's share of the win."""
    moves: bytes
    """Action ids in playing order, as little-endian uint16."""
    offender: int | None = None
    """The seat whose fault ended the game, after the last of `moves`."""
    fault: str | None = None
    detail: str | None = None


MOVE_TYPE = np.dtype("<u2")


@contextlib.contextmanager
def open_store(path: Path, create: bool = False) -> Iterator["Store"]:
    if not create and not path.exists():
        raise InputError(f"There is no file {path}; `bidzoo arena` makes one.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} for the arena file.")
    try:
        address = f"{path.resolve().as_uri()}?mode={'rwc' if create else 'rw'}"
        connection = sqlite3.connect(address, BUSY_SECONDS, isolation_level=None, uri=True)
        with contextlib.closing(connection):
            yield Store(path, connection, create)
    except sqlite3.Error as error:
        raise InputError(f"The arena file {path} cannot be used: {error}.") from error


class Store:
    def __init__(self, path: Path, connection: sqlite3.Connection, create: bool) -> None:
        self.path, self._connection = path, connection
        self.query = connection.execute
        with self.writing() if create else contextlib.nullcontext():
            if create and not self._value("SELECT count(*) FROM sqlite_master"):
                for statement in _SCHEMA.split(";"):
                    self.query(statement)
        if self._value("PRAGMA application_id") != APPLICATION_ID:
            raise InputError(f"{path} is not an arena file.")
        check_format(self._value("PRAGMA user_version"), SCHEMA_VERSION, f"The arena file {path}")

    def upgrade(self) -> None:
        """Within `writing`, before entrants are let in. Reading never changes a file."""
        if self._value("PRAGMA user_version") == 1:
            for table, columns in _ADDED.items():
                for column, default in columns.items():
                    self.query(f"ALTER TABLE {table} ADD {column} TEXT NOT NULL DEFAULT {default}")
            self.query(f"PRAGMA user_version = {SCHEMA_VERSION}")

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        self.query("BEGIN IMMEDIATE")
        with self._connection:
            yield

    def has_season(self) -> bool:
        return bool(self._value("SELECT count(*) FROM season"))

    def season(self) -> Season:
        try:
            # Before a season could choose, all its pairings shared their deals.
            return Season.read(
                {"shared_deals": True} | json.loads(self._value("SELECT settings FROM season"))
            )
        except (json.JSONDecodeError, TypeError, KeyError):
            raise InputError(f"{self.path} holds no season.") from None

    def set_season(self, season: Season) -> None:
        self.query("REPLACE INTO season VALUES (1, ?)", [json.dumps(season.as_json())])

    def entries(self) -> list[Entry]:
        """In order of hash, on which neither names nor the order of entering have any bearing."""
        rows = self.query(
            f"SELECT name, id, hash, kind, reference, retired, {self._added('names')} "
            "FROM names JOIN entrants ON id = entrant ORDER BY reference DESC, names.rowid"
        )
        entries = []
        owners: dict[int, str] = {}  # a later name cannot claim another's entrant for its own owner
        for name, number, digest, kind, reference, retired, owner, origin, host_owner in rows:
            owner = owners.setdefault(number, host_owner or owner)
            entries.append(Entry(name, number, digest, kind, bool(reference), bool(retired), owner, origin))
        return sorted(entries, key=lambda entry: (entry.hash, entry.name))

    def entry(self, name: str) -> Entry:
        entries = {entry.name: entry for entry in self.entries()}
        if name not in entries:
            raise unknown("entrant", name, entries)
        return entries[name]

    def entrant(self, entrant: int, with_content: bool = True) -> Entrant:
        digest, kind, spec, folder, files, visible, habits = self.query(
            f"SELECT hash, kind, spec, folder, files, {self._added('entrants')} FROM entrants WHERE id = ?",
            [entrant],
        ).fetchone()
        kept = self.query("SELECT content FROM contents WHERE entrant = ? AND ?", [entrant, with_content])
        files, (content,) = json.loads(files), kept.fetchone() or [b""]
        return Entrant(digest, kind, spec, folder, files, content, json.loads(visible) or [*files], habits)

    def entrants(self) -> dict[int, Entrant]:
        """By id, the withdrawn too, and without their contents."""
        numbers = self.query("SELECT id FROM entrants").fetchall()
        return {number: self.entrant(number, with_content=False) for (number,) in numbers}

    def enter(
        self, name: str, entrant: Entrant, reference: bool = False, owner: str | None = None, origin: str = ""
    ) -> str | None:
        """If the name was another entrant's, that one stays on under a new name, which is returned.

        Without an `owner`, the name keeps the one that it had.
        """
        self.query(
            "INSERT INTO entrants VALUES (NULL, ?, ?, ?, ?, ?, 0, ?, ?) ON CONFLICT (hash) DO UPDATE "
            "SET spec = excluded.spec, folder = excluded.folder, files = excluded.files, "
            "visible = excluded.visible WHERE kind = excluded.kind AND kind NOT IN ('built-in', 'shipped')",
            [
                *(entrant.hash, entrant.kind, entrant.spec, entrant.folder),
                *(json.dumps(entrant.files), json.dumps(entrant.visible), entrant.habits),
            ],
        )
        number = self._value("SELECT id FROM entrants WHERE hash = ?", entrant.hash)
        if entrant.content:
            self.query("INSERT OR IGNORE INTO contents VALUES (?, ?)", [number, entrant.content])
        host_owner = self._value(f"SELECT max(host_owner) FROM names WHERE {_VERSIONS}", name, origin) or ""
        holder, moved = next((entry for entry in self.entries() if entry.name == name), None), None
        if holder and holder.entrant != number:
            if holder.reference:
                raise InputError(f"The name {name} is taken by a reference; enter this one as NAME=SPEC.")
            moved = f"{name}@{holder.hash[:8]}"
            self.query("UPDATE OR REPLACE names SET name = ? WHERE name = ?", [moved, name])
        self.query("DELETE FROM names WHERE name = ? AND entrant = ?", [f"{name}@{entrant.hash[:8]}", number])
        owner = (holder.owner if holder else "") if owner is None else owner
        if origin:  # an entry whose owner has renamed it
            self.query(
                "UPDATE OR IGNORE names SET name = ?1 WHERE origin = ?2 AND entrant = ?3 AND NOT reference",
                [name, origin, number],
            )
        self.query(
            "INSERT INTO names VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (name) DO UPDATE "
            "SET owner = excluded.owner, origin = coalesce(nullif(excluded.origin, ''), origin) "
            "WHERE NOT reference",
            [name, number, reference, owner, origin, host_owner],
        )
        return moved

    def set_owner(self, name: str, owner: str) -> None:
        """The host's word, which stands for all versions of an entry, whatever they state."""
        if (entry := self.entry(name)).reference:
            raise InputError(f"{name} is a reference of this season, so it has no owner.")
        self.query(f"UPDATE names SET host_owner = ? WHERE {_VERSIONS}", [owner, name, entry.origin])

    def set_habits(self, entrant: int, habits: str) -> None:
        self.query("UPDATE entrants SET habits = ? WHERE id = ?", [habits, entrant])

    def set_retired(self, entrant: int, retired: bool) -> None:
        self.query("UPDATE entrants SET retired = ? WHERE id = ?", [retired, entrant])

    def withdraw(self, name: str) -> None:
        """Its games stay in the file, and count again if it comes back."""
        if self.entry(name).reference:
            raise InputError(f"{name} is a reference of this season, so it cannot be withdrawn.")
        self.query("DELETE FROM names WHERE name = ?", [name])

    def add_results(
        self, pairing: Pairing, results: Sequence[GameRecord], timings: Sequence[tuple[int, float]]
    ) -> int:
        """Returns how many were new. Of two results for one game, the first stands."""
        with self.writing():
            added = self._connection.executemany(
                "INSERT OR IGNORE INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (pairing + result for result in results),
            ).rowcount
            self._connection.executemany(
                "INSERT INTO timings VALUES (?, ?, ?) ON CONFLICT (entrant) DO UPDATE "
                "SET moves = moves + excluded.moves, seconds = seconds + excluded.seconds",
                [(entrant, *timing) for entrant, timing in zip(pairing, timings, strict=True)],
            )
        return added

    def results(self, pairing: Pairing, deals: range) -> list[GameRecord]:
        rows = self._games(", ".join(GameRecord._fields), pairing, deals, "")
        return list(map(GameRecord._make, rows))

    def shares(self, pairing: Pairing, deals: range, players: int) -> Array:
        """The entrant's mean share in each deal; NaN unless it has been played from every seat."""
        whole = f"AND seat BETWEEN 0 AND {players - 1} GROUP BY deal HAVING count(*) = {players}"
        found = np.fromiter(self._games("deal, avg(share)", pairing, deals, whole), "i8, f8")
        shares = np.full(len(deals), np.nan)
        shares[found["f0"] - deals.start] = found["f1"].clip(0, 1)
        return shares

    def _games(self, columns: str, pairing: Pairing, deals: range, rest: str) -> sqlite3.Cursor:
        return self.query(
            f"SELECT {columns} FROM games WHERE entrant = ? AND rival = ? AND deal >= ? AND deal < ? {rest}",
            [*pairing, deals.start, deals.stop],
        )

    def _added(self, table: str) -> str:
        """What to select for the columns of schema 2."""
        columns = _ADDED[table]
        return ", ".join(columns.values() if self._value("PRAGMA user_version") == 1 else columns)

    def _value(self, query: str, *parameters: object) -> Any:
        return self.query(query, parameters).fetchone()[0]
