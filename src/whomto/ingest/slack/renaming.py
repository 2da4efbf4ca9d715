"""When a channel is renamed, what was chosen under its old name holds for the new one."""

import sqlite3
from collections.abc import Mapping

import polars as pl

from whomto.engine.graph.sensitive import group_key
from whomto.store.database import has_table

_HIDE = """INSERT OR IGNORE INTO hidden_facts
    SELECT person, relation, ?2, shown FROM hidden_facts WHERE relation = 'group' AND entity = ?1"""
_DECIDE = "INSERT OR IGNORE INTO group_decisions SELECT ?2, 1 FROM group_decisions WHERE name = ?1 AND sensitive"
_SET = "UPDATE {0} SET settings = json_set(settings, '$.{1}', ?2) WHERE json_extract(settings, '$.{1}') = ?1"


def follow_renames(database: sqlite3.Connection, new_names: Mapping[str, str]) -> None:
    """Keep each group hidden or sensitive under its new name, and keep its programmes going."""
    names = pl.DataFrame([*new_names.items()], {"old": pl.String, "new": pl.String}, orient="row")
    changes = [("hidden_facts", _HIDE, names), ("group_decisions", _DECIDE, names.select(group_key(pl.col("*"))))]
    for table in ("programmes", "round_plans"):
        changes += [(table, _SET.format(table, setting), names) for setting in ("group", "host_group")]
    for table, statement, rows in changes:
        if has_table(database, table):
            database.executemany(statement, rows.rows())
