"""Who was sent what and when, in SQLite, by people's keys. No address and no text is kept."""

import json
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

from whomto.store.database import changing, select, select_frame

_TABLES = (
    "CREATE TABLE IF NOT EXISTS mails (mail TEXT, person TEXT, time INTEGER NOT NULL, PRIMARY KEY (mail, person)) "
    "WITHOUT ROWID",
    "CREATE TABLE IF NOT EXISTS mailed_suggestions (person TEXT, candidate TEXT, PRIMARY KEY (person, candidate)) "
    "WITHOUT ROWID",
)
_AMONG = "IN (SELECT value FROM json_each(?))"
_UNANSWERED = "unanswered "
_DAY = 86_400


class DeliveryLog:
    """A topic names a message, such as `invitations`, `digest` or `round 3`. A person's latest time of each is kept."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def sent(self, topics: Iterable[str], days: float) -> pl.DataFrame:
        """Return the key and topic of what was sent within that many days."""
        query = f"SELECT person, mail FROM mails WHERE mail {_AMONG} AND time > ?"
        schema = {"key": pl.String, "topic": pl.String}
        return select_frame(self._path, "mails", query, schema, json.dumps([*topics]), time.time() - days * _DAY)

    def told_of(self, rounds: Iterable[int], seconds_ago: int) -> pl.Series:
        """Return the keys of those who were sent an introduction of these rounds, but none in the last seconds."""
        query = "SELECT person FROM mails WHERE mail = ?1 OR mail GLOB ?2 GROUP BY person HAVING max(time) <= ?3"
        asked = ((f"round {number}", f"round {number} *", time.time() - seconds_ago) for number in rounds)
        return pl.concat(select_frame(self._path, "mails", query, {"key": pl.String}, *each) for each in asked)["key"]

    def has_sent(self) -> bool:
        return bool(select(self._path, "mails", "SELECT 1 FROM mails LIMIT 1"))

    def suggested(self, keys: Iterable[str]) -> pl.DataFrame:
        """Return the keys of each person and candidate that these people's digests have named."""
        query = f"SELECT person, candidate FROM mailed_suggestions WHERE person {_AMONG}"
        schema = {"person": pl.String, "candidate": pl.String}
        return select_frame(self._path, "mailed_suggestions", query, schema, json.dumps([*keys]))

    def record(self, readers: Sequence[tuple[str, str]], suggested: Sequence[str] = ()) -> None:
        """Record that a message went to these keys, each with its topic, and which people it `suggested`."""
        pairs = [(key, other) for key, _ in readers for other in suggested]
        with changing(self._path, *_TABLES) as database:
            database.executemany(f"DELETE FROM mails WHERE person = ? AND mail = '{_UNANSWERED}' || ?", readers)
            database.executemany(f"REPLACE INTO mails VALUES (?2, ?1, {int(time.time())})", readers)
            database.executemany("INSERT OR IGNORE INTO mailed_suggestions VALUES (?, ?)", pairs)

    def unanswered_before(self, readers: Sequence[tuple[str, str]]) -> bool:
        """Note that a message may not have arrived, and return whether that has happened to it before."""
        with changing(self._path, *_TABLES) as database:
            note = f"INSERT OR IGNORE INTO mails VALUES ('{_UNANSWERED}' || ?2, ?1, {int(time.time())})"
            return not database.executemany(note, readers).rowcount
