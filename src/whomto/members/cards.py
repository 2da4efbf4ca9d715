"""A card: another person as one member sees them, with that member's own answer and any contact."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from whomto.engine.explain.role import beside_role
from whomto.engine.graph.absence import ABSENT
from whomto.engine.graph.keys import key_at, row_of_key
from whomto.engine.graph.network import Network, row_of, texts_at
from whomto.engine.graph.people import Person
from whomto.errors import UnknownPersonError
from whomto.lists.live import LiveData
from whomto.members.contact import Contact, Contacts
from whomto.members.requests import RequestLog
from whomto.store.feedback import Said


@dataclass(frozen=True)
class Card:
    person: Person
    reason: str | None = None
    verdict: str | None = None
    comment: str | None = None
    mutual: bool = False
    """True only if both want to meet. What the other has said is otherwise never shown."""
    contact: Contact | None = None
    """Only if it is mutual, and their address may be shown."""
    requested: bool = False
    """Whether the wish was sent to them as a request."""


def row_taking_part(network: Network, person: str) -> int:
    row = row_of(network.people, person)
    if row is None or not network.eligible[row]:
        raise UnknownPersonError(ABSENT)
    return row


def key_taking_part(network: Network, key: str) -> int:
    if (row := row_of_key(network, key)) is None or not network.eligible[row]:
        raise UnknownPersonError(ABSENT)
    return row


def cards_at(network: Network, rows: list[int], said: dict[str, Said]) -> list[Card]:
    at = np.array(rows, np.int32)
    people, keys = Person.all_at(network, at), texts_at(network.people["key"], at)
    return [card_of(person, said.get(key)) for person, key in zip(people, keys, strict=True)]


def with_contacts(data: LiveData, network: Network, cards: dict[str, list[Card]]) -> dict[str, list[Card]]:
    """Complete the cards of people whom their reader wants to meet. `cards` are by the reader's key."""
    readers = [reader for reader, theirs in cards.items() if any(card.verdict == "interested" for card in theirs)]
    asked = {request[:2] for request in RequestLog(data.store.database).sent_by(readers)} if readers else set()
    contacts = cache(lambda reader: Contacts(data, network, reader, "match"))

    def completed(reader: str, card: Card) -> Card:
        if card.verdict != "interested":
            return card
        row = row_taking_part(network, card.person.id)
        shown = contacts(reader).of(row, reader) if card.mutual else None
        return replace(card, contact=shown, requested=(reader, key_at(network, row)) in asked)

    return cards | {reader: [completed(reader, card) for card in cards[reader]] for reader in readers}


def card_of(person: Person, mine: Said | None, reason: str | None = None) -> Card:
    reason = reason and beside_role(reason, person.title, person.department)
    return Card(person, reason, mine.verdict, mine.comment, bool(mine.mutual)) if mine else Card(person, reason)
