"""All that the page of a member's list shows. Many members' pages are made together, with the same few queries."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from whomto.engine.candidates.query import Query
from whomto.engine.graph.links import all_groups
from whomto.engine.graph.network import Network, texts_at
from whomto.engine.graph.people import Person
from whomto.errors import InputError
from whomto.lists.live import LiveData
from whomto.lists.rankable import can_rank
from whomto.members.banners import Banners, banners_of
from whomto.members.cards import Card, card_of, key_taking_part, with_contacts
from whomto.members.filters import Filters, filters_of
from whomto.store.feedback import Said

if TYPE_CHECKING:
    from whomto.engine.ranking.ranker import Ranker

_LONGEST_LIST = 100


@dataclass(frozen=True)
class ListPage:
    cards: list[Card]
    filters: Filters
    banners: Banners


def list_pages(data: LiveData, query: Query, keys: Sequence[str]) -> list[ListPage | InputError]:
    """Return the page of the member with each key, or why they cannot have it.

    While a server derives views for a member's change, that member is absent here. `Member.list_page` waits instead.
    """
    with data.without_waiting():
        network, model = data.built() if can_rank(data) else (data.network(), None)
    readers: dict[str, int] = {}
    pages: dict[str, ListPage | InputError] = {}
    for key in keys:
        try:
            readers[key] = checked_reader(network, key, query)
        except InputError as error:
            pages[key] = error
    if readers:
        said = data.feedback.said_by(list(readers))
        cards: dict[str, list[Card]] = {key: [] for key in readers}
        if model is not None:
            cards |= _cards(data.ranker(query, list(readers.values()), (network, model)), readers, said)
        cards, banners = with_contacts(data, network, cards), banners_of(data, network, readers, said)
        for key, filters in zip(readers, filters_of(network, np.array(list(readers.values()))), strict=True):
            pages[key] = ListPage(cards[key], filters, banners[key])
    return [pages[key] for key in keys]


def checked_reader(network: Network, key: str, query: Query) -> int:
    """Return the row of the member with this key, or raise InputError if they may not ask this."""
    row = key_taking_part(network, key)
    if query.group is not None:
        theirs = texts_at(network["groups"]["name"], all_groups(network).of_person.row(row))
        if query.group.strip().lower() not in map(str.lower, theirs):
            raise InputError(f"You are in no group '{query.group}'. Choose one of your own.")
    if query.k > _LONGEST_LIST:
        raise InputError(f"A list holds at most {_LONGEST_LIST} people. Ask for fewer.")
    return row


def _cards(ranker: "Ranker", readers: Mapping[str, int], said: list[Said]) -> dict[str, list[Card]]:
    from whomto.engine.explain.lists import suggestions

    network, answers = ranker.network, {one[:2]: one for one in said}
    key_of, cards = {row: key for key, row in readers.items()}, {key: list[Card]() for key in readers}
    for block in ranker.blocks(np.array(sorted(key_of))):
        pairs, _, reasons = suggestions(ranker, block)
        people, others = Person.all_at(network, pairs.candidate), texts_at(network.people["key"], pairs.candidate)
        for row, other, person, reason in zip(pairs.person.tolist(), others, people, reasons, strict=True):
            cards[key_of[row]].append(card_of(person, answers.get((key_of[row], other)), reason))
    return cards
