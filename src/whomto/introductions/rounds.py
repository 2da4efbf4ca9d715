"""`Workspace.rounds`: make and publish rounds of introductions, read them, and answer them."""

import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import BinaryIO

import numpy as np
import polars as pl

from whomto.engine.graph.absence import ABSENT
from whomto.engine.graph.keys import key_at
from whomto.engine.graph.network import Network, row_of
from whomto.engine.graph.people import Person, Reference, find, find_taking_part
from whomto.errors import InputError, UnknownPersonError
from whomto.introductions.calendar import calendar_file
from whomto.introductions.options import MOST_ROUNDS
from whomto.introductions.planner import Planner
from whomto.introductions.programme import Programme
from whomto.introductions.programme_log import ProgrammeLog
from whomto.introductions.reading import Introduction, Readership, Reading
from whomto.introductions.roster import group_named
from whomto.introductions.round_log import Answer, Round, RoundLog, RoundRecord
from whomto.introductions.seats import by_key, by_row, companions
from whomto.lists.live import LiveData
from whomto.members.contact import Contacts
from whomto.notes import counted
from whomto.progress import Progress
from whomto.store import output
from whomto.store.files import FilePath


@dataclass(frozen=True)
class Paired:
    rows: pl.DataFrame
    """round, group, person, name, reason"""
    compromises: pl.DataFrame
    """round, rule, person, name, candidate, candidate_name. `options.COMPROMISES` has the rules."""
    numbers: list[int]
    notes: list[str]


@dataclass(frozen=True)
class Reprint:
    """The cards that one change of a round has put out of date."""

    version: int
    time: datetime
    groups: list[int]
    cards: int


class Rounds:
    def __init__(self, data: LiveData, progress: Progress) -> None:
        self._data, self._store, self._progress = data, data.store, progress
        self._log, self._planner = RoundLog(data.store.database), Planner(data, progress)

    def pair(
        self,
        *,
        programme: str | int | None = None,
        size: int = 2,
        rounds: int = 1,
        group: str | None = None,
        across: bool = False,
        hours: bool = False,
        newcomers: bool = False,
        dry_run: bool = False,
        draft: bool = False,
        out: FilePath | BinaryIO | None = None,
        fewest: int = 2,
    ) -> Paired:
        """Seat people in pairs or at tables, and record it.

        Args:
            programme: The name or id of a programme, whose settings replace `size`, `group` and the three rules.
            size: 2 for pairs, or 3 to 8 for tables.
            rounds: How many rounds to plan together. An event gets one for each slot that is still to come.
            group: Seat only the members of this group.
            across: Prefer companions from different departments.
            hours: Prefer companions whose working hours overlap.
            newcomers: Prefer to seat newcomers with veterans.
            dry_run: Record nothing.
            draft: Keep it from members until it is published.
            out: Write the rows here. If that fails, nothing is recorded.
            fewest: Refuse a round for fewer people, whose seats would show who dismissed whom. Above 2, it also
                refuses so many drafts that the pairs who never meet would stand out.
        """
        from whomto.introductions.talk import listed

        group = group_named(self._data.network(), group) if group else ""
        chosen = Programme(size=size, group=group, across=across, hours=hours, newcomers=newcomers)
        if programme is not None and (named := ProgrammeLog(self._store.database).get(programme)).id:
            if chosen != Programme():
                raise InputError(f"{named.name} has its own size, group and rules. Change them in the programme.")
            chosen = named
        if not (isinstance(rounds, int) and 1 <= rounds <= MOST_ROUNDS):
            raise InputError(f"Cannot make {rounds!r} rounds at once. Ask for 1 to {MOST_ROUNDS}.")
        with ExitStack() as file:
            write = None if out is None else file.enter_context(output.opened(out))
            with self._planner.alone():
                slots = self._planner.free_slots(chosen)
                count = len(slots) or (1 if chosen.lasts_weeks else rounds)
                network, seats, broken, notes = self._planner.plan(chosen, count, fewest)
                if fewest > 2 and (draft or dry_run):
                    self._check_previews(chosen, count, seats["person"].n_unique())
                self._progress("Finding things to talk about", 0, 1)
                rows = listed(network, seats)
                if write:
                    write([rows])
                if not dry_run:
                    with self._log.adding(by_key(network, seats), chosen, slots, published=not draft, due=None):
                        file.close()
        return Paired(rows, _named(network, broken), seats["round"].unique().sort().to_list(), notes)

    def all(self, programme: str | int | None = None) -> list[Round]:
        """Return the rounds and drafts of one `programme`, or of all, oldest first."""
        self._store.manifest_with_data()
        wanted = None if programme is None else ProgrammeLog(self._store.database).get(programme).id
        return [self._log.with_totals(each) for each in self._log.records() if wanted in (None, each.programme.id)]

    def get(self, number: int) -> Round:
        """Return round `number`, with its totals."""
        return self._log.with_totals(self._record(number))

    def rows(self, number: int, *, groups: range | None = None) -> pl.DataFrame:
        """Return the round, group, person, name and reason of each seat in round `number`, or in some `groups`."""
        from whomto.introductions.talk import listed

        network = self._data.network()
        return listed(network, self._seats(network, number, groups))

    def write(self, number: int, out: FilePath | BinaryIO) -> None:
        """Write the rows of round `number` to `out`, in the format of its ending. An open file gets CSV."""
        with output.opened(out) as write:
            write([self.rows(number)])

    def compromises(self, number: int) -> pl.DataFrame:
        """Return which rules give way in round `number`, and for whom, going by today's data."""
        network = self._data.network()
        rules = self._planner.rules(network, self._record(number).programme, range(1, number))
        return _named(network, rules.broken(self._seats(network, number)))

    def publish(self, number: int, *, stamp: str | None = None, fewest: int = 2) -> int:
        """Show a draft to its people, with all slots of its event. Returns how many got another seat, or a first.

        Args:
            number: The draft.
            stamp: The draft's `stamp` when you looked at it. If another has its number by now, that is an error.
            fewest: Refuse it if fewer people take part by now.
        """
        with self._planner.alone():
            return self._planner.publish([each for each in self._together(number, stamp) if not each.published], fewest)

    def discard(self, number: int, *, stamp: str | None = None) -> None:
        """Forget draft `number`, with all slots of its event. `stamp` is checked as by `publish`."""
        with self._planner.alone():
            if (drafts := self._together(number, stamp))[0].published:
                raise InputError(
                    f"Round {number} is published, and people may have met. Only a draft can be discarded."
                )
            self._log.discard(each.number for each in drafts)

    def update(self, number: int, people: Iterable[Reference] | None = None) -> int:
        """Seat latecomers in a published round, and find company for those whose companions have left.

        At an event, it does so in every slot that has not begun. Returns how many seats changed.

        Args:
            number: The round.
            people: The latecomers to seat. By default all.
        """
        network, named = self._data.network(), [people] if isinstance(people, str | int) else people
        rows = None if named is None else [find_taking_part(network, person) for person in named]
        with self._planner.alone():
            if not (records := self._together(number, None))[0].published:
                raise InputError(f"Round {number} is a draft. Publishing it seats latecomers too.")
            return sum(
                self._planner.update(each, lambda late: late if rows is None else late[np.isin(late, rows)])
                for each in records
                if each.slot is None or each.slot > time.time()
            )

    def reprints(self, number: int) -> list[Reprint]:
        """Return which cards of round `number` have changed since it was drafted, the latest change first."""
        changes, found = self._log.changes(number=self._record(number).number), []
        for version in sorted({change.version for change in changes.values()}, reverse=True):
            cards = [(group, change.time) for (_, group, _), change in changes.items() if change.version == version]
            groups = sorted({group for group, _ in cards})
            found.append(Reprint(version, datetime.fromtimestamp(cards[0][1], UTC), groups, len(cards)))
        return found

    def of(self, person: Reference) -> list[Introduction]:
        """Return the published introductions of `person`, latest first. Somebody who is not taking part has none."""
        network = self._data.network()
        key = key_at(network, me := find(network, person))
        reading = Reading(
            network,
            {record.number: record for record in self._log.records()},
            self._log.answers(person=key),
            self._log.changes(person=key),
            Contacts(self._data, network, key),
        )
        found = reading.introductions(by_row(network, self._log.seats_beside(key)), me)
        return [introduction for _, introduction in found][::-1]

    def introductions(
        self, number: int, readership: Readership = "own", *, groups: range | None = None
    ) -> Iterator[tuple[Person, Introduction]]:
        """Yield everybody's introduction in round `number`, or those of some `groups`.

        With the `readership` "own", each is for its owner's eyes alone. With "group", their companions may read it.
        """
        return self._read(number, readership, groups)

    def cards(
        self, number: int, *, groups: range | None = None, changed: int | None = None
    ) -> Iterator[tuple[Person, Introduction]]:
        """Yield the introductions of round `number` as they may lie on a table.

        Args:
            number: The round.
            groups: Only these groups.
            changed: Only the groups that changed at this version of `reprints`, or later.
        """
        wanted: Iterable[int] | None = groups
        if changed is not None:
            wanted = [group for each in self.reprints(number) if each.version >= changed for group in each.groups]
        return (card for card in self._read(number, "public", wanted) if card[1].companions)

    def calendar(self, person: Reference, round: int, group: int, start: datetime | None = None) -> bytes:
        """Return an iCalendar file for the introduction of `person` in this `round` and `group`.

        `start` is the time that they chose, by default the first proposed. For an event, it holds their whole agenda.
        """
        network, mine = self._data.network(), [each for each in self.of(person) if each.companions]
        key = key_at(network, find(network, person))
        if not (asked := [each for each in mine if (each.round, each.group) == (round, group)]):
            raise UnknownPersonError(ABSENT)
        records = {record.number: record for record in self._together(round, None)}
        if asked[0].at_tables:
            asked, start = [each for each in mine if each.round in records], None
        if not (start or asked[0].times):
            raise InputError("This introduction has no time to put in a calendar.")
        return calendar_file(each.appointment(records[each.round], key, start or each.times[0]) for each in asked)

    def met(self, person: Reference, candidate: Reference, round: int, met: bool, useful: bool | None = None) -> None:
        """Record whether somebody met a companion.

        Args:
            person: Who answers.
            candidate: The companion's id.
            round: The round in which they were introduced.
            met: True counts as the verdict `knows`, unless they were dismissed. False puts the earlier verdict back.
            useful: Whether it was. The ranker learns from that.
        """
        network, feedback = self._data.network(), self._data.feedback
        row, at = find(network, person), row_of(network.people, str(candidate))
        beside = companions(by_row(network, self._log.seats_beside(me := key_at(network, row))))
        if at is None or (round, row, at) not in beside["round", "person", "candidate"].rows():
            raise UnknownPersonError(ABSENT)
        other = key_at(network, at)
        earlier = self._log.answers(person=me).get((round, me, other), Answer(met=False))
        verdict = feedback.record(me, other, None, None).verdict
        before = earlier.verdict_before if earlier.met and verdict == "knows" else verdict
        self._log.answer(me, other, round, Answer(met, useful if met else None, before))
        if met and verdict != "not-interested":
            feedback.record(me, other, "knows", None)
        elif earlier.met and verdict == "knows" and not self._log.have_met(me, other):
            feedback.record(me, other, before or "clear", None)

    def _check_previews(self, programme: Programme, count: int, people: int) -> None:
        drafts = sum(not each.published and each.programme.id == programme.id for each in self._log.records())
        if drafts + count > (most := max((people - 1) // 2, 1)):
            raise InputError(
                f"With {people} people, you can preview {counted(most, 'round')} at a time. More would show who does "
                "not want to meet whom. Publish or discard a draft, or ask for fewer rounds."
            )

    def _record(self, number: int) -> RoundRecord:
        self._store.manifest_with_data()
        return self._log.record(number)

    def _together(self, number: int, stamp: str | None) -> list[RoundRecord]:
        if stamp not in (None, self._record(number).stamp):
            raise InputError(f"Round {number} is no longer the draft that you saw. Open it again, and look at it.")
        return self._log.together(number)

    def _seats(self, network: Network, number: int, groups: Iterable[int] | None = None) -> pl.DataFrame:
        seats = by_row(network, self._log.seats([self._record(number).number]))
        return seats if groups is None else seats.filter(pl.col("group").is_in(list(groups)))

    def _read(
        self, number: int, readership: Readership, groups: Iterable[int] | None
    ) -> Iterator[tuple[Person, Introduction]]:
        network, record = self._data.network(), self._record(number)
        answers = self._log.answers(number=number) if readership == "own" else {}
        changes = {} if readership == "public" else self._log.changes(number=number)
        reading = Reading(network, {number: record}, answers, changes, Contacts(self._data, network), readership)
        return reading.introductions(self._seats(network, number, groups))


def _named(network: Network, broken: pl.DataFrame) -> pl.DataFrame:
    first, second = (network.people.select(pl.col("id", "name").gather(broken[end])) for end in ("person", "candidate"))
    return broken.select(
        "round", "rule", person=first["id"], name=first["name"], candidate=second["id"], candidate_name=second["name"]
    )
