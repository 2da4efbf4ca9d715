"""Rounds in SQLite, by people's keys: who sat with whom, and what they answered. No name or reason is kept."""

import secrets
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple

import polars as pl

from whomto.errors import InputError
from whomto.introductions.programme import Programme
from whomto.introductions.programme_log import ProgrammeLog, decoded, encoded
from whomto.privacy.totals import rounded
from whomto.store.database import changing, select, select_frame

SEATS = {"round": pl.Int32, "group": pl.Int32, "person": pl.String, "host": pl.Boolean}
"""The group is null for somebody who could not be seated. Only a host can have several seats in a round."""

WEEK = 7 * 86_400
Cause = Literal["new", "left", "joined", "alone"]
"""Why a seat changed: it is new, a companion left or joined, or no companion is left."""

_TABLES = (
    """CREATE TABLE IF NOT EXISTS rounds (
        number INTEGER PRIMARY KEY, time INTEGER NOT NULL, published INTEGER NOT NULL,
        size INTEGER NOT NULL, across INTEGER NOT NULL, hours INTEGER NOT NULL, newcomers INTEGER NOT NULL
    )""",
    # `settings` is the programme as it was then. Rounds of format 2 have no row here.
    """CREATE TABLE IF NOT EXISTS round_plans (
        round INTEGER PRIMARY KEY, settings TEXT NOT NULL, stamp TEXT NOT NULL, slot INTEGER, due INTEGER,
        version INTEGER NOT NULL
    )""",
    """CREATE TABLE IF NOT EXISTS seats (
        round INTEGER NOT NULL, "group" INTEGER, person TEXT NOT NULL, PRIMARY KEY (round, person)
    ) WITHOUT ROWID""",
    'CREATE INDEX IF NOT EXISTS seats_by_group ON seats (round, "group")',
    """CREATE TABLE IF NOT EXISTS host_seats (
        round INTEGER NOT NULL, "group" INTEGER NOT NULL, person TEXT NOT NULL, PRIMARY KEY (round, "group")
    ) WITHOUT ROWID""",
    "CREATE INDEX IF NOT EXISTS host_seats_by_person ON host_seats (person)",
    """CREATE TABLE IF NOT EXISTS seat_changes (
        round INTEGER NOT NULL, "group" INTEGER NOT NULL, person TEXT NOT NULL, cause TEXT NOT NULL,
        version INTEGER NOT NULL, notice INTEGER NOT NULL, time INTEGER NOT NULL, PRIMARY KEY (round, "group", person)
    ) WITHOUT ROWID""",
    """CREATE TABLE IF NOT EXISTS meetings (
        person TEXT NOT NULL, candidate TEXT NOT NULL, round INTEGER NOT NULL, met INTEGER NOT NULL,
        PRIMARY KEY (round, person, candidate)
    ) WITHOUT ROWID""",
    """CREATE TABLE IF NOT EXISTS meeting_details (
        person TEXT NOT NULL, candidate TEXT NOT NULL, round INTEGER NOT NULL, useful INTEGER, verdict_before TEXT,
        PRIMARY KEY (round, person, candidate)
    ) WITHOUT ROWID""",
)
_TOTALS = """
SELECT (SELECT count("group") FROM seats WHERE round = ?1),
    (SELECT coalesce(max("group"), 0) FROM seats WHERE round = ?1),
    (SELECT count(DISTINCT person) FROM meetings WHERE round = ?1),
    (SELECT count(DISTINCT person) FROM meetings WHERE round = ?1 AND met)
"""
_SEAT_TABLES = {"seats": 0, "host_seats": 1}
_PUBLISHED = "round IN (SELECT number FROM rounds WHERE published)"


@dataclass(frozen=True)
class RoundRecord:
    """Times are seconds since 1970."""

    number: int
    time: int
    published: bool
    programme: Programme
    stamp: str
    """Rounds that were made together share it. A later draft with the same number has another."""
    slot: int | None = None
    due: int | None = None
    """The time in its programme's schedule that it was made for."""
    version: int = 0
    """How often its seats have changed since it was published."""

    @property
    def ends(self) -> int:
        """When its people are expected to have met, or a lasting pair ends."""
        if self.slot is not None:
            return self.slot + 60 * self.programme.minutes
        return self.time + WEEK * max(self.programme.lasts_weeks, self.programme.every_weeks or 2)


@dataclass(frozen=True)
class Round:
    number: int
    time: datetime
    """When it was published, or a draft made."""
    published: bool
    size: int
    across: bool
    hours: bool
    newcomers: bool
    people: int
    last_group: int
    answered: int | None
    """How many people said whether they met."""
    met: int | None
    """How many of them did."""
    programme: str
    stamp: str
    """Pass it to `publish`, to be sure that it is still the draft that you saw."""
    at_tables: bool
    slot: datetime | None
    """At an event, when it takes place, on the programme's clocks."""

    def discreet(self) -> "Round":
        """Return it for the web app's admin: with `rounded` totals of answers, and None for fewer than five."""
        return replace(self, answered=rounded(self.answered) or None, met=rounded(self.met) or None)


class Answer(NamedTuple):
    met: bool
    useful: bool | None = None
    verdict_before: str | None = None
    """The verdict that "we met" replaced, to put back if that answer is withdrawn."""


class Change(NamedTuple):
    cause: Cause
    version: int
    """The round's version at which the card changed."""
    notice: int
    """The round's version at which its owner last had to be told."""
    time: int


class RoundLog:
    def __init__(self, path: Path) -> None:
        self._path = path

    def records(self) -> list[RoundRecord]:
        """Return all rounds, oldest first. Each has its programme's settings of then, and its words of today."""
        rounds = select(self._path, "rounds", "SELECT * FROM rounds ORDER BY number")
        plans = {row[0]: row[1:] for row in select(self._path, "round_plans", "SELECT * FROM round_plans")}
        today, found = {each.id: each for each in ProgrammeLog(self._path).all()}, []
        for number, made, published, size, across, hours, new in rounds:
            settings, *plan = plans.get(number, (None, str(made)))
            rules = {"size": size, "across": bool(across), "hours": bool(hours), "newcomers": bool(new)}
            programme = replace(decoded(settings), on=False) if settings else Programme(**rules)
            if now := today.get(programme.id):
                programme = replace(programme, name=now.name, wording=now.wording, place=now.place, on=now.on)
            found.append(RoundRecord(number, made, bool(published), programme, *plan))
        return found

    def record(self, number: int) -> RoundRecord:
        for record in self.records():
            if record.number == number:
                return record
        raise InputError(f"There is no round {number}. `whomto rounds` lists those that there are.")

    def together(self, number: int) -> list[RoundRecord]:
        """Return the round, or all the slots of its event."""
        record = self.record(number)
        return [record] if record.slot is None else [each for each in self.records() if each.stamp == record.stamp]

    def with_totals(self, record: RoundRecord) -> Round:
        number, programme = record.number, record.programme
        ((people, last_group, answered, met),) = select(self._path, "rounds", _TOTALS, number)
        hosts = select(self._path, "host_seats", "SELECT DISTINCT person FROM host_seats WHERE round = ?", number)
        return Round(
            number,
            datetime.fromtimestamp(record.time, UTC),
            record.published,
            *(programme.size, programme.across, programme.hours, programme.newcomers),
            *(people + len(hosts), last_group, answered, met),
            programme.name,
            record.stamp,
            programme.at_tables,
            next((slot for slot in programme.slots if programme.moment(slot) == record.slot), None),
        )

    def next_due(self, programme: Programme) -> int | None:
        """Return the time of the programme's next round, which is in the past if it is due, or None for never."""
        made = [each for each in self.records() if each.published and each.programme.id == programme.id]
        latest, coming = programme.due_around(time.time())
        if not programme.every_weeks:
            is_over = programme.slots and programme.moment(programme.slots[-1]) < time.time()
            return None if made or is_over or not programme.id else coming or latest
        # A schedule that is moved by a few days does not bring a second round.
        soonest = max((each.due or 0 for each in made), default=0) + programme.every_weeks * WEEK // 2
        if latest is not None and latest >= soonest and all(each.time < latest for each in made):
            return latest
        return coming if coming is None or coming >= soonest else programme.due_around(coming)[1]

    def seats(self, numbers: Iterable[int]) -> pl.DataFrame:
        """Read a round at a time, since Python's rows take far more memory than a frame."""
        return pl.concat([pl.DataFrame(schema=SEATS), *(self._seats("round = ?", number) for number in numbers)])

    def seats_beside(self, person: str) -> pl.DataFrame:
        """Return everybody in this person's groups, in the published rounds."""
        mine = self._seats(f"{_PUBLISHED} AND person = ?", person).drop_nulls("group")["round", "group"]
        return pl.concat(
            [pl.DataFrame(schema=SEATS), *(self._seats('round = ? AND "group" = ?', *at) for at in mine.rows())]
        )

    def changes(self, *, person: str | None = None, number: int | None = None) -> dict[tuple[int, int, str], Change]:
        """Return the latest change of each seat of one person or round, by round, group and person."""
        return {row[:3]: Change(*row[3:]) for row in self._of("seat_changes", "*", person, number)}

    def answers(self, *, person: str | None = None, number: int | None = None) -> dict[tuple[int, str, str], Answer]:
        """Return one person's answers, or one round's, by round, person and companion."""
        ends = "round, person, candidate"
        details = self._of("meeting_details", f"{ends}, useful, verdict_before", person, number)
        more = {row[:3]: (None if row[3] is None else bool(row[3]), row[4]) for row in details}
        rows = self._of("meetings", f"{ends}, met", person, number)
        return {row[:3]: Answer(bool(row[3]), *more.get(row[:3], ())) for row in rows}

    def answer(self, person: str, candidate: str, number: int, answer: Answer) -> None:
        with changing(self._path, *_TABLES) as database:
            database.execute("REPLACE INTO meetings VALUES (?, ?, ?, ?)", (person, candidate, number, answer.met))
            details = person, candidate, number, answer.useful, answer.verdict_before
            database.execute("REPLACE INTO meeting_details VALUES (?, ?, ?, ?, ?)", details)

    def have_met(self, person: str, candidate: str) -> bool:
        """Return whether `person` says so of any round."""
        return any(answer.met for pair, answer in self.answers(person=person).items() if pair[2] == candidate)

    @contextmanager
    def adding(
        self, seats: pl.DataFrame, programme: Programme, slots: Sequence[int], published: bool, due: int | None
    ) -> Iterator[None]:
        """Record these rounds, if the block succeeds. At an event, each takes one of the `slots`."""
        rules, stamp = (programme.size, programme.across, programme.hours, programme.newcomers), secrets.token_hex(6)
        with changing(self._path, *_TABLES) as database:
            for at, number in enumerate(seats["round"].unique().sort()):
                row = number, int(time.time()), published, *rules
                database.execute("INSERT INTO rounds VALUES (?, ?, ?, ?, ?, ?, ?)", row)
                _plan(database, RoundRecord(number, 0, published, programme, stamp, slots[at] if slots else None, due))
            _seat(database, seats)
            yield

    def reseat(self, rounds: Iterable[tuple[RoundRecord, pl.DataFrame, dict[tuple[int, int, str], Change]]]) -> None:
        """Replace the record, the seats and the changes of each of these rounds, all in one step."""
        with changing(self._path, *_TABLES) as database:
            for record, seats, changes in rounds:
                row = record.published, record.time, record.number
                database.execute("UPDATE rounds SET published = ?, time = ? WHERE number = ?", row)
                _plan(database, record)
                for table in (*_SEAT_TABLES, "seat_changes"):
                    database.execute(f"DELETE FROM {table} WHERE round = ?", (record.number,))
                _seat(database, seats)
                rows = [(*seat, *change) for seat, change in changes.items()]
                database.executemany("INSERT INTO seat_changes VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def discard(self, numbers: Iterable[int]) -> None:
        with changing(self._path, *_TABLES) as database:
            for number in numbers:
                database.execute("DELETE FROM rounds WHERE number = ?", (number,))
                for table in (*_SEAT_TABLES, "round_plans"):
                    database.execute(f"DELETE FROM {table} WHERE round = ?", (number,))

    def _seats(self, where: str, *values: object) -> pl.DataFrame:
        columns = {name: SEATS[name] for name in ("round", "group", "person")}
        query = 'SELECT round, "group", person FROM {} WHERE ' + where
        return pl.concat(
            select_frame(self._path, table, query.format(table), columns, *values).with_columns(host=bool(host))
            for table, host in _SEAT_TABLES.items()
        )

    def _of(self, table: str, columns: str, person: str | None, number: int | None) -> list[Any]:
        where, value = ("round = ?", number) if person is None else (f"{_PUBLISHED} AND person = ?", person)
        return select(self._path, table, f"SELECT {columns} FROM {table} WHERE {where}", value)


def _plan(database: sqlite3.Connection, record: RoundRecord) -> None:
    row = record.number, encoded(record.programme), record.stamp, record.slot, record.due, record.version
    database.execute("REPLACE INTO round_plans VALUES (?, ?, ?, ?, ?, ?)", row)


def _seat(database: sqlite3.Connection, seats: pl.DataFrame) -> None:
    for table, host in _SEAT_TABLES.items():
        rows = seats.filter(host=bool(host)).select("round", "group", "person").sort("round", "person")
        database.executemany(f"INSERT INTO {table} VALUES (?, ?, ?)", rows.iter_rows())
