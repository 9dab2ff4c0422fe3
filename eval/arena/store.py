"""The SQLite file. Each write is one transaction, and a game's key is its place in the schedule."""

import contextlib
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bidzoo.envs import InputError
from bidzoo.eval.arena import schema
from bidzoo.eval.arena.entrant import Entrant, Pairing
from bidzoo.eval.arena.privacy import find, redacted, with_public_names
from bidzoo.eval.arena.season import Season
from bidzoo.support.arrays import Array
from bidzoo.support.formats import check_format

BUSY_SECONDS = 120
MOVE_TYPE = np.dtype("<u2")
_FORFEITED_BY = "fault IS NOT NULL AND ? = CASE WHEN offender = seat THEN entrant ELSE rival END"


class GameRecord(NamedTuple):
    """One game of a pairing."""

    deal: int
    seat: int
    """The entrant's."""
    payoff: float
    """The entrant's. In a game that is won, that is its share of the win."""
    moves: bytes
    """Action ids in playing order, of `MOVE_TYPE`."""
    offender: int | None = None
    """The seat whose fault ended the game, after the last of `moves`."""
    fault: str | None = None
    detail: str | None = None
    counts: str = ""
    transcript: bytes = b""
    """With `counts`, what `models.packed` gives if a language model played."""


@contextlib.contextmanager
def open_store(path: Path, create: bool = False) -> Iterator["Store"]:
    if not create and not path.exists():
        raise InputError(f"There is no file {path}; `bidzoo arena` makes one.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} for the arena file.")
    try:
        # A path and no URI, which SQLite refuses for a network share such as \\wsl$.
        connection = sqlite3.connect(os.path.abspath(path), BUSY_SECONDS, isolation_level=None)
        with contextlib.closing(connection):
            yield Store(path, connection, create)
    except sqlite3.Error as error:
        raise InputError(f"The arena file {path} cannot be used: {error}.") from error


class Store:
    def __init__(self, path: Path, connection: sqlite3.Connection, create: bool) -> None:
        self.path, self._connection, self._home = path, connection, path.resolve().parent
        self.query = connection.execute
        with self.writing() if create else contextlib.nullcontext():
            if create and not self._value("SELECT count(*) FROM sqlite_master"):
                schema.create(connection)
        if self._value("PRAGMA application_id") != schema.APPLICATION_ID:
            raise InputError(f"{path} is not an arena file.")
        check_format(schema.version_of(connection), schema.VERSION, f"The arena file {path}")
        schema.read_as_present(connection)

    def upgrade(self) -> None:
        """Within `writing`, before any entrant is changed."""
        schema.upgrade(self._connection)

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        self.query("BEGIN IMMEDIATE")
        with self._connection:
            yield

    def has_season(self) -> bool:
        return bool(self._value("SELECT count(*) FROM season"))

    def season(self) -> Season:
        """With a sandbox, whatever the file says."""
        try:
            # Before a season could choose, all its pairings shared their deals.
            stored = json.loads(self._value("SELECT settings FROM season"))
            return Season.read({"shared_deals": True} | stored | {"sandbox": True})
        except (json.JSONDecodeError, TypeError, KeyError):
            raise InputError(f"{self.path} holds no season.") from None

    def set_season(self, season: Season) -> None:
        if self.has_season() and self.season().deals != season.deals:
            self.query("UPDATE entrants SET finished = 0")
        self.query("REPLACE INTO season VALUES (1, ?)", [json.dumps(season.as_json())])

    def versions(self) -> dict[int, Entrant]:
        """By id, all that has ever been admitted, without names."""
        rows = self.query(
            "SELECT id, hash, kind, spec, folder, files, trial, retired, finished, unfit "
            "FROM entrants ORDER BY id"
        )
        return {
            number: Entrant(
                *("", kind, spec, digest, number, b"", json.loads(files), self._located(folder), trial),
                retired=bool(retired),
                finished=bool(finished),
                unfit=unfit,
            )
            for number, digest, kind, spec, folder, files, trial, retired, finished, unfit in rows
        }

    def roster(self) -> list[Entrant]:
        """Every name as the host gave it, the unfit and the withdrawn too, in order of entering."""
        versions, found = self.versions(), []
        for name, number, reference, stated, origin, owner, withdrawn, refusal in self.query(
            "SELECT name, entrant, reference, owner, origin, host_owner, withdrawn, refusal "
            "FROM names ORDER BY place"
        ):
            entrant = versions.get(number, Entrant("", unfit=refusal))
            entrant = entrant.but(name=name, origin=self._located(origin), stated_owner=stated, owner=owner)
            found.append(entrant.but(reference=bool(reference), withdrawn=bool(withdrawn)))
        return found

    def entrants(self) -> list[Entrant]:
        """Those that take part, under their public names.

        They are in order of hash, on which neither names nor the order of entering have any bearing.
        """
        found = [each for each in with_public_names(self.roster()) if each.takes_part]
        owners: dict[int, str] = {}  # a later name cannot claim another's entrant for its own owner
        for each in sorted(found, key=lambda each: not each.reference):
            owners.setdefault(each.id, each.owner)
        return sorted(
            (each.but(owner=owners[each.id]) for each in found), key=lambda each: (each.hash, each.name)
        )

    def entrant(self, name: str) -> Entrant:
        """By its public name, or the one that the host gave."""
        roster = self.roster()
        return with_public_names(roster)[find(name, roster)]

    def with_content(self, entrant: Entrant) -> Entrant:
        kept = self.query("SELECT content FROM contents WHERE entrant = ?", [entrant.id]).fetchone()
        return entrant.but(content=kept[0] if kept else b"")

    def has_content(self, entrant: Entrant) -> bool:
        return bool(self._value("SELECT count(*) FROM contents WHERE entrant = ?", entrant.id))

    def known_by(self) -> dict[int, str]:
        """By id, the hash that it would get today. None is known for code that an earlier schema admitted."""
        return dict(self.query("SELECT id, known_by FROM entrants"))

    def add_version(self, entrant: Entrant) -> int:
        """Its id. If the file has that hash already, only where its files came from is noted."""
        self.query(
            "INSERT INTO entrants VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?1, 0, 0, '') "
            "ON CONFLICT (hash) DO UPDATE SET folder = excluded.folder",
            [entrant.hash, entrant.kind, *self._code(entrant), entrant.trial],
        )
        number: int = self._value("SELECT id FROM entrants WHERE hash = ?", entrant.hash)
        if entrant.content:
            self.query("INSERT OR IGNORE INTO contents VALUES (?, ?)", [number, entrant.content])
        return number

    def keep_files(self, entrant: Entrant, known_by: str) -> None:
        """For an entrant of an earlier schema, which kept only their paths."""
        self.query(
            "UPDATE entrants SET spec = ?, folder = ?, files = ?, known_by = ? WHERE id = ?",
            [*self._code(entrant), known_by, entrant.id],
        )
        self.query("REPLACE INTO contents VALUES (?, ?)", [entrant.id, entrant.content])

    def set_roster(self, roster: Iterable[Entrant]) -> None:
        self.query("DELETE FROM names")
        for place, each in enumerate(roster):
            row = each.name, each.id or None, each.reference, each.stated_owner, self._relative(each.origin)
            rest = each.owner, each.withdrawn, "" if each.id else redacted(each.unfit, each), place
            self.query("INSERT INTO names VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", [*row, *rest])

    def mark(self, entrants: Iterable[int], **columns: object) -> None:
        """Set `retired`, `finished` or `unfit`."""
        with self.writing():
            for column, value in columns.items():
                self._connection.executemany(
                    f"UPDATE entrants SET {column} = ?1 WHERE id = ?2 AND {column} != ?1",
                    [(value, number) for number in entrants],
                )

    def forgive(self, entrant: int) -> None:
        """Within `writing`: an unfit entrant is a newcomer again, and lacks the games that it forfeited."""
        key = "entrant, rival, deal, seat"
        forfeits = f"SELECT {key} FROM games WHERE {_FORFEITED_BY}"
        for table in ("transcripts", "games"):
            self.query(f"DELETE FROM {table} WHERE ({key}) IN ({forfeits})", [entrant])
        self.query("UPDATE entrants SET unfit = '', finished = 0 WHERE id = ?", [entrant])

    def add_results(
        self, pairing: Pairing, results: Sequence[GameRecord], timings: Sequence[tuple[int, float]]
    ) -> int:
        """Returns how many were new. Of two results for one game, the first stands."""
        with self.writing():
            added = self._connection.executemany(
                "INSERT OR IGNORE INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (pairing + result[:7] for result in results),
            ).rowcount
            self._connection.executemany(
                "INSERT OR IGNORE INTO transcripts VALUES (?, ?, ?, ?, ?, ?)",
                (pairing + result[:2] + result[7:] for result in results if result.transcript),
            )
            self._connection.executemany(
                "INSERT INTO timings VALUES (?, ?, ?) ON CONFLICT (entrant) DO UPDATE "
                "SET moves = moves + excluded.moves, seconds = seconds + excluded.seconds",
                [(entrant, *timing) for entrant, timing in zip(pairing, timings, strict=True)],
            )
        return added

    def results(self, pairing: Pairing, deals: range) -> list[GameRecord]:
        rows = self._games("deal, seat, share, moves, offender, fault, detail", pairing, deals, "")
        told = self._games("deal, seat, counts, content", pairing, deals, "", "transcripts")
        by_game = {row[:2]: row[2:] for row in told}
        return [GameRecord(*row, *by_game.get(row[:2], ())) for row in rows]

    def counts(self, pairing: Pairing, deals: range) -> list[tuple[int, str]]:
        """Of each game that has a transcript: the entrant's seat, and the counts."""
        return self._games("seat, counts", pairing, deals, "", "transcripts").fetchall()

    def payoffs(self, pairing: Pairing, deals: range, players: int) -> Array:
        """(deals,): the entrant's mean payoff in each. NaN unless it has been played from every seat."""
        whole = f"AND seat BETWEEN 0 AND {players - 1} GROUP BY deal HAVING count(*) = {players}"
        found = np.fromiter(self._games("deal, avg(share)", pairing, deals, whole), "i8, f8")
        payoffs = np.full(len(deals), np.nan)
        payoffs[found["f0"] - deals.start] = found["f1"]
        return payoffs

    def unbroken_forfeits(self, entrant: int) -> int:
        """How many games it has forfeited in pairings of which no game at all was played to the end."""
        counts = self.query(
            f"SELECT entrant, rival, count(*) FROM games WHERE {_FORFEITED_BY} GROUP BY 1, 2", [entrant]
        ).fetchall()
        finished = "SELECT 1 FROM games WHERE entrant = ? AND rival = ? AND fault IS NULL LIMIT 1"
        return sum(count for *pairing, count in counts if not self.query(finished, pairing).fetchone())

    def _games(
        self, columns: str, pairing: Pairing, deals: range, rest: str, table: str = "games"
    ) -> sqlite3.Cursor:
        return self.query(
            f"SELECT {columns} FROM {table} "
            f"WHERE entrant = ? AND rival = ? AND deal >= ? AND deal < ? {rest}",
            [*pairing, deals.start, deals.stop],
        )

    def _code(self, entrant: Entrant) -> tuple[str, str, str]:
        return entrant.spec, self._relative(entrant.folder), json.dumps(entrant.files)

    def _relative(self, path: str) -> str:
        """From the file's folder, so that the two can move together. Bytes that are no text are replaced."""
        with contextlib.suppress(ValueError):  # no path at all, or on another drive
            path = os.path.relpath(path, self._home)
        return path.encode(errors="replace").decode()

    def _located(self, path: str) -> str:
        return path and os.path.normpath(self._home / path)

    def _value(self, query: str, *parameters: object) -> Any:
        return self.query(query, parameters).fetchone()[0]
