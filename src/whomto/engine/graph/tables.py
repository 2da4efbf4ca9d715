"""The tables that every source returns, with people still named by the user's own ids."""

import polars as pl

TEXT = pl.String()
TIME = pl.Datetime("us")  # UTC
NUMBER = pl.Float64()
COUNT = pl.Int64()
FLAG = pl.Boolean()

VERDICTS = ("knows", "interested", "not-interested")

OWN_WORDS: dict[str, pl.DataType] = dict.fromkeys(("topics", "about", "seeks", "offers"), TEXT)
"""What people say of themselves: their topics, what they work on, what they look for and what they can give."""

PERSON: dict[str, pl.DataType] = {
    "id": TEXT,
    "name": TEXT,
    "email": TEXT,
    "manager_id": TEXT,
    "department": TEXT,
    "title": TEXT,
    "country": TEXT,
    "timezone": TEXT,
    "latitude": NUMBER,
    "longitude": NUMBER,
    "joined_at": TIME,
    "active": FLAG,
    "homepage": TEXT,
    "affiliation": TEXT,
    "consent": FLAG,
    **OWN_WORDS,
}
"""Staff lists and attendee lists have the same columns."""

SCHEMAS: dict[str, dict[str, pl.DataType]] = {
    "people": PERSON,
    "follows": {"source": TEXT, "target": TEXT, "created_at": TIME, "weight": NUMBER},
    "messages": {"source": TEXT, "target": TEXT, "created_at": TIME, "public": FLAG},
    "memberships": {"person": TEXT, "group": TEXT, "joined_at": TIME, "sensitive": FLAG},
    "posts": {"id": TEXT, "author": TEXT, "conversation": TEXT, "created_at": TIME, "likes": COUNT},
    "facts": {
        "person": TEXT,
        "relation": TEXT,
        "entity": TEXT,
        "entity_type": TEXT,
        "year": COUNT,
        "end_year": COUNT,
        "source": TEXT,
        "evidence": TEXT,
    },
    "papers": {"id": TEXT, "title": TEXT, "abstract": TEXT, "venue": TEXT, "year": COUNT, "authors": TEXT},
    "bookmarks": {"person": TEXT, "paper": TEXT, "created_at": TIME},
    "attendees": PERSON,
    "feedback": {"person": TEXT, "candidate": TEXT, "verdict": TEXT, "comment": TEXT, "created_at": TIME},
}

Tables = dict[str, pl.DataFrame]
"""Frames by table name, each with all the columns of its schema. A table without rows may be absent."""
