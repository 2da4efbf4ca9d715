"""Conference Navigator's four recommenders (RSR, section 2.4), each on a scale from 0 to 1."""

from collections.abc import Callable

import numpy as np

from whomto.engine.features import connections
from whomto.engine.features.coauthors import coauthor_tie, coauthors
from whomto.engine.features.geo import kilometres
from whomto.engine.features.signal import Signal, Topic, has_rows, has_values
from whomto.engine.features.vocabulary import shared_terms
from whomto.engine.features.wording import Wording, named
from whomto.engine.features.work import similar_papers
from whomto.engine.graph.factgraph import has_fact_graph
from whomto.engine.graph.links import are_mutual
from whomto.engine.graph.network import Network, view
from whomto.engine.kernels.arrays import Array, Csr, Pairs
from whomto.engine.kernels.sparse import TwoHops, arrivals, lookup, spread

_HALF_COUNT = 3  # So many things in common score 0.5.
_HALF_KM = 500

Score = Callable[[Network, Pairs], Array]


def _saturating(count: Array) -> Array:
    return count / (count + _HALF_COUNT)


def _reached(network: Network, hops: TwoHops, people: Array) -> Csr:
    return spread(hops.left.take(people), hops.right, network.size)


def _scored(network: Network, people: Array, reached: Csr, score: Score) -> Csr:
    reached = reached.where(network.eligible[reached.indices])
    return reached.weighted(score(network, Pairs(people[reached.rows()], reached.indices)))


def _has_texts(network: Network) -> bool:
    papers = network["papers"]
    return network["authorships"].height > 0 and any(papers[text].count() for text in ("title", "abstract"))


def _three_apart(network: Network, pairs: Pairs, passable: Array) -> Array:
    graph = coauthors(network).left
    first = graph.take(pairs.people())
    second = spread(first.where(passable[first.indices]), graph, network.size)
    return arrivals(second.where(passable[second.indices]), graph, network.size, pairs) > 0


def _social(network: Network, pairs: Pairs) -> Array:
    """The mean of one over the distance, up to three, and of the number of shared co-authors."""
    shared = coauthors(network).sums(pairs)[0]
    direct = lookup(coauthors(network).left, *pairs)[0] > 0
    further = _three_apart(network, pairs, np.ones(network.size, bool))
    return (np.select([direct, shared > 0, further], [1, 1 / 2, 1 / 3]) + _saturating(shared)) / 2


def _social_for_everybody(network: Network, people: Array) -> Csr:
    # Three steps reach everybody nearer too, if a step may also stay in place.
    reached = coauthors(network).left.take(people).to_scipy(network.size)
    for _ in range(2):
        reached = reached + reached @ coauthors(network).left.to_scipy(network.size)
    return _scored(network, people, Csr.from_scipy(reached), _social)


def _social_tie(network: Network, pairs: Pairs) -> Wording:
    wording = Wording(pairs).when(lookup(coauthors(network).left, *pairs)[0] > 0, "they wrote with you", among=1)
    wording.otherwise(coauthor_tie(network, pairs))
    further = _three_apart(network, pairs, network.active)
    return wording.when(further, "one of your co-authors wrote with one of theirs", among=network.size)


def _followed_or(network: Network, table: str) -> Csr:
    """Return whom each person follows, and after those the papers that `table` has for them."""
    follower, followee = network.columns("follows", "source", "target")
    person, paper = network.columns(table, "person", "paper")
    return Csr.of(np.append(follower, person), np.append(followee, paper + network.size), network.size)


def _interests(network: Network, theirs: str) -> TwoHops:
    may_be_named = np.append(network.active, np.zeros(network["papers"].height))
    others = _followed_or(network, theirs).transposed(len(may_be_named))
    return TwoHops.of(_followed_or(network, "bookmarks"), others, [(0, 1.0, 0), (0, may_be_named, 0)])


@view
def shared_interests(network: Network) -> TwoHops:
    """Papers that both bookmarked and people whom both follow; then only the people who may be named."""
    return _interests(network, "bookmarks")


@view
def own_interests(network: Network) -> TwoHops:
    """The same, but with the papers that one bookmarked and the other wrote."""
    return _interests(network, "authorships")


def _interest_tie(network: Network, pairs: Pairs) -> Wording:
    """The other's bookmarks are private, so a public connection stands in for them."""
    (_, count), (_, followee) = shared_interests(network).sums_and_vias(pairs)
    template = "you both know {0}" if are_mutual(network) else "you both follow {0}"
    wording = Wording(pairs).listing(count, template, named(network, followee))
    return wording.otherwise(connections.tie(network, pairs)) if has_fact_graph(network) else wording


def _nearness(network: Network, pairs: Pairs) -> Array:
    return _HALF_KM / (_HALF_KM + kilometres(network, pairs))


def _nearness_for_everybody(network: Network, people: Array) -> Csr:
    placed = np.flatnonzero(network.eligible).astype(np.int32)
    pairs = Pairs(np.repeat(people, len(placed)), np.tile(placed, len(people)))
    nearness = _nearness(network, pairs)
    return Csr(np.arange(len(people) + 1) * len(placed), pairs.candidate, nearness[:, None]).where(nearness > 0)


def _distance_tie(network: Network, pairs: Pairs) -> Wording:
    distance = kilometres(network, pairs)
    wording = Wording(pairs).when(distance < 1, "you are based in the same place", among=network.size)
    return wording.when(distance >= 1, "they are based {:,} km from you", distance, among=network.size)


def _recommender(
    name: str, topic: Topic, score: Score, has_data: Callable[[Network], bool], rows: Callable[[Network, Array], Csr]
) -> Signal:
    return Signal(name, topic, (name,), lambda network, pairs: [score(network, pairs)], has_data, rows)


def _interest(name: str, hops: Callable[[Network], TwoHops]) -> Signal:
    def for_everybody(network: Network, people: Array) -> Csr:
        shared = _reached(network, hops(network), people)
        return shared.weighted(_saturating(shared.values[:, 0]))

    return _recommender(
        name,
        Topic("Interests", _interest_tie, "people"),
        lambda network, pairs: _saturating(hops(network).sums(pairs)[0]),
        lambda network: network["bookmarks"].height + network["follows"].height > 0,
        for_everybody,
    )


SIMILAR_PAPERS = Topic("Similar papers", similar_papers)

ACADEMIC = _recommender(
    "academic",
    SIMILAR_PAPERS,
    lambda network, pairs: shared_terms(network).sums(pairs)[0],
    _has_texts,
    lambda network, people: _reached(network, shared_terms(network), people),
)
SOCIAL = _recommender(
    "social", Topic("Co-authors", _social_tie, "people"), _social, has_rows("authorships"), _social_for_everybody
)
INTEREST = _interest("interest", shared_interests)
OWN_INTEREST = _interest("own-interest", own_interests)
DISTANCE = _recommender(
    "distance", Topic("Distance", _distance_tie, "place"), _nearness, has_values("latitude"), _nearness_for_everybody
)
RECOMMENDERS = (ACADEMIC, SOCIAL, INTEREST, DISTANCE)
ADJUSTABLE = {signal.name: signal for signal in RECOMMENDERS} | {INTEREST.name: OWN_INTEREST}
"""What a request may weigh. Others' bookmarks do not count: whoever sets the weights could read them from the order."""
