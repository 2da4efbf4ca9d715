"""A real `whomto serve` that is asked for list pages, while members answer, change their data, and a build comes in."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager
from itertools import count, cycle, islice, takewhile
from typing import NamedTuple
from urllib.parse import urlencode

import numpy as np
import uvloop

from benchmarks.inputs import next_day, written
from benchmarks.measure import Bench, check, duration, seconds, table
from benchmarks.product import serving, whomto
from whomto import Workspace, demo
from whomto.web.guard import csrf_token

TARGET, WRITES = 1000, 30
"""Requests a second."""
_STEADY, _PATIENCE, _MOST_MEMBERS, _MOST_CONNECTIONS, _EAGER_READERS = 8, 30, 50_000, 900, 64
_LONGEST_BUILD, _BESIDE_A_CHANGE = 900, 100
_Form = dict[str, str]


class _Answer(NamedTuple):
    phase: str
    kind: str
    status: int
    """0 where none came in time."""
    seconds: float
    """From when the request was due, so that a slow server cannot hide behind a waiting client."""


class _Client:
    """Just enough HTTP to leave the cores to the server: a pool of connections, and answers of a known length."""

    def __init__(self, port: int) -> None:
        self._port, self._idle, self._slots = port, [], asyncio.Semaphore(_MOST_CONNECTIONS)

    async def ask(self, session: str, path: str, form: _Form | None = None) -> tuple[int, bytes]:
        body = urlencode(form | {"csrf": csrf_token(session)}) if form else ""
        request = (
            f"{'POST' if form else 'GET'} {path} HTTP/1.1\r\nHost: localhost\r\nCookie: whomto-80={session}\r\n"
            f"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {len(body)}\r\n\r\n{body}"
        )
        try:
            async with asyncio.timeout(_PATIENCE), self._slots:
                reader, writer = await self._connection()
                writer.write(request.encode())
                head = await reader.readuntil(b"\r\n\r\n")
                answer = await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
        except (OSError, asyncio.IncompleteReadError):
            return 0, b""
        check(head[9:12] != b"503" or b"\r\nretry-after: " in head, f"a 503 has Retry-After: {answer[-500:]!r}")
        self._idle.append((reader, writer))
        return int(head[9:12]), answer

    async def _connection(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        while self._idle:
            if not (connection := self._idle.pop())[0].at_eof():
                return connection
        return await asyncio.open_connection("127.0.0.1", self._port)


class _Load:
    def __init__(self, port: int, sessions: dict[str, str], changers: dict[str, str]) -> None:
        """`changers` are six people who only change their own data, each with the name of one of their groups."""
        self.client, self.sessions, self._changers = _Client(port), sessions, changers
        self.answers: list[_Answer] = []
        self.lasted: dict[str, float] = {}
        self.saved: dict[tuple[str, str], tuple[str, str]] = {}
        """The verdict and comment on each pair that the server has confirmed."""
        self.changes: dict[str, list[float]] = {}
        """For each change, how long its request took, and the member's own next list."""
        self.toggles: Counter[int] = Counter()
        """How often the member who pauses and returns in a loop got each status."""
        people = [person for person in sessions if person not in changers]
        self._readers, self._goals = cycle(people), cycle(("discover", "connect"))
        self._pairs = ((people[n % len(people)], people[(n + 1 + n // len(people)) % len(people)]) for n in count())

    async def find_capacity(self) -> float:
        async with self._phase(f"{_EAGER_READERS} readers who never wait", 0):
            await asyncio.gather(*(self._read_until(time.perf_counter() + _STEADY) for _ in range(_EAGER_READERS)))
        return sum(answer.kind == "list page" for answer in self.answers) / _STEADY

    async def at_target(self, import_: Callable[[], object], wait_for_build: Callable[[], None]) -> None:
        async with self._phase(f"{TARGET:,} a second", TARGET):
            await asyncio.sleep(_STEADY)
        async with self._phase("the same, during `whomto import`", TARGET):
            await asyncio.to_thread(import_)
        async with self._phase("the same, during the server's build", TARGET):
            await asyncio.to_thread(wait_for_build)
        async with self._phase("the same, as the new build comes in", TARGET):
            await asyncio.sleep(_STEADY)

    async def around(self, capacity: float) -> None:
        async with self._phase("twice the first rate", 2 * capacity):
            await asyncio.sleep(_STEADY)
        async with self._phase("half the first rate, just after that", capacity / 2):
            await asyncio.sleep(_STEADY)
        async with self._phase("the same, while a member pauses and returns in a loop", capacity / 2):
            end, session = time.perf_counter() + _STEADY, self.sessions[list(self._changers)[-1]]
            for status in takewhile(lambda _: time.perf_counter() < end, cycle(("paused", "in"))):
                self.toggles[(await self.client.ask(session, "/me/status", {"status": status}))[0]] += 1

    async def beside_changes(self, opt_out: Callable[[str], object]) -> None:
        """Make one change after another, while others ask for their lists. `opt_out` runs another process."""
        people = list(self._changers)
        async with self._phase("none", _BESIDE_A_CHANGE, writes=0):
            await asyncio.sleep(_STEADY / 2)
        self.changes["none"] = []
        changes = {
            "an opt-out": ("/me/status", {"status": "out"}),
            "a hidden group": ("/me/facts", {"do": "hide", "relation": "group", "entity": self._changers[people[1]]}),
            "an added fact": ("/me/facts", {"do": "add", "relation": "education", "entity": "Open University"}),
            "a new job title": ("/me/words", {"title": "Beekeeper"}),
        }
        for person, (name, (path, form)) in zip(people, changes.items(), strict=False):
            async with self._phase(name, _BESIDE_A_CHANGE, writes=0):
                times, session = [time.perf_counter()], self.sessions[person]
                for status, request in ((303, (path, form)), (200, ("/",))):
                    check((await self.client.ask(session, *request))[0] == status, f"{name} succeeds")
                    times.append(time.perf_counter())
                await asyncio.sleep(_STEADY / 2)  # The server may still be deriving views.
            self.changes[name] = list(np.diff(times))
        async with self._phase(name := "an opt-out from the command line", _BESIDE_A_CHANGE, writes=0):
            self.changes[name] = [await asyncio.to_thread(seconds, opt_out, people[-2])]
            await asyncio.sleep(_STEADY / 2)

    @asynccontextmanager
    async def _phase(self, name: str, rate: float, writes: float = WRITES) -> AsyncIterator[None]:
        """Send `rate` list requests a second, and the `writes`, during the block. Then wait for all the answers."""
        self.phase, start = name, time.perf_counter()
        async with asyncio.TaskGroup() as tasks:
            rates = {self._list: rate, self._write: writes}
            senders = [tasks.create_task(_at_rate(each, tasks, request)) for request, each in rates.items() if each]
            yield
            for sender in senders:
                sender.cancel()
        self.lasted[name] = time.perf_counter() - start

    def times(self, phase: str, kind: str, status: int = 200) -> list[float]:
        return [answer.seconds for answer in self.answers if answer[:3] == (phase, kind, status)]

    async def _read_until(self, end: float) -> None:
        while (now := time.perf_counter()) < end:
            await self._list(now)

    async def _list(self, due: float) -> None:
        person = next(self._readers)
        status, body = await self.client.ask(self.sessions[person], f"/?goal={next(self._goals)}")
        self.answers.append(_Answer(self.phase, "list page", status, time.perf_counter() - due))
        check(status != 200 or b'class="card person"' in body, f"{person} gets a list")

    async def _write(self, due: float) -> None:
        (person, candidate), verdict, comment = next(self._pairs), random.choice(["knows", "interested"]), f"At {due}"
        form = {"candidate": candidate, "verdict": verdict, "comment": comment, "in_place": "true"}
        status, _ = await self.client.ask(self.sessions[person], "/answer", form)
        self.answers.append(_Answer(self.phase, "verdict", status, time.perf_counter() - due))
        if status == 200:
            self.saved[person, candidate] = verdict, comment


async def _at_rate(rate: float, tasks: asyncio.TaskGroup, request: Callable) -> None:
    """Start requests on the clock, whether or not the earlier ones have been answered."""
    for due in count(time.perf_counter(), 1 / rate):
        await asyncio.sleep(due - time.perf_counter())
        tasks.create_task(request(due))


def run(bench: Bench) -> None:
    folder, today = bench.scratch / "served", demo.company(bench.people)
    whomto(folder, "import", written(today, bench.scratch / "served-today"))
    whomto(folder, "build", "--threads", bench.threads)
    tables, hires, leavers = next_day(today)
    tomorrow = written({name: tables[name] for name in ("people", "follows")}, bench.scratch / "served-tomorrow")
    workspace = Workspace(folder)
    members = workspace.access._invited().sample(fraction=1, shuffle=True, seed=0)
    members = members.filter(~members["person"].is_in(leavers.to_list())).head(_MOST_MEMBERS)
    sessions = dict(zip(members["person"], workspace.access._issue("session", list(members["key"]), 1), strict=True))

    groups = ((person, workspace.member(person).filters().groups) for person in reversed(sessions))
    changers = dict(islice(((person, names[0]) for person, names in groups if names), 6))

    def wait_for_build() -> None:
        end = time.perf_counter() + _LONGEST_BUILD
        while not workspace.is_built():  # The server starts the build itself.
            check(time.perf_counter() < end, "the server builds on the new import")
            time.sleep(0.2)

    async def drive(port: int) -> tuple[_Load, float, int]:
        load, start = _Load(port, sessions, changers), sum(server.cpu_times()[:2])
        capacity = await load.find_capacity()
        spent = (sum(server.cpu_times()[:2]) - start) / (capacity * _STEADY)
        await load.at_target(lambda: whomto(folder, "import", tomorrow, "--threads", bench.threads), wait_for_build)
        await load.beside_changes(lambda person: whomto(folder, "member", person, "--status", "out"))
        await load.around(capacity)
        new_hire = f"/person?{urlencode({'id': hires[0]})}"
        return load, spent, (await load.client.ask(sessions[members["person"][0]], new_hire))[0]

    with serving(folder, bench.threads) as (port, server):
        load, spent, new_hire = uvloop.run(drive(port))
        memory = server.memory_info().rss
    stored = {row[:2]: row[2:4] for row in workspace._data.feedback.rows().iter_rows()}
    keys = dict(members["person", "key"].iter_rows())
    lost = sum(stored.get((keys[one], keys[other])) != saved for (one, other), saved in load.saved.items())
    statuses = Counter(answer.status for answer in load.answers)
    note = (
        f"{len(sessions):,} members take turns, half of them to discover. Times are of the requests that were served. "
        f"Writes lost: {lost} of {len(load.saved):,}. At the first rate, the server took {duration(spent)} of CPU time "
        f"for each page, writes included. It ended with {memory / 1e6:,.0f} MB. Every 503 had Retry-After. "
        f"The loop sent {load.toggles.total():,} changes, and {load.toggles[429]:,} were refused with 429."
    )
    header = ["load", "pages a second", "median", "99th percentile", "refused with 503", "99% of refusals"]
    title = f"List pages and {WRITES} writes a second over HTTP, {bench.people:,} people"
    table(title, [*header, "99% of writes", "writes refused"], _load_rows(load), note)
    header = ["change", "its request", "their own next list", "others' median", "others' 99%", "others' slowest"]
    table(f"One member's change, while others ask for {_BESIDE_A_CHANGE} lists a second", header, _change_rows(load))
    check(set(statuses) <= {200, 503}, f"no request fails (statuses, with 0 for no answer: {dict(statuses)})")
    check(not lost, "no write is lost")
    check(new_hire == 200, "the new build is live")


def _load_rows(load: _Load) -> Iterator[list[str]]:
    for phase, lasted in load.lasted.items():
        if phase not in load.changes:
            served, refused = load.times(phase, "list page"), load.times(phase, "list page", 503)
            share = f"{len(refused) / (len(served) + len(refused)):.1%}" if refused else "none"
            pages = [
                f"{len(served) / lasted:,.0f}",
                _within(served, 50),
                _within(served, 99),
                share,
                _within(refused, 99),
            ]
            writes = [_within(load.times(phase, "verdict"), 99), f"{len(load.times(phase, 'verdict', 503))}"]
            yield [phase, *pages, *writes]


def _change_rows(load: _Load) -> Iterator[list[str]]:
    for name, own in load.changes.items():
        others = load.times(name, "list page")
        yield [name, *[*map(duration, own), "", ""][:2], *(_within(others, share) for share in (50, 99, 100))]


def _within(times: list[float], percentile: int) -> str:
    return duration(np.percentile(times, percentile)) if times else ""
