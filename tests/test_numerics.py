"""The routines that spare a build its slow imports, against SciPy and scikit-learn."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import optimize, sparse
from sklearn.feature_extraction.text import TfidfTransformer

from whomto import Workspace, demo
from whomto.engine.features.latent import _truncated_svd
from whomto.engine.kernels.arrays import Csr
from whomto.engine.ranking.minimising import minimise
from whomto.engine.text.space import tfidf


@pytest.mark.parametrize("ridge", [0.01, 3.0])
def test_the_minimum_is_scipys(ridge):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(500, 30)) + rng.normal(size=(500, 1))
    signs = np.sign(rows[:, 0] - rows[:, 1] + rng.normal(size=500))

    def cost(weights):
        margins = signs * (rows @ weights)
        gradient = -(signs / (1 + np.exp(margins))) @ rows / len(rows) + ridge * weights
        return np.logaddexp(0, -margins).mean() + ridge * weights @ weights / 2, gradient

    assert minimise(cost, 30) == pytest.approx(optimize.minimize(cost, np.zeros(30), jac=True).x, abs=0.01)


def test_a_start_at_the_minimum_stays_there():
    assert not minimise(lambda weights: (weights @ weights, 2 * weights), 3).any()


@pytest.mark.parametrize(("size", "true_rank"), [(200, 6), (200, 2), (3, 3)])
def test_the_truncated_svd_restores_a_matrix_of_low_rank(size, true_rank):
    rng = np.random.default_rng(0)
    matrix = (rng.normal(size=(size, true_rank)) @ rng.normal(size=(true_rank, size))).astype(np.float32)
    left, strengths, right = _truncated_svd(sparse.csr_array(matrix), 6)
    assert left * strengths @ right.T == pytest.approx(matrix, abs=1e-3)


def test_tfidf_is_scikit_learns():
    counts = sparse.csr_array(np.random.default_rng(0).poisson(0.2, (40, 12)).astype(np.float32))
    used = np.arange(0, 40, 3)
    found, expected = tfidf(Csr.from_scipy(counts), 12, used), TfidfTransformer(sublinear_tf=True).fit(counts[used])
    assert found.idf == pytest.approx(expected.idf_)
    assert found.of_text.to_scipy(12).toarray() == pytest.approx(expected.transform(counts).toarray(), abs=1e-6)


def test_a_first_build_loads_no_slow_library_that_it_can_do_without(tmp_path):
    tables = demo.company(300)
    people = tables["people"].drop("about", "seeks", "offers", strict=False)
    Workspace(tmp_path).import_(people=people, follows=tables["follows"], memberships=tables["memberships"])
    command = [sys.executable, "-X", "importtime", "-m", "whomto", "recommend", "--all", "-w", tmp_path]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines}
    assert "lightgbm.basic" in loaded
    assert not {name for name in loaded if name.startswith(("sklearn.base", "pandas.core", "scipy.optimize."))}


def test_a_users_program_keeps_lightgbms_interface_to_scikit_learn():
    code = "import whomto.engine.ranking.boosting, lightgbm; lightgbm.LGBMRegressor().fit([[0], [1]], [0, 1])"
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
