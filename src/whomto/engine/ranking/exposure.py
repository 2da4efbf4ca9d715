"""Sharing out exposure: nobody is in too many `discover` lists, or heads too many `connect` lists.

Each candidate has a limited number of places in other people's lists. They are assigned by deferred acceptance (Gale
and Shapley, 1962): readers ask for their best candidates, and a candidate with too many readers keeps those with the
strongest claims. The whole assignment is then described by one cutoff for each candidate (Azevedo and Leshno, 2016).
So one list can be made alone, and is the same as when all are made together.
"""

from typing import NamedTuple

import numpy as np

from whomto.engine.candidates.query import Query
from whomto.engine.features.activity import recent_links
from whomto.engine.graph.network import Network
from whomto.engine.kernels.arrays import Array, Pairs, integer_hash

_LIST = Query().k
_MOST_READERS = 2500
"""Up to this many people, everybody's list takes part in the assignment. Beyond it, a sample does."""
_SAMPLE = 1200
_SHARE_OF_SAMPLE = 0.06  # Far enough below a tenth that chance in the sample does not take anybody over it.
_PRECEDENCE = 1000.0  # More than any difference between two scores.
_TRIES = 4
_FOR_ACTIVITY = 0.25
"""A scarce place goes a little sooner to a reader who has made links lately, as they are likelier to use it."""


class Exposure(NamedTuple):
    """A pair gets a place if its score, plus its reader's `priority`, reaches its candidate's `cutoff`.

    Both arrays have an entry for each person, or are empty where there is no limit.
    """

    priority: Array = np.zeros(0)
    cutoff: Array = np.zeros(0)

    def allows(self, pairs: Pairs, scores: Array) -> Array:
        if not self.cutoff.size:
            return np.ones(pairs.size, bool)
        return scores + self.priority[pairs.person] >= self.cutoff[pairs.candidate]


def most_lists(people: int) -> int:
    """Return in how many lists of ten one person may be: a tenth of them, or four times a fair share."""
    return max(people // 10, 4 * _LIST)


def readers_of(network: Network) -> Array:
    """Return the people, in ascending order, whose candidates `assign` needs."""
    people = np.flatnonzero(network.eligible).astype(np.int32)
    return people if len(people) <= _MOST_READERS else np.sort(people[np.argsort(integer_hash(people))[:_SAMPLE]])


def assign(network: Network, pairs: Pairs, scores: Array) -> Exposure:
    """Assign the places in `discover` lists. `pairs` has all that each of `readers_of` may be shown, best first."""
    people = int(network.eligible.sum())
    is_sample = people > _MOST_READERS
    places = int(_SHARE_OF_SAMPLE * _SAMPLE) if is_sample else most_lists(people)
    priority = _tie_breaks(network) + _FOR_ACTIVITY * np.log(recent_links(network) + 0.05)
    could_have = np.bincount(pairs.person, minlength=network.size).clip(max=_LIST)
    for _ in range(_TRIES):
        found = Exposure(priority, _cutoffs(network, pairs, scores + priority[pairs.person], _LIST, places))
        short = np.bincount(pairs.person[found.allows(pairs, scores)], minlength=network.size) < could_have
        if is_sample or not short.any():
            break
        priority = priority + _PRECEDENCE * short  # Those who have nobody else to turn to choose first.
    return found


def assign_first_places(network: Network, pairs: Pairs, scores: Array) -> Exposure:
    """Assign the first places in `connect` lists, so that nobody heads more than a quarter of them."""
    priority, places = _tie_breaks(network), max(len(readers_of(network)) // 4, _LIST)
    return Exposure(priority, _cutoffs(network, pairs, scores + priority[pairs.person], 1, places))


def _tie_breaks(network: Network) -> Array:
    return 0.01 * integer_hash(np.arange(network.size))


def _cutoffs(network: Network, pairs: Pairs, claims: Array, asks: int, places: int) -> Array:
    """Each reader asks for their best `asks` open candidates, until no candidate has more readers than `places`."""
    cutoff = np.full(network.size, -np.inf)
    while True:
        asked = np.flatnonzero(pairs.places() < asks)
        asked = asked[np.lexsort((-claims[asked], pairs.candidate[asked]))]
        first_refused = np.flatnonzero(Pairs(pairs.candidate[asked], asked).places() == places)
        if not first_refused.size:
            return cutoff
        refused, accepted = asked[first_refused], asked[first_refused - 1]
        # Halfway, so that the last bit of a score cannot change who is accepted.
        halfway = (claims[accepted] + claims[refused]) / 2
        cutoff[pairs.candidate[refused]] = np.nextafter(halfway, np.inf)
        open_to = claims >= cutoff[pairs.candidate]
        pairs, claims = pairs.take(open_to), claims[open_to]
