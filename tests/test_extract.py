import json
import zipfile

import polars as pl
import pytest

from whomto import Workspace
from whomto.engine.graph.tables import SCHEMAS
from whomto.errors import InputError
from whomto.profiles.extract import extract_tables, read_folder, train_relations
from whomto.profiles.extract.relations import shipped_classifier
from whomto.profiles.pages import read_page

URL = "https://example.org/ada/"
BIOGRAPHY = (
    "I am an assistant professor in the Department of Physics at the University of Udine. "
    "From 2015 to 2018, I was a postdoc at M.I.T. "
    "I received my Ph.D. from Lund University in 2014, advised by Prof. Nils van der Berg."
)
CV = """Ada Byron

Education
2009-14: PhD in Physics, Lund University

Experience
2018 - present: Lecturer, University of Udine
"""


def people(*others):
    return pl.DataFrame({"id": ["ada", *map(str, range(len(others)))], "name": ["Ada Byron", *others]})


def tables(text, *others, kind="html", **options):
    return extract_tables(people(*others), [("ada", read_page(text.encode(), URL, kind))], **options)


def extract(*arguments, **options):
    return tables(*arguments, **options)["facts"]


def career(facts):
    rows = facts.filter(pl.col("relation").is_in(["education", "employment", "advisor"]))
    return set(rows.select("relation", "entity", "year", "end_year").rows())


def test_a_biography_gives_dated_facts_with_their_passages():
    facts = extract(BIOGRAPHY)
    assert facts.schema == SCHEMAS["facts"]
    assert career(facts) == {
        ("employment", "University of Udine", None, None),
        ("employment", "Massachusetts Institute of Technology", 2015, 2018),
        ("education", "Lund University", 2014, None),
        ("advisor", "Nils van der Berg", None, None),
    }
    assert set(facts["source"]) == {URL}
    assert all(evidence in BIOGRAPHY for evidence in facts["evidence"])
    assert "Lund" in facts.filter(relation="education")["evidence"].item()


@pytest.mark.parametrize("kind", ["txt", "md"])
def test_sections_of_a_plain_cv(kind):
    assert career(extract(CV, kind=kind)) == {
        ("education", "Lund University", 2009, 2014),
        ("employment", "University of Udine", 2018, None),
    }


@pytest.mark.parametrize("entry", ["<p>{years}<p>{post}<p>{place}", "<p>{post}<p>{place}<p>{years}"])
def test_dates_above_or_below_their_entries(entry):
    page = "<h2>Experience</h2>" + entry.format(years="2018 - 2020", post="Lecturer", place="Lund University")
    page += entry.format(years="May 2015 - June 2017", post="Postdoc", place="University of Udine")
    assert career(extract(page)) == {
        ("employment", "Lund University", 2018, 2020),
        ("employment", "University of Udine", 2015, 2017),
    }


@pytest.mark.parametrize("spelling", ["MIT", "M.I.T.", "MIT CSAIL", "the Massachusetts Institute of Technology"])
def test_spellings_are_one_entity(spelling):
    facts = extract(f"I am a professor at {spelling} and like it.")
    assert facts["entity"].to_list() == ["Massachusetts Institute of Technology"]


def test_an_acronym_takes_the_whole_name_on_the_page():
    facts = extract("I am a professor at the Indian Statistical Institute. I got my PhD from ISI.")
    assert facts.select("relation", "entity").rows() == [
        ("education", "Indian Statistical Institute"),
        ("employment", "Indian Statistical Institute"),
    ]


@pytest.mark.parametrize(
    "page",
    [
        "<h2>Alumni</h2><li>PhD 2020, now professor at Lund University",
        "<li>Bo Chen, PhD at Lund University, co-advised by Nils Berg",
        "<h2>News</h2><li>I gave a talk at Lund University.",
        "<h2>News</h2><li>[2024-05] Jonas to start an internship at Lund University.",
        "His student Bo Chen is now at Lund University.",
        "Her former PhD students hold faculty positions at Lund University.",
        "If you want to do a PhD at Lund University, write to me.",
        "I work with Professor Nils Berg of Lund University.",
        "My advisor was Nils Berg, a professor at Lund University.",
    ],
)
def test_other_peoples_universities_are_not_the_owners(page):
    assert extract(page).filter(entity="Lund University").filter(pl.col("relation") != "other").is_empty()


def test_links_in_ones_own_words_are_facts_but_the_places_of_talks_are_not():
    page = """<p>We build <a href=a>tools for beekeepers</a> and <a href=b>HiveMind</a>.
        <h2>Service</h2><li>Reviewer: ICML 2020<h2>Talks</h2><li>I spoke at Lund University."""
    assert set(extract(page).select("relation", "entity").rows()) == {
        ("other", "tools for beekeepers"),
        ("other", "HiveMind"),
    }


def test_furniture_is_no_fact():
    page = """<nav><a href=a>Lund University</a></nav><p>Get the <a href=b>PDF</a> or <a href=c>Google Scholar</a>.
        <p>Powered by <a href=d>Jekyll</a></p><footer>University of Udine</footer>"""
    assert extract(page).is_empty()


def test_a_reference_gives_authors_title_and_venue():
    page = """<h2>Publications</h2><li><a href=p>Counting Engines of the Second Kind</a><br>
        Ada Byron, Bo Chen and Nils Berg<br>ICML 2020 <a href=q>[code]</a>"""
    assert set(extract(page).select("relation", "entity", "entity_type").rows()) == {
        ("publication", "Counting Engines of the Second Kind", "paper"),
        ("publication", "Bo Chen", "person"),
        ("publication", "Nils Berg", "person"),
        ("publication", "ICML", "venue"),
    }


@pytest.mark.parametrize(
    ("listed", "also_named", "expected"),
    [
        (["Jane Smith", "Tom Smith"], "Bo Chen", "Jane Smith"),
        (["Jane Smith", "John Smith"], "Bo Chen", "J. Smith"),
        (["Jane Smith"], "John Smith", "J. Smith"),
    ],
)
def test_initials_join_only_whom_nobody_else_fits(listed, also_named, expected):
    facts = extract(f"<h2>Papers</h2><li>A. Byron, J. Smith, {also_named}. On engines.", *listed)
    assert set(facts["entity"]) == {expected, also_named}


@pytest.mark.parametrize("name", ["ror.csv", "ror.json", "ror.zip"])
def test_ror_gives_the_usual_name(tmp_path, name):
    table = "names.types.ror_display,names.types.label,names.types.alias\nLund University,sv: Lunds Universitet,\n"
    names = [{"value": "Lunds Universitet", "types": ["label"]}, {"value": "Lund University", "types": ["ror_display"]}]
    (tmp_path / "ror.csv").write_text(table)
    (tmp_path / "ror.json").write_text(json.dumps([{"names": names}]))
    with zipfile.ZipFile(tmp_path / "ror.zip", "w") as archive:
        archive.writestr("v2-ror-data.csv", table)
    facts = extract("I got my PhD from Lunds Universitet.", ror=tmp_path / name)
    assert career(facts) == {("education", "Lund University", None, None)}


@pytest.mark.parametrize(("option", "cause"), [("ror", "ROR's dump"), ("model", "not a relation model")])
def test_a_wrong_file_is_named(tmp_path, option, cause):
    (path := tmp_path / "wrong.json").write_text("[1]")
    with pytest.raises(InputError, match=f"wrong.json .*{cause}"):
        extract(BIOGRAPHY, **{option: path})


def test_a_folder_survives_bad_pages(tmp_path):
    (tmp_path / "people.csv").write_text(f"id,name,url\n007,Ada Byron,{URL}\nbo,Bo Chen,\n")
    (tmp_path / "pages").mkdir()
    for name in ["007.txt", "bo.pdf", "bo.docx", "nobody.html"]:
        (tmp_path / "pages" / name).write_text(CV)
    saved = read_folder(tmp_path)
    assert [note.split()[0] for note in saved.notes] == ["pages/bo.docx", "pages/bo.pdf", "pages/nobody.html"]
    facts = extract_tables(saved.people, saved.pages)["facts"]
    assert set(facts.select("person", "source").rows()) == {("007", URL)}


def test_no_pages_give_no_facts():
    assert [rows.schema for rows in extract_tables(people(), []).values()] == [SCHEMAS["facts"], SCHEMAS["papers"]]


def test_a_cv_labels_mentions_whatever_their_words(tmp_path):
    cv = read_page(b"Experience\nLund University\nAwards\nUniversity of Udine", URL, "txt")
    text = "Greetings from Lund University."
    homepage = read_page(text.encode(), URL, "txt")
    assert not career(extract(text))
    ids = list(map(str, range(200)))
    staff = pl.DataFrame({"id": ids, "name": ["Ada Byron"] * 200})
    model, labels = train_relations(staff, [(id_, page) for id_ in ids for page in (cv, homepage)])
    (path := tmp_path / "model.json").write_bytes(model)
    assert labels == 600 and career(extract(text, model=path)) == {("employment", "Lund University", None, None)}
    assert b"udine" not in model.lower()

    path.write_text('{"format": 1, "weights": {"bias": [0, 0, 0, 0, 1.5]}}')  # As 0.2.0 wrote it.
    again = extract_tables(staff, [(id_, page) for id_ in ids for page in (cv, homepage)], model=path)["facts"]
    assert again.filter(relation="employment").height == 200
    assert extract(BIOGRAPHY.partition(" From")[0], model=path).equals(extract(BIOGRAPHY.partition(" From")[0]))


def test_training_needs_a_cv():
    with pytest.raises(InputError, match="Add people's CVs"):
        train_relations(people(), [("ada", read_page(b"Hello", URL, "txt"))])


def test_the_shipped_classifier_holds_no_passages():
    assert all(
        len(feature.partition(":")[2].split()) < 2
        for feature in shipped_classifier().features
        if "outline" not in feature and "=" not in feature
    )


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (
            "I am a staff engineer at Zorblat. Before that I worked at Quillon Data.",
            {"Zorblat": "emp", "Quillon Data": "emp"},
        ),
        ("I am a lecturer at Queen Margaret's College Leith.", {"Queen Margaret's College Leith": "emp"}),
        ("I did a postdoc with Nils Berg at Lund University.", {"Lund University": "emp"}),
        ("I am a second-year PhD student at Lund University.", {"Lund University": "edu"}),
        ("I got my BSc from the University of Texas at El Paso.", {"University of Texas at El Paso": "edu"}),
        ("<h2>Teaching</h2><li>Logic, 2nd Year Bachelors, Lund University, 2022", {}),
        ("I received a Google Research Award and the MIT TechReview prize.<p>Google scholar", {}),
    ],
)
def test_posts_and_studies_in_everyday_words(page, expected):
    assert {entity: relation[:3] for relation, entity, _, _ in career(extract(page))} == expected


def test_a_markdown_page_keeps_its_subtitle_but_no_template_tags():
    page = "---\nlayout: about\nsubtitle: PhD student at Lund University\n---\n{% include Acme Inc %}\nHello."
    assert extract(page, kind="md").select("relation", "entity").rows() == [("education", "Lund University")]


def test_two_stays_are_two_facts_and_a_promotion_is_one():
    page = """<h2>Experience</h2><li>2020-2023: Professor, Lund University<li>2016-2020: Lecturer, Lund University
        <li>2012-2016: Researcher, University of Udine<li>2008-2010: Postdoc, Lund University"""
    assert extract(page).filter(entity="Lund University").select("year", "end_year").rows() == [
        (2008, 2010),
        (2016, 2023),
    ]


def test_interests_and_hobbies_are_topics():
    page = """<p>My research interests lie at the intersection of quantum optics and machine learning.
        If you are interested in a thesis project, please write. In my spare time, I enjoy rock climbing and chess.
        <h2>Interests</h2><li>Philosophy of mind<li>C++"""
    assert dict(extract(page).filter(relation="topic").select("entity", "entity_type").rows()) == {
        **dict.fromkeys(["quantum optics", "machine learning", "Philosophy of mind", "C++"], "topic"),
        **dict.fromkeys(["rock climbing", "chess"], "hobby"),
    }


@pytest.mark.parametrize(
    "entry",
    [
        "<li>{title}<br>Ada Byron, Bo Chen and Nils Berg<br>ICML 2020",
        "<p>Bo Chen*, A. Byron*, Nils Berg<p>{title}<p>Proceedings of ICML, 2020",
        "<li>Ada Byron, Bo Chen, and Nils Berg. {title}. In ICML 2020.",
        "<li>Byron, A., Chen, B., & Berg, N. (2020). {title}. ICML 2020.",
        "<li>{title} (with Bo Chen and Nils Berg), ICML 2020",
    ],
)
def test_references_in_any_usual_style_are_papers(entry):
    titles = ["Counting engines of the second kind", "On the weaving of algebraic patterns"]
    page = "<h2>Publications</h2>" + "".join(entry.format(title=title) for title in titles)
    papers = tables(page, "Bo Chen", "Nils Berg")["papers"]
    assert papers.select("title", "year", "venue", "authors").rows() == [(t, 2020, "ICML", "0;1;ada") for t in titles]


def test_extracted_papers_visits_and_short_names_reach_the_lists(tmp_path):
    pages = {
        "ada": "I worked at SAP. I was a visiting scholar at Lund University.<h2>Papers</h2>"
        "<li>Ada Byron and Bo Chen. Counting engines of the second kind. 2020.",
        "0": "<h2>Papers</h2><li>Ada Byron and Bo Chen. Counting Engines of the Second Kind. 2020.",
        "1": "I am an engineer at SAP.",
        "2": "I got my PhD from Lund University.",
    }
    listed = people("Bo Chen", "Cy Diaz", "Di Evans", *(f"Guest Number{n}" for n in range(20)))
    found = extract_tables(listed, [(owner, read_page(page.encode(), URL, "html")) for owner, page in pages.items()])
    assert found["papers"].height == 1
    workspace = Workspace(tmp_path)
    workspace.import_(attendees=listed, **found)
    reasons = dict(workspace.recommend("ada").select("candidate", "reason").rows())
    assert "0" not in reasons  # A co-author is known already.
    assert "SAP" in reasons["1"] and "visited Lund University" in reasons["2"]
