"""A column of cells to the type that its table wants."""

import polars as pl

from whomto.engine.graph.tables import COUNT, FLAG, NUMBER, TEXT, TIME, VERDICTS
from whomto.ingest.readers.dates import DateOrder, in_the_past, parse_dates
from whomto.ingest.readers.sheet import reject
from whomto.ingest.readers.standing import agrees

_ERRORS = ["#n/a", "#div/0!", "#name?", "#null!", "#num!", "#ref!", "#value!"]
# These mean "no value", but not in ids and names: somebody's id may be NA.
_BLANKS = [*_ERRORS, "-", "--", "\\n", "n/a", "na", "nan", "nat", "none", "null", "unknown"]
_FEWEST_TICKS = 3
_NO_DATES = ["0000-00-00", "0000-00-00 00:00:00"]
_ONGOING = ["current", "now", "ongoing", "present"]
_FLAGS = {"public": True, "private": False}
_IDS = {
    "id",
    "number",
    "manager_id",
    "manager_name",
    "source",
    "target",
    "person",
    "candidate",
    "author",
    "conversation",
    "paper",
}
_LABELS = {"name", "department", "title", "affiliation"}
_SHARED = {"department", "title", "affiliation", "country", "timezone", "email"}  # Equal values join people.
_STAFF_DATES = {"joined_at", "left_at", "submitted_at"}
_DEGREES = {"latitude": 90, "longitude": 180}


def tidy(column: str, dtype: pl.DataType, wanted: pl.DataType) -> pl.Expr:
    """Stripped text with null for empty, unless the column is of the wanted kind already."""
    cells = pl.col(column)
    if wanted == TIME and isinstance(dtype, pl.Datetime | pl.Date):
        return cells.cast(TIME)
    if isinstance(dtype, pl.List | pl.Array):
        items = cells.cast(pl.List(dtype.inner))
        return _stripped(items.list.eval(_text(pl.element(), dtype.inner.is_float())).list.join(";"))
    return _stripped(_text(cells, dtype.is_float()))


def _text(cells: pl.Expr, floats: bool) -> pl.Expr:
    return cells.fill_nan(None).cast(TEXT).str.strip_suffix(".0") if floats else cells.cast(TEXT)


def _stripped(text: pl.Expr) -> pl.Expr:
    return text.str.strip_chars().replace("", None)


def convert(cells: pl.Series, wanted: pl.DataType, order: DateOrder | None, in_workbook: bool) -> pl.Series:
    """Convert a tidied column, named as in its table. Raises CellError."""
    if cells.name == "verdict":
        verdicts = cells.str.to_lowercase().str.replace_all(r"[\s_-]+", "-")
        reject(cells, ~verdicts.is_in(VERDICTS), f"is not a verdict. Use one of: {', '.join(VERDICTS)}.")
        return verdicts
    if cells.name in ("authors", "topics"):
        return _joined(cells)
    if cells.name in ("id", "number", "manager_id"):
        reject_rounded(cells)
    if cells.name in ("manager_id", "manager_name"):
        cells = _without(cells, _ERRORS)
    if cells.name in _SHARED:
        cells = _without(cells, [blank for blank in _BLANKS if blank != "na"])  # Namibia, North America
    if cells.name in _LABELS:
        return cells.str.replace_all(r"\s{2,}|[^\S ]", " ").str.normalize("NFC")
    if cells.name in _IDS and cells.str.ends_with(".0").all():  # pandas saves numeric ids with gaps as 7.0
        return cells.str.replace(r"^(\d+)\.0$", "${1}")
    if cells.dtype == wanted:
        return cells
    cells = _without(cells, _BLANKS + _ONGOING if cells.name in ("end_year", "left_at") else _BLANKS)
    if wanted == TIME:
        if cells.name not in _STAFF_DATES:
            return parse_dates(cells, order, in_workbook)
        times = parse_dates(cells.replace(_NO_DATES, None), order, day_numbers=True)
        return in_the_past(cells, times) if cells.name == "joined_at" else times
    if wanted == FLAG:
        flags = (
            cells.str.to_lowercase().replace_strict(_FLAGS, default=None, return_dtype=FLAG).fill_null(agrees(cells))
        )
        reject(cells, flags.is_null() & cells.is_not_null(), "is neither yes nor no. Write yes or no.")
        return flags.fill_null(False) if cells.name == "consent" else flags
    if cells.name == "weight":
        return _weights(cells)
    return _degrees(cells) if wanted == NUMBER else _whole_numbers(cells)


def reject_rounded(ids: pl.Series) -> None:
    problem = "is a long id that a spreadsheet has rounded. Export the file again, and open that column as text."
    reject(ids, ids.str.contains(r"(?i)^\d([.,]\d+)?e\+\d+$"), problem)


def _joined(cells: pl.Series) -> pl.Series:
    if not cells.str.contains(";", literal=True).any():
        if cells.name == "topics":
            cells = _parted_at_commas(cells)
        else:
            problem = "could be one author or several. Put ; between authors, or after a single one."
            reject(cells, cells.str.contains(",| and "), problem)
    cells = cells.str.replace_all(r"\s*;[\s;]*", ";").str.strip_chars(";").replace("", None)
    # A last semicolon says that the commas are part of the one topic.
    return cells.str.replace(r"^([^;]*,[^;]*)$", "${1};") if cells.name == "topics" else cells


def _parted_at_commas(cells: pl.Series) -> pl.Series:
    """Forms join ticked boxes with commas, and a box such as "Policy, law and markets" may have some of its own.

    A comma stays within brackets. Where every cell starts with a capital, it also stays before a small word that
    always follows the same words.
    """
    part, row = pl.col("part"), pl.col("row")
    parts = cells.str.extract_all(r"(?:\([^()]*\)|[^,|\n])+").to_frame("part").with_row_index("row").explode("part")
    parts = parts.with_columns(part.str.strip_chars()).with_columns(
        before=pl.when(row == row.shift()).then(part.shift())
    )
    count, is_small = pl.len().over("part"), part.str.contains(r"^\p{Ll}")
    is_tail = (
        is_small & (count >= _FEWEST_TICKS) & (count == pl.len().over("part", "before")) & (count == count.shift())
    )
    is_tail &= ~(is_small & pl.col("before").is_null()).any()
    marked = parts.select(row, pl.when(is_tail).then(", " + part).otherwise(";" + part).alias(cells.name))
    return marked.group_by("row", maintain_order=True).agg(pl.col(cells.name).str.join(""))[cells.name]


def without_blanks(cells: pl.Series) -> pl.Series:
    """Return the cells with null for `n/a`, `-` and the like."""
    return _without(cells, _BLANKS)


def _without(cells: pl.Series, blanks: list[str]) -> pl.Series:
    if not (cells.str.len_bytes() <= max(map(len, blanks))).any():
        return cells
    return cells.set(cells.str.to_lowercase().is_in(blanks), None)


def _degrees(cells: pl.Series) -> pl.Series:
    limit = _DEGREES[cells.name]
    numbers = cells.str.replace_many([",", "\N{MINUS SIGN}", "°"], [".", "-", ""]).cast(NUMBER, strict=False)
    bad = cells.is_not_null() & ~(numbers.abs() <= limit).fill_null(False)
    reject(cells, bad, f"is not a number from -{limit} to {limit}. Write decimal degrees, such as 46.07.")
    return numbers


def _weights(cells: pl.Series) -> pl.Series:
    numbers = cells.str.replace(",", ".").cast(NUMBER, strict=False)
    reject(cells, cells.is_not_null() & ~numbers.is_finite().fill_null(False), "is not a number. Write it like 2.5.")
    return numbers


def _whole_numbers(cells: pl.Series) -> pl.Series:
    year = cells.name.endswith("year")
    numbers = cells.cast(COUNT, strict=False)
    if numbers.null_count() > cells.null_count():
        digits = cells.str.replace(r"[.,]00?$", "")
        if year:
            digits = digits.str.replace(r"^(\d{4})-\d\d-\d\d\b.*", "${1}")
        grouped = digits.str.contains(r"^\d{1,3}([.,'\u2019\s]\d{3})+$")
        numbers = digits.str.replace_all(r"\D", "").zip_with(grouped, digits).cast(COUNT, strict=False)
    valid = numbers.is_between(1000, 9999) if year else numbers >= 0
    problem = "is not a year. Write it as 2019." if year else "is not a count. Write a whole number, such as 3."
    reject(cells, cells.is_not_null() & ~valid.fill_null(False), problem)
    return numbers
