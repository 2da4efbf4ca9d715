"""Made-up conference exports. Usual is 3,000 registrations, 1,000 submissions, and a bibliography of 5,000 papers."""

import json
import random
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.inputs import sheet

WORDS = [f"{start}{end}" for start in ("graph", "learn", "net", "rank", "walk") for end in range(200)]


def text(draw: random.Random, words: int) -> str:
    return " ".join(draw.choices(WORDS, k=words))


def papers(count: int) -> Iterator[tuple[int, str, str, list[int]]]:
    """Number, title, abstract and four authors."""
    draw = random.Random(0)
    for number in range(count):
        yield number, text(draw, 8), text(draw, 150), draw.sample(range(2 * count + 4), 4)


def eventbrite(folder: Path, count: int) -> None:
    header = "Order #,First Name,Last Name,Email,Ticket Type,Attendee #,Attendee Status,Company,Your interests"
    rows = (
        (n // 2, "Zoë", f"Roy{n}", f"{n // 2}@example.org", "Main", n, "Attending", f"Firm {n % 900}", "maps, graphs")
        for n in range(count)
    )
    sheet(folder / "report.csv", header, rows)


def indico(folder: Path, count: int) -> None:
    rows = ((n, f"Zoë Roy{n}", f"{n}@example.org", f"Lab {n % 900}", "Completed") for n in range(count))
    sheet(folder / "registrations.csv", "ID,Name,Email Address,Affiliation,Registration state", rows)


def contributions(folder: Path, count: int) -> None:
    rows = ((*paper, ", ".join(f"Zoë Roy{n}" for n in authors)) for *paper, authors in papers(count))
    sheet(folder / "contributions.csv", "Id,Title,Description,Presenters", rows)


def easychair(folder: Path, count: int) -> None:
    rows = ((paper[0], "Zoë", f"Roy{n}", f"Lab {n % 900}", n) for paper in papers(count) for n in paper[3])
    sheet(folder / "author.csv", "submission #,first name,last name,affiliation,person #", rows)
    decided = ((*paper, "maps\ngraphs", "reject" if paper[0] % 2 else "accept") for paper in papers(count))
    sheet(folder / "submission.csv", "#,title,abstract,authors,keywords,decision", decided)


def pretalx(folder: Path, count: int) -> None:
    answers = [{"question": {"question": {"en": "Company"}}, "answer": "A firm"}]
    talks = [
        {"code": f"P{number}", "submission_type": 1, "state": "confirmed", "title": title, "abstract": abstract}
        | {"speakers": [{"code": f"S{n}", "name": f"Zoë Roy{n}", "answers": answers} for n in authors]}
        for number, title, abstract, authors in papers(count)
    ]
    (folder / "submissions.json").write_text(json.dumps(talks))


def bibtex(folder: Path, count: int) -> None:
    with (folder / "library.bib").open("w") as file:
        for number, title, abstract, authors in papers(count):
            names = " and ".join(f"Roy{n}, " + ("Al" if n % 10 else r"Zo{\"e}") for n in authors)
            abstract += r" by 50\%" * (number % 5 == 0)
            file.write(f"@article{{k{number},\n author = {{{names}}},\n title = {{{title}}},\n")
            file.write(f" abstract = {{{abstract}}},\n journal = {{Journal {number % 300}}},\n year = 2020\n}}\n")


def dblp(folder: Path, count: int) -> None:
    with (folder / "dblp.xml").open("w") as file:
        file.write('<!DOCTYPE dblp SYSTEM "dblp.dtd">\n<dblp>\n')
        for number, title, _, authors in papers(count):
            names = "".join(f"<author>Zo&euml; Roy{n}</author>" for n in authors)
            file.write(f'<article key="j/{number}">{names}<title>{title}.</title><year>2020</year>')
            file.write(f"<journal>J. {number % 300}</journal><ee>https://doi.org/10.1000/{number}</ee></article>\n")
        file.write("</dblp>")


def openalex(folder: Path, count: int) -> None:
    cited = [f"https://openalex.org/W{n}" for n in range(100)]
    for number, title, abstract, authors in papers(count):
        byline = [
            {"author": {"id": f"https://openalex.org/A{n}", "display_name": f"Zoë Roy{n}"}}
            | {"institutions": [{"display_name": f"Lab {n % 900}"}]}
            for n in authors
        ]
        work = {"id": f"https://openalex.org/W{number}", "display_name": title, "publication_year": 2020}
        index = {word: [at] for at, word in enumerate(abstract.split())}
        with (folder / f"part-{number // 5000}.jsonl").open("a") as file:
            work |= {"authorships": byline, "abstract_inverted_index": index, "referenced_works": cited}
            file.write(json.dumps(work) + "\n")


def orcid(folder: Path, count: int) -> None:
    """Fifty works to a record."""
    groups = []
    for number, title, _, _ in papers(count):
        doi = {"external-id-type": "doi", "external-id-value": f"10.1000/{number}", "external-id-relationship": "self"}
        groups.append(
            {"work-summary": [{"title": {"title": {"value": title}}, "external-ids": {"external-id": [doi]}}]}
        )
    for at in range(0, count, 50):
        record = {"orcid-identifier": {"path": f"0000-0000-{at // 10_000:04}-{at % 10_000:04}"}}
        works = {"activities-summary": {"works": {"group": groups[at : at + 50]}}}
        (folder / f"{at}.json").write_text(json.dumps(record | works))


WRITERS: dict[str, tuple[Callable[[Path, int], None], int, str]] = {
    "Eventbrite": (eventbrite, 30_000, "tickets"),
    "Indico registrations": (indico, 30_000, "registrations"),
    "Indico contributions": (contributions, 10_000, "contributions"),
    "EasyChair": (easychair, 10_000, "submissions"),
    "pretalx": (pretalx, 10_000, "sessions"),
    "BibTeX": (bibtex, 50_000, "entries"),
    "DBLP": (dblp, 50_000, "records"),
    "OpenAlex": (openalex, 50_000, "works"),
    "ORCID": (orcid, 50_000, "works"),
}
