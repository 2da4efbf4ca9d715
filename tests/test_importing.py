"""Sources replace each other, reviews hold, and what people typed stays with them."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import networks
import polars as pl
import pytest
from networks import tables_of
from typer.testing import CliRunner

from whomto import InputError, Workspace, WorkspaceError
from whomto.cli.commands import app
from whomto.errors import ConfirmationError
from whomto.ingest.linkage.accounts import Part
from whomto.ingest.readers import read_frames

NAMES = ["Ada Okoro", "Ben Lind", "Cho Park", "Dev Rao", "Eve Ray"]


def table(name, rows):
    """Without a consent column, in which an empty cell means no."""
    return networks.table(name, rows).drop("consent", strict=False)


def staff(ids="12345", names=NAMES, emails=True):
    rows = zip(ids, names, strict=False)
    mail = {name: f"{name.split()[0].lower()}@x.org" if emails else None for name in names}
    return table("people", [{"id": id, "name": name, "email": mail[name], "department": "Sales"} for id, name in rows])


def take(workspace, system, role, force=False, **rows):
    return workspace._importer.import_part(Part(system, system, role, tables_of(**rows)), force=force)


def slack(workspace, emails=True):
    accounts = staff([f"U{at}" for at in range(1, 6)], emails=emails).to_dicts()
    return take(workspace, "slack", "chat", people=accounts, messages=[("U1", "U2"), ("U2", "U3")])


def query(workspace, statement):
    with closing(sqlite3.connect(workspace.path / "choices.sqlite")) as database:
        return sorted(database.execute(statement))


def choose(workspace):
    """Ada knows Ben, and Cho opts out."""
    workspace.feedback("Ada Okoro", "Ben Lind", "knows")
    workspace.member("Cho Park").set_status("out")


def choices(workspace):
    """By name, or None for a key that is nobody's."""
    names = dict(Workspace(workspace.path)._data.network().people.select("key", "name").iter_rows())
    rows = query(workspace, "SELECT person, candidate FROM feedback") + query(workspace, "SELECT person FROM statuses")
    return [names.get(id) for row in rows for id in row]


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def run(workspace):
    def run(*words):
        result = CliRunner().invoke(app, [*map(str, words), "-w", str(workspace.path)], catch_exceptions=False)
        return " ".join(result.output.split())

    return run


def test_a_newer_export_replaces_the_older_even_if_that_is_damaged(workspace):
    slack(workspace)
    for file in workspace.path.glob("data/*/*"):
        file.write_text("damaged")
    imported = take(workspace, "slack", "chat", force=True, people=[("U1", "Ada Okoro")])
    assert (imported.replaced, imported.tables) == ({"people": 5, "messages": 2}, {"people": 1})


def test_dropping_most_people_asks_first_but_renumbering_them_does_not(workspace):
    workspace.import_(people=staff())
    workspace.import_(people=staff("abcde"))
    with pytest.raises(ConfirmationError, match=r"take away 4 of the 5 .* force=True"):
        workspace.import_(people=staff("a"))
    assert "take away 4 of the 5" in workspace.import_(people=staff("a"), dry_run=True).notes[-1]
    assert workspace.status().people == 5
    assert workspace.import_(people=staff("a"), force=True).people == 1


def test_a_dry_run_starts_no_workspace(workspace):
    assert workspace.import_(people=staff(), dry_run=True).people == 5
    assert not workspace.path.exists()


def test_names_alone_say_what_to_add(workspace):
    assert "Add their managers" in workspace.import_(people=staff().select("name")).advice
    assert workspace.import_(people=staff()).advice is None


def test_choices_follow_from_chat_accounts_to_staff_ids_and_back(workspace):
    slack(workspace)
    choose(workspace)
    workspace.import_(people=staff())
    assert workspace.feedback("1", "2").verdict == "knows"
    assert workspace.remove("people").people == 5
    assert choices(workspace) == NAMES[:3]


@pytest.mark.parametrize("emails", [True, False])
def test_choices_follow_renumbered_rows(workspace, emails):
    workspace.import_(people=staff(emails=emails))
    choose(workspace)
    workspace._importer.import_found(tables_of(facts=[("1", "topic", "chess")]), "profiles")
    workspace.import_(people=staff("21453", emails=emails))
    assert choices(workspace) == NAMES[:3]
    assert workspace._data.network()["facts"]["person"].to_list() == [1]


def test_namesakes_who_swap_ids_keep_their_own_choices(workspace):
    workspace.import_(people=table("people", [("1", "Wei Wang", "a@x.org"), ("2", "Wei Wang", "b@x.org")]))
    workspace.member("1").set_status("out")
    workspace.import_(people=table("people", [("1", "Wei Wang", "b@x.org")]))
    assert workspace.member("1").status() == "in"
    workspace.import_(people=table("people", [("1", "Wei Wang", "b@x.org"), ("7", "Wei Wang", "a@x.org")]))
    assert [workspace.member(id).status() for id in "17"] == ["in", "out"]


@pytest.mark.parametrize(
    "now", [("3", "Cho Smith", "cho@x.org"), ("3", "Cho Park", "new@y.org"), ("3", "Cho Smith"), ("3",)]
)
def test_a_new_name_or_a_new_email_is_still_the_same_person(workspace, now):
    workspace.import_(people=staff())
    choose(workspace)
    workspace.import_(people=table("people", [*staff("12").to_dicts(), now]))
    assert workspace.member("3").status() == "out"


@pytest.mark.parametrize("gap", [True, False])
@pytest.mark.parametrize("emails", [True, False])
def test_an_id_that_passes_on_leaves_the_rows_behind_for_their_owners_return(workspace, gap, emails):
    workspace.import_(people=staff(emails=emails), follows=table("follows", [("3", "1")]))
    choose(workspace)
    if gap:
        workspace.import_(people=staff("12", emails=emails), force=True)
    others = [*NAMES[:2], "Zed Quinn", *NAMES[3:]]
    workspace.import_(people=staff(names=others, emails=emails))
    assert choices(workspace) == [*NAMES[:2], None]
    workspace.import_(people=staff("123459", [*others, "Cho Park"], emails))
    assert [workspace.member(id).status() for id in "39"] == ["in", "out"]
    assert choices(workspace) == [*NAMES[:2], NAMES[2] if emails else None]  # A name alone waits for review.


def test_a_new_email_in_the_staff_list_alone_leaves_the_choices_with_the_listed_person(workspace):
    slack(workspace)
    workspace.import_(people=staff())
    choose(workspace)
    workspace.import_(people=staff().with_columns(pl.col("email").str.replace("x.org", "y.org")))
    assert choices(workspace) == NAMES[:3]


def test_somebody_who_leaves_the_list_and_then_the_chat_returns_to_their_choices(workspace):
    slack(workspace)
    workspace.import_(people=staff())
    choose(workspace)
    workspace.import_(people=staff("12"), force=True)
    workspace.remove("slack")
    workspace.import_(people=staff("12789"))
    assert choices(workspace) == NAMES[:3]


def test_bare_ids_and_bare_names_keep_their_choices_when_a_list_comes(workspace):
    workspace.import_(follows=table("follows", [("1", "Ben"), ("3", "1")]))
    workspace.feedback("1", "Ben", "knows")
    workspace.member("3").set_status("out")
    workspace.import_(people=staff(names=["Ada", "Ben", "Cho"]))
    assert choices(workspace) == ["Ada", "Ben", "Cho"]


def test_what_was_found_on_somebody_does_not_pass_with_their_id(workspace):
    workspace.import_(people=staff())
    workspace._importer.import_found(
        tables_of(facts=[("1", "topic", "chess")], papers=[{"authors": "1;2"}]), "enriched"
    )
    workspace.import_(people=staff(names=["Zed Quinn", *NAMES[1:]]))
    assert (
        workspace._data.network()["facts"].height,
        workspace._data.network()["authorships"]["person"].to_list(),
    ) == (0, [1])


def test_removing_everything_keeps_the_choices(workspace):
    workspace.import_(people=staff())
    choose(workspace)
    with pytest.raises(InputError, match="Choose one of: people"):
        workspace.remove("hr")
    assert workspace.remove("people").people == 0
    with pytest.raises(WorkspaceError, match="no data"):
        workspace.status()
    workspace.import_(people=staff("54321"))
    assert choices(workspace) == NAMES[:3]


@pytest.mark.parametrize(
    ("kill", "first"),
    [("whomto.store.store._digest", "1"), ("pathlib.Path.replace", "5")],
    ids=["before SQLite commits", "before the manifest is swapped"],
)
def test_a_kill_while_renumbering_leaves_rows_and_people_in_step(workspace, tmp_path, kill, first):
    workspace.import_(people=staff())
    choose(workspace)
    staff("54321").write_csv(tmp_path / "people.csv")
    code = f"""import os, pathlib, whomto.store.store
{kill} = lambda *given: os._exit(9)
whomto.Workspace({str(workspace.path)!r}).import_({str(tmp_path / "people.csv")!r})"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 9
    for _ in range(2):
        assert (choices(workspace), workspace.person("Ada Okoro").id) == (NAMES[:3], first)
        workspace.import_(follows=table("follows", [("1", "5")]))
    assert not (workspace.path / "whomto.json.next").exists()


def test_a_review_joins_keeps_an_opt_out_holds_and_can_be_undone(workspace):
    slack(workspace, emails=False)
    choose(workspace)
    workspace.import_(people=staff())
    workspace.member("3").set_status("in")
    assert workspace.status().waiting == 5
    assert workspace.duplicates().row(2) == (
        "person",
        "slack:U3",
        "3",
        "Cho Park",
        "Cho Park <cho@x.org>",
        "the same name",
    )
    workspace.resolve("person", "slack:U3", "3", True)
    assert workspace.member("3").status() == "out"
    workspace.resolve("person", "slack:U4", "4", False)
    workspace.resolve("person", "slack:U5", None, False)
    assert workspace.resolve_namesakes() == 2
    workspace.import_(people=staff("abcde"))
    slack(workspace, emails=False)
    assert choices(workspace) == NAMES[:3]
    assert workspace.duplicates().select("left", "right").rows() == [("slack:U4", None)]
    assert workspace.duplicates(decided=True).height == 5
    workspace.resolve("person", "slack:U3", "c", None)
    assert workspace.duplicates()["left"].to_list() == ["slack:U3", "slack:U4"]
    assert choices(workspace) == NAMES[:3]


def test_a_review_can_part_two_accounts_with_one_email(workspace):
    slack(workspace)
    workspace.import_(people=staff())
    workspace.resolve("person", "slack:U1", "1", False)
    assert workspace.status().waiting == 1


def test_a_review_can_part_plain_staff_from_an_attendee(workspace):
    workspace.import_(people=staff(), attendees=table("attendees", [("r1", "Zed Quinn", "ada@x.org")]))
    assert workspace._data.network().size == 5
    workspace.resolve("person", "1", "r1", False)
    assert workspace._data.network().size == 6


@pytest.mark.parametrize("short", ["J. Doe", "J.M. Doe", "JM Doe", "J. M. Doe"])
def test_an_initial_goes_to_review(workspace, short):
    workspace.import_(attendees=table("attendees", [{"name": "Jane Doe"}, {"name": "Bo Li"}]))
    take(workspace, "bibtex", "works", papers=[{"authors": f"{short};Bo Li"}, {"authors": "Jane Doe;Cy Young"}])
    assert workspace.duplicates().select("left", "right").rows() == [(short, "Jane Doe")]
    workspace.resolve("person", short, "Jane Doe", True)
    assert workspace._data.network().people["id"].to_list() == ["Bo Li", "Cy Young", "Jane Doe"]


def test_entities_become_one_and_a_hidden_fact_stays_hidden(workspace):
    places = ["Univ. of Udine", "University of Udine", "univ of udine"]
    sheet = table(
        "attendees", [{"name": name, "affiliation": place} for name, place in zip(NAMES, places, strict=False)]
    )
    workspace.import_(attendees=sheet, facts=table("facts", [("Cho Park", "education", places[0])]))
    workspace.member("Cho Park").hide_fact("education", places[0])
    ((kind, left, right),) = workspace.duplicates().select("kind", "left", "right").rows()
    workspace.resolve(kind, left, right, True)
    workspace.import_(attendees=sheet)
    assert set(workspace.people()["institution"]) == {places[1]}
    assert set(workspace._data.network()["facts"]["relation"]) == {"affiliation"}
    assert workspace.duplicates().is_empty()
    workspace.resolve(kind, left, right, None)
    assert workspace.duplicates().height == 1


def test_the_summary_names_those_who_get_no_list(workspace):
    people = {
        "name": ["Ada Okoro", "Ben Lind", "Cho Park", "Dev Rao", "Eve Novak", "Finn Berg"],
        "department": ["Sales", "sales", "Legal", None, None, None],
        "affiliation": [None, None, None, "Acme", "Acme", "Globex"],
    }
    summary = workspace.import_(people=pl.DataFrame(people))
    assert summary.unconnected == ["Cho Park", "Finn Berg"]
    assert [name for name in people["name"] if workspace.recommend(name).is_empty()] == summary.unconnected


def test_the_commands(run, workspace, tmp_path):
    staff().rename({"department": "Sippe"}).write_csv(people := tmp_path / "people.csv")
    assert "5 people could get a list" in run("import", people, "--map", "department=Sippe", "--dry-run")
    assert "nobody can get a list" in run("import", people)
    slack(workspace, emails=False)
    assert "Review the 5 chat accounts" in run("status")
    assert "slack:U1 1 the same name" in run("duplicates")
    assert "slack:U1 and 1 are one" in run("resolve", "slack:U1", "1")
    assert "Joined 4 pairs" in run("resolve", "--namesakes")
    assert "Nothing waits" in run("duplicates")
    assert json.loads(run("status", "--json"))["sources"][1]["role"] == "chat"
    assert "Removed people (5), messages (2)" in run("remove", "slack")
    for words, message in [(["--map", "Squad"], "COLUMN=HEADING"), (["--since", "last week"], "2024-03-31")]:
        with pytest.raises(InputError, match=message):
            run("import", people, *words)


def test_what_was_found_on_somebody_goes_when_they_are_off_the_list(tmp_path):
    workspace, names = Workspace(tmp_path / "new"), {"a@x.org": "Ada Okoro", "b@x.org": "Ben Ito", "c@x.org": "Cy Lund"}
    attendees = pl.DataFrame({"id": list(names), "name": list(names.values())})
    workspace.import_(attendees=attendees)
    papers = pl.DataFrame({"title": ["One", "Two"], "authors": ["a@x.org;c@x.org", "b@x.org;c@x.org"]})
    workspace._importer.import_found(read_frames({"papers": papers}).tables, "enriched")
    assert "Cy Lund" in workspace.recommend("Ada Okoro")["reason"][0]
    workspace.import_(attendees=attendees.head(2))
    assert workspace._data.network().people["id"].to_list() == ["a@x.org", "b@x.org"]


def test_family_name_first_means_the_same_person_in_every_table(tmp_path):
    workspace = Workspace(tmp_path / "new")
    follows = pl.DataFrame({"source": ["Doe, Jane"], "target": ["Ben Ito"]})
    workspace.import_(people=pl.DataFrame({"id": ["1", "2"], "name": ["Doe, Jane", "Ito, Ben"]}), follows=follows)
    assert [card.person.id for card in workspace.member("Jane Doe").known()] == ["2"]


def test_authors_who_all_have_initials_lead_to_the_review(workspace, tmp_path):
    (bibliography := tmp_path / "papers.bib").write_text("@article{a, title={Maps}, author={Okoro, A. and Li, Q.}}")
    workspace.import_(attendees=staff().select("name"))
    assert "whomto duplicates" in workspace.import_(bibliography).advice
    workspace.resolve("person", "A. Okoro", "Ada Okoro", True)
    assert "only initials (whomto duplicates)" in workspace.status().advice[0]
