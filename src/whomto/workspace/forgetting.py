"""Erase one person from every file of a workspace."""

import html
import re
import sqlite3
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from whomto.errors import UnknownPersonError
from whomto.network.names import name_key, reference_key
from whomto.network.network import Network
from whomto.profiles.cache import Cache
from whomto.workspace import erasure, sources
from whomto.workspace.changes import commit, current, prepare
from whomto.workspace.database import connected, person_columns
from whomto.workspace.decisions import read_decisions
from whomto.workspace.people import Reference, find
from whomto.workspace.renaming import absent_as

if TYPE_CHECKING:
    from whomto.workspace.workspace import Workspace

_TYPED_TEXTS = {"feedback": "comment", "own_facts": "entity", "hidden_facts": "entity"}


@dataclass(frozen=True)
class Forgotten:
    id: str
    name: str
    rows: int
    """Of the imported tables."""


def forget(workspace: "Workspace", reference: Reference, dry_run: bool) -> Forgotten:
    store = workspace._store
    workspace._pointer()
    with store.writing(workspace._progress) as pointer:
        if not dry_run:
            _vacuum(store.database)  # First too: an earlier run may have been killed just before its own.
        held, decisions = sources.read(store, pointer.tables), read_decisions(store.database)
        network, accounts = current(store, pointer), sources.accounts_in(held, decisions)
        person = _identify(network, accounts, store.database, reference)
        theirs = _rows_of(accounts, person, reference)
        others = accounts.filter(pl.col("person") != person).select(name="name_key")
        marks = erasure.marks_of(theirs, others) | erasure.marks_of_references("", [person])
        for (_, system), texts in sources.ids_by_source(held, decisions, network, person).items():
            marks |= erasure.marks_of_references(system or "", texts)
        workspace._progress("Erasing", 0, 1)
        change = prepare(store, pointer, [], {}, forgotten=marks)
        names = accounts.filter(person=person)["name"].drop_nulls()
        found = Forgotten(person, names[0] if len(names) else str(reference), change.erased)
        if dry_run:
            return found
        # They may have left one list, and still be in another system's export under another id.
        ids = {person, *(id_ for mail in theirs["mail"].drop_nulls() for id_ in absent_as(store.database, mail))}
        _erase_pages(store.path / "profiles", ids, theirs.filter(~pl.col("name").is_in(others["name"].implode())))
        commit(store, replace(pointer, derived={}), change, first=lambda database: _erase_typed(database, ids, marks))
        _vacuum(store.database)
    return found


def _identify(network: Network, accounts: pl.DataFrame, database: Path, reference: Reference) -> str:
    """Also somebody who has left, and is now only in a chat's export, or only in what people have typed."""
    text = str(reference).encode(errors="replace").decode().strip()
    key = pl.select(reference_key(pl.lit(text))).item()
    try:
        return str(network.people["id"][find(network, reference)])
    except UnknownPersonError:
        fitting = accounts.filter((pl.col("mail") == key) | (pl.col("name_key") == key))["person"].unique().sort()
        if len(ids := fitting.to_list() or absent_as(database, text)) == 1:
            return str(ids[0])
        if ids:
            raise UnknownPersonError(f"'{text}' fits more than one person. Give an id: {', '.join(ids[:8])}.") from None
        raise


def _rows_of(accounts: pl.DataFrame, person: str, reference: Reference) -> pl.DataFrame:
    """As `erasure.listed` has them. Somebody on no list is known by their id, and by what the caller typed."""
    rows = accounts.filter(person=person).select(
        "id", "mail", space="system", name="name_key", own_mail=pl.col("own_mail").is_not_null()
    )
    if rows.height:
        return rows
    text = pl.col("text")
    return pl.DataFrame({"text": [person, str(reference)]}).select(
        mail=pl.when(text.str.contains("@")).then(text.str.to_lowercase()),
        name=pl.when(~text.str.contains("@") & text.str.contains(" ")).then(name_key(text)),
        id=pl.lit(person),
        space=pl.lit(""),
        own_mail=True,
    )


def _erase_typed(database: sqlite3.Connection, ids: set[str], marks: set[str]) -> None:
    columns = person_columns(database)
    for table, column in columns:
        database.executemany(f'DELETE FROM "{table}" WHERE {column} = ?', [(id_,) for id_ in ids])
    for table in _TYPED_TEXTS.keys() & {table for table, _ in columns}:
        column = _TYPED_TEXTS[table]
        texts = pl.Series([text for (text,) in database.execute(f"SELECT {column} FROM {table}")], dtype=pl.String)
        erase = "UPDATE feedback SET comment = NULL" if table == "feedback" else f"DELETE FROM {table}"
        naming = texts.filter(erasure.names_one(texts, marks))
        database.executemany(f"{erase} WHERE {column} = ?", [(text,) for text in naming])


def _erase_pages(root: Path, ids: set[str], theirs: pl.DataFrame) -> None:
    """Their own, and other people's that name them. `profiles fetch` gets those again."""
    for person in ids:
        Cache(root, person).erase()
    mails = theirs.select(name_key(pl.col("mail"))).to_series()
    wanted = [f" {text} " for text in (*theirs["name"], *mails) if text and " " in text]
    for file in filter(Path.is_file, root.rglob("*")) if wanted else ():
        text = html.unescape(file.read_bytes().decode(errors="replace"))
        text = re.sub(r"\\u(00[c-f][0-9a-f]|0[1-9a-f][0-9a-f]{2})", lambda found: chr(int(found[1], 16)), text)
        if pl.select((" " + name_key(pl.lit(text)) + " ").str.contains_any(wanted)).item():
            file.unlink()


def _vacuum(path: Path) -> None:
    """Write the file anew, without its free pages."""
    with connected(path) as database:
        database.execute("VACUUM")
