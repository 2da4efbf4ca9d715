"""Who could introduce two people: the person who knows both of them best, by public ties alone."""

import numpy as np
import polars as pl

from whomto.engine.graph.links import ages, decay, followees, joint_papers
from whomto.engine.graph.network import Network, view
from whomto.engine.kernels.arrays import Array, Csr
from whomto.libraries import library

_HALF_LIFE = 0.5


@view
def known_by(network: Network) -> Csr:
    """For each person, who knows them and how well.

    That is whoever follows them, exchanged public messages or wrote a paper with them, or is their manager or report.
    """

    def ties(rows: pl.DataFrame, weight: Array | float) -> tuple[Array, Array, Array]:
        strength = weight * (decay(ages(rows["time"].to_numpy()), _HALF_LIFE) if rows.height else np.zeros(0))
        return rows["target"].to_numpy(), rows["source"].to_numpy(), strength

    papers, messages = joint_papers(network), ties(network["messages"].filter("public"), 0.25)
    manager = network.people["manager"].fill_null(-1).to_numpy()
    report = np.flatnonzero(manager >= 0)
    line = report, manager[report], np.full(len(report), 2.0)
    both_ways = [
        part for one, other, strength in (messages, line) for part in ((one, other, strength), (other, one, strength))
    ]
    parts = [ties(papers, 2 * np.sqrt(papers["weight"].to_numpy())), *both_ways]
    if network.link_kind == "follows":
        out = followees(network)
        parts.append((out.indices, out.rows(), decay(out.values[:, 0], _HALF_LIFE)))
    known, knower, strength = map(np.concatenate, zip(*parts, strict=True))
    return Csr.from_scipy(library("scipy.sparse").coo_array((strength, (known, knower)), (network.size,) * 2))


def introducer(network: Network, reader: int, other: int) -> int | None:
    """Return who takes part and knows both best. None if there is nobody, or if `other` knows the reader already."""
    graph = known_by(network)
    mine, theirs = graph.row(reader), graph.row(other)
    if reader == other or other in mine:
        return None
    both, at_mine, at_theirs = np.intersect1d(mine, theirs, assume_unique=True, return_indices=True)
    to_me, to_them = graph.values[graph.indptr[reader] + at_mine, 0], graph.values[graph.indptr[other] + at_theirs, 0]
    # The harmonic mean is high only if both ties are strong. Somebody whom the reader knows too is easier to ask.
    is_mutual = np.array([reader in graph.row(via) for via in both.tolist()], bool)
    strength = to_me * to_them / (to_me + to_them) * (1 + 3 * is_mutual) * network.eligible[both]
    return int(both[strength.argmax()]) if strength.any() else None
