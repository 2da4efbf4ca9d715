"""How two colleagues are joined, as paths that can be drawn: the org chart, groups and people in common."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from whomto.engine.features.groups import groups_in_common
from whomto.engine.features.org import names_on
from whomto.engine.features.social import people_in_common
from whomto.engine.features.wording import first_named
from whomto.engine.graph.links import IN, OUT, are_mutual, ties
from whomto.engine.graph.network import Network
from whomto.engine.graph.org import org_route
from whomto.engine.kernels.sparse import lookup

_MOST_OF_A_KIND = 4
_FOLLOWING = {(True, True): "follow each other", (True, False): "follows", (False, True): "followed by"}


@dataclass(frozen=True)
class Tie:
    kind: Literal["org", "group", "common", "other"]
    nodes: list[str]
    """Names, from the person to the candidate."""
    relations: list[str]
    """One for each step."""
    sentence: str


def ties_between(network: Network, person: int, candidate: int, lead: str = "") -> list[Tie]:
    """Return the ties that `person` may see. One through what the clause `lead` names comes first."""
    me, them = network.names(np.array([person, candidate]))
    groups, people = groups_in_common(network, person, candidate), people_in_common(network, person, candidate)
    names = network.names(people).tolist()
    found = [
        Tie("group", [me, groups[at], them], ["member", "member"], f"You are both in {groups[at]}")
        for at in _named_first(lead, groups)
    ]
    for at in _named_first(lead, names):
        relations, sentence = _through(network, person, int(people[at]), candidate)
        found.append(Tie("common", [me, names[at], them], relations, sentence.format(names[at])))
    route, up = org_route(network, person, candidate)
    if route.size:
        names = names_on(network, route)
        relations = ["reports to"] * up + ["manages"] * (len(route) - 1 - up)
        found.append(Tie("org", names, relations, f"In the org chart: {' > '.join(['you', *names[1:]])}"))
    first = first_named(lead, (tie.nodes[1:-1] for tie in found))
    return found if first is None else [found.pop(first), *found]


def _named_first(lead: str, names: list[str]) -> list[int]:
    """Return the positions of the first few names, and before them that of the one in `lead`."""
    first = first_named(lead, ([name] for name in names))
    return sorted(range(len(names)), key=lambda at: at != first)[:_MOST_OF_A_KIND]


def _through(network: Network, person: int, via: int, candidate: int) -> tuple[list[str], str]:
    if network.link_kind == "papers":
        return ["wrote with"] * 2, "You both wrote with {}"
    if network.link_kind == "messages":
        return ["in touch"] * 2, "You have both been in touch with {}"
    if are_mutual(network):
        return ["knows"] * 2, "You both know {}"
    flags = lookup(ties(network).graph, np.array([person, via], np.int32), np.array([via, candidate], np.int32)) > 0
    out, back = flags[OUT].tolist(), flags[IN].tolist()
    first = "You follow {}" if out[0] else "You are followed by {}"
    second = "who follows them" if out[1] else "whom they follow"
    return [_FOLLOWING[step] for step in zip(out, back, strict=True)], f"{first}, {second}"
