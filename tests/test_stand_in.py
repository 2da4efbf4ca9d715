"""A server with a large network answers a member's change at once, and derives the views in the background."""

import shutil
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from web import serving

from whomto import Workspace, demo
from whomto.engine.candidates.query import Query
from whomto.errors import UnknownPersonError
from whomto.lists import live, visible


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("built"))
    workspace.import_(**demo.conference(60))
    workspace.build()
    return workspace.path


@pytest.fixture
def folder(built, tmp_path, monkeypatch):
    monkeypatch.setattr(visible, "LARGE", 0)
    monkeypatch.setattr(visible, "PUT_OFF_SECONDS", 0)
    return shutil.copytree(built, tmp_path / "copy")


@pytest.fixture
def release(monkeypatch):
    """Until this event is set, threads in the background derive nothing."""
    event, derive_views = threading.Event(), visible.derive_views

    def later(network, names):
        name = threading.current_thread().name
        assert not (name.startswith("whomto-views") or "_prepare" in name) or event.wait(60)
        derive_views(network, names)

    for module in (visible, live):
        monkeypatch.setattr(module, "derive_views", later)
    yield event
    event.set()


def pages(workspace, but=None):
    """Everybody's cards, as the server makes them."""
    members = [workspace.member(id) for id in workspace.people()["id"] if id != but]
    found = workspace.list_pages(Query(goal="connect"), members)
    return {member.id: getattr(page, "cards", None) for member, page in zip(members, found, strict=True)}


def most_listed(workspace):
    return Counter(card.person for cards in pages(workspace).values() for card in cards or ()).most_common(1)[0][0]


def eventually(holds):
    end = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < end
        time.sleep(0.02)


def hide_everything(member):
    for fact in member.facts():
        member.hide_fact(fact.relation, fact.entity)


CHANGES = {
    "opt out": lambda member: member.set_status("out"),
    "hide": hide_everything,
    "reword": lambda member: member.set_words(about="I keep bees", title="Beekeeper"),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("from_the_server", [True, False])
def test_nothing_of_somebody_shows_until_their_change_is_ready(folder, release, change, from_the_server):
    server = Workspace(folder, serving=True)
    person = most_listed(server)
    reader = server.member(next(id for id in pages(server) if id != person.id))
    assert person.id in [found.id for found in reader.search(person.name)]
    CHANGES[change]((server if from_the_server else Workspace(folder)).member(person.id))

    meanwhile = pages(server, but=person.id)
    assert None not in meanwhile.values() and person.name not in str(meanwhile)
    assert person.name not in str([reader.search(person.name), *map(reader.why, set(meanwhile) - {reader.id})])
    release.set()
    expected = pages(Workspace(folder))
    eventually(lambda: pages(server) == expected)


def test_the_member_and_their_profile_have_the_change_at_once(folder, release):
    with serving(folder) as site:
        person = most_listed(site.workspace)
        other = site.workspace.member(next(id for id in pages(site.workspace) if id != person.id))
        client = site.api(person.id)
        assert client.put("/api/me/words", json={"about": "I keep bees"}).status_code == 200
        listed = client.get("/api/recommend", params={"goal": "connect"}).json()["suggestions"]
        expected = Workspace(folder).member(person.id).suggestions(goal="connect")
        assert [card["reason"] for card in listed] == [card.reason for card in expected] != []
        assert other.profile(person.id).words["about"] == "I keep bees"
        client.put("/api/me/status", json={"status": "paused"})
        assert client.get("/api/recommend").status_code == 404
        with pytest.raises(UnknownPersonError):
            other.profile(person.id)


def test_who_pauses_and_returns_at_once_stays_in_the_lists(folder, release):
    server = Workspace(folder, serving=True)
    before, member = pages(server), server.member(most_listed(server).id)
    shown = server._data.snapshot().visible
    ready = shown.applied()
    member.set_status("paused")
    member.set_status("in")
    release.set()
    shown._background.submit(int).result()
    assert shown.applied() is ready and pages(server) == before


@pytest.mark.parametrize("after_an_opt_out", [False, True])
def test_pausing_in_a_loop_derives_views_only_once_and_they_catch_up_later(folder, monkeypatch, after_an_opt_out):
    monkeypatch.setattr(visible, "PUT_OFF_SECONDS", 100)
    monkeypatch.setattr(visible, "time", clock := SimpleNamespace(monotonic=lambda: 0))
    server = Workspace(folder, serving=True)
    if after_an_opt_out:
        server.member(most_listed(server).id).set_status("out")
    before, person = pages(server), most_listed(server)
    member, shown = server.member(person.id), server._data.snapshot().visible
    member.set_status("paused")
    paused = pages(server)
    assert person.name not in str(paused)
    with monkeypatch.context() as patch:
        patch.setattr(visible, "with_overrides", None)  # No network is made again.
        for status, expected in [("in", before), ("paused", paused)] * 3:
            member.set_status(status)
            assert pages(server) == expected
    assert shown.applied().stand_in
    clock.monotonic = lambda: 100
    eventually(lambda: not shown.applied().stand_in)
    assert pages(server) == pages(Workspace(folder))
    member.set_status("in")  # The stand-in now lacks them, so nothing is put off.
    eventually(lambda: pages(server)[person.id])


@pytest.mark.parametrize("put_off", [0, 0.3])
def test_each_of_many_changes_at_once_holds_when_it_is_answered_and_none_is_lost(folder, monkeypatch, put_off):
    monkeypatch.setattr(visible, "PUT_OFF_SECONDS", put_off)
    server, other = Workspace(folder, serving=True), Workspace(folder)
    listed = Counter(card.person for cards in pages(server).values() for card in cards)

    def change(place, person):
        member = (server if place % 3 else other).member(person.id)
        member.set_words(title=f"Beekeeper {place}")
        if place == 4:
            other.build(full=True)
        for status in ("paused", "in", "out")[: 2 + place % 2]:
            member.set_status(status)
            assert status == "in" or person.name not in str(pages(server))
        return member

    with ThreadPoolExecutor(4) as pool:
        members = list(pool.map(change, range(8), [person for person, _ in listed.most_common(8)]))
    stored = [(member.status(), member.words().title) for member in members]
    assert stored == [(("in", "out")[place % 2], f"Beekeeper {place}") for place in range(8)]
    expected = pages(Workspace(folder))
    eventually(lambda: pages(server) == expected)


def test_nobody_stays_absent_if_deriving_fails(folder, monkeypatch):
    server, derive_views = Workspace(folder, serving=True), visible.derive_views
    person = most_listed(server)

    def failing(network, names):
        if names and threading.current_thread().name.startswith("whomto-views"):
            raise MemoryError
        derive_views(network, names)

    monkeypatch.setattr(visible, "derive_views", failing)
    server.member(person.id).add_fact("education", "Bee School")
    eventually(lambda: pages(server)[person.id])


def test_the_old_build_answers_with_new_opt_outs_while_the_new_one_is_opened(folder, release):
    server, other = Workspace(folder, serving=True), Workspace(folder)
    before, person = pages(server), most_listed(server)
    other.build(method="cn3")
    assert pages(server) == before != pages(other)
    other.member(person.id).set_status("out")
    assert person.name not in str(pages(server))
    release.set()
    expected = pages(other)
    eventually(lambda: pages(server) == expected)
