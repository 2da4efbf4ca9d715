"""`Workspace.matches`: two members who both want to meet, and the requests that lead there."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import polars as pl

from whomto.engine.graph.absence import ABSENT
from whomto.engine.graph.keys import key_at, rows_of
from whomto.engine.graph.network import Network, row_of
from whomto.engine.graph.people import Person, Reference, find_taking_part
from whomto.engine.graph.unnamed import AbsentNames
from whomto.errors import InputError, UnknownPersonError
from whomto.introductions.calendar import Appointment, calendar_file
from whomto.introductions.clock import proposed_times, zone_of
from whomto.introductions.programme import Programme
from whomto.introductions.programme_log import ProgrammeLog
from whomto.introductions.reading import NOTICE, Companion, spelled_times
from whomto.lists.live import LiveData
from whomto.members.banners import waiting_requests
from whomto.members.contact import Contacts, Occasion, share_address
from whomto.members.requests import LONGEST_NOTE, RequestLog

_MINUTES = 30


@dataclass(frozen=True)
class Match:
    companion: Companion
    note: str
    """What they wrote, if they sent their wish as a request."""
    times: list[datetime]
    """Proposals, on the reader's clock."""

    def spelled_times(self) -> list[str]:
        return spelled_times(self.times, [self.companion])

    def appointment(self, reader: Person, start: datetime) -> Appointment:
        other = self.companion
        return Appointment(
            f"match {reader.id} {other.person.id}", f"Meet {other.person.name}", start, _MINUTES, other.about()
        )


@dataclass(frozen=True)
class MeetingRequest:
    person: Person
    """Who sent it."""
    reason: str
    note: str
    time: datetime


class Matches:
    """Each verb acts for `person`. The other one, `candidate`, is given by their exact id."""

    def __init__(self, data: LiveData) -> None:
        self._data, self._requests = data, RequestLog(data.store.database)

    def of(self, person: Reference) -> list[Match]:
        """Return the matches of `person`, latest first, with contact and times to meet."""
        network = self._data.network()
        key = key_at(network, me := find_taking_part(network, person))
        others = _present(network, [said.candidate for said in self._data.feedback.said_by([key]) if said.mutual])
        contacts, notes = Contacts(self._data, network, key, "match"), self._requests.sent_to(key)
        home = ZoneInfo((ProgrammeLog(self._data.store.database).all() or [Programme()])[0].timezone)

        def match(other: str, row: int, reason: str) -> Match:
            zones = [zone_of(*network.people["timezone", "longitude"].row(at)) for at in (me, row)]
            known = [zone for zone in zones if zone] or [home]
            starts = proposed_times(known, time.time() + NOTICE, _MINUTES, me + row)
            mine, theirs = ([start.astimezone(zone or known[0]) for start in starts] for zone in zones)
            contact, shown = contacts.of(row, key), contacts.is_shown(me, other)
            companion = Companion(Person.at(network, row), reason, contact=contact, has_my_address=shown, times=theirs)
            note = next((each.note for each in notes if each.sender == other), "")
            return Match(companion, note and AbsentNames(network.people).blank(note), mine)

        return list(map(match, others, others.values(), _reasons(network, me, [*others.values()])))

    def requests(self, person: Reference) -> list[MeetingRequest]:
        """Return the requests that wait for `person`, latest first. A verdict on the sender answers one."""
        network = self._data.network()
        key = key_at(network, me := find_taking_part(network, person))
        if not (waiting := waiting_requests(self._data, network, {key: me}).get(key)):
            return []
        absent = AbsentNames(network.people)
        return [
            MeetingRequest(
                Person.at(network, row), reason, absent.blank(sent.note), datetime.fromtimestamp(sent.time, UTC)
            )
            for (row, sent), reason in zip(waiting.items(), _reasons(network, me, [*waiting]), strict=True)
        ]

    def request(self, person: Reference, candidate: str, note: str = "") -> None:
        """Tell `candidate` that `person` wants to meet, with a short `note`. Any later verdict withdraws it."""
        me, other = self._keys(person, candidate)
        if len(note) <= LONGEST_NOTE and self._data.feedback.record(me, other, None, None).verdict != "interested":
            self._data.feedback.record(me, other, "interested", None)
        self._requests.add(me, other, " ".join(note.split()))

    def share_address(self, person: Reference, candidate: str, shared: bool, occasion: Occasion = "match") -> None:
        """Say whether `candidate` may see the address of `person`. A colleague's work address needs no agreement.

        The `occasion` is "match" for when both want to meet, or "introduction" for when a round brings them together.
        """
        share_address(self._data.store.database, occasion, *self._keys(person, candidate), shared)

    def calendar(self, person: Reference, candidate: str, start: datetime | None = None) -> bytes:
        """Return an iCalendar file for the match of `person` with `candidate`, at `start` or the first proposal."""
        network = self._data.network()
        match = next((each for each in self.of(person) if each.companion.person.id == candidate), None)
        if match is None:
            raise UnknownPersonError(ABSENT)
        if not (start or match.times):
            raise InputError("Your working hours do not overlap, so no time is proposed.")
        reader = Person.at(network, find_taking_part(network, person))
        return calendar_file([match.appointment(reader, start or match.times[0])])

    def _keys(self, person: Reference, candidate: str) -> tuple[str, str]:
        network = self._data.network()
        me, other = find_taking_part(network, person), row_of(network.people, candidate)
        if other is None or other == me or not network.eligible[other]:
            raise UnknownPersonError(ABSENT)
        return key_at(network, me), key_at(network, other)


def _present(network: Network, keys: list[str]) -> dict[str, int]:
    rows = zip(keys, rows_of(network, pl.Series(keys, dtype=pl.String)), strict=True) if keys else ()
    return {key: row for key, row in rows if row is not None and network.eligible[row]}


def _reasons(network: Network, reader: int, others: list[int]) -> list[str]:
    from whomto.introductions.talk import worded

    if not others:
        return []
    pairs = pl.DataFrame({"person": [reader] * len(others), "candidate": others}).cast(pl.Int32)
    return worded(network, pairs, in_public=False)["reason"].to_list()
