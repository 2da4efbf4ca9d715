"""Erase one person from every file of a workspace."""

import html
import json
import re
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import polars as pl

from whomto.engine.graph.keys import key_at
from whomto.engine.graph.names import key_of_reference, name_key, well_formed
from whomto.engine.graph.network import Network
from whomto.engine.graph.people import Reference, find
from whomto.engine.graph.sensitive import group_key
from whomto.errors import InputError, UnknownPersonError, WorkspaceError
from whomto.ingest import erasure, sources
from whomto.ingest.changes import Change, Edit, commit, current, prepare
from whomto.ingest.decisions import read_decisions
from whomto.ingest.duplicates import namesakes, resembling
from whomto.ingest.first_register import register_of
from whomto.ingest.linkage.records import Standing, digest
from whomto.progress import Progress
from whomto.store.checksum import columns_of
from whomto.store.database import as_frame, connected, has_table
from whomto.store.feedback import UNKNOWN
from whomto.store.person_rows import count_rows, erase_rows, keys_in_use
from whomto.store.register import Register
from whomto.store.store import Manifest, Store
from whomto.store.vectors import VECTORS, TextEmbedder

_LABELS = {"hidden_facts": "entity", "own_words": "words", "tasks": "problem", "slack_sync": "error"}
_HAVE_OWN_RULES = ("checksums", "register", "settings", "hidden_facts", "own_words", "forgotten")


@dataclass(frozen=True)
class Forgotten:
    id: str
    name: str
    rows: int
    """Imported rows, and rows that people typed."""
    similar: list[str]
    """The ids of accounts and authors that may be the same person, and are not erased."""
    accounts: list[str]
    """The ids of chat accounts that were not joined to them, but have their full name as nobody else does."""


def forget(store: Store, reference: Reference, dry_run: bool, progress: Progress) -> Forgotten:
    store.manifest_with_data()
    with store.writing(progress) as manifest:
        if not dry_run:
            _vacuum(store.database)  # First too: an earlier run may have been killed just before its own.
        network, register = current(store, manifest), register_of(store, manifest)
        text = well_formed(str(reference)).strip()
        if (key := key_of(network, register, text, erasure.read_marks(store.database))) is None:
            return Forgotten(text, text, 0, [], [])
        progress("Erasing", 0, 1)
        records = register.present().filter(key=key)
        person, name = (next(iter(records[column].drop_nulls()), text) for column in ("person", "name"))
        decisions = read_decisions(store.database)
        accounts = sources.accounts_in(sources.read(store, manifest.tables), decisions, register)
        unjoined = [left for left, right in namesakes(accounts, decisions) if right == person]
        chats = register.present().filter(pl.col("person").is_in(unjoined), standing=Standing.CHAT)
        change = prepare(store, manifest, [], {}, lambda register: Edit(register.erasing([key, *chats["key"]])))
        after = change.edit.register
        alike = register.present().filter(pl.col("person").is_in(resembling(accounts, decisions, person)))["key"]
        doubts = register.doubts.filter(state="open")
        alike = pl.concat([alike, doubts.filter(other=key)["key"], doubts.filter(key=key)["other"]])
        similar = after.present().filter(pl.col("key").is_in(alike.implode()))["person"].unique().sort()
        with connected(store.database) as database:
            rows = change.erased + count_rows(database, key)
        found = Forgotten(person, name, rows, similar.to_list(), chats["person"].to_list())
        if dry_run:
            return found
        commit_erasing(store, manifest, change, progress)
    return found


def commit_erasing(
    store: Store,
    manifest: Manifest,
    change: Change,
    progress: Progress,
    first: Callable[[sqlite3.Connection], None] = lambda _: None,
) -> None:
    """Commit a change, and leave no trace of erased people in any file. `first` is run in the same transaction."""
    groups = current(store, manifest)["groups"]["name"]

    def in_database(database: sqlite3.Connection) -> None:
        first(database)
        _erase_typed(database, change.marks, groups)

    _erase_pages(store.profiles, change.marks)
    _erase_vectors(store, change.network, progress)
    commit(store, replace(manifest, derived={}), change, in_database, store_network=True)
    try:
        _vacuum(store.database)
    except WorkspaceError as error:
        raise WorkspaceError(f"The erasure is done, but traces may remain in free pages. {error}") from error


def key_of(network: Network, register: Register, reference: Reference, old_marks: set[str] | None = None) -> str | None:
    """Return the key of somebody who is on a list, or else of somebody who has left.

    It is None for somebody who is erased already, so that a run that was killed can be run again.
    """
    text = well_formed(str(reference)).strip()
    key, error = key_of_reference(text), None
    try:
        found = key_at(network, find(network, text))
        if register.records.filter(pl.col("standing") <= Standing.CHAT, key=found).height:
            return found
    except UnknownPersonError as raised:
        found, error = None, raised
    # An author, or an id that only rows mention, may be what is left of somebody whom a list had.
    is_present, id_ = pl.col("left").is_null(), pl.col("id")
    plain = pl.when(is_present).then((id_ == text) | (pl.col("mail") == key) | (name_key(pl.col("name")) == key))
    fits = plain.otherwise((id_ == digest(text)) | (pl.col("mail") == digest(key)) | (pl.col("name") == digest(key)))
    fitting = register.records.filter(fits, (pl.col("standing") <= Standing.CHAT) | (found is None))
    if (keys := fitting.filter(~pl.col("erased"))["key"].unique()).len() == 1:
        return str(keys[0])
    if keys.len():
        ids = fitting["person"].drop_nulls().unique().sort().head(8).str.join(", ").item()
        raise UnknownPersonError(
            f"'{text}' fits more than one person, now or earlier. Give an id or e-mail. {ids}".strip()
        )
    is_marked = (erasure.is_marked(old_marks or set(), *mark) for mark in (("id ", text), ("mail", key), ("name", key)))
    if error and not (fitting.height or any(is_marked)):
        raise error
    return found


def _erase_typed(database: sqlite3.Connection, marks: set[str], groups: pl.Series) -> None:
    """Erase other people's texts that name them, in any table. The whole row goes, unless the text is a comment."""
    unknown = pl.Series([key for key in keys_in_use(database) if key.startswith(UNKNOWN)], dtype=pl.String)
    texts = unknown.str.strip_prefix(UNKNOWN)
    is_id = pl.Series([erasure.is_marked(marks, "id ", text) for text in texts], dtype=pl.Boolean)
    erase_rows(database, unknown.filter(is_id | erasure.names_one(texts, marks)).to_list())
    for table, columns in columns_of(database).items():
        for column in set(columns) - {"person", "candidate", "hash"} if table not in _HAVE_OWN_RULES else ():
            if "person" in columns or table == "decisions":
                is_cleared = column == "comment"
                erase = f'UPDATE "{table}" SET {column} = NULL' if is_cleared else f'DELETE FROM "{table}"'
                naming = _naming(database, table, column, marks)
                database.executemany(f'{erase} WHERE "{column}" = ?', naming.to_frame().iter_rows())
    _erase_from_labels(database, marks, groups)


def _erase_from_labels(database: sqlite3.Connection, marks: set[str], groups: pl.Series) -> None:
    """Take the name out of rows that must stay. A group is still hidden, or sensitive, under the rest of its name."""

    def change(table: str, column: str, before: Iterable[str], after: Iterable[str]) -> None:
        if rows := [(new, old) for old, new in zip(before, after, strict=True) if new != old]:
            database.executemany(f"UPDATE OR REPLACE {table} SET {column} = ? WHERE {column} = ?", rows)

    for table, column in _LABELS.items():
        texts = _naming(database, table, column, marks)
        change(table, column, texts, erasure.unnamed(texts, marks))
    if has_table(database, "group_decisions"):  # Its keys have no apostrophes, so the groups' own names are needed.
        groups = pl.concat([groups, _naming(database, "group_decisions", "name", marks)])
        keys = pl.select(before=group_key(pl.lit(groups)), after=group_key(pl.lit(erasure.unnamed(groups, marks))))
        change("group_decisions", "name", *keys)
    for table in filter(partial(has_table, database), ("programmes", "round_plans")):
        stored = [text for (text,) in database.execute(f"SELECT DISTINCT settings FROM {table}")]
        change(table, "settings", stored, [_unnamed_settings(text, marks) for text in stored])


def _unnamed_settings(stored: str, marks: set[str]) -> str:
    settings = json.loads(stored)
    texts = {name: value for name, value in settings.items() if isinstance(value, str)}
    unnamed = dict(zip(texts, erasure.unnamed(pl.Series([*texts.values()]), marks), strict=True))
    return stored if unnamed == texts else json.dumps(settings | unnamed, ensure_ascii=False)


def _naming(database: sqlite3.Connection, table: str, column: str, marks: set[str]) -> pl.Series:
    query = f"""SELECT DISTINCT "{column}" FROM "{table}" WHERE typeof("{column}") = 'text'"""
    rows = database.execute(query).fetchall() if has_table(database, table) else []
    texts = as_frame(rows, {"text": pl.String})["text"]
    return texts.filter(erasure.names_one(texts, marks))


def _erase_pages(root: Path, marks: set[str]) -> None:
    """Erase other people's cached pages that name them. `profiles fetch` gets those again."""
    for file in filter(Path.is_file, root.rglob("*")):
        text = html.unescape((content := file.read_bytes()).decode(errors="replace"))
        if (start := content.find(b"%PDF-")) >= 0:
            from whomto.profiles.pages import pdf_text

            with suppress(InputError):
                text += pdf_text(content[start:], file.name)
        text = re.sub(r"\\u(00[c-f][0-9a-f]|0[1-9a-f][0-9a-f]{2})", lambda found: chr(int(found[1], 16)), text)
        if erasure.names_one(pl.Series(re.findall(r"[^<>]+", text), dtype=pl.String), marks).any():
            file.unlink()


def _erase_vectors(store: Store, network: Network | None, progress: Progress) -> None:
    """Keep only the vectors of the texts that are still in `network`."""
    if (path := store.path / VECTORS).exists():
        from whomto.engine.text.corpus import corpus

        embedder = TextEmbedder(path, progress)
        if network:
            left = Network(network.tables, network.link_kind)
            left.embedder = embedder
            corpus(left)
        embedder.drop_unused()


def _vacuum(path: Path) -> None:
    """Write the file anew, without its free pages."""
    with connected(path) as database:
        database.execute("VACUUM")
