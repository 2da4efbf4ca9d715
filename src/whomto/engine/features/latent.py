"""Matrix factorisation of the links: a candidate scores high if people who link as the reader does link to them."""

from typing import Any, NamedTuple

import numpy as np

from whomto.engine.features.flows import recent_encounters
from whomto.engine.features.signal import Signal, has_links, prefixed
from whomto.engine.features.social import PEOPLE_IN_COMMON
from whomto.engine.graph.links import decay, followees
from whomto.engine.graph.network import Network, view
from whomto.engine.kernels.arrays import Array, Csr, Pairs
from whomto.libraries import library

_MOST_RANK = 32
_OVERSAMPLING, _POWER_STEPS = 8, 6
_MOST_PEOPLE = 50_000
"""More people have more communities than a rank that is quick to fit can tell apart."""
_MEASURES = ("fit", "match", "likeness")


class Factors(NamedTuple):
    """For each person, unit vectors for whom they link to and for who links to them, and their former lengths."""

    user_factors: Array
    item_factors: Array
    user_norms: Array
    item_norms: Array


def _factors(network: Network, weights: Csr) -> Factors:
    """Return a truncated SVD of the weights, after scaling down those of people with many links."""
    diags_array = library("scipy.sparse").diags_array
    matrix = weights.to_scipy(network.size)
    matrix = matrix + 0.3 * matrix.T
    present = np.flatnonzero(np.diff(matrix.indptr))
    matrix = matrix[present][:, present]
    made, gained = matrix.sum(axis=1), matrix.sum(axis=0)
    little = 0.1 * made.sum() / max(len(present), 1)
    matrix = (diags_array((made + little) ** -0.3) @ matrix @ diags_array((gained + little) ** -0.4)).astype(np.float32)
    rank = int(np.clip(np.sqrt(matrix.nnz) / 8, 4, _MOST_RANK))
    both = np.zeros((2, network.size, rank), np.float32)
    if len(present):
        left, strengths, right = _truncated_svd(matrix, rank)
        both[0, present], both[1, present] = left * strengths, right
    sizes = np.linalg.norm(both, axis=2)
    user_factors, item_factors = both / np.maximum(sizes, 1e-6)[:, :, None]
    return Factors(user_factors, item_factors, sizes[0], sizes[1])


def _truncated_svd(matrix: Any, rank: int) -> tuple[Array, Array, Array]:
    """Randomised subspace iteration (Halko, Martinsson and Tropp, 2011). Importing scikit-learn's takes a second."""
    basis = np.random.RandomState(0).normal(size=(matrix.shape[1], rank + _OVERSAMPLING)).astype(np.float32)
    for _ in range(_POWER_STEPS):
        basis = _thin_svd(matrix.T @ (matrix @ basis))[0]
    basis = _thin_svd(matrix @ basis)[0]
    right, strengths, left = (part[..., :rank] for part in _thin_svd(matrix.T @ basis))
    return basis @ left, strengths, right


def _thin_svd(tall: Array) -> tuple[Array, Array, Array]:
    """Return U, S and V by way of the small Gram matrix. Columns of U beyond the matrix's rank are 0."""
    tall = tall.astype(np.float64)
    squares, right = (part[..., ::-1] for part in np.linalg.eigh(tall.T @ tall))
    strengths = np.sqrt(squares * (squares > 1e-11 * squares[0]))
    left = tall @ (right / np.where(strengths > 0, strengths, np.inf))
    return left.astype(np.float32), strengths, right


@view
def long_term(network: Network) -> Factors:
    out = followees(network)
    return _factors(network, out.weighted(0.7 + 0.3 * decay(out.values[:, 0], 0.2)))


@view
def recent(network: Network) -> Factors:
    return _factors(network, recent_encounters(network))


def _features(network: Network, pairs: Pairs) -> list[Array]:
    features = []
    for user_factors, item_factors, user_norms, item_norms in (long_term(network), recent(network)):
        mine = user_factors.take(pairs.person, axis=0)
        match, likeness = (
            np.einsum("ij,ij->i", mine, side.take(pairs.candidate, axis=0)) for side in (item_factors, user_factors)
        )
        features += [np.maximum(match, 0) * user_norms[pairs.person] * item_norms[pairs.candidate], match, likeness]
    return features


LATENT = Signal(
    "latent",
    PEOPLE_IN_COMMON,
    (*prefixed("long_term", _MEASURES), *prefixed("recent", _MEASURES)),
    _features,
    lambda network: has_links(network) and network.size <= _MOST_PEOPLE,
)
