"""pretalx's speakers and sessions: the organisers' exports as CSV or JSON, and replies of its API."""

from itertools import filterfalse
from typing import Any

import polars as pl

from whomto.engine.graph.tables import COUNT, TEXT
from whomto.errors import InputError
from whomto.ingest.readers.choosing import named_table
from whomto.ingest.readers.conference.forms import attendees, cells, has, is_in, loaded, one_each
from whomto.ingest.readers.conference.records import Row
from whomto.ingest.readers.conference.submissions import refuse_unknown_decisions, submitted
from whomto.ingest.readers.documents import is_json, read_json
from whomto.ingest.readers.export import Export, Options, table
from whomto.ingest.readers.limits import MAX_COLUMNS, check
from whomto.ingest.readers.sheet import Sheet
from whomto.ingest.readers.streams import AnyPath

_TITLE, _STATE = "Proposal title|Session title|Title", "Proposal state|Session state|State"
_PROPOSALS = "Proposal IDs|Proposal titles|Session IDs|Session titles"
_MARKS = [
    (b'"ID"', b'"Proposal IDs"'),
    (b'"ID"', b'"Proposal titles"'),
    (b'"ID"', b'"Speaker IDs"'),
    (b'"ID"', b'"Name"', b'"Biography"'),
    (b'"code"', b'"biography"', b'"submissions"'),
    (b'"code"', b'"speakers"', b'"submission_type"', b'"state"'),
]


def recognises(path: AnyPath, head: bytes) -> bool:
    return is_json(head) and any(all(mark in head for mark in marks) for marks in _MARKS)


def recognises_sheet(sheet: Sheet) -> bool:
    looks_like_speakers = _is_short_list(sheet) or has(sheet, "ID", "Name", "Biography", "Picture")
    return (
        has(sheet, "ID", "Speaker IDs")
        or has(sheet, "ID", "Name", _PROPOSALS)
        or (looks_like_speakers and not named_table(sheet.title))
    )


def _is_short_list(sheet: Sheet) -> bool:
    """This export has only speakers with an accepted session."""
    return len(sheet.header) == 3 and has(sheet, "name", "email", "confirmed")


def read(paths: list[AnyPath], options: Options) -> Export:
    sheets, notes, pages = [], [], list[Row]()
    for path in paths:
        speakers, sessions = list[Row](), list[Row]()
        for value in read_json(path, options.encoding, dict[str, Any]):
            pages += [value] if "results" in value else []
            for record in _objects(value["results"]) if "results" in value else [value]:
                if "Speaker IDs" in record or "speakers" in record:
                    sessions.append(_session(record) if "code" in record else record)
                    speakers += map(_speaker, _objects(record.get("speakers")))
                else:
                    speakers.append(_speaker(record) if "code" in record else record)
                    if record.get("answers") and not _questions(record):
                        notes = [f"{path}: the answers lack their questions. Ask for ?expand=answers.question."]
        sheets += [_sheet(path, rows) for rows in (speakers, sessions) if rows]
    export = read_sheets(sheets, options)
    return Export(
        export.system, export.role, export.tables, list(map(str, paths)), notes + _missing_pages(pages) + export.notes
    )


def _missing_pages(pages: list[Row]) -> list[str]:
    """The API counts speakers and submissions apart."""
    notes = []
    for what, is_of_talks in (("submissions", True), ("speakers", False)):
        own = [page for page in pages if any("speakers" in row for row in _objects(page["results"])) == is_of_talks]
        here = len({str(row.get("code")) for page in own for row in _objects(page["results"])})
        count = max((page["count"] for page in own if isinstance(page.get("count"), int)), default=0)
        if own and (here < count or all(page.get("next") for page in own)):
            notes.append(
                f"pretalx: a page of {what} is missing ({here:,} of {count:,} are here), so some speakers are "
                "left out or incomplete. Save each page that 'next' names, and import them together."
            )
    return notes


def read_sheets(sheets: list[Sheet], options: Options) -> Export:
    notes: list[str] = []
    people, sessions = [table("attendees", [])], []
    for sheet in map(loaded, sheets):
        if has(sheet, "Speaker IDs"):
            sessions.append(_sessions(sheet, options))
        else:
            rows = attendees(sheet, {"id": "ID"}, options, notes, used=["Proposal IDs"]).drop("row")
            people.append(rows.with_columns(id=pl.coalesce("id", pl.col("email").str.to_lowercase(), "name")))
    if sessions:
        talks = pl.concat(sessions)
        speaking = talks.select("person", "name", paper="id").explode("person", "name").drop_nulls("person")
        people.append(table("attendees", speaking.select("name", id="person")))
        everybody = pl.concat(people)
        if everybody["consent"].is_not_null().any():  # Whoever was not asked did not agree.
            everybody = everybody.with_columns(pl.col("consent").min().over("id").fill_null(False))
        authorships = speaking.select("paper", "person")
        tables = submitted("pretalx", everybody, talks.drop("person", "name"), authorships, options, notes)
    else:
        for sheet in filterfalse(_is_short_list, sheets):
            refuse_unknown_decisions(sheet.name, "Import pretalx's export of sessions with it.", options)
        tables = {"attendees": one_each(pl.concat(people), "id")}
    return Export("pretalx", "attendees", tables, list(dict.fromkeys(sheet.name for sheet in sheets)), notes)


def _sessions(sheet: Sheet, options: Options) -> pl.DataFrame:
    accepted = is_in(
        sheet,
        _STATE,
        "accepted|confirmed",
        "submitted|in review|rejected|not accepted|withdrawn|cancell?ed|deleted|draft",
    )
    rows = cells(
        sheet, id="ID", title=_TITLE, abstract="Abstract", start="Start", person="Speaker IDs", name="Speaker names"
    ).with_columns(cells(sheet, track="Track")["track"])
    if not has(sheet, _STATE):
        refuse_unknown_decisions(sheet.name, "Export the sessions again, with their state.", options)
    person = pl.col("person").str.extract_all(r"[^\s,;]+")
    lines = pl.col("name").str.split("\n")
    names = pl.when(lines.list.len() == person.list.len()).then(lines).otherwise(pl.col("name").str.split(","))
    # A comma in a name would give the following names to the wrong people.
    names = pl.when(names.list.len() == person.list.len()).then(names.list.eval(pl.element().str.strip_chars()))
    return rows.select(
        "id",
        "title",
        "abstract",
        year=pl.col("start").str.extract(r"\b(20[0-9]{2})\b").cast(COUNT),
        keywords=pl.concat_list("track"),
        accepted=accepted & has(sheet, _STATE),
        person=person,
        name=names.otherwise(pl.lit(None, TEXT).repeat_by(person.list.len())),
    )


def _objects(value: Any) -> list[Row]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _questions(speaker: Row) -> list[tuple[str, Row]]:
    answers = (answer for answer in _objects(speaker.get("answers")) if isinstance(answer.get("question"), dict))
    return [(_text(answer["question"].get("question")), answer) for answer in answers]


def _speaker(record: Row) -> Row:
    own = {question: answer.get("answer") for question, answer in _questions(record) if not answer.get("submission")}
    return own | {"ID": record.get("code"), "Name": record.get("name"), "Email": record.get("email")}


def _session(record: Row) -> Row:
    """Unless they are expanded, speakers are codes and the track is a number."""
    speakers, track = record.get("speakers"), record.get("track")
    slot = next(iter(_objects([record.get("slot")]) or _objects(record.get("slots"))), {})
    return {
        "ID": record["code"],
        "Title": record.get("title"),
        "State": record.get("state"),
        "Abstract": record.get("abstract"),
        "Start": slot.get("start"),
        "Track": None if isinstance(track, int) else track,
        "Speaker IDs": [speaker.get("code") for speaker in _objects(speakers)] or speakers,
    }


def _text(value: Any, depth: int = 0) -> str:
    """A text in several languages is read in English, or else in the first."""
    if isinstance(value, dict) and depth < 3:
        return _text(value.get("name") or value.get("en") or next(iter(value.values()), None), depth + 1)
    if isinstance(value, list) and depth < 3:
        return "\n".join(_text(item, depth + 1) for item in value)
    return str(value) if isinstance(value, str | int | float) else ""


def _sheet(path: AnyPath, rows: list[Row]) -> Sheet:
    header = list(dict.fromkeys(key for row in rows for key in row))
    if not header:
        raise InputError(f"{path} holds empty records. Export it again.")
    check(str(path), len(header), MAX_COLUMNS, "columns")
    grid = pl.DataFrame({str(at): [_text(row.get(key)) for row in rows] for at, key in enumerate(header)})
    return Sheet(str(path), path.name, header, lambda: grid)
