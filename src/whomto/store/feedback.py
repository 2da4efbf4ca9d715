"""Feedback in SQLite, by people's permanent keys."""

import json
import sqlite3
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from whomto.engine.graph.feedback import FEEDBACK_SCHEMA, Feedback
from whomto.engine.graph.keys import possible_keys, rows_of
from whomto.engine.graph.names import AMBIGUOUS, find_people
from whomto.engine.graph.network import UNDATED, Network
from whomto.engine.graph.tables import VERDICTS
from whomto.errors import InputError
from whomto.notes import counted, examples
from whomto.store.database import as_frame, changing, connected, has_table, select, select_frame
from whomto.store.person_rows import merge_rows

UNKNOWN = "unknown:"
"""With an id or name after it, it stands for somebody in imported feedback who is not in the data yet."""

_LONGEST_COMMENT = 10_000
_ENDS = ["person", "candidate"]
_COLUMNS = {"person": pl.String, "candidate": pl.String, "verdict": pl.String, "comment": pl.String, "time": pl.Int64}

# `time` is the verdict's, in microseconds since 1970. A cleared verdict stays as NULL with its time, so
# that importing an older file again does not bring it back. `user_version` counts the changes.
_TABLE = """
CREATE TABLE IF NOT EXISTS feedback (
    person TEXT NOT NULL, candidate TEXT NOT NULL, verdict TEXT, comment TEXT, time INTEGER NOT NULL,
    PRIMARY KEY (person, candidate)
) WITHOUT ROWID
"""
# A comment leaves the verdict's time alone, so that it does not hold off a verdict that is imported later.
_COMMENT_TIMES = """
CREATE TABLE IF NOT EXISTS comment_times (
    person TEXT NOT NULL, candidate TEXT NOT NULL, time INTEGER NOT NULL, PRIMARY KEY (person, candidate)
) WITHOUT ROWID
"""
_PAIR = "SELECT verdict, nullif(comment, '') FROM feedback WHERE person = ? AND candidate = ?"
_SAID = """
SELECT mine.person, mine.candidate, mine.verdict, nullif(mine.comment, ''),
    mine.verdict IS 'interested' AND theirs.verdict IS 'interested'
FROM feedback AS mine LEFT JOIN feedback AS theirs ON theirs.person = mine.candidate AND theirs.candidate = mine.person
WHERE mine.person IN (SELECT value FROM json_each(?)) ORDER BY mine.time DESC
"""
_TYPED = f"""
INSERT INTO feedback VALUES (?1, ?2, ?3, ?4, coalesce(?5, {UNDATED})) ON CONFLICT (person, candidate) DO UPDATE SET
    verdict = CASE WHEN ?5 IS NULL THEN verdict ELSE ?3 END,
    comment = coalesce(?4, comment),
    time = max(time, coalesce(?5, time))
"""
# "We met" gives the verdict `knows`, so clearing that verdict takes back both.
_UNDO_MET = """
DELETE FROM {} WHERE person = ?1 AND candidate = ?2 AND round IN (
    SELECT round FROM meetings JOIN feedback USING (person, candidate)
    WHERE person = ?1 AND candidate = ?2 AND met AND verdict = 'knows'
)
"""
_IMPORTED = f"""
INSERT INTO feedback VALUES (?1, ?2, ?3, ?4, CASE WHEN ?3 IS NULL THEN {UNDATED} ELSE ?5 END)
ON CONFLICT (person, candidate) DO UPDATE SET
    verdict = CASE WHEN ?5 >= time THEN coalesce(?3, verdict) ELSE verdict END,
    comment = CASE WHEN ?5 >= time THEN coalesce(?4, comment) ELSE coalesce(comment, ?4) END,
    time = CASE WHEN ?3 IS NULL THEN time ELSE max(time, ?5) END
"""


@dataclass(frozen=True)
class PairFeedback:
    person: str
    candidate: str
    verdict: str | None
    comment: str | None


class Said(NamedTuple):
    person: str
    candidate: str
    verdict: str | None
    comment: str | None
    mutual: bool
    """Whether each wants to meet the other."""


def feedback_of(network: Network, said: Iterable[Said]) -> Feedback:
    """For the few verdicts of a few people. `FeedbackLog.latest` is quicker for everybody's."""
    rows = [one[:3] for one in said]
    return (
        _dense(network, pl.DataFrame(rows, dict.fromkeys(FEEDBACK_SCHEMA, pl.String), orient="row"))
        if rows
        else Feedback()
    )


def _dense(network: Network, rows: pl.DataFrame) -> Feedback:
    """A dismissal also holds for whoever may be one of its two people, unless that pair has an answer of its own."""
    dense = rows.select(*(rows_of(network, rows[end]) for end in _ENDS), "verdict").drop_nulls(_ENDS)
    if (doubts := possible_keys(network)).height:
        dismissals = rows.filter(verdict="not-interested").select(*FEEDBACK_SCHEMA)
        for end in _ENDS:
            own = dismissals.with_columns(rows_of(network, dismissals[end]))
            others = dismissals.join(doubts, left_on=end, right_on="key").with_columns(pl.col("row").alias(end))
            dismissals = pl.concat([own, others.drop("row")]).drop_nulls()
        dense = pl.concat([dense, dismissals]).unique(_ENDS, keep="first")
    return Feedback(dense.drop_nulls().filter(pl.col("person") != pl.col("candidate")).sort(_ENDS))


class FeedbackLog:
    """In a file, or without one in memory."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        if path is None:
            self._memory = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
            self._lock = threading.Lock()
            weakref.finalize(self, self._memory.close)

    def revision(self) -> int:
        """A number that changes whenever anybody changes the feedback; 0 before the first time."""
        if self._path and not self._path.exists():
            return 0
        with self._connection() as database:
            return int(database.execute("PRAGMA user_version").fetchone()[0])

    def rows(self) -> pl.DataFrame:
        if not self.revision():
            return pl.DataFrame(schema=_COLUMNS)
        query = f"SELECT {', '.join(_COLUMNS)} FROM feedback"
        return (
            select_frame(self._path, "feedback", query, _COLUMNS)
            if self._path
            else as_frame(self._select(query), _COLUMNS)
        )

    def said_by(self, keys: Sequence[str]) -> list[Said]:
        """Return what these people have said, latest first."""
        return [Said(*row) for row in self._select(_SAID, json.dumps(keys))]

    def answer_times(self, key: str) -> dict[str, int]:
        """Return when this person last gave a verdict or a comment on each candidate, in microseconds since 1970."""
        query = "SELECT candidate, time FROM {} WHERE person = ?"
        rows = [
            row for name in ("feedback", "comment_times") for row in self._select(query.format(name), key, table=name)
        ]
        return dict(sorted(rows))

    def latest(self, network: Network) -> Feedback:
        rows = self.rows()
        return Feedback() if rows.is_empty() else _dense(network, rows)

    def _select(self, query: str, *values: str, table: str = "feedback") -> list[Any]:
        if self._path:
            return select(self._path, table, query, *values)
        with self._connection() as database:
            return database.execute(query, values).fetchall() if has_table(database, table) else []

    def record(self, person: str, candidate: str, verdict: str | None, comment: str | None) -> PairFeedback:
        """Set the verdict, the comment or both for two keys, and keep the other. Returns what holds afterwards."""
        word = verdict and "-".join(verdict.lower().replace("_", " ").split())
        if word not in (None, *VERDICTS, "clear"):
            raise InputError(f"'{verdict}' is not a verdict. Use one of: {', '.join(VERDICTS)}, clear.")
        if comment and len(comment) > _LONGEST_COMMENT:
            raise InputError(f"The comment has {len(comment):,} characters. Shorten it to {_LONGEST_COMMENT:,}.")
        if word or comment is not None:
            now, kept = time.time_ns() // 1000, None if word == "clear" else word
            with self.changing() as database:
                if word == "clear" and has_table(database, "feedback"):
                    for table in filter(partial(has_table, database), ("meeting_details", "meetings")):
                        database.execute(_UNDO_MET.format(table), (person, candidate))
                _write(database, _TYPED, [(person, candidate, kept, comment, now if word else None)])
                if comment and not word:
                    database.execute(_COMMENT_TIMES)
                    database.execute("REPLACE INTO comment_times VALUES (?, ?, ?)", (person, candidate, now))
        rows = self._select(_PAIR, person, candidate)
        return PairFeedback(person, candidate, *(rows[0] if rows else (None, None)))

    @contextmanager
    def changing(self) -> Iterator[sqlite3.Connection]:
        """One transaction."""
        with changing(self._path) if self._path else self._connection() as database:
            yield database

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        if self._path is None:
            with self._lock:
                yield self._memory
            return
        with connected(self._path) as database:
            yield database


def importing(table: pl.DataFrame, network: Network, notes: list[str]) -> Callable[[sqlite3.Connection], None]:
    """What adds an imported table inside a transaction. The latest verdict on each pair wins."""
    keys, unknown = network.people["key"], set()
    for end in ("person", "candidate"):
        found = find_people(network.people, table[end]).replace(AMBIGUOUS, None)
        unknown |= set(table[end].filter(found.is_null()))
        table = table.with_columns(
            keys.gather(found).fill_null(UNKNOWN + table[end].str.strip_prefix(UNKNOWN)).alias(end)
        )
    if unknown:
        notes.append(
            f"feedback: {counted(len(unknown), 'id or name fits', 'ids or names fit')} nobody, or several people "
            f"({examples(sorted(unknown))}). Their rows are kept, and count once they fit one person."
        )
    timed = table.with_columns(time=pl.col("created_at").dt.epoch("us").fill_null(UNDATED))
    rows = timed.select(*_COLUMNS).sort("time", "verdict", "comment")
    return lambda database: _write(database, _IMPORTED, rows.iter_rows())


def adopt_unknown(database: sqlite3.Connection, network: Network, others: Iterable[str] = ()) -> None:
    """Give imported feedback on `UNKNOWN` people, or on `others`, to those whom its ids and names fit by now."""
    if has_table(database, "feedback"):
        query = " UNION ".join(f"SELECT {end} FROM feedback WHERE {end} GLOB '{UNKNOWN}*'" for end in _ENDS)
        texts = pl.Series([*others, *(text for (text,) in database.execute(query))], dtype=pl.String)
        if texts.len():
            rows = find_people(network.people, texts.str.strip_prefix(UNKNOWN)).replace(AMBIGUOUS, None)
            owners = zip(texts, network.people["key"].gather(rows), strict=True)
            merge_rows(database, {text: key for text, key in owners if key not in (None, text)})


def _write(database: sqlite3.Connection, statement: str, rows: Iterable[tuple[Any, ...]]) -> None:
    database.execute(_TABLE)
    database.executemany(statement, rows)
    note_change(database)


def note_change(database: sqlite3.Connection) -> None:
    """Raise `FeedbackLog.revision`."""
    revision = database.execute("PRAGMA user_version").fetchone()[0]
    database.execute(f"PRAGMA user_version = {revision + 1}")
