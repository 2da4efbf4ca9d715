"""The admin's review of which groups are sensitive."""

from collections.abc import Callable, Sequence
from pathlib import Path

import polars as pl

from whomto.engine.graph.network import Network
from whomto.engine.graph.sensitive import are_sensitive, group_key, sensitive_subject
from whomto.errors import InputError
from whomto.store.database import changing

_TABLE = "CREATE TABLE IF NOT EXISTS group_decisions (name TEXT PRIMARY KEY, sensitive INTEGER NOT NULL) WITHOUT ROWID"


def review_groups(
    database: Path, network: Callable[[], Network], sensitive: str | Sequence[str], ordinary: str | Sequence[str]
) -> pl.DataFrame:
    """Record the decisions, and return every group: the sensitive ones first, and then by name."""
    groups = network()["groups"]
    yes, no = (_keys(groups, [names] if isinstance(names, str) else names) for names in (sensitive, ordinary))
    if both := yes.keys() & no.keys():
        raise InputError(f"The group '{yes[min(both)]}' is given as both sensitive and ordinary. Choose one.")
    if yes or no:
        with changing(database, _TABLE) as connection:
            rows = [(key, key in yes) for key in (*yes, *no)]
            connection.executemany("INSERT OR REPLACE INTO group_decisions VALUES (?, ?)", rows)
    return _listed(network())


def _keys(groups: pl.DataFrame, names: Sequence[str]) -> dict[str, str]:
    """Return the names by their keys. Each must be a group's."""
    from rapidfuzz import process

    known = dict(groups.select(group_key(pl.col("name")).alias("key"), "name").iter_rows())
    keys = pl.select(group_key(pl.lit(pl.Series(list(names), dtype=pl.String)))).to_series()
    for key, name in zip(keys, names, strict=True):
        if key not in known:
            close = process.extractOne(key, list(known), score_cutoff=70)
            advice = f"Did you mean '{known[close[0]]}'?" if close else "Give the name as it was imported."
            raise InputError(f"There is no group '{name}'. {advice}")
    return dict(zip(keys, names, strict=True))


def _listed(network: Network) -> pl.DataFrame:
    groups, memberships = network["groups"], network["memberships"]
    present = memberships.filter(network.eligible[memberships["person"].to_numpy()])
    sizes = present.group_by("group").agg(members=pl.col("person").n_unique())
    decided = pl.col("decided") if "decided" in groups.columns else pl.lit(None, pl.Boolean)
    guess = pl.coalesce(
        pl.format("its name suggests {}", sensitive_subject(pl.col("name"))),
        pl.when("marked").then(pl.lit("its description or your file says so")),
    )
    rows = groups.with_columns(
        group=pl.int_range(pl.len()).cast(memberships["group"].dtype),
        sensitive=are_sensitive(groups),
        why=pl.when(decided.is_not_null()).then(pl.lit("the admin's decision")).otherwise(guess),
    ).join(sizes, on="group", how="left")
    rows = rows.select(pl.col("name").alias("group"), pl.col("members").fill_null(0), "sensitive", "why")
    return rows.sort(~pl.col("sensitive"), pl.col("group").str.to_lowercase())
