"""The tables of an arena file, and how those of earlier schemas are read and upgraded."""

import sqlite3

APPLICATION_ID = int.from_bytes(b"bidz")
VERSION = 3

_TABLES = {
    "season": "(id INTEGER PRIMARY KEY CHECK (id = 1), settings TEXT NOT NULL)",
    "entrants": """(
        id INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, spec TEXT NOT NULL,
        folder TEXT NOT NULL, files TEXT NOT NULL, trial TEXT NOT NULL, known_by TEXT NOT NULL,
        retired INTEGER NOT NULL, finished INTEGER NOT NULL, unfit TEXT NOT NULL)""",
    "contents": "(entrant INTEGER PRIMARY KEY REFERENCES entrants, content BLOB NOT NULL)",
    "names": """(
        name TEXT PRIMARY KEY, entrant INTEGER REFERENCES entrants, reference INTEGER NOT NULL,
        owner TEXT NOT NULL, origin TEXT NOT NULL, host_owner TEXT NOT NULL, withdrawn INTEGER NOT NULL,
        refusal TEXT NOT NULL, place INTEGER NOT NULL)""",
    "timings": """(
        entrant INTEGER PRIMARY KEY REFERENCES entrants, moves INTEGER NOT NULL, seconds REAL NOT NULL)""",
    "best_responses": """(
        entrant INTEGER PRIMARY KEY REFERENCES entrants, low REAL NOT NULL, high REAL NOT NULL)""",
    "games": """(
        entrant INTEGER NOT NULL REFERENCES entrants, rival INTEGER NOT NULL REFERENCES entrants,
        deal INTEGER NOT NULL, seat INTEGER NOT NULL, share REAL NOT NULL, moves BLOB NOT NULL,
        offender INTEGER, fault TEXT, detail TEXT,
        PRIMARY KEY (entrant, rival, deal, seat)) WITHOUT ROWID""",
    "transcripts": """(
        entrant INTEGER NOT NULL REFERENCES entrants, rival INTEGER NOT NULL REFERENCES entrants,
        deal INTEGER NOT NULL, seat INTEGER NOT NULL, counts TEXT NOT NULL, content BLOB NOT NULL,
        PRIMARY KEY (entrant, rival, deal, seat))""",
}

# Schemas 1 and 2 hashed the paths of programs and modules, which therefore have no `known_by` yet. They kept
# a replaced version on as NAME@HASH, and an owner that an entry stated kept it from meeting that owner.
_EARLIER = {
    "entrants": """SELECT id, hash, kind, spec, folder, files, {habits} AS trial,
        CASE WHEN kind IN ('program', 'module') THEN '' ELSE hash END AS known_by,
        retired, 1 AS finished, '' AS unfit FROM main.entrants""",
    "names": """SELECT name, entrant, reference, {owner} AS owner, {origin} AS origin,
        coalesce(nullif({host_owner}, ''), {believed}) AS host_owner, 0 AS withdrawn, '' AS refusal,
        names.rowid AS place FROM main.names JOIN main.entrants ON id = entrant
        WHERE substr(name, -9) != '@' || substr(hash, 1, 8)""",
    "transcripts": "SELECT entrant, rival, deal, seat, '' AS counts, '' AS content FROM main.games WHERE 0",
}
_SINCE_2 = ("habits", "owner", "origin", "host_owner")


def version_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def create(connection: sqlite3.Connection) -> None:
    for table, columns in _TABLES.items():
        connection.execute(f"CREATE TABLE {table} {columns}")
    connection.execute("CREATE INDEX faults ON games (entrant, rival, deal, seat) WHERE fault IS NOT NULL")
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {VERSION}")


def read_as_present(connection: sqlite3.Connection) -> None:
    """Temporary copies stand in front of an earlier schema's tables, since reading never changes a file."""
    if version_of(connection) < VERSION:
        _copy_earlier(connection, believes_entries=True)


def upgrade(connection: sqlite3.Connection) -> None:
    """Within a transaction."""
    _drop_copies(connection)
    if version_of(connection) < VERSION:
        _copy_earlier(connection, believes_entries=False)
        for table in _EARLIER:
            connection.execute(f"DROP TABLE IF EXISTS main.{table}")
            connection.execute(f"CREATE TABLE main.{table} {_TABLES[table]}")
            connection.execute(f"INSERT INTO main.{table} SELECT * FROM temp.{table}")
        _drop_copies(connection)
        connection.execute(f"PRAGMA user_version = {VERSION}")


def _copy_earlier(connection: sqlite3.Connection, believes_entries: bool) -> None:
    columns = {column: column if version_of(connection) == 2 else "''" for column in _SINCE_2}
    columns["believed"] = columns["owner"] if believes_entries else "''"
    for table, query in _EARLIER.items():
        connection.execute(f"CREATE TEMP TABLE {table} AS {query.format(**columns)}")


def _drop_copies(connection: sqlite3.Connection) -> None:
    for table in _EARLIER:
        connection.execute(f"DROP TABLE IF EXISTS temp.{table}")
