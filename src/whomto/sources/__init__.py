"""Read users' files and frames into the tables of `whomto.network.tables`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import polars as pl

from whomto.errors import InputError
from whomto.network.tables import SCHEMAS, Tables
from whomto.sources.dates import DateOrder
from whomto.sources.files import read_sheets, readable
from whomto.sources.frames import read_frame
from whomto.sources.headers import possible_tables
from whomto.sources.rows import combine, typed_rows
from whomto.sources.sheet import Sheet

__all__ = ["DateOrder", "FileRead", "Reading", "read_frames", "read_paths"]


@dataclass(frozen=True)
class FileRead:
    name: str
    table: str
    rows: int


@dataclass(frozen=True)
class Reading:
    tables: Tables
    """Only the tables that have rows."""
    files: list[FileRead]
    notes: list[str]
    """Sentences on what was left out, and why."""


def read_paths(paths: Sequence[Path], *, encoding: str | None = None, dates: DateOrder | None = None) -> Reading:
    """Read files and folders of CSV, TSV, gzip, Excel and Parquet. Raises InputError."""
    notes: list[str] = []
    return _read(read_sheets(paths, encoding, notes), dates, notes)


def read_frames(frames: Mapping[str, Any], *, dates: DateOrder | None = None) -> Reading:
    """Read Polars or pandas frames, keyed by table name. Raises InputError."""
    return _read((read_frame(table, frame) for table, frame in frames.items()), dates, [])


def _read(sheets: Iterable[Sheet], dates: DateOrder | None, notes: list[str]) -> Reading:
    if dates not in (None, *get_args(DateOrder)):
        raise InputError(f"{dates!r} is no order of dates. Use day-first or month-first.")
    files = []
    parts: dict[str, list[tuple[str, pl.DataFrame]]] = {}
    for sheet in sheets:
        match possible_tables(sheet):
            case [table]:
                with readable(sheet.name):
                    rows = typed_rows(sheet, table, dates, notes)
                if rows.is_empty():
                    notes.append(f"{sheet.name} was left out: it has a header but no usable rows.")
                    continue
                files.append(FileRead(sheet.name, table, rows.height))
                parts.setdefault(table, []).append((sheet.name, rows))
            case []:
                notes.append(f"{sheet.name} was left out: neither its name nor its header is a table's.")
            case several:
                notes.append(
                    f"{sheet.name} was left out: it could be {' or '.join(several)}. "
                    "To use it, name it after its table."
                )
    if not parts:
        advice = f"Give at least one of these tables, such as people.csv: {', '.join(SCHEMAS)}."
        raise InputError(" ".join(["Found nothing to import.", *notes[:10], advice]))
    tables = {table: combine(table, parts[table], notes) for table in SCHEMAS if table in parts}
    return Reading(tables, files, notes)
