"""For somebody who has few links yet: whether a candidate is far from them.

A candidate is near who is in their part of the organisation, has a related job, or shares a contact with them.
"""

import numpy as np

from whomto.engine.features.jobs import are_related
from whomto.engine.features.org import ORG_CHART
from whomto.engine.features.signal import Signal, has_links
from whomto.engine.features.social import meta_paths
from whomto.engine.graph.links import ties
from whomto.engine.graph.network import Network
from whomto.engine.graph.org import org_steps, profile, same
from whomto.engine.kernels.arrays import Array, Pairs

_NEAR = 4  # Steps in the org chart.
_SETTLED = 4  # With each contact the feature fades, until it is 0 at this many.


def _features(network: Network, pairs: Pairs) -> list[Array]:
    indptr = ties(network).graph.indptr
    found = np.maximum(1 - (indptr[pairs.person + 1] - indptr[pairs.person]) / _SETTLED, 0)
    theirs = pairs.take(is_new := found > 0)
    is_near = (org_steps(network, theirs).sum(axis=0) <= _NEAR) | (same(profile(network).department, theirs) == 1)
    is_near |= are_related(network, theirs) | meta_paths(network).sums(theirs).any(axis=0)
    found[is_new] *= ~is_near
    return [found]


OWN_PART = Signal(
    "newcomers-part",
    ORG_CHART,
    ("far_from_newcomer",),
    _features,
    lambda network: has_links(network) and (network.has("manager") or network.has("department")),
)
