"""The SQLite file that holds what people have typed.

In every table, a column named `person` or `candidate` holds a person's permanent key, and no other column does. So a
download, an erasure and the merging of two people reach every table. `candidate` is whom the row of `person` is about.
Rows get their checksums from `changing`, and `select` checks them.
"""

import json
import sqlite3
import weakref
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import polars as pl

from whomto.errors import WorkspaceError
from whomto.store.checksum import PROTECTIVE, ChecksumError, checksummed_tables, keeping_checksums, verify
from whomto.store.files import OWNER_ONLY, cause_of
from whomto.store.journal import keeping_journal
from whomto.store.migrations import migrate, verify_format_2

_NOT_DAMAGE = ("BUSY", "LOCKED", "FULL", "IOERR", "READONLY", "CANTOPEN", "PERM", "NOMEM")
_BAD_STATEMENT = ("syntax error", "no such function", "no such table", "no such module")
_MOST_CHECKED_SINGLY = 2_000


class LostDatabaseError(WorkspaceError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is damaged or missing. Only it knows who has opted out or was erased, so whomto stops here. "
            "Put a backup in the workspace's place. Without a backup, start a new "
            "workspace with `whomto settings --opt-in`, so that nobody is shown until they agree again; then import "
            "your files, and repeat every `whomto forget`."
        )


class KeptOpen:
    """While one exists, connections to its file are used again. Opening them would take much of a list's time."""

    def __init__(self) -> None:
        self.idle: list[tuple[tuple[int, int], sqlite3.Connection]] = []
        """Each with the number of the file that it has open, and when that last changed."""
        self.verified: dict[str, tuple[int, int]] = {}
        """The same two numbers for each table, from when it was last checked whole."""

    def __del__(self) -> None:
        for _, database in self.idle:
            database.close()


_KEPT: weakref.WeakValueDictionary[Path, KeptOpen] = weakref.WeakValueDictionary()


def kept_open(path: Path) -> KeptOpen:
    return _KEPT.setdefault(path, KeptOpen())


@contextmanager
def _connection(path: Path, keep: bool) -> Iterator[sqlite3.Connection]:
    kept, file, database = _KEPT.get(path) if keep else None, (0, 0), None
    with suppress(OSError):  # It exists, or else SQLite reports the same cause.
        path.touch(OWNER_ONLY, exist_ok=False)
    with suppress(OSError, IndexError):
        if kept:
            file = (about := path.stat()).st_ino, about.st_mtime_ns
            opened_on, database = kept.idle.pop()
            if opened_on != file:  # SQLite would not notice a backup put in its place, or damage.
                database.close()
                database = None
    with ExitStack() as stack:
        database = database or sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
        stack.callback(database.close)
        yield database
        if kept:
            stack.pop_all()
            kept.idle.append((file, database))


@contextmanager
def connected(path: Path, *, keep: bool = True) -> Iterator[sqlite3.Connection]:
    try:
        with _connection(path, keep) as database:
            yield database
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:  # SQLite's messages quote damaged bytes.
        code = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")
        if code.startswith(_NOT_DAMAGE):
            raise WorkspaceError(f"{path} cannot be used: {cause_of(error)}. Fix that, and try again.") from error
        if code == "ERROR" and any(words in str(error) for words in _BAD_STATEMENT):
            raise WorkspaceError(
                f"SQLite {sqlite3.sqlite_version} refused a statement ({cause_of(error)}). Nothing was changed. "
                "whomto needs SQLite 3.31 or later, with its JSON functions."
            ) from error
        raise LostDatabaseError(path) from error


@contextmanager
def changing(path: Path, *schema: str) -> Iterator[sqlite3.Connection]:
    """Open one transaction. Every change must go through here, or it will count as damage.

    `schema` has the statements that create the caller's tables if they do not exist yet.
    """
    with connected(path, keep=False) as database, database:
        database.execute("PRAGMA secure_delete = ON")
        database.execute("PRAGMA temp_store = MEMORY")
        database.execute("BEGIN IMMEDIATE")
        if not has_table(database, "checksums"):
            migrate(database)
        with keeping_journal(database, path) as changed, keeping_checksums(database, changed):
            for statement in schema:
                database.execute(statement)
            yield database


def verify_tables(path: Path, *, everything: bool = False) -> None:
    """Raise LostDatabaseError if a table is lost, or a row of those that decide who is shown, or of `everything`."""
    if path.exists():
        with connected(path) as database, database:
            database.execute("BEGIN")
            if not has_table(database, "checksums"):
                verify_format_2(database)
                return
            for table in checksummed_tables(database):
                if not has_table(database, table):
                    raise ChecksumError(f"{table} is missing.")
                if everything or table in PROTECTIVE:
                    verify(database, table)


def revision_in(database: sqlite3.Connection) -> int:
    """Return a number that rises whenever the register changes. It is 0 in an empty file."""
    if has_table(database, "revision"):
        return int(database.execute("SELECT total(number) FROM revision").fetchone()[0])
    return verify_format_2(database)


def has_table(database: sqlite3.Connection, table: str) -> bool:
    return bool(database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (table,)).fetchall())


def select(path: Path, table: str, query: str, *values: object) -> list[Any]:
    """Return a query's rows, or none if `table` has not been made yet. It works on a read-only workspace too.

    It checks the checksums in `table` of the people among `values`, and of those in a result column named `person`.
    """
    if not path.exists():
        return []
    with connected(path) as database, database:
        database.execute("BEGIN")
        if not has_table(database, table):
            return []
        cursor = database.execute(query, values)
        rows = cursor.fetchall()
        people = {text for value in values if isinstance(value, str) for text in _texts_in(value)}
        for at in (at for at, column in enumerate(cursor.description) if column[0] == "person"):
            people |= {row[at] for row in rows} - {None}
        if people and has_table(database, "checksums"):
            is_few = len(people) <= _MOST_CHECKED_SINGLY and all(isinstance(person, str) for person in people)
            if is_few:
                verify(database, table, people)
            else:
                _verify_once(path, database, table)
        return rows


def _texts_in(value: str) -> list[str]:
    """A value may be a JSON list of keys."""
    with suppress(ValueError):
        if value.startswith('["'):
            return [text for text in json.loads(value) if isinstance(text, str)]
    return [value]


def _verify_once(path: Path, database: sqlite3.Connection, table: str) -> None:
    """Check a whole table, unless that was done since the file last changed."""
    kept, about = _KEPT.get(path) or KeptOpen(), path.stat()
    if kept.verified.get(table) != (state := (about.st_ino, about.st_mtime_ns)):
        verify(database, table)
        kept.verified[table] = state


def select_frame(path: Path, table: str, query: str, schema: Mapping[str, Any], *values: object) -> pl.DataFrame:
    try:
        return as_frame(select(path, table, query, *values), schema)
    except sqlite3.DatabaseError as error:
        raise LostDatabaseError(path) from error


def as_frame(rows: list[Any], schema: Mapping[str, Any]) -> pl.DataFrame:
    """Call it while `connected`, which reports a value of the wrong type as damage."""
    try:
        return pl.DataFrame(rows, schema=schema, orient="row")
    except pl.exceptions.ComputeError as error:
        raise sqlite3.DatabaseError(error) from error
