"""A weighted sum of features, each first squashed so that counts and probabilities are alike in scale."""

from typing import NamedTuple

import numpy as np

from whomto.engine.kernels.arrays import Array
from whomto.engine.kernels.compiling import kernel

_ONE = 0x3F800000  # The bits of 1.0 as a float32.


class Linear(NamedTuple):
    """Feature f adds `weight[f] * (squash(x * gain[f]) - centre[f])`, and nothing where it is missing.

    `squash(x)` is about `log2(1 + x)`, and odd. A feature with a gain of 0 is taken as it is.
    """

    weight: Array
    gain: Array
    centre: Array

    @classmethod
    def plain(cls, weights: Array | list[float]) -> "Linear":
        weight = np.array(weights, np.float32)
        return cls(weight, np.zeros_like(weight), np.zeros_like(weight))

    @classmethod
    def squashing(cls, features: Array) -> "Linear":
        """One with weights of 1, whose terms have a mean of 0 on these features, of shape (features, rows).

        A term is about linear up to the feature's usual size, and logarithmic beyond it.
        """
        sample = _sample(features)
        size = np.fmax(np.abs(sample), 0)
        gain = np.maximum(np.count_nonzero(size, axis=1), 1e-6) / (size.sum(axis=1, dtype=np.float64) + 1e-6)
        raw = cls.plain(np.ones(len(sample)))._replace(gain=gain.astype(np.float32))
        known = np.maximum(np.count_nonzero(~np.isnan(sample), axis=1), 1)
        return raw._replace(centre=(raw.terms(sample).sum(axis=1) / known).astype(np.float32))

    @classmethod
    def standardising(cls, features: Array) -> "Linear":
        """The same, with weights that give each term a spread of 1."""
        centred = cls.squashing(sample := _sample(features))
        spread = centred.terms(sample).std(axis=1) if features.size else centred.centre
        return centred.times(np.where(spread > 1e-3, 1 / np.maximum(spread, 1e-3), 0))

    def weighing(self, weights: Array) -> "Linear":
        return self._replace(weight=weights.astype(np.float32))

    def plus(self, weights: Array) -> "Linear":
        return self.weighing(self.weight + weights)

    def times(self, factors: Array | float) -> "Linear":
        return self.weighing(self.weight * factors)

    def terms(self, features: Array) -> Array:
        """What each feature adds, with the shape of `features`."""
        return self.shares(features, np.arange(len(features)))

    def scores(self, features: Array) -> Array:
        return self.shares(features, np.zeros(len(features), np.int64), 1)[0]

    def shares(self, features: Array, topic_of_feature: Array, topics: int | None = None) -> Array:
        """The terms summed by topic, with shape (topics, rows)."""
        shares = np.zeros((topics or len(features), features.shape[1]), np.float32)
        _add_terms(self, np.ascontiguousarray(features), topic_of_feature, shares)
        return shares


def _sample(features: Array) -> Array:
    return np.ascontiguousarray(features[:, :: max(features.shape[1] // 20_000, 1)])


@kernel
def _add_terms(linear: Linear, features: Array, topic_of_feature: Array, shares: Array) -> None:
    for feature in range(len(features)):
        weight, gain, centre = linear.weight[feature], linear.gain[feature], linear.centre[feature]
        values, totals = features[feature], shares[topic_of_feature[feature]]
        for row in range(len(values) if weight else 0):
            value = values[row]
            # A float's bits are its logarithm, with straight lines between the powers of two.
            bits = np.float32(np.float32(1) + abs(value) * gain).view(np.int32)
            squashed = np.float32(np.int32(bits - _ONE)) * np.float32(2.0**-23)
            term = (np.copysign(squashed, value) if gain else value) - centre
            totals[row] += weight * term if value == value else np.float32(0)
