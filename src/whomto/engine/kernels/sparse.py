"""Kernels on sparse rows, which every signal and the candidate stage are built from.

Inner loops cast their indices to unsigned, which spares Numba the check for a negative index.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whomto.engine.kernels.arrays import Array, Csr, Pairs
from whomto.engine.kernels.compiling import kernel
from whomto.engine.kernels.prefetch import prefetch, prefetch_rows

_BUCKETS = 1 << 13  # Of the table that finds a candidate's pair; small enough for the first-level cache.
_BATCH = 512  # Paths are found, and then added up, this many at a time.
_SEARCH_COST = 4  # A binary search takes as long as scanning this many entries.


class TwoHops(NamedTuple):
    """Sums over the paths person > via > candidate, where `left` holds the first hop and `right` the second.

    Sum f adds up `left[person, via][channels[f, 0]] * via_weights[via, f] * right[via, candidate][channels[f, 1]]`.
    """

    left: Csr
    right: Csr
    via_weights: Array
    channels: Array

    @classmethod
    def of(cls, left: Csr, right: Csr, sums: Sequence[tuple[int, Array | float, int]]) -> "TwoHops":
        """Each sum is given as its left channel, the weight of each via, and its right channel."""
        weights = [np.broadcast_to(weight, right.size) for _, weight, _ in sums]
        channels = np.array([(first, second) for first, _, second in sums], np.int32)
        return cls(left, right, np.stack(weights, axis=1, dtype=np.float32), channels)

    def sums(self, pairs: Pairs) -> Array:
        """Shape (sums, pairs)."""
        return self._run(pairs, 0)[0]

    def sums_and_vias(self, pairs: Pairs) -> tuple[Array, Array]:
        """Also the via that adds most to each sum, or -1. Both have shape (sums, pairs)."""
        return self._run(pairs, pairs.size)

    def _run(self, pairs: Pairs, tracked: int) -> tuple[Array, Array]:
        sums = np.zeros((pairs.size, len(self.channels)), np.float32)
        heaviest = np.zeros((tracked, len(self.channels)), np.float32)
        vias = np.full(heaviest.shape, -1, np.int32)
        table = np.full(_BUCKETS + pairs.size, -1, np.int32)
        bounds = pairs.bounds()
        hits, hops = np.empty((2, _BATCH + _SEARCH_COST * np.diff(bounds).max(initial=0) + 1), np.int64)
        _sum_paths(*self, bounds, *pairs, table, hits, hops, sums, heaviest, vias)
        return sums.T, vias.T


@kernel
def _search(indices: Array, start: int, end: int, wanted: Array, places: Array) -> None:
    """Fill `places` with where each of `wanted` would be in the sorted `indices[start:end]`, which is not empty.

    The binary searches take each step together, so that none waits for the memory of another.
    """
    for i in range(len(wanted)):
        places[i] = start
    length = end - start
    while length > 1:
        half = length >> 1
        for i in range(len(wanted)):
            places[i] += half * (indices[np.uint64(places[i] + half)] <= wanted[i])
        length -= half


@kernel
def _sum_paths(
    left: Csr,
    right: Csr,
    via_weights: Array,
    channels: Array,
    bounds: Array,
    person: Array,
    candidate: Array,
    table: Array,
    hits: Array,
    hops: Array,
    sums: Array,
    heaviest: Array,
    vias: Array,
) -> None:
    # `table` is a chained hash table: a pair for each bucket, and then the next pair for each pair.
    ends, values = right.indices, right.values
    for run in range(len(bounds) - 1):
        low, high = bounds[run], bounds[run + 1]
        for pair in range(low, high):
            bucket = candidate[pair] & (_BUCKETS - 1)
            table[_BUCKETS + pair], table[bucket] = table[bucket], pair
        hop, last_hop = left.indptr[person[low]], left.indptr[person[low] + 1]
        prefetch_rows(right, left.indices, hop, last_hop)
        while hop < last_hop:
            # First the entries that may be candidates, found without a branch that could be mispredicted.
            found = 0
            while hop < last_hop and found < _BATCH:
                via = np.uint32(left.indices[hop])
                start, end = right.indptr[via], right.indptr[via + 1]
                prefetch(via_weights, via * len(channels))
                # Searching a hub's row for each candidate bounds the work, and finds the same.
                if end - start > _SEARCH_COST * (high - low):
                    places = hits[found:]
                    _search(ends, start, end, candidate[low:high], places)
                    for i in range(high - low):
                        hits[np.uint64(found)] = entry = places[i]
                        hops[np.uint64(found)] = hop
                        found += ends[np.uint64(entry)] == candidate[np.uint64(low + i)]
                else:
                    for entry in range(start, end):
                        hits[np.uint64(found)], hops[np.uint64(found)] = entry, hop
                        found += table[ends[np.uint64(entry)] & (_BUCKETS - 1)] >= 0
                hop += 1
            # Their values lie all over the graph, and are fetched together.
            for i in range(found):
                prefetch(values, hits[i] * values.shape[1])
            for i in range(found):
                hit, first = np.uint64(hits[i]), np.uint64(hops[i])
                pair = table[ends[hit] & (_BUCKETS - 1)]
                while pair >= 0 and candidate[pair] != ends[hit]:
                    pair = table[_BUCKETS + pair]
                if pair < 0:
                    continue
                row, via = np.uint64(pair), np.uint32(left.indices[first])
                for f in range(len(channels)):
                    weight = left.values[first, np.uint32(channels[f, 0])] * via_weights[via, f]
                    weight *= values[hit, np.uint32(channels[f, 1])]
                    sums[row, f] += weight
                    if len(vias) and weight > heaviest[row, f]:
                        heaviest[row, f], vias[row, f] = weight, via
        for pair in range(low, high):
            table[candidate[pair] & (_BUCKETS - 1)] = -1


def lookup(matrix: Csr, rows: Array, columns: Array) -> Array:
    """The values at these places, with shape (channels, places); 0 where there is no entry."""
    found = np.zeros((matrix.values.shape[1], len(rows)), np.float32)
    _lookup(matrix, rows, columns, np.empty(len(rows), np.int64), found)
    return found


@kernel
def _lookup(matrix: Csr, rows: Array, columns: Array, places: Array, found: Array) -> None:
    low = 0
    for high in range(1, len(rows) + 1):
        if high < len(rows) and rows[high] == rows[low]:
            continue
        start, end = matrix.indptr[rows[low]], matrix.indptr[rows[low] + 1]
        if start < end:
            _search(matrix.indices, start, end, columns[low:high], places)
            for i in range(high - low):
                if matrix.indices[np.uint64(places[i])] == columns[np.uint64(low + i)]:
                    for channel in range(len(found)):
                        found[channel, low + i] = matrix.values[places[i], channel]
        low = high


def heaviest(matrix: Csr, most: int, salt: Array | None = None, *, in_order: bool = True) -> Csr:
    """The `most` heaviest entries of each row by the first channel; heaviest first, if `in_order`."""
    weights = np.ascontiguousarray(matrix.values[:, 0])
    indptr, entries = top_entries(matrix.indptr, matrix.indices, weights, most, salt, in_order=in_order)
    return Csr(indptr, matrix.indices[entries], weights[entries][:, None])


def top_pairs(pairs: Pairs, scores: Array, most: int) -> Array:
    """The positions of each person's `most` best pairs, best first."""
    return top_entries(pairs.bounds(), pairs.candidate, scores, most, pairs.people())[1]


def top_entries(
    indptr: Array, indices: Array, weights: Array, most: int, salt: Array | None = None, *, in_order: bool = True
) -> tuple[Array, Array]:
    """The row bounds and positions of each row's `most` largest float32 weights; largest first, if `in_order`.

    Equal weights come in an order that looks random, and depends only on the index and the row's `salt`.
    """
    sizes = np.minimum(np.diff(indptr), most)
    kept_indptr = np.concatenate(([0], np.cumsum(sizes)))
    entries = np.empty(kept_indptr[-1], np.int64)
    keys, places, stack = np.empty((3, 3 * sizes.max(initial=0) + 64), np.int64)
    salt = np.arange(len(sizes), dtype=np.int32) if salt is None else salt
    _pick_top(indptr, indices, weights.view(np.int32), salt, in_order, kept_indptr, keys, places, stack, entries)
    return kept_indptr, entries


@kernel
def _pick_top(
    indptr: Array,
    indices: Array,
    weight_bits: Array,
    salt: Array,
    in_order: bool,
    kept_indptr: Array,
    keys: Array,
    places: Array,
    stack: Array,
    entries: Array,
) -> None:
    # `keys` and `places` hold the entries that may still be among the largest, and are thinned when they fill up.
    for row in range(len(indptr) - 1):
        base, size = kept_indptr[row], kept_indptr[row + 1] - kept_indptr[row]
        if not in_order and size == indptr[row + 1] - indptr[row]:
            for place in range(size):
                entries[np.uint64(base + place)] = indptr[row] + place
            continue
        held, least, row_salt = 0, -(2**63), salt[row] * 40503
        for entry in range(indptr[row], indptr[row + 1] if size else 0):
            bits = np.int64(weight_bits[np.uint64(entry)])
            key = (bits ^ (bits >> 31 & 0x7FFFFFFF)) << 32  # Integers that order as the floats do.
            key |= (indices[np.uint64(entry)] ^ row_salt) * 2654435761 & 0xFFFFFFFF
            keys[np.uint64(held)], places[np.uint64(held)] = key, entry
            held += key >= least
            if held == 3 * size + 32:
                _largest_first(keys, places, stack, held, size, False)
                held, least = size, keys[0]
                for place in range(size):
                    least = min(least, keys[place])
        _largest_first(keys, places, stack, held, size, in_order)
        for place in range(size):
            entries[np.uint64(base + place)] = places[place]


@kernel
def _largest_first(keys: Array, places: Array, stack: Array, count: int, size: int, in_order: bool) -> None:
    """A partial quicksort without branches: move the `size` largest of the first `count` keys to the front."""
    low, depth, stack[0] = 0, 0, count  # The stack has the pivots whose left side is not done yet.
    while low < size:
        high = stack[depth]
        if high - low < 2 or (high <= size and not in_order):
            low, depth = high + 1, depth - 1
            continue
        chosen, last = low + (high - low) * 25 // 64, high - 1
        keys[chosen], keys[last] = keys[last], keys[chosen]
        places[chosen], places[last] = places[last], places[chosen]
        pivot, split = keys[last], np.uint64(low)
        for at in range(split, np.uint64(high)):
            key, place = keys[at], places[at]
            keys[at], places[at] = keys[split], places[split]
            keys[split], places[split] = key, place
            split += np.uint64(key > pivot)
        depth += 1
        stack[depth] = split


def start_at(people: Array) -> Csr:
    """A row for each person, with all its mass on that person."""
    return Csr(np.arange(len(people) + 1), people, np.ones((len(people), 1), np.float32))


def spread(mass: Csr, graph: Csr, columns: int, least: float = 0.0) -> Csr:
    """The product `mass @ graph` of positive first channels, with unsorted rows.

    With `least`, the rows of `graph` must be heaviest first, and no smaller amount moves along an edge:
    a row whose amounts sum to 1 then costs at most `1 / least` steps.
    """
    room = _most_reached(mass, graph, columns) + 1
    product = Csr(np.zeros(mass.size + 1, np.int64), np.empty(room, np.int32), np.empty((room, 1), np.float32))
    _spread(mass, graph, np.float32(max(least, 1e-35)), np.zeros(columns, np.float32), product)
    return Csr(product.indptr, product.indices[: product.indptr[-1]], product.values[: product.indptr[-1]])


@kernel
def _most_reached(mass: Csr, graph: Csr, columns: int) -> int:
    total = 0
    for row in range(len(mass.indptr) - 1):
        edges = 0
        for node in mass.indices[mass.indptr[row] : mass.indptr[row + 1]]:
            edges += graph.indptr[np.uint32(node + 1)] - graph.indptr[np.uint32(node)]
        total += min(edges, columns)
    return total


@kernel
def _spread(mass: Csr, graph: Csr, least: np.float32, totals: Array, product: Csr) -> None:
    filled = 0
    touched = product.indices
    for row in range(len(mass.indptr) - 1):
        prefetch_rows(graph, mass.indices, mass.indptr[row], mass.indptr[row + 1])
        for entry in range(mass.indptr[row], mass.indptr[row + 1]):
            node, held = mass.indices[entry], mass.values[entry, 0]
            for edge in range(graph.indptr[node], graph.indptr[node + 1]):
                amount = held * graph.values[np.uint64(edge), 0]
                if amount < least:
                    break
                reached = np.uint32(graph.indices[np.uint64(edge)])
                touched[np.uint64(filled)] = reached
                filled += totals[reached] == 0
                totals[reached] += amount
        for entry in range(product.indptr[row], filled):
            reached = np.uint32(touched[np.uint64(entry)])
            product.values[np.uint64(entry), 0], totals[reached] = totals[reached], 0
        product.indptr[row + 1] = filled


def arrivals(mass: Csr, inflow: Csr, columns: int, pairs: Pairs) -> Array:
    """For each pair, its person's row of `mass` times its candidate's row of `inflow`: one last step.

    `mass` has a row for each person of `pairs`, in order. Rows need not be sorted.
    """
    found = np.empty(pairs.size, np.float32)
    _arrivals(mass, inflow, pairs.bounds(), pairs.candidate, np.zeros(columns, np.float32), found)
    return found


@kernel
def _arrivals(mass: Csr, inflow: Csr, bounds: Array, candidate: Array, dense: Array, found: Array) -> None:
    for row in range(len(bounds) - 1):
        prefetch_rows(inflow, candidate, bounds[row], bounds[row + 1])
        for entry in range(mass.indptr[row], mass.indptr[row + 1]):
            dense[np.uint32(mass.indices[np.uint64(entry)])] = mass.values[np.uint64(entry), 0]
        for pair in range(bounds[row], bounds[row + 1]):
            total = np.float32(0)
            for edge in range(inflow.indptr[candidate[pair]], inflow.indptr[candidate[pair] + 1]):
                total += dense[np.uint32(inflow.indices[np.uint64(edge)])] * inflow.values[np.uint64(edge), 0]
            found[pair] = total
        for entry in range(mass.indptr[row], mass.indptr[row + 1]):
            dense[np.uint32(mass.indices[np.uint64(entry)])] = 0
