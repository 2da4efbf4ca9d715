"""The array types that kernels work on: sparse rows, and pairs of people."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from whomto.libraries import library

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Array = NDArray[Any]


class Pairs(NamedTuple):
    """Int32 pairs. Each person's pairs stand together, and hold no candidate twice."""

    person: Array
    candidate: Array

    @classmethod
    def of(cls, person: ArrayLike, candidate: ArrayLike) -> "Pairs":
        return cls(np.array(person, np.int32, ndmin=1), np.array(candidate, np.int32, ndmin=1))

    @property
    def size(self) -> int:
        return len(self.person)

    def take(self, which: Array | slice) -> "Pairs":
        return Pairs(self.person[which], self.candidate[which])

    def keys(self) -> Array:
        """One integer for each pair."""
        return self.person.astype(np.int64) << 32 | self.candidate

    def people(self) -> Array:
        """Each person once, in order."""
        return self.person[self.bounds()[:-1]]

    def places(self) -> Array:
        """Each pair's place among those of its person, from 0."""
        bounds = self.bounds()
        return np.arange(self.size) - np.repeat(bounds[:-1], np.diff(bounds))

    def bounds(self) -> Array:
        """Where each person's pairs start, and then where the last ones end."""
        changes = np.ones(self.size + 1, bool)
        np.not_equal(self.person[1:], self.person[:-1], out=changes[1:-1])
        return changes.nonzero()[0]


class Csr(NamedTuple):
    """Sparse rows: int64 `indptr`, int32 `indices`, and float32 `values` of shape (entries, channels).

    Rows are sorted by index, except those that `heaviest` returns.
    """

    indptr: Array
    indices: Array
    values: Array

    @classmethod
    def of(cls, rows: ArrayLike, columns: ArrayLike, size: int, *channels: ArrayLike) -> "Csr":
        """`size` rows from entries in any order. Repeated entries add up; without channels each is 1."""
        keys = np.asarray(rows, np.int64) << 32 | np.asarray(columns, np.int64)
        if not channels:
            keys, counts = np.unique(keys, return_counts=True)
            values = counts.astype(np.float32)[:, None]
        else:
            order = np.argsort(keys, kind="stable")
            starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
            keys, values = keys[order[starts]], np.empty((len(starts), len(channels)), np.float32)
            for i, channel in enumerate(channels):
                entries = np.broadcast_to(np.asarray(channel, np.float32), order.shape)[order]
                values[:, i] = np.add.reduceat(entries, starts) if len(starts) < len(order) else entries
        return cls(np.searchsorted(keys, np.arange(size + 1) << 32), keys.astype(np.int32), values)

    @classmethod
    def from_scipy(cls, matrix: "csr_array") -> "Csr":
        matrix = matrix.tocsr()
        matrix.sort_indices()
        values = matrix.data.astype(np.float32, copy=False)[:, None]
        return cls(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False), values)

    @classmethod
    def stacked(cls, parts: Sequence["Csr"]) -> "Csr":
        """The rows of each part in turn."""
        lengths = np.concatenate([part.degrees() for part in parts])
        indices, values = (np.concatenate([part[field] for part in parts]) for field in (1, 2))
        return cls(np.concatenate(([0], np.cumsum(lengths))), indices, values)

    def to_scipy(self, columns: int, channel: int = 0) -> "csr_array":
        csr_array = library("scipy.sparse").csr_array
        values = np.ascontiguousarray(self.values[:, channel])
        return csr_array((values, self.indices, self.indptr.astype(np.int32)), (self.size, columns))

    @property
    def size(self) -> int:
        return len(self.indptr) - 1

    def degrees(self) -> Array:
        return self.indptr[1:] - self.indptr[:-1]

    def rows(self) -> Array:
        """The row of each entry."""
        return np.repeat(np.arange(self.size, dtype=np.int32), self.degrees())

    def row(self, row: int) -> Array:
        return self.indices[self.indptr[row] : self.indptr[row + 1]]

    def sums(self, values: Array | None = None) -> Array:
        """Each row's total of `values`, which has one number an entry, or of the first channel."""
        totals = np.zeros(self.size, np.float32)
        filled = self.degrees() > 0
        entries = self.values[:, 0] if values is None else values
        totals[filled] = np.add.reduceat(entries, self.indptr[:-1][filled], dtype=np.float32)
        return totals

    def weighted(self, *channels: Array) -> "Csr":
        """The same entries with other values."""
        if len(channels) == 1:
            return Csr(self.indptr, self.indices, np.require(channels[0], np.float32, ["C", "W"])[:, None])
        return Csr(self.indptr, self.indices, np.stack(channels, axis=1, dtype=np.float32))

    def normalised(self) -> "Csr":
        """The first channel as shares of each row's total."""
        return self.weighted(self.values[:, 0] / np.repeat(np.maximum(self.sums(), 1e-30), self.degrees()))

    def where(self, keep: Array) -> "Csr":
        if keep.all():
            return self
        kept = np.flatnonzero(keep)
        return Csr(np.searchsorted(kept, self.indptr), self.indices[kept], self.values.take(kept, axis=0))

    def take(self, rows: Array) -> "Csr":
        lengths = self.indptr[rows + 1] - self.indptr[rows]
        indptr = np.concatenate(([0], np.cumsum(lengths)))
        entries = np.repeat(self.indptr[rows] - indptr[:-1], lengths) + np.arange(indptr[-1])
        return Csr(indptr, self.indices[entries], self.values.take(entries, axis=0))

    def transposed(self, size: int) -> "Csr":
        csr_array = library("scipy.sparse").csr_array
        entries = np.arange(len(self.indices), dtype=np.int32)
        flipped = csr_array((entries, self.indices, self.indptr.astype(np.int32)), (self.size, size)).tocsc()
        return Csr(flipped.indptr.astype(np.int64), flipped.indices, self.values.take(flipped.data, axis=0))


def ratio(top: ArrayLike, bottom: ArrayLike) -> Array:
    """`top / bottom`, missing where `bottom` is 0."""
    bottom = np.asarray(bottom, np.float32)
    return np.asarray(top, np.float32) / np.where(bottom == 0, np.float32(np.nan), bottom)


def integer_hash(first: ArrayLike, second: ArrayLike = 0) -> Array:
    """A number in [0, 1) that looks random and depends only on the two integers."""
    mixed = np.asarray(first).astype(np.uint64) << np.uint64(32) | np.asarray(second).astype(np.uint64)
    for odd in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9):
        mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(odd)
    return (mixed >> np.uint64(11)) / 2.0**53
