"""Checksums for rows in SQLite, which has none of its own.

They cover every table with a `person` column, whoever made it, and the tables that decide who is shown. The table
`checksums` holds the sum of the CRC-32s of each person's rows in each table, and under the person '' the sum for the
whole table. A change adds to these sums and never counts them again, so it cannot vouch for earlier damage.
"""

import json
import sqlite3
import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager

PROTECTIVE = (
    "statuses",
    "hidden_facts",
    "own_facts",
    "forgotten",
    "settings",
    "decisions",
    "group_decisions",
    "own_words",
    "programmes",
)
"""The tables that are checked whole, since a lost row would show somebody or something."""

Changed = dict[str, list[str] | None]
"""For each table that has changed, the people whose rows did, or None if it may be any row."""

_WHOLE = ""
_TABLE = """CREATE TABLE IF NOT EXISTS checksums (
    name TEXT NOT NULL, owner TEXT NOT NULL, total INTEGER NOT NULL, PRIMARY KEY (owner, name)
) WITHOUT ROWID"""
_ADD = "INSERT INTO checksums VALUES (?, ?, ?) ON CONFLICT (owner, name) DO UPDATE SET total = total + excluded.total"
_INDEXED = (
    "SELECT 1 FROM pragma_index_list(?) AS i, pragma_index_info(i.name) AS c WHERE c.seqno = 0 AND c.name = 'person'"
)


class ChecksumError(sqlite3.DatabaseError):
    """Rows have changed, but not through whomto."""


def columns_of(database: sqlite3.Connection) -> dict[str, list[str]]:
    """Return the column names of every table."""
    query = "SELECT t.name, c.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c WHERE t.type = 'table'"
    found: dict[str, list[str]] = {}
    for table, column in database.execute(query):
        found.setdefault(table, []).append(column)
    return found


@contextmanager
def keeping_checksums(database: sqlite3.Connection, changed: Changed) -> Iterator[None]:
    """Update the checksums by what the block changes, and note that in `changed`.

    Call it in a transaction, on a connection of its own.
    """
    database.execute(_TABLE)
    database.create_function("row_checksum", -1, _row_checksum)
    database.execute("PRAGMA recursive_triggers = ON")  # Or else the rows that REPLACE deletes would be missed.
    database.execute("CREATE TEMP TABLE changed_rows (name, owner, total)")
    before = {name: columns for name, columns in _covered(database).items() if _stored(database, name, [_WHOLE])}
    for table, columns in before.items():
        _watch(database, table, columns)
    yield
    changes: Counter[tuple[str, str]] = Counter()
    for table, owner, total in database.execute("SELECT name, owner, sum(total) FROM changed_rows GROUP BY 1, 2"):
        changes.update(dict.fromkeys({(table, owner or _WHOLE), (table, _WHOLE)}, total))
    database.executemany(_ADD, ((*key, total) for key, total in changes.items()))
    emptied = (key for key, total in changes.items() if total <= 0 and key[1] != _WHOLE)
    database.executemany("DELETE FROM checksums WHERE (name, owner, total) = (?, ?, 0)", emptied)
    for table in {table for table, _ in changes}:
        changed[table] = [owner for name, owner in changes if name == table and owner != _WHOLE] or None
    watched = {name for (name,) in database.execute("SELECT tbl_name FROM sqlite_temp_master WHERE type = 'trigger'")}
    after = _covered(database)
    for table in {*before, *after}:
        if table not in watched or before.get(table) != after.get(table):  # It was made, altered or dropped.
            _start(database, table, after.get(table))
            changed[table] = None


def verify(database: sqlite3.Connection, table: str, people: Collection[str] | None = None) -> None:
    """Raise ChecksumError if some people's rows, or by default any rows of the table, are damaged."""
    if not (whole := _stored(database, table, [_WHOLE])):
        return
    columns = [name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", (table,))]
    if people is not None and "person" not in columns:
        return
    if people is None:
        is_sound = bool(columns) and _counted(database, table, columns)[_WHOLE] == whole[_WHOLE]
    else:
        people = [person for person in people if person != _WHOLE]
        counted = _counted(database, table, columns, people)
        del counted[_WHOLE]
        is_sound = counted == _stored(database, table, people)
    if not is_sound:
        raise ChecksumError(f"The checksum of {table} differs.")


def checksummed_tables(database: sqlite3.Connection) -> list[str]:
    return [name for (name,) in database.execute("SELECT name FROM checksums WHERE owner = ?", (_WHOLE,))]


def _row_checksum(*values: object) -> int:
    return zlib.crc32(ascii(values).encode())


def _covered(database: sqlite3.Connection) -> dict[str, list[str]]:
    return {
        name: columns for name, columns in columns_of(database).items() if "person" in columns or name in PROTECTIVE
    }


def _watch(database: sqlite3.Connection, table: str, columns: list[str]) -> None:
    def note(row: str, sign: str) -> str:
        owner = f"{row}.person" if "person" in columns else "NULL"
        values = ", ".join(f'{row}."{column}"' for column in columns)
        return f"INSERT INTO changed_rows VALUES ('{table}', {owner}, {sign}row_checksum({values}));"

    added, removed = note("NEW", ""), note("OLD", "-")
    for event, body in {"INSERT": added, "DELETE": removed, "UPDATE": removed + added}.items():
        database.execute(f'CREATE TEMP TRIGGER "note {event} {table}" AFTER {event} ON main."{table}" BEGIN {body} END')


def _start(database: sqlite3.Connection, table: str, columns: list[str] | None) -> None:
    database.execute("DELETE FROM checksums WHERE name = ?", (table,))
    if columns:
        database.executemany(_ADD, ((table, *row) for row in _counted(database, table, columns).items()))
        if "person" in columns and not database.execute(_INDEXED, (table,)).fetchall():
            database.execute(f'CREATE INDEX "{table}_by_person" ON "{table}" (person)')


def _stored(database: sqlite3.Connection, table: str, owners: Collection[str]) -> dict[str, int]:
    query = "SELECT owner, total FROM checksums WHERE name = ? AND owner IN (SELECT value FROM json_each(?))"
    return dict(database.execute(query, (table, json.dumps(owners))))


def _counted(
    database: sqlite3.Connection, table: str, columns: list[str], people: Collection[str] | None = None
) -> dict[str, int]:
    query, values = f'SELECT * FROM "{table}"', []
    if people is not None:
        query, values = f"{query} WHERE person IN (SELECT value FROM json_each(?))", [json.dumps(people)]
    at, totals, whole = columns.index("person") if "person" in columns else None, dict[str, int](), 0
    for row in database.execute(query, values):
        whole += (checksum := zlib.crc32(ascii(row).encode()))
        if at is not None and row[at]:
            totals[row[at]] = totals.get(row[at], 0) + checksum
    return totals | {_WHOLE: whole}
