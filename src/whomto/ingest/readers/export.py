"""What the reader of another system's export is given, and what it returns.

To add a format, put a module with the functions of `FileReader`, `SheetReader` or both into `company/` or
`conference/`. It is found there without being registered.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, Protocol, runtime_checkable

import polars as pl

from whomto.engine.graph.sensitive import sensitive_subject
from whomto.engine.graph.tables import SCHEMAS, TEXT, Tables
from whomto.ingest.readers.dates import DateOrder
from whomto.ingest.readers.sheet import Sheet
from whomto.ingest.readers.streams import AnyPath

Role = Literal["staff", "chat", "attendees", "works"]


@dataclass(frozen=True)
class Options:
    encoding: str | None = None
    dates: DateOrder | None = None
    columns: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    """For some of the tables' columns, the heading or headings that a sheet has for it."""
    since: datetime | None = None
    """Earlier messages and posts are left out. UTC, without a zone."""
    private: bool = False
    """Read private channels and direct messages too."""
    kind: str | None = None
    """The table that a sheet is, if its columns fit two: people or attendees, follows or messages."""


@dataclass(frozen=True)
class Export:
    system: str
    """Such as "slack". Its ids mean nothing to another system, and it names the source unless the user does."""
    role: Role
    """staff: its `people` says who works here. chat: its `people` are accounts. attendees: its `attendees` says
    who comes. works: its `people`, if any, are authors, who carry paths but get a list only where nobody is listed."""
    tables: Tables
    files: list[str]
    """The names of the files read."""
    notes: list[str] = field(default_factory=list)
    """What was found, what was left out, and why."""


@runtime_checkable
class FileReader(Protocol):
    """A module that reads files or folders of its own format."""

    def recognises(self, path: AnyPath, head: bytes) -> bool:
        """Return whether this is such an export. `head` is the start of a file as UTF-8, and empty for a folder."""

    def read(self, paths: list[AnyPath], options: Options) -> Export:
        """Read all the paths that were recognised. Raises InputError."""


@runtime_checkable
class SheetReader(Protocol):
    """A module that reads a system's CSV files or worksheets."""

    def recognises_sheet(self, sheet: Sheet) -> bool:
        """Return whether the header is that system's."""

    def read_sheets(self, sheets: list[Sheet], options: Options) -> Export:
        """Read all the sheets that were recognised. Raises InputError."""


def table(name: str, rows: Sequence[Mapping[str, Any]] | pl.DataFrame) -> pl.DataFrame:
    """The rows with exactly the columns and types of that table. Absent columns are null."""
    schema = SCHEMAS[name]
    if not isinstance(rows, pl.DataFrame):
        return pl.DataFrame(
            [pl.Series(key, [row.get(key) for row in rows], dtype, strict=False) for key, dtype in schema.items()]
        )
    absent = (
        pl.Series(key, dtype=dtype).extend_constant(None, rows.height)
        for key, dtype in schema.items()
        if key not in rows
    )
    return rows.with_columns(absent).select(pl.col(key).cast(dtype) for key, dtype in schema.items())


def memberships(rows: Sequence[Sequence[str | None]]) -> pl.DataFrame:
    """The table for rows of person, group and the group's description. That is read only to mark a sensitive group."""
    members = pl.DataFrame(rows, dict.fromkeys(("person", "group", "description"), TEXT), orient="row")
    distinct = members.select(pl.col("description").unique())
    sensitive = distinct.filter(sensitive_subject(pl.col("description")).is_not_null())["description"]
    return table(
        "memberships", members.with_columns(sensitive=pl.col("description").is_in(sensitive.implode()).fill_null(False))
    )
