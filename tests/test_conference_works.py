"""Bibliographies, the real samples, and damaged files of every conference format."""

import json
import random
import re
from itertools import combinations
from pathlib import Path

import pytest
import test_conference_sheets as sheets

from whomto.errors import InputError
from whomto.ingest.readers import Options, read_paths
from whomto.ingest.readers.conference import bibtex, dblp, openalex, orcid
from whomto.ingest.readers.documents import read_json

SAMPLES = Path(__file__).parents[2] / "shared" / "formats" / "samples"
needs_samples = pytest.mark.skipif(not SAMPLES.is_dir(), reason="the samples are not here")

BIB = r"""Sent by someone@example.org (who else?) and me@home (not at work)
@String{jg = "Journal of " # {Graphs}}
@Comment an unbraced remark
% @article{gone, author = {No Body}}
@ARTICLE(Van Der 2020,
  AUTHOR = "M{\"u}ller, Zo{\"{e}} and van der Berg, Jr, Jan AND
            {Barnes and Noble} and \v{S}imon Nov\'ak and others",
  title = {{GPU}s \& \emph{maps}: 50% of $\alpha$}, journal = JG # undefined, month = jul,
  year = 2020, year = 1999, doi = {https://doi.org/10.1000/A\_B})
@inproceedings{, author = {Li, Bo}, title = {Trees}, crossref = {conf}}
@proceedings{Conf, editor = {Al Roy}, title = {Graph Drawing}, date = {2021-06}}
"""
DBLP = """<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE dblp SYSTEM "dblp.dtd">
<dblp>
<article key="j/1"><author>Zo&euml; M&uuml;ller</author><author>Bo Li 0001</author><author>Wei Wang</author>
<title>On H<sub>2</sub>O &amp; <i>maps</i>.</title><year>2020</year><journal>J. Graphs</journal></article>
<inproceedings key="c/2"><author>Z. Müller</author><author>Bo Li 0002</author><title>Trees.</title></inproceedings>
<proceedings key="c/0"><editor>Al Roy</editor><title>All.</title></proceedings>
<www key="homepages/1/1"><author>Zo&euml; M&uuml;ller</author><author>Z. M&uuml;ller</author>
<note type="affiliation" label="PhD 2015">Tartu</note><note type="affiliation">Aalto</note></www>
<www key="homepages/w/W" publtype="disambiguation"><author>Wei Wang</author></www>
</dblp>
"""
WORK = {
    "id": "https://openalex.org/W1",
    "display_name": "On <i>maps</i> &amp; graphs",
    "publication_year": 2020,
    "primary_location": {"source": None},
    "abstract_inverted_index": {"maps": [1, 3], "We": [0], "love": [2]},
    "authorships": [
        {"author": {"id": "https://openalex.org/A1", "display_name": "Zoë Müller"}, "institutions": []},
        {"author": {"id": None, "display_name": "Bo Li"}},
        {"author": {}, "raw_author_name": "Al Roy"},
        {"author": {"id": "https://openalex.org/A9999999999", "display_name": "Unknown Author"}},
    ],
}


def orcid_record(orcid, name):
    ids = [{"external-id-type": "doi", "external-id-value": "10.1000/ABC", "external-id-relationship": "self"}]
    work = {"title": {"title": {"value": "Maps"}}, "external-ids": {"external-id": ids}, "publication-date": None}
    job = {"organization": {"name": "Aalto University"}, "start-date": {"year": {"value": "2019"}}, "end-date": None}
    return {
        "orcid-identifier": {"path": orcid},
        "person": {"name": name and {"given-names": {"value": name}, "family-name": None}, "keywords": None},
        "activities-summary": {
            "employments": {"affiliation-group": [{"summaries": [{"employment-summary": job}]}]},
            "works": {"group": [{"work-summary": [work, work]}]},
        },
    }


RECORDS = [orcid_record("0000-0002-1825-0097", "Zoë"), orcid_record("0000-0002-1825-009X", None)]


def read(path, text=None, encoding="utf-8", **options):
    if text is not None:
        path.write_text(text, encoding=encoding)
    (export,) = read_paths([path], Options(**options)).exports
    return export.tables


def pairs(tables):
    bylines = tables["papers"]["authors"].str.split(";").to_list()
    return len({pair for authors in bylines for pair in combinations(sorted(authors), 2)})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_bibtex_as_people_write_it(tmp_path, encoding):
    authors = "Zoë Müller;Jan van der Berg Jr;Barnes and Noble;Šimon Novák"
    assert read(tmp_path / "refs.bib", BIB, encoding)["papers"].rows() == [
        ("10.1000/a_b", "GPUs & maps: 50% of \N{GREEK SMALL LETTER ALPHA}", None, "Journal of Graphs", 2020, authors),
        (None, "Trees", None, "Graph Drawing", 2021, "Bo Li"),
    ]


def test_dblp_joins_aliases_and_keeps_namesakes_apart(tmp_path):
    tables = read(tmp_path / "dump.xml", DBLP, "latin-1")
    assert tables["people"].select("id", "name", "affiliation").rows() == [
        ("1/1", "Zoë Müller", "Aalto"),
        ("Bo Li 0001", "Bo Li", None),
        ("Bo Li 0002", "Bo Li", None),
    ]
    assert tables["papers"].select("title", "authors").rows() == [
        ("On H2O & maps", "1/1;Bo Li 0001"),
        ("Trees", "1/1;Bo Li 0002"),
    ]


@pytest.mark.parametrize("doctype", ["", '<!DOCTYPE dblp SYSTEM "{dtd}">'])
def test_dblp_reads_no_dtd(tmp_path, doctype):
    (dtd := tmp_path / "dblp.dtd").write_text('<!ENTITY uuml "FETCHED">')
    text = doctype.format(dtd=dtd) + '<dblp><article key="1"><author>Al M&uuml;ller</author></article></dblp>'
    assert read(tmp_path / "a.xml", text)["people"]["name"].to_list() == ["Al Müller"]


def test_openalex_placeholders_are_nobody(tmp_path):
    tables = read(tmp_path / "works.json", json.dumps({"meta": {}, "results": [WORK]}, indent=1) * 2)
    assert tables["people"]["id"].to_list() == ["A1"]
    assert tables["papers"].rows() == [("W1", "On maps & graphs", "We maps love maps", None, 2020, "A1;Bo Li;Al Roy")]


def test_orcid_records_join_on_the_doi(tmp_path):
    tables = read(tmp_path / "records.json", json.dumps(RECORDS))
    assert tables["papers"].select("id", "authors").rows() == [
        ("10.1000/abc", "0000-0002-1825-0097;0000-0002-1825-009X")
    ]
    assert tables["people"].select("name", "affiliation").rows() == [
        ("Zoë", "Aalto University"),
        (None, "Aalto University"),
    ]


DOUBLING = '@string{m0 = "ha"}\n' + "".join(f"@string{{m{n + 1} = m{n} # m{n}}}\n" for n in range(60))
REFUSED = {
    "line 5: this entry cannot be read": ("a.bib", BIB.replace("year = 2020,", "year = {2020,").split("@inpro")[0]),
    "macros are past the limit": ("a.bib", DOUBLING),
    "past the limit of 1,000,000": ("a.bib", "@book{a, title = {" + "x" * bibtex.MAX_ENTRY + "}}"),
    "too many nested braces": ("a.bib", "@book{a, title = " + "{" * 5000 + "}" * 5001),
    "declares entities": ("a.xml", '<!DOCTYPE dblp [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]><dblp>&b;</dblp>'),
    "it declares entities": ("a.xml", '<!DOCTYPE dblp [<!ENTITY a SYSTEM "other.txt">]><dblp>&a;</dblp>'),
    "&nope; is no known character": ("a.xml", "<dblp><r>&nope;</r></dblp>"),
    "levels of nesting": ("a.xml", "<dblp>" + "<r>" * 5000),
    "a record is past the limit": ("a.xml", "<dblp><r>" + "x" * 2 * dblp.MAX_RECORD_BYTES),
    "line 4: this XML cannot be read": ("a.xml", DBLP[:150]),
    "line 1: this is not JSON": ("a.json", json.dumps(WORK)[:-9]),
    "authorships": ("a.json", json.dumps(WORK | {"authorships": 7})),
    "nesting": ("a.json", json.dumps(WORK)[:-1] + ', "x":' + "[" * 500_000),
    "no ORCID iD": ("a.json", json.dumps(orcid_record("a;b", "Al"))),
}


@pytest.mark.parametrize("message", REFUSED)
def test_bad_files_are_refused_with_file_and_cause(tmp_path, message):
    name, text = REFUSED[message]
    with pytest.raises(InputError, match=re.escape(message)) as error:
        read(tmp_path / name, text)
    assert name in str(error.value)


TALK = {"code": "P1", "title": "Maps", "state": "confirmed", "submission_type": 1, "track": {"en": "Theory"}}
ANSWERS = [{"question": {"question": {"en": "Company"}}, "answer": "Aalto", "submission": None}]
PRETALX = [TALK | {"speakers": [{"code": "AAA", "name": "Al Roy", "answers": ANSWERS}], "slot": {"start": "2026"}}]
AUTHOR = {
    "id": "https://openalex.org/A1",
    "topics": [{"display_name": "Maps"}],
    "affiliations": [{"institution": {"display_name": "Aalto"}, "years": [2020]}],
}
WHOLE = {
    "bibtex": {"a.bib": BIB},
    "dblp": {"a.xml": DBLP},
    "openalex": {"a.json": [WORK, AUTHOR]},
    "orcid": {"a.json": RECORDS},
    "pretalx-json": {"a.json": PRETALX},
    "pretalx": {"a.csv": sheets.SPEAKERS, "b.csv": sheets.SESSIONS},
    "easychair": {"a.csv": sheets.AUTHORS, "b.csv": sheets.SUBMISSIONS},
    "indico": {"a.csv": sheets.INDICO, "b.csv": sheets.CONTRIBUTIONS},
    "eventbrite": {"a.csv": sheets.EVENTBRITE},
}
ODD_VALUES = [None, [], {}, "", "\ud800", 0, -1, 10**30, 1.5, True, [[None]], [{}], {"en": {}}, "a;b"]
ODD_TEXTS = [*'{}()"@#,;\\$<>&\n\0', "", "\\frac", "\\'", " and ", "²", "9" * 30, "&#0;", ",,,,"]


def mutated(value, draw):
    if isinstance(value, str):
        at = draw.randrange(len(value) + 1)
        end = draw.choice([at, at + 1, at + 9, value.find(",", at), value.find("\n", at), len(value)])
        return value[:at] + draw.choice(ODD_TEXTS) + value[max(at, end) :]
    copy = json.loads(json.dumps(value))
    parent = copy
    while True:
        key = draw.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
        if not (isinstance(parent[key], dict | list) and parent[key]) or draw.random() < 0.15:
            parent[key] = draw.choice(ODD_VALUES)
            return copy
        parent = parent[key]


@pytest.mark.parametrize("system", WHOLE)
def test_damaged_files_are_read_or_refused_but_never_crash(tmp_path, system, rounds=60):
    draw, files, outcomes = random.Random(system), WHOLE[system], set()
    for _ in range(rounds):
        damaged = dict(files)
        for name in draw.choices(list(files), k=draw.randint(1, 2)):
            damaged[name] = mutated(damaged[name], draw)
        for name, value in damaged.items():
            (tmp_path / name).write_text(value if isinstance(value, str) else json.dumps(value), encoding="utf-8")
        try:
            outcomes.add(bool(read_paths([tmp_path / name for name in files], Options(private=draw.random() < 0.3))))
        except InputError as error:
            assert str(tmp_path) in str(error) or "Found nothing" in str(error)
            outcomes.add(False)
    assert True in outcomes


@needs_samples
@pytest.mark.parametrize(
    ("name", "people", "papers", "pair_count"),
    [
        ("openalex/page-of-works.json", 4, 1, 6),
        ("openalex/single-work.json", 9, 1, 36),
        ("orcid/record-full-3.0.json", 1, 1, 0),
        ("dblp/person-excerpt.xml", 8, 4, 18),
        ("pretalx", 3, 2, 1),
    ],
)
def test_samples_give_their_people_papers_and_pairs(name, people, papers, pair_count):
    tables = read(SAMPLES / name)
    listed = tables["people" if "people" in tables else "attendees"]
    assert (listed.height, tables["papers"].height, pairs(tables)) == (people, papers, pair_count)


@needs_samples
def test_samples_give_their_other_counts():
    author = read(SAMPLES / "openalex/page-of-authors.json")
    assert (author["people"].height, author["facts"].filter(relation="employment").height) == (1, 10)
    for name, works in (("author-deleted.json", 0), ("snapshot-works-2023.jsonl", 27)):
        export = openalex.read([SAMPLES / "openalex" / name], Options())
        assert not export.tables and f"{works} works and 0 people" in export.notes[0]
    relations = read(path := SAMPLES / "orcid/record-full-3.0.json")["facts"]["relation"].value_counts()
    assert dict(relations.rows()) == {"employment": 1, "education": 3, "topic": 2}
    assert len(orcid.addresses(next(read_json(path, None, orcid.Record)))) == 2
    people = read(SAMPLES / "dblp/person-excerpt.xml")["people"]
    assert people["affiliation"].drop_nulls().to_list() == ["Indian Institute of Technology, Indore, India"]
    assert not people["name"].str.contains(r"\d").any()
    assert read(SAMPLES / "pretalx/speakers.json", private=True)["attendees"]["affiliation"].to_list() == ["A Company"]
    assert read(SAMPLES / "easychair/committee.csv")["attendees"].height == 36
    assert read(SAMPLES / "easychair", private=True)["attendees"].height == 74 + 36


@needs_samples
@pytest.mark.parametrize(
    ("name", "entries", "papers", "slots"), [("paglione.bib", 55, 55, 291 - 11), ("ai-library.bib", 988, 957, 1701)]
)
def test_bibtex_samples_give_their_entries_and_authors(name, entries, papers, slots):
    export = bibtex.read([SAMPLES / "bibtex" / name], Options())
    authors = export.tables["papers"]["authors"].str.split(";")
    assert f"{entries} entries" in export.notes[0]
    assert (authors.len(), authors.list.len().sum()) == (papers, slots)


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"Fran\c cois Erd\H{o}s Mart\'{\i}n Mart\'\i n", "François Erdős Martín Martín"),
        (r"Gro\ss e {\L}ukasz S{\o}ren Pe\~na J.~Doe", "Große Łukasz Søren Peña J. Doe"),
        (r"{\em Fast} \textbf{R\&D} for $5 or $6 \url{x.org}", "Fast R&D for $5 or $6 x.org"),
    ],
)
def test_latex_becomes_text(tmp_path, latex, text):
    assert (
        read(tmp_path / "a.bib", f"@book{{a, author = {{Al Roy}}, title = {{{latex}}}}}")["papers"]["title"][0] == text
    )
