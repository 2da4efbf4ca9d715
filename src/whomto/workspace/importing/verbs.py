"""The verbs that change which data a workspace holds."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import polars as pl

from whomto.errors import ConfirmationError, InputError, WorkspaceError
from whomto.network.assembly.accounts import Part
from whomto.network.notes import counted, examples
from whomto.network.tables import Tables
from whomto.progress import Progress
from whomto.workspace.importing import duplicates, sources
from whomto.workspace.importing.changes import Change, commit, current, prepare
from whomto.workspace.importing.erasure import read_marks, verdicts_without
from whomto.workspace.importing.status import Status, lack, sources_of, status_of
from whomto.workspace.records.decisions import Row, read_decisions
from whomto.workspace.records.feedback import importing
from whomto.workspace.storage.files import FilePath
from whomto.workspace.storage.store import FOUND, Pointer, Store, StoredTable

if TYPE_CHECKING:
    from whomto.sources import FileRead

_WITH_AUTHORS = (*sources.LISTS, "papers")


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
    advice: str | None = None
    """What to add, if there is nothing yet to make any list from."""


class Importing:
    """The part of `Workspace` that imports."""

    path: Path
    _database: Path
    _store: Store
    _progress: Progress
    _pointer: Callable[[], Pointer]

    def import_(
        self,
        *paths: FilePath,
        source: str | None = None,
        encoding: str | None = None,
        dates: Literal["day-first", "month-first"] | None = None,
        columns: Mapping[str, str] | None = None,
        since: str | date | None = None,
        private: bool = False,
        dry_run: bool = False,
        force: bool = False,
        with_feedback: bool = True,
        **frames: Any,
    ) -> Imported:
        """Import files, folders and other systems' exports, or frames named after their tables.

        A plain table takes the place of the same table, and an export that of the same system's. With `source`,
        they take the place of all that came from that source, and add to the others. Raises ConfirmationError
        if most people would go, unless `force`. An error, or a `dry_run`, leaves the workspace as it was.
        Without `with_feedback`, a table of feedback is refused, since it speaks in members' names.
        """
        from whomto.sources import Options, read_frames, read_paths

        if paths and frames:
            raise InputError("Import either paths or frames in one call, not both.")
        if frames and (columns or since):
            raise InputError("columns and since are for files. Rename or filter a frame before you import it.")
        if source is not None and not source.strip():
            raise InputError("The name of a source cannot be empty.")
        options = Options(encoding, dates, dict(columns or {}), _moment(since), private)
        self._store.pointer()  # Refuse a wrong folder before the slow part.
        self._progress("Reading", 0, 1)
        reading = read_paths([Path(path) for path in paths], options) if paths else read_frames(frames, dates=dates)
        if not with_feedback and "feedback" in reading.tables:
            raise InputError(
                "A table of feedback would answer in members' names, so only `whomto import` takes one. Leave it out."
            )
        parts = [Part(source, None, None, reading.tables)]
        parts += [
            Part(source or export.system, export.system, export.role, export.tables) for export in reading.exports
        ]
        imported = self._take(parts, dry_run=dry_run, force=force)
        return replace(imported, files=reading.files, notes=reading.notes + imported.notes)

    def import_demo(self, kind: Literal["company", "conference"] = "company", people: int | None = None) -> Imported:
        """Fill the workspace with made-up data. It must be new, or hold only an earlier demo."""
        from whomto import demo

        if kind not in ("company", "conference"):
            raise InputError(f"There is no demo '{kind}'. Choose company or conference.")
        self._refuse_real_data(self._store.pointer() or Pointer())
        self._progress(f"Making up a {kind}", 0, 1)
        make = demo.company if kind == "company" else demo.conference
        return self._take([Part(None, None, None, make() if people is None else make(people))], made_up=True)

    def remove(self, source: str) -> Imported:
        """Take out a source, or a table imported without one. What people have typed stays, in case they return."""
        self._pointer()
        with self._store.writing(self._progress) as pointer:
            old = [stored for stored in pointer.tables if stored.source == source]
            old = old or [stored for stored in pointer.tables if stored.name == source]
            if not old:
                names = ", ".join(dict.fromkeys(found.name for found in sources_of(pointer.tables)))
                raise InputError(f"There is no source '{source}'. Choose one of: {names}.")
            change = prepare(self._store, pointer, old, {})
            commit(self._store, replace(pointer, derived={}), change)  # The earlier build holds what was removed.
        return _summary(change, old)

    def status(self) -> Status:
        """The sources, what each signal has to work with, and what would help most."""
        pointer = self._pointer()
        return status_of(pointer.tables, current(self._store, pointer))

    def duplicates(self, *, decided: bool = False) -> pl.DataFrame:
        """What waits for review, or with `decided` what has had it: kind, left, right, left_name, right_name, why.

        `kind` is person or entity. `right` is null for a chat account that resembles nobody.
        """
        pointer = self._pointer()
        accounts, decisions = self._accounts(pointer)
        if decided:
            return duplicates.past_decisions(accounts, decisions)
        return duplicates.open_questions(accounts, current(self._store, pointer)["entities"], decisions)

    def resolve(self, kind: str, left: str, right: str | None, same: bool | None) -> None:
        """Say whether two people, or two entities, are one. It holds for later imports; `same=None` takes it back.

        Without `right`, `same=False` says that a chat account is nobody on the list.
        """
        if kind not in ("person", "entity"):
            raise InputError(f"There is no kind '{kind}'. Choose person or entity.")
        self._pointer()
        with self._store.writing(self._progress) as pointer:
            if kind == "person":
                decisions = duplicates.with_people(*self._accounts(pointer), [(left, right)], same)
            else:
                entities = current(self._store, pointer)["entities"]
                decisions = duplicates.with_entities(entities, read_decisions(self._database), left, right, same)
            self._decide(pointer, decisions)

    def resolve_namesakes(self) -> int:
        """Accept each open pair of people with the same name, if neither resembles anybody else. Returns how many."""
        self._pointer()
        with self._store.writing(self._progress) as pointer:
            accounts, decisions = self._accounts(pointer)
            if pairs := duplicates.namesakes(accounts, decisions):
                self._decide(pointer, duplicates.with_people(accounts, decisions, pairs, True))
        return len(pairs)

    def _decide(self, pointer: Pointer, decisions: list[Row]) -> None:
        self._progress("Joining the tables", 0, 1)
        commit(self._store, pointer, prepare(self._store, pointer, [], {}, decisions))

    def _accounts(self, pointer: Pointer) -> tuple[pl.DataFrame, list[Row]]:
        decisions = read_decisions(self._database)
        return sources.accounts_in(sources.read(self._store, pointer.tables, _WITH_AUTHORS), decisions), decisions

    def _refuse_real_data(self, pointer: Pointer) -> None:
        if not all(stored.made_up for stored in pointer.tables):
            raise WorkspaceError(f"{self.path} holds imported data, which the demo would replace. Name a new folder.")

    def _import(self, given: Tables, source: str) -> Imported:
        """Store what whomto itself has found out about people, by the ids that they have now."""
        return self._take([Part(source, None, FOUND, given)], force=True)

    def _take(
        self, given: list[Part], *, made_up: bool = False, dry_run: bool = False, force: bool = False
    ) -> Imported:
        self._progress("Joining the tables", 0, 1)
        if dry_run:
            return self._prepared(self._store.pointer() or Pointer(), given, made_up, dry_run=True)[2]
        # Tables that do not fit together must not leave an empty workspace behind.
        first = self._prepared(Pointer(), given, made_up) if self._store.pointer() is None else None
        with self._store.writing(self._progress) as pointer:
            if made_up:
                self._refuse_real_data(pointer)
            if first is None or pointer.tables:
                first = self._prepared(pointer, given, made_up, force=force or made_up)
            change, feedback, summary = first
            self._progress("Saving", 0, 1)
            if feedback is None or change.network is None:
                commit(self._store, pointer, change)
            else:
                commit(self._store, pointer, change, add=importing(feedback, change.network, summary.notes))
        return summary

    def _prepared(
        self, pointer: Pointer, given: list[Part], made_up: bool, *, dry_run: bool = False, force: bool = False
    ) -> tuple[Change, pl.DataFrame | None, Imported]:
        """The change, the imported feedback, and the summary."""
        parts = [replace(part, tables=dict(part.tables)) for part in given]
        feedback = parts[0].tables.pop("feedback", None)
        new = {label: rows for part in parts for label, rows in sources.labelled(part, made_up).items()}
        old = [stored for stored in pointer.tables if made_up or any(_replaces(label, stored) for label in new)]
        if not new and not pointer.tables:
            raise InputError("The data names nobody. Import a table of people, follows, messages or papers.")
        change = prepare(self._store, pointer, old, new)
        summary = _summary(change, old)
        if feedback is not None:
            feedback = verdicts_without(feedback, change.tables, read_marks(self._database) | change.marks)
        if old and change.dropped > max(change.members / 2, 2):
            question = f"This import would drop {change.dropped:,} of the {change.members:,} people on the list."
            if not (force or dry_run):
                raise ConfirmationError(question)
            summary.notes.append(question if dry_run else f"Dropped {change.dropped:,} of {change.members:,} people.")
        if left_over := [stored.table for stored in pointer.tables if stored.made_up and stored not in old]:
            summary.notes.append(
                f"This workspace still holds made-up {', '.join(left_over)}. Give real data a new one."
            )
        return change, feedback, summary


def _replaces(new: StoredTable, old: StoredTable) -> bool:
    return new.source == old.source and (new.source is not None or new.table == old.table)


def _moment(since: str | date | None) -> datetime | None:
    """In UTC, without a zone."""
    if since is None:
        return None
    with suppress(ValueError, OverflowError):
        text = str(since).strip()
        moment = datetime.fromisoformat(text + {4: "-01-01", 7: "-01"}.get(len(text), ""))
        return (moment - offset if (offset := moment.utcoffset()) else moment).replace(tzinfo=None)
    raise InputError(f"'{since}' is not a date to start from. Write it like 2024-03-31.")


def _summary(change: Change, old: list[StoredTable]) -> Imported:
    network, notes = change.network, list(change.notes)
    if passed := change.renaming.passed_on:
        notes.append(
            f"{counted(len(passed), 'id is', 'ids are')} now somebody else's ({examples(passed)}). "
            "What the earlier owners chose or wrote does not pass to them."
        )
    if change.erased:
        notes.append(f"{counted(change.erased, 'row')} left out, on people who were erased with `whomto forget`.")
    advice = lack(network) if network else "The workspace is empty."
    people = int(network.eligible.sum()) if network else 0
    return Imported([], _row_counts(old), _row_counts(change.tables), people, notes, advice)


def _row_counts(tables: Iterable[StoredTable]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for stored in tables:
        counts[stored.table] = counts.get(stored.table, 0) + stored.rows
    return counts
