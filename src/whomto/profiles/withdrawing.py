"""Take what was found about a person out of the lists, once a page of theirs proves to be somebody else's."""

from dataclasses import replace

import polars as pl

from whomto.ingest import sources
from whomto.ingest.changes import commit, current, prepare
from whomto.progress import Progress
from whomto.store.store import Store

EXTRACTED, ENRICHED = "profiles", "enriched"
"""The sources that hold what was found on homepages, and at OpenAlex and ORCID."""


def withdraw(store: Store, source: str, key: str, progress: Progress) -> None:
    """Remove the person's facts and authorships from a source.

    A row may rest on several pages, so all of theirs go. The next `extract` or `enrich` brings the right ones back.
    """
    with store.writing(progress) as manifest:
        old = [stored for stored in manifest.tables if stored.source == source and stored.is_found]
        if not old:
            return
        people = current(store, manifest).people
        person, members = people.filter(key=key)["id"].item(), people.filter("member")["id"]
        held = sources.read(store, old)
        left = {stored: _without(stored.table, rows, person, members) for stored, rows in held.items()}
        if not all(rows.equals(held[stored]) for stored, rows in left.items()):
            new = {replace(stored, rows=rows.height, folder=""): rows for stored, rows in left.items()}
            commit(store, manifest, prepare(store, manifest, old, new))


def _without(table: str, rows: pl.DataFrame, person: str, members: pl.Series) -> pl.DataFrame:
    """A paper stays only if another member wrote it too."""
    if table == "facts":
        return rows.filter(pl.col("person") != person)
    authors = pl.col("authors").str.split(";")
    others = authors.list.eval(pl.element().filter(pl.element() != person))
    has_member = others.list.eval(pl.element().is_in(members.implode())).list.any()
    return rows.filter(~authors.list.contains(person) | has_member).with_columns(authors=others.list.join(";"))
