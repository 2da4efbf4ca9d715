"""EasyChair's author, submission and committee sheets."""

import polars as pl

from whomto.engine.graph.tables import COUNT, SCHEMAS
from whomto.errors import InputError
from whomto.ingest.readers.conference.forms import attendees, cells, has, loaded, one_each
from whomto.ingest.readers.conference.submissions import refuse_unknown_decisions, submitted
from whomto.ingest.readers.export import Export, Options
from whomto.ingest.readers.sheet import Sheet

_PERSON = {"id": "person #", "first_name": "first name", "last_name": "last name", "homepage": "Web page"}
_AUTHORS = ("submission #", "person #", "last name")
_COMMITTEE = ("#", "person #", "last name", "role")
_SUBMISSIONS = ("#", "title", "authors", "decision|notified|reviews sent")


def recognises_sheet(sheet: Sheet) -> bool:
    return any(has(sheet, *columns) for columns in (_AUTHORS, _COMMITTEE, _SUBMISSIONS))


def read_sheets(sheets: list[Sheet], options: Options) -> Export:
    notes: list[str] = []
    authors, authorships, submissions, coming = [], [], [], []
    for sheet in map(loaded, sheets):
        if has(sheet, *_SUBMISSIONS):
            submissions.append(_submissions(sheet))
            continue
        people = attendees(sheet, _PERSON, options, notes, used=["submission #", "role"])
        if people["id"].has_nulls():
            row = people.filter(pl.col("id").is_null())["row"][0]
            raise InputError("person # is empty. Export it again.", file=sheet.name, row=row)
        if has(sheet, *_AUTHORS):
            authors.append(people)
            papers = people.join(cells(sheet, paper="submission #"), on="row", maintain_order="left")
            authorships.append(papers.select(_number("paper"), person="id"))
        else:
            coming.append(people.select(*SCHEMAS["attendees"]))
    if submissions and not authors:
        raise InputError(f"{sheets[0].name}: EasyChair's submissions need its author.csv. Import the two together.")
    tables = {}
    if authors and not submissions:
        refuse_unknown_decisions("EasyChair's author.csv", "Import submission.csv with it.", options)
        coming += [people.select(*SCHEMAS["attendees"]) for people in authors]
    elif authors:
        written = pl.concat(authorships)
        tables = submitted("EasyChair", pl.concat(authors), pl.concat(submissions), written, options, notes)
        coming.append(tables["attendees"])
    tables["attendees"] = one_each(pl.concat(coming), "id")
    return Export("easychair", "attendees", tables, [sheet.name for sheet in sheets], notes)


def _number(column: str) -> pl.Expr:
    return pl.col(column).str.strip_suffix(".0")


def _submissions(sheet: Sheet) -> pl.DataFrame:
    """Chairs name their own decisions, so only a plain acceptance counts."""
    same = {name: name for name in ("title", "abstract", "keywords", "decision", "submitted", "deleted")}
    decision, keywords = pl.col("decision").str.to_lowercase(), pl.col("keywords").str.strip_chars("[]'")
    accepted = decision.str.contains("accept") & ~decision.str.contains(r"reject|\?|\bnot?\b|unaccept|probabl|maybe")
    deleted = ~pl.col("deleted").str.to_lowercase().is_in(["no", "false", "0"])
    return cells(sheet, id="#", **same).select(
        _number("id"),
        "title",
        "abstract",
        year=pl.col("submitted").str.extract(r"\b(20[0-9]{2})\b").cast(COUNT),
        keywords=keywords.str.replace_all(r"'?[,;\n]\s*'?", ";").str.split(";"),
        accepted=accepted.fill_null(False) & ~deleted.fill_null(False),
    )
