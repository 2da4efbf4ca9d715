"""The filters that a member can narrow their list by."""

from dataclasses import dataclass

import numpy as np

from whomto.engine.candidates.query import ATTRIBUTES
from whomto.engine.graph.links import all_groups
from whomto.engine.graph.network import Network, texts_at, view
from whomto.engine.kernels.arrays import Array


@dataclass(frozen=True)
class Filters:
    """The filters that somebody who takes part fits."""

    attributes: list[str]
    """Those that are in `same`, in `other` or in both."""
    groups: list[str]
    same: list[str]
    other: list[str]


@view
def group_sizes(network: Network) -> Array:
    """How many of each group's members take part."""
    members = all_groups(network).members
    return members.sums(network.eligible[members.indices])


def filters_of(network: Network, readers: Array) -> list[Filters]:
    """Return the filters of each of these people, who all take part."""
    from whomto.engine.graph.org import profile, sharing

    has_same, has_other = {}, {}
    for name in ATTRIBUTES:
        is_known, alike = getattr(profile(network), name) >= 0, getattr(sharing(network), name)[readers]
        has_same[name] = (is_known[readers] & (alike > 1)).tolist()
        has_other[name] = (is_known[readers] & (alike < np.count_nonzero(is_known & network.eligible))).tolist()
    groups = all_groups(network).of_person.take(readers)
    groups = groups.where(group_sizes(network)[groups.indices] > 1)
    names, bounds = texts_at(network["groups"]["name"], groups.indices), groups.indptr.tolist()

    def filters(at: int) -> Filters:
        same, other = ([name for name in ATTRIBUTES if has[name][at]] for has in (has_same, has_other))
        return Filters(
            [name for name in ATTRIBUTES if name in same + other], names[bounds[at] : bounds[at + 1]], same, other
        )

    return list(map(filters, range(len(readers))))
