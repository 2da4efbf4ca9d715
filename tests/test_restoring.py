"""A restored backup takes back imports, and nothing that people have chosen since."""

import shutil
import stat

import polars as pl
import pytest
from stored import NAMES, staff, typed

from whomto import UnknownPersonError, Workspace, WorkspaceError

NEWCOMER = pl.DataFrame({"id": ["8"], "name": ["Hal Moss"], "email": ["hal@example.org"]})


@pytest.fixture
def workspace(tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    facts = pl.DataFrame({"person": NAMES[:2], "relation": "topic", "entity": ["Chess", "Sailing"]})
    workspace.import_(people=staff(), facts=facts)
    workspace.feedback("1", "2", "knows", comment="Through Gus Quillon")
    workspace.rounds.pair()
    workspace.backup(tmp_path / "monday")
    return workspace


def restored(workspace, backup="monday"):
    shutil.rmtree(workspace.path)
    return Workspace(shutil.copytree(workspace.path.parent / backup, workspace.path))


def names(workspace):
    return set(workspace.people()["name"])


def test_later_choices_and_erasures_hold_after_a_restore(workspace, tmp_path):
    workspace.import_(people=staff("3456127"))
    workspace.member("Cho Park").set_status("out")
    workspace.member("Ada Okoro").hide_fact("topic", "Chess")
    workspace.feedback("Dev Rao", "Eve Novak", "not-interested")
    workspace.programmes.create("Coffee")
    workspace.programmes.choose("Finn Berg", "Coffee", "out")
    workspace.forget("Gus Quillon")
    for _ in range(2):
        workspace = restored(workspace)
        assert workspace.people()["id"].to_list() == ["1", "2", "4", "5", "6"]
        assert [fact.hidden for fact in workspace.member("1").facts() if fact.entity == "Chess"] == [True]
        assert workspace.feedback("4", "5").verdict == "not-interested"
        assert workspace.programmes.outlook("Coffee").people == 4
    (journal,) = tmp_path.glob("workspace.journal-*")
    files = [journal, *filter(lambda path: path.is_file(), workspace.path.rglob("*"))]
    assert [file.name for file in files if b"Quillon" in file.read_bytes()] == []
    assert len(typed(workspace.path)["seats"]) == 6 and stat.S_IMODE(journal.stat().st_mode) == 0o600


@pytest.mark.parametrize("leave", [lambda it: it.forget("8"), lambda it: it.member("8").set_status("out")])
def test_somebody_who_came_and_went_after_the_backup_stays_out_of_the_next_import(workspace, leave):
    everybody = pl.concat([staff(), NEWCOMER], how="diagonal")
    workspace.import_(people=everybody)
    leave(workspace)
    workspace = restored(workspace)
    workspace.import_(people=pl.concat([everybody, pl.DataFrame({"id": ["0"], "name": ["Ivo Lang"]})], how="diagonal"))
    assert names(workspace) == {*NAMES, "Ivo Lang"}


def test_later_requests_and_homepage_reviews_hold(workspace):
    workspace.matches.request("4", "5", "Coffee?")
    workspace.profiles.review("1", reject="https://example.org/~ada")
    workspace = restored(workspace)
    assert [request.note for request in workspace.matches.requests("5")] == ["Coffee?"]
    assert workspace.profiles.review("1")["status"].to_list() == ["rejected"]


def test_a_later_join_can_still_be_undone(workspace):
    workspace.feedback("4", "5", "knows", comment="Only Dev knows")
    workspace.resolve("person", "3", "4", True)
    workspace = restored(workspace)
    workspace.resolve("person", "3", "4", None)
    assert [workspace.feedback(person, "5").comment for person in "34"] == [None, "Only Dev knows"]


def test_a_restore_lets_no_other_account_or_unconfirmed_address_in(workspace):
    workspace.access.sign_in_by_email("ben@example.org", "provider", "first")
    with workspace.access.watching_addresses():
        workspace.resolve("person", "3", "4", True)
    access = restored(workspace).access
    assert access.all_unconfirmed() == {"3": "Cho Park"}
    with pytest.raises(UnknownPersonError, match="Another account"):
        access.sign_in_by_email("ben@example.org", "provider", "second")


def test_a_restore_signs_everybody_out_and_keeps_opt_out_links(workspace, tmp_path):
    workspace.settings(url="https://whomto.example.org")
    token, (leave,) = workspace.access.new_token("1"), workspace.access.leave_links(["1"])
    workspace.backup(tmp_path / "tuesday")
    assert workspace.access.principal("token", token)
    access = restored(workspace, "tuesday").access
    assert access.principal("token", token) is None and access.principal("leave", leave[-40:])


def test_a_copy_in_another_place_follows_the_journal_and_never_writes_to_it(workspace, tmp_path):
    copy = shutil.copytree(tmp_path / "monday", tmp_path / "trial")
    for person in NAMES[:2]:
        workspace.member(person).set_status("out")
        assert person not in names(Workspace(copy))
    Workspace(copy).member("Dev Rao").set_status("out")
    workspace.member("Eve Novak").set_status("paused")
    assert "Dev Rao" not in names(Workspace(copy))
    assert names(restored(workspace)) == {"Cho Park", "Dev Rao", "Finn Berg", "Gus Quillon"}


@pytest.mark.parametrize("damage", [lambda file: file.unlink(), lambda file: file.write_bytes(b"decayed" * 999)])
def test_a_lost_journal_stops_no_opt_out_and_is_written_again(workspace, tmp_path, damage):
    damage(*tmp_path.glob("workspace.journal-*"))
    for person in NAMES[:2]:
        Workspace(workspace.path).member(person).set_status("out")
    assert names(restored(workspace)) == set(NAMES[2:])


def test_a_process_that_outlives_a_restore_cannot_overwrite_the_journal(workspace, tmp_path):
    workspace.member("Cho Park").set_status("out")
    shutil.copy(tmp_path / "monday/choices.sqlite", workspace.path)
    with pytest.raises(WorkspaceError, match="Start whomto again"):
        workspace.feedback("4", "5", "knows")
    assert "Cho Park" not in names(Workspace(workspace.path))
