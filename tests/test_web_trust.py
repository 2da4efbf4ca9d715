"""The admin can upload anything, but cannot become a member by it, answer for one, or read one in the totals."""

import pytest
from web import STAFF, import_staff, serving

from whomto import UnknownPersonError, Workspace
from whomto.lists.jobs import Runner

TAKEN = STAFF.replace("ada@", "boss@")


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setattr(Runner, "start", lambda runner: runner.job)
    with serving(import_staff(tmp_path)) as site:
        yield site


def upload(site, text, name="people.csv"):
    return site.api().post("/api/admin/import", files={"files": (name, text.encode())})


def lets_in(site, address):
    """By any of the three ways that lead from an address to a session. They must agree."""
    workspace = Workspace(site.workspace.path)
    ways = {address in workspace.access.links()["email"]}
    person = workspace.member(address).person.id
    ways.add(workspace.mail.invitations([person]).mails == 1)
    try:
        ways.add(bool(workspace.access.sign_in_by_email(address, "provider", address)))
    except UnknownPersonError:
        ways.add(False)
    (found,) = ways
    return found


@pytest.mark.parametrize("way", ["at once", "with new ids", "after removing the list"])
def test_an_uploaded_address_lets_nobody_in_until_the_operator_confirms_it(site, way):
    if way == "after removing the list":
        assert site.api().delete("/api/admin/sources/people").is_success
    for _ in range(2):
        assert upload(site, TAKEN.replace("ada,", "a1,").replace(",ada", ",a1") if "ids" in way else TAKEN).is_success
    assert lets_in(site, "ben@example.org")
    if way != "with new ids":  # With another id too, the row is a new person, who has nothing of Ada's.
        assert not lets_in(site, "boss@example.org")
        assert "('ada'); `whomto invite --revoke" in str(Workspace(site.workspace.path).mail.invitations().skipped)
        site.workspace.access.revoke(["ada"])
    assert lets_in(site, "boss@example.org")


def test_the_operators_import_a_first_address_and_an_undone_change_need_no_confirming(site, tmp_path):
    for text in (STAFF + "gus,Gus Lee,,Sales,ada\n", TAKEN + "gus,Gus Lee,gus@example.org,Sales,ada\n", STAFF):
        assert upload(site, text).is_success
        assert "gus@" not in text or lets_in(site, "gus@example.org")
    import_staff(tmp_path, STAFF.replace("ben@", "ito@"))
    assert lets_in(site, "ada@example.org") and lets_in(site, "ito@example.org")


def test_joining_somebody_to_oneself_shows_nothing_of_theirs(site):
    site.workspace.feedback("ben", "cho", "interested", comment="A secret")
    tokens = site.api("ada"), site.api("ben")
    joined = {"kind": "person", "left": "ben", "right": "ada", "same": True}
    assert site.api().post("/api/admin/duplicates", json=joined).is_success
    assert [token.get("/api/feedback").status_code for token in tokens] == [401, 401]
    (kept,) = {"ada", "ben"} & set(Workspace(site.workspace.path).people()["id"])
    assert not lets_in(site, f"{kept}@example.org")


def test_an_upload_cannot_answer_for_a_member(site):
    site.workspace.feedback("ada", "ben", "not-interested")
    answer = upload(site, "person,candidate,verdict,created_at\nada,ben,interested,2099-01-01\n", "feedback.csv")
    assert answer.status_code == 400 and "whomto import" in answer.text
    assert site.workspace.feedback("ada", "ben").verdict == "not-interested"


def test_totals_wait_for_five_people(site):
    admin, workspace = site.admin(), site.workspace
    workspace.rounds.pair(size=6)
    paths = "/admin", "/api/admin/totals", "/admin/rounds", "/admin/rounds/1", "/api/admin/rounds"
    before = [admin.get(path).text for path in paths]
    for one, other in (("ada", "ben"), ("ben", "ada"), ("cho", "ada"), ("eve", "ada"), ("fay", "ada")):
        assert [admin.get(path).text for path in paths] == before
        workspace.rounds.met(one, other, 1, True)
        workspace.feedback(one, other, "interested", comment="A secret")
    overview, totals, rounds, *_ = after = [admin.get(path).text for path in paths]
    assert all(old != new for old, new in zip(before, after, strict=True))
    assert "People who answered</dt><dd>5<" in overview and '"matches":0' in totals and "5 of the 5" in rounds
    assert not any(word in overview + totals + rounds for word in ("Okoro", "Ito", "secret"))


def test_one_more_answer_or_pause_changes_no_total_of_choices(site):
    workspace, admin = site.workspace, site.admin()
    workspace.rounds.pair()
    *pairs, last = ((one.id, each.companions[0].person.id) for one, each in workspace.rounds.introductions(1))
    for pair in pairs:
        workspace.rounds.met(*pair, 1, True, useful=True)
    paths = "/admin", "/api/admin/totals", "/api/admin/rounds", "/api/admin/outcomes", "/admin/outcomes.csv"
    before = [admin.get(path).text for path in paths]
    workspace.rounds.met(*last, 1, True, useful=True)
    workspace.feedback(*last, "not-interested", comment="Never again")
    assert [admin.get(path).text for path in paths] == before and '"useful":5' in before[3]
    workspace.member("ada").set_status("paused")
    assert admin.get("/api/admin/totals").json()["statuses"] == {"in": 5, "paused": 0, "out": 0, "undecided": 0}


def test_the_admin_cannot_preview_rounds_until_only_dismissed_pairs_are_left(site):
    asked = [{"rounds": 5, "dry_run": True}, {"rounds": 2}, {}]
    answers = [site.api().post("/api/admin/rounds", json=each) for each in asked]
    assert [answer.status_code for answer in answers] == [400, 200, 400] and "preview 2 rounds" in answers[0].text
