"""`profiles enrich`, against a server on loopback that plays OpenAlex and ORCID."""

import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import polars as pl
import pytest
from test_conference_works import orcid_record

from whomto import Workspace
from whomto.cli import main
from whomto.errors import InputError, UnknownPersonError, WorkspaceError

SITE = "https://openalex.org/"
ORCID = "0000-0002-1825-0097"
NAMES = """id,name,affiliation,homepage,consent
ines,Ines Varga,University of Udine,,yes
tom,Tom Weller,Leiden University,,yes
mara,Mara Lindqvist,Aalto University,https://orcid.org/0000-0002-1825-0097,yes
omar,Omar Haddad,University of Bergen,,yes
nora,Nora Quill,University of Bergen,,no
"""


def author(key, name, now, before=None, orcid=None):
    stays = [{"institution": {"display_name": place}, "years": [year]} for place, year in ((now, 2025), (before, 2010))]
    return {
        "id": SITE + key,
        "display_name": name,
        "orcid": orcid and f"https://orcid.org/{orcid}",
        "affiliations": stays[: 2 if before else 1],
        "last_known_institutions": [{"display_name": now}],
        "topics": [{"display_name": f"Topic of {key}"}],
    }


AUTHORS = [
    author("A1", "Inés Varga", "University of Udine", "University of Tartu"),
    author("A2", "Ines Varga", "Monash University"),
    author("A3", "Tom Weller", "Monash University", "Leiden University"),
    author("A4", "M. Lindqvist", "KTH", orcid=ORCID),
    author("A5", "Nora Quill", "University of Bergen"),
    author("A6", "Cy Dunn", "University of Ghana"),
    author("A7", "Cy Dunn", "University of Chile"),
    author("A8", "Pia Ode", "University of Ghana"),
]


def work(number, *keys, doi=None):
    byline = [{"author": one} for one in AUTHORS if one["id"].removeprefix(SITE) in keys]
    title = f"A study of graph number {number}"
    return {
        "id": f"{SITE}W{number}",
        "doi": doi,
        "display_name": title,
        "publication_year": 2020,
        "authorships": byline,
    }


WORKS = [
    work(0, "A1", "A3", "A5", "A6", "A8"),
    work(1, "A4", "A2", "A7", "A8", doi="https://doi.org/10.1000/abc"),
    *(work(number, "A1") for number in range(2, 7)),
]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, server = urlsplit(self.path), self.server
        server.asked.append(self.path)
        server.keys.add((url.path.startswith("/v3.0"), self.headers["Authorization"]))
        server.on_request()
        status, headers, body = 200, {}, None
        if server.errors:
            status = server.errors.pop()
        elif server.quota <= 0:
            status, headers = 429, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "10000"}
        else:
            server.quota -= 1
            body = self.answer(url.path, {name: values[0] for name, values in parse_qs(url.query).items()})
            status = 404 if body is None else 200
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def answer(self, path, query):
        authors, wanted = self.server.authors, query.get("filter", "").partition(":")[2]
        if path == "/authors":
            if wanted:
                found = [one for one in authors if (one["orcid"] or "").endswith(wanted)]
            else:
                found = [one for one in authors if query["search"].split()[-1] in one["display_name"].lower()]
            return {"meta": {"count": len(found) + self.server.unseen}, "results": found}
        if path == "/works":
            found = [one for one in WORKS if any(by["author"]["id"] == SITE + wanted for by in one["authorships"])]
            at = int(query["cursor"].replace("*", "0"))
            meta = {"count": len(found), "next_cursor": str(at + 2) if at < len(found) else None}
            return {"meta": meta, "results": found[at : at + 2]}
        if path == "/v3.0/expanded-search/":
            omar = {"orcid-id": ORCID[:-1] + "X", "given-names": "Omar", "family-names": "Haddad"}
            omar["institution-name"] = ["University of Bergen"]
            return {"expanded-result": [omar] if "Omar" in query["q"] else None}
        if path.endswith("/record"):
            return orcid_record(path.split("/")[2], "Somebody")
        return next((one for one in authors if one["id"] == SITE + path.removeprefix("/authors/")), None)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        base = f"http://127.0.0.1:{server.server_port}"
        server.asked, server.errors, server.keys, server.quota, server.unseen = [], [], set(), 10**6, 0
        server.authors, server.on_request = list(AUTHORS), lambda: None
        services = {"WHOMTO_OPENALEX_URL": base, "WHOMTO_ORCID_URL": f"{base}/v3.0"}
        monkeypatch.setattr(os, "environ", {"COLUMNS": "300", **services})
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def workspace(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("names.csv").write_text(NAMES)
    workspace = Workspace()
    workspace.import_("names.csv")
    return workspace


def enrich(workspace, *people, **options):
    return workspace.profiles.enrich(*people, delay=0, **options)


def byline(workspace, number):
    network = workspace._data.network()
    paper = network["papers"]["title"].index_of(f"A study of graph number {number}")
    return sorted(network.people["id"].gather(network["authorships"].filter(paper=paper)["person"]))


def facts(workspace, person):
    return {(fact.relation, fact.entity) for fact in workspace.member(person).facts()}


def test_sure_matches_are_imported_and_the_others_wait(server, workspace):
    heard = []
    found = enrich(workspace, announce=lambda text: heard.append((text, len(server.asked))))
    assert heard == [(found.plan, 0)]
    assert "OpenAlex (127.0.0.1) will receive the names or author ids of 4 people" in found.plan
    assert "about 1 minute" in found.plan
    assert (found.people, found.papers, found.waiting, found.left) == (4, 7, 1, 0)
    assert {one.person: one.why for one in found.missing} == {
        "tom": "waiting for `whomto profiles review`",
        "omar": "no author has this name",
    }
    assert {("employment", "University of Tartu"), ("publication", "Topic of A1")} <= facts(workspace, "ines")
    assert not any(word in path.lower() for path in server.asked for word in ("quill", "v3.0", "udine", "lindqvist"))
    # Tom waits, Nora said no, and A2 is only Ines's namesake.
    assert byline(workspace, 0) == ["Cy Dunn (A6)", "Pia Ode", "ines"]
    assert byline(workspace, 1) == ["Cy Dunn (A7)", "Pia Ode", "mara"]

    server.asked.clear()
    assert enrich(workspace).papers == 7 and not server.asked


def test_a_rejected_authors_papers_and_facts_go_at_once_and_a_waiting_one_takes_nothing(server, workspace):
    def held(person):
        return {(fact.relation, fact.entity) for fact in workspace.member(person).facts()}

    bare = held("ines")
    enrich(workspace)
    found = {person: held(person) for person in ("ines", "mara")}
    assert found["ines"] > bare
    workspace.profiles.review("tom", reject=SITE + "A3")
    assert {person: held(person) for person in found} == found
    workspace.profiles.review("ines", reject=SITE + "A1")
    assert (held("ines"), held("mara")) == (bare, found["mara"])


def test_a_review_adds_and_removes_authors(server, workspace):
    enrich(workspace)
    ((person, url, doubt),) = workspace.profiles.review().select("person", "url", "doubt").rows()
    assert (person, url) == ("tom", SITE + "A3") and "past one" in doubt
    workspace.profiles.review("tom", accept=url)
    workspace.profiles.review("ines", reject="openalex.org/a1")
    workspace.profiles.review("omar", accept="A404")
    found = enrich(workspace)
    assert (found.papers, found.waiting, found.left) == (2, 0, 0)
    assert [one.why for one in found.missing] == ["every match was rejected", "their author profile no longer exists"]
    assert byline(workspace, 0) == ["Cy Dunn (A6)", "Pia Ode", "tom"]
    with pytest.raises(InputError, match="No homepage is known"):
        workspace.import_(attendees=pl.DataFrame({"id": ["tom"], "name": ["Tom Weller"]}), force=True)
        workspace.profiles.fetch()


@pytest.mark.parametrize("doubt", ["several authors", "too common", "two on the list"])
def test_a_match_that_could_be_a_namesake_waits(server, workspace, doubt):
    if doubt == "several authors":
        server.authors.append(author("A9", "Ines Varga", "University of Udine"))
    elif doubt == "too common":
        server.unseen = 500
    else:
        Path("names.csv").write_text(NAMES + "other,Ines Varga,University of Udine,,no\n")
        workspace.import_("names.csv")
    assert enrich(workspace, "ines").papers == 0
    assert doubt in workspace.profiles.review()["doubt"][0]


def test_it_stops_at_the_quota_and_goes_on_without_asking_twice(server, workspace):
    answered, papers = [], []
    server.on_request = lambda: server.quota > 0 and answered.append(server.asked[-1])
    for _ in range(5):
        server.quota = 3
        found = enrich(workspace)
        papers.append(found.papers)
        if not found.left:
            break
        assert found.stopped == "OpenAlex's quota is spent; run this again in 3 hours"
    assert len(papers) > 2 and papers == sorted(papers) and (papers[-1], found.stopped) == (7, None)
    assert len(answered) == len(set(answered))
    server.quota = 2
    assert enrich(workspace, refresh=True).papers == 7  # What it had serves until the new is whole.


def test_failures_are_tried_again_and_an_outage_is_an_error(server, workspace):
    server.errors = [500, 429]
    assert enrich(workspace, "mara").papers == 1
    server.errors = [403, 403]
    assert enrich(workspace, "mara", refresh=True).papers == 1 and not server.errors
    server.errors = [403] * 99
    with pytest.raises(InputError, match="answered 403, which means slow down"):
        enrich(workspace, "tom")
    assert len(server.errors) == 99 - 3
    server.errors = [401] * 99
    with pytest.raises(InputError, match="answered 401; check WHOMTO_OPENALEX_KEY"):
        enrich(workspace)
    server.errors = [200] * 99
    with pytest.raises(InputError, match="not the JSON of its API"):
        enrich(workspace)
    assert "mara" in byline(workspace, 1)


def test_orcid_is_asked_only_when_wanted_and_never_gets_the_key(server, workspace):
    os.environ["WHOMTO_OPENALEX_KEY"] = "key-123"
    found = enrich(workspace, orcid=True)
    assert "ORCID (127.0.0.1) will receive" in found.plan and "non-commercial" in found.plan
    assert found.papers == 7 and {"mara", "omar"} <= set(byline(workspace, 1))
    assert ("employment", "Aalto University") in facts(workspace, "omar")
    assert server.keys == {(False, "Bearer key-123"), (True, None)}
    assert not any(b"key-123" in file.read_bytes() for file in workspace.path.rglob("*") if file.is_file())


def test_only_those_who_take_part_are_looked_up_or_cached(server, workspace):
    def cached():
        return b"".join(file.read_bytes() for file in (workspace.path / "profiles").rglob("*") if file.is_file())

    enrich(workspace)
    assert b"Topic of A1" in cached()
    workspace.member("ines").set_status("out")
    workspace.profiles.review()
    assert b"Topic of A1" not in cached() and b"Topic of A4" in cached()
    with pytest.raises(UnknownPersonError):
        enrich(workspace, "ines")
    assert workspace.profiles.review("ines").is_empty()  # As for somebody of whom nothing was found.

    workspace.import_(attendees=pl.read_csv("names.csv").drop("consent"), force=True)
    workspace.settings(opt_in=True)
    workspace.member("tom").set_status("in")
    server.asked.clear()
    assert enrich(workspace, refresh=True).papers == 0
    assert ["weller" in path for path in server.asked] == [True] and b"Topic of A4" not in cached()


def test_somebody_who_is_forgotten_does_not_come_back_as_a_co_author(workspace):
    enrich(workspace)
    workspace.forget("tom")
    assert not any(b"Weller" in file.read_bytes() for file in (workspace.path / "profiles").glob("*/*"))
    assert enrich(workspace).papers == 7
    assert byline(workspace, 0) == ["Cy Dunn (A6)", "Pia Ode", "ines"]


def test_a_dry_run_counts_the_days_and_sends_nothing(server, workspace):
    workspace.import_(attendees=pl.DataFrame({"name": [f"Al Roy{number}" for number in range(300)]}), force=True)
    found = enrich(workspace, dry_run=True)
    assert "over 4 days" in found.plan and "WHOMTO_OPENALEX_KEY" in found.plan
    assert found.left == 300 and not server.asked


def test_exported_attendees_keep_their_ids_and_authors_are_not_looked_up(server, tmp_path):
    rows = "ID,Name,Affiliation,Registration state\n1,Ines Varga,University of Udine,Completed\n2,Bo Li,,Pending\n"
    (tmp_path / "indico.csv").write_text(rows)
    (tmp_path / "works.json").write_text(json.dumps(work(9, "A3", "A5")))
    workspace = Workspace(tmp_path / "data")
    workspace.import_(tmp_path / "works.json")
    with pytest.raises(WorkspaceError, match="no list of people"):
        enrich(workspace)
    workspace.import_(tmp_path / "indico.csv", force=True)
    assert enrich(workspace).people == 2
    assert ("publication", "A study of graph number 0") in facts(workspace, "Ines Varga")
    assert sum("search=" in path for path in server.asked) == 2


def test_the_command_goes_on_to_lists_with_reasons(workspace, monkeypatch, capfd):
    for process_wide in ("gc.freeze", "gc.set_threshold", "signal.signal"):
        monkeypatch.setattr(process_wide, lambda *_: None)
    monkeypatch.setattr(sys, "argv", ["whomto", "profiles", "enrich", "--delay", "0"])
    with pytest.raises(SystemExit) as exit:
        main()
    out, err = capfd.readouterr()
    assert exit.value.code == 0 and err.startswith("OpenAlex (127.0.0.1) will receive")
    assert "Found 2 of 4 people. Imported 7 papers" in out and "1 author profile waits" in out
    assert "Pia Ode" in workspace.recommend("ines").filter(candidate="mara")["reason"].item()
