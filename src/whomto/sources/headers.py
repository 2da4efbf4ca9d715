"""Which table a sheet is, and which of its columns is which."""

import re
from collections.abc import Sequence

from whomto.errors import InputError
from whomto.network.tables import SCHEMAS
from whomto.sources.sheet import Sheet

HEADER_WITHIN = 30  # rows

# A table needs one column from each tuple, and a row one cell.
REQUIRED: dict[str, list[tuple[str, ...]]] = {
    "people": [("id", "name")],
    "follows": [("source",), ("target",)],
    "messages": [("source",), ("target",)],
    "memberships": [("person",), ("group",)],
    "posts": [("author",)],
    "facts": [("person",), ("relation",), ("entity",)],
    "papers": [("id", "title"), ("authors",)],
    "bookmarks": [("person",), ("paper",)],
    "attendees": [("id", "name")],
    "feedback": [("person",), ("candidate",), ("verdict", "comment")],
}

_TITLES = {table: table for table in SCHEMAS} | {
    "staff": "people",
    "employees": "people",
    "users": "people",
    "followers": "follows",
    "membership": "memberships",
    "publications": "papers",
    "participants": "attendees",
    "registrations": "attendees",
}
_REFUSAL = re.compile(
    r"^\W*opt(ed)?[\W_]*out\W*$|(\b(no|not|without)|n['\u2019]t|withdr[ae]w\w*)[\W_]*(my )?consent|consent[\W_]*withdr",
    re.IGNORECASE,
)
_NAME_PARTS = ("first_name", "last_name")
_ASKED_BY_FORMS = {"consent", "affiliation"}
_FILLER = {"all", "copy", "csv", "data", "export", "final", "list", "of", "part", "tsv", "txt"}

# Other names of a column, by `column` or `table.column`, in lower case without spaces. The first found wins.
_PERSON = "personid userid employeeid employeenumber employeeno staffid attendeeid"
_ALIASES = {
    "people.id": f"{_PERSON} empid workerid uid person",
    "attendees.id": f"{_PERSON} participantid registrationid person",
    "name": "fullname displayname employeename attendeename participantname yourname",
    "email": "emailaddress workemail primaryemail mail",
    "manager_id": "manageremployeeid supervisorid reportstoid manageremail reportsto manager supervisor",
    "department": "dept departmentname team division",
    "people.title": "jobtitle position role",
    "country": "countrycode countryregion",
    "timezone": "tz",
    "latitude": "lat",
    "longitude": "lon lng long",
    "people.joined_at": "joined joindate hiredate hiredat dateofhire startdate",
    "memberships.joined_at": "joined joindate since createdat date timestamp",
    "active": "isactive enabled",
    "status": "employmentstatus employeestatus accountstatus",
    "homepage": "website webpage url",
    "follows.source": "sourceid follower followerid from src",
    "follows.target": "targetid followee followeeid followed followedid following to dst",
    "messages.source": "sourceid sender senderid from src",
    "messages.target": "targetid recipient recipientid receiver to dst",
    "created_at": "created createdon timestamp datetime date time",
    "follows.created_at": "followedat since",
    "messages.created_at": "sentat sent",
    "posts.created_at": "postedat",
    "public": "ispublic",
    "person": f"{_PERSON} user member memberid employee attendee email name",
    "group": "groupname groupid team channel",
    "posts.id": "postid",
    "author": "authorid",
    "conversation": "conversationid thread threadid",
    "likes": "likecount",
    "facts.year": "startyear",
    "papers.id": "paperid doi",
    "papers.title": "papertitle",
    "papers.year": "publicationyear",
    "venue": "journal conference booktitle",
    "authors": "authorids authornames author",
    "paper": "paperid",
    "attendees.affiliation": "institution organisation organization company university",
    "people.affiliation": "institution",  # A staff list's Company is the same for all.
    "topics": "interests researchinterests keywords",
    "consent": "optin",
    "candidate": "candidateid",
    "comment": "comments note",
    "first_name": "givenname forename",
    "last_name": "familyname surname",
}


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def _spellings(table: str, column: str) -> list[str]:
    return [_key(column), *_ALIASES.get(f"{table}.{column}", "").split(), *_ALIASES.get(column, "").split()]


def _wanted(table: str) -> list[str]:
    also = {"people": ("status", *_NAME_PARTS), "attendees": _NAME_PARTS}
    return [*SCHEMAS[table], *also.get(table, ())]


_KNOWN = {key for table in SCHEMAS for column in _wanted(table) for key in _spellings(table, column)}


def find_header(rows: Sequence[Sequence[str | None]]) -> tuple[int, int]:
    """The position of the row with most known column names, and how many it has."""
    scores = [len({_key(cell) for cell in row if cell} & _KNOWN) for row in rows]
    best = max(range(len(rows)), key=lambda at: (scores[at], any(rows[at])), default=0)
    return best, max(scores, default=0)


def match_columns(table: str, header: Sequence[str]) -> dict[str, list[int]]:
    """The header positions of each column found; more than one means that the header repeats it."""
    keys = [_key(heading) for heading in header]
    found = {}
    for column in _wanted(table):
        key = next((key for key in _spellings(table, column) if key in keys), None)
        positions = [at for at, other in enumerate(keys) if other == key]
        if column == "consent" and not positions:  # overlooking it would list people who said no
            positions = [at for at, other in enumerate(keys) if "consent" in other]
        if positions:
            found[column] = positions
    if "name" in found:
        return {column: at for column, at in found.items() if column not in _NAME_PARTS}
    return found


def refusal_column(header: Sequence[str]) -> str | None:
    """A heading such as `Opt out` or `I do not consent`, under which a yes means no."""
    return next((heading for heading in header if _REFUSAL.search(heading)), None)


def _missing(table: str, header: Sequence[str]) -> list[tuple[str, ...]]:
    found = {column.removeprefix("last_") for column in match_columns(table, header)}
    return [choices for choices in REQUIRED[table] if found.isdisjoint(choices)]


def _words(title: str) -> set[str]:
    return set(re.findall("[a-z]+", title.casefold())) - _FILLER


def named_table(title: str) -> str | None:
    """The table that a name such as `People (2)` or `follows-2024` stands for."""
    words = _words(title)
    return _TITLES.get(words.pop()) if len(words) == 1 else None


def possible_tables(sheet: Sheet) -> list[str]:
    """The tables that fit best. A sheet named for a table is that table, or an error."""
    if table := named_table(sheet.title):
        if not any(sheet.header):
            raise InputError(f"{sheet.name} is empty. Export it again, or remove it.")
        if missing := _missing(table, sheet.header):
            raise InputError(
                f"{sheet.name} has no column {' or '.join(map(repr, missing[0]))}, which {table} needs. "
                f"Its header is: {', '.join(sheet.header)[:200]}. Add or rename that column."
            )
        return [table]
    hinted = {_TITLES.get(word) for word in _words(sheet.title)}
    scores = {
        table: (len(found) - (table == "people") * len(found.keys() & _ASKED_BY_FORMS), table in hinted)
        for table in SCHEMAS
        if not _missing(table, sheet.header) and len(found := match_columns(table, sheet.header)) > 1
    }
    return [table for table, score in scores.items() if score == max(scores.values())]
