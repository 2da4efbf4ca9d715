"""Metrics against scikit-learn and SciPy."""

import math

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score, ndcg_score, precision_score

from whomto.evaluate import metrics


@pytest.fixture(params=range(3))
def relevance(request):
    """Forty people's rankings of thirty candidates, best first; each has somebody relevant."""
    rng = np.random.default_rng(request.param)
    relevant = rng.random((40, 30)) < rng.random((40, 1)) ** 2
    relevant[np.arange(40), rng.integers(30, size=40)] = True
    return relevant


@pytest.mark.parametrize("k", [1, 2, 3, 4, 10])
def test_ndcg_counts_relevant_people_beyond_the_list(relevance, k):
    expected = [ndcg_score([row], [-np.arange(30)], k=k) for row in relevance]
    np.testing.assert_allclose(metrics.ndcg(relevance[:, :10], relevance.sum(axis=1), k), expected)


def test_average_precision(relevance):
    expected = [average_precision_score(row, -np.arange(30)) for row in relevance]
    np.testing.assert_allclose(metrics.average_precision(relevance), expected)


@pytest.mark.parametrize("k", [1, 5, 10])
def test_precision_is_over_the_whole_of_a_shorter_list(relevance, k):
    lengths = np.arange(40) % 12 + 1
    listed = np.arange(30) < lengths[:, None]
    expected = [precision_score(row, np.arange(30) < min(k, n)) for row, n in zip(relevance, lengths, strict=True)]
    np.testing.assert_allclose(metrics.precision(relevance & listed, lengths, k), expected)


def test_an_empty_list_scores_nothing():
    nothing = np.zeros((1, 10), bool)
    assert metrics.ndcg(nothing, np.array([3]), 10) == metrics.average_precision(nothing) == 0
    assert metrics.precision(nothing, np.array([0]), 5) == 0


def test_gini_is_half_the_relative_mean_difference(relevance):
    counts = relevance.sum(axis=1)
    assert metrics.gini(counts) == pytest.approx(np.abs(counts[:, None] - counts).mean() / counts.mean() / 2)
    assert math.isnan(metrics.gini(np.zeros(3)))


def test_the_interval_is_students(relevance):
    values = relevance.mean(axis=1)
    value, margin = metrics.mean(values)
    assert (value - margin, value + margin) == pytest.approx(tuple(stats.ttest_1samp(values, 0).confidence_interval()))
    assert math.isnan(metrics.mean(values[: metrics.FEWEST_PEOPLE - 1]).value)


def test_wilcoxon_is_paired_and_two_sided():
    base = np.arange(8.0)
    better = base + np.arange(1, 9) / 100
    assert metrics.wilcoxon(better, base) == metrics.wilcoxon(base, better) == pytest.approx(2 / 2**8)
    assert metrics.wilcoxon(base, base) == 1


def test_equal_values_claim_no_certainty():
    value, margin = metrics.mean(np.ones(6))
    assert value == 1 and np.isnan(margin)
