"""The network: immutable tables of dense ids, as it is now or as it was at an earlier time."""

import threading
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import cached_property, wraps
from typing import Any, Literal, NamedTuple, Protocol, TypeVar, cast

import numpy as np
import polars as pl

from whomto.engine.graph.names import name_key
from whomto.engine.kernels.arrays import Array

UNDATED = -(2**62)
"""The time of a row without one: older than every dated row. Times are microseconds since 1970, UTC."""

_OPAQUE = "~"
LinkKind = Literal["follows", "messages", "papers", "none"]
View = TypeVar("View")

_PAIR_BUDGET = 5_000_000
_LABELS = ("people", "groups", "papers", "entities", "answers")  # Their row numbers are the dense ids.


class Derived(NamedTuple):
    view: Any
    inputs: dict[str, str]
    """What it was derived from, each with the stamp that it had."""


class Embedder(Protocol):
    """Hands the engine the vectors of texts. Loading a model and keeping its results happen outside the engine."""

    def model(self) -> str | None:
        """Return the name of the text model, or None if none is at hand. The other methods need one."""

    def vectors(self, texts: Sequence[str]) -> Array:
        """Return a row of length 1 for each text."""

    def question(self, text: str) -> Array:
        """Return the vector of a text that must not be kept, such as what somebody searches for."""


class Network:
    """Tables in which a person is an Int32 row number of `people`. `assemble` lists their columns.

    `views` holds what `@view` functions have derived from the inputs: the tables, and who is "active". An input that
    people's overrides have changed has a stamp. A view among the `earlier` ones is used again if its inputs' stamps are
    the same. A workspace stores tables and views, and passes them in as lazy mappings.
    """

    def __init__(
        self,
        tables: Mapping[str, pl.DataFrame],
        link_kind: LinkKind,
        earlier: Sequence[Mapping[str, Derived]] = (),
        stamps: Mapping[str, str] | None = None,
    ) -> None:
        self.tables, self.link_kind, self.earlier, self.stamps = tables, link_kind, earlier, dict(stamps or {})
        self.views: dict[str, Derived] = {}
        self.custom_features: Mapping[str, Callable[[Any], Array]] = {}
        """The functions from `Pairs` to a caller's own features, by name."""
        self.embedder: Embedder | None = None
        self.present: Network | None = None
        """The whole network of today, if this one was made from it by `as_of` or `as_past`."""
        self.inputs_read: set[str] = set()
        self._view_locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def __getitem__(self, table: str) -> pl.DataFrame:
        self.inputs_read.add(table)
        return self.tables[table]

    @property
    def people(self) -> pl.DataFrame:
        """A view reads `active` and `eligible` through the properties, never from here."""
        return self["people"]

    @property
    def answers(self) -> pl.DataFrame:
        """Each person's about, seeks and offers. Members' edits make it a table, so that other views stay valid."""
        self.inputs_read.add("answers")
        return self.tables["answers"] if "answers" in self.tables else self.people.select("about", "seeks", "offers")

    @cached_property
    def size(self) -> int:
        """The number of dense ids, which is the same at every time."""
        return self.tables["people"].height

    @cached_property
    def population(self) -> int:
        """The number of people who exist at this time."""
        return int(self.tables["people"]["exists"].sum())

    @property
    def candidates_per_person(self) -> int:
        """How many candidates are scored for each person. It also limits walks, and falls as the network grows."""
        return min(max(_PAIR_BUDGET // self.size, 50), 400)

    @property
    def eligible(self) -> Array:
        """Who gets a list and may appear in one."""
        self.inputs_read.add("active")
        return self._flags[0]

    @property
    def active(self) -> Array:
        """Who may be named or counted in a reason. Those who have left only carry paths."""
        self.inputs_read.add("active")
        return self._flags[1]

    @cached_property
    def _flags(self) -> list[Array]:
        return [self.tables["people"][flag].to_numpy() for flag in ("eligible", "active")]

    def has(self, column: str) -> bool:
        """Whether anybody has a value in this column of `people`."""
        return self.people[column].null_count() < self.size

    def names(self, people: Array) -> Array:
        """Display names, as an array of Python strings."""
        return np.array(texts_at(self.people["name"], people), object)

    def columns(self, table: str, *names: str) -> tuple[Array, ...]:
        return tuple(self[table][name].to_numpy() for name in names)

    def as_of(self, time: int) -> "Network":
        """The network before `time`: no later event, and nobody who came later. Dense ids stay."""
        exists = (self.people["since"] < time).rename("exists")
        manager = pl.col("manager")
        profile = ["department", "title", "country", "timezone", "latitude", "longitude", "institution"]
        people = self.people.with_columns(
            exists,
            pl.col("eligible", "active") & exists,
            pl.when(exists & pl.lit(exists).gather(manager)).then(manager).alias("manager"),
            *(pl.when(exists).then(column).alias(column) for column in profile),
        )

        def past(rows: pl.DataFrame) -> pl.DataFrame:
            earlier = rows["time"] < time
            return rows.filter(earlier & exists.gather(rows["person"]) if "person" in rows.columns else earlier)

        tables = {name: rows if name in _LABELS else past(rows) for name, rows in self.tables.items()}
        return self.as_past(**tables | {"people": people})

    def replacing(self, **tables: pl.DataFrame) -> "Network":
        changed = Network({**self.tables, **tables}, self.link_kind)
        changed.custom_features, changed.embedder, changed.present = self.custom_features, self.embedder, self.present
        return changed

    def as_past(self, **tables: pl.DataFrame) -> "Network":
        """Return the network with these tables in place of its own, as a past to learn from."""
        past = self.replacing(**tables)
        past.present = self.present or self
        return past

    def view(self, name: str, derive: Callable[["Network"], Any]) -> Any:
        """Return the view of that name, deriving it if this is the first call."""
        if name not in self.views:
            with self._view_locks[name]:
                if name not in self.views:
                    self.views[name] = self._derived(name, derive)
        found, inputs = self.views[name]
        self.inputs_read.update(inputs)
        return found

    def _derived(self, name: str, derive: Callable[["Network"], Any]) -> Derived:
        for views in self.earlier:
            if name in views and all(self.stamps.get(key, "") == stamp for key, stamp in views[name].inputs.items()):
                return views[name]
        watched = copy(self)
        watched.inputs_read = set()
        return Derived(derive(watched), {key: self.stamps.get(key, "") for key in sorted(watched.inputs_read)})


VIEWS: dict[str, Callable[[Network], Any]] = {}


def view(derive: Callable[[Network], View]) -> Callable[[Network], View]:
    """Compute once for each network, and keep with it.

    A view is an array, or a NamedTuple of arrays and of such tuples, so that a build can store it and
    later processes map it into memory. It must not change once returned.
    """
    name = f"{derive.__module__.rpartition('.')[2]}.{derive.__name__}"
    if name in VIEWS and VIEWS[name].__code__ != derive.__code__:
        raise ValueError(f"Two views are called {name}. Rename one, since a build stores views by name.")
    VIEWS[name] = derive

    @wraps(derive)
    def cached(network: Network) -> View:
        return cast(View, network.view(name, derive))

    return cached


def row_of(people: pl.DataFrame, person: str) -> int | None:
    """Return the row of the person with exactly this id, or this public id."""
    ids = people["id"]  # Sorted.
    at = bisect_left(ids, person)
    if at < len(ids) and ids[at] == person:
        return at
    return people["public_id"].index_of(person) if person.startswith(_OPAQUE) else None


def public_ids(ids: pl.Series) -> pl.Series:
    """Return the ids as members may see them. One that holds an e-mail address gives way to an opaque one."""
    opaque = _OPAQUE + ids.hash().cast(pl.String)
    return opaque.zip_with(ids.str.contains("@", literal=True), ids).alias(ids.name)


def texts_at(texts: pl.Series, rows: Array) -> list[str]:
    # Polars takes longer to start a gather than to hand over a few dozen single values.
    return [texts.item(row) for row in rows.tolist()] if len(rows) < 40 else texts[rows].to_list()


def codes(values: pl.Series) -> Array:
    """Dense int32 codes, equal for texts that differ only in case, accents or punctuation; -1 where missing."""
    if not values.count():
        return np.full(len(values), -1, np.int32)
    distinct = values.drop_nulls().unique()
    ranks = pl.select(name_key(pl.lit(distinct)).rank("dense")).to_series()
    return values.replace_strict(distinct, ranks, default=0).fill_null(0).to_numpy().astype(np.int32) - 1
