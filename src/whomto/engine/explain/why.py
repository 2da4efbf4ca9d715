"""Why somebody is in a list, or is not. It shows only what the list's owner may see, so never a feature's value."""

from dataclasses import dataclass, field
from html import escape
from typing import Literal, NamedTuple

import numpy as np

from whomto.engine.candidates.filter import linked_to
from whomto.engine.candidates.query import Query
from whomto.engine.explain.lists import reasons_in_list, suggestions, with_reasons, within_limits
from whomto.engine.explain.reasons import leading_tie, second_tie, sentence
from whomto.engine.explain.ties import Tie, ties_between
from whomto.engine.explain.walk import Walk, walk_between
from whomto.engine.features.signal import OWN_HABITS, Topic
from whomto.engine.graph.absence import ABSENT, not_attending
from whomto.engine.graph.links import are_mutual
from whomto.engine.graph.network import Network
from whomto.engine.kernels.arrays import Array, Csr, Pairs
from whomto.engine.kernels.sparse import start_at
from whomto.engine.ranking.model import Model
from whomto.engine.ranking.ranker import Ranked, Ranker

ListStatus = Literal[
    "listed",
    "ranks-lower",
    "no-reason",
    "no-room",
    "not-a-candidate",
    "filtered",
    "linked",
    "known",
    "dismissed",
    "not-attending",
    "absent",
    "oneself",
]

_LINKED = {
    "follows": "already follows",
    "messages": "has already been in touch with",
    "papers": "has written a paper with",
}


@dataclass(frozen=True)
class Share:
    topic: str
    share: float
    """What it adds to the score, over an ordinary candidate's."""
    evidence: list[str]


@dataclass(frozen=True)
class Explanation:
    person: str
    candidate: str | None
    """None for somebody who is absent."""
    status: ListStatus
    summary: str
    """The status as a sentence."""
    rank: int | None = None
    score: float | None = None
    """From 0 to 1, as in the list."""
    reason: str | None = None
    shares: list[Share] = field(default_factory=list)
    """Largest first."""
    walk: Walk | None = None
    ties: list[Tie] = field(default_factory=list)

    def _repr_html_(self) -> str:
        """For Jupyter: the summary, and the evidence by topic."""
        items = (
            f"<li><b>{escape(s.topic)}</b> ({s.share:+.2f}) {escape('; '.join(s.evidence))}</li>" for s in self.shares
        )
        return f"<p>{escape(self.summary)}</p><p><i>{escape(self.reason or '')}</i></p><ul>{''.join(items)}</ul>"


class _Standing(NamedTuple):
    status: ListStatus
    summary: str
    rank: int | None = None
    score: float | None = None


def explain(ranker: Ranker, person: int, candidate: int) -> Explanation:
    """`person` must be eligible."""
    network, model, ids = ranker.network, ranker.model, ranker.network.people["public_id"]
    if not network.active[candidate]:
        return Explanation(ids[person], None, "absent", ABSENT)
    if person == candidate:
        return Explanation(ids[person], ids[candidate], "oneself", "Nobody is in their own list.")
    scored = ranker.score(Pairs.of(person, candidate))
    reason = reasons_in_list(ranker, scored)[0] or None
    standing = _placed(ranker, person, candidate) or _left_out(ranker, person, candidate, reason)
    if standing.score is None:
        standing = standing._replace(score=float(model.scale.apply(scored.scores)[0]))
    lead, route = leading_tie(network, model, scored)
    shares = _shares(network, model, scored)
    walk, ties = walk_between(network, person, candidate, lead=lead), ties_between(network, person, candidate, lead)
    drawn = [path.nodes for path in (walk.paths[:1] if walk else [])] + [tie.nodes for tie in ties[:1]]
    owner, name = network.names(np.array([person, candidate]))
    if route and not any(set(route.stops) <= set(nodes) for nodes in drawn):
        ties.insert(0, Tie("other", [owner, *route.stops, name], route.relations, sentence(lead)))
    if second := second_tie(network, model, scored.pairs, reason or ""):
        clause, route = second
        ties.append(Tie("other", [owner, *route.stops, name], route.relations, sentence(clause)))
    return Explanation(ids[person], ids[candidate], *standing, reason, shares, walk, ties)


def _shares(network: Network, model: Model, scored: Ranked) -> list[Share]:
    """The reader's own habits are left out, since they say nothing about this candidate."""
    shares = [
        Share(topic.label, float(share), _evidence(network, topic, scored.pairs))
        for topic, share in zip(model.topics, model.shares(scored.features)[:, 0], strict=True)
        if topic != OWN_HABITS
    ]
    if not network["messages"]["public"].all():  # A share without evidence would tell who writes to whom.
        unworded = Share("Everything else", sum(share.share for share in shares if not share.evidence), [])
        shares = [*(share for share in shares if share.evidence), unworded]
    return sorted(shares, key=lambda share: -share.share)


def _left_out(ranker: Ranker, person: int, candidate: int, reason: str | None) -> _Standing:
    network, query, rows = ranker.network, ranker.query, ranker.candidate_filter.feedback.verdicts
    owner, name = network.names(np.array([person, candidate]))
    if not network.eligible[candidate]:
        return _Standing("not-attending", not_attending(name))
    if ranker.candidate_filter.apply(_one(person), start_at(_one(candidate))).indices.size:
        if not reason and candidate in ranker.candidates(_one(person)).candidate:
            return _Standing("no-reason", f"{name} is not in the list, since there is no reason to show for it.")
        summary = f"{name} is not in the list: too little joins them to {owner} to be among the candidates."
        return _Standing("not-a-candidate", summary)
    left_out = f"{name} is not in the list, since"
    verdicts = rows["verdict"].filter((rows["person"] == person) & (rows["candidate"] == candidate)).to_list()
    if "not-interested" in verdicts:
        return _Standing("dismissed", f"{left_out} {owner} is not interested.")
    if not query.include_known and "knows" in verdicts:
        return _Standing("known", f"{left_out} {owner} already knows them.")
    if not query.include_known and candidate in linked_to(network, _one(person)).indices:
        linked = "already knows" if are_mutual(network) else _LINKED[network.link_kind]
        return _Standing("linked", f"{left_out} {owner} {linked} them.")
    return _Standing("filtered", f"{left_out} it holds only people {_limits(query)}.")


def _limits(query: Query) -> str:
    limits = [f"of the same {name}" for name in query.same] + [f"of another {name}" for name in query.other]
    limits += [f"in the group {query.group}"] * (query.group is not None)
    limits += [f"who know about {query.subject}"] * (query.subject is not None)
    limits += ["whom one would not meet anyway"] * (query.goal == "discover")
    return " and ".join(limits)


def _placed(ranker: Ranker, person: int, candidate: int) -> _Standing | None:
    """Return None unless the candidate is among those who were ranked and have a reason."""
    owner, name = ranker.network.names(np.array([person, candidate]))
    ranked, k = with_reasons(ranker, _one(person)), ranker.query.k
    if candidate not in ranked.pairs.candidate:
        return None
    listed = within_limits(ranker, ranked)
    if candidate not in listed.pairs.candidate:
        return _Standing("no-room", f"{name} is not in the list, since they are in many other lists already.")
    rank = int(np.argmax(listed.pairs.candidate == candidate)) + 1
    score = float(ranker.model.scale.apply(listed.scores)[rank - 1])
    if rank > k:
        summary = f"{name} ranks {_ordinal(rank)} for {owner}; the list ends at {k:,}."
        return _Standing("ranks-lower", summary, rank, score)
    return _Standing("listed", f"{name} is {_ordinal(rank)} in the list of {owner}.", rank, score)


def _evidence(network: Network, topic: Topic, pair: Pairs) -> list[str]:
    if topic.details:
        clauses = topic.details(network, int(pair.person[0]), int(pair.candidate[0]))
    else:
        clauses = list(topic.reason(network, pair))
    if topic.distant_tie and not any(clauses):
        clauses = list(topic.distant_tie(network, pair).clauses)
    return [sentence(clause) for clause in clauses if clause]


def explain_empty(ranker: Ranker, person: int) -> str:
    """Why this person's list is empty, and what would fill it."""
    network, query = ranker.network, ranker.query
    name = network.people["name"][person]
    if network.eligible.sum() == 1:
        return f"Nobody but {name} is taking part. Import more people."
    nobody = Csr(np.zeros(2, np.int64), np.zeros(0, np.int32), np.zeros((0, 1), np.float32))
    unlimited = Ranker(
        network, ranker.model, Query(include_known=query.include_known), ranker.candidate_filter.feedback
    )
    if _limits(query) and suggestions(unlimited, _one(person))[0].size:
        fix = "with fewer limits" if query.same or query.other or query.group or query.subject else "the goal connect"
        return f"There is nobody to suggest to {name} among the people {_limits(query)}. Try {fix}."
    if not unlimited.candidate_filter.apply(_one(person), nobody, at_least=1).indices.size:
        return f"There is nobody left to suggest: {name} already knows, or has dismissed, everybody else."
    if network.link_kind in ("follows", "messages") or network.has("manager"):
        wanted = "their manager, department, groups or a few follows"
    else:
        wanted = "their affiliation, topics, papers, or facts such as where they studied and worked"
    method = (
        "" if ranker.model.method == "auto" else f" The method auto uses more of the data than {ranker.model.method}."
    )
    return (
        f"Nothing in the data joins {name} to anybody new. What nearly everybody shares does not count. "
        f"Add {wanted}, and import again.{method}"
    )


def _one(person: int) -> Array:
    return np.array([person], np.int32)


def _ordinal(number: int) -> str:
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number:,}{ending}"
