"""Ties between two people who have no contact in common: by a contact's contacts, or by a team, group or department.

A clause names at most one person, who is close to the reader and knows the candidate. It only counts the others.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from whomto.engine.features.contacts import shown_messages
from whomto.engine.features.wording import Text, Wording, Words, named
from whomto.engine.graph.commonplace import LARGE_CIRCLE, is_rare, most_sharing, telling_groups, well_known
from whomto.engine.graph.links import EITHER, IN, Sets, are_mutual, ties
from whomto.engine.graph.network import Network, view
from whomto.engine.graph.org import org, profile
from whomto.engine.kernels.arrays import Array, Csr, Pairs
from whomto.engine.kernels.sparse import TwoHops, heaviest, lookup

_CONTACTS_TRIED, _GROUPS_TRIED = 24, 8
_PART_OF_CONTACTS, _PART_OF_CIRCLE = 0.06, 0.02
"""Somebody well known has links everywhere. This part of them must go to the contact's contacts, or into the circle."""
_FEWEST_IN_THREE_STEPS = 3  # Nearly any two people are joined by one or two such paths.
_MOST_PER_LINK = 30  # One link out of a larger circle is chance.


class Verb(NamedTuple):
    """How a link and its reverse are worded: after "you" or "they", and on a line of a drawing."""

    forward: str
    back: str
    label: str


_VERBS = {
    "follows": Verb("follow", "are followed by", "follows"),
    "messages": Verb("have been in touch with", "have been in touch with", "in touch"),
}


def verb_of(network: Network) -> Verb:
    if are_mutual(network):
        return Verb("know", "know", "knows")
    return _VERBS.get(network.link_kind, Verb(*["wrote with"] * 3))


class ShownLinks(NamedTuple):
    """The links that a reason may use, with the channels of `ties`."""

    own: Csr
    """For their owner's eyes."""
    public: Csr


def shown_links(network: Network) -> ShownLinks:
    return _shown_messages(network) if network.link_kind == "messages" else ShownLinks(*[ties(network).graph] * 2)


@view
def _shown_messages(network: Network) -> ShownLinks:
    own, public = shown_messages(network)[:2]
    return ShownLinks(*(graph.weighted(*[graph.values[:, 0]] * 3) for graph in (own, public)))


def are_linked(network: Network, pairs: Pairs) -> Array:
    return lookup(shown_links(network).own, *pairs)[EITHER] > 0


def sums_between(hops: TwoHops, first: Array, second: Array) -> tuple[Array, Array]:
    """Return `hops.sums_and_vias` for ends that come in any order, and may repeat."""
    keys, places = np.unique(first.astype(np.int64) << 32 | second, return_inverse=True)
    sums, vias = hops.sums_and_vias(Pairs((keys >> 32).astype(np.int32), keys.astype(np.int32)))
    return sums[:, places], vias[:, places]


def rarity(network: Network) -> Array:
    """A weight for each person that is largest for those with the fewest contacts, and 0 if they may not be named."""
    return network.active / np.log(shown_links(network).public.degrees() + 2)


class _Best(NamedTuple):
    """For each pair, the best of the reader's contacts or circles: which, the count through it, and the rarest via."""

    which: Array
    links: Array
    via: Array
    among: Array


def _best(network: Network, hops: TwoHops, choices: Csr, pairs: Pairs, part: float) -> _Best:
    """`choices` has a row for each reader, with sizes as values. `hops` lead from the candidate to a choice."""
    asked = np.flatnonzero(~are_linked(network, pairs))
    tried = choices.take(pairs.person[asked])
    pair = asked[tried.rows()]
    (count, _), (_, via) = sums_between(hops, pairs.candidate[pair], tried.indices)
    among = tried.values[:, 0] / np.maximum(count, 0.5) ** 2
    candidate, indptr = pairs.candidate[pair], hops.left.indptr
    least = well_known(network)[candidate] * np.maximum(part * (indptr[candidate + 1] - indptr[candidate]), 1)
    order = np.flatnonzero(count > least)
    order = order[np.lexsort((among[order], pair[order]))]
    order = order[np.diff(pair[order], prepend=-1) > 0]
    best = _Best._make([*np.zeros((3, pairs.size), np.int32), np.full(pairs.size, np.inf, np.float32)])
    for found, values in zip(best, (tried.indices, count, via, among), strict=True):
        found[pair[order]] = values[order]
    return best


class Circles(NamedTuple):
    """The circles of each reader, with their sizes, and the links that lead from a candidate into a circle."""

    of_reader: Csr
    hops: TwoHops


@view
def contact_circles(network: Network) -> Circles:
    """Here a circle is the contacts of one of the reader's contacts. People whom very many know are left out."""
    own, public = shown_links(network)
    degree = public.degrees()
    passable = network.active & (degree <= most_sharing(network.population, 0.1))
    tried = heaviest(own.weighted(degree[own.indices]).where(passable[own.indices]), _CONTACTS_TRIED)
    weights = passable, passable * rarity(network)
    return Circles(tried, TwoHops.of(public, public, [(EITHER, weight, EITHER) for weight in weights]))


def three_steps(network: Network, pairs: Pairs) -> Wording:
    """Count the candidate's contacts who know one contact of the reader's. Nobody knows both, so nobody is named.

    This is the weakest tie. Where there is an org chart, its ties fill the lists better.
    """
    if network.has("manager"):
        return Wording(pairs)
    tried, hops = contact_circles(network)
    _, count, _, among = _best(network, hops, tried, pairs, _PART_OF_CONTACTS)
    noun, verb = ("co-authors", "wrote with") if network.link_kind == "papers" else ("contacts", "know")

    def each(template: str) -> Words:
        return lambda rows: map(template.format, np.rint(count[rows]).astype(int).tolist())

    clause = each(f"{{:,}} of their {noun} {verb} one of yours")
    stops, relations = (each(f"One of your {noun}"), each(f"{{:,}} of their {noun}")), (verb,) * 3
    holds = count >= _FEWEST_IN_THREE_STEPS
    return Wording(pairs).when_worded(holds, clause, *stops, among=8 * among, relations=relations)


def _circles(network: Network, sets: Sets, most: int) -> Circles:
    of_person, members = sets
    size = members.degrees()[of_person.indices]
    smallest = heaviest(of_person.weighted(1 / size).where(is_rare(network, size, LARGE_CIRCLE)), most)
    hops = TwoHops.of(shown_links(network).public, of_person, [(IN, w, 0) for w in (network.active, rarity(network))])
    return Circles(smallest.weighted(1 / smallest.values[:, 0]), hops)


def sets_by_code(network: Network, code: Array) -> Sets:
    known = np.flatnonzero(code >= 0)
    return Sets.of(known, code[known], network.size, code.max(initial=-1) + 1)


@view
def team_sets(network: Network) -> Sets:
    """A team is a manager and their reports, and has the manager's number."""
    manager, _, reports = org(network)
    managed, managers = np.flatnonzero(manager >= 0), np.flatnonzero(reports)
    return Sets.of(np.append(managed, managers), np.append(manager[managed], managers), network.size, network.size)


@view
def team_circles(network: Network) -> Circles:
    return _circles(network, team_sets(network), 2)


@view
def department_circles(network: Network) -> Circles:
    return _circles(network, sets_by_code(network, profile(network).department), 1)


@view
def group_circles(network: Network) -> Circles:
    return _circles(network, telling_groups(network), _GROUPS_TRIED)


def _links_from(network: Network, pairs: Pairs, circles: Circles, where: str, name: Callable[[Array], Text]) -> Wording:
    """Name a member of one of the reader's circles who links to the candidate.

    `where` says which circle it is. Its {2} is filled by `name`, which is given the circles' numbers.
    """
    circle, count, via, among = _best(network, circles.hops, circles.of_reader, pairs, _PART_OF_CIRCLE)
    verb, wording = verb_of(network), Wording(pairs)
    values = named(network, via), count, name(circle)
    # The circle must link to them more than people at large do, or else this would only say that they are well known.
    indptr = shown_links(network).public.indptr
    share = count / np.maximum(indptr[pairs.candidate + 1] - indptr[pairs.candidate], 1)
    size = np.where(count > 0, among, 0) * count**2
    holds = (among <= _MOST_PER_LINK) & (share * network.population >= size)
    among, relations = _MOST_PER_LINK * np.sqrt(among), ("colleague", verb.label)
    for number, template in (
        (count == 1, f"they {verb.back} {{0}}, who is {where}"),
        (count > 1, f"they {verb.back} {{1:,}} people {where}, including {{0}}"),
    ):
        wording.when(holds & number, template, *values, among=among, relations=relations)
    return wording


def links_from_team(network: Network, pairs: Pairs) -> Wording:
    return _links_from(network, pairs, team_circles(network), "in your team", lambda team: named(network, team))


def links_from_department(network: Network, pairs: Pairs) -> Wording:
    department = Text(network.people["department"], pairs.person)
    return _links_from(network, pairs, department_circles(network), "in {2}", lambda _: department)


def links_from_groups(network: Network, pairs: Pairs) -> Wording:
    names = network["groups"]["name"]
    return _links_from(network, pairs, group_circles(network), "in your group {2}", lambda group: Text(names, group))
