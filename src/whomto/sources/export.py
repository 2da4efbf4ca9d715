"""What the reader of each other system's export returns."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from whomto.network.tables import Tables
from whomto.sources.dates import DateOrder

Role = Literal["staff", "chat", "attendees", "works"]


@dataclass(frozen=True)
class Options:
    encoding: str | None = None
    dates: DateOrder | None = None
    columns: dict[str, str] = field(default_factory=dict)
    """For some of the tables' columns, the heading that a sheet has for it."""
    since: datetime | None = None
    """Earlier messages and posts are left out. UTC, without a zone."""
    private: bool = False
    """Read private channels and direct messages too."""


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
