"""The relation classifier: a network with one hidden layer, which gives a mention a chance for each relation.

`scripts/train_relations.py` trains it. `whomto profiles train` adds a correction, which is a weight for each feature.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from whomto.engine.kernels.arrays import Array
from whomto.errors import InputError

RELATIONS = ("education", "employment", "advisor")
SHIPPED = Path(__file__).with_name("relations.npz")

_FORMAT = 2


@dataclass(frozen=True)
class Classifier:
    features: list[str]
    """Each mention has the feature "bias"."""
    hidden: Array
    """Shape (features, units)."""
    output: Array
    """Shape (units, relations)."""
    correction: Array
    """Shape (features, relations)."""

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {feature: column for column, feature in enumerate(self.features)}

    def matrix(self, mentions: Sequence[Sequence[str]]) -> csr_array:
        """Return a row of zeros and ones for each mention's features. Unknown features are left out."""
        rows = [[self._columns[feature] for feature in row if feature in self._columns] for row in mentions]
        columns = np.array([column for row in rows for column in row], np.int32)
        starts = np.cumsum([0, *map(len, rows)])
        return csr_array((np.ones(len(columns), np.float32), columns, starts), (len(rows), len(self.features)))

    def logits(self, matrix: csr_array) -> Array:
        return np.maximum(matrix @ self.hidden, 0) @ self.output + matrix @ self.correction

    def chances(self, mentions: Sequence[Sequence[str]]) -> Array:
        """Shape (mentions, relations). One mention can have two: "a PhD student and teaching assistant at X"."""
        return expit(self.logits(self.matrix(mentions)))


@cache
def shipped_classifier() -> Classifier:
    with np.load(SHIPPED) as arrays:
        features, hidden = arrays["features"].tobytes().decode().split("\n"), arrays["hidden"] * arrays["scale"]
        return Classifier(features, hidden, arrays["output"], np.zeros((len(features), len(RELATIONS))))


def load_classifier(correction: Path | None) -> Classifier | None:
    """Return None for a model of format 1, whose weights belong to features that no longer exist."""
    shipped = shipped_classifier()
    if correction is None:
        return shipped
    try:
        model = json.loads(correction.read_bytes())
        if model["format"] == 1 and model["weights"]:
            return None
        weights = np.array([model["weights"].get(name, [0] * len(RELATIONS)) for name in shipped.features], float)
        if model["format"] == _FORMAT and weights.shape == shipped.correction.shape:
            return replace(shipped, correction=weights)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        pass
    raise InputError(f"{correction} is not a relation model. Make one with `whomto profiles train`.")


def correction_as_json(classifier: Classifier) -> bytes:
    rows = zip(classifier.features, classifier.correction.round(3).tolist(), strict=True)
    weights = {feature: row for feature, row in rows if any(row)}
    return json.dumps({"format": _FORMAT, "relations": RELATIONS, "weights": weights}).encode()
