"""What `auto` chooses by validation."""

import os
import subprocess
import sys

import numpy as np
import pytest
from sklearn.metrics import ndcg_score

from whomto import Workspace
from whomto.engine.graph.network import view
from whomto.engine.ranking import boosting
from whomto.engine.ranking.examples import Examples
from whomto.engine.ranking.learners import Softmax, linear_ranker, with_long_term
from whomto.engine.ranking.linear import Linear
from whomto.engine.ranking.prior_weights import weights_for

QUERIES, SIZE = 300, 40


def examples_where(chances, features, rng):
    positive = np.zeros((QUERIES, SIZE), bool)
    positive[np.arange(QUERIES), np.argmax(chances.reshape(QUERIES, SIZE) + rng.gumbel(size=positive.shape), 1)] = True
    ones = np.ones(positive.size, np.float32)
    return Examples(features, positive.ravel(), ones, np.full(QUERIES, SIZE), np.arange(QUERIES, dtype=np.int32))


def test_ndcg_matches_scikit_learn():
    rng = np.random.default_rng(0)
    scores = rng.standard_normal(QUERIES * SIZE).astype(np.float32)
    examples = examples_where(scores, scores[None], rng)
    examples.positive[::7] = True
    expected = ndcg_score(examples.positive.reshape(QUERIES, SIZE), scores.reshape(QUERIES, SIZE), k=10)
    assert examples.ndcg(scores) == pytest.approx(expected)


@pytest.mark.parametrize(("truth", "is_added"), [((1.0, -0.5), False), ((0.0, 1.0), True)])
def test_long_term_weights_count_only_where_the_past_allows(truth, is_added):
    rng = np.random.default_rng(1)
    features = rng.exponential(size=(2, QUERIES * SIZE)).astype(np.float32)
    examples = examples_where(np.array(truth) @ np.log2(1 + features), features, rng)
    nothing = np.zeros(2, np.float32)
    linear = linear_ranker(examples, nothing)
    plain, leaning = linear.weight, with_long_term(examples, linear, np.array([0, 1.0])).weight
    assert (leaning[1] > plain[1]) == is_added
    assert leaning[0] == plain[0]


def test_a_misspelt_prior_weight_is_an_error():
    assert weights_for(["reciprocal", "contact"], {"contact": 2.0}).tolist() == [0, 2]
    with pytest.raises(ValueError, match="'reciprocl'"):
        weights_for(["reciprocal"], {"reciprocl": 1.0})


def test_two_views_with_one_name_are_an_error():
    def followees(network):
        return None

    followees.__module__ = "elsewhere.links"
    with pytest.raises(ValueError, match=r"Two views are called links\.followees"):
        view(followees)


def test_without_openmp_there_are_still_lists_and_a_note_says_what_to_install(tmp_path):
    (tmp_path / "lightgbm.py").write_text('raise OSError("libgomp.so.1: cannot open shared object file")')
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    command = [sys.executable, "-m", "whomto", "demo", "--people", "200", "-w", tmp_path / "demo"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": path}, text=True)
    assert "libgomp1" in printed and "libomp" in printed
    assert Workspace(tmp_path / "demo").recommend_all().height > 1000


def test_the_trees_sample_of_rows_keeps_the_positives_and_stands_for_the_negatives():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(1, QUERIES * SIZE)).astype(np.float32)
    examples = examples_where(2 * features[0], features, rng)
    linear = Linear.plain([2.0])
    sample = boosting._likely_rows(examples, linear)
    assert sample.positive.sum() == examples.positive.sum() and sample.positive.size < examples.positive.size / 3

    def expected_feature(rows):
        return Softmax(rows).chances(linear.scores(rows.features)) @ rows.features[0] / QUERIES

    assert expected_feature(sample) == pytest.approx(expected_feature(examples), rel=0.03)
