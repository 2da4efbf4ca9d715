"""The sparse kernels against dense NumPy."""

import numpy as np
import pytest

from whomto.engine.kernels import sparse
from whomto.engine.kernels.arrays import Csr, Pairs
from whomto.engine.kernels.sparse import TwoHops, arrivals, heaviest, lookup, spread, top_entries


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


def random_dense(rng, rows, columns, density=0.3, channels=1):
    """Shape (channels, rows, columns). The first row is empty."""
    values = rng.uniform(0.1, 1, (channels, rows, columns)).astype(np.float32)
    values *= rng.random((rows, columns)) < density
    values[:, 0] = 0
    return values


def csr(dense):
    rows, columns = np.nonzero(dense[0])
    return Csr.of(rows, columns, dense.shape[1], *dense[:, rows, columns])


def dense(matrix, columns):
    return matrix.to_scipy(columns).toarray()


def pairs_of(people, candidates):
    return Pairs.of(np.repeat(np.arange(people), len(candidates)), np.tile(candidates, people))


@pytest.mark.parametrize(
    ("columns", "density", "candidates"),
    [
        pytest.param(30, 0.3, range(30), id="scan"),
        pytest.param(50 * sparse._SEARCH_COST, 0.5, [0, 7, 50 * sparse._SEARCH_COST - 1], id="hubs"),
        pytest.param(
            4 * sparse._BUCKETS,
            0.1,
            [low + lap * sparse._BUCKETS for low in range(100) for lap in range(3)],
            id="collisions",
        ),
        pytest.param(30, 0.0, range(30), id="empty"),
    ],
)
def test_two_hops_sum_the_paths_and_find_the_heaviest(rng, columns, density, candidates):
    left, right = random_dense(rng, 8, 12, 0.5, channels=2), random_dense(rng, 12, columns, density, channels=2)
    sums = [(0, np.ones(12), 1), (1, rng.uniform(0.5, 2, 12), 0)]
    pairs = pairs_of(8, rng.permutation(candidates))
    paths = TwoHops.of(csr(left), csr(right), sums)
    found, vias = paths.sums_and_vias(pairs)
    for f, (first, weight, second) in enumerate(sums):
        each = left[first][pairs.person] * weight * right[second].T[pairs.candidate]
        np.testing.assert_allclose(found[f], each.sum(axis=1), rtol=1e-5)
        np.testing.assert_array_equal(vias[f], np.where(each.any(axis=1), each.argmax(axis=1), -1))
    np.testing.assert_array_equal(paths.sums(pairs), found)


def test_two_hops_take_no_pairs(rng):
    graph = csr(random_dense(rng, 5, 5))
    assert TwoHops.of(graph, graph, [(0, 1.0, 0)]).sums(Pairs.of([], [])).shape == (1, 0)


def test_lookup_reads_every_channel(rng):
    matrix, pairs = random_dense(rng, 9, 14, channels=3), pairs_of(9, range(14))
    np.testing.assert_array_equal(lookup(csr(matrix), *pairs), matrix[:, pairs.person, pairs.candidate])


@pytest.mark.parametrize("most", [1, 2, 5, 100])
def test_heaviest_keeps_the_largest_in_order(rng, most):
    matrix = random_dense(rng, 12, 40) * rng.choice([-1, 1], 40).astype(np.float32)
    kept = heaviest(csr(matrix), most)
    for row, values in enumerate(matrix[0]):
        assert kept.row(row).tolist() == [column for column in np.argsort(-values) if values[column]][:most]
    np.testing.assert_array_equal(kept.values[:, 0], matrix[0, kept.rows(), kept.indices])


@pytest.mark.parametrize("in_order", [True, False])
@pytest.mark.parametrize("most", [0, 1, 7, 300])
def test_the_top_of_rows_of_any_length_and_order(rng, most, in_order):
    rows = [rng.permutation(length) for length in (0, 1, 7, 53, 54, 3000)] + [np.arange(2000), np.arange(2000)[::-1]]
    indices, indptr = np.concatenate(rows).astype(np.int32), np.cumsum([0, *map(len, rows)])
    bounds, entries = top_entries(indptr, indices, indices.astype(np.float32), most, in_order=in_order)
    for row, found in zip(rows, np.split(indices[entries], bounds[1:-1]), strict=True):
        assert (found.tolist() if in_order else sorted(found, reverse=True)) == sorted(row, reverse=True)[:most]


def test_ties_break_by_index_and_salt_not_by_position(rng):
    def picked(indices, salt):
        _, entries = top_entries(np.array([0, 50]), indices, np.ones(50, np.float32), 5, np.array([salt], np.int32))
        return indices[entries].tolist()

    indices = np.arange(50, dtype=np.int32)
    assert picked(indices, 1) == picked(rng.permutation(indices), 1) != picked(indices, 2)


@pytest.mark.parametrize("density", [0.0, 0.2, 1.0])
def test_spread_is_the_matrix_product(rng, density):
    mass, graph = random_dense(rng, 7, 15, density), random_dense(rng, 15, 20, density)
    product = spread(csr(mass), csr(graph), 20)
    np.testing.assert_allclose(dense(product, 20), mass[0] @ graph[0], rtol=1e-5)
    assert len(product.indices) == np.count_nonzero(mass[0] @ graph[0])


def test_spread_moves_no_amount_below_the_least(rng):
    mass, graph = random_dense(rng, 7, 15), random_dense(rng, 15, 20)
    amounts = mass[0][:, :, None] * graph[0]
    product = spread(csr(mass), heaviest(csr(graph), 20), 20, least=0.3)
    np.testing.assert_allclose(dense(product, 20), (amounts * (amounts >= 0.3)).sum(axis=1), rtol=1e-5)


def test_arrivals_are_the_last_step_of_a_product(rng):
    mass, inflow, pairs = random_dense(rng, 6, 15), random_dense(rng, 10, 15), pairs_of(6, [9, 0, 4])
    expected = (mass[0] @ inflow[0].T)[pairs.person, pairs.candidate]
    np.testing.assert_allclose(arrivals(csr(mass), csr(inflow), 15, pairs), expected, rtol=1e-5)


def test_rows_are_taken_filtered_stacked_and_transposed(rng):
    values = random_dense(rng, 8, 11)
    matrix, plain, rows = csr(values), values[0], np.array([5, 0, 5, 7])
    np.testing.assert_array_equal(dense(matrix.take(rows), 11), plain[rows])
    np.testing.assert_array_equal(dense(matrix.where(matrix.values[:, 0] > 0.5), 11), plain * (plain > 0.5))
    np.testing.assert_array_equal(dense(Csr.stacked([matrix, matrix]), 11), np.vstack([plain, plain]))
    np.testing.assert_array_equal(dense(matrix.transposed(11), 8), plain.T)
    np.testing.assert_allclose(matrix.sums(), plain.sum(axis=1), rtol=1e-5)
    np.testing.assert_allclose(matrix.normalised().sums(), plain.any(axis=1), rtol=1e-5)


def test_repeated_entries_add_up():
    assert dense(Csr.of([1, 0, 1], [2, 1, 2], 3), 3).tolist() == [[0, 1, 0], [0, 0, 2], [0, 0, 0]]
