"""Merge or erase people's rows in every table that has a `person` or `candidate` column. Call these in `changing`."""

import json
import sqlite3
from collections.abc import Collection, Mapping

from whomto.store.checksum import columns_of

UNJOINED = "unjoined_"
"""What the name of a table starts with that holds rows from before a join (`store/joins.py`)."""

_AMONG = "IN (SELECT value FROM json_each(?1))"
# Where two people become one and only one row can stay, the row that protects them stays, or else the latest.
_FIRST = {
    "status": "status IS 'out' DESC, status IS 'paused' DESC",
    "verdict": "verdict IS 'not-interested' DESC",
    "choice": "choice IS 'out' DESC, until DESC",
    "shown": "length(shown)",
    "time": "time DESC",
}
_PROTECTIONS = (
    ("statuses", "SELECT ?1, status, time FROM statuses WHERE person = ?2 AND status != 'in'"),
    ("hidden_facts", "SELECT ?1, relation, entity, shown FROM hidden_facts WHERE person = ?2"),
    (
        "programme_choices",
        "SELECT programme, ?1, CASE choice WHEN 'out' THEN choice END, until FROM programme_choices WHERE person = ?2",
    ),
    (
        "feedback",
        "SELECT ?1, candidate, verdict, NULL, time FROM feedback WHERE person = ?2 AND verdict = 'not-interested'",
    ),
    (
        "feedback",
        "SELECT person, ?1, verdict, NULL, time FROM feedback WHERE candidate = ?2 AND verdict = 'not-interested'",
    ),
)


def person_columns(database: sqlite3.Connection) -> list[tuple[str, str]]:
    """Return each table and column that holds people's keys."""
    tables = columns_of(database).items()
    return [(table, column) for table, columns in tables for column in ("person", "candidate") if column in columns]


def keys_in_use(database: sqlite3.Connection, among: Collection[str] | None = None) -> set[str]:
    """Return the keys that any row has."""
    found = set()
    for table, column in person_columns(database):
        query = f'SELECT DISTINCT {column} FROM "{table}" WHERE {column} '
        rows = (
            database.execute(query + "IS NOT NULL")
            if among is None
            else database.execute(query + _AMONG, [json.dumps(list(among))])
        )
        found |= {key for (key,) in rows}
    return found


def count_rows(database: sqlite3.Connection, key: str) -> int:
    """Return how many rows are a person's own, or about them."""
    queries = [f'SELECT count(*) FROM "{table}" WHERE {column} = ?' for table, column in person_columns(database)]
    return sum(database.execute(query, [key]).fetchone()[0] for query in queries)


def erase_rows(database: sqlite3.Connection, keys: Collection[str]) -> None:
    """Delete the rows of these people, and the rows about them."""
    for table, column in person_columns(database) if keys else ():
        database.execute(f'DELETE FROM "{table}" WHERE {column} {_AMONG}', [json.dumps(list(keys))])


def copy_protections(database: sqlite3.Connection, owners: Mapping[str, str]) -> None:
    """Copy to each key the pause or opt-out, hidden facts, dismissals and left programmes of its key in `owners`."""
    tables = columns_of(database) if owners else {}
    for table, statement in _PROTECTIONS:
        if table in tables:
            database.executemany(f"INSERT OR IGNORE INTO {table} {statement}", owners.items())


def merge_rows(database: sqlite3.Connection, into: Mapping[str, str]) -> None:
    """Give the rows of each key to the key that `into` has for it."""
    if not into:
        return
    database.execute("CREATE TEMP TABLE merges (old TEXT PRIMARY KEY, new TEXT NOT NULL) WITHOUT ROWID")
    database.executemany("INSERT INTO merges VALUES (?, ?)", into.items())
    for table, columns in columns_of(database).items():
        if ends := [column for column in columns if column in ("person", "candidate")]:
            _merge(database, table, columns, ends)
    database.execute("DROP TABLE temp.merges")


def _merge(database: sqlite3.Connection, table: str, columns: list[str], ends: list[str]) -> None:
    """Take both people's rows out and put them in again, so that the table's own constraints drop the doubles."""
    touched = " OR ".join(f"{end} IN (SELECT old FROM merges UNION SELECT new FROM merges)" for end in ends)
    database.execute(f'CREATE TEMP TABLE merging AS SELECT * FROM "{table}" WHERE {touched}')
    database.execute(f'DELETE FROM "{table}" WHERE {touched}')
    for end in ends:
        database.execute(f"UPDATE merging SET {end} = coalesce((SELECT new FROM merges WHERE old = {end}), {end})")
    is_two = "person IS NULL OR person IS NOT candidate" if len(ends) == 2 and not table.startswith(UNJOINED) else "1"
    order = ", ".join([*(_FIRST[column] for column in _FIRST if column in columns), "rowid"])
    database.execute(f'INSERT OR IGNORE INTO "{table}" SELECT * FROM merging WHERE {is_two} ORDER BY {order}')
    database.execute("DROP TABLE temp.merging")
