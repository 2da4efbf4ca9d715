"""A workspace on the disk: immutable folders, and one pointer file that says which of them count.

    whomto.json      the pointer, swapped atomically by whoever holds whomto.lock
    choices.sqlite   what people have typed
    data/ID/         one imported table as Parquet, or something derived from the tables

Only the pointer, the Parquet files and SQLite are the format. Readers take no lock: they map a derived
folder's files when they open it, so it can be deleted under them.
"""

import json
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from io import BytesIO
from pathlib import Path

import polars as pl

from whomto.errors import WorkspaceError
from whomto.network.tables import SCHEMAS
from whomto.progress import Progress
from whomto.workspace.files import OWNER_ONLY, cause_of, created, sync_folder

FORMAT = 1

_POINTER, _DRAFT, _LOCK = "whomto.json", "whomto.json.new", "whomto.lock"
_FOLDER_NAME = re.compile(r"[a-z]+-[0-9a-f]{16}")


@dataclass(frozen=True)
class StoredTable:
    table: str
    source: str | None
    """None for a table that is its own source."""
    rows: int
    folder: str
    made_up: bool = False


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
            return self._parse((self.path / _POINTER).read_bytes())
        except OSError as error:
            raise WorkspaceError(f"The workspace {self.path} cannot be opened: {cause_of(error)}.") from error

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
            file.write(json.dumps({"format": FORMAT, **asdict(pointer)}, indent=1).encode())
        (self.path / _DRAFT).replace(self.path / _POINTER)
        sync_folder(self.path)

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

    def write_table(self, table: str, rows: pl.DataFrame, source: str | None, made_up: bool) -> StoredTable:
        # Through memory, since Polars reports a full disk as an error of its own.
        rows.write_parquet(encoded := BytesIO(), compression="lz4", statistics=False)
        with self.new_folder(table) as folder, created(folder / "rows.parquet") as file:
            file.write(encoded.getbuffer())
        return StoredTable(table, source, rows.height, folder.name, made_up)

    def read_table(self, stored: StoredTable) -> pl.DataFrame:
        path = self.folder(stored.folder) / "rows.parquet"
        try:
            rows = pl.read_parquet(path.read_bytes())
            return rows.match_to_schema(SCHEMAS[stored.table], missing_columns="insert")
        except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            what = f"the source '{stored.source}'" if stored.source else f"the {stored.table} table"
            raise WorkspaceError(f"{path} is damaged or missing. Import {what} again.") from error
