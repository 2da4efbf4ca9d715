"""Accuracy floors on made-up networks, each of which needs one part of the ranker.

Each test also switches its part off, and checks that the result then falls below the floor.
"""

import numpy as np
import pytest
from networks import day, everybody, network_of, tables_of

from whomto.engine.features import latent
from whomto.engine.graph.network import Network
from whomto.engine.kernels.arrays import Pairs
from whomto.engine.ranking import boosting, training
from whomto.engine.ranking.methods import METHODS
from whomto.engine.ranking.ranker import Ranker
from whomto.engine.ranking.time_split import split_at, split_times
from whomto.evaluate import lists
from whomto.evaluate.backtest import Scored


@pytest.fixture(autouse=True)
def fewer_splits(monkeypatch):
    monkeypatch.setattr(training, "_SPLIT_SHARES", (0.85, 0.7, 0.55))


def network_with(rng, links, **tables):
    """The links get random dates."""
    follows = [(f"p{a:04}", f"p{b:04}", day(rng.uniform(0, 100))) for a, b in links if a != b]
    return network_of(tables_of(follows=follows, **tables))


def ndcg(network):
    """NDCG@10 of `auto` on the last fifth of the links."""
    split = split_at(network, split_times(network, [0.8])[0])
    people, ranker = np.sort(split.people()), Ranker(split.past, training.fit(split.past, METHODS["auto"]))
    return Scored.of(split.later, people, lists.ranked(ranker, people)).ndcg().mean()


def needs_the_part(score, floor, switch_off):
    with_it = score()
    switch_off()
    assert with_it > floor > score()


def test_trees_learn_what_no_weighted_sum_can(monkeypatch):
    """People link where exactly one of two features holds."""
    rng = np.random.default_rng(0)
    first, second = rng.integers(2, size=(2, 100, 100))
    network = network_with(rng, [(a, b) for a, b in rng.integers(100, size=(1500, 2)) if first[a, b] != second[a, b]])
    network.custom_features = {"first": lambda pairs: first[pairs], "second": lambda pairs: second[pairs]}

    def share_that_fit():
        pairs = Ranker(network, training.fit(network, METHODS["auto"])).rank(everybody(network)).pairs
        return np.mean(first[pairs] != second[pairs])

    needs_the_part(share_that_fit, 0.58, lambda: monkeypatch.setattr(boosting, "corrections", lambda *_: []))


def test_the_fitted_mixture_finds_candidates_by_what_matters_here(monkeypatch):
    """People link within a large group. Their teams, departments and titles are small, and mean nothing."""
    rng, size = np.random.default_rng(0), 600
    monkeypatch.setattr(Network, "candidates_per_person", 20)
    people = [
        {
            "id": f"p{i:04}",
            "manager_id": f"p{i // 8:04}" if i > 7 else None,
            "title": f"T{title}",
            "department": f"D{unit}",
        }
        for i, (title, unit) in enumerate(rng.integers(70, size=(size, 2)))
    ]
    links = [(a, a % 30 + 30 * rng.integers(20)) for a in rng.integers(size, size=900)]
    network = network_with(rng, links, people=people, memberships=[(f"p{i:04}", f"G{i % 30}") for i in range(size)])

    def even(_, names, __):
        return training.even_weights(names)

    needs_the_part(lambda: ndcg(network), 0.235, lambda: monkeypatch.setattr(training, "fit_generator_weights", even))


def test_prior_weights_rank_where_there_is_too_little_to_learn_from(monkeypatch):
    """Ten people have made links, all within their department."""
    rng = np.random.default_rng(0)
    people = [{"id": f"p{i:04}", "department": f"D{i % 10}"} for i in range(100)]
    network = network_with(rng, [(a, a + 10 * b) for a in range(10) for b in rng.choice(10, 7)], people=people)
    needs_the_part(lambda: ndcg(network), 0.2, lambda: monkeypatch.setattr(training, "PRIOR_WEIGHTS", {}))


def test_low_rank_features_find_communities_too_large_for_short_paths(monkeypatch):
    """Three communities link only among themselves, and so sparsely that few of their pairs have a short path."""
    rng, size = np.random.default_rng(0), 1500
    monkeypatch.setattr(Network, "candidates_per_person", 50)  # As in the largest networks.
    network = network_with(rng, [(a, a % 3 + 3 * rng.integers(size // 3)) for a in range(size) for _ in range(5)])

    def share_in_order():
        ranker, people = Ranker(network, training.fit(network, METHODS["auto"])), everybody(network)
        inside, outside = (ranker.score(Pairs.of(people, (people + step) % size)).scores for step in (3, 1))
        return np.mean(inside > outside)

    needs_the_part(share_in_order, 0.75, lambda: monkeypatch.setattr(latent, "_MOST_PEOPLE", 0))
