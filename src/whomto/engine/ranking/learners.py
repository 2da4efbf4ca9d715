"""Fit a linear ranker to examples.

Every fit runs on one thread, so its sums come in one order; the row budgets keep that to seconds.
"""

import numpy as np

from whomto.engine.kernels.arrays import Array
from whomto.engine.ranking.examples import Examples
from whomto.engine.ranking.linear import Linear
from whomto.engine.ranking.minimising import minimise
from whomto.libraries import library

_RIDGE = 0.15
_ADAPTING_RIDGE, _ADAPTING_QUERIES = 3.0, 50
_STRENGTHS = (0, 0.25, 0.5, 1, 1.5)  # Each over the spread of the learned scores.
_LEAST_SPREAD = 0.4
_ABOUT_AS_WELL = 0.98
_PRIOR_QUERIES = 5  # The prior weights count as much as this many queries.


class Softmax:
    """The likelihood of each query's positives under a softmax over all its candidates, thinned ones too."""

    def __init__(self, examples: Examples) -> None:
        self.sizes = examples.query_sizes
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.offset = np.log(examples.sample_weight)
        self.wanted = self._shares(examples.positive.astype(np.float32))
        self._positives = np.flatnonzero(examples.positive)

    def _shares(self, amounts: Array) -> Array:
        return amounts / np.repeat(np.add.reduceat(amounts, self.starts), self.sizes)

    def chances(self, scores: Array) -> Array:
        scores = (scores + self.offset).astype(np.float32)
        return self._shares(np.exp(scores - np.repeat(np.maximum.reduceat(scores, self.starts), self.sizes)))

    def loss(self, chances: Array) -> float:
        surprise = -self.wanted[self._positives] * np.log(chances[self._positives] + 1e-30)
        return float(surprise.sum(dtype=np.float64) / len(self.sizes))


def with_long_term(examples: Examples, linear: Linear, weights: Array) -> Linear:
    """Add the long-term `weights` at the largest strength whose NDCG on the examples is within 2% of the best."""
    scores, added = linear.scores(examples.features), linear.weighing(weights).scores(examples.features)
    strengths = np.array(_STRENGTHS) / max(np.sqrt(np.cov(scores, aweights=examples.sample_weight)), _LEAST_SPREAD)
    found = np.array([examples.ndcg(scores + np.float32(strength) * added) for strength in strengths])
    return linear.plus(strengths[found >= _ABOUT_AS_WELL * found.max()].max() * weights)


def adapt(examples: Examples, linear: Linear, scores: Array) -> Linear:
    """Return `linear` with its weights moved towards these examples, on which the whole model gave these `scores`."""
    terms = linear.weighing(np.ones(len(linear.weight))).terms(examples.features)
    spread = terms.std(axis=1)
    unit = np.where(spread > 1e-3, 1 / np.maximum(spread, 1e-3), 0)
    ridge = _ADAPTING_RIDGE + _ADAPTING_QUERIES / len(examples.query_sizes)
    terms *= unit[:, None]
    change = _fit_softmax(examples, terms, ridge, np.zeros(len(terms)), scores)
    return linear.plus(unit * change)


def svm(examples: Examples) -> Linear:
    """SCAN's pointwise classifier, with the classes balanced so that it does not answer no to everything."""
    scaled = Linear.standardising(examples.features)
    if examples.positive.all():
        return scaled.times(0)
    classifier = library("sklearn.svm").LinearSVC(C=0.1, dual=False, class_weight="balanced", tol=1e-3)
    return scaled.times(classifier.fit(scaled.terms(examples.features).T, examples.positive).coef_[0])


def linear_ranker(examples: Examples, prior: Array) -> Linear:
    """Fit a softmax over the candidates of each query, with weights that stay near the `prior` weights."""
    scaled = Linear.standardising(examples.features)
    near = np.where(scaled.weight > 0, prior / np.maximum(scaled.weight, 1e-9), 0)
    pull = _PRIOR_QUERIES / len(examples.query_sizes)
    # One penalty towards 0 and one towards the prior weights add up to one towards a point between them.
    weights = _fit_softmax(examples, scaled.terms(examples.features), _RIDGE + pull, near * pull / (_RIDGE + pull))
    # A feature that never varied in training keeps its prior weight, since it may have data by now.
    return scaled.weighing(np.where(scaled.weight > 0, scaled.weight * weights, prior))


def _fit_softmax(examples: Examples, terms: Array, ridge: float, near: Array, start: Array | float = 0) -> Array:
    """Return the weights of `terms` that, added to the scores `start`, fit best with a ridge penalty around `near`."""
    softmax, queries = Softmax(examples), len(examples.query_sizes)

    def cost(weights: Array) -> tuple[float, Array]:
        chances = softmax.chances(start + weights.astype(np.float32) @ terms)
        gradient = terms @ (chances - softmax.wanted) / queries + ridge * (weights - near)
        return softmax.loss(chances) + ridge * ((weights - near) ** 2).sum() / 2, gradient

    return minimise(cost, len(terms))
