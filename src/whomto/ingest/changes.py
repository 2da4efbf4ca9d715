"""One change to a workspace's data. It is worked out in memory, and then committed whole."""

import json
import shutil
import sqlite3
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

import polars as pl

from whomto.engine.graph.network import Network
from whomto.errors import WorkspaceError
from whomto.ingest import erasure, sources
from whomto.ingest.decisions import StoredDecision, read_decisions, write_decisions
from whomto.ingest.first_register import register_of
from whomto.ingest.linkage.records import Standing
from whomto.ingest.linkage.registering import register_people
from whomto.ingest.references import kept_with_owners
from whomto.store.database import has_table
from whomto.store.derived import ENGINE, open_network, save_network
from whomto.store.feedback import adopt_unknown
from whomto.store.joins import giving_back, remembering
from whomto.store.person_rows import copy_protections, erase_rows, merge_rows
from whomto.store.register import Register, write_register
from whomto.store.store import Manifest, Store, StoredTable, pages_folder

_NOBODY = pl.DataFrame(
    schema=dict.fromkeys(("id", "key"), pl.String) | dict.fromkeys(("member", "active", "eligible"), pl.Boolean)
)


@dataclass(frozen=True)
class Edit:
    """What a review or an erasure makes of the register and the decisions, before the tables are joined again."""

    register: Register
    decisions: list[StoredDecision] | None = None
    """All of them, if they change."""
    merges: Mapping[str, str] = field(default_factory=dict)
    """For each key that is given up, the key that gets its rows."""
    splits: Mapping[str, str] = field(default_factory=dict)
    """For each new key, the key from which it is parted."""
    labels: Mapping[str, bytes] = field(default_factory=dict)
    """For each key in a merge that can be undone, the label under which its rows are remembered."""
    owners: Mapping[bytes, str | None] = field(default_factory=dict)
    """For both labels of a merge that is undone, the new key that gets those rows, or None if they stay."""


@dataclass(frozen=True)
class Change:
    tables: sources.Held
    network: Network | None
    """None if no table is left."""
    notes: list[str]
    before: Register
    edit: Edit
    """With the register after the change, and all merges."""
    erased: int
    """How many rows of erased people were left out."""
    marks: set[str]
    """The hashes by which erased people are known."""


def prepare(
    store: Store,
    manifest: Manifest,
    old: list[StoredTable],
    new: sources.Held,
    edit: Callable[[Register], Edit] = Edit,
) -> Change:
    """Put `new` in the place of `old`, whose files may be damaged. It writes nothing."""
    before = register_of(store, manifest)
    asked = edit(before)
    decisions = read_decisions(store.database) if asked.decisions is None else asked.decisions
    held = {**sources.read(store, (stored for stored in manifest.tables if stored not in old)), **new}
    erased = erasure.without(held, decisions, asked.register, erasure.read_marks(store.database))
    tables = erased.tables
    if not tables:
        after = replace(asked, register=register_people(erased.register, None, _NOBODY).register)
        return Change(tables, None, [], before, after, erased.rows, erased.marks)
    joined = sources.joined(tables, decisions, erased.register)
    merges = {old: joined.merges.get(key, key) for old, key in asked.merges.items()} | joined.merges
    moved = kept_with_owners(tables, new, before, joined.register, merges)
    if moved.keys() != tables.keys():
        tables, joined = moved, sources.joined(moved, decisions, erased.register)
    after = replace(asked, register=joined.register, merges=merges)
    return Change(tables, joined.network, joined.notes, before, after, erased.rows, erased.marks)


def commit(
    store: Store,
    manifest: Manifest,
    change: Change,
    also: Callable[[sqlite3.Connection], None] | None = None,
    *,
    store_network: bool = False,
) -> Manifest:
    """Save the tables, the register and what `also` does in SQLite: all of it or nothing.

    The network is saved if anything has changed, or with `store_network`.
    """
    tables = tuple(
        stored if stored.folder else store.write_table(rows, stored) for stored, rows in change.tables.items()
    )
    before, edit, after = change.before, change.edit, change.edit.register
    erased = _newly_erased(before, after)
    is_same = before.imports > 0 and after.equals(before)
    if tables != manifest.tables or not is_same or edit.decisions is not None or store_network:
        # A server answers from the earlier build until the next one, but not with keys that no longer exist.
        is_outdated = edit.merges or edit.splits or erased or not tables
        manifest = replace(manifest, tables=tables, derived={} if is_outdated else manifest.derived)
        manifest = with_network(store, manifest, change.network) if change.network else manifest
    if is_same and edit.decisions is None and not also:
        store.commit(manifest)
        return manifest
    _drop_pages(store, before, after)
    with store.committing(manifest) as database:
        erase_rows(database, erased)
        with remembering(database, edit.labels):
            merge_rows(database, edit.merges)
        with giving_back(database, edit.owners):
            copy_protections(database, edit.splits)
        _end_access(database, before, after, edit)
        if change.network:
            adopt_unknown(database, change.network, _loose_keys(after))
        database.execute("DROP TABLE IF EXISTS absentees")  # Format 2's, which the register now holds.
        if not is_same:
            write_register(database, after)
        if edit.decisions is not None:
            write_decisions(database, edit.decisions)
        if also:
            also(database)
    return store.manifest() or manifest


def _newly_erased(before: Register, after: Register) -> list[str]:
    if not (erased := set(after.erased_keys())):
        return []
    gone = before.records.join(after.records, on="key", how="anti")["key"].unique()
    return [key for key in gone if erasure.erased_key(key) in erased]


def _loose_keys(register: Register) -> list[str]:
    """Earlier formats kept imported feedback under the name or e-mail that the file had, if that fitted nobody."""
    is_loose = (pl.col("standing") == Standing.MENTIONED) & pl.col("left").is_not_null()
    named = register.records.filter(pl.col("key").str.contains("[ @]"))
    return named.filter(is_loose.all().over("key"))["key"].to_list()


def _end_access(database: sqlite3.Connection, before: Register, after: Register, edit: Edit) -> None:
    """End the links, sessions and tokens of whoever leaves, returns or is parted. An opt-out link stays."""
    if has_table(database, "keys"):
        were, are = (register.records.filter("member")["key"].unique() for register in (before, after))
        were = were.replace(edit.merges)
        ended = pl.concat([were.filter(~were.is_in(are.implode())), are.filter(~are.is_in(were.implode()))])
        statement = "DELETE FROM keys WHERE kind != 'leave' AND person IN (SELECT value FROM json_each(?))"
        database.execute(statement, [json.dumps([*ended, *edit.splits.values()])])


def _drop_pages(store: Store, before: Register, after: Register) -> None:
    """Cached pages are kept by id. They can be fetched again, and must not pass to an id's next owner."""
    if store.profiles.exists():
        were, are = (register.present().select("person", "key").drop_nulls() for register in (before, after))
        for person in were.join(are, on=["person", "key"], how="anti")["person"].unique():
            shutil.rmtree(pages_folder(store.profiles, person), ignore_errors=True)


def current(store: Store, manifest: Manifest) -> Network:
    """Return the network of the manifest's tables, without people's choices. It builds and writes nothing."""
    if manifest.derived.get("engine") == ENGINE:
        with suppress(WorkspaceError):
            return open_network(store.folder(manifest.derived["network"]))
    held, decisions = sources.read(store, manifest.tables), read_decisions(store.database)
    return sources.joined(held, decisions, register_of(store, manifest)).network


def with_network(store: Store, manifest: Manifest, network: Network) -> Manifest:
    """Store the network. The earlier build stays, since its model may still be fresh."""
    with store.new_folder("network") as folder:
        save_network(folder, network)
    earlier = {"earlier": build} if (build := last_build(manifest)) else {}
    return replace(manifest, derived={"engine": ENGINE, "network": folder.name, **earlier})


def last_build(manifest: Manifest) -> str | None:
    """Return the latest build by this code, even if it is of an earlier network."""
    derived = manifest.derived
    return derived.get("build", derived.get("earlier")) if derived.get("engine") == ENGINE else None
