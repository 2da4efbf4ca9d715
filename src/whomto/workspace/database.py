"""The SQLite file that holds what people have typed."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from whomto.errors import WorkspaceError
from whomto.workspace.files import OWNER_ONLY, cause_of


@contextmanager
def connected(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with suppress(OSError):  # It exists, or else SQLite reports the same cause.
            path.touch(OWNER_ONLY, exist_ok=False)
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database:
            yield database
    except sqlite3.OperationalError as error:
        raise WorkspaceError(f"{path} cannot be used: {cause_of(error)}.") from error
    except sqlite3.DatabaseError as error:
        raise WorkspaceError(
            f"{path} is damaged. Restore it from a backup, or move it away to go on without the feedback."
        ) from error
