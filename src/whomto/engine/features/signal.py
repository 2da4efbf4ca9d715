"""What a signal is, and the helpers that signals share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from whomto.engine.features.wording import Wording
from whomto.engine.graph.network import Network
from whomto.engine.kernels.arrays import Array, Csr, Pairs

Compute = Callable[[Network, Pairs], Iterable[Array]]
Describe = Callable[[Network, Pairs], Wording]
Aspect = Literal["link", "people", "organisation", "job", "groups", "place", "work"]


@dataclass(frozen=True)
class Topic:
    """What a reader is told about. The features of one or more signals add up to its share of a score.

    All that a topic says is a tie between the candidate and this reader, and uses only what the reader may see.
    A topic that is the same for every reader, such as how many followers somebody has, says nothing.
    """

    label: str
    tie: Describe | None = None
    aspect: Aspect = "work"
    """A reason has at most one clause about each aspect. A clause about "work" says what the candidate works on."""
    details: Callable[[Network, int, int], list[str]] | None = None
    """All the evidence for one pair, for `why`. Without it, `why` shows the clause."""
    distant_tie: Describe | None = None
    """A weaker tie, which is looked for only where no topic has a nearer one."""

    def reason(self, network: Network, pairs: Pairs) -> Array:
        """Return the clause of `tie` for each pair, or "" where there is nothing to say."""
        return (self.tie(network, pairs) if self.tie else Wording(pairs)).clauses


@dataclass(frozen=True)
class Signal:
    """A family of pair features. `compute` gives one row for each of `features`; missing values are NaN."""

    name: str
    topic: Topic
    features: tuple[str, ...]
    compute: Compute
    has_data: Callable[[Network], bool]
    everybody: Callable[[Network, Array], Csr] | None = None
    """For a signal that can rank alone: for each of some people, a row of its one feature's positive values."""


OWN_HABITS = Topic("Your own habits")


def has_links(network: Network) -> bool:
    return network.link_kind != "none"


def has_rows(table: str) -> Callable[[Network], bool]:
    return lambda network: network[table].height > 0


def has_values(*columns: str) -> Callable[[Network], bool]:
    return lambda network: any(map(network.has, columns))


def of_person(table: Callable[[Network], Array]) -> Compute:
    """Features from a table with a row for each person: the row of the one who gets the list."""
    return lambda network, pairs: table(network).take(pairs.person, axis=0).T


def of_candidate(table: Callable[[Network], Array]) -> Compute:
    return lambda network, pairs: table(network).take(pairs.candidate, axis=0).T


def prefixed(prefix: str, names: Iterable[str]) -> tuple[str, ...]:
    return tuple(f"{prefix}_{name}" for name in names)


def person_table(*columns: Array) -> Array:
    return np.stack(columns, axis=1, dtype=np.float32)


def in_words(texts: Iterable[str], most: int = 8) -> str:
    """Return "A, B and C", or the first few and how many more there are."""
    texts = list(texts)
    if len(texts) > most + 1:
        texts = [*texts[:most], f"{len(texts) - most:,} others"]
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))
