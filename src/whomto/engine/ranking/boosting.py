"""Fit trees to examples, each fit on one thread. Only this module imports LightGBM, which needs OpenMP."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from whomto.engine.kernels.arrays import Array, integer_hash
from whomto.engine.ranking.examples import Examples
from whomto.engine.ranking.forest import MAX_LEAVES, Node
from whomto.engine.ranking.learners import Softmax
from whomto.engine.ranking.linear import Linear
from whomto.libraries import library
from whomto.threads import in_parallel

if TYPE_CHECKING:
    import lightgbm
else:
    lightgbm = library("lightgbm")

Trees = list[Node]

_FEWEST_FOR_TREES = 150  # Queries.
_CORRECTING_TREES = 60
_NEGATIVES_A_QUERY = 12
_FEWEST_TREES = 60
_BINS = {
    "max_bin": 63,
    "bin_construct_sample_cnt": 5000,
    "feature_pre_filter": False,
    "num_threads": 1,
    "verbose": -1,
}
_LIGHTGBM = _BINS | {"deterministic": True, "force_col_wise": True}
_MART = {"objective": "lambdarank", "learning_rate": 0.05, "feature_fraction": 0.7, "eval_at": [10]}
_CORRECTIONS = {
    "num_leaves": 12,
    "learning_rate": 0.11,
    "feature_fraction": 0.25,
    "extra_trees": True,
    "min_data_in_leaf": 20,
    "lambda_l2": 4.0,
    "metric": "None",
}


def corrections(parts: Sequence[Examples], linear: Linear) -> Trees:
    """Fit small random trees to what `linear` gets wrong."""
    if sum(len(part.query_sizes) for part in parts) < _FEWEST_FOR_TREES:
        return []
    examples = Examples.joined([_likely_rows(part, linear) for part in parts if part.positive.size])
    if not _can_split(rows := _dataset(examples, linear).construct()):
        return []
    softmax = Softmax(examples)

    def gradients(scores: Array, _: lightgbm.Dataset) -> tuple[Array, Array]:
        chances = softmax.chances(scores)
        return chances - softmax.wanted, chances * (1 - chances)

    booster = lightgbm.train(_LIGHTGBM | _CORRECTIONS | {"objective": gradients}, rows, _CORRECTING_TREES)
    # Part of what the trees learn holds only for the period that they were trained on.
    return [_scaled(tree, 0.6) for tree in _trees(booster)]


def _likely_rows(examples: Examples, linear: Linear) -> Examples:
    """Keep the positives, and sample the negatives by the chance that `linear` gives them, which is their gradient.

    Each row that is kept stands for those that are not, so the trees see about the same sums in far fewer rows.
    """
    chances = Softmax(examples).chances(linear.scores(examples.features))
    share = np.where(examples.positive, np.float32(1), np.minimum(_NEGATIVES_A_QUERY * chances, 1))
    kept = integer_hash(np.arange(len(share))) < share
    sizes = np.add.reduceat(kept, np.cumsum(examples.query_sizes) - examples.query_sizes, dtype=np.int64)
    features, sample_weight = examples.features.compress(kept, axis=1), examples.sample_weight[kept] / share[kept]
    return Examples(features, examples.positive[kept], sample_weight, sizes, examples.query_person)


def mart(examples: Examples, size: tuple[int, int] | None = None) -> Trees:
    """SENSOR's ranker. Unless given, the `size` (trees, leaves) is the one that ranks held-out people best."""
    rows, size = _dataset(examples).construct(), size or _best_size(examples)
    if size is None or not _can_split(rows):
        return []
    return _trees(lightgbm.train(_LIGHTGBM | _MART | {"num_leaves": size[1]}, rows, size[0]))


def _best_size(examples: Examples) -> tuple[int, int] | None:
    train, held_out = examples.split()
    if min(len(train.query_sizes), len(held_out.query_sizes)) < 3:
        train = held_out = examples
    tried = in_parallel(lambda leaves: _boost(train, held_out, leaves), (8, MAX_LEAVES))
    best = max(filter(None, tried), key=lambda booster: booster.best_score["valid_0"]["ndcg@10"], default=None)
    # With few held-out people the best number of trees is mostly chance, and too few do more harm than too many.
    return (max(best.best_iteration, _FEWEST_TREES), best.params["num_leaves"]) if best else None


def _boost(train: Examples, held_out: Examples, leaves: int) -> lightgbm.Booster | None:
    """Add trees until held-out people stop gaining. Return None if no feature can be split on."""
    rows = _dataset(train).construct()
    if not _can_split(rows):
        return None
    checks, stop = [_dataset(held_out, like=rows)], lightgbm.early_stopping(30, verbose=False)
    return lightgbm.train(_LIGHTGBM | _MART | {"num_leaves": leaves}, rows, 300, checks, callbacks=[stop])


def _can_split(rows: lightgbm.Dataset) -> bool:
    return any(rows.feature_num_bin(feature) for feature in range(rows.num_feature()))


def _dataset(examples: Examples, start: Linear | None = None, like: lightgbm.Dataset | None = None) -> lightgbm.Dataset:
    scores = start.scores(examples.features) if start else None
    labels = examples.positive.astype(np.float32)
    return lightgbm.Dataset(
        examples.features.T, labels, like, group=examples.query_sizes, init_score=scores, params=_BINS
    )


def _trees(booster: lightgbm.Booster) -> Trees:
    return [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]


def _scaled(node: Node, factor: float) -> Node:
    if "leaf_value" in node:
        return node | {"leaf_value": node["leaf_value"] * factor}
    return node | {side: _scaled(node[side], factor) for side in ("left_child", "right_child")}
