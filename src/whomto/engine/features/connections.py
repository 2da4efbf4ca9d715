"""Paths through the fact graph in words."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl

from whomto.engine.features import sentences
from whomto.engine.features.coauthors import coauthor_details, coauthor_tie
from whomto.engine.features.quotations import quoted
from whomto.engine.features.sentences import ALL_PHRASES, PHRASES, Step, template
from whomto.engine.features.wording import Wording
from whomto.engine.graph import factgraph
from whomto.engine.graph.factgraph import fact_graph, node_count, node_kinds, node_names, relation_words, statements
from whomto.engine.graph.kinds import EntityKind
from whomto.engine.graph.network import Network, view
from whomto.engine.graph.paths import heaviest_paths
from whomto.engine.graph.telling import holders, telling_paths
from whomto.engine.kernels.arrays import Array, Pairs

_CODES = 64  # A statement's code is twice its phrase's number, plus 1 if it is read backwards.
_FORWARDS = 0x1555555555555555  # The even codes.
_WROTE = 2 * ALL_PHRASES.index(sentences.WROTE)
_STEP_FIELDS = (_CODES, 2, 2, 4)  # How many values each part of a step's shape has, and of a path's.
_YEAR_AGAIN = re.compile(r"((\d{4})\b.*) \(\2\)$")  # As in "you both helped to run CMCL 2017 (2017)".
_SHAPE_FIELDS = (*[16 * _CODES] * 4, 5, 2)
_REACH = 1024
_VENUE_COST = 10  # Two people who published in one venue may never have heard of each other.


class Labels(NamedTuple):
    """Each statement in both directions, sorted by `key`, which holds its edge and then its code."""

    key: Array
    edge_codes: Array
    """A bit for the code of each statement on the same edge."""
    origin: Array
    year: Array


class Steps(NamedTuple):
    """Paths with a statement for each step."""

    through: Array
    label: Array
    """Shape (paths, 4): rows of `labels`, and -1 past the last step."""
    length: Array


@view
def labels(network: Network) -> Labels:
    tail, head, origin, year = statements(network)
    edge = tail.astype(np.int64) * node_count(network) + head
    # A bookmark on an edge that is public anyway must never be the statement that is shown.
    private = origin == factgraph.BOOKMARKED
    kept = ~private
    kept[private] = ~np.isin(edge[private], edge[~private])
    code = 2 * _phrase_numbers(network, origin)
    back = head.astype(np.int64) * node_count(network) + tail
    key = np.append((edge * _CODES + code)[kept], (back * _CODES + code + 1)[kept])
    origin, year = np.tile(origin[kept], 2), np.tile(year[kept], 2)
    order = np.lexsort((-year, key))
    key = key[order]
    starts = np.flatnonzero(np.diff(key // _CODES, prepend=-1))
    edge_codes = np.repeat(np.bitwise_or.reduceat(1 << key % _CODES, starts), np.diff(starts, append=len(key)))
    return Labels(key, edge_codes, origin[order], year[order])


def _phrase_numbers(network: Network, origin: Array) -> Array:
    facts = network["facts"].select("relation", kind=node_kinds(network)[network["facts"]["node"].to_numpy()])
    cases = [
        pl.when(pl.col("relation") == relation, kind is None or pl.col("kind") == kind).then(ALL_PHRASES.index(phrase))
        for (relation, kind), phrase in sorted(PHRASES.items(), key=lambda item: item[0][1] is None)
    ]
    of_facts = facts.select(pl.coalesce(*cases, ALL_PHRASES.index(sentences.ANY_RELATION))).to_series()
    others = (sentences.BOOKMARKED, sentences.APPEARED_IN, sentences.WROTE)  # Origins -3 to -1.
    return np.append(of_facts.to_numpy(), [ALL_PHRASES.index(phrase) for phrase in others])[origin]


def steps_of(network: Network, pairs: Pairs, through: Array) -> Steps:
    """For one path a pair. Two people who share a thing are shown by a relation that they share, if any."""
    known = labels(network)
    nodes = np.column_stack([pairs.person, through, pairs.candidate]).astype(np.int64)
    nodes = np.take_along_axis(nodes, np.argsort(nodes < 0, axis=1, kind="stable"), axis=1)
    exists = nodes[:, 1:] >= 0
    edge = (nodes[:, :-1] * node_count(network) + nodes[:, 1:]) * _CODES
    label = np.where(exists, np.searchsorted(known.key, edge), -1)
    length = exists.sum(axis=1)

    mine, theirs = known.edge_codes[label[:, :2]].T
    shared = mine & _FORWARDS & theirs >> 1
    rows = np.flatnonzero((length == 2) & (shared > 0))
    code = np.bitwise_count((shared & -shared)[rows] - 1)
    label[rows, :2] = np.searchsorted(known.key, edge[rows, :2] + code[:, None] + [0, 1])
    return Steps(through, label, length)


def is_inverse(network: Network, label: Array) -> Array:
    return labels(network).key[label] % 2 == 1


def facts_beside(network: Network, label: Array) -> list[list[int]]:
    """For each of these labels, the rows of `facts` on its edge."""
    known = labels(network)
    edge = known.key[label] // _CODES
    starts, ends = np.searchsorted(known.key, [edge * _CODES, (edge + 1) * _CODES]).tolist()
    origins = (known.origin[start:end].tolist() for start, end in zip(starts, ends, strict=True))
    return [[row for row in rows if row >= 0] for rows in origins]


def worded(network: Network, steps: Steps, *, with_titles: bool = False) -> Array:
    """A clause for each path. Python sees each distinct shape of path once, not each path."""
    known, (through, label, length) = labels(network), steps
    rows, last = np.arange(len(label)), length - 1
    words, years = relation_words(network, known.origin[label]), known.year[label]
    leads_to = np.take_along_axis(through, np.argsort(through < 0, axis=1, kind="stable"), axis=1)
    to_person = np.column_stack([leads_to, np.full(len(rows), -1)]) < network.size
    word = (words[:, :, None] == words[:, None, :]).argmax(axis=2)
    parts = np.ravel_multi_index((known.key[label] % _CODES, to_person, years != 0, word), _STEP_FIELDS)
    same_years = years[:, 0] == years[rows, last]
    codes = np.ravel_multi_index((*(parts * (label >= 0)).T, length, same_years), _SHAPE_FIELDS)
    shapes, shape = np.unique(codes, return_inverse=True)
    templates = np.array([_template(code, with_titles) for code in shapes.tolist()], object)
    names = node_names(network, through, in_a_sentence=True)
    columns = [*names.T, *words.T, years[:, 0].tolist(), years[rows, last].tolist()]
    return np.array([_YEAR_AGAIN.sub(r"\1", text) for text in map(str.format, templates[shape], *columns)], object)


@lru_cache(maxsize=4096)
def _template(shape: int, with_titles: bool) -> str:
    *parts, length, same_years = np.unravel_index(shape, _SHAPE_FIELDS)
    steps = [
        Step(ALL_PHRASES[code // 2], bool(code % 2), bool(to_person), bool(dated), int(word))
        for code, to_person, dated, word in zip(*np.unravel_index(parts[:length], _STEP_FIELDS), strict=True)
    ]
    return template(steps, bool(same_years), with_titles)


def _is_by_coauthor(network: Network, steps: Steps) -> Array:
    codes = labels(network).key[steps.label] % _CODES
    return (steps.length == 4) & (codes == _WROTE + np.array([0, 1, 0, 1])).all(axis=1)


def _clauses(network: Network, pairs: Pairs, through: Array) -> Array:
    """Word one path for each pair, and quote the passage behind the candidate's own fact that it ends on."""
    steps = steps_of(network, pairs, through)
    by_coauthor, clauses = _is_by_coauthor(network, steps), np.empty(pairs.size, object)
    if by_coauthor.any():
        clauses[by_coauthor] = coauthor_tie(network, pairs.take(by_coauthor)).clauses
    if not by_coauthor.all():
        others = Steps(*(field[~by_coauthor] for field in steps))
        last = others.label[np.arange(len(others.length)), others.length - 1]
        origins = np.where(is_inverse(network, last), labels(network).origin[last], -1)
        clauses[~by_coauthor] = quoted(network, worded(network, others), origins)
    return clauses


def tie(network: Network, pairs: Pairs) -> Wording:
    """Word the most telling path of each pair."""
    paths = heaviest_paths(telling_paths(network), pairs, 1, reach=_REACH)
    through, kind = paths.through[:, 0], node_kinds(network)
    first, middle = through[:, 0], through[:, 1]
    stop = np.where((first >= 0) & (kind[middle] == EntityKind.PAPER), first, middle)  # What the clause is about.
    degree = fact_graph(network).indptr[stop + 1] - fact_graph(network).indptr[stop]
    cases = [stop < 0, kind[stop] == EntityKind.PERSON, kind[stop] == EntityKind.VENUE]
    among = np.select(cases, [1, 4 * degree, _VENUE_COST * (holders(network)[stop] + degree)], degree)
    return Wording(pairs).when_worded(
        paths.weight[:, 0] > 0,
        lambda rows: _clauses(network, pairs.take(rows), through[rows]),
        lambda rows: node_names(network, stop[rows]),
        among=among,
    )


def details(network: Network, person: int, candidate: int) -> list[str]:
    """The most telling paths, with all shared co-authors as one."""
    pair = Pairs.of(person, candidate)
    (weight,), (through,) = heaviest_paths(telling_paths(network), pair, 40, reach=_REACH, one_per_middle=True)
    if not (through := through[weight > 0]).size:
        return []
    steps = steps_of(network, pair.take(np.zeros(len(through), int)), through)
    clauses, by_coauthor = worded(network, steps), _is_by_coauthor(network, steps)
    if by_coauthor.any():
        clauses[by_coauthor] = coauthor_details(network, person, candidate)[0]
    return list(dict.fromkeys(clauses))[:5]
