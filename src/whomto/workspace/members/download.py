"""All that a workspace holds on one person, as plain JSON."""

import json
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from whomto.network.assembly.accounts import PERSON
from whomto.network.network import UNDATED, Network, row_of
from whomto.network.wishes import facts_of
from whomto.profiles.cache import Cache
from whomto.signals.quotations import is_quotable
from whomto.workspace.importing import sources
from whomto.workspace.people import find
from whomto.workspace.records.decisions import read_decisions
from whomto.workspace.storage.database import connected, person_columns

if TYPE_CHECKING:
    from whomto.workspace.workspace import Workspace

_NOT_TOLD = {"person", "hash", "seal", "marks"}  # Their own id, and hashes.


def held_on(workspace: "Workspace", person: str) -> dict[str, Any]:
    """Whoever is absent is not named. What others have said of the person is theirs, and is left out."""
    opened = workspace._open()
    network, wished = opened.network, workspace._as_wished(opened)
    me = find(network, person)
    names = network.people.select(pl.when(pl.lit(wished.active)).then("name")).to_series()
    lists = sources.read(workspace._store, opened.pointer.tables, sources.LISTS)
    accounts = sources.accounts_in(lists, read_decisions(workspace._database)).filter(person=person)
    tables = {
        "accounts": accounts.select("system", *(c for c in PERSON if c != "manager_id")),
        "manager": pl.DataFrame({"name": names.gather(network.people["manager"][me : me + 1])}).drop_nulls(),
        **_imported(network, me, names, is_quotable(wished)),
    }
    held = {name: json.loads(rows.write_json()) for name, rows in tables.items()}
    pages = Cache(workspace._store.profiles, person).addresses()
    return {"id": person, **held, "cached_pages": pages, **_typed(workspace, person, network, names)}


def _imported(network: Network, me: int, names: pl.Series, quotable: pl.Expr) -> dict[str, pl.DataFrame]:
    time = pl.when(pl.col("time") != UNDATED).then("time").cast(pl.Datetime("us", "UTC"))

    def between(table: str) -> pl.DataFrame:
        rows = network[table].filter((pl.col("source") == me) | (pl.col("target") == me))
        names_or_me = names.clone().scatter(me, network.people["name"][me])
        return rows.with_columns(time, *(names_or_me.gather(rows[end]).alias(end) for end in ("source", "target")))

    marked = network["bookmarks"].filter(person=me)
    facts = facts_of(network, np.array([me]))
    is_absent = pl.col("node").is_in(names.is_null().arg_true().cast(pl.Int32).implode()).fill_null(False)
    facts = facts.with_columns(pl.when(~is_absent).then("entity"), pl.when(quotable).then("evidence"))
    return {
        "facts": facts.drop("person", "table", "row", "node", "key"),
        "follows": between("follows"),
        "messages": between("messages"),
        "posts": network["posts"].filter(author=me).select(time, "likes"),
        "bookmarks": marked.select(time, paper=network["papers"]["name"].gather(marked["paper"])),
    }


def _typed(workspace: "Workspace", person: str, network: Network, names: pl.Series) -> dict[str, list[dict[str, Any]]]:
    found = {}
    with connected(workspace._database) as database:
        for table in sorted(table for table, column in person_columns(database) if column == "person"):
            rows = database.execute(f'SELECT * FROM "{table}" WHERE person = ?', (person,))
            columns = [column[0] for column in rows.description]
            found[table] = [{c: v for c, v in zip(columns, row, strict=True) if c not in _NOT_TOLD} for row in rows]
    for row in (row for rows in found.values() for row in rows if "candidate" in row):
        at = row_of(network.people, row["candidate"])
        row["candidate"] = None if at is None else names[at]
    return {"sign_in_" * (table in ("keys", "accounts")) + table: rows for table, rows in found.items() if rows}
