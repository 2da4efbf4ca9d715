"""One pair in full: where the candidate stands, what each signal added, and the evidence."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from whomto.explain.absence import why_ruled_out
from whomto.explain.reasons import reasons
from whomto.explain.walk import Walk, walk_between
from whomto.network.arrays import Pairs
from whomto.network.network import Network
from whomto.ranking.ranker import Ranker
from whomto.signals.signal import Topic


@dataclass(frozen=True)
class Share:
    signal: str
    added: float
    """To the score, over that of an ordinary candidate."""
    share: float
    """`added` as a part of all that moved the score, with its sign."""
    evidence: list[str]
    """Only what the person may see, so it can be empty."""


@dataclass(frozen=True)
class Why:
    person: str
    candidate: str
    name: str | None
    rank: int | None
    """None if the candidate is not in the list."""
    status: str
    score: float | None
    """That of the goal connect, which discover starts from."""
    reason: str | None
    signals: list[Share]
    """Largest first."""
    walk: Walk | None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def why(ranker: Ranker, person: int, candidate: int) -> Why:
    network, model = ranker.network, ranker.model
    ids = network.people["id"][person], network.people["id"][candidate]
    ruled_out = why_ruled_out(ranker, person, candidate)
    if ruled_out and (person == candidate or not network.active[candidate]):
        return Why(*ids, None, None, ruled_out, None, None, [], None)

    scored = ranker.score(Pairs.of(person, candidate))
    added = model.shares(scored.features)[:, 0].tolist()
    moved = sum(map(abs, added)) or 1.0
    signals = [
        Share(topic.label, amount, amount / moved, _evidence(network, topic, scored.pairs))
        for topic, amount in sorted(zip(model.topics, added, strict=True), key=lambda entry: -entry[1])
    ]
    rank, status = (None, ruled_out) if ruled_out else _standing(ranker, person, candidate)
    name, reason = network.people["name"][candidate], reasons(network, model, scored)[0] or None
    walk = walk_between(network, person, candidate)
    return Why(*ids, name, rank, status, float(scored.scores[0]), reason, signals, walk)


def _evidence(network: Network, topic: Topic, pair: Pairs) -> list[str]:
    if topic.details:
        clauses = topic.details(network, int(pair.person[0]), int(pair.candidate[0]))
    else:
        clauses = list(topic.reason(network, pair)) if topic.reason else []
    return [clause[0].upper() + clause[1:] for clause in clauses if clause]


def _standing(ranker: Ranker, person: int, candidate: int) -> tuple[int | None, str]:
    ranked, k = ranker.rank(np.array([person], np.int32), ranker.count), ranker.query.k
    places = np.flatnonzero(ranked.pairs.candidate == candidate)
    if not places.size:
        if ranked.pairs.size < ranker.count:
            return None, "Nothing that this method uses connects the two of you."
        return None, f"They are not among the {ranker.count} people closest to you, from whom your list is picked."
    place = int(places[0]) + 1
    if place > k:
        return None, f"They come at number {place}, and your list ends at {k}."
    explained = reasons(ranker.network, ranker.model, ranked.take(np.arange(place))).astype(bool)
    if not explained[-1]:
        return None, "There is no reason to give for them, and nobody is suggested without one."
    return int(explained.sum()), f"They are number {explained.sum()} in your list."
