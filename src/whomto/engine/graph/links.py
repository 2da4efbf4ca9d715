"""Links, which are what is predicted; contacts, which repeat; and the clock that ages both."""

from typing import NamedTuple

import numpy as np
import polars as pl

from whomto.engine.graph.network import Network, view
from whomto.engine.graph.sensitive import are_sensitive
from whomto.engine.kernels.arrays import Array, Csr
from whomto.libraries import library

MAX_TEAM_OF_AUTHORS = 30
"""Authors of a longer byline are not taken in pairs. They stay joined through the paper."""

OUT, IN, EITHER = range(3)
"""The channels of `ties(network).graph`."""


class Events(NamedTuple):
    source: Array
    target: Array
    time: Array


class Contacts(NamedTuple):
    source: Array
    target: Array
    age: Array
    weight: Array


class Ties(NamedTuple):
    """Each person's neighbours by a link in either direction. Ages are infinite where there is no link."""

    graph: Csr
    out_age: Array
    in_age: Array
    out_degree: Array
    in_degree: Array


def joint_papers(network: Network) -> pl.DataFrame:
    """A row for each ordered pair of authors of each paper; an author's weights on a paper sum to 1."""
    others = pl.len().over("paper") - 1
    authors = network["authorships"].with_columns(others=others).filter(pl.col("others") < MAX_TEAM_OF_AUTHORS)
    pairs = authors.join(authors.select("paper", target="person"), on="paper")
    return (
        pairs.filter(pl.col("person") != pl.col("target"))
        .select("target", "time", source="person", weight=1 / pl.col("others"))
        .sort("source", "target", "time", "weight")
    )


def links(network: Network) -> Events:
    """Follows, or else first messages, or else first joint papers; sorted by source, then target."""
    if network.link_kind == "follows":
        return Events(*network.columns("follows", *Events._fields))
    rows = network["messages"] if network.link_kind == "messages" else joint_papers(network)
    first = rows.group_by("source", "target").agg(pl.col("time").min()).sort("source", "target")
    return Events(*(first[column].to_numpy() for column in Events._fields))


@view
def contacts(network: Network) -> Contacts:
    """Every message and every joint paper."""
    both = network["messages"].with_columns(weight=1.0), joint_papers(network)
    rows = pl.concat(table.select("source", "target", "time", "weight") for table in both)
    source, target, time, weight = (column.to_numpy() for column in rows)
    return Contacts(source, target, ages(time), weight)


def encounters(network: Network) -> Contacts:
    """The fullest record of who dealt with whom: contacts where there are any, else links."""
    if has_contacts(network):
        return contacts(network)
    out = followees(network)
    return Contacts(out.rows(), out.indices, out.values[:, 0], link_weights(network))


def has_link_weights(network: Network) -> bool:
    return "weight" in network["follows"].columns and network["follows"].height > 0


def link_weights(network: Network) -> Array:
    """Return the weight of each follow over the median weight, so that the unit does not matter. All 1 by default."""
    if not has_link_weights(network):
        return np.ones(network["follows"].height, np.float32)
    weight = network["follows"]["weight"].to_numpy()
    return (weight / np.median(weight)).astype(np.float32)


def has_contacts(network: Network) -> bool:
    return network["messages"].height > 0 or network.link_kind == "papers"


def ages(times: Array) -> Array:
    """For each event, the share of all the events that came later.

    This clock stands still at night and over the summer, needs no unit, and is not thrown by one wrong
    date. Events at the latest time, or all of them when none is dated, have an age of 0.
    """
    return (1 - pl.Series(times).rank("max").to_numpy() / max(len(times), 1)).astype(np.float32)


def decay(age: Array, half_life: float) -> Array:
    # The floor keeps products of old events out of the denormal range, where arithmetic is slow.
    return np.exp2(-np.minimum(age / np.float32(half_life), 30)) * np.isfinite(age)


@view
def followees(network: Network) -> Csr:
    """Whom each person links to, with the age of the link."""
    source, target, time = links(network)
    indptr = np.searchsorted(source, np.arange(network.size + 1, dtype=np.int32))
    return Csr(indptr, np.array(target, np.int32), ages(time)[:, None])


@view
def ties(network: Network) -> Ties:
    out = followees(network)
    numbers = np.arange(1, len(out.indices) + 1)
    forward = library("scipy.sparse").csr_array((numbers, out.indices, out.indptr.astype(np.int32)), (out.size,) * 2)
    both = forward + forward.T.tocsr() * 2**32  # One entry holds the numbers of both links; 0 for none.
    age = np.concatenate(([np.inf], out.values[:, 0]), dtype=np.float32)
    out_age, in_age = age[both.data & 0xFFFFFFFF], age[both.data >> 32]
    flags = np.stack([np.isfinite(out_age), np.isfinite(in_age), np.ones(both.nnz, bool)], 1, dtype=np.float32)
    graph = Csr(both.indptr.astype(np.int64), both.indices.astype(np.int32, copy=False), flags)
    in_degree = np.bincount(out.indices, minlength=network.size)
    return Ties(graph, out_age, in_age, out.degrees().astype(np.float32), in_degree.astype(np.float32))


@view
def are_mutual(network: Network) -> Array:
    """One value: whether every follow goes both ways, as in an undirected graph. Nobody then "follows" anybody."""
    graph = ties(network).graph
    return np.array([network.link_kind == "follows" and graph.values.all()])


class Sets(NamedTuple):
    """People in sets, seen from both sides."""

    of_person: Csr
    members: Csr

    @classmethod
    def of(cls, person: Array, member_of: Array, people: int, sets: int) -> "Sets":
        of_person = Csr.of(person, member_of, people)
        return cls(of_person, of_person.transposed(sets))


def used_memberships(network: Network) -> pl.DataFrame:
    """The rows of `memberships` that scores and reasons may use: none of a sensitive group."""
    rows = network["memberships"]
    return rows.filter(~sensitive_groups(network.present or network)[rows["group"].to_numpy()]) if rows.height else rows


@view
def sensitive_groups(network: Network) -> Array:
    return are_sensitive(network["groups"]).to_numpy()


@view
def groups(network: Network) -> Sets:
    """Who is in which group, for scores and reasons. Sensitive groups are empty here."""
    rows = used_memberships(network)
    return Sets.of(rows["person"].to_numpy(), rows["group"].to_numpy(), network.size, network["groups"].height)


@view
def all_groups(network: Network) -> Sets:
    """With the sensitive groups, for somebody who asks for one of their own groups by name."""
    person, group = network.columns("memberships", "person", "group")
    return Sets.of(person, group, network.size, network["groups"].height)


@view
def authorships(network: Network) -> Sets:
    person, paper = network.columns("authorships", "person", "paper")
    return Sets.of(person, paper, network.size, network["papers"].height)
