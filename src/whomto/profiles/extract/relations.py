"""The relation classifier: a logistic regression over the features of a mention, stored as JSON."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from whomto.errors import InputError
from whomto.profiles.extract.features import ABOUT_OTHERS
from whomto.profiles.extract.mentions import Mention

RELATIONS = ("education", "employment", "advisor", "publication", "other")
SHIPPED = Path(__file__).with_name("relations.json")

Weights = dict[str, list[float]]
"""For each feature, its weight for each of RELATIONS."""

_FORMAT = 1


def load_weights(path: Path | None) -> Weights:
    try:
        model = json.loads((path or SHIPPED).read_bytes())
        weights = {feature: [float(weight) for weight in row] for feature, row in model["weights"].items()}
        if model["format"] == _FORMAT and all(len(row) == len(RELATIONS) for row in weights.values()):
            return weights
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        pass
    raise InputError(f"{path} is not a relation model. Make one with `whomto profiles train`.")


def save_weights(weights: Weights, path: Path) -> None:
    rows = (f"{json.dumps(name)}: {[round(weight, 2) + 0.0 for weight in weights[name]]}" for name in sorted(weights))
    head = f'"format": {_FORMAT}, "relations": {json.dumps(RELATIONS)}'
    path.write_text("{" + head + ', "weights": {\n' + ",\n".join(rows) + "\n}}\n", encoding="utf-8")


def classify(mentions: Sequence[Mention], weights: Weights) -> list[tuple[str, float]]:
    """Each mention's likeliest relation, and its chance."""
    scores = np.zeros((len(mentions), len(RELATIONS)))
    for row, mention in zip(scores, mentions, strict=True):
        row += np.sum([weights[feature] for feature in mention.features if feature in weights], axis=0)
        row[[not _is_possible(relation, mention) for relation in RELATIONS]] = -np.inf
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return [(RELATIONS[row.argmax()], row.max() / row.sum()) for row in odds]


def _is_possible(relation: str, mention: Mention) -> bool:
    """Whatever the weights say, studies and posts need a cue, and a student's advisor is not the owner's."""
    if relation in ("education", "employment"):
        return f"hint={relation}" in mention.features and not mention.is_author
    return relation != "advisor" or (mention.span.form == "person" and ABOUT_OTHERS not in mention.features)
