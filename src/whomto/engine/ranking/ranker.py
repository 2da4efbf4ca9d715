"""From people to their ranked lists: candidates, features, scores, and the top k."""

from collections.abc import Callable, Iterator
from copy import copy
from typing import NamedTuple

import numpy as np

from whomto.engine.candidates.filter import CandidateFilter
from whomto.engine.candidates.generators import candidate_scores
from whomto.engine.candidates.obvious import Relaxed
from whomto.engine.candidates.query import Goal, Query
from whomto.engine.features.work import has_titles
from whomto.engine.graph.feedback import Feedback
from whomto.engine.graph.network import Network
from whomto.engine.kernels.arrays import Array, Csr, Pairs
from whomto.engine.kernels.sparse import heaviest, top_pairs
from whomto.engine.ranking.exposure import Exposure
from whomto.engine.ranking.model import Model, pair_features
from whomto.engine.ranking.own_weights import weighted_model
from whomto.engine.ranking.variety import varied

_PAIRS_IN_A_BLOCK, _PAIRS_IN_A_LARGE_BLOCK = 32_768, 65_536
_MANY_PAIRS = 2_000_000
_SCORES_IN_A_BLOCK = 2**23
_SHORTEST_LIST = 4
_FIRST_TO_CONNECT = 150
"""The generators of `auto` rank likely links well, so a plain `connect` list needs more only where it is short."""


class Ranked(NamedTuple):
    """Each person's pairs, best first. `features` has shape (features, pairs)."""

    pairs: Pairs
    scores: Array
    features: Array

    def where(self, keep: Array) -> "Ranked":
        return self.take(np.flatnonzero(keep))

    def take(self, which: Array) -> "Ranked":
        return Ranked(self.pairs.take(which), self.scores[which], self.features.take(which, axis=1))

    def top(self, k: int) -> "Ranked":
        return self.take(top_pairs(self.pairs, self.scores, k))

    @classmethod
    def joined(cls, *parts: "Ranked") -> "Ranked":
        """Return the rows of all parts, by ascending person. One person's rows stay in the order of the parts."""
        pairs = Pairs(*map(np.concatenate, zip(*(part.pairs for part in parts), strict=True)))
        scores, features = (np.concatenate([part[field] for part in parts], axis=-1) for field in (1, 2))
        return cls(pairs, scores, features).take(np.argsort(pairs.person, kind="stable"))


Usable = Callable[[Ranked], Array]
"""Says which of some scored pairs may be suggested."""


class Ranker:
    """One model answering one query. `people` are always distinct int32 dense ids."""

    def __init__(
        self, network: Network, model: Model, query: Query | None = None, feedback: Feedback | None = None
    ) -> None:
        self.network, self.query = network, query or Query()
        self.model = (
            weighted_model(network, self.query.weights) if self.query.weights else model.for_goal(self.query.goal)
        )
        self.candidate_filter = CandidateFilter(network, self.query, feedback or Feedback())
        is_plain = self.query == Query(k=self.query.k) and self.model.method == "auto"
        needed = self.query.k + self.query.k // 4  # Few spare ones, since more candidates can change a list's top.
        self._full_count = min(max(network.candidates_per_person, needed), network.size)
        self.count = min(self._full_count, max(_FIRST_TO_CONNECT, needed)) if is_plain else self._full_count

    def blocks(self, people: Array) -> Iterator[Array]:
        """`people` in blocks of bounded memory. Larger ones cost less, but a small job has too few for all threads."""
        size = (_PAIRS_IN_A_LARGE_BLOCK if len(people) * self.count > _MANY_PAIRS else _PAIRS_IN_A_BLOCK) // self.count
        if not self.model.generator_weights.any():
            size = min(size, _SCORES_IN_A_BLOCK // self.network.size)
        size = max(size, 1)
        return (people[start : start + size].astype(np.int32) for start in range(0, len(people), size))

    def candidates(self, people: Array) -> Pairs:
        """Each person's candidates, most promising first."""
        if self.model.generator_weights.any():
            scores = candidate_scores(self.network, self.model.generator_weights, people)
            kept = self.candidate_filter.apply(people, scores, self.count)
        else:
            kept = self.candidate_filter.apply(people, self._formula_scores(people))
        best = heaviest(kept, self.count, people)
        return Pairs(np.repeat(people, best.degrees()), best.indices)

    def score(self, pairs: Pairs) -> Ranked:
        features = pair_features(self.network, self.model.signals, pairs)
        return Ranked(pairs, self.model.scores(features), features)

    def scored(self, people: Array) -> Ranked:
        """Return each person's candidates, with their scores in this person's list."""
        found = self.score(self.candidates(people))
        if self.query.goal == "discover" and self.model.method == "auto" and has_titles(self.network):
            return found._replace(scores=varied(self.network, found.pairs, found.scores))
        return found

    def rank(self, people: Array, most: int | None = None) -> Ranked:
        """Return the top k, or `most`, for each of one block of people, whether or not there is a reason to show."""
        return self.best(people, self.scored(people), most or self.query.k)

    def best(self, people: Array, scored: Ranked, most: int, usable: Usable | None = None) -> Ranked:
        """Return the top of these people's `scored` candidates.

        If the rules of `discover` leave few candidates, or a very short list, the next rule is relaxed and more obvious
        people follow. A short `connect` list goes on with later candidates. None of them scores above those before.
        """
        found = (scored.where(usable(scored)) if usable else scored).top(most)
        listed = np.bincount(found.pairs.person, minlength=self.network.size)[people]
        lengths, wider = self._widened(people, scored, listed, most)
        if not (short := people[listed < lengths]).size:
            return found
        more = wider.best(short, wider.scored(short), 2 * most, usable)
        more = more.where(~np.isin(more.pairs.keys(), found.pairs.keys()))
        lowest = np.full(self.network.size, np.inf, np.float32)
        np.minimum.at(lowest, found.pairs.person, found.scores)
        found = Ranked.joined(found, more._replace(scores=np.minimum(more.scores, lowest[more.pairs.person])))
        longest = np.zeros(self.network.size, np.int64)
        longest[people] = np.maximum(listed, lengths)
        return found.where(found.pairs.places() < longest[found.pairs.person])

    def _widened(self, people: Array, scored: Ranked, listed: Array, most: int) -> tuple[Array, "Ranker"]:
        """Return up to what length each person's list is filled from more candidates, and a ranker that has more."""
        rules = self.candidate_filter
        candidates = np.bincount(scored.pairs.person, minlength=self.network.size)[people]
        wider = copy(self)
        if self.count < self._full_count:
            wider.count = self._full_count
            return min(most, self.query.k) * (candidates == self.count), wider
        if rules.relaxed == Relaxed.ALL:
            return np.zeros_like(people), self
        # With fewer than a quarter of the people left, the limit on exposure could leave lists short.
        few = max(min(len(rules.reserves) // 4, self.network.candidates_per_person // 2), Query().k)
        wider.candidate_filter = CandidateFilter(self.network, self.query, rules.feedback, Relaxed(rules.relaxed + 1))
        # One's own team is still better than an empty list, but not better than a short one.
        shortest = min(most, _SHORTEST_LIST) * ((listed == 0) | (wider.candidate_filter.relaxed < Relaxed.ALL))
        return np.where(candidates < few, most, shortest), wider

    def has_room(self, scored: Ranked) -> Array:
        """Say which pairs have a place in the list. Only `discover` lists without a filter have a limit."""
        return self._limit("discover", self.model.exposure).allows(scored.pairs, scored.scores)

    def may_lead(self, scored: Ranked) -> Array:
        """Say which pairs may head the list. Only `connect` lists without a filter have a limit."""
        return self._limit("connect", self.model.first_places).allows(scored.pairs, scored.scores)

    def _limit(self, goal: Goal, exposure: Exposure) -> Exposure:
        return exposure if self.query == Query(goal=goal, k=self.query.k) else Exposure()

    def _formula_scores(self, people: Array) -> Csr:
        """The weighted sum of the signals that can score everybody."""
        signals = self.model.signals
        weights = self.model.linear.weight[np.cumsum([0, *(len(s.features) for s in signals)])[:-1]]
        parts = [(s.everybody(self.network, people), w) for s, w in zip(signals, weights, strict=True) if s.everybody]
        if len(parts) == 1:
            return parts[0][0]
        return Csr.from_scipy(sum(weight * part.to_scipy(self.network.size) for part, weight in parts))
