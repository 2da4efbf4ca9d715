"""Who may come in. Links, sessions and API tokens are all keys: random secrets, of which only a hash is stored."""

import hashlib
import json
import secrets
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Literal

import polars as pl

from whomto.auth import addresses
from whomto.engine.graph.keys import key_at
from whomto.engine.graph.network import row_of
from whomto.engine.graph.people import Reference, find
from whomto.errors import InputError, UnknownPersonError
from whomto.ingest.first_register import register_of
from whomto.lists.live import LiveData
from whomto.members.member import Member
from whomto.privacy.erasure import key_of
from whomto.progress import Progress
from whomto.store.database import changing, select
from whomto.store.files import OWNER_ONLY, FilePath, replaced
from whomto.store.migrations import KEYS
from whomto.store.output import write_csv

KeyKind = Literal["link", "leave", "session", "token"]

LINK_DAYS, SESSION_DAYS, TOKEN_DAYS = 14, 30, 365
PROVIDER_SECONDS = 3600
"""How long a session from an OpenID provider lasts, as its tokens usually do. Signing in again takes one click."""
BRIEF_MINUTES = 15
"""How long a brief link signs in. After that it takes only an answer to "Did you meet?", or asks for a new link."""

_BRIEF = "brief"  # The label of such a link.
_ADMIN_LINK_DAYS, _LEAVE_DAYS, _MOST_DAYS = 1, 400, 3650
_MOST_TOKENS, _LONGEST_LABEL = 20, 100
_DAY = 86_400

# Times are seconds since 1970. `person` is null for the admin.
_TABLES = (
    KEYS,
    "CREATE INDEX IF NOT EXISTS keys_by_expiry ON keys (expires)",
    """CREATE TABLE IF NOT EXISTS accounts (
        person TEXT NOT NULL, provider TEXT NOT NULL, hash TEXT NOT NULL, PRIMARY KEY (person, provider)
    ) WITHOUT ROWID""",
    addresses.TABLE,
)


@dataclass(frozen=True)
class Principal:
    """Whom a key lets in. Only in a demo is one both a member and the admin."""

    member: "Member | None" = None
    admin: bool = False


@dataclass(frozen=True)
class Token:
    id: str
    label: str
    created: datetime
    expires: datetime


class Access:
    def __init__(self, data: LiveData, progress: Progress) -> None:
        self._data, self._store, self._path, self._progress = data, data.store, data.store.database, progress

    def links(
        self, people: Iterable[Reference] | None = None, *, days: int = LINK_DAYS, brief: bool = False
    ) -> pl.DataFrame:
        """Personal sign-in links: person, name, email, link. By default for all who have not paused or opted out.

        An address that is `unconfirmed` is left empty, so that no mail merge sends a link there. A `brief` link signs
        in only for its first 15 minutes.
        """
        url = self._store.settings().public_url()
        rows = self._invited() if people is None else self._members(people).unique(maintain_order=True)
        keys = self._issue("link", rows["key"].to_list(), days, label=_BRIEF * brief)
        is_safe = ~pl.col("person").is_in(self.unconfirmed(rows.rename({"person": "id"})))
        return rows.drop("key").with_columns(
            pl.when(is_safe).then("email"), link=f"{url}/link/" + pl.Series(keys, dtype=pl.String)
        )

    def write_links(self, out: FilePath, people: Iterable[Reference] | None = None, *, days: int = LINK_DAYS) -> int:
        """Write `links` to a CSV file that only its owner can read. Returns how many."""
        with replaced(out, ".csv") as file:
            Path(file.name).chmod(OWNER_ONLY)
            links = self.links(people, days=days)
            write_csv([links], file)
        return links.height

    def leave_links(self, people: Iterable[Reference]) -> list[str]:
        """One for each person, in order. It lasts over a year, and can do nothing but opt them out."""
        url = self._store.settings().public_url()
        return [
            f"{url}/leave/{key}" for key in self._issue("leave", self._members(people)["key"].to_list(), _LEAVE_DAYS)
        ]

    def admin_link(self, url: str, *, days: int = _ADMIN_LINK_DAYS, demo_member: str | None = None) -> str:
        """It works once. While all the data is made up, `demo_member` is signed in too."""
        owner = None if demo_member is None else self._members([demo_member])["key"][0]
        return f"{url}/link/{self._issue('link', [owner], days, admin=True)[0]}"

    def principal(self, kind: KeyKind, key: str) -> Principal | None:
        """None if the key is unknown, expired or revoked, or if its owner is no longer on the list."""
        return self.principals(kind, [key])[0]

    def principals(self, kind: KeyKind, keys: list[str]) -> list[Principal | None]:
        hashes = [_hash(key) for key in keys]
        query = "SELECT hash, person, admin FROM keys WHERE hash IN (SELECT value FROM json_each(?)) "
        rows = select(self._path, "keys", query + "AND kind = ? AND expires > ?", json.dumps(hashes), kind, time.time())
        found, snapshot = {row[0]: row[1:] for row in rows}, cache(self._data.snapshot)

        def principal(person: str | None, admin: int) -> Principal | None:
            member = (
                None
                if person is None or (admin and not self._made_up())
                else Member.by_key(self._data, person, snapshot())
            )
            return Principal(member, bool(admin)) if member or admin else None

        return [principal(*found[hash_]) if hash_ in found else None for hash_ in hashes]

    def is_stale(self, link_key: str) -> bool:
        """Return whether this is a brief link that no longer signs in."""
        query = "SELECT 1 FROM keys WHERE hash = ? AND label = ? AND created < ?"
        return bool(select(self._path, "keys", query, _hash(link_key), _BRIEF, time.time() - 60 * BRIEF_MINUTES))

    def sign_in(self, link_key: str) -> str | None:
        """Trade the key of a link for that of a new session."""
        principal = None if self.is_stale(link_key) else self.principal("link", link_key)
        if principal is None or (principal.member is None and not self.drop("link", link_key)):
            return None
        return self._issue(
            "session", [principal.member.key if principal.member else None], SESSION_DAYS, admin=principal.admin
        )[0]

    def sign_in_by_email(self, email: str, provider: str, subject: str) -> str:
        """A new session for the one member with this address, which the provider has verified.

        Their first account at a provider stays theirs until `revoke`. Otherwise whoever is given an old address
        would get in as its earlier owner.
        """
        people = self._data.network().people
        rows = people.filter("member", pl.col("email").str.to_lowercase() == email.strip().lower())
        if rows.height != 1:
            count = "More than one person" if rows.height else "Nobody"
            raise UnknownPersonError(f"{count} on the list has the address {email}. Ask the admin for a personal link.")
        owner = rows["key"][0]
        if self.unconfirmed(rows):
            raise UnknownPersonError(
                f"The address {email} came with a change in the web app, and is not confirmed yet. Ask whoever runs "
                "whomto to run `whomto invite --revoke` for you, and sign in again."
            )
        account = owner, _hash(provider), _hash(f"{provider}\n{subject}")
        with self._changing() as database:
            database.execute("INSERT OR IGNORE INTO accounts VALUES (?, ?, ?)", account)
            same = database.execute("SELECT 1 FROM accounts WHERE (person, provider, hash) = (?, ?, ?)", account)
            if not same.fetchall():
                raise UnknownPersonError(
                    f"Another account has signed in as {email} before. Ask the admin to run `whomto invite --revoke` "
                    "for you, and sign in again."
                )
        return self._issue("session", [owner], PROVIDER_SECONDS / _DAY)[0]

    @contextmanager
    def watching_addresses(self) -> Iterator[None]:
        """Around a change by the web app's admin. The addresses that it changes become `unconfirmed`."""
        with self._changing():
            pass
        with addresses.watching(self._store):
            yield

    def unconfirmed(self, people: pl.DataFrame) -> set[str]:
        """Of these rows of id, key and email, the ids of those whose address lets nobody in until `revoke`."""
        return addresses.unconfirmed(self._store, people)

    def all_unconfirmed(self) -> dict[str, str]:
        """Return the id and name of everybody in the latest import whose address is `unconfirmed`."""
        people = addresses.members(self._store)
        return dict(people.filter(pl.col("id").is_in(self.unconfirmed(people)))["id", "name"].iter_rows())

    def drop(self, kind: KeyKind, key: str) -> bool:
        """End one key, as signing out does. Returns whether it was there."""
        with self._changing() as database:
            return database.execute("DELETE FROM keys WHERE hash = ? AND kind = ?", (_hash(key), kind)).rowcount > 0

    def revoke(self, people: Iterable[Reference] = (), *, admin: bool = False, everybody: bool = False) -> int:
        """End the sign-in links, sessions and tokens of some people, the admin or all members. Returns how many.

        It also confirms their addresses. Somebody who has left may be named too.
        """
        ids, people = [], [people] if isinstance(people, str) else list(people)
        if people:
            network, register = self._data.network(), register_of(self._store, self._store.manifest_with_data())
            ids = [(key_of(network, register, person),) for person in people]
        whose, rows = ("person IS NOT NULL", [()]) if everybody else ("person = ?", ids)
        with self._changing() as database:
            for table in ("accounts", "earlier_addresses"):
                database.executemany(f"DELETE FROM {table} WHERE {whose}", rows)
            count = database.executemany(f"DELETE FROM keys WHERE kind != 'leave' AND {whose}", rows).rowcount
            return count + (database.execute("DELETE FROM keys WHERE admin").rowcount if admin else 0)

    def new_token(self, person: Reference | None, label: str = "", *, days: int = TOKEN_DAYS) -> str:
        """An API token for a member or, without one, for the admin. It cannot be shown again."""
        owner = None if person is None else self._members([person])["key"][0]
        if len(label) > _LONGEST_LABEL:
            raise InputError(f"The token's name has {len(label):,} characters. Shorten it to {_LONGEST_LABEL}.")
        if len(self._tokens(owner)) >= _MOST_TOKENS:
            raise InputError(f"Nobody can have more than {_MOST_TOKENS} tokens. Revoke one first.")
        return self._issue("token", [owner], days, admin=person is None, label=label.strip())[0]

    def tokens(self, person: str | None) -> list[Token]:
        """Those of a member, by id, or of the admin. The latest comes first."""
        return self._tokens(self._key(person))

    def _tokens(self, person: str | None) -> list[Token]:
        query = (
            "SELECT substr(hash, 1, 16), label, created, expires FROM keys "
            "WHERE person IS ? AND kind = 'token' AND expires > ? ORDER BY created DESC"
        )
        rows = select(self._path, "keys", query, person, time.time())
        return [Token(id_, label, *(datetime.fromtimestamp(at, UTC) for at in times)) for id_, label, *times in rows]

    def revoke_token(self, person: str | None, token_id: str) -> bool:
        """Returns whether they had such a token."""
        owner = self._key(person)
        statement = "DELETE FROM keys WHERE person IS ? AND kind = 'token' AND substr(hash, 1, 16) = ?"
        with self._changing() as database:
            return database.execute(statement, (owner, token_id)).rowcount > 0

    def _key(self, person: str | None) -> str | None:
        if person is None:
            return None
        row = row_of((network := self._data.network()).people, person)
        return "" if row is None else key_at(network, row)

    def _invited(self) -> pl.DataFrame:
        willing = self._data.members().filter(pl.col("status").is_in(["in", "undecided"]))
        return willing.select(pl.col("id").alias("person"), "name", "email", "key")

    def _members(self, people: Iterable[Reference]) -> pl.DataFrame:
        network = self._data.network()
        people = [people] if isinstance(people, str) else list(people)
        ids = pl.DataFrame({"id": [str(person) for person in people]}, {"id": pl.String})
        places = ids.join(network.people.select("id").with_row_index(), "id", "left", maintain_order="left")
        at = [find(network, given) if row is None else row for given, row in zip(people, places["index"], strict=True)]
        rows = network.people[pl.Series(at, dtype=pl.UInt32)]
        if (gone := rows.filter(~pl.col("member"))).height:
            raise UnknownPersonError(f"{gone['name'][0]} is not on the list, so cannot sign in. Import them first.")
        return rows.select(pl.col("id").alias("person"), "name", "email", "key")

    def _made_up(self) -> bool:
        manifest = self._store.manifest()
        return bool(manifest and manifest.tables and all(table.made_up for table in manifest.tables))

    def _issue(
        self, kind: KeyKind, owners: Sequence[str | None], days: float, *, admin: bool = False, label: str = ""
    ) -> list[str]:
        if not 0 < days <= _MOST_DAYS:
            raise InputError(f"A {kind} cannot last {days} days. Choose from 1 to {_MOST_DAYS:,}.")
        now, keys = int(time.time()), [secrets.token_hex(20) for _ in owners]
        rows = sorted(
            (_hash(key), kind, person, admin, label, now, now + round(days * _DAY))
            for key, person in zip(keys, owners, strict=True)
        )
        with self._changing() as database:
            database.execute("DELETE FROM keys WHERE expires <= ?", (now,))
            database.executemany("INSERT INTO keys VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        return keys

    @contextmanager
    def _changing(self) -> Iterator[sqlite3.Connection]:
        store = self._store
        if store.manifest() is None:
            with store.writing(self._progress):  # Starts the workspace, for the admin to upload to.
                pass
        with changing(self._path, *_TABLES) as database:
            yield database


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
