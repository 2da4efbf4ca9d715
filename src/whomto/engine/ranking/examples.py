"""Training rows: candidates as they looked at a split, labelled by the links that came after it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whomto.engine.candidates.query import Goal, Query
from whomto.engine.graph.network import Network
from whomto.engine.kernels.arrays import Array, integer_hash
from whomto.engine.kernels.sparse import lookup, top_entries
from whomto.engine.ranking.model import Model, pair_features, warm_up
from whomto.engine.ranking.ranker import Ranker
from whomto.engine.ranking.time_split import TimeSplit
from whomto.threads import in_parallel

_HARD = 20  # The first candidates are the hard negatives, and are always kept.
_EASY_SHARE = 0.2
_HELD_OUT = 0.25


class Examples(NamedTuple):
    """Rows stand together by query: one person at one split. Every query has a positive row."""

    features: Array
    positive: Array
    sample_weight: Array
    """How many candidates each row represents."""
    query_sizes: Array
    query_person: Array

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        return cls(*(np.concatenate(field, axis=-1) for field in zip(*parts, strict=True)))

    def split(self) -> tuple["Examples", "Examples"]:
        """Those of three quarters of the people, to train on, and the rest, to validate on."""
        held_out = integer_hash(self.query_person, 7) < _HELD_OUT
        return self._of(~held_out), self._of(held_out)

    def ndcg(self, scores: Array, k: int = 10) -> float:
        """The mean over queries, with a thinned row taking as many places as it stands for."""
        bounds = np.append(0, np.cumsum(self.query_sizes))
        ends, top = top_entries(bounds, np.arange(len(scores), dtype=np.int32), scores, k)
        places = np.cumsum(self.sample_weight[top], dtype=np.float64)
        places -= np.repeat(np.append(0, places)[ends[:-1]], np.diff(ends))
        gains = np.add.reduceat(self.positive[top] * (places <= k) / np.log2(places + 1), ends[:-1])
        wanted = np.add.reduceat(self.positive, bounds[:-1], dtype=np.int64).clip(max=k)
        return float((gains / np.cumsum(1 / np.log2(np.arange(k) + 2))[wanted - 1]).mean())

    def _of(self, queries: Array) -> "Examples":
        rows = np.repeat(queries, self.query_sizes)
        features, positive, sample_weight = (field.compress(rows, axis=-1) for field in self[:3])
        return Examples(features, positive, sample_weight, self.query_sizes[queries], self.query_person[queries])


def examples_at(split: TimeSplit, model: Model, goal: Goal, *, rows: int, thinned: bool) -> list[Examples]:
    """Blocks of about `rows` rows in all, sampling people and never positives. `thinned` drops most easy negatives."""
    ranker = Ranker(split.past, model, Query(goal=goal))
    each = _HARD + _EASY_SHARE * max(ranker.count - _HARD, 0) if thinned else ranker.count
    people = split.people()[: int(rows // each) + 1]

    def of_block(block: Array) -> Examples:
        pairs = ranker.candidates(block)
        positive = lookup(split.later, *pairs)[0] > 0
        easy = thinned & ~positive & (pairs.places() >= _HARD)
        keep = np.isin(pairs.person, pairs.person[positive]) & (~easy | (integer_hash(*pairs) < _EASY_SHARE))
        kept = pairs.take(keep)
        sample_weight = np.where(easy[keep], 1 / _EASY_SHARE, 1).astype(np.float32)
        features = pair_features(split.past, model.signals, kept)
        return Examples(features, positive[keep], sample_weight, np.diff(kept.bounds()), kept.people())

    warm_up(split.past, model)
    return list(in_parallel(of_block, ranker.blocks(people))) or [of_block(people)]


def sample_people(network: Network, most: int) -> Array:
    people = np.flatnonzero(network.eligible).astype(np.int32)
    return people[np.argsort(integer_hash(people))[:most]]
