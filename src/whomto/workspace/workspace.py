"""The API on a folder that keeps the data, the model and the feedback between runs."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import polars as pl

from whomto.errors import InputError, WorkspaceError
from whomto.network.assemble import assemble
from whomto.network.network import Network
from whomto.network.tables import Tables
from whomto.progress import Progress, silent
from whomto.workspace.derived import ENGINE, DamagedError, open_build, open_network, save_build, save_network
from whomto.workspace.feedback import FeedbackLog
from whomto.workspace.recommender import Recommender
from whomto.workspace.store import Pointer, Store, StoredTable

if TYPE_CHECKING:
    from whomto.ranking.model import Model
    from whomto.sources import FileRead
    from whomto.workspace.profiles import Profiles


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


@dataclass(frozen=True)
class Built:
    method: str
    weights: dict[str, float]
    trained: bool
    """False if the earlier model was still fresh, and was kept."""
    people: int
    note: str


class _Opened(NamedTuple):
    pointer: Pointer
    network: Network
    model: "Model | None"


class Workspace(Recommender):
    """Each call sees the latest import, build and feedback, whichever process made it."""

    def __init__(self, path: str | os.PathLike[str] = "whomto-data", *, progress: Progress = silent) -> None:
        self.path = Path(path).expanduser().absolute()
        super().__init__(FeedbackLog(self.path / "choices.sqlite"), progress)
        self._store = Store(self.path)
        self._opened: _Opened | None = None

    @property
    def profiles(self) -> "Profiles":
        """From names to facts: find, review, fetch, extract and train."""
        from whomto.workspace.profiles import Profiles

        return Profiles(self._store, self._network, self._import, self._progress)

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
        earlier = {"earlier": build} if (build := _last_build(pointer)) else {}
        return replace(pointer, derived={"engine": ENGINE, "network": folder.name, **earlier})

    def build(
        self, method: str | None = None, *, weights: Mapping[str, float] | None = None, full: bool = False
    ) -> Built:
        """Get ready to answer. The model is trained if it is stale, or if `full`.

        The method and its weights are remembered. Naming a method starts it from its own weights.
        """
        self._pointer()
        with self._store.writing(self._progress) as pointer:
            if method is not None:
                return self._build(pointer, method, dict(weights or {}), full)
            return self._build(pointer, pointer.method, pointer.weights | dict(weights or {}), full)

    def _build_if_stale(self) -> None:
        """Of several callers that find it stale at once, only the first builds."""
        with self._store.writing(self._progress) as pointer:
            if pointer.derived.get("engine") != ENGINE or "build" not in pointer.derived:
                self._build(pointer, pointer.method, pointer.weights, full=False)

    def _build(self, before: Pointer, name: str, weights: dict[str, float], full: bool) -> Built:
        self._progress("Preparing", 0, 1)
        from whomto.ranking import training
        from whomto.ranking.methods import method_named
        from whomto.ranking.staleness import is_fresh
        from whomto.workspace.building import warm

        method, weights = method_named(name), {key: float(weight) for key, weight in weights.items()}
        pointer, network = self._whole_network(replace(before, method=method.name, weights=weights))
        choices, people = self._log.choices(network), int(network.eligible.sum())
        model = None if full or weights != before.weights else self._last_model(pointer)
        if model is not None and is_fresh(model, network, method, choices):
            built = Built(method.name, weights, False, people, model.note)
            if "build" in pointer.derived:
                return built
            model = training.refresh(network, model)
        else:
            model = training.fit(network, method, choices, weights=weights, progress=self._progress)
            built = Built(method.name, weights, True, people, model.note)
        warm(network, model, self._progress)
        self._progress("Saving", 0, 1)
        with self._store.new_folder("build") as folder:
            save_build(folder, model, network.views)
        derived = {"engine": ENGINE, "network": pointer.derived["network"], "build": folder.name}
        self._store.commit(replace(pointer, derived=derived))
        return built

    def _whole_network(self, pointer: Pointer) -> tuple[Pointer, Network]:
        """The stored network; or, if that is damaged or other code made it, a new one."""
        if pointer.derived.get("engine") == ENGINE:
            with suppress(DamagedError):
                stored = open_network(self._store.folder(pointer.derived["network"]))
                return pointer, Network(dict(stored.tables), stored.link_kind)
        self._progress("Joining the tables", 0, 1)
        network = self._assemble(pointer.tables)[0]
        return self._with_network(pointer, network), network

    def _last_model(self, pointer: Pointer) -> "Model | None":
        with suppress(DamagedError):
            if build := _last_build(pointer):
                return open_build(self._store.folder(build))[0]
        return None

    def _pointer(self) -> Pointer:
        pointer = self._store.pointer()
        if pointer is None or not pointer.tables:
            raise WorkspaceError(
                f"There is no data in {self.path}. Run `whomto import PATH` first, or name your workspace with -w."
            )
        return pointer

    def _open(self) -> _Opened:
        while True:
            pointer, opened = self._pointer(), self._opened
            if opened and opened.pointer == pointer:
                return opened
            if pointer.derived.get("engine") != ENGINE:
                self._build_if_stale()
                continue
            try:
                build = pointer.derived.get("build")
                model, views = open_build(self._store.folder(build)) if build else (None, None)
                network = open_network(self._store.folder(pointer.derived["network"]), views)
            except DamagedError:
                if self._pointer() == pointer:  # Or else a writer has just replaced these folders.
                    raise
            else:
                opened = self._opened = _Opened(pointer, network, model)
                return opened

    def _network(self) -> Network:
        return self._open().network

    def _built(self) -> tuple[Network, "Model"]:
        while (opened := self._open()).model is None:
            self._build_if_stale()
        return opened.network, opened.model


def _last_build(pointer: Pointer) -> str | None:
    """The latest build by this code, be it of an earlier network."""
    derived = pointer.derived
    return derived.get("build", derived.get("earlier")) if derived.get("engine") == ENGINE else None


def _row_counts(tables: Iterable[StoredTable]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for stored in tables:
        counts[stored.table] = counts.get(stored.table, 0) + stored.rows
    return counts
