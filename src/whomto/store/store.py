"""A workspace on the disk: immutable folders, and one manifest file that says which of them count.

    whomto.json      the manifest, swapped atomically by whoever holds whomto.lock
    whomto.json.next the manifest to be, while a change also concerns SQLite; it counts once SQLite names it
    choices.sqlite   what people have typed, and the register of who is who
    data/ID/         one imported table as Parquet, or something derived from the tables
    profiles/        the cache of `whomto.profiles`

Only the manifest, the Parquet files and SQLite are the format. Readers take no lock: they map a derived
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

from whomto.engine.graph.tables import SCHEMAS
from whomto.errors import WorkspaceError
from whomto.progress import Progress
from whomto.store.database import LostDatabaseError, changing, connected, has_table, revision_in, verify_tables
from whomto.store.files import OWNER_ONLY, cause_of, created, sync_folder
from whomto.store.settings import Settings, read_settings

FORMAT = 3
FOUND = "found"
"""The role of the tables that whomto wrote itself."""

START_AGAIN = (
    "Restore the workspace from a backup. Or copy choices.sqlite, which has people's opt-outs and feedback, "
    "to a new folder, and import your files there."
)

_MANIFEST, _DRAFT, _NEXT, _LOCK = "whomto.json", "whomto.json.new", "whomto.json.next", "whomto.lock"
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
    mapping: str | None = None
    """As JSON, the headings that the user named for its columns."""

    @property
    def is_found(self) -> bool:
        """Format 1 had no roles."""
        return self.role == FOUND or self.source == "profiles"

    @property
    def name(self) -> str:
        return self.source or self.table


@dataclass(frozen=True)
class Manifest:
    tables: tuple[StoredTable, ...] = ()
    method: str = "auto"
    weights: dict[str, float] = field(default_factory=dict)
    derived: dict[str, str] = field(default_factory=dict)
    """The folders of what can be made again, and the fingerprint of the code that made it."""
    revision: int = 0
    """The least revision that choices.sqlite must have. 0 if there may be no such file, as in format 1."""


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.database = path / "choices.sqlite"
        self.profiles = path / "profiles"
        self._data = path / "data"
        self._checked: object = None

    def manifest(self) -> Manifest | None:
        """None where a workspace could be started. Raises WorkspaceError for any other folder."""
        try:
            if not (self.path / _MANIFEST).exists():
                names = {file.name for file in self.path.iterdir()} if self.path.exists() else set()
                if names <= {_LOCK, _DRAFT, self.database.name}:
                    return None
                if _MANIFEST not in names and self.database.name in names:
                    raise self._damaged()
                if _MANIFEST not in names:
                    raise WorkspaceError(
                        f"{self.path} holds other files and is not a whomto workspace. Name a new or empty folder."
                    )
            manifest = self._parse(self._agreed() or (self.path / _MANIFEST).read_bytes())
            if manifest.revision:
                self._check_database(manifest.revision)
            return manifest
        except OSError as error:
            raise WorkspaceError(f"The workspace {self.path} cannot be opened: {cause_of(error)}.") from error

    def manifest_with_data(self) -> Manifest:
        """Return the manifest, or raise WorkspaceError if nothing has been imported."""
        manifest = self.manifest()
        if manifest is None or not manifest.tables:
            raise WorkspaceError(
                f"There is no data in {self.path}. Run `whomto import PATH` first, or name your workspace with -w."
            )
        return manifest

    def settings(self) -> Settings:
        return read_settings(self.database) if self.manifest() else Settings()

    def _check_database(self, revision: int) -> None:
        """Check the checksums only the first time, since it takes a while. `OverrideLog` checks what it reads later."""
        try:
            about = self.database.stat()
        except FileNotFoundError as error:
            raise LostDatabaseError(self.database) from error
        if (state := (revision, about.st_ino, about.st_size, about.st_mtime_ns)) != self._checked:
            if self._checked is None:
                verify_tables(self.database)
            with connected(self.database) as database:
                found = revision_in(database)
            if not found:
                raise LostDatabaseError(self.database)
            if found < revision:
                raise WorkspaceError(
                    f"{self.database} is older than the rest of the workspace, so its choices could reach the wrong "
                    "people. Restore the whole folder from that backup. Or move the file to a new folder, import "
                    "today's files there, and repeat the opt-outs and erasures made since."
                )
            self._checked = state

    def _agreed(self) -> bytes | None:
        """The next manifest, if SQLite has made its part of that change."""
        try:
            text = (self.path / _NEXT).read_bytes()
        except FileNotFoundError:
            return None
        with connected(self.database) as database:
            if not has_table(database, "agreed_pointer"):
                return None
            return text if (_digest(text),) in database.execute("SELECT digest FROM agreed_pointer") else None

    def _settle(self) -> None:
        """Finish or undo a change that also concerns SQLite."""
        if self._agreed():
            (self.path / _NEXT).replace(self.path / _MANIFEST)
            sync_folder(self.path)
        (self.path / _NEXT).unlink(missing_ok=True)

    def _parse(self, text: bytes) -> Manifest:
        try:
            fields = json.loads(text)
            if fields["format"] > FORMAT:
                raise WorkspaceError(
                    f"The workspace {self.path} has format {fields['format']}, and this whomto reads up to "
                    f"{FORMAT}. Upgrade whomto."
                )
            # A wrong name would have the next writer remove the folder that was meant.
            if (checksum := fields.pop("checksum", None)) not in (None, _checksum(fields)):
                raise ValueError(f"The checksum is not {checksum}.")
            tables = tuple(StoredTable(**table) for table in fields["tables"])
            derived, revision = dict(fields["derived"]), int(fields.get("revision", fields.get("epoch", 0)))
            return Manifest(tables, str(fields["method"]), dict(fields["weights"]), derived, revision)
        except (ValueError, KeyError, TypeError) as error:
            raise self._damaged() from error

    def _damaged(self) -> WorkspaceError:
        return WorkspaceError(f"{self.path / _MANIFEST} is damaged or missing. {START_AGAIN}")

    @contextmanager
    def writing(self, progress: Progress) -> Iterator[Manifest]:
        """Hold the writer's lock, starting the workspace if need be. Folders not committed are removed."""
        from filelock import FileLock, Timeout

        try:
            if self.manifest() is None:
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
                if (manifest := self.manifest()) is None:
                    self.commit(manifest := Manifest())
                verify_tables(self.database)
                if not manifest.revision:
                    tables = tuple(map(self._with_checksum, manifest.tables))
                    with self.committing(replace(manifest, tables=tables)):
                        pass
                    manifest = self.manifest() or manifest
                self._data.mkdir(0o700, exist_ok=True)
                self._sweep()
                try:
                    yield manifest
                finally:
                    self._sweep()
        except OSError as error:
            raise WorkspaceError(
                f"The workspace {self.path} cannot be written: {cause_of(error)}. Nothing in it was lost."
            ) from error

    def commit(self, manifest: Manifest) -> None:
        with created(self.path / _DRAFT) as file:
            file.write(_encoded(manifest))
        (self.path / _DRAFT).replace(self.path / _MANIFEST)
        sync_folder(self.path)

    @contextmanager
    def committing(self, manifest: Manifest) -> Iterator[sqlite3.Connection]:
        """Commit the manifest and what the block does in SQLite: both or neither, wherever the process is killed."""
        try:
            with changing(self.database) as database:
                yield database
                with created(self.path / _NEXT) as file:
                    file.write(text := _encoded(replace(manifest, revision=revision_in(database))))
                sync_folder(self.path)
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
        """Remove the folders that the manifest does not name. What Windows holds open goes next time."""
        with suppress(OSError, WorkspaceError):
            if manifest := self.manifest():
                named = {*(table.folder for table in manifest.tables), *manifest.derived.values()}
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

    def _with_checksum(self, stored: StoredTable) -> StoredTable:
        path = self.folder(stored.folder) / "rows.parquet"
        is_new = stored.checksum is None and path.exists()
        return replace(stored, checksum=zlib.crc32(path.read_bytes())) if is_new else stored

    def read_table(self, stored: StoredTable) -> pl.DataFrame:
        path = self.folder(stored.folder) / "rows.parquet"
        try:
            if stored.checksum not in (None, zlib.crc32(encoded := path.read_bytes())):
                raise OSError("The checksum differs.")
            return pl.read_parquet(encoded).match_to_schema(SCHEMAS[stored.table], missing_columns="insert")
        except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            what = f"the source '{stored.source}'" if stored.source else f"the {stored.table} table"
            how = f" with --source '{stored.source}'" if stored.source not in (None, stored.system) else ""
            fix = f"Import {what} again{how}."
            if stored.is_found:
                fix = f"Run `whomto remove {stored.source}`, and then `whomto profiles` makes it again."
            raise WorkspaceError(f"{path} is damaged or missing. {fix}") from error


def pages_folder(root: Path, person: str) -> Path:
    """Return the folder under `Store.profiles` that holds what was downloaded about one person."""
    return root / hashlib.sha256(person.encode(errors="replace")).hexdigest()[:32]


def _encoded(manifest: Manifest) -> bytes:
    fields = {"format": FORMAT, **asdict(manifest)}
    return json.dumps(fields | {"checksum": _checksum(fields)}, indent=1).encode()


def _checksum(fields: dict[str, object]) -> int:
    return zlib.crc32(json.dumps(fields).encode())


def _digest(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()
