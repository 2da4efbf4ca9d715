"""Erasure, and the download of one's data."""

import io
import json
import shutil
import sqlite3
import zipfile
import zlib
from contextlib import closing

import polars as pl
import pytest
from test_extract_pages import pdf

from whomto import UnknownPersonError, Workspace
from whomto.profiles.cache import Cache
from whomto.profiles.web import Download

TRACES = ("quillon", "dq7734", "udq99", "her-secret-hobby")
STAFF = pl.DataFrame(
    [
        ("e1", "Ada Okoro", "ada@example.org", "dq7734"),
        ("e2", "Ben Carter", "ben@example.org", "dq7734"),
        ("e3", "Chen Wei", "chen@example.org", None),
        ("dq7734", "Dára Quillon", "D.Quillon@example.org", "e3"),
    ],
    schema=["id", "name", "email", "manager_id"],
    orient="row",
)
TABLES = {
    "people": STAFF,
    "follows": pl.DataFrame({"source": ["e1", "d.quillon@example.org", "e2"], "target": ["dq7734", "e3", "e3"]}),
    "papers": pl.DataFrame({"title": ["Joint work", "Her own work"], "authors": ["e1; Dara Quillon", "dq7734"]}),
    "facts": pl.DataFrame(
        [
            ("dq7734", "topic", "her-secret-hobby", None),
            ("e1", "advisor", "Dara Quillon", None),
            ("e2", "employment", "Acme Robotics", "At Acme Robotics, with Dára Quillon."),
        ],
        schema=["person", "relation", "entity", "evidence"],
        orient="row",
    ),
}


@pytest.fixture(scope="module")
def slack(tmp_path_factory):
    users = [("UA", "Ada Okoro", "ada@example.org"), ("UDQ99", "dquillon", "d.quillon@example.org")]
    with zipfile.ZipFile(path := tmp_path_factory.mktemp("export") / "slack.zip", "w") as export:
        people = [{"id": id, "name": name, "profile": {"real_name": name, "email": mail}} for id, name, mail in users]
        export.writestr("users.json", json.dumps(people))
        export.writestr("channels.json", json.dumps([{"id": "C1", "name": "chess", "members": ["UA", "UDQ99"]}]))
        message = {"type": "message", "user": "UDQ99", "text": "<@UA> hi", "ts": "1700000000.000100"}
        export.writestr("chess/2023-11-14.json", json.dumps([message]))
    return path


@pytest.fixture(scope="module")
def original(tmp_path_factory, slack):
    workspace = Workspace(tmp_path_factory.mktemp("original") / "workspace")
    workspace.import_(**TABLES)
    workspace.import_(slack)
    workspace.settings(url="https://whomto.example.org")
    workspace.access.links()
    workspace.rounds.pair()
    workspace.feedback("dq7734", "e1", "interested", comment="her-secret-hobby " * 400)
    workspace.feedback("e1", "dq7734", "interested")
    workspace.feedback("e1", "e2", "knows", comment="Through Dara Quillon")
    workspace.feedback("e2", "e1", "knows", comment="From school")
    workspace.member("dq7734").add_fact("topic", "her-secret-hobby too")
    pages = {"dq7734": b"her-secret-hobby", "e1": b"<p>I work with D&aacute;ra Quillon</p>", "e2": b"<p>Ben</p>"}
    for person, page in pages.items():
        Cache(workspace.path / "profiles", person).keep_download("u", Download("https://a.example", "text/html", page))
    with closing(sqlite3.connect(workspace.path / "choices.sqlite", isolation_level=None)) as database:
        database.execute("PRAGMA secure_delete = OFF")  # Free pages, as an earlier release left them.
        database.execute("CREATE TABLE old AS SELECT * FROM feedback")
        database.execute("DROP TABLE old")
    return workspace.path


@pytest.fixture
def workspace(original, tmp_path):
    return Workspace(shutil.copytree(original, tmp_path / "w"))


def traces(workspace):
    """In every byte of every file, and in what the packed ones hold."""
    found = set()
    for file in filter(lambda path: path.is_file(), workspace.path.rglob("*")):
        content = file.read_bytes()
        if file.suffix == ".parquet":
            content += pl.read_parquet(io.BytesIO(content)).write_csv().encode()
        found |= {(trace, file.name) for trace in TRACES if trace.encode() in content.lower()}
    return found


def test_nothing_is_left_in_any_file_and_imports_bring_nothing_back(workspace, slack):
    serving = Workspace(workspace.path, serving=True)
    assert "dq7734" in serving.people()["id"]
    assert workspace.forget("dara quillon", dry_run=True).rows == 15
    assert {trace for trace, _ in traces(workspace)} == set(TRACES)

    assert workspace.forget("dara quillon").name == "Dára Quillon"
    assert traces(workspace) == set()
    assert serving.people()["id"].to_list() == ["e1", "e2", "e3"]
    for name, rows in TABLES.items():
        workspace.import_(**{name: rows})
    feedback = pl.DataFrame({"person": ["e3", "dq7734"], "candidate": ["Dara Quillon", "e3"], "verdict": "knows"})
    workspace.import_(feedback=feedback)
    assert any("erased" in note for note in workspace.import_(slack).notes)
    workspace.build()
    assert traces(workspace) == set()


def test_what_is_other_peoples_stays(workspace):
    workspace.forget("dq7734")
    assert workspace.feedback("e2", "e1").comment == "From school"
    assert workspace.feedback("e1", "e2").verdict == "knows"
    assert {fact.entity for id in ("e1", "e2") for fact in workspace.member(id).facts()} == {
        *("Joint work", "#chess", "Acme Robotics")
    }
    assert workspace.member("e2").data()["cached_pages"] == ["https://a.example"]


def test_they_stay_out_under_a_new_id_while_a_newcomer_with_their_id_or_name_comes_in(workspace):
    workspace.forget("dq7734")
    newcomers = [("dq7734", "Eve Novak", "eve@example.org", None), ("n2", "Dara Quillon", "other@example.org", None)]
    renumbered = STAFF.with_columns(pl.col("id").replace("dq7734", "n1"), manager_id=pl.lit(None, pl.String))
    workspace.import_(people=pl.concat([renumbered, pl.DataFrame(newcomers, STAFF.schema, orient="row")]))
    workspace.import_(follows=pl.DataFrame({"source": ["n1", "dq7734", "Dara Quillon"], "target": "e1"}))
    assert workspace._data.network().people["id"].to_list() == ["dq7734", "e1", "e2", "e3", "n2"]
    assert workspace._data.network()["follows"].height == 2


@pytest.mark.parametrize("chat_too", [False, True])
def test_somebody_who_has_already_left_is_erased_by_their_email(workspace, chat_too):
    for source in ("follows", "papers", "facts", *["slack"] * chat_too):
        workspace.remove(source)
    workspace.import_(people=STAFF.head(3).drop("manager_id"), force=True)
    workspace.forget("d.quillon@example.org")
    assert {trace for trace, _ in traces(workspace)} <= {"quillon"}  # Others' texts: the full name is no longer known.
    workspace.import_(people=STAFF)
    assert workspace.people().height == 3


def test_nobody_is_erased_for_a_near_miss(workspace):
    with pytest.raises(UnknownPersonError, match="Did you mean"):
        workspace.forget("Dara Quillo")
    assert workspace.people().height == 4


def test_the_download_has_ones_own_rows_from_every_source_and_nobody_absent(workspace):
    workspace.member("e3").set_status("out")
    data = json.loads(json.dumps(workspace.member("dq7734").data()))
    assert [(account["system"], account["id"]) for account in data["accounts"]] == [("", "dq7734"), ("slack", "UDQ99")]
    assert [(row["source"], row["target"]) for row in data["follows"]] == [
        ("Dára Quillon", None),
        ("Ada Okoro", "Dára Quillon"),
    ]
    assert [row["candidate"] for row in data["feedback"]] == ["Ada Okoro"]
    assert all(data[part] for part in ("facts", "messages", "posts", "own_facts", "seats", "sign_in_keys"))
    assert "Chen" not in str(data) and "hash" not in str(data)


def test_no_stored_table_keeps_them_in_a_buffer_that_other_rows_share(tmp_path):
    rows = [
        f"dn: uid={uid},dc=example\nobjectClass: inetOrgPerson\nuid: {uid}\ncn: {name}\nmail: {uid}@example.org\n"
        for uid, name in (("e1", "Adaeze Okoro-Smith"), ("dq7734", "Dara Maria Quillon"), ("e2", "Benjamin Carter"))
    ]
    (tmp_path / "people.ldif").write_text("\n".join(rows))
    workspace = Workspace(tmp_path / "w")
    workspace.import_(tmp_path / "people.ldif")
    workspace.forget("dq7734")
    assert traces(workspace) == set()
    workspace.import_(tmp_path / "people.ldif")
    assert traces(workspace) == set()


def test_their_name_leaves_labels_and_texts_however_it_is_written(tmp_path):
    workspace = Workspace(tmp_path)
    teams = ["Sales (Dára Quillon)", "Sales (Quillon, Dara)", "Dara Quillon's team", "Sales"]
    people = STAFF.with_columns(department=pl.Series(teams), title=pl.lit("Assistant to Dara Quillon"))
    groups = pl.DataFrame({"person": ["e1", "e2"], "group": "dara-quillon-farewell"})
    workspace.import_(people=people, memberships=groups)
    workspace.member("e1").hide_fact("group", "dara-quillon-farewell")
    workspace.feedback("e1", "e2", "knows", comment="Ask d.quillon@example.org.")
    workspace.feedback("e2", "e1", "knows", comment="At Dara Quillon\u2019s party")
    workspace.profiles.review("e1", reject="https://example.org/~dara-quillon/")
    workspace.forget("dq7734")
    for _ in range(2):
        assert traces(workspace) == set()
        assert workspace.people()["department"].to_list() == ["Sales (…)", "Sales (…)", "…'s team"]
        assert [(fact.entity, fact.hidden) for fact in workspace.member("e1").facts()] == [("…-farewell", True)]
        workspace.import_(people=people, memberships=groups)


def test_somebody_who_shares_their_address_stays(tmp_path):
    workspace = Workspace(tmp_path)
    tickets = pl.DataFrame({"id": ["t1", "t2"], "name": ["Dara Quillon", "Eve Novak"], "email": STAFF["email"][3]})
    workspace.import_(people=STAFF, attendees=tickets)
    workspace.resolve("person", "dq7734", "t1", True)
    workspace.forget("Dara Quillon")
    workspace.import_(follows=pl.DataFrame({"source": ["e1"], "target": ["e2"]}))
    assert workspace.people()["name"].to_list() == ["Eve Novak"]


def test_forgetting_somebody_again_is_no_error(workspace):
    workspace.forget("dq7734")
    assert [workspace.forget(text).rows for text in ("dq7734", "Quillon, Dara", "d.quillon@example.org")] == [0, 0, 0]


def test_an_institution_of_their_name_stays_and_a_likely_byline_is_pointed_out(tmp_path):
    workspace, place = Workspace(tmp_path / "w"), "Simon Fraser University"
    workspace.import_(attendees=pl.DataFrame({"name": ["Simon Fraser", "Eve Novak"], "affiliation": ["Udine", place]}))
    (tmp_path / "works.bib").write_text("@article{a, title={On trees}, author={Fraser, S. and Novak, Eve}, year=2020}")
    workspace.import_(tmp_path / "works.bib")
    assert workspace.forget("Simon Fraser").similar == ["S. Fraser"]
    workspace.forget("S. Fraser")
    assert workspace.people()["institution"].to_list() == [place]
    assert workspace._data.network().people["name"].to_list() == ["Eve Novak"]


def test_their_name_leaves_papers_and_cached_pdfs(workspace):
    papers = pl.DataFrame({"title": ["For Dara Quillon"], "abstract": "As Dára Quillon has shown.", "authors": "e1"})
    workspace.import_(papers=papers, force=True)
    for person, line in {"e2": "Advisor: Dara Quillon", "e3": "Advisor: Eve Novak"}.items():
        head, _, rest = pdf([line]).partition(b"<<>>stream\n")
        text, end, tail = rest.partition(b"\nendstream")
        packed = head + b"<</Filter/FlateDecode>>stream\n" + zlib.compress(text) + end + tail
        assert b"Advisor" not in packed
        Cache(workspace.path / "profiles", person).keep_download("cv", Download("cv", "application/pdf", packed))
    workspace.forget("dq7734")
    assert ["cv" in workspace.member(person).data()["cached_pages"] for person in ("e2", "e3")] == [False, True]
    for _ in range(2):
        assert traces(workspace) == set() and "For …" in {fact.entity for fact in workspace.member("e1").facts()}
        workspace.import_(papers=papers)


@pytest.mark.parametrize(("name", "is_erased"), [("Dara Quillon", True), ("D. Quillon", False)])
def test_a_chat_account_that_waits_for_review_goes_too_if_only_they_have_its_full_name(tmp_path, name, is_erased):
    (export := tmp_path / "slack").mkdir()
    users = [{"id": "UDQ99", "name": "dq", "profile": {"real_name": name}}]
    (export / "users.json").write_text(json.dumps([*users, {"id": "UA", "name": "ada", "profile": {}}]))
    (export / "channels.json").write_text(json.dumps([{"id": "C1", "name": "chess", "members": ["UA", "UDQ99"]}]))
    (workspace := Workspace(tmp_path / "w")).import_(people=STAFF)
    workspace.import_(export)
    found = workspace.forget("dq7734")
    assert (found.accounts if is_erased else found.similar) == ["slack:UDQ99"]
    workspace.import_(export)
    assert (traces(workspace) == set()) == is_erased
