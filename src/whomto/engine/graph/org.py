"""The org chart, which may be a forest, and what the staff list says of each person."""

from typing import NamedTuple

import numpy as np
import polars as pl

from whomto.engine.graph.commonplace import is_no_answer, is_no_organisation
from whomto.engine.graph.network import Network, codes, view
from whomto.engine.kernels.arrays import Array, Pairs
from whomto.engine.kernels.compiling import kernel

STEP_UP = 0.7
"""SENSOR's cost of a step to one's manager. A step down costs 1."""


class Org(NamedTuple):
    manager: Array  # -1 at the top of a tree
    depth: Array
    reports: Array  # direct ones


class AttributeCodes(NamedTuple):
    """Codes that are equal for equal values, and -1 where missing."""

    department: Array
    title: Array
    country: Array
    timezone: Array
    institution: Array


@view
def org(network: Network) -> Org:
    manager = network.people["manager"].fill_null(-1).to_numpy().astype(np.int32)
    depth = np.zeros(network.size, np.int32)
    below, above = np.flatnonzero(manager >= 0), manager[manager >= 0]
    reports = np.bincount(above, minlength=network.size).astype(np.int32)
    while below.size:
        depth[below] += 1
        above = manager[above]
        below, above = below[above >= 0], above[above >= 0]
    return Org(manager, depth, reports)


@view
def profile(network: Network) -> AttributeCodes:
    def stated(column: str) -> pl.Series:
        values = network.people[column]
        if column in ("country", "timezone") or not values.count():  # NA and NO are countries.
            return values
        names_nothing = is_no_organisation if column == "institution" else is_no_answer
        blanks = values.unique().to_frame().filter(names_nothing(pl.col(column)))[column]
        return values.set(values.is_in(blanks.implode()).fill_null(False), None) if len(blanks) else values

    return AttributeCodes(*(codes(stated(column)) for column in AttributeCodes._fields))


@view
def sharing(network: Network) -> AttributeCodes:
    """For each person and each part of the profile, how many of those who take part have the same value."""
    return AttributeCodes(*(count_alike(code, network.eligible) for code in profile(network)))


def count_alike(code: Array, counted: Array) -> Array:
    """Return, for each person, how many of the `counted` people have their code."""
    return np.bincount(code[counted] + 1, minlength=code.max(initial=0) + 2).astype(np.float32)[code + 1]


@view
def active_reports(network: Network) -> Array:
    """How many of each person's direct reports may be counted in a reason."""
    manager = org(network).manager
    return np.bincount(manager[network.active & (manager >= 0)], minlength=network.size)


@view
def unit_sizes(network: Network) -> Array:
    """How many people are at or below each person in the org chart."""
    manager, depth, _ = org(network)
    sizes, order = np.ones(network.size, np.float32), np.argsort(-depth)
    for level in np.split(order, np.flatnonzero(np.diff(depth[order])) + 1)[:-1]:
        np.add.at(sizes, manager[level], sizes[level])
    return sizes


@view
def teams(network: Network) -> Array:
    """A code for each person's team, or -1. Where the org chart is missing or flat, it is their department."""
    manager, _, reports = org(network)
    managed = reports.sum()
    is_flat = 2 * reports.max() > managed and len(np.unique(profile(network).department[manager >= 0])) > 1
    return profile(network).department if not managed or is_flat else manager


def same(code: Array, pairs: Pairs) -> Array:
    """1 where both have the same code, 0 where they differ, and missing where either has none."""
    mine, theirs = code.take(pairs.person), code.take(pairs.candidate)
    return np.where(np.minimum(mine, theirs) < 0, np.float32(np.nan), (mine == theirs).astype(np.float32))


def org_steps(network: Network, pairs: Pairs) -> Array:
    """The steps up to the lowest common manager, and then down, as two rows; missing between trees."""
    chart = org(network)
    steps = np.empty((2, pairs.size), np.float32)
    _count_steps(chart.manager, chart.depth, *pairs, steps)
    return steps


def org_route(network: Network, person: int, candidate: int) -> tuple[Array, int]:
    """Everybody on the way, both ends included, and the number of steps up. Empty between trees."""
    up, down = org_steps(network, Pairs.of(person, candidate))[:, 0]
    if np.isnan(up):
        return np.zeros(0, np.int32), 0
    rising, falling = [person], [candidate]
    for line, steps in ((rising, up), (falling, down)):
        for _ in range(int(steps)):
            line.append(org(network).manager[line[-1]])
    return np.array([*rising, *falling[-2::-1]]), int(up)


def org_distance(network: Network, pairs: Pairs) -> Array:
    up, down = org_steps(network, pairs)
    return np.float32(STEP_UP) * up + down


@kernel
def _count_steps(manager: Array, depth: Array, person: Array, candidate: Array, steps: Array) -> None:
    for pair in range(len(person)):
        a, b = person[pair], candidate[pair]
        depth_a, depth_b = depth[a], depth[b]
        level = min(depth_a, depth_b)
        for _ in range(depth_a - level):
            a = manager[a]
        for _ in range(depth_b - level):
            b = manager[b]
        while a != b:  # Both reach -1 together if their trees differ.
            a, b, level = manager[a], manager[b], level - 1
        steps[0, pair] = depth_a - level if a >= 0 else np.nan
        steps[1, pair] = depth_b - level if a >= 0 else np.nan
