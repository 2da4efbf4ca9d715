"""The verbs that change which data a workspace holds."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import polars as pl

from whomto.engine.graph.tables import Tables
from whomto.errors import ConfirmationError, InputError, WorkspaceError
from whomto.ingest import duplicates, sources
from whomto.ingest.changes import Change, Edit, commit, current, prepare
from whomto.ingest.decisions import StoredDecision, read_decisions
from whomto.ingest.duplicate_details import listed_like, with_details
from whomto.ingest.effects import Effects, effects_of
from whomto.ingest.erasure import verdicts_without
from whomto.ingest.first_register import register_of
from whomto.ingest.history import continued
from whomto.ingest.linkage.accounts import Part
from whomto.ingest.linkage.records import Standing
from whomto.ingest.mappings import Columns, read_as_before
from whomto.ingest.references import new_ids, with_ids
from whomto.ingest.review import review_people
from whomto.ingest.status import WorkspaceStatus, lack, sources_of, status_of, unconnected
from whomto.notes import counted, examples
from whomto.progress import Progress
from whomto.store.database import connected
from whomto.store.feedback import importing
from whomto.store.files import FilePath
from whomto.store.person_rows import keys_in_use
from whomto.store.register import Register
from whomto.store.store import FOUND, Manifest, Store, StoredTable

if TYPE_CHECKING:
    from whomto.ingest.readers import ColumnRead, FileRead, HeldList

_WITH_AUTHORS = (*sources.LISTS, "papers")


@dataclass(frozen=True)
class Imported:
    files: list["FileRead"]
    replaced: dict[str, int]
    """For each table, the number of earlier rows that this import took the place of."""
    tables: dict[str, int]
    """The number of rows that each table now has, over all sources."""
    people: int
    """How many take part."""
    notes: list[str]
    """What was left out or changed, and why."""
    advice: str | None = None
    """What to add, if there is nothing yet to make any list from."""
    columns: list["ColumnRead"] = field(default_factory=list)
    """What each column of the sheets was taken for."""
    listed: int = 0
    """How many people are on the list. Somebody whom several sources know counts once."""
    joining: list[str] = field(default_factory=list)
    """The names of those who can get a list now, and could not before."""
    leaving: list[str] = field(default_factory=list)
    """The names of those who no longer can."""
    readdressed: dict[str, str] = field(default_factory=dict)
    """The id and name of each person whose e-mail has changed."""
    unconnected: list[str] = field(default_factory=list)
    """The names of those who take part but can get no list, since nothing in the data ties them to anybody."""

    @property
    def connected(self) -> int:
        """How many take part and may get a list."""
        return self.people - len(self.unconnected)


@dataclass(frozen=True)
class _How:
    dry_run: bool = False
    force: bool = False
    made_up: bool = False
    continues: bool = False
    """Whether a chat's export keeps the stored days that it does not cover."""
    columns: Columns = field(default_factory=dict)
    also: Callable[[sqlite3.Connection], None] | None = None
    """What a live source changes in SQLite, in the same step."""


class Importer:
    """`Workspace` documents these verbs."""

    def __init__(self, store: Store, progress: Progress) -> None:
        self._store, self._progress = store, progress

    def import_(
        self,
        paths: Sequence[FilePath],
        frames: Mapping[str, Any],
        *,
        source: str | None = None,
        encoding: str | None = None,
        dates: Literal["day-first", "month-first"] | None = None,
        columns: Mapping[str, str | Sequence[str]] | None = None,
        kind: str | None = None,
        since: str | date | None = None,
        private: bool = False,
        dry_run: bool = False,
        force: bool = False,
        afresh: bool = False,
        with_feedback: bool = True,
    ) -> Imported:
        from whomto.ingest.readers import Options, read_frames, read_paths

        if paths and frames:
            raise InputError("Import either paths or frames in one call, not both.")
        if frames and (columns or since):
            raise InputError("columns and since are for files. Rename or filter a frame before you import it.")
        if source is not None and not source.strip():
            raise InputError("The name of a source cannot be empty.")
        options = Options(encoding, dates, dict(columns or {}), start_time(since), private, kind)
        manifest = self._store.manifest() or Manifest()  # Refuse a wrong folder before the slow part.
        self._progress("Reading", 0, 1)
        if paths:
            files = [Path(path) for path in paths]
            reading, columns = read_as_before(
                lambda columns: read_paths(files, replace(options, columns=columns), self._held_lists),
                options.columns,
                () if afresh else manifest.tables,
                source,
            )
        else:
            reading = read_frames(frames, dates=dates)
        if not with_feedback and "feedback" in reading.tables:
            raise InputError(
                "A table of feedback would answer in members' names, so only `whomto import` takes one. Leave it out."
            )
        parts = [Part(source, None, None, reading.tables)]
        parts += [
            Part(source or export.system, export.system, export.role, export.tables) for export in reading.exports
        ]
        try:
            imported = self._take(parts, _How(dry_run, force, continues=not afresh, columns=columns or {}))
        except InputError as error:
            error.columns = reading.columns
            raise
        return replace(imported, files=reading.files, notes=reading.notes + imported.notes, columns=reading.columns)

    def _held_lists(self) -> list["HeldList"]:
        from whomto.ingest.readers import HeldList

        tables = (self._store.manifest() or Manifest()).tables
        lists = [stored for stored in tables if stored.role in (None, "staff", "attendees")]
        try:
            held = sources.read(self._store, lists, sources.LISTS)
        except WorkspaceError:  # This import may be the one that replaces the damaged list.
            return []
        return [HeldList(stored.table, stored.system is None, rows) for stored, rows in held.items()]

    def import_made_up(self, make: Callable[[], Tables]) -> Imported:
        """Fill the workspace with a demo's tables. It must be new, or hold only an earlier demo."""
        self._refuse_real_data(self._store.manifest() or Manifest())
        return self._take([Part(None, None, None, make())], _How(force=True, made_up=True))

    def remove(self, source: str) -> Imported:
        self._store.manifest_with_data()
        with self._store.writing(self._progress) as manifest:
            old = [stored for stored in manifest.tables if stored.source == source]
            old = old or [stored for stored in manifest.tables if stored.name == source]
            if not old:
                names = ", ".join(dict.fromkeys(found.name for found in sources_of(manifest.tables)))
                raise InputError(f"There is no source '{source}'. Choose one of: {names}.")
            change = prepare(self._store, manifest, old, {})
            commit(self._store, replace(manifest, derived={}), change)  # The earlier build holds what was removed.
        return _summary(change, old, effects_of(self._store, change, []))

    def status(self) -> WorkspaceStatus:
        manifest = self._store.manifest_with_data()
        return status_of(manifest.tables, current(self._store, manifest), manifest.derived.get("text_model"))

    def duplicates(self, *, decided: bool = False, details: bool = False) -> pl.DataFrame:
        manifest = self._store.manifest_with_data()
        register, accounts, decisions = self._accounts(manifest)
        doubts = self._doubts(register, "different" if decided else "open")
        if decided:
            rows = pl.concat(
                [doubts.filter(pl.col("now").is_null()).drop("now"), duplicates.past_decisions(accounts, decisions)]
            )
        else:
            rows = duplicates.open_questions(accounts, current(self._store, manifest)["entities"], decisions, doubts)
        if not details:
            return rows
        return with_details(rows, accounts, [] if decided else duplicates.namesakes(accounts, decisions))

    def listed(self, text: str) -> pl.DataFrame:
        return listed_like(current(self._store, self._store.manifest_with_data())["people"], text)

    def _doubts(self, register: Register, state: str = "open") -> pl.DataFrame:
        in_use: set[str] = set()
        if register.doubts.height and self._store.database.exists():
            with connected(self._store.database) as database:
                in_use = keys_in_use(database, register.doubts["other"].to_list())
        return duplicates.doubts_of(register, in_use, state)

    def resolve(self, kind: str, left: str, right: str | None, same: bool | None) -> None:
        if kind not in ("person", "entity"):
            raise InputError(f"There is no kind '{kind}'. Choose person or entity.")
        self._store.manifest_with_data()
        with self._store.writing(self._progress) as manifest:
            if kind == "person":
                edit = review_people(*self._accounts(manifest), [(left, right)], same)
            else:
                entities = current(self._store, manifest)["entities"]
                decisions = duplicates.with_entities(entities, read_decisions(self._store.database), left, right, same)
                edit = Edit(register_of(self._store, manifest), decisions)
            self._decide(manifest, edit)

    def resolve_namesakes(self) -> int:
        self._store.manifest_with_data()
        with self._store.writing(self._progress) as manifest:
            register, accounts, decisions = self._accounts(manifest)
            if pairs := duplicates.namesakes(accounts, decisions):
                self._decide(manifest, review_people(register, accounts, decisions, pairs, True))
        return len(pairs)

    def _decide(self, manifest: Manifest, edit: Edit) -> None:
        self._progress("Joining the tables", 0, 1)
        commit(self._store, manifest, prepare(self._store, manifest, [], {}, lambda _: edit))

    def _accounts(self, manifest: Manifest) -> tuple[Register, pl.DataFrame, list[StoredDecision]]:
        register, decisions = register_of(self._store, manifest), read_decisions(self._store.database)
        held = sources.read(self._store, manifest.tables, _WITH_AUTHORS)
        return register, sources.accounts_in(held, decisions, register), decisions

    def _refuse_real_data(self, manifest: Manifest) -> None:
        if not all(stored.made_up for stored in manifest.tables):
            raise WorkspaceError(
                f"{self._store.path} holds imported data, which the demo would replace. Name a new folder."
            )

    def import_part(
        self,
        part: Part,
        also: Callable[[sqlite3.Connection], None] | None = None,
        *,
        dry_run: bool = False,
        force: bool = False,
    ) -> Imported:
        """Import all the tables of a live source, which the caller has read."""
        return self._take([part], _How(dry_run, force, also=also))

    def import_found(self, given: Tables, source: str, seen: pl.DataFrame | None = None) -> Imported:
        """Store what whomto itself has found out about people.

        The tables use the ids of the people `seen`, which an import may have changed since. By default, today's ids.
        """
        with self._store.writing(self._progress) as manifest:
            if seen is not None:
                people = seen.filter("member").select("key", person="id", standing=Standing.STAFF.value)
                given = with_ids(given, new_ids(people, register_of(self._store, manifest), {}))
            change, _, summary = self._prepared(manifest, [Part(source, None, FOUND, given)], _How(force=True))
            commit(self._store, manifest, change)
        return summary

    def _take(self, given: list[Part], how: _How) -> Imported:
        self._progress("Joining the tables", 0, 1)
        if how.dry_run:
            return self._prepared(self._store.manifest() or Manifest(), given, how)[2]
        # Tables that do not fit together must not leave an empty workspace behind.
        first = self._prepared(Manifest(), given, how) if self._store.manifest() is None else None
        with self._store.writing(self._progress) as manifest:
            if how.made_up:
                self._refuse_real_data(manifest)
            if first is None or manifest.tables or register_of(self._store, manifest).records.height:
                first = self._prepared(manifest, given, how)
            change, feedback, summary = first
            self._progress("Saving", 0, 1)
            if feedback is None or change.network is None:
                commit(self._store, manifest, change, how.also)
            else:
                commit(self._store, manifest, change, importing(feedback, change.network, summary.notes))
        return summary

    def _prepared(
        self, manifest: Manifest, given: list[Part], how: _How
    ) -> tuple[Change, pl.DataFrame | None, Imported]:
        """The change, the imported feedback, and the summary."""
        parts = [replace(part, tables=dict(part.tables)) for part in given]
        feedback = parts[0].tables.pop("feedback", None)
        fresh = {label: rows for part in parts for label, rows in sources.labelled(part).items()}
        parts = [continued(self._store, manifest, part) for part in parts] if how.continues else parts
        mapping = json.dumps(how.columns) if how.columns else None
        new = {
            replace(label, mapping=mapping): rows
            for part in parts
            for label, rows in sources.labelled(part, how.made_up).items()
        }
        old = [stored for stored in manifest.tables if how.made_up or any(_replaces(label, stored) for label in new)]
        if not new and not manifest.tables:
            raise InputError("The data names nobody. Import a table of people, follows, messages or papers.")
        change = prepare(self._store, manifest, old, new)
        effects = effects_of(self._store, change, old)
        summary = _summary(change, old, effects)
        if kept := {
            name: count for name, rows in _row_counts(new).items() if (count := rows - _row_counts(fresh).get(name, 0))
        }:
            replaced = {name: rows - kept.get(name, 0) for name, rows in summary.replaced.items()}
            summary = replace(summary, replaced={name: rows for name, rows in replaced.items() if rows})
            summary.notes.append(f"Kept {counted(kept.get('messages', 0), 'earlier message')}, from other days.")
        if waiting := self._doubts(change.edit.register)["right_name"].unique().sort().to_list():
            summary.notes.append(
                f"{counted(len(waiting), 'person', 'people')} may be somebody from an earlier import "
                f"({examples(waiting)}). Until you decide (`whomto duplicates`), they get none of that person's "
                "data, but an opt-out or erasure applies."
            )
        if feedback is not None and change.network:
            feedback = verdicts_without(feedback, change.network.people, change.marks)
        if effects.losses and not how.made_up:
            question = f"This import would take away {', and '.join(effects.losses)}."
            if not (how.force or how.dry_run):
                raise ConfirmationError(question)
            summary.notes.append(question if how.dry_run else f"Took away {', and '.join(effects.losses)}.")
        if left_over := [stored.table for stored in manifest.tables if stored.made_up and stored not in old]:
            summary.notes.append(
                f"This workspace still holds made-up {', '.join(left_over)}. Use a new workspace for real data."
            )
        return change, feedback, summary


def _replaces(new: StoredTable, old: StoredTable) -> bool:
    return new.source == old.source and (new.source is not None or new.table == old.table)


def start_time(since: str | date | None) -> datetime | None:
    """Return the time that `since` names, in UTC and without a zone."""
    if since is None:
        return None
    with suppress(ValueError, OverflowError):
        text = str(since).strip()
        moment = datetime.fromisoformat(text + {4: "-01-01", 7: "-01"}.get(len(text), ""))
        return (moment - offset if (offset := moment.utcoffset()) else moment).replace(tzinfo=None)
    raise InputError(f"'{since}' is not a date to start from. Write it like 2024-03-31.")


def _summary(change: Change, old: list[StoredTable], effects: Effects) -> Imported:
    network, notes = change.network, change.notes + effects.notes
    if change.erased:
        notes.append(f"{counted(change.erased, 'row')} left out, about people who were erased with `whomto forget`.")
    alone = unconnected(network) if network else []
    advice = lack(network, alone) if network else "The workspace is empty."
    people = int(network.eligible.sum()) if network else 0
    listed = int(network.people["member"].sum()) if network else 0
    if alone and not advice:
        notes.append(
            f"{counted(len(alone), 'person gets', 'people get')} no list yet ({examples(alone)}): they share no team, "
            "affiliation, topic, group or contact with anybody. A round still seats them."
        )
    rows = _row_counts(change.tables)
    summary = Imported([], _row_counts(old), rows, people, notes, advice, listed=listed, unconnected=alone)
    return replace(summary, joining=effects.joining, leaving=effects.leaving, readdressed=effects.readdressed)


def _row_counts(tables: Iterable[StoredTable]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for stored in tables:
        counts[stored.table] = counts.get(stored.table, 0) + stored.rows
    return counts
