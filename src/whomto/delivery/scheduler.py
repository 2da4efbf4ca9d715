"""`Workspace.scheduler`: do what is due. It goes only by what is stored, so any process may run it at any time."""

import logging
import threading
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Literal, Protocol

from whomto.delivery.channels import DeliveryError
from whomto.delivery.mailing import Mail
from whomto.delivery.match_messages import news
from whomto.delivery.round_messages import RoundMessages
from whomto.delivery.sending import Batch, Mailed
from whomto.delivery.tasks import Task, TaskKind, TaskLog
from whomto.errors import InputError, WhomtoError, WorkspaceError
from whomto.introductions.planner import Planner
from whomto.introductions.programme import Programme
from whomto.introductions.programme_log import ProgrammeLog
from whomto.introductions.roster import roster
from whomto.introductions.round_log import WEEK, RoundLog, RoundRecord
from whomto.introductions.rounds import Rounds
from whomto.lists.live import LiveData
from whomto.notes import counted
from whomto.progress import Progress
from whomto.store.locks import alone

_HOUR, _DAY = 3600, 86_400
_PAUSE, _PAUSE_AFTER_FAILURE = 30, 1800  # Seconds.


class LiveSource(Protocol):
    """A system that whomto reads by itself, daily and before each round."""

    name: str

    def last_synced(self) -> float | None:
        """Return when a sync last worked, in seconds since 1970. None means never, and it is then left alone."""

    def sync(self) -> object:
        """Bring the workspace up to date, or raise a WhomtoError."""


class Scheduler:
    def __init__(self, data: LiveData, mail: Mail, sources: Sequence[LiveSource], progress: Progress) -> None:
        self._data, self._mail, self._sources, path = data, mail, sources, data.store.database
        self._rounds, self._planner = Rounds(data, progress), Planner(data, progress)
        self._log, self._programmes, self._tasks = RoundLog(path), ProgrammeLog(path), TaskLog(path)
        self._ran: list[Task] = []
        self._patient, self._began, self._outage = False, 0.0, ""

    def run(self, *, patient: bool = False) -> list[Task]:
        """Do all that is due, and return the tasks that did something or failed.

        If another process is at it already, this one does nothing. A `patient` run leaves a task that has failed
        alone for half an hour.
        """
        self._data.store.manifest_with_data()
        with ExitStack() as held:
            try:
                held.enter_context(alone(self._data.store.path, "schedule", or_else="Busy"))
            except WorkspaceError as error:
                if error.__cause__:  # The workspace cannot be written.
                    raise
                return []
            self._ran, self._patient, self._began, self._outage = [], patient, time.time(), ""
            self._data.builder.build_if_damaged()  # A server would otherwise never look at its build again.
            self._sync(unless_after=self._began - _DAY)
            for programme in self._programmes.all():
                if programme.on:
                    self._update(programme)  # First, so that whoever gets a new host is told why.
                    self._make(programme)
            for task in self._tasks.all():
                if task.state != "done" and task.inputs == "asked":
                    self._send_asked(task)
            for records in self._occasions():
                self._attend(records)
            self._send_news()
            return self._ran

    def ask(self, kind: Literal["invitations", "round"], number: int | None = None) -> None:
        """Have the next run send the invitations, or the round with this `number`, whichever `kind` says."""
        self._data.store.manifest_with_data()
        if kind == "round" and not self._log.record(number or 0).published:
            raise InputError(f"Round {number} is a draft. Publish it first.")
        self._tasks.save(Task(kind, str(number or ""), "asked", "asked"))

    def tasks(self) -> list[Task]:
        """Return the last run of each task, the latest first."""
        return self._tasks.all()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Run patiently every half minute, on another thread, until the block ends."""
        stop = threading.Event()

        def loop() -> None:
            while not stop.is_set():
                try:
                    manifest = self._data.store.manifest()
                    for task in self.run(patient=True) if manifest and manifest.tables else ():
                        if task.problem:
                            logging.getLogger("whomto").warning("%s %s: %s", task.kind, task.subject, task.problem)
                except Exception:
                    logging.getLogger("whomto").exception("What is due could not be done.")
                    stop.wait(10 * _PAUSE)
                stop.wait(_PAUSE)

        threading.Thread(target=loop, name="scheduler", daemon=True).start()
        try:
            yield
        finally:
            stop.set()

    def _once(self, kind: TaskKind, subject: object, inputs: object, work: Callable[[], int | Mailed]) -> None:
        """Run a task, unless it is done for these inputs. Its failure stops no other task."""
        task, earlier = Task(kind, str(subject), "done", str(inputs)), self._tasks.get(kind, subject)
        if earlier and earlier.inputs == task.inputs:
            is_resting = (
                self._patient and earlier.state == "failed" and time.time() < earlier.time + _PAUSE_AFTER_FAILURE
            )
            if earlier.state == "done" or is_resting:
                return
        try:
            result = work()
            task = _after_sending(task, result) if isinstance(result, Mailed) else replace(task, count=result)
        except WhomtoError as error:
            task = replace(task, state="failed", problem=str(error))
        self._tasks.save(task)
        if task.count or task.problem:
            self._ran.append(task)

    def _sync(self, unless_after: float) -> None:
        for source in self._sources:
            if (last := source.last_synced()) is not None and last < unless_after:
                self._once("sync", source.name, last, partial(_synced, source))

    def _make(self, programme: Programme) -> None:
        def work() -> int:
            self._sync(unless_after=self._began)  # So that whoever has just joined a channel is in the round.
            while self._data.snapshot().manifest != self._data.store.manifest():
                time.sleep(0.2)  # A server goes on with the earlier data until its child process has built the new.
            return self._planner.make_due(programme)

        if (due := self._log.next_due(programme)) is not None and due <= time.time():
            # A round that found nobody to seat is tried again once the people in the programme change.
            self._once("make", programme.id, f"{due} {self._people_in(programme)}", work)

    def _occasions(self) -> list[list[RoundRecord]]:
        """Return each published round of the programmes that are on, with an event's slots as one."""
        records = [each for each in self._log.records() if each.published and each.programme.on]
        together = groupby(records, lambda each: each.number if each.slot is None else each.stamp)
        return [found for _, group in together if (found := list(group))[-1].ends + 2 * WEEK > time.time()]

    def _attend(self, records: list[RoundRecord]) -> None:
        now, number = time.time(), records[0].number
        messages, (remind_at, ask_at) = RoundMessages(self._data, self._rounds, [records]), _later_messages(records)
        if now < records[-1].ends:
            self._once(
                "round", number, sum(each.version for each in records), lambda: self._send(messages.introductions)
            )
        if remind_at is not None and remind_at <= now < (records[0].slot or ask_at):
            self._once("reminder", number, "", lambda: self._send(messages.reminders))
        if ask_at <= now < ask_at + 2 * WEEK:
            self._once("follow-up", number, "", lambda: self._send(messages.follow_ups))

    def _update(self, programme: Programme) -> None:
        """Rematch those whose companions have left, unless a round is nearly over."""

        def work(number: int) -> int:
            with self._planner.alone():
                return self._planner.update(self._log.record(number), None)

        people = self._people_in(programme)
        for each in self._log.records():
            if (
                each.published
                and each.programme.id == programme.id
                and time.time() < (each.slot or each.ends - 2 * _DAY)
            ):
                self._once("update", each.number, people, partial(work, each.number))

    def _send_asked(self, task: Task) -> None:
        def work() -> Mailed:
            if task.kind == "invitations":
                return self._mail.invitations(send=True)
            return self._mail.round(number=int(task.subject), send=True)

        self._once(task.kind, task.subject, "asked", lambda: self._while_up(work))

    def _send_news(self) -> None:
        if self._data.store.settings().url and not self._mail.problem() and (batch := news(self._data)).due.height:
            self._once("news", "", zlib.crc32(batch.due.write_csv().encode()), lambda: self._send(lambda: batch))

    def _send(self, batch: Callable[[], Batch]) -> Mailed:
        return self._while_up(lambda: self._mail.deliver(batch(), None, True, None))

    def _while_up(self, send: Callable[[], Mailed]) -> Mailed:
        """Once a channel has stopped, as when its quota is spent, this run sends nothing more."""
        if problem := self._outage or self._mail.problem():
            raise DeliveryError(problem)
        try:
            return send()
        except DeliveryError as error:
            self._outage = str(error)
            raise

    def _people_in(self, programme: Programme) -> int:
        """Return a checksum of who is in the programme."""
        network = self._data.network()
        try:
            inside, hosts = roster(network, programme, self._programmes.choices(programme))
        except WhomtoError:
            return 0
        keys = network.people.select("key", hosts=hosts).filter(inside)
        return zlib.crc32(f"{programme} {keys.write_csv()}".encode())


def _synced(source: LiveSource) -> int:
    source.sync()
    return 1


def _later_messages(records: list[RoundRecord]) -> tuple[int | None, int]:
    """Return when to remind people of a round, if at all, and when to ask whether they met."""
    first = records[0]
    if first.slot is not None:
        return first.slot - _DAY if first.time < first.slot - 3 * _DAY else None, records[-1].ends + 12 * _HOUR
    weeks = 2 if first.programme.lasts_weeks else first.programme.every_weeks or 2
    remind_at = None if first.programme.at_tables else first.time + (2 * _DAY if weeks == 1 else WEEK)
    return remind_at, first.time + weeks * WEEK - 3 * _DAY + 6 * _HOUR  # For a round on Monday, on Friday afternoon.


def _after_sending(task: Task, mailed: Mailed) -> Task:
    """A message that was put off is tried again. One that was refused for good is not."""
    if not mailed.refused:
        return replace(task, count=mailed.mails)
    codes = ", ".join(sorted({each.answer.split()[0] for each in mailed.refused}))  # The rest may hold an address.
    problem = f"{counted(len(mailed.refused), 'message was', 'messages were')} refused ({codes})."
    state: Literal["failed", "done"] = "failed" if any(each.temporary for each in mailed.refused) else "done"
    return replace(task, state=state, count=mailed.mails, problem=problem)
