"""A workspace on the disk: immutable folders, and one pointer file that says which of them count.

    whomto.json      the pointer, swapped atomically by whoever holds whomto.lock
    whomto.json.next the pointer to be, while a change also concerns SQLite; it counts once SQLite names it
    choices.sqlite   what people have typed
    data/ID/         one imported table as Parquet, or something derived from the tables

Only the pointer, the Parquet files and SQLite are the format. Readers take no lock: they map a derived
folder's files when they open it, so it can be deleted under them.
"""

import hashlib
import json
import re
import secrets
import shutil
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from io import BytesIO
from pathlib import Path

import polars as pl

from whomto.errors import WorkspaceError
from whomto.network.tables import SCHEMAS
from whomto.progress import Progress
from whomto.workspace.database import changing, connected
from whomto.workspace.files import OWNER_ONLY, cause_of, created, sync_folder

FORMAT = 2

_POINTER, _DRAFT, _NEXT, _LOCK = "whomto.json", "whomto.json.new", "whomto.json.next", "whomto.lock"
_AGREED = "CREATE TABLE IF NOT EXISTS agreed_pointer (digest TEXT NOT NULL)"
_FOLDER_NAME = re.compile(r"[a-z]+-[0-9a-f]{16}")


@dataclass(frozen=True)
class StoredTable:
    table: str
    source: str | None
    """None for a table that is its own source."""
    rows: int
    folder: str
    made_up: bool = False
    system: str | None = None
    """Whose export it is, and so whose ids it has. None for the plain tables."""
    role: str | None = None
    """An export's role. Of a plain table, "found" if whomto itself wrote it, under the ids that people have now."""
    checksum: int | None = None
    """The CRC-32 of its file. Format 1 had none."""

    @property
    def name(self) -> str:
        return self.source or self.table


@dataclass(frozen=True)
class Pointer:
    tables: tuple[StoredTable, ...] = ()
    method: str = "auto"
    weights: dict[str, float] = field(default_factory=dict)
    derived: dict[str, str] = field(default_factory=dict)
    """The folders of what can be made again, and the fingerprint of the code that made it."""


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.database = path / "choices.sqlite"
        self._data = path / "data"

    def pointer(self) -> Pointer | None:
        """None where a workspace could be started. Raises WorkspaceError for any other folder."""
        try:
            if not (self.path / _POINTER).exists():
                names = {file.name for file in self.path.iterdir()} if self.path.exists() else set()
                if names <= {_LOCK, _DRAFT}:
                    return None
                if _POINTER not in names:
                    raise WorkspaceError(
                        f"{self.path} holds other files and is not a whomto workspace. Name a new or empty folder."
                    )
            return self._parse(self._agreed() or (self.path / _POINTER).read_bytes())
        except OSError as error:
            raise WorkspaceError(f"The workspace {self.path} cannot be opened: {cause_of(error)}.") from error

    def _agreed(self) -> bytes | None:
        """The next pointer, if SQLite has made its part of that change."""
        try:
            text = (self.path / _NEXT).read_bytes()
        except FileNotFoundError:
            return None
        with connected(self.database) as database:
            if not database.execute("SELECT 1 FROM sqlite_schema WHERE name = 'agreed_pointer'").fetchone():
                return None
            return text if (_digest(text),) in database.execute("SELECT digest FROM agreed_pointer") else None

    def _settle(self) -> None:
        """Finish or undo a change that also concerns SQLite."""
        if self._agreed():
            (self.path / _NEXT).replace(self.path / _POINTER)
            sync_folder(self.path)
        (self.path / _NEXT).unlink(missing_ok=True)

    def _parse(self, text: bytes) -> Pointer:
        try:
            fields = json.loads(text)
            if fields["format"] > FORMAT:
                raise WorkspaceError(
                    f"The workspace {self.path} has format {fields['format']}, and this whomto reads up to "
                    f"{FORMAT}. Upgrade whomto."
                )
            tables = tuple(StoredTable(**table) for table in fields["tables"])
            return Pointer(tables, str(fields["method"]), dict(fields["weights"]), dict(fields["derived"]))
        except (ValueError, KeyError, TypeError) as error:
            raise WorkspaceError(
                f"{self.path / _POINTER} is damaged. Restore it from a backup, or import your files into a new "
                "workspace and copy choices.sqlite there to keep the feedback."
            ) from error

    @contextmanager
    def writing(self, progress: Progress) -> Iterator[Pointer]:
        """Hold the writer's lock, starting the workspace if need be. Folders not committed are removed."""
        from filelock import FileLock, Timeout

        try:
            if self.pointer() is None:
                self.path.mkdir(0o700, parents=True, exist_ok=True)
                self.path.chmod(0o700)
            lock = FileLock(self.path / _LOCK, mode=OWNER_ONLY)
            try:
                held = lock.acquire(blocking=False)
            except Timeout:
                progress("Waiting for another import or build", 0, 1)
                held = lock.acquire()
            with held:
                self._settle()
                if (pointer := self.pointer()) is None:
                    self.commit(pointer := Pointer())
                self._data.mkdir(0o700, exist_ok=True)
                self._sweep()
                try:
                    yield pointer
                finally:
                    self._sweep()
        except OSError as error:
            raise WorkspaceError(
                f"The workspace {self.path} cannot be written: {cause_of(error)}. Nothing in it was lost."
            ) from error

    def commit(self, pointer: Pointer) -> None:
        with created(self.path / _DRAFT) as file:
            file.write(_encoded(pointer))
        (self.path / _DRAFT).replace(self.path / _POINTER)
        sync_folder(self.path)

    @contextmanager
    def committing(self, pointer: Pointer) -> Iterator[sqlite3.Connection]:
        """Commit the pointer and what the block does in SQLite: both or neither, wherever the process is killed."""
        try:
            with created(self.path / _NEXT) as file:
                file.write(text := _encoded(pointer))
            sync_folder(self.path)
            with changing(self.database) as database:
                yield database
                database.execute(_AGREED)
                database.execute("DELETE FROM agreed_pointer")
                database.execute("INSERT INTO agreed_pointer VALUES (?)", (_digest(text),))
        finally:
            self._settle()

    def folder(self, name: str) -> Path:
        return self._data / name

    @contextmanager
    def new_folder(self, kind: str) -> Iterator[Path]:
        folder = self._data / f"{kind}-{secrets.token_hex(8)}"
        folder.mkdir(0o700)
        yield folder
        sync_folder(folder)
        sync_folder(self._data)

    def _sweep(self) -> None:
        """Remove the folders that the pointer does not name. What Windows holds open goes next time."""
        with suppress(OSError, WorkspaceError):
            if pointer := self.pointer():
                named = {*(table.folder for table in pointer.tables), *pointer.derived.values()}
                for folder in self._data.iterdir():
                    if folder.name not in named and _FOLDER_NAME.fullmatch(folder.name):
                        shutil.rmtree(folder, ignore_errors=True)

    def write_table(self, rows: pl.DataFrame, label: StoredTable) -> StoredTable:
        """`label` says what the rows are. It comes back with their number and folder."""
        # Through memory, since Polars reports a full disk as an error of its own.
        rows.write_parquet(encoded := BytesIO(), compression="lz4", statistics=False)
        with self.new_folder(label.table) as folder, created(folder / "rows.parquet") as file:
            file.write(encoded.getbuffer())
        return replace(label, rows=rows.height, folder=folder.name, checksum=zlib.crc32(encoded.getbuffer()))

    def read_table(self, stored: StoredTable) -> pl.DataFrame:
        path = self.folder(stored.folder) / "rows.parquet"
        try:
            if stored.checksum not in (None, zlib.crc32(encoded := path.read_bytes())):
                raise OSError("The checksum differs.")
            return pl.read_parquet(encoded).match_to_schema(SCHEMAS[stored.table], missing_columns="insert")
        except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            what = f"the source '{stored.source}'" if stored.source else f"the {stored.table} table"
            raise WorkspaceError(f"{path} is damaged or missing. Import {what} again.") from error


def _encoded(pointer: Pointer) -> bytes:
    return json.dumps({"format": FORMAT, **asdict(pointer)}, indent=1).encode()


def _digest(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()
