"""The SQLite file that holds what people have typed.

In every table, a column named `person` or `candidate` holds a person's id, and no other column does. So a change
of id, a download of one's data and an erasure reach every table. `candidate` is whom the row of `person` is about.
"""

import sqlite3
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from whomto.errors import WorkspaceError
from whomto.workspace.files import OWNER_ONLY, cause_of


class KeptOpen:
    """While one exists, connections to its file are used again. A server would spend much of a request opening them."""

    def __init__(self, path: Path) -> None:
        self.idle: list[tuple[int, sqlite3.Connection]] = []
        """Each with the number of the file that it has open."""
        _KEPT[path] = self
        weakref.finalize(self, lambda idle: [database.close() for _, database in idle], self.idle)


_KEPT: weakref.WeakValueDictionary[Path, KeptOpen] = weakref.WeakValueDictionary()


@contextmanager
def _connection(path: Path) -> Iterator[sqlite3.Connection]:
    kept, file, database = _KEPT.get(path), 0, None
    with suppress(OSError):  # It exists, or else SQLite reports the same cause.
        path.touch(OWNER_ONLY, exist_ok=False)
    with suppress(OSError, IndexError):
        if kept:
            file = path.stat().st_ino
            opened_on, database = kept.idle.pop()
            if opened_on != file:  # A backup has been put in its place.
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
def connected(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with _connection(path) as database:
            yield database
    except sqlite3.OperationalError as error:
        raise WorkspaceError(f"{path} cannot be used: {cause_of(error)}.") from error
    except sqlite3.DatabaseError as error:
        raise WorkspaceError(
            f"{path} is damaged. Restore it from a backup, or move it away to go on without the feedback."
        ) from error


@contextmanager
def changing(path: Path) -> Iterator[sqlite3.Connection]:
    """One transaction."""
    with connected(path) as database, database:
        database.execute("PRAGMA secure_delete = ON")
        database.execute("BEGIN IMMEDIATE")
        yield database


def select(path: Path, table: str, query: str) -> list[Any]:
    """No rows if `table` has not been made yet. It writes nothing, so a read-only workspace answers too."""
    if not path.exists():
        return []
    with connected(path) as database:
        made = database.execute("SELECT 1 FROM sqlite_schema WHERE name = ?", (table,)).fetchone()
        return database.execute(query).fetchall() if made else []


def person_columns(database: sqlite3.Connection) -> list[tuple[str, str]]:
    """Each table and column that holds people's ids."""
    return database.execute(
        "SELECT t.name, c.name FROM sqlite_schema AS t, pragma_table_info(t.name) AS c "
        "WHERE t.type = 'table' AND c.name IN ('person', 'candidate')"
    ).fetchall()
