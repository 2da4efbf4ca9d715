"""Which table a sheet is. Its columns decide whether it is read, and its name only settles a tie."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from whomto.engine.graph.names import name_key
from whomto.engine.graph.tables import SCHEMAS
from whomto.errors import Fix, InputError
from whomto.ingest.readers import values
from whomto.ingest.readers.headings import LISTS, find_header, words_of
from whomto.ingest.readers.recognition import MANAGERS, Chosen, Found, headings_in, naming, recognise
from whomto.ingest.readers.sheet import Sheet

LINKS = ("follows", "messages")

REQUIRED: dict[str, list[tuple[str, ...]]] = {
    "people": [("id", "name", "email")],
    "attendees": [("id", "name", "email")],
    "follows": [("source",), ("target",)],
    "messages": [("source",), ("target",)],
    "memberships": [("person",), ("group",)],
    "posts": [("author",)],
    "facts": [("person",), ("relation",), ("entity",)],
    "papers": [("id", "title"), ("authors",)],
    "bookmarks": [("person",), ("paper",)],
    "feedback": [("person",), ("candidate",), ("verdict", "comment")],
}
"""A table needs one column from each tuple, and a row one cell."""

_NAMES = {table: table for table in SCHEMAS} | {
    **dict.fromkeys(["staff", "employees", "users", "nodes"], "people"),
    **dict.fromkeys(["participants", "registrations"], "attendees"),
    **dict.fromkeys(["followers", "edges", "edgelist", "links"], "follows"),
    "membership": "memberships",
    "publications": "papers",
}
_HINTS = _NAMES | {
    **dict.fromkeys(["employee", "hr", "directory", "headcount", "roster"], "people"),
    **dict.fromkeys(["attendee", "participant", "guest", "guests", "delegates", "speakers", "tickets"], "attendees"),
    **dict.fromkeys(["registration", "registrants", "responses", "rsvp", "rsvps", "signups"], "attendees"),
}
_FILLER = {"all", "copy", "csv", "data", "export", "final", "list", "of", "part", "tsv", "txt"}


@dataclass(frozen=True)
class HeldList:
    """A list of people that the workspace holds already."""

    table: str
    is_plain: bool
    rows: pl.DataFrame


def _title_words(title: str) -> set[str]:
    return set(re.findall("[a-z]+", title.casefold())) - _FILLER


def named_table(title: str) -> str | None:
    """Return the table that a name such as `People (2)` or `follows-2024` stands for."""
    words = _title_words(title)
    return _NAMES.get(words.pop()) if len(words) == 1 else None


def possible_tables(sheet: Sheet, chosen: Chosen) -> dict[str, Found]:
    """Return the tables that fit best, the likeliest first, each with its columns. Raises InputError."""
    named = sheet.title if sheet.is_frame else named_table(sheet.title)
    if named and not any(sheet.header):
        raise InputError(f"{sheet.name} is empty. Export it again, or remove it.")
    try:
        _ = sheet.grid
    except InputError:
        if named or find_header([sheet.header], headings_in(chosen))[1] > 1:
            raise
        return {}
    if named and not _missing(named, found := recognise(sheet, named, chosen)):
        return {named: found}
    best = {} if sheet.is_frame else _best_fits(sheet, chosen)
    if named and not any(len(columns) > 1 for columns in best.values()):
        raise _lacking(sheet, named, _missing(named, found)[0])
    return best


def _missing(table: str, found: Found) -> list[tuple[str, ...]]:
    columns = {column.removeprefix("last_").removeprefix("first_") for column in found}
    return [choices for choices in REQUIRED[table] if columns.isdisjoint(choices)]


def _lacking(sheet: Sheet, table: str, columns: tuple[str, ...]) -> InputError:
    cause = (
        f"{sheet.name} has no column {' or '.join(map(repr, columns))}, which {table} needs. "
        f"Its header is: {', '.join(sheet.header)[:200]}."
    )
    if sheet.is_frame:
        return InputError(f"{cause} Add that column, or rename yours to {columns[0]!r}.")
    return InputError(cause + bare_list_hint(sheet), fix=naming("name" if table in LISTS else columns[0]))


def bare_list_hint(sheet: Sheet) -> str:
    return ' If it is a bare list of names, put the line "name" above them.' if len(sheet.header) == 1 else ""


def _best_fits(sheet: Sheet, chosen: Chosen) -> dict[str, Found]:
    fits = {table: recognise(sheet, table, chosen) for table in SCHEMAS if table != "attendees"}
    fits = {table: found for table, found in fits.items() if not _missing(table, found)}
    fits = {table: found for table, found in fits.items() if _is_telling(sheet, table, found)}
    if "memberships" in fits and "people" in fits and len(fits["people"]) <= 3 and "submitted_at" not in fits["people"]:
        person, group = (fits["memberships"][column][0] for column in ("person", "group"))
        pairs = pl.DataFrame({"person": sheet.cells(person), "group": sheet.cells(group)}).drop_nulls().unique()
        is_in_several = pairs["person"].n_unique() < 0.6 * pairs.height
        is_group = words_of(sheet.header[group]) != ("team",) and len(fits["people"]) <= len(fits["memberships"])
        del fits["people" if is_in_several or is_group else "memberships"]
    hinted = {_HINTS.get(word) for word in _title_words(sheet.title)}
    scores = {table: (len(found), table in hinted) for table, found in fits.items()}
    best = {table: found for table, found in fits.items() if scores[table] == max(scores.values())}
    if "people" in best:
        return dict.fromkeys(_kinds_of_list(sheet, best["people"], hinted), best["people"])
    if tuple(best) == LINKS and _repeats_pairs(sheet, best["messages"]):
        return dict(reversed(best.items()))
    return best


def _is_telling(sheet: Sheet, table: str, found: Found) -> bool:
    """A list of products or rooms has ids and names too."""
    if table != "people":
        return len(found) > 1
    if found.keys() <= {"id", "name"}:
        return "name" in found and (
            len(sheet.header) == len(found) or values.fit("names", sheet.sample(found["name"][0]))
        )
    return len(found) > 1 or "email" in found


def _repeats_pairs(sheet: Sheet, found: Found) -> bool:
    pairs = pl.DataFrame({end: sheet.cells(found[end][0]) for end in ("source", "target")})
    return "created_at" in found and pairs.n_unique() < 0.8 * pairs.height


def _kinds_of_list(sheet: Sheet, found: Found, hinted: set[str | None]) -> Sequence[str]:
    """Return the one kind that the sheet is sure to be, or both with the likelier first."""
    words = {word for heading in sheet.header for word in words_of(heading)}
    if found.keys() & {"submitted_at", "registration", "decision"} or words & {"attendee", "ticket"}:
        return ["attendees"]
    if len(named := hinted.intersection(LISTS)) == 1:
        return [table for table in LISTS if table in named]
    if found.keys() & {*MANAGERS, "manager_last_name", "joined_at", "left_at"} or "employee" in words:
        return ["people"]
    if "department" in found or "label" in words or found.keys() & {"title", "affiliation"} == {"title"}:
        return LISTS
    return ["attendees"] if found.keys() & {"consent", "opt_out"} else LISTS[::-1]


def earlier_kind(rows: pl.DataFrame, held: Sequence[HeldList]) -> str | None:
    """Return the table of which these rows are a newer copy. So an answer to `which_list` is given only once."""

    def filled(frame: pl.DataFrame) -> set[str]:
        return {column for column in SCHEMAS["people"] if frame[column].count()} - {"id", "active"}

    def who(frame: pl.DataFrame) -> pl.Series:
        return frame.select(pl.coalesce(name_key(pl.col("name")), "email", "id")).to_series()

    fitting = []
    for earlier in held:
        if earlier.is_plain:
            kept = who(earlier.rows).is_in(who(rows).implode()).sum() / max(earlier.rows.height, rows.height, 1)
            is_same = filled(earlier.rows) == filled(rows)
            # The people at an event change from one time to the next. A company's do not.
            if (kept > 0.5 and filled(earlier.rows) <= filled(rows)) or (is_same and earlier.table == "attendees"):
                fitting.append((kept, is_same, earlier.table))
    return max(fitting)[2] if fitting else None


def which_list(sheet: Sheet) -> InputError:
    return InputError(
        "there is another list of people, so it matters what this one is. A staff list (people) says who works here. "
        "An attendee list (attendees) says who takes part, and only they then get lists.",
        file=sheet.name,
        fix=Fix("To say which it is", "kind", LISTS),
    )
