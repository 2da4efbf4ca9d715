"""An import loses nothing unasked, and says what it does."""

import json
import zipfile
from datetime import UTC, datetime

import polars as pl
import pytest

from whomto import ConfirmationError, InputError, Workspace

NAMES = [
    f"{given} {surname}"
    for given in ("Ada", "Ben", "Cho", "Dev")
    for surname in ("Okoro", "Lind", "Park", "Rao", "Moss")
]
STAFF = pl.DataFrame({"name": NAMES, "email": [f"p{at}@x.org" for at in range(20)], "department": "Sales"})
STAFF = STAFF.with_row_index("id").cast({"id": pl.String})


@pytest.fixture
def workspace(tmp_path):
    (workspace := Workspace(tmp_path / "workspace")).import_(people=STAFF)
    return workspace


def slack(path, days, users=range(4)):
    """On each day of March, the first user mentions the last."""
    with zipfile.ZipFile(path, "w") as export:
        accounts = [{"id": f"U{at}", "name": "u", "profile": {"email": f"p{at}@x.org"}} for at in users]
        export.writestr("users.json", json.dumps(accounts))
        export.writestr("channels.json", json.dumps([{"id": "C1", "name": "chess", "members": ["U0"]}]))
        for day in days:
            time = datetime(2024, 3, day, 12, tzinfo=UTC).timestamp()
            message = {"type": "message", "user": "U0", "text": f"<@U{users[-1]}>", "ts": f"{time:.6f}"}
            export.writestr(f"chess/2024-03-{day:02}.json", json.dumps([message]))
    return path


def test_a_chats_export_replaces_only_the_days_that_it_covers(workspace, tmp_path):
    workspace.import_(slack(tmp_path / "all.zip", range(1, 21)))
    recent = slack(tmp_path / "recent.zip", range(19, 24), range(3))
    for _ in range(2):
        summary = workspace.import_(recent)
        assert summary.tables["messages"] == summary.tables["posts"] == 23
        assert "Kept 18 earlier messages, from other days." in summary.notes
    targets = workspace.member("0").data()["messages"]
    assert [sum(row["target"] == NAMES[at] for row in targets) for at in (2, 3)] == [5, 18]
    with pytest.raises(ConfirmationError, match="18 of the 23 messages"):
        workspace.import_(recent, replace=True)
    assert workspace.import_(recent, replace=True, force=True).tables["messages"] == 5


def test_every_import_says_who_joins_and_who_leaves(workspace):
    sheet = pl.concat(
        [STAFF.slice(2), pl.DataFrame([("77", "Noa Weiss", "noa@x.org", "Legal")], STAFF.schema, orient="row")]
    )
    for dry_run in (True, False):
        summary = workspace.import_(people=sheet, dry_run=dry_run)
        assert (summary.joining, summary.leaving) == (["Noa Weiss"], ["Ada Lind", "Ada Okoro"])
        assert summary.notes[:2] == ["1 person joins: 'Noa Weiss'.", "2 people leave: 'Ada Lind', 'Ada Okoro'."]


@pytest.mark.parametrize(
    ("tables", "loss"),
    [
        ({"people": STAFF.head(17)}, "3 of the 20 people"),
        ({"attendees": STAFF.head(3).select("name", "email")}, "17 of the 20 people"),
        ({"people": STAFF.with_columns(consent=pl.col("id") == "1")}, "19 of the 20 people"),
        ({"people": STAFF.drop("department")}, "the column department of the people"),
    ],
)
def test_taking_much_away_asks_first_whichever_table_does_it(workspace, tables, loss):
    before = workspace.people()
    with pytest.raises(ConfirmationError, match=loss):
        workspace.import_(**tables)
    assert loss in workspace.import_(**tables, dry_run=True).notes[-1]
    assert workspace.people().equals(before)
    assert workspace.import_(**tables, force=True).notes[-1].startswith(f"Took away {loss}")


def test_a_table_of_the_same_size_that_covers_another_time_asks_first(workspace):
    def follows(year):
        return pl.DataFrame({"source": "0", "target": list("1234"), "created_at": datetime(year, 1, 1)})

    workspace.import_(follows=follows(2020))
    with pytest.raises(ConfirmationError, match="4 of the 4 follows"):
        workspace.import_(follows=follows(2021))


@pytest.mark.parametrize("source", [None, "hr"])
def test_a_source_remembers_its_mapping(tmp_path, source):
    workspace, sheet = Workspace(tmp_path / "new"), STAFF.rename({"department": "Xyzzy"})
    sheet.write_csv(tmp_path / "monday.csv")
    sheet.with_columns(Xyzzy=pl.lit("Legal")).write_csv(tmp_path / "people.csv")
    workspace.import_(tmp_path / "monday.csv", columns={"department": "Xyzzy"}, kind="people", source=source)
    for _ in range(2):
        assert "department=Xyzzy" in str(workspace.import_(tmp_path / "people.csv", source=source).notes)
    assert set(workspace.people()["department"]) == {"Legal"}
    workspace.import_(tmp_path / "people.csv", source=source, replace=True, force=True)
    assert set(workspace.people()["department"]) == {None}


def test_the_summary_says_whose_mail_stops(workspace):
    summary = workspace.import_(people=STAFF.with_columns(pl.col("email").replace({"p0@x.org": "p1@x.org"})))
    assert "Mail stops for 'Ada Lind', 'Ada Okoro', whose address is now missing or shared." in summary.notes


def test_an_absurd_cell_is_refused(workspace, tmp_path):
    STAFF.with_columns(pl.col("name").replace({NAMES[2]: "A" * 50_000})).write_csv(tmp_path / "people.csv")
    with pytest.raises(InputError, match=r"people\.csv: the name in entry 3 .* 50,000 characters"):
        workspace.import_(tmp_path / "people.csv")
