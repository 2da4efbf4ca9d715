"""Why somebody is not in a list, and why a list is empty."""

import numpy as np
import polars as pl

from whomto.network.arrays import Csr
from whomto.network.network import Network
from whomto.network.org import org, profile, teams
from whomto.ranking.admission import linked_to
from whomto.ranking.ranker import Ranker

_LINKED = {
    "follows": "You already follow them.",
    "messages": "You have already written to them.",
    "papers": "You have already written a paper together.",
}


def why_ruled_out(ranker: Ranker, person: int, candidate: int) -> str | None:
    """The rule that keeps `candidate` out of the person's list whatever the score, if one does."""
    network, query = ranker.network, ranker.query
    people = np.array([person], np.int32)
    only = Csr(np.array([0, 1]), np.array([candidate], np.int32), np.ones((1, 1), np.float32))
    if ranker.admission.admit(people, only).indices.size:
        return None
    if person == candidate:
        return "Nobody is in their own list."
    if not network.active[candidate]:
        return "They are not taking part."
    if not network.eligible[candidate]:
        return "They are not on the list of attendees or staff."
    verdict = ranker.admission.choices.feedback.filter(pl.col("person") == person, pl.col("candidate") == candidate)
    if "not-interested" in verdict["verdict"]:
        return "You said that you are not interested."
    if not query.include_known:
        if candidate in linked_to(network, people).indices:
            return _LINKED[network.link_kind]
        if "knows" in verdict["verdict"]:
            return "You said that you know them."
    if query.goal == "discover" and _is_close(network, person, candidate):
        return "They are in your own team or institution, which discover leaves out."
    return "They do not match the filters."


def _is_close(network: Network, person: int, candidate: int) -> bool:
    manager = org(network).manager
    shared = any(code[person] == code[candidate] >= 0 for code in (teams(network), profile(network).institution))
    return bool(shared or manager[person] == candidate or manager[candidate] == person)


def why_empty(ranker: Ranker, person: int) -> str:
    network, query = ranker.network, ranker.query
    name, people = network.people["name"][person], np.array([person], np.int32)
    nobody = Csr(np.zeros(2, np.int64), np.zeros(0, np.int32), np.zeros((0, 1), np.float32))
    if not ranker.admission.admit(people, nobody, at_least=1).indices.size:
        if query.same or query.other or query.group or query.goal == "discover":
            return f"Nobody new to {name} fits this goal and these filters. Try fewer of them."
        return f"{name} already knows, or has dismissed, everybody else."
    if network["facts"].height or network["papers"].height:
        missing = "an affiliation or topics, facts such as a school or an employer, or papers"
    else:
        missing = "a manager, a department, groups, follows, or facts such as a school or a skill"
    other = (
        "" if ranker.model.method == "auto" else f" The method is {ranker.model.method}; auto uses more kinds of data."
    )
    return f"Nothing in the data connects {name} to anybody new. Add {missing} for them.{other}"
