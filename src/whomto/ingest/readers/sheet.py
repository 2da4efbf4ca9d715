"""What every file format returns: a header, and rows that are read only once they are wanted."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from whomto.errors import Fix, InputError
from whomto.ingest.readers.headings import is_sensitive

_SAMPLED_ROWS = 1000
_SHOWN_VALUES = 3


@dataclass(frozen=True)
class ColumnRead:
    """What one column of a sheet was taken for."""

    file: str
    table: str | None
    """None if the sheet was left out."""
    heading: str
    column: str | None
    """whomto's name for the column, or None if it is not used."""
    samples: list[str]
    """The first few values. There are none for an unused column that may be sensitive."""


@dataclass(frozen=True)
class Sheet:
    name: str
    """What messages call it, such as `export/people.csv`."""
    title: str
    """The file, worksheet or key name that may say which table this is."""
    header: list[str]
    load: Callable[[], pl.DataFrame]
    """Reads the rows below the header, empty ones included, with columns in the header's order."""
    first_row: int = 1
    """The number that a spreadsheet shows beside the first of those rows."""
    notes: list[str] = field(default_factory=list)
    in_workbook: bool = False
    is_frame: bool = False
    remark: str = ""
    """The comment lines above the rows, in which an edge list may say that it is undirected."""
    columns: list[ColumnRead] = field(default_factory=list)
    """Filled by `record`."""

    @cached_property
    def grid(self) -> pl.DataFrame:
        return self.load()

    def cells(self, at: int) -> pl.Series:
        """Return a column as stripped text, with null for empty."""
        return _text(self.grid.to_series(at))

    def sample(self, at: int) -> pl.Series:
        """Return the filled cells among some rows from all over the sheet, as text."""
        if at not in self._samples:
            step = max(self.grid.height // _SAMPLED_ROWS, 1)
            cells = _text(self.grid.to_series(at).gather_every(step)).drop_nulls()
            is_data = (cells != self.header[at].strip()) & ~cells.str.starts_with('{"ImportId"')
            self._samples[at] = cells.filter(is_data)
        return self._samples[at]

    @cached_property
    def _samples(self) -> dict[int, pl.Series]:
        return {}

    def record(self, table: str | None, found: Mapping[str, Sequence[int]], *, show_unused: bool = True) -> None:
        """Note what each column was taken for, given the positions of those that are used."""
        self.columns.clear()
        for at, heading in enumerate(self.header):
            uses: list[str | None] = [column for column, positions in found.items() if at in positions]
            is_shown = uses or (show_unused and not is_sensitive(heading))
            first = self.sample(at).unique(maintain_order=True).head(_SHOWN_VALUES).to_list() if is_shown else []
            samples = [" ".join(text[:80].split()).removesuffix(" 00:00:00") for text in first]
            for use in uses or ([None] if heading.strip() else []):
                self.columns.append(ColumnRead(self.name, table, heading.strip(), use, samples))


def _text(cells: pl.Series) -> pl.Series:
    if isinstance(cells.dtype, pl.List | pl.Array) and not cells.dtype.inner.is_nested():
        cells = cells.cast(pl.List(pl.String)).list.join(";")
    elif cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Duration, pl.Binary):
        return pl.Series(cells.name, [None] * cells.len(), pl.String)
    return cells.cast(pl.String).str.strip_chars().replace("", None)


class CellError(Exception):
    """A bad cell, by its position in the column. The caller adds file and row."""

    def __init__(self, index: int, problem: str, column: str = "", fix: Fix | None = None) -> None:
        super().__init__(problem)
        self.index = index
        self.column = column
        self.fix = fix

    def located(self, sheet: Sheet, rows: pl.DataFrame) -> InputError:
        """Add the file and the row. `rows` holds the bad cell, and the row numbers under `row`."""
        return InputError(f"{self.column} {self}", file=sheet.name, row=rows["row"][self.index], fix=self.fix)


def reject(cells: pl.Series, bad: pl.Series, problem: str, fix: Fix | None = None) -> None:
    """Raise for the first cell that `bad` marks, if any."""
    if bad.any():
        index = bad.arg_true()[0]
        raise CellError(index, f"{str(cells[index])[:80]!r} {problem}", cells.name, fix)
