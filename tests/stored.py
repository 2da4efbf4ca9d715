"""A small workspace with something of everything, and all that one holds as plain values."""

import json
import sqlite3
import zipfile
from contextlib import closing

import polars as pl

from whomto import Workspace
from whomto.profiles.cache import Cache
from whomto.profiles.web import Download

NAMES = ["Ada Okoro", "Ben Lind", "Cho Park", "Dev Rao", "Eve Novak", "Finn Berg", "Gus Quillon"]


def staff(ids="1234567"):
    emails = [f"{name.split()[0].lower()}@example.org" for name in NAMES]
    homepages = ["https://example.org/~ada"] + [None] * 6
    return pl.DataFrame({"id": list(ids), "name": NAMES, "email": emails, "department": "Sales", "homepage": homepages})


def filled(folder):
    """Cho has opted out, Finn has paused, and Gus is erased. Gives the workspace and Ada's token."""
    workspace = Workspace(folder / "workspace")
    follows = pl.DataFrame({"source": [NAMES[at] for at in (0, 1, 1, 6)], "target": NAMES[1:5]})
    facts = pl.DataFrame({"person": NAMES[:2], "relation": "topic", "entity": ["Chess", "Sailing"]})
    workspace.import_(people=staff(), follows=follows, facts=facts)
    with zipfile.ZipFile(folder / "slack.zip", "w") as export:
        users = [{"id": "U1", "name": "ada", "profile": {"real_name": NAMES[0], "email": "ada@example.org"}}]
        users += [{"id": "U2", "name": "benny", "profile": {"real_name": "Benny L"}}]
        export.writestr("users.json", json.dumps(users))
        export.writestr("channels.json", json.dumps([{"id": "C1", "name": "hiking", "members": ["U1", "U2"]}]))
    workspace.import_(folder / "slack.zip")
    workspace.resolve("person", "Ben Lind", "slack:U2", True)
    workspace.forget("Gus Quillon")
    workspace.settings(url="https://whomto.example.org")
    workspace.member("Cho Park").set_status("out")
    workspace.member("Finn Berg").set_status("paused")
    workspace.member("Ada Okoro").hide_fact("topic", "Chess")
    workspace.member("Ada Okoro").add_fact("education", "Udine", 2010, 2014)
    workspace.rounds.pair()
    workspace.feedback("Ada Okoro", "Dev Rao", "knows", comment="From Tromsø")
    workspace.profiles.review("Ada Okoro", accept="https://example.org/~ada")
    page = Download("https://example.org/~ada", "text/html", b"<p>Ada Okoro</p>")
    Cache(workspace.path / "profiles", "1").keep_download(page.url, page)
    return workspace, workspace.access.new_token("Ada Okoro", "Laptop", days=3650)


def typed(path):
    """The rows in SQLite, without their times and random stamps."""
    found = {}
    with closing(sqlite3.connect(path / "choices.sqlite")) as database:
        for (table,) in database.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall():
            rows = database.execute(f"SELECT * FROM {table}")
            kept = [at for at, column in enumerate(rows.description) if column[0] not in ("time", "stamp", "wished")]
            found[table] = sorted(repr([row[at] for at in kept]) for row in rows)
    return {
        name: rows
        for name, rows in found.items()
        if rows and name not in ("agreed_pointer", "revision", "checksums", "register", "journal_pointer")
    }


def state(path):
    store = Workspace(path)._store
    manifest = store.manifest()
    tables = {(stored.source, stored.table): store.read_table(stored).rows() for stored in manifest.tables}
    return tables, manifest.method, typed(path)
