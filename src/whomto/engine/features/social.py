"""SENSOR's social affinity (section 3.1.1): the reciprocal link and the four weighted meta paths."""

import numpy as np

from whomto.engine.features import contacts
from whomto.engine.features.coauthors import coauthor_details, coauthor_tie
from whomto.engine.features.distant import three_steps
from whomto.engine.features.signal import Signal, Topic, has_links, in_words
from whomto.engine.features.wording import Wording, named
from whomto.engine.graph.commonplace import through_people
from whomto.engine.graph.links import IN, OUT, are_mutual, ties
from whomto.engine.graph.network import Network, view
from whomto.engine.kernels.arrays import Array, Pairs, ratio
from whomto.engine.kernels.sparse import TwoHops, lookup

META_PATHS = ((OUT, OUT), (IN, IN), (IN, OUT), (OUT, IN))
"""MP1 to MP4, as the direction of the person's tie to the via, and of the via's tie to the candidate."""

_FOLLOW_WORDING = (
    ("you follow {}, who follows them", "{1:,} people you follow, including {0}, follow them"),
    ("they follow {}, who follows you", "they follow {1:,} of your followers, including {0}"),
    ("you are both followed by {}", "{1:,} people, including {0}, follow you both"),
    ("you both follow {}", "you both follow {1:,} people, including {0}"),
)


@view
def meta_paths(network: Network) -> TwoHops:
    """The number of instances of each meta path, and then the sums in formulas 1 to 4."""
    graph, _, _, out_degree, in_degree = ties(network)
    share = 1 / np.maximum(out_degree, 1)
    idf_out, idf_in = (np.log(max(network.population, 1) / np.maximum(d, 1)) for d in (out_degree, in_degree))
    weights: list[Array | float] = [1.0, 1.0, 1.0, 1.0, share, share, idf_out, idf_in]
    return TwoHops.of(graph, graph, [(a, w, b) for (a, b), w in zip(META_PATHS * 2, weights, strict=True)])


def _path_features(network: Network, pairs: Pairs) -> list[Array]:
    _, _, _, out_degree, in_degree = ties(network)
    *counts, walk_there, walk_back, idf_3, idf_4 = meta_paths(network).sums(pairs)
    person, candidate = pairs

    def mutual_information(common: Array, degree: Array) -> Array:
        expected = np.maximum(degree[person] * degree[candidate], 1) / network.population
        return common / network.population * np.log(np.maximum(common, 1) / expected)

    return [
        *counts,
        walk_there / np.maximum(out_degree[person], 1),
        walk_back / np.maximum(out_degree[candidate], 1),
        idf_3,
        idf_4,
        mutual_information(counts[2], in_degree),
        mutual_information(counts[3], out_degree),
    ]


@view
def shown_paths(network: Network) -> TwoHops:
    """For each meta path, the number of vias who may be named, and then the same weighted by rarity."""
    graph = ties(network).graph
    rarity = ratio(network.active, np.log(graph.degrees() + 2))
    return TwoHops.of(graph, graph, [(a, w, b) for w in (network.active, rarity) for a, b in META_PATHS])


def _common_tie(network: Network, pairs: Pairs) -> Wording:
    if network.link_kind == "messages":
        return contacts.common_contacts_tie(network, pairs)
    if network.link_kind == "papers":
        return coauthor_tie(network, pairs)
    hops = shown_paths(network)
    sums, vias = hops.sums_and_vias(pairs)
    # Whom one chose to follow says more than who follows one.
    best = np.argmax(sums[4:] * np.array([[1.5], [0.7], [0.8], [1.0]]), axis=0)
    count, via = sums[best, np.arange(pairs.size)], vias[4 + best, np.arange(pairs.size)]
    among, who, wording = through_people(network, hops.right, via, count), named(network, via), Wording(pairs)
    if are_mutual(network):
        return wording.listing(count * np.isfinite(among), "you both know {0}", who, among=among)
    for path, (one, many) in enumerate(_FOLLOW_WORDING):
        holds = (best == path) & np.isfinite(among)
        wording.when(holds & (count == 1), one, who, among=among).when(holds, many, who, count, among=among)
    return wording


def people_in_common(network: Network, person: int, candidate: int) -> Array:
    """Those whom `person` may be told of, the least connected first."""
    own = graph = ties(network).graph
    if network.link_kind == "messages":
        own, graph = contacts.shown_messages(network)[:2]
    vias = np.intersect1d(own.row(person), graph.row(candidate), assume_unique=True)
    vias = vias[network.active[vias]]
    return vias[np.argsort(graph.indptr[vias + 1] - graph.indptr[vias], kind="stable")]


def _common_details(network: Network, person: int, candidate: int) -> list[str]:
    if network.link_kind == "messages":
        return list(filter(None, contacts.common_contacts_tie(network, Pairs.of(person, candidate)).clauses))
    if network.link_kind == "papers":
        return coauthor_details(network, person, candidate)
    graph, vias = ties(network).graph, people_in_common(network, person, candidate)
    if are_mutual(network):
        return [f"you both know {in_words(network.names(vias))}"] if vias.size else []
    first, second = lookup(graph, np.full_like(vias, person), vias), lookup(graph, vias, np.full_like(vias, candidate))
    found = [vias[first[a] * second[b] > 0] for a, b in META_PATHS]
    templates = (
        "they are followed by {}, whom you follow",
        "they follow {}, who follow(s) you",
        "you are both followed by {}",
        "you both follow {}",
    )
    return [
        template.replace("(s)", "s" * (people.size == 1)).format(in_words(network.names(people)))
        for template, people in zip(templates, found, strict=True)
        if people.size
    ]


def _links_to_you(network: Network, pairs: Pairs) -> list[Array]:
    return [lookup(ties(network).graph, *pairs)[IN]]


def _reciprocal_tie(network: Network, pairs: Pairs) -> Wording:
    if network.link_kind == "messages":
        return contacts.direct_tie(network, pairs)
    template = "they follow you" if network.link_kind == "follows" else "they wrote with you"
    template = "you know each other" if are_mutual(network) else template
    return Wording(pairs).when(_links_to_you(network, pairs)[0] > 0, template, among=1)


LINKS_TO_YOU = Topic("Their link to you", _reciprocal_tie, "link")
PEOPLE_IN_COMMON = Topic("People in common", _common_tie, "people", _common_details, three_steps)

RECIPROCAL = Signal("reciprocal", LINKS_TO_YOU, ("reciprocal",), _links_to_you, has_links)
PATHS = Signal(
    "meta-paths",
    PEOPLE_IN_COMMON,
    ("mp1", "mp2", "mp3", "mp4", "walk_mp1", "walk_mp2", "idf_mp3", "idf_mp4", "mi_mp3", "mi_mp4"),
    _path_features,
    has_links,
)
