"""Indico's registrations. Without their state they are a plain sheet of attendees."""

from whomto.sources.conference.forms import attendees, has, loaded, registered
from whomto.sources.export import Export, Options
from whomto.sources.rows import combine
from whomto.sources.sheet import Sheet

_STATE = "Registration state"


def recognises_sheet(sheet: Sheet) -> bool:
    return has(sheet, "ID", "Name", _STATE)


def read_sheets(sheets: list[Sheet], options: Options) -> Export:
    notes: list[str] = []
    parts = []
    for sheet in map(loaded, sheets):
        keep = registered(
            sheet, _STATE, "completed?|pending|awaiting payment|unpaid", "rejected|withdrawn", options, notes
        )
        parts.append((sheet.name, attendees(sheet, {"id": "ID"}, options, notes, keep=keep, used=[_STATE])))
    tables = {"attendees": combine("attendees", parts, notes)}
    return Export("indico", "attendees", tables, [sheet.name for sheet in sheets], notes)
