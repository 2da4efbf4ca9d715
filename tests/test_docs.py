"""The manual: its examples run, its other commands parse, and its links resolve."""

import inspect
import json
import os
import re
import runpy
import shlex
import socket
import zipfile
from operator import attrgetter
from pathlib import Path
from urllib.parse import urlsplit

import polars as pl
import pytest
import test_cli
import test_enrich
import test_mail
import uvicorn
from markdown_it import MarkdownIt
from typer.main import get_command

from whomto import Workspace
from whomto.cli.commands import app
from whomto.members.member import Member

run, openalex, serve = test_cli.run, test_enrich.server, test_mail.serve

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)

STAFF = ["Ada Okoro", "Ben Carter", "Cho Min", "Dev Rao", "Eve Sand", "Fay Holm", "Gus Berg", "Hal Moss"]
GUESTS = ["Tom Weller", "Omar Haddad", *STAFF]


def tokens(page):
    for token in MarkdownIt("js-default").parse(page.read_text(encoding="utf-8")):
        yield from (token, *(token.children or ()))


def blocks(page, *languages):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info in languages]


def commands(text):
    """The arguments of each call of whomto in some lines of shell."""
    for line in text.replace("\\\n", " ").splitlines():
        for call in re.findall(r"(?:^ *|&& |; |/bin/|uv run )whomto ([^;&]+)", line):
            yield shlex.split(call, comments=True)


def leaf(arguments):
    """The command that the arguments name, and the rest of them."""
    command = get_command(app)
    while arguments and hasattr(command, "commands") and not arguments[0].startswith("-"):
        command, arguments = command.commands[arguments[0]], arguments[1:]
    return command, arguments


def flags(command):
    return {flag for each in command.params for flag in (*each.opts, *getattr(each, "secondary_opts", ()))}


def anchors(page):
    titles = re.findall(r"^#+ (.+)", re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def address(name):
    return f"{name.split()[0].lower()}@example.org"


def write_company():
    managers = [None, STAFF[0], STAFF[0], *STAFF[1:3] * 3]
    rows = [(f"E{1000 + at}", name, address(name), "AB"[at % 2], managers[at]) for at, name in enumerate(STAFF)]
    headings = ["Employee #", "Name", "Work email", "Department", "Reports to"]
    pl.DataFrame(rows, headings, orient="row").write_excel("staff.xlsx")
    keys = ["U0", "U024BE7LH", *(f"U{at}" for at in range(2, len(STAFF)))]
    users = [
        {"id": key, "name": key, "profile": {"real_name": name, "email": address(name)}}
        for key, name in zip(keys, STAFF, strict=True)
    ]
    users[1]["profile"]["email"] = users[2]["profile"]["email"] = None  # These two wait for review.
    said = [
        {"type": "message", "user": keys[at % 8], "ts": f"{1_700_000_000 + at}.0", "text": f"<@{keys[(at + 1) % 8]}>"}
        for at in range(16)
    ]
    channels = [{"id": "C1", "name": "general", "members": keys}]
    with zipfile.ZipFile("slack-export.zip", "w") as export:
        for name, content in {"users": users, "channels": channels, "general/2023-11-14": said}.items():
            export.writestr(f"{name}.json", json.dumps(content))


def write_conference(guide=ROOT / "docs" / "conference.md"):
    (sample,) = blocks(guide, "csv")
    more = (f"{name},{address(name)},Leiden University,graphs,yes\n" for name in GUESTS)
    Path("attendees.csv").write_text(sample + "".join(more))
    Path("papers.bib").write_text("@article{a, author={Varga, I. and Weller, Tom}, title={On graphs}, year=2024}")


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """An example that names a host must fail, and not reach it."""

    def look_up(host, *arguments, real=socket.getaddrinfo, **options):
        assert host == "127.0.0.1"
        return real(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)


@pytest.fixture
def follow(run, monkeypatch):
    """Run a page's shell examples in order. The server gets ready on a free port, and stops there."""
    monkeypatch.setattr(uvicorn.Server, "run", lambda _, listeners: listeners[0].close())

    def follow(page):
        os.environ["WHOMTO_PORT"] = "0"
        printed = ""
        for arguments in commands("".join(blocks(ROOT / page, "sh"))):
            smaller = ["--people", "40"] if arguments[0] == "demo" else []
            code, out, err = run(shlex.join(arguments + smaller))
            assert code == 0, (arguments, err)
            printed += out
        return printed

    return follow


def test_the_readme_can_be_followed(follow):
    write_company()
    printed = follow("README.md")
    assert "Whom Ada Okoro" in printed and "/link/" in printed
    assert {*pl.read_csv("round.csv")["name"]} == {*STAFF}
    assert pl.read_csv("lists.csv").height and Path("report.html").exists()


@pytest.mark.filterwarnings("ignore:Session.login_data")
def test_the_company_guide_can_be_followed(follow, serve):
    write_company()
    inbox = serve()
    follow("docs/company.md")
    assert inbox.people.count("ada") == inbox.people.count("eve") == 3  # One invitation, a round and a digest.
    assert Workspace().status().waiting == 0
    assert {*Workspace().people()["name"]} == {*STAFF} - {"Ben Carter"}


@pytest.mark.filterwarnings("ignore:Session.login_data")
def test_the_conference_guide_can_be_followed(follow, openalex, serve):
    write_conference()
    inbox = serve()
    follow("docs/conference.md")
    assert pl.read_csv("dinner.csv")["group"].value_counts()["count"].to_list() == [6, 6]
    assert pl.read_csv("links.csv").height == 12 and len(inbox.people) == 24
    assert "enriched" in [source.name for source in Workspace().status().sources]


def test_the_guide_to_introductions_can_be_followed(follow):
    names = [f"Person {number}" for number in range(18)]
    channel = pl.DataFrame({"person": names[:6], "group": "#donut-coffee"})
    Workspace().import_(people=pl.DataFrame({"id": names, "name": names}), memberships=channel)
    follow("docs/introductions.md")
    assert {each.name: each.on for each in Workspace().programmes.all()}.items() >= {
        ("Coffee", True),
        ("Summit", False),
    }
    assert (pl.read_csv("week.csv").height, pl.read_csv("dinner.csv").height) == (18, 54)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(page, "python")), {})
    assert ("adamic_adar" if page.name == "notebook.md" else "Cho") in capsys.readouterr().out


@every_page
def test_commands_parse(page):
    assert not [token.content for token in tokens(page) if token.type == "code_block"], "Fence it, to have it tested."
    for arguments in commands("".join(blocks(page, "sh", "crontab", "ini"))):
        command, rest = leaf(arguments)
        command.make_context("whomto", rest)
    for token in tokens(page):  # In a sentence or a heading, a command may lack its arguments.
        if token.type == "code_inline" and (words := re.match(r"whomto((?: [a-z]+)*) ", token.content + " ")):
            command, _ = leaf(words[1].split())
            assert {*re.findall(r"(?<![\w-])--?[a-z][a-z-]*", token.content)} <= flags(command) | {"--help"}


@every_page
def test_links_resolve(page):
    for token in tokens(page):
        if (link := token.attrs.get("href") or token.attrs.get("src")) and not (parts := urlsplit(link)).scheme:
            target = page.parent / parts.path if parts.path else page
            assert target.exists() and (not parts.fragment or parts.fragment in anchors(target)), link


@every_page
def test_named_modules_exist(page):
    source = ROOT / "src" / "whomto"
    for package, rest in re.findall(r"`(\w+)/([\w/]+\.py)`", page.read_text("utf-8")):
        assert (source / package / rest).exists() or (ROOT / package / rest).exists(), f"{package}/{rest}"


def test_the_command_reference_is_current():
    written = (ROOT / "docs" / "usage.md").read_text("utf-8")
    assert written == runpy.run_path(ROOT / "scripts" / "reference.py")["page"](), "Run scripts/reference.py."
    assert {*re.findall(r"### `whomto (\w+)", written)} == get_command(app).commands.keys()


def test_the_python_reference_names_real_parameters(tmp_path):
    workspace = Workspace(tmp_path)
    before, _, after = (ROOT / "docs" / "python.md").read_text("utf-8").partition("## One member")
    member, _, after = after.partition("## Introductions")
    for owner, text in ((workspace, before + after), (Member, member)):
        cells = "".join(re.findall(r"^\| (`.+?) \|", text, re.MULTILINE))
        for verb, parameters in re.findall(r"`([\w.]+)\((.*?)\)`", cells):
            real = inspect.signature(attrgetter(verb)(owner)).parameters
            assert {*re.findall(r"\w+", parameters)} <= real.keys(), verb


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()})" not in readme] == []


def test_the_manual_stays_short():
    assert sum(len(page.read_text("utf-8").split()) for page in PAGES if page.name != "CHANGELOG.md") <= 21_192
