"""The upload page's menus, which show what each column was taken for and let the admin correct it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from whomto.ingest.readers import ColumnRead
from whomto.ingest.readers.recognition import IGNORE, SEVERAL, columns_of

FIELD = "column:"
"""With a heading after it, the name of that heading's menu."""
_GUESSED = "?"  # Starts the value of a choice that whomto made, and the admin has left as it is.

_LABELS = {
    IGNORE: "Not used",
    "id": "Id",
    "number": "Other id, which managers refer to",
    "name": "Full name",
    "email": "E-mail",
    "manager_id": "Manager (id)",
    "manager_email": "Manager (e-mail)",
    "manager_name": "Manager (name)",
    "department": "Department or team",
    "affiliation": "Company or institution",
    "topics": "Topics or skills",
    "about": "About them",
    "seeks": "What they look for",
    "offers": "What they offer",
    "timezone": "Time zone",
    "joined_at": "Start date",
    "left_at": "End date",
    "terminated": "Has left (yes or no)",
    "active": "Is active (yes or no)",
    "status": "Status (active, left, ...)",
    "registration": "Registration (coming, cancelled, ...)",
    "decision": "Decision (accepted, rejected, ...)",
    "submitted_at": "When the form was sent",
    "consent": "Agrees to take part",
    "opt_out": "Does not want to take part",
    "source": "From (person)",
    "target": "To (person)",
    "created_at": "Date",
    "direction": "Directed or undirected",
}
_OF_ONE_TABLE = {("people", "title"): "Job title", ("attendees", "title"): "Job title", ("facts", "source"): "Source"}
_OF_AN_UNKNOWN_SHEET = ("people", "follows", "memberships", "facts", "papers")


@dataclass(frozen=True)
class Menu:
    read: ColumnRead
    choices: list[tuple[str, str]]
    """The value and the label of each."""
    selected: str

    @property
    def name(self) -> str:
        return FIELD + self.read.heading

    @property
    def label(self) -> str:
        return dict(self.choices)[self.selected]


def menus(columns: Iterable[ColumnRead], mapping: Mapping[str, Sequence[str]]) -> list[Menu]:
    """Return a menu for each column. `mapping` is what the admin has chosen so far."""
    found = []
    for read in columns:
        current = read.column or IGNORE
        labels = {IGNORE: _LABELS[IGNORE]}
        for table in [read.table] if read.table else _OF_AN_UNKNOWN_SHEET:
            labels = labels | {name: _label(table, name) for name in columns_of(table) if name not in labels}
        chosen = next((name for name in labels if read.heading in mapping.get(name, ())), None)
        selected = chosen or _GUESSED + current
        labels.setdefault(current, _label("people", current))
        choices = [(selected if name == (chosen or current) else name, label) for name, label in labels.items()]
        found.append(Menu(read, choices, selected))
    return found


def _label(table: str, column: str) -> str:
    return _OF_ONE_TABLE.get((table, column)) or _LABELS.get(column) or column.replace("_", " ").capitalize()


def mapping_in(fields: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Return the mapping that the menus of a sent form stand for."""
    answers = list(dict.fromkeys((name.removeprefix(FIELD), value) for name, value in fields if name.startswith(FIELD)))
    added_to = {value for _, value in answers if value in SEVERAL}
    mapping: dict[str, list[str]] = {}
    for heading, value in answers:
        # A second heading for the topics adds to the one that was recognised.
        if not value.startswith(_GUESSED) or value.removeprefix(_GUESSED) in added_to:
            mapping.setdefault(value.removeprefix(_GUESSED), []).append(heading)
    return mapping
