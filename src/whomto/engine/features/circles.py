"""Whom one's department and groups link to, and into which of them one links oneself.

The first is what a newcomer has instead of a history.
"""

from typing import NamedTuple

import numpy as np

from whomto.engine.features.distant import links_from_department, sets_by_code
from whomto.engine.features.groups import SHARED_GROUPS
from whomto.engine.features.signal import Signal, Topic, has_links, prefixed
from whomto.engine.graph.links import Sets, decay, followees, groups
from whomto.engine.graph.network import Network, view
from whomto.engine.graph.org import profile
from whomto.engine.kernels.arrays import Array, Csr, Pairs
from whomto.engine.kernels.sparse import arrivals, heaviest, spread

_MEASURES = ("links_to_them", "linked_by_you", "shared")


class Circles(NamedTuple):
    """Each has a row for every person and a column for every circle."""

    member_of: Csr
    links_into: Csr
    """The share of the person's recent links that go into the circle."""
    part_of: Csr
    """The share of the circle that the person is."""
    linked_from: Csr
    """The share of the circle's recent links that go to the person, for the person's main circles."""


def _circles(network: Network, sets: Sets) -> Circles:
    out, (member_of, members) = followees(network), sets
    recent = out.weighted(decay(out.values[:, 0], 0.15) + np.float32(0.05))
    made = recent.sums()
    links_into = spread(recent.weighted(recent.values[:, 0] / (made + 0.5)[out.rows()]), member_of, members.size)
    linked_from = spread(recent.transposed(network.size), member_of, members.size)
    linked_from = heaviest(linked_from, network.candidates_per_person // 2, in_order=False)
    return Circles(
        member_of,
        links_into,
        member_of.weighted(1 / (members.degrees() + 1)[member_of.indices]),
        linked_from.weighted(linked_from.values[:, 0] / (members.sums(made[members.indices]) + 1)[linked_from.indices]),
    )


@view
def departments(network: Network) -> Circles:
    return _circles(network, sets_by_code(network, profile(network).department))


@view
def group_circles(network: Network) -> Circles:
    return _circles(network, groups(network))


def _features(circles: Circles, count: int, pairs: Pairs) -> list[Array]:
    own, linked = (rows.take(pairs.people()) for rows in (circles.member_of, circles.links_into))
    steps = [(own, circles.linked_from), (linked, circles.part_of), (own, circles.part_of)]
    return [arrivals(mass, inflow, count, pairs) for mass, inflow in steps]


YOUR_DEPARTMENT = Topic("Links between departments", aspect="people", distant_tie=links_from_department)

DEPARTMENTS = Signal(
    "department-links",
    YOUR_DEPARTMENT,
    prefixed("department", _MEASURES),
    lambda network, pairs: _features(departments(network), network.size, pairs),
    lambda network: has_links(network) and network.has("department"),
)
GROUPS = Signal(
    "group-links",
    SHARED_GROUPS,
    prefixed("groups", _MEASURES),
    lambda network, pairs: _features(group_circles(network), groups(network).members.size, pairs),
    lambda network: has_links(network) and network["memberships"].height > 0,
)
