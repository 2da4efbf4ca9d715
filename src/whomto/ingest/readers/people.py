"""The rows of a staff or attendee list: whole names, people's own words, and who takes part."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import get_args

import polars as pl

from whomto.engine.graph.names import name_key
from whomto.engine.graph.tables import TEXT, TIME
from whomto.errors import Fix, InputError
from whomto.ingest.readers import standing
from whomto.ingest.readers.cells import convert, without_blanks
from whomto.ingest.readers.dates import DateOrder
from whomto.ingest.readers.export import Options
from whomto.ingest.readers.headings import is_refusal, words_of
from whomto.ingest.readers.recognition import IGNORE, MANAGERS, NAME_PARTS, Found
from whomto.ingest.readers.sheet import CellError, Sheet
from whomto.ingest.readers.values import mostly
from whomto.notes import counted

# Workday writes these after a name. That somebody is on leave is not for their colleagues' lists.
_STANDING = r"(?i)\s*(\((on leave|terminated|retired|inactive|contract ended)\)|\[C\])"
_ENDED = r"(?i)\((terminated|retired|inactive|contract ended)\)"
_OPEN_POST = (
    r"(?i)^\W*(vacant|vacancy|vakant|vacante|vacature|unfilled|unbesetzt|tb[hdca]|t\.b\.[hdca]|to be (hired|filled"
    r"|determined|confirmed|announced|recruited)|open (position|role|post|req\w*|headcount|seat)|new hire|future hire"
    r"|backfill|placeholder|offene stelle|poste vacant)\b|^\W*(open|hiring|guest|n\.\s?n\.?)(\W*\d*\W*|\s*[-(:].*)$"
    r"|\((vacant|open|tbh)\)"
)
_NOBODY = r"(?i)^(anonymous|anonym|info requested)$"


def part_name(column: str, number: int) -> str:
    """Return what the frame calls the cells of a column's first, second or later heading."""
    return f"{column} {number}" if number else column


class ListRows:
    """The steps from a list's tidy cells to its people. Each takes the rows and returns them."""

    def __init__(self, sheet: Sheet, table: str, found: Found, options: Options, notes: list[str]) -> None:
        self._sheet, self._found, self._options, self._notes = sheet, found, options, notes
        self._is_staff = table == "people"

    def _parts(self, rows: pl.DataFrame, column: str) -> list[tuple[str, pl.Series]]:
        """Return each heading that feeds a column, with its cells."""
        places = enumerate(self._found.get(column, ()))
        return [(self._sheet.header[at].strip(), rows[part_name(column, number)]) for number, at in places]

    def _heading_words(self, column: str) -> tuple[str, ...]:
        return words_of(self._sheet.header[self._found[column][0]]) if column in self._found else ()

    def with_texts(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Put together names and answers that are spread over several columns, and clean e-mails."""
        for column in ("topics", "about", "seeks", "offers"):
            if parts := [without_blanks(cells).alias(column) for _, cells in self._parts(rows, column)]:
                texts = [pl.lit(convert(cells, TEXT, None, False)) for cells in parts]
                joined = pl.concat_str(texts, separator=";" if column == "topics" else "\n", ignore_nulls=True)
                rows = rows.with_columns(joined.replace("", None).alias(column))
        if {"manager_first_name", "manager_last_name"} <= {*rows.columns} and "manager_name" not in rows:
            rows = rows.with_columns(
                manager_name=pl.concat_str("manager_first_name", "manager_last_name", separator=" ")
            )
        if "email" in rows:
            rows = rows.with_columns(pl.col("email").str.extract(r"([^\s<>,;:]+@[^\s<>,;]+)"))
        rows = rows.with_columns(
            pl.col(name).str.replace(_NOBODY, "").replace("", None) for name in ("name",) if name in rows
        )
        return _with_whole_names(rows)

    def with_consent(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Where consent was asked, only a yes to every such question counts."""
        answers = []
        for heading, cells in self._parts(rows, "consent"):
            if is_refusal(heading) and "consent" not in self._options.columns:
                fix = Fix("To say what a yes means", "columns", (f"opt_out={heading}", f"consent={heading}"))
                raise InputError(f"under {heading!r}, a yes seems to mean no.", file=self._sheet.name, fix=fix)
            cells = without_blanks(cells)
            agreed = standing.unknown_as_no(self._sheet, heading, cells, standing.agrees(cells, heading), self._notes)
            answers.append(agreed.fill_null(False))
        for _, cells in self._parts(rows, "opt_out"):
            cells = without_blanks(cells)
            stays = cells.is_null() | cells.str.contains(r"(?i)^(no|n|false|0|off|unchecked|nein|non)$")
            answers.append(pl.select(pl.when(~stays).then(False)).to_series())
        return rows.with_columns(consent=pl.min_horizontal(map(pl.lit, answers))) if answers else rows

    def with_times(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Read when each form was sent. That only orders repeats, so a time that cannot be read stops nothing."""
        if "submitted_at" not in rows:
            return rows
        readings = self._readings(rows["submitted_at"])
        # Forms are exported in order of time, which shows whether the day or the month comes first.
        in_order = [times for times in readings if times.is_sorted() or times.is_sorted(descending=True)]
        return rows.with_columns(submitted_at=next(iter(in_order or readings), pl.lit(None, TIME)))

    def with_standing(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Mark staff who have left as inactive, and leave out attendees who are not coming. Raises CellError."""
        gone = pl.repeat(False, rows.height, eager=True)
        is_active = pl.repeat(None, rows.height, dtype=pl.Boolean, eager=True)
        is_back = gone
        for column in ("active", "status", "registration"):
            for heading, cells in self._parts(rows, column):
                answers = self._answers(column, heading, without_blanks(cells))
                gone = gone | answers.eq_missing(False)
                is_active = answers if column == "active" else is_active
                is_back = is_back | cells.str.to_lowercase().eq_missing("active") | is_active.eq_missing(True)
        for _, cells in self._parts(rows, "terminated"):
            cells = without_blanks(cells)
            gone = gone | (cells.is_not_null() & standing.agrees(cells).fill_null(True))
        if "decision" in rows:  # Somebody with an empty cell submitted nothing, and may come all the same.
            gone = gone | standing.is_accepted(without_blanks(rows["decision"])).eq_missing(False)
        if "name" in rows:
            gone = gone | rows["name"].str.contains(_ENDED).fill_null(False)
        if "left_at" in rows:
            # It only matters whether the day is past, so of two readings of 01/02/2024 the later will do.
            readings = self._readings(rows["left_at"]) or [self._times(rows["left_at"], self._options.dates)]
            left = pl.select(pl.max_horizontal(map(pl.lit, readings))).to_series()
            is_back = is_back | (rows["joined_at"] > left).fill_null(
                False
            )  # They keep the day on which they once left.
            gone = gone | ((left < datetime.now(UTC).replace(tzinfo=None)).fill_null(False) & ~is_back)
        rows = rows.with_columns(
            pl.col(name).str.replace_all(_STANDING, "") for name in ("name", *MANAGERS) if name in rows
        )
        if self._is_staff:
            return rows.with_columns(active=is_active.set(gone, False))
        rows = rows.with_columns(active=pl.lit(None, pl.Boolean))
        if self._options.private:
            return rows
        gone = gone | self._declined_later(rows)
        standing.note_withdrawn(self._sheet, ~gone, self._notes)
        return rows.filter(~gone)

    def _answers(self, column: str, heading: str, cells: pl.Series) -> pl.Series:
        answers = standing.takes_part(cells, is_staff=self._is_staff and column == "status")
        if cells.count() and not answers.count():
            first = cells.is_not_null().arg_true()[0]
            problem = f"{cells[first][:80]!r} is neither yes nor no, nor a known status. Write yes or no."
            raise CellError(
                first, problem, heading, Fix("To leave this column out", "columns", (f"{IGNORE}={heading}",))
            )
        answers = standing.unknown_as_no(self._sheet, heading, cells, answers, self._notes)
        # Workday writes Yes or nothing, and so does a tick box. An RSVP that is empty was never answered.
        words = set(words_of(heading))
        is_tick_box = words >= {"active", "status"} and answers.all()
        if answers.any() and (is_tick_box or (column == "registration" and words & {"rsvp", "attending", "attend"})):
            return answers.fill_null(False)
        return answers

    def _declined_later(self, rows: pl.DataFrame) -> pl.Series:
        """Somebody who sent the form again to say no is not coming. A second, cancelled ticket says less."""
        if "submitted_at" not in rows or "registration" not in rows:
            return pl.repeat(False, rows.height, eager=True)
        declines = name_key(pl.col("registration")).str.contains(rf"^({standing.DECLINES})\b")
        person = pl.col("email").str.to_lowercase(), name_key(pl.col("name"))
        last = declines.sort_by("submitted_at", "row").last().over(person)
        return rows.select((last & pl.col("email").is_not_null()).fill_null(False)).to_series()

    def _times(self, cells: pl.Series, order: DateOrder | None) -> pl.Series:
        return convert(cells, TIME, order, self._sheet.in_workbook)

    def _readings(self, cells: pl.Series) -> list[pl.Series]:
        readings = []
        for order in [self._options.dates] if self._options.dates else get_args(DateOrder):
            with suppress(CellError):
                readings.append(self._times(cells, order))
        return readings

    def with_units(self, rows: pl.DataFrame) -> pl.DataFrame:
        if "supervisory" in self._heading_words("department"):  # Workday adds the manager: "Sales (Jane Doe (1234))".
            rows = rows.with_columns(pl.col("department").str.replace(r"\s+\(.*\)$", ""))
        return rows

    def with_unnamed_posts(self, rows: pl.DataFrame) -> pl.DataFrame:
        """In an org chart of named people, a title with no name and no e-mail is an open post."""
        if not (self._found.keys() & MANAGERS and "name" in rows and "title" in rows):
            return rows
        is_open = pl.col("title").is_not_null() & (pl.col("email").is_null() if "email" in rows else True)
        is_open &= mostly(rows["name"].is_not_null())
        return rows.with_columns(pl.col("name").fill_null(pl.when(is_open).then(pl.lit("Vacant"))))

    def with_open_posts(self, rows: pl.DataFrame) -> pl.DataFrame:
        """An open post stays in the org chart as an inactive row with no name, so that its team keeps its place."""
        rows = rows.with_columns(is_open=pl.col("name").str.contains(_OPEN_POST).fill_null(False))
        if not (count := int(rows["is_open"].sum())):
            return rows.drop("is_open")
        if not self._is_staff:
            self._notes.append(f"{self._sheet.name}: left out {counted(count, 'row')} with a placeholder for a name.")
            return rows.filter(~pl.col("is_open")).drop("is_open")
        self._notes.append(
            f"{self._sheet.name}: {counted(count, 'open post')} kept in the org chart, but never suggested."
        )
        is_open = pl.col("is_open")
        post = pl.format("open post {}", is_open.cum_sum())
        return rows.with_columns(
            id=pl.when(is_open & (pl.col("id").is_null() | pl.col("id").is_duplicated())).then(post).otherwise("id"),
            email=pl.when(~is_open).then("email"),
            active=pl.when(is_open).then(False).otherwise("active"),
        )


def _with_whole_names(rows: pl.DataFrame) -> pl.DataFrame:
    """Beside only `Surname` or only `Vorname`, a column `Name` holds either the whole name or the rest of it."""
    parts = [name for name in NAME_PARTS if name in rows]
    if not parts:
        return rows
    joined = pl.concat_str(parts, separator=" ", ignore_nulls=True).replace("", None)
    if "name" not in rows:
        return rows.with_columns(name=joined)
    name, part = (pl.col(column).str.to_lowercase() for column in ("name", parts[0]))
    if len(parts) == 2 or not mostly(rows.select(~name.str.contains(part, literal=True)).to_series()):
        return rows.with_columns(name=pl.coalesce("name", joined))
    parts = ["first_name", "name"] if parts == ["first_name"] else ["name", "last_name"]
    return rows.with_columns(name=pl.concat_str(parts, separator=" ", ignore_nulls=True).replace("", None))
