"""The low-rank, walk and circle features against dense matrices."""

import numpy as np
import pytest
from networks import day, everybody, network_of, only, tables_of

from whomto.engine.features import circles, flows, latent
from whomto.engine.graph.links import decay, followees, groups
from whomto.engine.graph.network import Network
from whomto.engine.graph.org import profile
from whomto.engine.kernels.arrays import Pairs
from whomto.engine.ranking.model import pair_features


@pytest.fixture
def network(tables, monkeypatch):
    monkeypatch.setattr(Network, "candidates_per_person", 100_000)  # So that no walk is cut short.
    return network_of(only(tables, "people", "follows", "memberships"))


def matrices(network, signal):
    """Each feature of the signal, for all pairs, by name."""
    people = everybody(network)
    features = pair_features(network, [signal], Pairs(np.repeat(people, len(people)), np.tile(people, len(people))))
    return dict(zip(signal.features, features.reshape(-1, len(people), len(people)), strict=True))


def links_by_age(network, weight):
    out, matrix = followees(network), np.zeros((network.size, network.size))
    matrix[out.rows(), out.indices] = weight(out.values[:, 0])
    return matrix


def shares(matrix):
    return matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1e-30)


def test_walks_are_powers_of_the_transition_matrix(network):
    sent = links_by_age(network, lambda age: np.sqrt(decay(age, 0.08) + 1e-3))
    step, found = shares(sent + sent.T), matrices(network, flows.ENCOUNTERS)
    for name, steps in (("three_steps", 2), ("five_steps", 4)):
        before_last = np.linalg.matrix_power(step, steps)
        np.testing.assert_allclose(found[name], before_last @ shares(sent), atol=1e-6)
        np.testing.assert_allclose(found[f"{name}_back"], before_last @ step.T, atol=1e-6)


def test_a_huge_network_has_the_same_three_steps_and_no_five(network, monkeypatch):
    both, near = matrices(network, flows.ENCOUNTERS), matrices(network, flows.NEAR_ENCOUNTERS)
    for name in ("three_steps", "three_steps_back"):
        np.testing.assert_array_equal(near[name], both[name])
    assert flows.ENCOUNTERS.has_data(network) and not flows.NEAR_ENCOUNTERS.has_data(network)
    monkeypatch.setattr(flows, "_MOST_FOR_FIVE_STEPS", network.size - 1)
    assert flows.NEAR_ENCOUNTERS.has_data(network) and not flows.ENCOUNTERS.has_data(network)


def test_the_fact_walk_takes_four_steps_through_shared_facts(monkeypatch):
    facts = [
        (p, "education", school)
        for p, school in zip("abbcd", ["Udine", "Udine", "Turin", "Turin", "Leeds"], strict=True)
    ]
    network = network_of(tables_of(attendees=[{"id": p, "consent": True} for p in "abcd"], facts=facts))
    found = matrices(network, flows.FACTS)
    np.testing.assert_allclose(found["fact_walk"][0], [3 / 8, 1 / 2, 1 / 8, 0], atol=1e-6)
    np.testing.assert_allclose(found["shared_facts"][0, 1:], [2**-0.5, 0, 0], atol=1e-6)


@pytest.mark.parametrize("kind", ["department", "groups"])
def test_circles_count_links_from_and_into_ones_departments_and_groups(network, kind):
    department, of_person = profile(network).department, groups(network).of_person
    if kind == "department":
        member, found = department[:, None] == np.arange(department.max() + 1), matrices(network, circles.DEPARTMENTS)
    else:
        member, found = of_person.to_scipy(network["groups"].height).toarray(), matrices(network, circles.GROUPS)
    links = links_by_age(network, lambda age: decay(age, 0.15) + 0.05)
    from_circle, part = member.T @ links, member / (member.sum(axis=0) + 1)
    expected = {
        "links_to_them": member @ (from_circle / (from_circle.sum(axis=1, keepdims=True) + 1)),
        "linked_by_you": links / (links.sum(axis=1, keepdims=True) + 0.5) @ member @ part.T,
        "shared": member @ part.T,
    }
    for name, values in expected.items():
        np.testing.assert_allclose(found[f"{kind}_{name}"], values, atol=1e-5)


def test_the_low_rank_fit_is_that_of_an_exact_svd():
    rng = np.random.default_rng(0)
    links = {(a, b) for a in range(80) for b in range(a % 4, 80, 4) if a != b and rng.random() < 0.6}
    network = network_of(tables_of(follows=[(f"p{a:02}", f"p{b:02}", day(a + b)) for a, b in sorted(links)]))
    matrix = links_by_age(network, lambda age: 0.7 + 0.3 * decay(age, 0.2))
    matrix += 0.3 * matrix.T
    little = 0.1 * matrix.sum() / 80
    matrix *= np.outer((matrix.sum(axis=1) + little) ** -0.3, (matrix.sum(axis=0) + little) ** -0.4)
    left, strengths, right = np.linalg.svd(matrix)
    users, found = left[:, :4] * strengths[:4], matrices(network, latent.LATENT)
    np.testing.assert_allclose(found["long_term_fit"], np.maximum(users @ right[:4], 0), atol=1e-3)
    users /= np.linalg.norm(users, axis=1, keepdims=True)
    np.testing.assert_allclose(found["long_term_likeness"], users @ users.T, atol=1e-2)
