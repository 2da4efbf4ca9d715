"""From a CSV of names to lists, against a server on loopback that plays the web and the search services."""

import json
import os
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import httpx2
import polars as pl
import pytest

from whomto import Workspace
from whomto.cli import main
from whomto.errors import InputError, UnknownPersonError
from whomto.profiles.guard import Guard

KEY = "brave-key-123"
ORCID = "0000-0002-1825-0097"
LOCAL = {"allow_hosts": ["127.0.0.1"], "delay": 0}
FLAGS = ["--allow-host", "127.0.0.1", "--delay", "0"]
NAMES = """name,affiliation,homepage,consent
Ines Varga,University of Udine,,yes
Tom Weller,Leiden University,,yes
Mara Lindqvist,Aalto University,{base}/~mara/,yes
Omar Haddad,University of Bergen,,yes
Nora Quill,University of Bergen,{base}/~quill/,no
"""


def html(title, body):
    return f"<html><head><title>{title}</title></head><body><h1>{title}</h1>{body}</body></html>"


def pdf(*lines):
    text = "BT /F1 11 Tf 50 750 Td 16 TL " + " ".join(f"({line}) '" for line in lines) + " ET"
    font = "<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    return (
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        f"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources{font}/Contents 4 0 R>>endobj\n"
        f"4 0 obj<</Length {len(text)}>>stream\n{text}\nendstream endobj\ntrailer<</Root 1 0 R>>\n%%EOF"
    )


PAGES = {
    "/robots.txt": "User-agent: *\nDisallow: /~mara/publications",
    "/~ivarga/": html(
        "Ines Varga",
        "<p>I am a professor at the University of Udine. I received my PhD from the University of Tartu in 2011.</p>"
        '<a href="/about">About</a>',
    ),
    "/~ivarga/cs101/": html("CS 101: Algorithms", "<p>Taught by Ines Varga</p><h2>Syllabus</h2><h2>Grading</h2>"),
    "/~varga/": html("Ines Varga", "<p>I am a lecturer at Monash University. My research is on volcanoes.</p>"),
    "/~weller/": html(
        "Tom Weller", "<p>I am a researcher. I received my PhD from the University of Tartu in 2013.</p>"
    ),
    "/~mara/": html(
        "Mara Lindqvist",
        '<p>I am a postdoc at Aalto University.</p><nav><a href="cv.pdf">CV</a> <a href="gone/about">About</a> '
        '<a href="publications">Publications</a> <a href="student.pdf">CV</a></nav>',
    ),
    "/~mara/cv.pdf": pdf("Mara Lindqvist", "Education", "PhD in Computer Science, University of Tartu, 2015-2019"),
    "/~mara/student.pdf": pdf("Pia Ode", "Education", "BSc in Physics, University of Ghana, 2019-2022"),
    "/~haddad/": html("Omar Haddad", "<p>I am a professor at the University of Bergen.</p>"),
    "/~haddad2/": html("Omar Haddad", "<p>I am a lecturer in law at the University of Bergen.</p>"),
}
RESULTS = {
    "Ines Varga University of Udine": ["/~varga/", "/~ivarga/cs101/", "/~ivarga/", "/~weller/", "/missing"],
    "Tom Weller Leiden University": ["/~weller/"],
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, server = urlsplit(self.path), self.server
        server.asked.append(self.path)
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        results = [{"url": server.base + path, "title": "A result"} for path in server.results.get(query.get("q"), [])]
        status, body = 200, server.pages.get(url.path)
        if url.path == "/search":
            status = 200 if query.get("format") == "json" and server.serves_json else 403
            body = {"query": query["q"], "results": results, "unresponsive_engines": []}
        elif url.path == "/res/v1/web/search":
            status = 200 if self.headers["X-Subscription-Token"] == KEY else 401
            body = {"web": {"results": results}} if results else {}
        elif url.path == "/v3.0/expanded-search/":
            body = {"expanded-result": [{"orcid-id": ORCID}] if "Omar Haddad" in query["q"] else None}
        elif url.path == f"/v3.0/{ORCID}/record":
            body = {"person": {"researcher-urls": {"researcher-url": [{"url": {"value": f"{server.base}/~haddad/"}}]}}}
        self.send_response(404 if body is None else status)
        self.send_header("Content-Type", "application/json" if isinstance(body, dict) else "text/html")
        self.end_headers()
        self.wfile.write((json.dumps(body) if isinstance(body, dict) else body or "").encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.base, server.asked, server.serves_json = f"http://127.0.0.1:{server.server_port}", [], True
        server.pages, server.results = dict(PAGES), dict(RESULTS)
        services = {"WHOMTO_BRAVE_URL": f"{server.base}/res/v1/web/search", "WHOMTO_ORCID_URL": f"{server.base}/v3.0"}
        monkeypatch.setattr(os, "environ", {"COLUMNS": "300", **services})
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def workspace(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("names.csv").write_text(NAMES.format(base=server.base))
    workspace = Workspace()
    workspace.import_("names.csv")
    return workspace


@pytest.fixture
def run(monkeypatch, capfd):
    for process_wide in ("gc.freeze", "gc.set_threshold", "signal.signal"):
        monkeypatch.setattr(process_wide, lambda *_: None)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["whomto", *arguments])
        with pytest.raises(SystemExit) as exit:
            main()
        out, err = capfd.readouterr()
        assert exit.value.code == 0, err
        return out

    return run


def statuses(workspace, person):
    rows = workspace.profiles.review(person).select("url", "status").iter_rows()
    return {urlsplit(url).path: status for url, status in rows}


def attendee(workspace, **columns):
    workspace.import_(attendees=pl.DataFrame(columns), force=True)


@pytest.mark.parametrize("service", ["searxng", "brave"])
def test_from_names_to_lists_that_quote_the_pages(server, workspace, run, service):
    os.environ |= {"WHOMTO_SEARXNG_URL": server.base} if service == "searxng" else {"WHOMTO_BRAVE_KEY": KEY}
    found = run("profiles", "find", *FLAGS)
    assert "Accepted 2 homepages for 2 of 4 people" in found and "Omar Haddad: no result looks like" in found
    queue = [(row["name"], row["url"]) for row in json.loads(run("profiles", "review", "--json"))]
    assert queue == [("Ines Varga", f"{server.base}/~varga/"), ("Tom Weller", f"{server.base}/~weller/")]
    run("profiles", "review", "tom weller", "--accept", f"{server.base}/~weller/")
    assert "Fetched 4 pages for 3 of 4 people" in run("profiles", "fetch", *FLAGS)
    run("profiles", "extract", "--out", "facts.csv")
    run("build", "--method", "rsr")

    reasons = {row["name"]: row["reason"] for row in json.loads(run("recommend", "Ines Varga", "--json"))}
    assert "University of Tartu" in reasons["Tom Weller"] and "University of Tartu" in reasons["Mara Lindqvist"]
    assert '"PhD in Computer Science, University of Tartu, 2015-2019"' in reasons["Mara Lindqvist"]
    why = run("why", "Ines Varga", "Mara Lindqvist")
    assert "I received my PhD from the University of Tartu in 2011" in why and f"{server.base}/~mara/cv.pdf" in why
    facts = Path("facts.csv").read_text()
    assert "Monash" not in facts and "Ghana" not in facts
    assert not [path for path in server.asked if "uill" in path or path in ("/about", "/~mara/publications")]
    assert not [path for path in server.asked if "Mara" in path or path.startswith("/v3.0")]
    stored = [path for path in workspace.path.rglob("*") if path.is_file()]
    assert not [path for path in stored if KEY.encode() in path.read_bytes() or path.stat().st_mode & 0o077]


def test_a_list_saved_as_people_keeps_its_affiliations_but_not_a_staff_lists_company(server, tmp_path):
    (tmp_path / "people.csv").write_text("Name,Affiliation\nInes Varga,University of Udine\n")
    (tmp_path / "staff.csv").write_text("Name,Company\nTom Weller,Acme\nUma Rao,Acme\n")
    workspace = Workspace(tmp_path / "data")
    workspace.import_(tmp_path)
    workspace.profiles.find(searxng=server.base, **LOCAL)
    assert statuses(workspace, "Ines Varga")["/~ivarga/"] == "sure"
    assert "Weller" in "".join(server.asked) and "Acme" not in "".join(server.asked)


def test_a_second_run_asks_only_for_what_failed(server, workspace):
    def both(**options):
        server.asked.clear()
        workspace.profiles.find(searxng=server.base, **LOCAL, **options)
        return workspace.profiles.fetch(**LOCAL, **options)

    first = both()
    assert {urlsplit(url).path: why for url, why in first.skipped.items()} == {
        "/~mara/student.pdf": "it does not name them, so it may be somebody else's",
        "/~mara/gone/about": "the server answered 404",
        "/~mara/publications": "robots.txt forbids it",
    }
    assert both() == first
    assert set(server.asked) == {"/robots.txt", "/missing", "/~mara/gone/about"}
    assert both(refresh=True) == first and "/~mara/cv.pdf" in server.asked


def test_decisions_outlive_the_cache_and_a_rejection_removes_the_facts(server, workspace):
    profiles = workspace.profiles
    profiles.fetch(**LOCAL)
    assert set(profiles.extract().facts["person"]) == {"Mara Lindqvist"}
    assert "University of Tartu" in {fact.entity for fact in workspace.member("Mara Lindqvist").facts()}
    profiles.review("Mara Lindqvist", reject=f"{server.base}/~mara/index.html")
    assert "University of Tartu" not in {fact.entity for fact in workspace.member("Mara Lindqvist").facts()}
    assert profiles.extract().facts.is_empty()
    assert "facts" not in {table for table, rows in workspace.import_("names.csv").tables.items() if rows}
    shutil.rmtree(workspace.path / "profiles")
    assert statuses(Workspace(), "Mara Lindqvist") == {"/~mara/": "rejected"}
    assert workspace.feedback("Ines Varga", "Tom Weller", "knows").verdict == "knows"


def test_withdrawing_consent_erases_the_cache(server, workspace):
    workspace.profiles.fetch(**LOCAL)
    attendee(workspace, name=["Mara Lindqvist", "Tom Weller"], consent=[False, True])
    with pytest.raises(UnknownPersonError):
        workspace.profiles.fetch("Mara Lindqvist", **LOCAL)
    assert list((workspace.path / "profiles").iterdir()) == []


def test_listed_people_who_do_not_attend_are_profiled_but_not_co_authors(server, workspace):
    staff = pl.DataFrame(
        {"id": ["a", "b", "u77"], "name": ["Ada Okoro", "Ben Ito", None], "active": [True, False, True]}
    )
    workspace.import_(people=staff, papers=pl.DataFrame({"title": ["On graphs"], "authors": ["Ines Varga; Cy Dunn"]}))
    workspace.profiles.find(searxng=server.base, **LOCAL)
    assert [name for name in ("Okoro", "Ito", "Dunn", "u77") if name in "".join(server.asked)] == ["Okoro"]


def test_two_fitting_sites_are_sure_only_if_one_links_to_the_other(server, workspace):
    server.results["Omar Haddad University of Bergen"] = ["/~haddad/", "/~haddad2/"]
    workspace.profiles.find("Omar Haddad", searxng=server.base, **LOCAL)
    assert set(statuses(workspace, "Omar Haddad").values()) == {"waiting"}
    server.pages["/~haddad2/"] += '<a href="/~haddad">My other page</a>'
    assert workspace.profiles.find("Omar Haddad", searxng=server.base, refresh=True, **LOCAL).pages == 2


def test_a_page_with_a_common_name_is_sure_only_with_the_persons_address(server, workspace):
    server.pages["/~iv/"] = html("Ines Varga", "<p>I am a professor at the University of Ghana.</p>")
    server.results["Ines Varga University of Udine"] = ["/~varga/", "/~iv/", "/~ivarga/"]
    assert workspace.profiles.find("Ines Varga", searxng=server.base, **LOCAL).pages == 0
    attendee(workspace, name="Ines Varga", affiliation="University of Udine", email="ines@example.org")
    server.pages["/~ivarga/"] += '<a href="mailto:ines@example.org">Mail</a>'
    assert workspace.profiles.find("Ines Varga", searxng=server.base, refresh=True, **LOCAL).pages == 1


def test_a_page_that_fits_two_listed_people_waits(server, workspace):
    attendee(workspace, id=["1", "2"], name=["Ines Varga"] * 2, affiliation=["University of Udine"] * 2)
    assert workspace.profiles.find(searxng=server.base, **LOCAL).pages == 0
    assert statuses(workspace, "1")["/~ivarga/"] == "waiting"


def test_orcid_is_asked_when_wanted_or_given(server, workspace):
    workspace.profiles.find(orcid=True, **LOCAL)
    assert statuses(workspace, "Omar Haddad") == {"/~haddad/": "sure"}
    attendee(workspace, id=["o"], name=["Omar Haddad"], homepage=[f"https://orcid.org/{ORCID}"])
    server.asked.clear()
    workspace.profiles.find(**LOCAL)
    assert statuses(workspace, "o") == {"/~haddad/": "sure"} and server.asked[0] == f"/v3.0/{ORCID}/record"


def test_a_service_that_is_not_set_up_right_is_named_and_left_alone(server, workspace):
    attendee(workspace, name=[f"Ada Okoro{letter}" for letter in "abcdefghijkl"])
    with pytest.raises(InputError, match="nothing to search with"):
        workspace.profiles.find(**LOCAL)
    server.serves_json = False
    with pytest.raises(InputError, match=r"add json to search\.formats"):
        workspace.profiles.find(searxng=server.base, **LOCAL)
    assert len(server.asked) == 5
    os.environ["WHOMTO_BRAVE_KEY"] = "wrong"
    with pytest.raises(InputError, match="401; check WHOMTO_BRAVE_KEY"):
        workspace.profiles.find(**LOCAL)


def test_search_results_and_given_homepages_go_through_the_guard(server, workspace, monkeypatch):
    async def resolve(host):
        return ["10.0.0.1"]

    dialled = []
    monkeypatch.setattr(
        "whomto.profiles.crawl.Guard", lambda hosts: Guard(hosts, resolve, httpx2.MockTransport(dialled.append))
    )
    assert workspace.profiles.find(searxng=server.base, delay=0).pages == 1
    missing = {one.name: one.why for one in workspace.profiles.fetch(delay=0).missing}
    assert "--allow-host" in missing["Mara Lindqvist"] and dialled == []


def test_a_proxy_in_the_environment_is_not_used(server, workspace):
    os.environ |= dict.fromkeys(["HTTP_PROXY", "http_proxy", "ALL_PROXY"], server.base)
    assert workspace.profiles.fetch(**LOCAL).pages == 2
    assert all(path.startswith("/") for path in server.asked)  # A proxy is sent whole addresses.


def test_saved_pages_need_no_workspace(tmp_path, monkeypatch, run):
    monkeypatch.chdir(tmp_path)
    Path("saved/pages").mkdir(parents=True)
    Path("saved/people.csv").write_text("id,name\n007,Mara Lindqvist\n8,Tom Weller\n")
    Path("saved/pages/007.pdf").write_text(PAGES["/~mara/cv.pdf"])
    run("profiles", "train", "saved", "--out", "model.json")
    said = run("profiles", "extract", "saved", "--out", "facts.csv", "--model", "model.json")
    assert "No profile for Tom Weller: " in said
    assert "007,education,University of Tartu" in Path("facts.csv").read_text()
    assert not Path("whomto-data").exists()


def test_review_does_not_tell_who_opted_out(tmp_path):
    workspace = Workspace(tmp_path / "out")
    homepages = ["https://example.org/a", None]
    workspace.import_(
        attendees=pl.DataFrame({"id": ["a", "b"], "name": ["Ada Byron", "Bo Chen"], "homepage": homepages})
    )
    workspace.profiles.review("a", reject="example.org/other")

    def seen():
        return [workspace.profiles.review(one, decided=one is None).rows() for one in ("a", "b", None)]

    before = seen()
    for person in "ab":
        workspace.member(person).set_status("out")
    assert seen() == before and list(map(len, before)) == [2, 0, 1]
