"""Who may be in whose list."""

import numpy as np
import polars as pl

from whomto.engine.candidates.generators import popularity
from whomto.engine.candidates.obvious import Relaxed, obvious_keys, obvious_rows
from whomto.engine.candidates.query import Query
from whomto.engine.graph.feedback import Feedback
from whomto.engine.graph.links import all_groups, authorships, followees
from whomto.engine.graph.network import Network, view
from whomto.engine.graph.org import profile
from whomto.engine.kernels.arrays import Array, Csr, Pairs
from whomto.engine.kernels.compiling import kernel
from whomto.engine.kernels.sparse import spread, start_at
from whomto.engine.text.search import knowing_about
from whomto.errors import InputError

_FLOORS = (0.15, 0.03)  # Each over the number of candidates wanted. A row of scores sums to 1. They affect only speed.


@view
def by_popularity(network: Network) -> Array:
    """The eligible people, most popular first."""
    order = np.argsort(-popularity(network), kind="stable").astype(np.int32)
    return order[network.eligible[order]]


@view
def allowed(network: Network) -> Array:
    """A writable copy, since Numba would compile the kernel again for a read-only array."""
    return network.eligible.copy()


def linked_to(network: Network, people: Array) -> Csr:
    """For each of these people, everybody whom they are linked to. Rows are unsorted."""
    if network.link_kind != "papers":
        return followees(network).take(people)
    papers, authors = authorships(network)
    return spread(papers.take(people), authors, network.size)


class CandidateFilter:
    """The rules of one query: links, feedback, filters and, for the goal discover, the obvious people."""

    def __init__(self, network: Network, query: Query, feedback: Feedback, relaxed: Relaxed = Relaxed.NONE) -> None:
        self.network, self.query, self.feedback = network, query, feedback
        self.relaxed = relaxed if query.goal == "discover" else Relaxed.ALL
        self.allowed, self.reserves = allowed(network), by_popularity(network)
        if query.group is not None:
            self.allowed = self.allowed & _members(network, query.group)
            self.reserves = self.reserves[self.allowed[self.reserves]]
        if query.among is not None:
            self.allowed = self.allowed & np.isin(np.arange(network.size), query.among)
            self.reserves = self.reserves[self.allowed[self.reserves]]
        if query.subject is not None:
            self.reserves, self.subject_evidence = knowing_about(network, query.subject)
            self.reserves = self.reserves[self.allowed[self.reserves]]
            self.allowed = self.allowed & (self.subject_evidence >= 0)

        self.dismissed = None
        if feedback.verdicts.height:
            verdicts = ["not-interested"] if query.include_known else ["not-interested", "knows"]
            rows = feedback.verdicts.filter(pl.col("verdict").is_in(verdicts))
            self.dismissed = Csr.of(rows["person"].to_numpy(), rows["candidate"].to_numpy(), network.size)

        for attribute in (*query.same, *query.other):
            if not network.has(attribute):
                column = "affiliation" if attribute == "institution" else attribute
                raise InputError(f"Cannot filter by {attribute}: nobody has one. Import a '{column}' column.")
        keys = [getattr(profile(network), attribute) for attribute in (*query.same, *query.other)]
        for codes in keys[len(query.same) :]:  # Somebody with no country is not from another one.
            self.allowed = self.allowed & (codes >= 0)
            self.reserves = self.reserves[self.allowed[self.reserves]]
        keys += obvious_keys(network, self.relaxed)
        self.keys = np.array(keys, np.int32).reshape(len(keys), network.size)

    def allows(self, pairs: Pairs) -> Array:
        """Say for each pair whether the rules let it through."""
        rows = Csr(pairs.bounds(), pairs.candidate, np.zeros((pairs.size, 1), np.float32))
        kept = self.apply(people := pairs.people(), rows)
        return np.isin(pairs.keys(), Pairs(people[kept.rows()], kept.indices).keys())

    def apply(self, people: Array, scores: Csr, at_least: int = 0) -> Csr:
        """`scores`, a row for each of `people`, less those who are ruled out.

        With `at_least`, only so many of a row's best entries are sure to be kept, and a row with fewer is topped up
        with popular people, at a score of 0.
        """
        network = self.network
        barred = [start_at(people), *obvious_rows(network, people, self.relaxed)]
        if not self.query.include_known:
            barred.append(linked_to(network, people))
        if self.dismissed is not None:
            barred.append(self.dismissed.take(people))
        room = len(scores.indices) + len(people) * at_least + 1
        kept = Csr(np.zeros(len(people) + 1, np.int64), np.empty(room, np.int32), np.empty((room, 1), np.float32))
        rules = (allowed(network), self.allowed, self.keys, len(self.query.same), self.reserves, at_least)
        floors = np.array([*(floor / at_least for floor in _FLOORS if at_least), -np.inf], np.float32)
        _filter(people, scores, Csr.stacked(barred), *rules, floors, np.zeros(network.size, np.bool_), kept)
        return Csr(kept.indptr, kept.indices[: kept.indptr[-1]], kept.values[: kept.indptr[-1]])


def _members(network: Network, name: str) -> Array:
    found = (network["groups"]["name"].str.to_lowercase() == name.strip().lower()).arg_true()
    if found.is_empty():
        raise InputError(f"There is no group '{name}'. Use a name from the memberships table.")
    inside = np.zeros(network.size, bool)
    inside[all_groups(network).members.row(found[0])] = True
    return inside


@kernel
def _filter(
    people: Array,
    scores: Csr,
    barred: Csr,
    gets_list: Array,
    allowed: Array,
    keys: Array,
    shared_keys: int,
    reserves: Array,
    at_least: int,
    floors: Array,
    taken: Array,
    kept: Csr,
) -> None:
    # `barred` stacks several rows for each person. The first `shared_keys` keys must match; the rest must not.
    filled = 0
    for row in range(len(people)):
        person, start, end = people[row], scores.indptr[row], scores.indptr[row + 1]
        for part in range(row, len(barred.indptr) - 1, len(people)):
            for entry in range(barred.indptr[part], barred.indptr[part + 1]):
                taken[barred.indices[entry]] = True
        # Most scores are tiny. Those below a floor, and then the reserves, are looked at only if the row is short.
        for floor in floors:
            if not gets_list[person] or 0 < at_least <= filled - kept.indptr[row]:
                break
            for entry in range(start, end + len(reserves) * (floor == floors[-1])):
                if entry < end:
                    candidate = np.uint32(scores.indices[np.uint64(entry)])
                    score = scores.values[np.uint64(entry), 0]
                    if score < floor:
                        continue
                elif filled - kept.indptr[row] < at_least:
                    candidate, score = np.uint32(reserves[entry - end]), np.float32(0)
                else:
                    break
                fits = allowed[candidate] & (not taken[candidate])
                for key in range(len(keys)):
                    matches = keys[key, person] >= 0 and keys[key, person] == keys[key, candidate]
                    fits &= matches == (key < shared_keys)
                kept.indices[np.uint64(filled)], kept.values[np.uint64(filled), 0] = candidate, score
                taken[candidate] |= fits
                filled += fits
        kept.indptr[row + 1] = filled
        for entry in range(kept.indptr[row], filled):
            taken[np.uint32(kept.indices[np.uint64(entry)])] = False
        for part in range(row, len(barred.indptr) - 1, len(people)):
            for entry in range(barred.indptr[part], barred.indptr[part + 1]):
                taken[barred.indices[entry]] = False
