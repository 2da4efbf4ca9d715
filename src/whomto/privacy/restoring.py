"""Bring a restored backup up to date with the choices and erasures that came after it."""

import logging
import sqlite3
from contextlib import suppress
from pathlib import Path

from whomto.errors import WorkspaceError
from whomto.ingest.changes import Edit, prepare
from whomto.ingest.decisions import read_decisions
from whomto.ingest.first_register import register_of
from whomto.progress import Progress
from whomto.store.database import connected, select
from whomto.store.feedback import note_change
from whomto.store.journal import POINTER, Pointer, take_choices
from whomto.store.person_rows import merge_rows
from whomto.store.register import read_register, write_register
from whomto.store.store import Store

_LOST = (
    "The journal %s is missing or damaged. If this is a restored backup, repeat the opt-outs and erasures made since. "
    "`whomto backup` starts the journal again."
)


def catch_up(store: Store, progress: Progress) -> None:
    """Take the journal's choices and register if they are later than the workspace's. The imported tables stay."""
    if not _later_journal(store):
        return
    from whomto.privacy.erasure import commit_erasing

    with store.writing(progress) as manifest:
        if not (journal := _later_journal(store)):  # Another process has done it meanwhile.
            return
        progress("Applying the choices made since the backup", 0, 1)
        register = read_register(journal) or register_of(store, manifest)
        merges = dict(register.doubts.filter(state="same").select("other", "key").iter_rows())
        change = prepare(store, manifest, [], {}, lambda _: Edit(register, read_decisions(journal), merges))

        def take(database: sqlite3.Connection) -> None:
            with connected(journal) as later, later:
                later.execute("BEGIN")
                take_choices(database, later)
            merge_rows(database, change.edit.merges)
            write_register(database, change.edit.register)
            note_change(database)

        commit_erasing(store, manifest, change, progress, take)


def _later_journal(store: Store) -> Path | None:
    if not (own := _pointer(store.database)) or not (journal := own.journal_of(store.database)):
        return None
    if not (later := _pointer(journal)):
        logging.getLogger("whomto").warning(_LOST, journal)
        return None
    # Its own is read again, since a change may have raised both positions in between.
    return journal if later.position > (_pointer(store.database) or own).position else None


def _pointer(path: Path) -> Pointer | None:
    with suppress(WorkspaceError, OSError):  # A damaged workspace is reported when it is used.
        for row in select(path, "journal_pointer", POINTER):
            return Pointer(*row)
    return None
