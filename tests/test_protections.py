"""Opt-outs, dismissals and erasure hold in programmes, requests and outcomes too."""

from dataclasses import replace

import polars as pl
import pytest
from test_identity import export

from whomto import InputError, Workspace

NAMES = ["Fay Gill", "Ada Okoro", "Ben Lind", "Cho Park", "Dan Roth", "Eve Novak", "Gus Hale", "Hal Moss"]
STAFF = pl.DataFrame({"id": [name[:3].lower() for name in NAMES], "name": NAMES}).with_columns(
    email=pl.col("id") + "@x.org", department=pl.lit("Sales (Fay Gill)")
)
RETURNED = pl.DataFrame([("99", "Fay Gill", "f.gill@y.org", "Legal")], STAFF.schema, orient="row")


@pytest.fixture
def workspace(tmp_path):
    workspace = Workspace(tmp_path)
    groups = pl.DataFrame({"group": ["#lgbtq-coffee", "Fay Gill's circle"]})
    workspace.import_(people=STAFF, memberships=STAFF.select(person="id").join(groups, how="cross"))
    return workspace


def bring_fay_back(workspace):
    workspace.import_(people=STAFF[1:])
    workspace.import_(people=pl.concat([STAFF[1:], RETURNED]))


def test_an_opt_out_holds_for_whoever_returns_with_only_the_same_name(workspace):
    workspace.member("fay").set_status("out")
    bring_fay_back(workspace)
    assert workspace.member("99").status() == "out"
    (earlier,) = workspace.duplicates().filter(right="99")["left"]
    workspace.resolve("person", earlier, "99", False)
    assert workspace.member("99").status() == "in"


def test_leaving_a_programme_holds_for_whoever_returns_with_only_the_same_name_until_they_join(workspace):
    workspace.programmes.create("Coffee", on=True)
    workspace.programmes.choose("fay", "Coffee", "out")
    bring_fay_back(workspace)
    assert workspace.programmes.outlook("Coffee").people == 7 and workspace.programmes.of("99")[0].choice == "out"
    workspace.programmes.choose("99", "Coffee", "in")
    assert workspace.programmes.outlook("Coffee").people == 8


def test_clearing_an_answer_takes_back_we_met(workspace):
    workspace.rounds.pair()
    other = workspace.rounds.of("ada")[0].companions[0].person.id
    workspace.rounds.met("ada", other, 1, True, useful=True)
    workspace.feedback("ada", other, "clear")
    assert workspace.rounds.of("ada")[0].companions[0].met is None
    assert "meeting_details" not in workspace.member("ada").data()


def test_somebody_who_may_have_been_dismissed_reaches_nobody_by_a_request(workspace):
    workspace.feedback("ada", "fay", "not-interested")
    bring_fay_back(workspace)
    for receiver in ("ada", "ben"):
        workspace.matches.request("99", receiver)
    assert [len(workspace.matches.requests(receiver)) for receiver in ("ada", "ben")] == [0, 1]


def test_a_note_names_nobody_who_is_absent(workspace):
    workspace.matches.request("ada", "ben", "Fay Gill sent me")
    workspace.member("fay").set_status("paused")
    assert workspace.matches.requests("ben")[0].note == "… sent me"
    workspace.feedback("ben", "ada", "interested")
    assert workspace.matches.of("ben")[0].note == "… sent me"


def test_a_round_can_be_made_for_a_sensitive_group(workspace):
    rows = workspace.rounds.pair(group="lgbtq-coffee").rows
    assert rows.height == 8 and "lgbtq" not in "".join(rows["reason"])


def test_a_programme_goes_on_when_the_person_in_its_label_pauses(workspace):
    workspace.programmes.create("Coffee", department="Sales (Fay Gill)", group="Fay Gill's circle")
    workspace.member("fay").set_status("paused")
    assert workspace.programmes.outlook("Coffee").people == 7


def test_erasure_reaches_programmes_and_keeps_a_group_sensitive(workspace):
    workspace.groups(sensitive="Fay Gill's circle")
    settings = {"department": "Sales (Fay Gill)", "group": "Fay Gill's circle", "wording": "Regards,\nFay Gill"}
    workspace.programmes.create("Tea with Fay Gill", **settings)
    workspace.rounds.pair(programme=1)
    workspace.matches.request("ada", "ben", "Fay Gill sent me")
    workspace.member("ada").set_words(about="I work with Fay Gill")
    workspace.member("ada").hide_fact("group", "Fay Gill's circle")
    workspace.forget("fay")
    files = [file for file in workspace.path.rglob("*") if file.is_file()]
    assert [file.name for file in files if b"gill" in file.read_bytes().lower()] == []
    assert workspace.programmes.outlook(1).people == 6  # Ada's membership is still hidden.
    assert workspace.groups()["sensitive"].all()
    assert workspace.member("ada").words().about == "I work with …"


def test_leaving_a_programme_holds_when_two_rows_become_one(workspace):
    workspace.programmes.create("Coffee")
    workspace.programmes.choose("ada", "Coffee", "in")
    workspace.programmes.choose("hal", "Coffee", "out")
    workspace.resolve("person", "ada", "hal", True)
    assert workspace.programmes.outlook("Coffee").people == 6


@pytest.mark.parametrize("order", [1, -1])
def test_undoing_a_join_gives_each_their_own_rows_back(workspace, order):
    def held(person):
        data = workspace.member(person).data()
        return {part: data.get(part) for part in ("feedback", "own_words", "seats")}

    workspace.rounds.pair()
    for person, verdict in (("ada", "not-interested"), ("hal", "interested")):
        workspace.feedback(person, "ben", verdict, comment=f"Only {person} knows")
        workspace.member(person).set_words(about=f"I am {person}")
    workspace.feedback("hal", "ada", "knows")
    workspace.feedback("cho", "hal", "not-interested")
    before, token = [*map(held, ("ada", "hal", "cho"))], workspace.access.new_token("hal")
    workspace.resolve("person", *["ada", "hal"][::order], True)
    workspace.import_(people=STAFF.reverse())
    workspace.resolve("person", "ada", "hal", None)
    assert [*map(held, ("ada", "hal", "cho"))] == before
    assert workspace.access.principal("token", token) is None


def test_a_chat_accounts_dismissal_holds_after_an_undo_until_the_two_are_said_to_differ(tmp_path):
    workspace, accounts = Workspace(tmp_path), STAFF.with_columns(email=pl.when(pl.col("id") != "ada").then("email"))
    export(workspace, "slack", "chat", people=accounts.with_columns(id="U" + pl.col("id")).to_dicts())
    workspace.feedback("Uada", "Uben", "not-interested", comment="Private")
    workspace.import_(people=STAFF, force=True)
    workspace.matches.request("ben", "ada")
    for same, is_dismissed in ((True, True), (None, True), (False, False)):
        workspace.resolve("person", "slack:Uada", "ada", same)
        assert bool(workspace.matches.requests("ada")) != is_dismissed
        assert workspace.feedback("ada", "ben").comment == ("Private" if same else None)


def test_erasure_reaches_the_rows_that_are_kept_for_an_undo(workspace):
    workspace.feedback("hal", "ben", "knows", comment="Through Fay Gill")
    workspace.resolve("person", "ada", "hal", True)
    workspace.forget("fay")
    workspace.resolve("person", "ada", "hal", None)
    assert (workspace.feedback("hal", "ben").verdict, workspace.feedback("hal", "ben").comment) == ("knows", None)
    assert workspace.feedback("ada", "ben").verdict is None


def test_the_whole_time_less_its_months_gives_no_small_figure_away(workspace):
    from whomto.introductions.round_log import RoundLog

    for number, people in ((1, slice(6)), (2, slice(6, 7))):
        workspace.rounds.pair()
        for person in STAFF["id"][people]:
            workspace.rounds.met(person, workspace.rounds.of(person)[0].companions[0].person.id, number, True)
    log = RoundLog(workspace._store.database)
    log.reseat([(replace(log.record(1), time=0), log.seats([1]), {})])
    assert workspace.outcomes()["met"].to_list() == [6, 6, None]


@pytest.mark.parametrize("use", [lambda it: it.feedback("ada", "ben", "knows"), lambda it: it.access.new_token("ada")])
def test_the_admin_cannot_set_a_first_address_once_members_use_the_workspace(workspace, use):
    use(workspace)
    with pytest.raises(InputError, match="only whoever runs the server"):
        workspace.checklist.set_url("https://mine.example.org")
