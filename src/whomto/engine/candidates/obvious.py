"""Whom a person would meet anyway. The goal `discover` leaves these people out."""

from enum import IntEnum

import numpy as np

from whomto.engine.graph.links import EITHER, OUT, ties
from whomto.engine.graph.network import Network, view
from whomto.engine.graph.org import org, profile, teams
from whomto.engine.kernels.arrays import Array, Csr
from whomto.engine.kernels.compiling import kernel
from whomto.engine.kernels.sparse import lookup, spread

NEAREST = 20
"""So many of the people with the most contacts in common are obvious."""
_HUB = 4  # Somebody with more links than this many times the candidates per person is no contact in common.
_MOST_LEVELS = 30  # Of a line of managers.


class Relaxed(IntEnum):
    """How many of the rules have been given up, for a person whom they leave too few people to meet."""

    NONE = 0
    DEPARTMENT = 1
    """People from one's department and institution may be suggested."""
    CONTACTS = 2
    """So may those with many contacts in common."""
    ALL = 3
    """So may one's team, reports and line of managers, and those who link to one."""


def obvious_keys(network: Network, relaxed: Relaxed) -> list[Array]:
    """Return arrays with a code for each person. Two people with the same code, other than -1, are obvious."""
    keys = [teams(network)] if relaxed < Relaxed.ALL and network.has("manager") else []
    if relaxed < Relaxed.DEPARTMENT:
        keys += [org(network).manager, profile(network).department, profile(network).institution]
    return keys


def obvious_rows(network: Network, people: Array, relaxed: Relaxed) -> list[Csr]:
    """Return the other obvious people, as matrices with a row for each of `people`."""
    rows = []
    if relaxed < Relaxed.ALL:
        rows += [_unanswered(network, people), _line_of_managers(network, people)]
        rows += [manager_and_reports(network).take(people), indirect_reports(network).take(people)]
    if relaxed < Relaxed.CONTACTS:
        rows.append(_most_in_common(network, people))
    return [part._replace(values=part.values[:, :1]) for part in rows]


def _unanswered(network: Network, people: Array) -> Csr:
    """Those who link to each person, and get no link back. The candidate filter has its own rule for the others."""
    graph = ties(network).graph.take(people)
    return graph.where(graph.values[:, OUT] == 0)


@view
def manager_and_reports(network: Network) -> Csr:
    manager = org(network).manager
    report = np.flatnonzero(manager >= 0)
    return Csr.of(np.append(report, manager[report]), np.append(manager[report], report), network.size)


@view
def indirect_reports(network: Network) -> Csr:
    """The reports of each person's reports."""
    manager = org(network).manager
    report = np.flatnonzero((manager >= 0) & (manager[manager] >= 0))
    return Csr.of(manager[manager[report]], report, network.size)


def _line_of_managers(network: Network, people: Array) -> Csr:
    manager, depth, _ = org(network)
    line = np.empty((len(people), min(depth[people].max(initial=0), _MOST_LEVELS)), np.int32)
    above = people
    for level in range(line.shape[1]):
        line[:, level] = above = np.where(above >= 0, manager[above], -1)
    return _rows_of(line)


def _most_in_common(network: Network, people: Array) -> Csr:
    """The `NEAREST` strangers by Adamic-Adar or, where links are joint papers, all co-authors' co-authors."""
    graph = ties(network).graph
    if network.link_kind == "papers":
        common = spread(_coauthors(network).take(people), _coauthors(network), network.size)
        reader = people[common.rows()]
        return common.where(lookup(graph, reader, common.indices)[EITHER] == 0)
    nearest = np.full((len(people), NEAREST), -1, np.int32)
    work = np.zeros(network.size, np.float32), np.empty(network.size + 1, np.int32), np.empty(NEAREST, np.float32)
    _find_nearest(graph, people, _HUB * network.candidates_per_person, *work, nearest)
    return _rows_of(nearest)


@view
def _coauthors(network: Network) -> Csr:
    graph = ties(network).graph
    return graph.weighted(np.ones(len(graph.indices)))


def _rows_of(table: Array) -> Csr:
    """Return the entries of each row that are not -1."""
    found = table[table >= 0]
    return Csr(np.append(0, np.cumsum((table >= 0).sum(axis=1))), found, np.ones((len(found), 1), np.float32))


@kernel
def _find_nearest(
    graph: Csr, people: Array, hub: int, totals: Array, touched: Array, best: Array, nearest: Array
) -> None:
    for row in range(len(people)):
        contacts, count = graph.indices[graph.indptr[people[row]] : graph.indptr[people[row] + 1]], 0
        for via in contacts:
            theirs = graph.indices[graph.indptr[via] : graph.indptr[via + 1]]
            weight = np.float32(1 / np.log(max(len(theirs), 2)))
            for other in theirs[: len(theirs) * (len(theirs) <= hub)]:
                touched[count] = other
                count += totals[other] == 0
                totals[other] += weight
        totals[people[row]] = 0
        for via in contacts:
            totals[via] = 0
        # An insertion sort keeps the best. Of two with the same total, the lower id comes first.
        for place in range(len(best)):
            best[place] = 0
        for other in touched[:count]:
            total, place, totals[other] = totals[other], len(best), 0
            while place and (total > best[place - 1] or (total == best[place - 1] and other < nearest[row, place - 1])):
                place -= 1
                if place + 1 < len(best):
                    best[place + 1], nearest[row, place + 1] = best[place], nearest[row, place]
                best[place], nearest[row, place] = total, other
