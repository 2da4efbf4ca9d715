"""The cheap first ranker: a mixture of two-step walks, each from a person through something to people.

Only the heaviest edges of each step are kept, so a hub or a huge group costs no more than a small one.
That limits who is a candidate, and never the value of a feature.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from whomto.engine.features import contacts, flows, jobs
from whomto.engine.graph.links import Sets, authorships, decay, followees, groups, ties
from whomto.engine.graph.network import Network, view
from whomto.engine.graph.org import org, profile
from whomto.engine.kernels.arrays import Array, Csr, Pairs
from whomto.engine.kernels.sparse import arrivals, heaviest, spread, start_at
from whomto.engine.text.answers import has_answers, has_text
from whomto.engine.text.complements import complements
from whomto.engine.text.subjects import nearest_by_subject
from whomto.threads import in_parallel

_HALF_LIFE = 0.12

Steps = tuple[Csr, Csr]


class Generators(NamedTuple):
    """Row `generator * people + person` of `first` leads to rows of `second`, which lead to people."""

    first: Csr
    second: Csr


@view
def popularity(network: Network) -> Array:
    """How likely each person is to gain a link from just anybody."""
    out = followees(network)
    weight = decay(out.values[:, 0], _HALF_LIFE / 3)
    gained = np.bincount(out.indices, weight, network.size) + 0.2 * out.sums(weight)
    return (network.eligible * (gained + 0.1 * gained.mean() + 1e-6)).astype(np.float32)


def _recent(age: Array) -> Array:
    return decay(age, _HALF_LIFE) + np.float32(0.02)


def _followers(network: Network) -> Steps:
    graph, out_age, in_age, _, _ = ties(network)
    unanswered = graph.weighted(_recent(in_age)).where(np.isinf(out_age))
    return start_at(np.arange(network.size, dtype=np.int32)), unanswered


def _followees_followees(network: Network) -> Steps:
    out = followees(network)
    out = out.weighted(_recent(out.values[:, 0]))
    return out, out


def _common_ties(network: Network) -> Steps:
    graph, out_age, in_age, _, _ = ties(network)
    graph = graph.weighted(_recent(np.minimum(out_age, in_age)))
    return graph, graph


def _common_contacts(network: Network) -> Steps:
    volume = contacts.volumes(network)
    volume = volume.weighted(np.sqrt(volume.values[:, contacts.LATELY]))
    return volume, volume


def _three_steps(network: Network) -> Steps:
    """Through the contacts of one's contacts. Those whom they lead to are seldom obvious."""
    outflow = flows.encounter_flow(network).outflow
    most = network.candidates_per_person
    near = heaviest(outflow, most // 4)
    blocks = np.array_split(np.arange(network.size), network.size // 2048 + 1)

    def two_steps(block: Array) -> Csr:
        return heaviest(spread(near.take(block), near, network.size), most // 2, in_order=False)

    return Csr.stacked(list(in_parallel(two_steps, blocks))), outflow


def _through(network: Network, sets: Sets) -> Steps:
    """Small sets count for more, and within a set those with popularity do."""
    of_person, members = sets
    rarity = 1 / np.sqrt(members.degrees()[of_person.indices])
    return of_person.weighted(rarity), members.weighted(np.sqrt(popularity(network)[members.indices]))


def _sharing(network: Network, *keys: Array) -> Steps:
    """Through the sets that these arrays put each person in; -1 is none."""
    key = np.stack(keys, axis=1)
    person = np.nonzero(key >= 0)[0]
    return _through(network, Sets.of(person, key[key >= 0], network.size, key.max() + 1))


def _line(network: Network, levels: int) -> Steps:
    """Through the parts of the org chart that reach this many levels down from a manager."""
    manager, _, reports = org(network)
    heads = [np.where(reports > 0, np.arange(network.size), -1), manager]
    heads += [np.where(manager >= 0, manager[manager], -1)] * (levels - 1)
    return _sharing(network, *heads)


def _facts(network: Network) -> Steps:
    person, node = network.columns("facts", "person", "node")
    named = np.unique(node[node < network.size])  # Somebody's advisor belongs with their students.
    person, node = np.concatenate((person, named)), np.concatenate((node, named))
    return _through(network, Sets.of(person, node, network.size, node.max(initial=-1) + 1))


def _by_subject(network: Network) -> Steps:
    near = nearest_by_subject(network) if has_text(network) else Csr.of([], [], network.size, [], [])
    return start_at(np.arange(network.size, dtype=np.int32)), near.weighted(1 / (near.values[:, 1] + 10))


def _complements(network: Network) -> Steps:
    is_known = not network.present and has_answers(network)
    found = complements(network).strength if is_known else Csr.of([], [], network.size)
    return start_at(np.arange(network.size, dtype=np.int32)), found


def _anybody(network: Network) -> Steps:
    first, second = _sharing(network, np.zeros(network.size, np.int32))
    return first, second.weighted(popularity(network)[second.indices])


_STEPS: dict[str, Callable[[Network], Steps]] = {
    "followers": _followers,
    "followees": _followees_followees,
    "ties": _common_ties,
    "groups": lambda network: _through(network, groups(network)),
    "popular": _anybody,
    "team": lambda network: _line(network, 1),
    "division": lambda network: _line(network, 2),
    "department": lambda network: _sharing(network, profile(network).department),
    "title": lambda network: _through(network, jobs.title_words(network)),
    "contacts": _common_contacts,
    "three-steps": _three_steps,
    "papers": lambda network: _through(network, authorships(network)),
    "facts": _facts,
    "subjects": _by_subject,
    "complements": _complements,
}
GENERATORS = tuple(_STEPS)
NETWORK_GENERATORS, CHART_GENERATORS = GENERATORS[:5], GENERATORS[5:9]


@view
def generators(network: Network) -> Generators:
    most = network.candidates_per_person

    def capped(steps: Callable[[Network], Steps]) -> Steps:
        first, second = steps(network)
        second = second.where(network.eligible[second.indices])
        first, second = heaviest(first, most // 2, in_order=False), heaviest(second, most, in_order=False)
        return first.normalised(), second.normalised()

    firsts, seconds = zip(*in_parallel(capped, _STEPS.values()), strict=True)
    offsets = np.cumsum([0, *(second.size for second in seconds)], dtype=np.int32)
    first, second = in_parallel(Csr.stacked, (firsts, seconds))
    for generator, (start, end) in enumerate(pairwise(first.indptr[:: network.size])):
        first.indices[start:end] += offsets[generator]
    return Generators(first, second)


def _first_steps(network: Network, weights: Array, people: Array) -> Csr:
    used = np.flatnonzero(weights)
    first = generators(network).first.take((people[:, None] + network.size * used).ravel())
    first.values[:, 0] *= np.repeat(np.tile(weights[used], len(people)), first.degrees())
    return first._replace(indptr=first.indptr[:: len(used)].copy())


def candidate_scores(network: Network, weights: Array, people: Array) -> Csr:
    """For each person, the chance that the mixture leads to each other person."""
    return spread(_first_steps(network, weights, people), generators(network).second, network.size)


def even_weights(names: Sequence[str]) -> Array:
    return (np.isin(GENERATORS, names) / max(len(names), 1)).astype(np.float32)


def fit_generator_weights(network: Network, names: Sequence[str], links: Pairs) -> Array:
    """The mixture under which these later links are most likely, by expectation maximisation.

    A tenth of the weight stays evenly spread, for the people who have only a generator that few others need.
    """
    people = links.people()
    itself = start_at(np.arange(network.size, dtype=np.int32))
    even = even_weights(names)
    chances = np.zeros((len(GENERATORS), links.size))
    for generator in np.flatnonzero(even):
        scores = candidate_scores(network, even_weights([GENERATORS[generator]]), people)
        chances[generator] = arrivals(scores, itself, network.size, links)
    weights = even.astype(np.float64)
    for _ in range(20):
        explained = weights[:, None] * chances
        weights = (explained / (explained.sum(axis=0) + 1e-30)).sum(axis=1) + even
        weights /= weights.sum()
    return (0.9 * weights + 0.1 * even).astype(np.float32)
