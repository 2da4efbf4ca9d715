"""Whom one's department and groups link to, and into which of them one links oneself.

The first is what a newcomer has instead of a history.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from whomto.network.arrays import Array, Csr, Pairs
from whomto.network.links import Sets, decay, followees, groups
from whomto.network.network import Network, view
from whomto.network.org import profile
from whomto.network.sparse import TwoHops, lookup
from whomto.signals.groups import SHARED_GROUPS
from whomto.signals.signal import Signal, Text, Topic, Wording, has_links, prefixed

_MEASURES = ("links_to_them", "linked_by_you", "shared")


class Circles(NamedTuple):
    outward: TwoHops
    """From a person's circles to whom their members link."""
    inward: TwoHops
    """From the circles of those whom a person links to, and from their own, to the members."""


def _circles(network: Network, sets: Sets) -> Circles:
    out = followees(network)
    recent = out.weighted(decay(out.values[:, 0], 0.15) + np.float32(0.05))
    links, member_of = recent.to_scipy(network.size), sets.of_person.to_scipy(sets.members.size)
    linked_to = Csr.from_scipy(sets.members.to_scipy(network.size) @ links)
    linked_into = Csr.from_scipy(links @ member_of)
    share = linked_into.values[:, 0] / (recent.sums() + np.float32(0.5))[linked_into.rows()]
    each_member = 1 / (sets.members.degrees() + 1)
    return Circles(
        TwoHops.of(sets.of_person, linked_to, [(0, 1 / (linked_to.sums() + 1), 0)]),
        TwoHops.of(linked_into.weighted(share), sets.members, [(0, each_member, 0)]),
    )


def _departments(network: Network) -> Sets:
    code = profile(network).department
    known = np.flatnonzero(code >= 0)
    return Sets.of(known, code[known], network.size, code.max() + 1)


@view
def departments(network: Network) -> Circles:
    return _circles(network, _departments(network))


@view
def group_circles(network: Network) -> Circles:
    return _circles(network, groups(network))


def _features(circles: Callable[[Network], Circles], network: Network, pairs: Pairs) -> list[Array]:
    outward, inward = circles(network)
    shared = inward._replace(left=outward.left)
    return [paths.sums(pairs)[0] for paths in (outward, inward, shared)]


@view
def followers_by_department(network: Network) -> Csr:
    """For each person, how many followers they have in each department."""
    out, code = followees(network), profile(network).department
    counted = out.where((network.active & (code >= 0))[out.rows()] & (network.link_kind == "follows"))
    return Csr.of(counted.indices, code[counted.rows()], network.size)


def _department_reason(network: Network, pairs: Pairs) -> Array:
    count = lookup(followers_by_department(network), pairs.candidate, profile(network).department[pairs.person])[0]
    department = Text(network.people["department"], pairs.person)
    return Wording(pairs).when(count > 1, "{:,} people in {} follow them", count, department).clauses


YOUR_DEPARTMENT = Topic("Links between departments", _department_reason)

DEPARTMENTS = Signal(
    "department-links",
    YOUR_DEPARTMENT,
    prefixed("department", _MEASURES),
    lambda network, pairs: _features(departments, network, pairs),
    lambda network: has_links(network) and network.has("department"),
)
GROUPS = Signal(
    "group-links",
    SHARED_GROUPS,
    prefixed("groups", _MEASURES),
    lambda network, pairs: _features(group_circles, network, pairs),
    lambda network: has_links(network) and network["memberships"].height > 0,
)
