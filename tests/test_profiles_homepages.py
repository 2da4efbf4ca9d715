"""Whose page it is, and which of its links are its own."""

import json
import runpy
from dataclasses import replace
from pathlib import Path

import pytest

from whomto.profiles.fetch import as_page, own_links
from whomto.profiles.find import given_addresses
from whomto.profiles.homepage import LIKELY, MODEL, chance
from whomto.profiles.identity import Subject
from whomto.profiles.pages import read_page
from whomto.profiles.web import Download

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT.parent / "shared" / "data" / "homepages"
INES = Subject("1", "Inés Varga", "University of Udine")


def page(body, title="Ines Varga", url="https://example.edu/~ivarga/"):
    return read_page(f"<title>{title}</title><h1>{title}</h1>{body}".encode(), url, "html")


@pytest.mark.parametrize(
    ("title", "path", "is_homepage"),
    [
        ("Ines Varga", "~ivarga/", True),
        ("Ines Varga | University of Udine", "staff/ines-varga", True),
        ("Prof. Varga, Ines", "person?id=12", True),
        ("Ines Varga wins the national prize for teaching", "news/2024/prize", False),
        ("CS 101: Algorithms", "~ivarga/cs101/", False),
        ("Tom Weller", "~weller/", False),
    ],
)
def test_the_classifier(title, path, is_homepage):
    found = page("<p>A professor of computer science. Ines Varga works on graphs.</p>", title, f"https://u.edu/{path}")
    assert (chance(INES, found) >= LIKELY) == is_homepage


@pytest.mark.parametrize(
    ("affiliation", "text", "is_sure"),
    [
        ("University of Udine", "I am a PhD student at the University of Udine.", True),
        ("Dept. of Physics, Univ. of Udine, Italy", "Lecturer<br>University of Udine", True),
        ("MIT", "I work at the Massachusetts Institute of Technology.", True),
        ("University of California, San Diego", "I am at UC San Diego.", True),
        ("University of Udine", "I am at Leiden University.", False),
        ("University of Udine", "I am in Leiden. I received my PhD from the University of Udine.", False),
        ("University of Udine", "I am in Leiden. Previously I was at the University of Udine.", False),
        ("University of Udine", "Postdoc, University of Udine, 2015-2018", False),
        ("University of Udine", "<h2>Education</h2><p>University of Udine</p>", False),
        ("University of California, San Diego", "I am at the University of California, Berkeley.", False),
        ("University of Hong Kong", "I am at the Chinese University of Hong Kong.", False),
        ("Boston College", "I am at Boston University.", False),
        ("Student", "I am a student.", False),
        (None, "I am at the University of Udine.", False),
    ],
)
def test_only_a_present_affiliation_rules_out_a_namesake(affiliation, text, is_sure):
    assert Subject("1", "Ines Varga", affiliation).is_confirmed_by(page(f"<p>{text}</p>")) == is_sure


def test_an_email_or_its_domain_confirms():
    found = page('<a href="mailto:iv@mail.example">Mail</a>')
    emails = ["iv@mail.example", "x@example.edu", "v@mail.example", "x@ample.edu"]
    assert [Subject("1", "Ines Varga", None, e).is_confirmed_by(found) for e in emails] == [True, True, False, False]


@pytest.mark.parametrize("shown", ["ines.varga2@cs.example.edu", "varga2 [at] example (dot) edu"])
def test_another_address_at_their_domain_may_be_a_namesakes(shown):
    found = page(f"<p>I am at the University of Udine. Write to {shown}.</p>")
    emails = ["ivarga@example.edu", "ines@mail.example", "varga2@example.edu" if "[" in shown else shown]
    assert [replace(INES, email=email).is_confirmed_by(found) for email in emails] == [False, True, True]


def test_names():
    subject = Subject("1", "Dr. Varga, Ines M.")
    assert all(map(subject.is_named_in, ["INÉS VARGA", "Ines Maria Varga", "Varga, Ines"]))
    assert not any(map(subject.is_named_in, ["Ines K. Varga", "Ines Varga-Bell", "Ines Vargas", "Eva Varga"]))


def test_the_homepage_cell():
    cell = "www.example.org/a, https://b.example;https://orcid.org/0000-0002-1825-009x n/a"
    assert given_addresses(Subject("1", "A", homepage=cell)) == (
        ["http://www.example.org/a", "https://b.example/"],
        ["0000-0002-1825-009X"],
    )


@pytest.mark.parametrize("url", ["https://example.edu/~ivarga/", "https://example.edu/~ivarga/home.html"])
def test_only_its_own_links_are_followed(url):
    links = {
        "/about": "About",
        "/~weller/pubs.html": "Publications",
        "papers/graphs.pdf": "Paper",
        "#bio": "Bio",
        "p2.html": "Selected publications",
        "bio.html": "More",
        "https://files.example/1.pdf": "Curriculum vitae",
    }
    found = page("".join(f'<a href="{href}">{text}</a>' for href, text in links.items()), url=url)
    assert own_links(INES, found) == {
        "https://files.example/1.pdf": True,
        "https://example.edu/~ivarga/p2.html": False,
        "https://example.edu/~ivarga/bio.html": False,
    }


def test_the_declared_charset_is_used():
    download = Download("http://a.test/", "text/html; charset=koi8-r", "<p>Москва</p>".encode("koi8-r"))
    assert as_page(download).text == "Москва"


@pytest.mark.skipif(not SAMPLE.exists(), reason="needs the sample of real homepages")
def test_the_script_rebuilds_the_shipped_model():
    script = runpy.run_path(str(ROOT / "scripts" / "train_homepages.py"))
    examples = [example for fold in script["folds"](script["read_examples"](SAMPLE)) for example in fold]
    assert script["fit"](examples) == pytest.approx(json.loads(MODEL.read_text()), abs=0.05)
