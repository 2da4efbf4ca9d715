"""A sheet's rows as rows of its table: typed, complete and without contradictions."""

import re
from collections.abc import Mapping

import polars as pl

from whomto.engine.graph.tables import SCHEMAS, TEXT
from whomto.errors import InputError
from whomto.ingest.readers import repeats, standing
from whomto.ingest.readers.cells import convert, tidy
from whomto.ingest.readers.choosing import REQUIRED
from whomto.ingest.readers.export import Options
from whomto.ingest.readers.headings import LISTS, find_header, words_of
from whomto.ingest.readers.managers import plain_names, prefers_numbers, with_managers
from whomto.ingest.readers.people import ListRows, part_name
from whomto.ingest.readers.recognition import MANAGERS, SEVERAL, Found, naming, without_own_company
from whomto.ingest.readers.sheet import CellError, Sheet
from whomto.notes import counted

_TOTAL = re.compile(r"(grand )?totals?(:.*| \(?\d.*)?", re.IGNORECASE)
_DASHES = re.compile("[-=\\u2013\\u2014]+")
_FOR_COMBINING = ("number", "by_number", *MANAGERS[1:], "submitted_at", "is_open")


def typed_rows(sheet: Sheet, table: str, found: Found, options: Options, notes: list[str]) -> pl.DataFrame:
    """Return the table's columns, any that `combine` needs, and `row`, the number of each row in its file."""
    if table == "people" and "affiliation" not in options.columns:
        found = without_own_company(sheet, found)
    rows = _tidy_rows(sheet, table, found, notes)
    try:
        if table in LISTS:
            return _list_rows(sheet, table, found, rows, options, notes)
        rows = _complete(sheet, table, rows, notes)
        rows = _accepted(sheet, rows, notes) if "decision" in rows else rows
        rows = _one_recipient_each(rows) if table == "messages" else rows
        rows = _typed(sheet, SCHEMAS[table], rows, options)
    except CellError as error:
        raise error.located(sheet, rows) from None
    if table == "follows":
        rows = _both_ways(sheet, rows, notes)
    if options.since and table in ("messages", "posts"):
        recent = rows.filter(pl.col("created_at") >= options.since)
        if old := rows.height - recent.height:
            notes.append(f"{sheet.name}: left out {counted(old, 'row')} undated or before {options.since:%Y-%m-%d}.")
        rows = recent
    return rows.select(*SCHEMAS[table], "row")


def _list_rows(
    sheet: Sheet, table: str, found: Found, rows: pl.DataFrame, options: Options, notes: list[str]
) -> pl.DataFrame:
    steps = ListRows(sheet, table, found, options, notes)
    helpers = {name: TEXT for name in ("number", "manager_name") if name in rows}
    plain = {name: dtype for name, dtype in SCHEMAS[table].items() if name not in ("active", "consent", "topics")}
    try:
        rows = steps.with_texts(rows)
        rows = _complete(sheet, table, steps.with_unnamed_posts(rows), notes)
        rows = _typed(sheet, plain | helpers, rows, options)
        for step in (steps.with_consent, steps.with_times, steps.with_units, steps.with_standing):
            rows = step(rows)
    except CellError as error:
        raise error.located(sheet, rows) from None
    rows = rows.with_columns(
        pl.lit(None, dtype).alias(name) for name, dtype in SCHEMAS[table].items() if name not in rows
    )
    rows = steps.with_open_posts(plain_names(rows))
    if "number" in rows and "manager_id" in found:
        rows = rows.with_columns(by_number=prefers_numbers(rows, sheet.header[found["manager_id"][0]].casefold()))
    return rows.select(*SCHEMAS[table], *(name for name in _FOR_COMBINING if name in rows), "row")


def _typed(sheet: Sheet, schema: Mapping[str, pl.DataType], rows: pl.DataFrame, options: Options) -> pl.DataFrame:
    return rows.with_columns(
        convert(rows[name], dtype, options.dates, sheet.in_workbook).alias(name)
        if name in rows
        else pl.lit(None, dtype).alias(name)
        for name, dtype in schema.items()
    )


def _complete(sheet: Sheet, table: str, rows: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """Leave out the rows that lack a required cell."""
    for choices in REQUIRED[table]:
        rows = rows.with_columns(pl.lit(None, TEXT).alias(name) for name in choices if name not in rows)
        lacking = rows.select(pl.all_horizontal(pl.col(choices).is_null())).to_series()
        if lacking.any():
            notes.append(
                f"{sheet.name}: left out {counted(lacking.arg_true().len(), 'row')} with no "
                f"{' or '.join(choices)} (first: row {rows['row'].filter(lacking)[0]})."
            )
            rows = rows.filter(~lacking)
    return rows


def _accepted(sheet: Sheet, papers: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """That somebody submitted a paper is confidential until it is accepted."""
    accepted = papers.filter(standing.is_accepted(papers["decision"]))
    if count := papers.height - accepted.height:
        notes.append(f"{sheet.name}: left out {counted(count, 'submission')} (rejected, withdrawn or undecided).")
    return accepted


def _both_ways(sheet: Sheet, rows: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """An undirected link is a follow in each direction."""
    if "direction" in rows:
        undirected = rows.filter(pl.col("direction").str.contains("(?i)^(undirected|mutual)"))
    else:
        undirected = rows if re.search(r"(?i)\b(undirected|sym)\b", sheet.remark) else rows.clear()
    if undirected.is_empty():
        return rows
    notes.append(f"{sheet.name}: {counted(undirected.height, 'undirected link')}, each read as a follow both ways.")
    turned = undirected.with_columns(source="target", target="source")
    return pl.concat([rows, turned.join(rows, on=["source", "target"], how="anti", maintain_order="left")])


def _one_recipient_each(rows: pl.DataFrame) -> pl.DataFrame:
    """Recipients are parted by `;`, or by a comma after an e-mail address."""
    if not rows["target"].str.contains_any([";", ","]).any():
        return rows
    target = pl.col("target")
    rows = rows.with_columns(target.str.replace_all(r"(@[^\s,;]+)\s*,", "${1};").str.split(";")).explode("target")
    return rows.with_columns(target.str.strip_chars()).filter(target != "")


def _tidy_rows(sheet: Sheet, table: str, found: Found, notes: list[str]) -> pl.DataFrame:
    """Return the used columns under their own names, stripped."""
    sheet.record(table, found)
    positions = {part_name(column, number): at for column, places in found.items() for number, at in enumerate(places)}
    rows = used_cells(sheet, positions, SCHEMAS[table], notes)
    for column, places in found.items():
        if len(places) > 1 and column not in SEVERAL:  # A form that branches repeats a question.
            parts = pl.col(part_name(column, number) for number in range(len(places)))
            differ = pl.concat_list(parts).list.drop_nulls().list.n_unique() > 1
            if (table not in LISTS or column in ("id", "name")) and rows.select(differ.any()).item():
                problem = f"columns {places[0] + 1} and {places[1] + 1} could both be {column}. Remove or rename one."
                raise InputError(problem, file=sheet.name, fix=naming(column))
            rows = rows.with_columns(pl.coalesce(parts).alias(column))
    if table in LISTS:
        while rows.height and _is_second_header(sheet, rows["row"][0]):
            rows = rows.slice(1)
    return rows


def _is_second_header(sheet: Sheet, row: int) -> bool:
    """SuccessFactors writes labels below its field names, and Qualtrics writes its own codes below the questions."""
    cells = [str(cell or "") for cell in sheet.grid.row(row - sheet.first_row)]
    alike = sum(
        bool(cell) and words_of(cell) == words_of(heading) for cell, heading in zip(cells, sheet.header, strict=True)
    )
    return any(cell.startswith('{"ImportId"') for cell in cells) or (alike > 1 and find_header([cells])[1] > 2)


def used_cells(
    sheet: Sheet, positions: dict[str, int], types: Mapping[str, pl.DataType], notes: list[str]
) -> pl.DataFrame:
    """The columns at these positions, tidied and without filler, and `row`."""
    grid = sheet.grid
    notes.extend(sheet.notes)
    cells = []
    for name, at in positions.items():
        dtype = grid.dtypes[at]
        if isinstance(dtype, pl.Struct | pl.Object | pl.Duration):
            raise InputError(f"{sheet.name}: column {name} holds {dtype}. Convert it to text.")
        cells.append(tidy(grid.columns[at], dtype, types.get(name, TEXT)).alias(name))
    rows = grid.lazy().select(cells).collect().with_row_index("row", sheet.first_row)
    return _without_filler(sheet, grid, rows, positions, notes)


def _without_filler(
    sheet: Sheet, grid: pl.DataFrame, rows: pl.DataFrame, positions: dict[str, int], notes: list[str]
) -> pl.DataFrame:
    """Drop empty rows, a line of dashes below the header, repeats of the header and a closing total."""
    filler = rows.select(pl.all_horizontal(pl.col(positions).is_null())).to_series()
    if filler.any() and pl.String in grid.dtypes:  # a row with text in an unused column is counted later
        filler &= ~grid.select(pl.any_horizontal(pl.col(TEXT).str.contains(r"\S"))).to_series().fill_null(False)
    is_text = all(rows.schema[name] == TEXT for name in positions)
    if len(positions) > 1 and is_text:
        headings = (pl.col(name).eq_missing(sheet.header[at].strip()) for name, at in positions.items())
        filler |= rows.select(pl.all_horizontal(headings)).to_series()
    if filler.any():
        rows = rows.filter(~filler)
    if rows.height and is_text and _DASHES.fullmatch("".join(cell or "" for cell in rows.select(*positions).row(0))):
        rows = rows.slice(1)
    leftmost = min(positions, key=positions.__getitem__)
    if rows.height and _TOTAL.fullmatch(str(rows[leftmost][-1])):
        notes.append(f"{sheet.name}: left out row {rows['row'][-1]}, which is a total.")
        rows = rows.head(-1)
    return rows


def combine(table: str, parts: list[tuple[str, pl.DataFrame]], notes: list[str]) -> pl.DataFrame:
    """Join the `typed_rows` of several files, given with their names, into one table."""
    columns = list(SCHEMAS[table])
    if table not in (*LISTS, "papers", "posts"):
        return pl.concat(rows.select(columns) for _, rows in parts)
    rows = pl.concat((rows.with_columns(file=pl.lit(name)) for name, rows in parts), how="diagonal")
    if table in LISTS:
        rows = with_managers(repeats.one_row_each(table, rows, notes))
        if "is_open" in rows:  # Only now, since a manager may be called "Vacant (Head of Sales)".
            rows = rows.with_columns(name=pl.when(pl.col("is_open").ne_missing(True)).then("name"))
    elif rows["id"].has_nulls() or rows["id"].n_unique() < rows.height:
        rows = repeats.without_copies(table, rows, notes)
        if table == "papers":
            repeats.check_ids(table, rows)
    return rows.select(columns)
