"""Remember whose rows were whose when a review joins two people, so that undoing it gives each their own back.

A table's rows of both people are copied to `unjoined_TABLE`. The copies have the usual key columns, so merges and
erasure reach them. In place of the earlier key, each end has a label: a hash of the decision and of the side.
"""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from whomto.store.checksum import columns_of
from whomto.store.person_rows import UNJOINED, person_columns

_STAY = ("statuses", "agreements", "earlier_addresses")
"""A pause or opt-out holds for both afterwards, and addresses are watched by rules of their own."""


@contextmanager
def remembering(database: sqlite3.Connection, labels: Mapping[str, bytes]) -> Iterator[None]:
    """Go around the merge of the keys in `labels`."""
    tables = _tables(database) if labels else {}
    for table, (columns, ends) in tables.items():
        theirs = " OR ".join(f"{end} IN (SELECT value FROM json_each(?1))" for end in ends)
        if rows := database.execute(f'SELECT * FROM "{table}" WHERE {theirs}', [json.dumps([*labels])]).fetchall():
            extra = ", ".join(f"NULL AS label_of_{end}" for end in ends)
            create = f'CREATE TABLE IF NOT EXISTS "{UNJOINED}{table}" AS SELECT *, {extra}, NULL AS was_dropped'
            database.execute(f'{create} FROM "{table}" LIMIT 0')
            rows = [(*row, *(labels.get(row[columns.index(end)]) for end in ends), None) for row in rows]
            database.executemany(f'INSERT INTO "{UNJOINED}{table}" VALUES ({", ".join("?" * len(rows[0]))})', rows)
    yield
    for table, (columns, _) in tables.items():
        if (copies := UNJOINED + table) in columns_of(database):
            same = " AND ".join(f'merged."{column}" IS "{copies}"."{column}"' for column in columns)
            is_gone = f'NOT EXISTS (SELECT 1 FROM "{table}" AS merged WHERE {same})'
            database.execute(f'UPDATE "{copies}" SET was_dropped = {is_gone} WHERE was_dropped IS NULL')


@contextmanager
def giving_back(database: sqlite3.Connection, owners: Mapping[bytes, str | None]) -> Iterator[None]:
    """Give the rows with each label to its key, or with None to the key that they have.

    Inside the block, the tables hold only the rows that came after the join. What the one who keeps the key has changed
    or deleted since then stays that way.
    """
    restored, existing = [], columns_of(database)
    for table, (columns, ends) in _tables(database).items() if owners else ():
        if (copies := UNJOINED + table) not in existing:
            continue
        marks = ", ".join(f"?{at + 1}" for at in range(len(owners)))
        theirs = f'FROM "{copies}" WHERE ' + " OR ".join(f"label_of_{end} IN ({marks})" for end in ends)
        same = " AND ".join(f'"{column}" IS ?' for column in columns)
        for *row, was_dropped in database.execute(f"SELECT * {theirs}", [*owners]).fetchall():
            values, labels = dict(zip(columns, row, strict=False)), row[len(columns) :]
            is_unchanged = database.execute(f'DELETE FROM "{table}" WHERE {same}', [*values.values()]).rowcount
            moved = {end: key for end, label in zip(ends, labels, strict=True) if (key := owners.get(label))}
            if moved or is_unchanged or was_dropped:
                restored.append((table, [*(values | moved).values()]))
        database.execute(f"DELETE {theirs}", [*owners])
    yield
    for table, row in restored:
        database.execute(f'INSERT OR IGNORE INTO "{table}" VALUES ({", ".join("?" * len(row))})', row)


def _tables(database: sqlite3.Connection) -> dict[str, tuple[list[str], list[str]]]:
    """Return all columns, and those with keys, of each table whose rows are remembered."""
    columns, found = columns_of(database), dict[str, tuple[list[str], list[str]]]()
    for table, end in person_columns(database):
        if table not in _STAY and not table.startswith(UNJOINED):
            found.setdefault(table, (columns[table], []))[1].append(end)
    return found
