"""From what a user types for a person to their dense id."""

from dataclasses import dataclass, fields
from weakref import WeakKeyDictionary

import polars as pl

from whomto.engine.graph.absence import ABSENT, not_attending
from whomto.engine.graph.names import (
    AMBIGUOUS,
    find_people,
    key_of_reference,
    reference_key,
    well_formed,
)
from whomto.engine.graph.network import Network, row_of, texts_at
from whomto.engine.kernels.arrays import Array
from whomto.errors import UnknownPersonError

Reference = str | int
"""An id, an e-mail or a name."""

_MOST_SHOWN = 8
_LONGEST = 320  # Of an e-mail address.
_KEYS: WeakKeyDictionary[Network, pl.DataFrame] = WeakKeyDictionary()


@dataclass(frozen=True)
class Person:
    id: str
    """Where the data's id holds an e-mail address, members get an opaque one. Either finds the person."""
    name: str
    title: str | None
    department: str | None
    institution: str | None

    @classmethod
    def at(cls, network: Network, row: int) -> "Person":
        return cls(*(network.people[column][row] for column in PUBLIC_PROFILE))

    @classmethod
    def all_at(cls, network: Network, rows: Array) -> list["Person"]:
        return list(map(cls, *(texts_at(network.people[column], rows) for column in PUBLIC_PROFILE)))

    @property
    def role(self) -> str:
        """What tells them from a namesake."""
        department = None if (self.title or "").endswith(f", {self.department}") else self.department
        return ", ".join(filter(None, (self.title, department, self.institution)))


PROFILE = [field.name for field in fields(Person)]
PUBLIC_PROFILE = ["public_id", *PROFILE[1:]]


def find_taking_part(network: Network, reference: Reference) -> int:
    person = find(network, reference)
    if not network.eligible[person]:
        raise UnknownPersonError(not_attending(network.people["name"][person]) if network.active[person] else ABSENT)
    return person


def id_text(given: object) -> str:
    """Return an id as text. A whole number is the same id as a float and as an integer."""
    return str(int(given) if isinstance(given, float) and given.is_integer() else given).strip()


def find(network: Network, reference: Reference) -> int:
    """Raises UnknownPersonError, with the close ones. Those who are inactive are never offered."""
    text = well_formed(id_text(reference))
    if (at := row_of(network.people, text)) is not None:
        return at
    if not 0 < len(text) <= _LONGEST:
        raise UnknownPersonError(f"A person is an id, an e-mail or a name of 1 to {_LONGEST} characters.")
    key, keys = key_of_reference(text), _keys(network)
    rows = ((keys["name"] == key) | (keys["email"] == key)).arg_true()
    found = find_people(network.people[rows], pl.Series([text]))[0]
    if found is None:
        keys = keys.with_row_index("row").filter(network.eligible)
        close = network.people[_with_words(keys, key) or _nearly(keys, name=key, id=text.lower(), email=text.lower())]
        advice = f"Did you mean:{_listing(close)}" if close.height else "Give an id, an e-mail or a full name."
        raise UnknownPersonError(f"Nobody has the id, e-mail or name '{text}'. {advice}")
    if found != AMBIGUOUS:
        return int(rows[found])
    rows = rows.filter(network.active[rows.to_numpy()])
    if len(rows) == 1:
        return int(rows[0])
    if rows.is_empty():
        raise UnknownPersonError(ABSENT)
    listing = _listing(network.people[rows])
    raise UnknownPersonError(f"'{text}' fits more than one person. Give the id of the one you mean:{listing}")


def _keys(network: Network) -> pl.DataFrame:
    """Everybody's name, id and e-mail as they are compared."""
    if network not in _KEYS:
        _KEYS[network] = network.people.select(reference_key(pl.col("name")), pl.col("id", "email").str.to_lowercase())
    return _KEYS[network]


def _with_words(keys: pl.DataFrame, key: str) -> list[int]:
    """The rows whose name has all the words given, in the order of the names."""
    words = [(" " + pl.col("name")).str.contains(f" {word}", literal=True) for word in key.split()]
    return keys.filter(words).sort(pl.col("name") != key, "name", "row")["row"].to_list() if words else []


def _nearly(keys: pl.DataFrame, **wanted: str) -> list[int]:
    from rapidfuzz import fuzz, process

    matches = [
        (-score, keys["row"][at])
        for column, text in wanted.items()
        for _, score, at in process.extract(text, keys[column].to_list(), scorer=fuzz.ratio, score_cutoff=75)
    ]
    return list(dict.fromkeys(row for _, row in sorted(matches)))[:5]


def _listing(people: pl.DataFrame) -> str:
    shown = [Person(*row) for row in people.select(PROFILE).head(_MOST_SHOWN).iter_rows()]
    lines = [f"{p.id}  {', '.join(filter(None, (p.name * (p.name != p.id), p.role)))}".strip() for p in shown]
    if people.height > _MOST_SHOWN:
        lines.append(f"and {people.height - _MOST_SHOWN:,} more")
    return "".join(f"\n  {line}" for line in lines)
