"""The verbs that change which data a workspace holds."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import polars as pl

from whomto.errors import InputError, WorkspaceError
from whomto.network.assemble import assemble
from whomto.network.network import Network
from whomto.network.tables import Tables
from whomto.progress import Progress
from whomto.workspace.derived import ENGINE, save_network
from whomto.workspace.feedback import FeedbackLog
from whomto.workspace.store import Pointer, Store, StoredTable

if TYPE_CHECKING:
    from whomto.sources import FileRead


@dataclass(frozen=True)
class Imported:
    files: list["FileRead"]
    replaced: dict[str, int]
    """For each table, the number of earlier rows that this import took the place of."""
    tables: dict[str, int]
    """The number of rows that each table now has, over all sources."""
    people: int
    """How many can get a list."""
    notes: list[str]
    """What was left out or changed, and why."""


class Importing:
    """The part of `Workspace` that imports."""

    path: Path
    _database: Path
    _store: Store
    _log: FeedbackLog
    _progress: Progress

    def import_(
        self,
        *paths: str | os.PathLike[str],
        source: str | None = None,
        encoding: str | None = None,
        dates: Literal["day-first", "month-first"] | None = None,
        **frames: Any,
    ) -> Imported:
        """Import files and folders, or frames named after their tables.

        Each table takes the place of the same table. With `source`, they take the place of all that came
        from that source, and add to the others. An error leaves the workspace as it was.
        """
        from whomto.sources import read_frames, read_paths

        if paths and frames:
            raise InputError("Import either paths or frames in one call, not both.")
        if source is not None and not source.strip():
            raise InputError("The name of a source cannot be empty.")
        self._store.pointer()  # Refuse a wrong folder before the slow part.
        self._progress("Reading", 0, 1)
        if paths:
            reading = read_paths([Path(path) for path in paths], encoding=encoding, dates=dates)
        else:
            reading = read_frames(frames, dates=dates)
        imported = self._import(reading.tables, source)
        return replace(imported, files=reading.files, notes=reading.notes + imported.notes)

    def import_demo(self, kind: Literal["company", "conference"] = "company", people: int | None = None) -> Imported:
        """Fill the workspace with made-up data. It must be new, or hold only an earlier demo."""
        from whomto import demo

        if kind not in ("company", "conference"):
            raise InputError(f"There is no demo '{kind}'. Choose company or conference.")
        self._refuse_real_data(self._store.pointer() or Pointer())
        self._progress(f"Making up a {kind}", 0, 1)
        make = demo.company if kind == "company" else demo.conference
        return self._import(make() if people is None else make(people), None, made_up=True)

    def _refuse_real_data(self, pointer: Pointer) -> None:
        if not all(stored.made_up for stored in pointer.tables):
            raise WorkspaceError(f"{self.path} holds imported data, which the demo would replace. Name a new folder.")

    def _import(self, given: Tables, source: str | None, *, made_up: bool = False) -> Imported:
        tables = {name: rows for name, rows in given.items() if name != "feedback"}
        self._progress("Joining the tables", 0, 1)
        # Tables that do not fit together must not leave an empty workspace behind.
        assembled = assemble(tables) if self._store.pointer() is None else None
        with self._store.writing(self._progress) as pointer:
            if made_up:
                self._refuse_real_data(pointer)
            whole = source and tables  # Feedback alone replaces nothing.
            old = [t for t in pointer.tables if made_up or (t.source == source and (whole or t.table in tables))]
            kept = [stored for stored in pointer.tables if stored not in old]
            if assembled is None or kept:
                assembled = self._assemble(kept, [(source, name, rows) for name, rows in tables.items()])
            network, notes = assembled
            self._progress("Saving", 0, 1)
            if tables or old:
                new = [self._store.write_table(name, rows, source, made_up) for name, rows in tables.items()]
                pointer = self._with_network(replace(pointer, tables=(*kept, *new)), network)
            with self._log.importing(given.get("feedback"), network, notes):
                self._store.commit(pointer)
            self._log.follow_ids(network)
        if left_over := [stored.table for stored in kept if stored.made_up]:
            notes.append(f"This workspace still holds made-up {', '.join(left_over)}. Give real data a new one.")
        return Imported([], _row_counts(old), _row_counts(pointer.tables), int(network.eligible.sum()), notes)

    def _assemble(
        self, stored: Iterable[StoredTable], new: Iterable[tuple[str | None, str, pl.DataFrame]] = ()
    ) -> tuple[Network, list[str]]:
        """Sources are taken in the order of their names, so the order of imports does not matter."""
        parts: dict[str, list[pl.DataFrame]] = {}
        everything = [*((t.source, t.table, self._store.read_table(t)) for t in stored), *new]
        for _, name, rows in sorted(everything, key=lambda part: part[0] or ""):
            parts.setdefault(name, []).append(rows)
        return assemble({name: pl.concat(frames) for name, frames in parts.items()})

    def _with_network(self, pointer: Pointer, network: Network) -> Pointer:
        """Store the network. The earlier build stays, since its model may still be fresh."""
        with self._store.new_folder("network") as folder:
            save_network(folder, network)
        earlier = {"earlier": build} if (build := last_build(pointer)) else {}
        return replace(pointer, derived={"engine": ENGINE, "network": folder.name, **earlier})


def last_build(pointer: Pointer) -> str | None:
    """The latest build by this code, be it of an earlier network."""
    derived = pointer.derived
    return derived.get("build", derived.get("earlier")) if derived.get("engine") == ENGINE else None


def _row_counts(tables: Iterable[StoredTable]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for stored in tables:
        counts[stored.table] = counts.get(stored.table, 0) + stored.rows
    return counts
