"""One short, true reason for each suggestion: what ties the two people, and what the other person works on.

The tie is the most informative one among the topics that raised the score. Only if none of those has anything to say
is another true tie given. A pair without a tie has no reason, and is left out of the lists.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whomto.engine.explain.role import WORKS_AS, WORKS_IN
from whomto.engine.features.activity import are_new
from whomto.engine.features.quotations import PROFILE_SAYS
from whomto.engine.features.signal import Topic
from whomto.engine.features.wording import Route, Wording
from whomto.engine.features.work import their_work
from whomto.engine.graph.commonplace import most_sharing
from whomto.engine.graph.network import Network, texts_at
from whomto.engine.graph.org import active_reports, profile
from whomto.engine.kernels.arrays import Array, Pairs
from whomto.engine.ranking.model import Model
from whomto.engine.ranking.ranker import Ranked

_DID_NOT_HELP = np.float32(1e9)
_WORTH_ADDING = 0.15
"""A second tie is left out if it holds for more than this share of people."""


class Told(NamedTuple):
    """What is said of each pair. A clause is "" where there is none."""

    tie: Array
    among: Array
    """How many people the tie could have been said of. Infinite where there is no tie."""
    addition: Array
    """What the candidate works on, or else a second tie."""
    says_work: Array
    """Whether one of the two clauses says what the candidate works on."""


def reasons(network: Network, model: Model, ranked: Ranked) -> Array:
    """Return a sentence for each pair, or "" if nothing that the reader may see ties the two."""
    if not ranked.pairs.size:
        return np.zeros(0, object)
    found = told(network, model.topics, ranked.pairs, model.shares(ranked.features) > 0)
    roles = _roles(network, ranked.pairs.candidate, found)
    parts = zip(found.tie.tolist(), found.addition.tolist(), roles.tolist(), strict=True)
    return np.array([f"{a[:1].upper()}{a[1:]}{b and '; '}{b}{role}" for a, b, role in parts], object)


def has_reason(network: Network, model: Model, ranked: Ranked) -> Array:
    """Say for each pair whether `reasons` has a sentence for it. This is quicker, since it words nothing."""
    pairs, topics = ranked.pairs, model.topics
    found = np.zeros(pairs.size, bool)
    for describe in dict.fromkeys([*(topic.tie for topic in topics), *(topic.distant_tie for topic in topics)]):
        if describe and (rows := np.flatnonzero(~found)).size:
            found[rows] = np.isfinite(describe(network, pairs.take(rows)).among)
    return found


def told(network: Network, topics: Sequence[Topic], pairs: Pairs, helped: Array | None = None) -> Told:
    """Choose and word the clauses. `helped` has shape (topics, pairs), and says which topics raised each score."""
    near = _Ties(network, topics, pairs, helped)
    first = near.best()
    tie, among, aspect = near.worded(first), near.among_of(first), near.aspect[first]
    if (rows := np.flatnonzero(first < 0)).size:
        far = _Ties(network, topics, pairs.take(rows), None if helped is None else helped[:, rows], distant=True)
        choice = far.best()
        tie[rows], among[rows], aspect[rows] = far.worded(choice), far.among_of(choice), far.aspect[choice]

    # A tie that quotes a title or the person's own words has said what they work on.
    is_work = (near.aspect == "work")[:, None]
    says_work = (near.aspect[first] == "work") | np.array(['"' in clause for clause in tie.tolist()], bool)
    # The passage behind a fact mostly repeats the fact, so it gives way to their work.
    cited = np.flatnonzero(says_work & (near.aspect[first] == "people"))
    cited = cited[np.array([PROFILE_SAYS in clause for clause in tie[cited]], bool)]
    says_work[cited] = False
    wanted = np.isfinite(among) & ~says_work
    second = near.best(is_work & wanted)
    addition = near.worded(second, unless_in=tie)
    if (rows := np.flatnonzero(wanted & ~addition.astype(bool))).size:
        addition[rows] = their_work(network, pairs.take(rows)).clauses
    is_added = addition.astype(bool)
    tie[cited[is_added[cited]]] = [clause.partition(PROFILE_SAYS)[0] for clause in tie[cited[is_added[cited]]]]

    is_new = (near.aspect[:, None] != near.aspect[first]) & ~is_work & (first >= 0) & ~is_added
    second = near.best(is_new & (near.among <= most_sharing(network.population, _WORTH_ADDING)))
    addition = np.where(is_added, addition, near.worded(second, unless_in=tie))
    # Without titles and departments, a group that deals with them is the only hint at what they do.
    has_roles = network.has("title") or network.has("department")
    is_bare = wanted & ~addition.astype(bool) & (aspect != "groups") & (not has_roles)
    if (rows := np.flatnonzero(is_bare)).size and (of_groups := [t for t in topics if t.aspect == "groups"]):
        far = _Ties(network, of_groups, pairs.take(rows), None, distant=True)
        addition[rows] = far.worded(far.best(), unless_in=tie[rows])
    return Told(tie, among, addition, says_work | is_added)


def leading_tie(network: Network, model: Model, ranked: Ranked) -> tuple[str, Route | None]:
    """Return the clause that one pair's reason opens with, and the path that it describes, if it gives one."""
    helped = model.shares(ranked.features) > 0
    for distant in (False, True):
        near = _Ties(network, model.topics, ranked.pairs, helped, distant=distant)
        if (first := near.best())[0] >= 0:
            return near.worded(first)[0], near.wordings[first[0]].route(0)
    return "", None


def second_tie(network: Network, model: Model, pair: Pairs, reason: str) -> tuple[str, Route] | None:
    """Return a distant tie that one pair's reason gives after its first clause, and the path that it describes."""
    far = _Ties(network, model.topics, pair, None, distant=True)
    found = ((wording.clauses[0], wording.route(0)) for wording in far.wordings)
    return next(((clause, route) for clause, route in found if route and f"; {clause}" in reason), None)


def sentence(*clauses: str) -> str:
    text = "; ".join(filter(None, clauses))
    return text[:1].upper() + text[1:]


class _Ties:
    """What each topic can say of each pair. A choice is a topic's number for each pair, or -1 for none."""

    def __init__(
        self, network: Network, topics: Sequence[Topic], pairs: Pairs, helped: Array | None, *, distant: bool = False
    ) -> None:
        describers = [topic.distant_tie if distant else topic.tie for topic in topics]
        found = {describe: describe(network, pairs) for describe in dict.fromkeys(describers) if describe}
        nothing = Wording(pairs)
        # The last row says nothing, so that the choice -1 needs no case of its own.
        self.wordings = [*(found[describe] if describe else nothing for describe in describers), nothing]
        self.aspect = np.array([*(topic.aspect for topic in topics), ""])
        self.among = np.stack([wording.among for wording in self.wordings])
        self._cost = self.among.copy()
        if helped is not None:
            self._cost[:-1] *= np.where(helped, np.float32(1), _DID_NOT_HELP)

    def best(self, allowed: Array | bool = True) -> Array:
        cost = np.where(allowed, self._cost, np.inf)
        return np.where(np.isfinite(cost.min(axis=0)), cost.argmin(axis=0), -1)

    def among_of(self, choice: Array) -> Array:
        return self.among[choice, np.arange(len(choice))]

    def worded(self, choice: Array, unless_in: Array | None = None) -> Array:
        """Word the chosen clauses, but for those that name what the pair's text in `unless_in` names already."""
        clauses = np.full(len(choice), "", object)
        for topic in np.flatnonzero(np.bincount(choice + 1)[1:]).tolist():
            rows = np.flatnonzero(choice == topic)
            if unless_in is not None:
                rows = rows[~self.wordings[topic].repeats(rows, unless_in[rows])]
            clauses[rows] = self.wordings[topic].worded(rows)
        return clauses


def _roles(network: Network, candidates: Array, found: Told) -> Array:
    """Where nothing else says what the candidate does, end with their title, department or team size.

    Of somebody who has none of those, it says if they are new.
    """
    endings, wanted = np.full(len(candidates), "", object), np.isfinite(found.among) & ~found.says_work
    for column, template in (("title", WORKS_AS), ("department", WORKS_IN)):
        is_known = getattr(profile(network), column)[candidates] >= 0
        rows = np.flatnonzero(wanted & is_known)
        opening, roles = template.format(""), texts_at(network.people[column], candidates[rows])
        parts = zip(roles, found.tie[rows].tolist(), found.addition[rows].tolist(), strict=True)
        endings[rows] = ["" if role in a or role in b else opening + role for role, a, b in parts]
        wanted &= ~is_known
    endings[wanted & are_new(network, candidates)] = "; they had no contacts here until recently"
    reports = active_reports(network)[candidates]
    rows = np.flatnonzero(wanted & (reports > 1))
    endings[rows] = [f"; they lead a team of {count:,}" for count in reports[rows].tolist()]
    return endings
