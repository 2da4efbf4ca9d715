"""RSR's high-level relational features (section 8.1), on the connecting paths that the reader may see."""

import numpy as np
import polars as pl

from whomto.network.arrays import Array, Pairs, ratio
from whomto.network.census import census
from whomto.network.factgraph import fact_graph, has_fact_graph, node_kinds
from whomto.network.kinds import Kind
from whomto.network.network import Network, view
from whomto.network.paths import heaviest_paths, walk_paths
from whomto.signals.signal import Signal
from whomto.signals.walks import CONNECTIONS, walk_scores

SHORT_NAME = 6
"""The paper's k: a name of fewer characters is short."""


@view
def node_traits(network: Network) -> Array:
    """For each node: 1, whether it is a person, an organization or a location, and whether its name is short."""
    names = pl.concat(network[table]["name"] for table in ("people", "papers", "entities"))
    kinds = (node_kinds(network) == kind for kind in (Kind.PERSON, Kind.ORGANIZATION, Kind.LOCATION))
    return np.column_stack([np.ones(len(names), bool), *kinds, (names.str.len_chars() < SHORT_NAME).to_numpy()])


def _features(network: Network, pairs: Pairs) -> list[Array]:
    by_length, (nodes, *kinds, short) = census(walk_paths(network), pairs, node_traits(network))
    paths = by_length.sum(axis=0)
    heaviest = heaviest_paths(walk_paths(network), pairs, 1).weight[:, 0]
    return [
        paths,
        ratio(heaviest, walk_scores(network, pairs) * fact_graph(network).degrees()[pairs.person]),
        ratio(paths - by_length[0], paths),
        *(count > 0 for count in kinds),
        nodes,
        ratio(short, nodes),
    ]


PATH_FEATURES = Signal(
    "rsr-paths",
    CONNECTIONS,
    (
        *("paths", "heaviest_path_share", "indirect_path_share"),
        *("via_person", "via_organization", "via_location", "path_entities", "short_name_share"),
    ),
    _features,
    has_fact_graph,
)
"""With `walks.WALK`, which is the PPR score, these are all of the section's features."""
