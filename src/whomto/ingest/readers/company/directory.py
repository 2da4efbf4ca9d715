"""From the accounts of any directory to a staff list."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from datetime import datetime

from whomto.errors import InputError
from whomto.ingest.readers.export import Export, memberships, table
from whomto.notes import counted, examples

_THING = re.compile(
    r"\b(conf|conference|meeting|(board)?room|\w*raum|salle|sala|equipment|mailbox|printer|scanner|svc|no-?reply|team|"
    r"(help ?)?desk|support|service|account|admin\w*|test|shared|office|reception|calendar)\b",
    re.I,
)
_ROOM = re.compile(r"\b(conf(erence)?|meeting|board|break|training) ?room\b|(besprechungs|konferenz)raum", re.I)
_FULL_NAME = re.compile(r"[^\W\d_]+([ '\u2019.,-]+[^\W\d_]+)+\.?")
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+")


@dataclass(slots=True)
class Account:
    id: str
    name: str | None = None
    given_name: str | None = None
    family_name: str | None = None
    login: str | None = None
    email: str | None = None
    manager_id: str | None = None
    """Or the manager's login, e-mail or name."""
    department: str | None = None
    title: str | None = None
    country: str | None = None
    timezone: str | None = None
    joined_at: datetime | None = None
    active: bool = True
    consent: bool | None = None
    is_thing: bool = False
    """A room, a shared mailbox or a program."""


_TEXTS = [column.name for column in fields(Account) if column.type == str | None]


def text(value: str | None) -> str | None:
    """Return the text with single spaces and composed accents, or None if it is blank."""
    return unicodedata.normalize("NFC", " ".join(value.split())) or None if value else None


def keyword(value: str | None) -> str:
    return (value or "").strip().lower()


def address(*values: str | None) -> str | None:
    """Return the first value that is an e-mail address."""
    return next((found for found in map(text, values) if found and _ADDRESS.fullmatch(found)), None)


@dataclass
class Directory:
    system: str
    files: list[str] = field(default_factory=list)
    accounts: dict[str, Account] = field(default_factory=dict)
    memberships: list[tuple[str, str]] = field(default_factory=list)
    """Account id and group name."""
    descriptions: dict[str, str | None] = field(default_factory=dict)
    """By group name."""
    facts: list[dict[str, str | None]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, file: str, accounts: Iterable[Account]) -> None:
        """Take in one file's accounts. A repeated account fills gaps, and is inactive if either copy is."""
        self.files.append(file)
        own = {}
        for account in accounts:
            for name in _TEXTS:
                setattr(account, name, text(getattr(account, name)))
            known = own[account.id] = self.accounts.setdefault(account.id, account)
            if known is not account:
                for name in (*_TEXTS, "joined_at"):
                    setattr(known, name, getattr(known, name) or getattr(account, name))
                known.active &= account.active
                known.is_thing |= account.is_thing
                known.consent = known.consent and account.consent if known.consent is not None else account.consent
        _mark_things(list(own.values()))

    def export(self) -> Export:
        things = {key: account for key, account in self.accounts.items() if account.is_thing}
        people = [account for account in self.accounts.values() if not account.is_thing]
        if things:
            names = sorted(account.name or account.id for account in things.values())
            self._note(f"left out {counted(len(things), 'room or service account')} ({examples(names)})")
        if not people:
            raise InputError(f"{self.files[0]} lists no people. Export the users, and import them with it.")
        self._link_managers(people, set(things))
        members = sorted({(key, group) for key, group in self.memberships if key not in things and text(group)})
        groups = memberships([(key, text(group), self.descriptions.get(group)) for key, group in members])
        self._note(
            f"{counted(len(people), 'person', 'people')}, {sum(not person.active for person in people):,} of them "
            f"disabled or guests; {counted(sum(bool(person.manager_id) for person in people), 'manager link')}; "
            f"{counted(groups['group'].n_unique(), 'group')}"
        )
        tables = {
            "people": table("people", [_row(person) for person in people]),
            "memberships": groups,
            "facts": table("facts", [fact for fact in self.facts if fact["entity"] and fact["person"] not in things]),
        }
        return Export(
            self.system, "staff", {name: rows for name, rows in tables.items() if rows.height}, self.files, self.notes
        )

    def _note(self, sentence: str) -> None:
        self.notes.append(f"{self.system}: {sentence}.")

    def _link_managers(self, people: list[Account], things: set[str]) -> None:
        ids: dict[str, set[str]] = {}
        if any(person.manager_id and person.manager_id not in self.accounts for person in people):
            for person in people:
                for alias in filter(None, (person.id, person.login, person.email, _name(person))):
                    ids.setdefault(alias.casefold(), set()).add(person.id)
        for person in people:
            if person.manager_id in things:
                person.manager_id = None
            elif person.manager_id and person.manager_id not in self.accounts:
                found = ids.get(person.manager_id.casefold(), set())
                person.manager_id = min(found) if len(found) == 1 else person.manager_id


def _mark_things(accounts: list[Account]) -> None:
    """Mark rooms and service accounts. Directories seldom label them, but they have no first name or surname.

    A person's account may lack those too. It stays if it has a job title and a manager, or shows a full name.
    """
    managers = {account.manager_id for account in accounts}
    nameless = [account for account in accounts if not (account.given_name or account.family_name)]
    names_are_usual = 2 * len(nameless) < len(accounts)
    for account in accounts:  # Some directories demand a first name and a surname even of a room.
        account.is_thing |= bool(_ROOM.search(account.name or "")) and account.id not in managers
    for account in nameless:
        if account.active and account.id not in managers and not (account.title and account.manager_id):
            name = account.name or ""
            is_blank = not (account.title or account.department or account.manager_id or _FULL_NAME.fullmatch(name))
            account.is_thing |= (names_are_usual and is_blank) or bool(_THING.search(name))


def _name(account: Account) -> str | None:
    """Return the display name, unless it is a nickname or reversed. Chinese and Japanese names have no space."""
    shown, given, family = account.name or "", account.given_name, account.family_name
    if given and family and (shown == f"{family}, {given}" or not (" " in shown or shown == family + given)):
        return f"{given} {family}"
    return account.name or given or family or account.login


def _row(account: Account) -> dict[str, object]:
    row = {name: getattr(account, name) for name in Account.__slots__}
    return row | {"name": _name(account), "email": address(account.email, account.login)}
