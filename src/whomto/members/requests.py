"""Wishes to meet that were sent as requests, in SQLite, by people's keys.

A request stands only as long as the wish that it was sent with. Nothing that its receiver does is stored here, so its
sender cannot tell a refusal from silence.
"""

import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from whomto.errors import InputError
from whomto.store.database import changing, select

REQUESTS_A_DAY, LONGEST_NOTE = 5, 300

_TABLES = (
    """CREATE TABLE IF NOT EXISTS requests (
        person TEXT NOT NULL, candidate TEXT NOT NULL, note TEXT NOT NULL, time INTEGER NOT NULL, wished INTEGER,
        PRIMARY KEY (person, candidate)
    ) WITHOUT ROWID""",
    "CREATE INDEX IF NOT EXISTS requests_by_receiver ON requests (candidate)",
)
_STANDING = """
SELECT sent.person, sent.candidate, sent.note, sent.time, theirs.verdict FROM requests AS sent
JOIN feedback AS wish ON wish.person = sent.person AND wish.candidate = sent.candidate
LEFT JOIN feedback AS theirs ON theirs.person = sent.candidate AND theirs.candidate = sent.person
WHERE wish.verdict = 'interested' AND wish.time = sent.wished AND {} ORDER BY sent.time DESC
"""
_AMONG = "{} IN (SELECT value FROM json_each(?))"
_DAY = 86_400


class SentRequest(NamedTuple):
    sender: str
    receiver: str
    note: str
    time: int


class RequestLog:
    def __init__(self, path: Path) -> None:
        self._path = path

    def add(self, sender: str, receiver: str, note: str) -> None:
        """Send the wish that the sender has on record."""
        if len(note) > LONGEST_NOTE:
            raise InputError(f"The note has {len(note):,} characters. Shorten it to {LONGEST_NOTE}.")
        with changing(self._path, *_TABLES) as database:
            today = "SELECT count(*) FROM requests WHERE person = ? AND candidate != ? AND time > ?"
            if database.execute(today, (sender, receiver, time.time() - _DAY)).fetchone()[0] >= REQUESTS_A_DAY:
                raise InputError(f"You can send {REQUESTS_A_DAY} requests a day. Send this one tomorrow.")
            wished = "SELECT time FROM feedback WHERE person = ?1 AND candidate = ?2"
            row = sender, receiver, note, int(time.time())
            database.execute(f"REPLACE INTO requests VALUES (?1, ?2, ?3, ?4, ({wished}))", row)

    def sent_by(self, senders: Sequence[str]) -> list[SentRequest]:
        return [request for request, _ in self._standing(_AMONG.format("sent.person"), json.dumps(senders))]

    def sent_to(self, receiver: str) -> list[SentRequest]:
        return [request for request, _ in self._standing("sent.candidate = ?", receiver)]

    def unanswered(self, *, receivers: Sequence[str] | None = None, since: float = 0) -> list[SentRequest]:
        """Return the requests to some people, or all `since` a time, that were neither accepted nor dismissed."""
        if receivers is None:
            found = self._standing("sent.time > ?", since)
        else:
            found = self._standing(_AMONG.format("sent.candidate"), json.dumps(receivers))
        return [request for request, verdict in found if verdict not in ("interested", "not-interested")]

    def _standing(self, where: str, value: object) -> list[tuple[SentRequest, str | None]]:
        return [
            (SentRequest(*row), verdict)
            for *row, verdict in select(self._path, "requests", _STANDING.format(where), value)
        ]
