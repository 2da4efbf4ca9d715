"""Keep the authors of one paper from filling a list, where each would get the same reason."""

import numpy as np

from whomto.engine.features.work import their_closest_paper
from whomto.engine.graph.network import Network
from whomto.engine.kernels.arrays import Array, Pairs
from whomto.engine.kernels.sparse import top_pairs

_COMPARED = 40  # Of each reader's best candidates.
_AUTHORS_OF_A_PAPER = 2
_PENALTY = np.float32(3)


def varied(network: Network, pairs: Pairs, scores: Array) -> Array:
    """Return the scores, lowered for all but the best two candidates who share their paper closest to the reader."""
    best = top_pairs(pairs, scores, _COMPARED)
    paper = their_closest_paper(network, pairs.take(best))
    best, paper = best[paper >= 0], paper[paper >= 0]
    key = Pairs(pairs.person[best], paper).keys()
    order = np.argsort(key, kind="stable")
    place = Pairs(key[order], order).places()
    lowered = scores.copy()
    lowered[best[order[place >= _AUTHORS_OF_A_PAPER]]] -= _PENALTY
    return lowered
