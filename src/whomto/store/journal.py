"""The journal: a live copy of people's choices outside the workspace, so that a restored backup cannot undo them.

The first backup starts it. It is an SQLite file beside the workspace, and changes in the same transaction as
choices.sqlite. Both hold a position that rises with each change. A workspace whose position is lower than its
journal's was restored, and must catch up (`privacy/restoring.py`).
"""

import json
import os
import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from whomto.errors import WorkspaceError
from whomto.store.checksum import PROTECTIVE, Changed, columns_of
from whomto.store.files import OWNER_ONLY
from whomto.store.person_rows import UNJOINED

_OF_MEMBERS = ("agreements", "feedback", "comment_times", "requests", "programme_choices", "shared_addresses")
_CHOSEN = (*PROTECTIVE, *_OF_MEMBERS, "homepage_reviews", "accounts", "earlier_addresses")
CHOICES = (*_CHOSEN, *(UNJOINED + table for table in _CHOSEN))
"""The tables that the journal holds, besides the register."""

POINTER = "SELECT * FROM journal_pointer"

_TABLE = "CREATE TABLE IF NOT EXISTS {}.journal_pointer (file TEXT, home TEXT, position INTEGER)"
_FORKED = -1
_AMONG = "IN (SELECT value FROM json_each(?))"


class Pointer(NamedTuple):
    file: str
    home: str
    """The choices.sqlite that writes to the journal. A copy in another place only reads it."""
    position: int

    def is_home(self, path: Path) -> bool:
        return self.home == str(path.resolve())

    def journal_of(self, path: Path) -> Path | None:
        """Return the journal, which may have moved with the workspace. A copy with choices of its own has none."""
        if self.is_home(path):
            return Path(self.file)
        beside = path.resolve().parents[1] / Path(self.file).name
        return None if self.position == _FORKED else beside if beside.exists() else Path(self.file)


def start_journal(database: sqlite3.Connection, path: Path, spare: Path) -> None:
    """Have this transaction write the whole journal. A new one goes beside the workspace, or else into `spare`."""
    if not ((pointer := _pointer_in(database)) and pointer.is_home(path)):
        workspace = path.resolve().parent
        folder = workspace.parent if os.access(workspace.parent, os.W_OK) else spare
        pointer = Pointer(str(folder / f"{workspace.name}.journal-{secrets.token_hex(4)}"), str(path.resolve()), 0)
    _write_pointer(database, pointer._replace(position=pointer.position + 1))


def take_choices(database: sqlite3.Connection, journal: sqlite3.Connection) -> None:
    """Replace the choices in `database` by the journal's."""
    existing = columns_of(database)
    for table, statement in journal.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'").fetchall():
        if table in CHOICES:
            if table not in existing:
                database.execute(statement)
            elif table != "earlier_addresses":  # The backup's lists may hold an address that was never confirmed.
                database.execute(f"DELETE FROM {table}")
            rows = journal.execute(f"SELECT * FROM {table}")
            database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows.description))})", rows)
    database.execute("UPDATE journal_pointer SET position = ?", journal.execute(POINTER).fetchone()[2:])


@contextmanager
def keeping_journal(database: sqlite3.Connection, path: Path) -> Iterator[Changed]:
    """Copy to the journal what the block notes as changed, and the register if its revision has risen."""
    before, revision, changed = _pointer_in(database), _revision_in(database), Changed()
    yield changed
    if revision != _revision_in(database):
        changed["register"] = None
    pointer = _pointer_in(database)
    if pointer is None or (pointer == before and changed.keys().isdisjoint((*CHOICES, "register"))):
        return
    if pointer.is_home(path):
        _write_pointer(database, later := pointer._replace(position=max(pointer.position + 1, time.time_ns())))
        try:
            _update(database, pointer, later, changed)
        except (OSError, sqlite3.DatabaseError) as error:  # An opt-out must still work. The next change copies it all.
            if not database.in_transaction:  # SQLite has taken back the change itself, as on a full disk.
                raise
            if not isinstance(error, OSError | sqlite3.OperationalError):  # The journal is damaged.
                with suppress(OSError):
                    Path(pointer.file).resolve().unlink()
    elif pointer == before:
        _write_pointer(database, pointer._replace(position=_FORKED))


def _update(database: sqlite3.Connection, pointer: Pointer, later: Pointer, changed: Changed) -> None:
    Path(pointer.file).touch(OWNER_ONLY)
    database.execute("ATTACH ? AS journal", (pointer.file,))
    position = found.position if (found := _pointer_in(database, "journal")) else 0
    if position > pointer.position:
        raise WorkspaceError("The workspace was restored while whomto was running. Start whomto again.")
    tables = database.execute("SELECT name, sql FROM main.sqlite_master WHERE type = 'table'").fetchall()
    for table, statement in (row for row in tables if row[0] in (*CHOICES, "register")):
        owners = changed.get(table, []) if position == pointer.position else None
        if owners is None:
            database.execute(f"DROP TABLE IF EXISTS journal.{table}")
            database.execute(statement.replace("CREATE TABLE ", "CREATE TABLE journal.", 1))
            database.execute(f"INSERT INTO journal.{table} SELECT * FROM main.{table}")
        elif owners:
            for change in ("DELETE FROM journal.{0}", "INSERT INTO journal.{0} SELECT * FROM main.{0}"):
                database.execute(f"{change.format(table)} WHERE person {_AMONG}", [json.dumps(owners)])
    _write_pointer(database, later, "journal")


def _pointer_in(database: sqlite3.Connection, schema: str = "main") -> Pointer | None:
    if not database.execute(f"SELECT 1 FROM {schema}.sqlite_master WHERE name = 'journal_pointer'").fetchall():
        return None
    return Pointer(*database.execute(f"SELECT * FROM {schema}.journal_pointer").fetchone())


def _write_pointer(database: sqlite3.Connection, pointer: Pointer, schema: str = "main") -> None:
    database.execute(_TABLE.format(schema))
    database.execute(f"DELETE FROM {schema}.journal_pointer")
    database.execute(f"INSERT INTO {schema}.journal_pointer VALUES (?, ?, ?)", pointer)


def _revision_in(database: sqlite3.Connection) -> object:
    return database.execute("SELECT number FROM revision").fetchall()
