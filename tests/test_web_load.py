"""The server past its capacity, and beside members who keep changing their data."""

import asyncio
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from web import import_staff, serving

from whomto import Workspace
from whomto.engine.graph.network import Network
from whomto.members.member import Member
from whomto.web import shedding
from whomto.web.batches import Batches


@pytest.fixture
def site(tmp_path):
    with serving(import_staff(tmp_path)) as site:
        yield site


def test_a_full_server_refuses_at_once_but_lets_people_leave(site, monkeypatch):
    ada, ben, cho = site.api("ada"), site.member("ben"), site.api("cho")
    monkeypatch.setattr(shedding, "MOST_AT_ONCE", 2)
    monkeypatch.setattr(shedding, "MOST_WHEN_OVERLOADED", 2)
    started, release = threading.Semaphore(0), threading.Event()
    monkeypatch.setattr(Member, "known", lambda me: (started.release(), release.wait(60), [])[-1])
    with ThreadPoolExecutor() as pool:
        waiting = [pool.submit(ada.get, "/api/known") for _ in range(2)]
        try:
            assert all(started.acquire(timeout=60) for _ in waiting)
            page, call = ben.get("/"), cho.get("/api/recommend")
            assert [(each.status_code, each.headers["retry-after"]) for each in (page, call)] == [(503, "3")] * 2
            assert call.json()["detail"] in page.text and "content-security-policy" in page.headers
            assert cho.put("/api/me/words", json={"title": "Cook"}).status_code == 200
            assert cho.put("/api/me/status", json={"status": "out"}).json()["status"] == "out"
            assert ben.post("/me/status", data={"status": "paused"}, follow_redirects=False).status_code == 303
            assert ben.get("/healthz").status_code == 200
        finally:
            release.set()
        assert [each.result().status_code for each in waiting] == [200, 200]
    assert ada.get("/api/recommend").status_code == 200


def test_lists_do_not_wait_for_a_thread_that_slow_pages_hold(site, monkeypatch):
    ada, ben, threads = site.api("ada"), site.member("ben"), 40  # As many as FastAPI has for its routes.
    started, release = threading.Semaphore(0), threading.Event()
    monkeypatch.setattr(Member, "known", lambda me: (started.release(), release.wait(60), [])[-1])
    with ThreadPoolExecutor(threads) as pool:
        waiting = [pool.submit(ada.get, "/api/known") for _ in range(threads)]
        try:
            assert all(started.acquire(timeout=60) for _ in waiting)
            assert 'class="card person"' in ben.get("/", params={"goal": "connect"}, timeout=20).text
        finally:
            release.set()


def test_a_batch_lingers_for_more_only_after_a_batch_of_several():
    done = []
    batches = Batches(lambda kind, items: done.append(items) or [-item for item in items], linger=1)

    async def later(item):
        await asyncio.sleep(0.05)
        return await batches("kind", item)

    async def ask(one, other):
        return await asyncio.gather(batches("kind", one), later(other))

    async def all_in_turn():
        return [*await ask(1, 2), *await asyncio.gather(batches("kind", 3), batches("kind", 4)), *await ask(5, 6)]

    assert asyncio.run(all_in_turn()) == [-1, -2, -3, -4, -5, -6]
    assert done == [[1], [2], [3, 4], [5, 6]]


def test_a_rush_may_queue_but_a_lasting_overload_keeps_the_queue_short(monkeypatch):
    statuses = []

    async def send(message):
        statuses.append(message.get("status"))

    async def app(scope, receive, send):
        await asyncio.sleep(0)
        await send({"status": 200})

    async def served(count, at):
        monkeypatch.setattr(shedding, "time", SimpleNamespace(monotonic=lambda: at))
        statuses.clear()
        await asyncio.gather(*(shed({"type": "http", "method": "GET", "path": "/"}, None, send) for _ in range(count)))
        return statuses.count(200)

    shed, rushes = shedding.Shedding(app), [(400, 0), (600, 0), (400, 0.5), (400, 1.2), (400, 3)]
    assert [asyncio.run(served(*rush)) for rush in rushes] == [400, 500, 150, 150, 400]


def test_a_429_is_held_back_and_holds_no_place_meanwhile(monkeypatch):
    monkeypatch.setattr(shedding, "MOST_AT_ONCE", 1)
    monkeypatch.setattr(shedding, "SLOW_DOWN_SECONDS", 0.05)
    statuses = []

    async def send(message):
        statuses.append(message.get("status"))

    async def app(scope, receive, send):
        await send({"status": scope["answer"]})

    async def ask():
        shed, scope = shedding.Shedding(app), {"type": "http", "method": "POST", "path": "/me/status"}
        await asyncio.gather(*(shed(scope | {"answer": status}, None, send) for status in (429, 303)))

    asyncio.run(ask())
    assert statuses == [303, 429]


def test_slow_senders_and_failed_requests_hold_no_place(site, monkeypatch):
    ada, token = site.api("ada"), site.workspace.access.new_token("ben")
    monkeypatch.setattr(shedding, "MOST_AT_ONCE", 1)
    with socket.create_connection(("127.0.0.1", ada.base_url.port), timeout=60) as slow:
        head = f"POST /api/feedback/cho HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n"
        slow.sendall(f"{head}Content-Length: 9\r\nExpect: 100-continue\r\n\r\n".encode())
        assert b"100 Continue" in slow.recv(100)  # The server now waits for the body.
        assert [ada.get(path).status_code for path in ("/api/people/nobody", "/api/me", "/api/me")] == [404, 200, 200]


def test_coming_back_is_limited_but_leaving_never_is(site):
    ben, page = site.api("ben"), site.member("ben")

    def set_status(status):
        return ben.put("/api/me/status", json={"status": status})

    assert {set_status(status).status_code for status in ("paused", "in") * 5} == {200}
    assert set_status("paused").status_code == 200
    refused = set_status("in")
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "60")
    assert page.post("/me/status", data={"status": "in"}).status_code == 429
    assert ben.get("/api/me").json()["status"] == "paused"
    assert set_status("out").json()["status"] == "out" and set_status("paused").status_code == 429
    assert site.api("cho").put("/api/me/status", json={"status": "in"}).status_code == 200


def test_edits_are_limited_but_hiding_and_leaving_never_are(site):
    ben, page = site.api("ben"), site.member("ben")
    fact = {"relation": "topic", "entity": "kayaks"}
    assert ben.post("/api/me/facts", json=fact).status_code == 200
    assert 429 not in {ben.put("/api/me/words", json={}).status_code for _ in range(29)}
    assert ben.post("/api/me/facts", json=fact | {"entity": "canoes"}).status_code == 429
    assert page.post("/me/facts", data=fact | {"do": "add", "entity": "canoes"}).status_code == 429
    assert page.post("/me/words", data={"about": "Canoes"}).status_code == 429
    assert ben.post("/api/me/facts/hide", json=fact).json() == []
    assert ben.put("/api/me/status", json={"status": "out"}).json()["status"] == "out"


@pytest.fixture
def slow_views(monkeypatch):
    """Once armed, the first view that is derived blocks until it is released."""
    armed, started, release, derived = threading.Event(), threading.Event(), threading.Event(), Network._derived

    def slowly(network, name, derive):
        if armed.is_set() and not started.is_set():
            started.set()
            assert release.wait(60)
        return derived(network, name, derive)

    monkeypatch.setattr(Network, "_derived", slowly)
    yield armed, started, release
    release.set()


def listed(client):
    return {card["person"]["id"] for card in client.get("/api/recommend").json()["suggestions"]}


def test_others_do_not_wait_for_an_opt_out_which_holds_once_it_is_answered(site, slow_views, monkeypatch):
    (armed, started, release), ben, cho = slow_views, site.api("ben"), site.api("cho")
    assert "cho" in (before := listed(ben))
    armed.set()
    with ThreadPoolExecutor() as pool:
        leaving = pool.submit(cho.put, "/api/me/status", json={"status": "out"})
        assert started.wait(60) and listed(ben) == before and not leaving.done()
        release.set()
        assert leaving.result().json()["status"] == "out"
    monkeypatch.setattr(Network, "_derived", None)  # Every view is there already.
    assert listed(ben) == before - {"cho"}


def test_an_opt_out_from_another_process_holds_during_a_members_change(site, slow_views):
    (armed, started, release), ben, cho = slow_views, site.api("ben"), site.api("cho")
    assert {"ada", "cho"} <= listed(ben)
    armed.set()
    with ThreadPoolExecutor() as pool:
        leaving = pool.submit(cho.put, "/api/me/status", json={"status": "paused"})
        assert started.wait(60)
        Workspace(site.workspace.path).member("ada").set_status("out")
        assert "ada" not in listed(ben)
        release.set()
        assert leaving.result().status_code == 200
    assert not {"ada", "cho"} & listed(ben)
