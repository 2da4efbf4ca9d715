"""Walks of three to five steps along recent edges, kept to a bounded amount of work.

Mass is pushed out from the person while it is worth moving, and the last step is pulled in from each
candidate. `walks` has RSR's exact walk, whose cost grows with the whole graph.
"""

from typing import NamedTuple

import numpy as np

from whomto.engine.features.signal import Signal, has_links
from whomto.engine.features.social import PEOPLE_IN_COMMON
from whomto.engine.features.walks import CONNECTIONS
from whomto.engine.graph.factgraph import fact_graph, has_fact_graph, node_count, node_kinds, statements
from whomto.engine.graph.kinds import EntityKind
from whomto.engine.graph.links import ages, decay, encounters
from whomto.engine.graph.network import Network, view
from whomto.engine.kernels.arrays import Array, Csr, Pairs
from whomto.engine.kernels.sparse import TwoHops, arrivals, heaviest, spread, start_at

_HALF_LIFE = 0.08
_FACT_HALF_LIFE = 0.25
_MOST_FOR_FIVE_STEPS = 75_000
"""With more people, walks are cut so short that next to no mass is left after four steps."""


class Flow(NamedTuple):
    """Transition chances: out of each node, heaviest first, and for the last step into each person."""

    outflow: Csr
    inflow: Csr


def _flow(network: Network, graph: Csr, last_step: Csr) -> Flow:
    into_people = last_step.normalised().transposed(graph.size).take(np.arange(network.size))
    most = network.candidates_per_person
    return Flow(heaviest(graph.normalised(), most), heaviest(into_people, most // 2, in_order=False))


def _masses(network: Network, flow: Flow, people: Array, steps: int) -> list[Csr]:
    """Return where each person's walk is after 1, 2 and so on up to `steps` steps."""
    masses = [start_at(people)]
    for _ in range(steps):
        masses.append(spread(masses[-1], flow.outflow, flow.outflow.size, least=2 / network.candidates_per_person**2))
    return masses[1:]


def _arriving(flow: Flow, mass: Csr, pairs: Pairs) -> list[Array]:
    """Return the chance of arriving with one more step, and the same for a backward step, which favours no hub."""
    return [arrivals(mass, last_step, flow.outflow.size, pairs) for last_step in (flow.inflow, flow.outflow)]


def _encounter_features(network: Network, pairs: Pairs) -> list[Array]:
    flow = encounter_flow(network)
    _, two, _, four = _masses(network, flow, pairs.people(), 4)
    return [*_arriving(flow, two, pairs), *_arriving(flow, four, pairs)]


def _near_encounter_features(network: Network, pairs: Pairs) -> list[Array]:
    flow = encounter_flow(network)
    return _arriving(flow, _masses(network, flow, pairs.people(), 2)[-1], pairs)


def recent_encounters(network: Network) -> Csr:
    """How much each person has lately turned to each other one, as a square root."""
    source, target, age, weight = encounters(network)
    sent = Csr.of(source, target, network.size, weight * (decay(age, _HALF_LIFE) + 1e-3))
    return sent.weighted(np.sqrt(sent.values[:, 0]))


@view
def encounter_flow(network: Network) -> Flow:
    """Two steps in either direction, and the last in the direction of a link."""
    sent = recent_encounters(network)
    matrix = sent.to_scipy(network.size)
    return _flow(network, Csr.from_scipy(matrix + matrix.T), sent)


@view
def fact_flow(network: Network) -> Flow:
    """An edge to a venue counts for little, and a fact without a year for as much as a middling one."""
    tail, head, _, year = statements(network)
    age = np.full(len(year), _FACT_HALF_LIFE, np.float32)
    age[year > 0] = ages(year[year > 0])
    weight = decay(age, _FACT_HALF_LIFE) * np.where(tail < network.size, 1, 0.2)
    graph = Csr.of(np.append(tail, head), np.append(head, tail), node_count(network), np.tile(weight, 2))
    return _flow(network, graph, graph)


@view
def shared_facts(network: Network) -> TwoHops:
    """What two people have in common, with rare things counting most; one sum for each kind of thing."""
    graph = fact_graph(network)
    graph = graph.weighted(np.ones(len(graph.indices)))
    rarity = 1 / np.sqrt(np.maximum(graph.degrees(), 1))
    return TwoHops.of(graph, graph, [(0, rarity * (node_kinds(network) == kind), 0) for kind in EntityKind])


def _fact_features(network: Network, pairs: Pairs) -> list[Array]:
    flow, shared = fact_flow(network), shared_facts(network).sums(pairs)
    return [*_arriving(flow, _masses(network, flow, pairs.people(), 3)[-1], pairs), shared.sum(axis=0), *shared]


ENCOUNTERS = Signal(
    "three-steps",
    PEOPLE_IN_COMMON,
    ("three_steps", "three_steps_back", "five_steps", "five_steps_back"),
    _encounter_features,
    lambda network: has_links(network) and network.size <= _MOST_FOR_FIVE_STEPS,
)
NEAR_ENCOUNTERS = Signal(
    "three-steps-only",
    PEOPLE_IN_COMMON,
    ENCOUNTERS.features[:2],
    _near_encounter_features,
    lambda network: has_links(network) and network.size > _MOST_FOR_FIVE_STEPS,
)
FACTS = Signal(
    "facts",
    CONNECTIONS,
    ("fact_walk", "fact_walk_back", "shared_facts", *(f"shared_{kind.name.lower()}" for kind in EntityKind)),
    _fact_features,
    has_fact_graph,
)
