"""Copy a workspace while it is in use."""

import os
import shutil
import sqlite3
import zlib
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from whomto.errors import InputError, WorkspaceError
from whomto.progress import Progress
from whomto.store.database import changing, connected, has_table, verify_tables
from whomto.store.files import OWNER_ONLY, FilePath, cause_of, sync_folder
from whomto.store.journal import start_journal
from whomto.store.register import read_register
from whomto.store.store import Store


def back_up(store: Store, to: FilePath, progress: Progress) -> Path:
    """Write a whole workspace to the new folder `to`, without builds and cached pages, and check it.

    The folder appears only once the copy is complete, and only its owner can read it. It has no sign-in keys, since
    they may be revoked before it is restored.
    """
    target = Path(to).expanduser().absolute()
    store.manifest_with_data()
    if os.path.lexists(target) and not (target.is_dir() and not any(target.iterdir())):
        raise InputError(f"{to} exists already. Name a new folder for the backup.")
    if target.resolve().is_relative_to(store.path.resolve()):
        raise InputError(f"{to} is inside the workspace. Name a folder somewhere else.")
    copy = Store(target.parent / f".whomto-{zlib.crc32(bytes(store.path.resolve())):08x}.part")
    with store.writing(progress) as manifest:  # Members can go on, but no import or erasure comes between the files.
        verify_tables(store.database, everything=True)
        read_register(store.database)
        shutil.rmtree(copy.path, ignore_errors=True)  # What a killed backup of this workspace left.
        try:
            copy.path.mkdir(0o700, parents=True)
            copy.folder("").mkdir(0o700)
            tables = tuple(copy.write_table(store.read_table(stored), stored) for stored in manifest.tables)
            copy.database.touch(OWNER_ONLY)
            with changing(store.database) as database:
                start_journal(database, store.database, target.parent)
            with connected(store.database) as source, closing(sqlite3.connect(copy.database)) as database:
                source.backup(database)
            with changing(copy.database) as database:
                if has_table(database, "keys"):
                    database.execute("DELETE FROM keys WHERE kind != 'leave'")
            copy.commit(replace(manifest, tables=tables, derived={}))
            copy.manifest_with_data()
            copy.path.replace(target)
            sync_folder(target.parent)
        except OSError as error:
            raise WorkspaceError(f"{to} cannot be written: {cause_of(error)}. No backup was made.") from error
        finally:
            shutil.rmtree(copy.path, ignore_errors=True)
    return target
