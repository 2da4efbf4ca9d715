"""How active and how sought after each person has been lately. Those who have gone quiet sink."""

import numpy as np

from whomto.engine.features.signal import (
    OWN_HABITS,
    Signal,
    Topic,
    has_links,
    of_candidate,
    of_person,
    person_table,
    prefixed,
)
from whomto.engine.graph.links import contacts, decay, followees, has_contacts, ties
from whomto.engine.graph.network import Network, view
from whomto.engine.kernels.arrays import Array

_HALF_LIVES = {"now": 0.004, "lately": 0.02, "recently": 0.08, "overall": 0.3}

_MEASURES = (
    *prefixed("in", _HALF_LIVES),
    *prefixed("out", _HALF_LIVES),
    *("last_in", "last_out", "first"),
)
_NEW = 0.15  # A share of all links.
_OWN_MEASURES = ("in_recently", "out_recently", "last_out", "first")


def _measures(network: Network, source: Array, target: Array, age: Array, weight: Array | float) -> Array:
    """A row of `_MEASURES` for each person. Amounts are multiples of the average person's."""

    def relative(people: Array, amounts: Array) -> Array:
        totals = np.bincount(people, amounts, network.size)
        return totals * (network.population / max(totals.sum(), 1e-30))

    def extreme(pick: np.ufunc, start: float, *ends: Array) -> Array:
        found = np.full(network.size, start, np.float32)
        for people in ends:
            pick.at(found, people, age)
        return np.where(np.isinf(found), np.nan, found)

    amounts = [weight * decay(age, half_life) for half_life in _HALF_LIVES.values()]
    return person_table(
        *(relative(people, amount) for people in (target, source) for amount in amounts),
        extreme(np.minimum, np.inf, target),
        extreme(np.minimum, np.inf, source),
        extreme(np.maximum, -np.inf, source, target),
    )


@view
def linking(network: Network) -> Array:
    out = followees(network)
    return _measures(network, out.rows(), out.indices, np.ascontiguousarray(out.values[:, 0]), 1.0)


@view
def own_linking(network: Network) -> Array:
    return linking(network).take([_MEASURES.index(name) for name in _OWN_MEASURES], axis=1)


def recent_links(network: Network) -> Array:
    """Return how many links each person has made recently, as a multiple of the average."""
    return linking(network)[:, _MEASURES.index("out_recently")]


def are_new(network: Network, people: Array) -> Array:
    """Return whose first follow, given or received, is among the latest. Without dates, nobody's is."""
    if network.link_kind != "follows":
        return np.zeros(len(people), bool)
    age = linking(network)[people, _MEASURES.index("first")]
    return (age > 0) & (age <= _NEW)


@view
def contacting(network: Network) -> Array:
    return _measures(network, *contacts(network))


@view
def follow_back(network: Network) -> Array:
    """Of those who linked to each person first, the share that the person then linked to, smoothed."""
    graph, out_age, in_age, _, _ = ties(network)
    approached = np.isfinite(in_age) & ((out_age <= in_age) | np.isinf(out_age))
    return person_table((graph.sums(approached & (out_age < in_age)) + 0.3) / (graph.sums(approached) + 1))


MOMENTUM = Topic("Their recent activity")

THEIR_LINKING = Signal("their-linking", MOMENTUM, prefixed("their_links", _MEASURES), of_candidate(linking), has_links)
THEIR_CONTACTS = Signal(
    "their-contacts", MOMENTUM, prefixed("their_contacts", _MEASURES), of_candidate(contacting), has_contacts
)
YOUR_LINKING = Signal(
    "your-linking", OWN_HABITS, prefixed("your_links", _OWN_MEASURES), of_person(own_linking), has_links
)
YOUR_FOLLOW_BACK = Signal("your-follow-back", OWN_HABITS, ("your_follow_back",), of_person(follow_back), has_links)
