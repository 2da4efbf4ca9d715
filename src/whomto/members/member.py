"""What one person may see and do. The web app goes through here for all that a member asks."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import polars as pl

from whomto.engine.candidates.query import ListOptions, query_of
from whomto.engine.graph.absence import ABSENT
from whomto.engine.graph.keys import key_at, possible_keys, row_of_key
from whomto.engine.graph.links import are_mutual, followees, groups
from whomto.engine.graph.network import Network, texts_at
from whomto.engine.graph.overrides import Participation
from whomto.engine.graph.people import Person, Reference, find
from whomto.engine.graph.unnamed import AbsentNames
from whomto.errors import InputError, UnknownPersonError
from whomto.lists.live import LiveData, Snapshot
from whomto.lists.rankable import can_rank
from whomto.members import contact
from whomto.members.banners import Banners, banners_of
from whomto.members.bookmarks import papers_on_profile, set_bookmark
from whomto.members.cards import Card, cards_at, key_taking_part, row_taking_part, with_contacts
from whomto.members.contact import Contacts
from whomto.members.filters import Filters, filters_of
from whomto.members.finding import Results, introducer_of, results, shown_answers
from whomto.members.list_pages import ListPage, checked_reader, list_pages
from whomto.privacy.facts import RELATIONS, Fact, OwnFacts, shown_facts, web_address
from whomto.privacy.own_words import OwnWords, checked_edits, checked_topics, own_words, set_topics
from whomto.store.feedback import Said

if TYPE_CHECKING:
    from whomto.engine.explain.why import Explanation
    from whomto.engine.ranking.ranker import Ranker

__all__ = ["RELATIONS", "Card", "Fact", "Filters", "Member", "OwnWords", "Profile"]

_TOO_LITTLE = "They are not in your list, since too little that you may see joins the two of you."


@dataclass(frozen=True)
class Profile:
    person: Person
    homepage: str | None
    """Starts with http:// or https://."""
    country: str | None
    facts: list[Fact]
    card: Card
    papers: dict[str, bool]
    """The title of each of their papers, and whether the reader has bookmarked it."""
    words: dict[str, str]
    """Those of about, seeks and offers that they have answered. A job search is left out for a colleague."""
    introducer: Person | None
    """Who knows both, and could introduce them."""
    followed: bool
    """Whether the reader follows them. It is never so in an undirected graph."""


class Member:
    """Others are given by their exact ids. Whoever is absent or unknown gets one and the same answer."""

    def __init__(self, data: LiveData, snapshot: Snapshot, row: int) -> None:
        people = snapshot.network.people
        if not people["member"][row]:
            raise UnknownPersonError(ABSENT)
        self._data, self._snapshot = data, snapshot
        self.key: str = people["key"].item(row)
        self.id: str = people["public_id"].item(row)
        self.email: str | None = people["email"].item(row)

    @classmethod
    def by_reference(cls, data: LiveData, person: Reference) -> "Member":
        snapshot = data.snapshot()
        return cls(data, snapshot, find(snapshot.network, person))

    @classmethod
    def by_key(cls, data: LiveData, key: str, snapshot: Snapshot) -> "Member | None":
        """Return None if the key's person is not on the list."""
        if (row := row_of_key(snapshot.network, key)) is None or not snapshot.network.people["member"][row]:
            return None
        return cls(data, snapshot, row)

    @cached_property
    def person(self) -> Person:
        return Person.at(self._data.visible(self._snapshot), self._row(self._snapshot.network))

    def status(self) -> Participation:
        network = self._data.snapshot().network
        return self._data.overrides.read().status_of(network, self._row(network))

    def set_status(self, status: str) -> None:
        """in, paused or out. Either of the last two takes one out of everything, on the next request."""
        if status not in ("in", "paused", "out"):
            raise InputError(f"'{status}' is no status. Choose in, paused or out.")
        log, network = self._data.overrides, self._data.snapshot().network
        row = self._row(network)
        is_needed = not log.read().is_agreed(network.people["consent"][row]) or row in possible_keys(network)["row"]
        with self._data.changing(self.key):
            log.set_status(self.key, status, is_needed=is_needed)

    def suggestions(self, **options: Unpack[ListOptions]) -> list[Card]:
        return self.list_page(**options).cards

    def list_page(self, **options: Unpack[ListOptions]) -> ListPage:
        """Return the suggestions, with the filters and the banners that stand above them."""
        with self._data.without_waiting(self.id):
            (found,) = list_pages(self._data, query_of(options), [self.key])
        if isinstance(found, InputError):
            raise found
        return found

    def advice(self, **options: Unpack[ListOptions]) -> str | None:
        """Why the list is empty; None if it is not."""
        from whomto.engine.explain.why import explain_empty

        if not can_rank(self._data):
            return "Nothing but names is known of anybody yet. Add facts about yourself."
        with self._data.without_waiting(self.id):
            return None if self.suggestions(**options) else explain_empty(*self._ranker(options))

    def is_alone(self) -> bool:
        """Whether nobody else takes part."""
        return int(self._taking_part()[0].eligible.sum()) == 1

    def filters(self) -> Filters:
        network, me = self._taking_part()
        return filters_of(network, np.array([me]))[0]

    def banners(self) -> Banners:
        """Return one's `matches`, and those who are `asking` to meet."""
        network, me = self._taking_part()
        return banners_of(self._data, network, {self.key: me}, self._said().values())[self.key]

    def known(self) -> list[Card]:
        """Those whom one is linked to or has said that one knows, by name."""
        from whomto.engine.candidates.filter import linked_to

        (network, me), said = self._taking_part(), self._said()
        linked = {*linked_to(network, np.array([me], np.int32)).indices.tolist()} - {me}
        linked |= {row_of_key(network, other) for other in said if said[other].verdict == "knows"} - {None}
        cards = self._cards(network, [row for row in linked if network.eligible[row]], said)
        return sorted(cards, key=lambda card: (card.person.name, card.person.id))

    def answered(self) -> list[Card]:
        """One's own verdicts and comments, latest first."""
        (network, _), said = self._taking_part(), self._said()
        times = self._data.feedback.answer_times(self.key) if said else {}
        latest = sorted(said, key=lambda other: times.get(other, 0), reverse=True)
        rows = (row_of_key(network, other) for other in latest if said[other].verdict or said[other].comment)
        return self._cards(network, [row for row in rows if row is not None and network.eligible[row]], said)

    def feedback(
        self, candidate: str, verdict: str | None = None, *, comment: str | None = None, share_address: bool = False
    ) -> Card:
        """Give a `verdict` on a `candidate`, a `comment` or both.

        With the verdict `interested`, `share_address` says whether they may see one's address once it is mutual.
        """
        network, other = self._other(candidate)
        if (key := key_at(network, other)) == self.key:
            raise InputError(f"Feedback is about somebody else, but both people are {self.person.name}.")
        said = self._data.feedback.record(self.key, key, verdict, comment)
        if verdict and said.verdict == "interested" and not self.has_work_address():
            contact.share_address(self._data.store.database, "match", self.key, key, share_address)
        return self._cards(network, [other], self._said())[0]

    def has_work_address(self) -> bool:
        """Return whether colleagues see one's address once introduced, without being asked for agreement."""
        network, me = self._taking_part()
        return Contacts(self._data, network, self.key).is_shown(me, None)

    def search(self, text: str, *, page: int = 1) -> Results:
        """Find people by name, role, topic or meaning. Whole names come first.

        Args:
            text: A name or a part of one, a few words, or a question.
            page: Which 30 people to return. The result's `total` counts them all.
        """
        with self._data.without_waiting(self.id):
            return results(*self._taking_part(), text, page)

    def profile(self, candidate: str) -> Profile:
        """Of their groups, it has only one's own, and no sensitive one."""
        with self._data.without_waiting(self.id, candidate):
            network, other = self._other(candidate)
        person, me = Person.at(network, other), key_taking_part(network, self.key)
        mine = texts_at(network["groups"]["name"], groups(network).of_person.row(me))
        facts = [
            fact
            for fact in shown_facts(network, other, network)
            if fact.relation != "homepage" and (fact.relation != "group" or fact.entity in mine)
        ]
        homepage, country = (network.people[column][other] for column in ("homepage", "country"))
        (card,) = self._cards(network, [other], self._said())
        followed = network.link_kind == "follows" and not are_mutual(network) and other in followees(network).row(me)
        words, introducer = shown_answers(network, me, other), introducer_of(network, me, other)
        papers = papers_on_profile(network, other, facts, self._data.overrides, self.key)
        return Profile(person, web_address(homepage), country, facts, card, papers, words, introducer, followed)

    def bookmark(self, author: str, title: str, *, keep: bool = True) -> None:
        """Bookmark a paper. It counts in the next list, and nobody else sees it.

        Args:
            author: The id of somebody whose profile shows the paper.
            title: The paper's title, as that profile has it.
            keep: False removes the bookmark.
        """
        if title not in self.profile(author).papers:
            raise InputError(f"That profile has no paper '{title}'.")
        with self._data.changing(self.key):
            set_bookmark(self._data.overrides, self.key, title, keep=keep)

    def why(self, candidate: str, **options: Unpack[ListOptions]) -> "Explanation":
        """Nothing is told that rests on private rows alone: a share without evidence, or being a candidate at all.

        There is no score, and shares are parts of 1, since a formula's score may count private contacts.
        """
        from whomto.engine.explain.why import Explanation, explain

        if not can_rank(self._data):
            self._other(candidate)
            return Explanation(self.person.id, candidate, "not-a-candidate", _TOO_LITTLE)
        with self._data.without_waiting(self.id, candidate):
            ranker, me = self._ranker(options)
        found = explain(ranker, me, other := row_taking_part(ranker.network, candidate))
        shown = [share for share in found.shares if share.evidence]
        whole = sum(abs(share.share) for share in shown) or 1
        found = replace(found, score=None, shares=[replace(each, share=each.share / whole) for each in shown])
        mine = self._said().get(key_at(ranker.network, other))
        is_anothers = found.status == "dismissed" and not (mine and mine.verdict == "not-interested")
        if found.status in ("no-reason", "not-a-candidate") or is_anothers:
            return replace(found, status="not-a-candidate", summary=_TOO_LITTLE)
        return found

    def words(self) -> OwnWords:
        """Return what one says of oneself: about, seeks, offers, title and topics."""
        network = self._data.network()
        return own_words(network, self._row(network), self._facts())

    def set_words(
        self,
        *,
        about: str | None = None,
        seeks: str | None = None,
        offers: str | None = None,
        title: str | None = None,
        topics: str | Iterable[str] | None = None,
    ) -> None:
        """Change what is given. It counts in the next list, and outlasts later imports. An empty text clears one.

        Args:
            about: What one works on.
            seeks: What one is looking for.
            offers: What one can offer.
            title: One's job title.
            topics: All of one's topics, as a list or with commas between them.
        """
        imported, typed = self._data.snapshot().network, {"about": about, "seeks": seeks, "offers": offers}
        edits = checked_edits(imported, self._row(imported), typed | {"title": title})
        wanted = None if topics is None else checked_topics(topics)
        with self._data.changing(self.key):
            self._data.overrides.edit_words(self.key, edits)
            if wanted is not None:
                set_topics(self._facts, wanted)
        self._build_for_first_texts()

    def _build_for_first_texts(self) -> None:
        """A model that was built before anybody had written anything does not read texts."""
        from whomto.engine.features.meaning import COMPLEMENT, SUBJECT

        model, network = self._data.snapshot().model, self._data.network()
        needed = {signal.name for signal in (SUBJECT, COMPLEMENT) if signal.has_data(network)}
        if model and model.method == "auto" and not needed.issubset(model.signal_names):
            self._data.build_again()

    def facts(self) -> list[Fact]:
        """One's own, hidden ones too. Papers, groups and a homepage are among them."""
        return self._facts().all()

    def add_fact(self, relation: str, entity: str, year: int | None = None, end_year: int | None = None) -> None:
        with self._data.changing(self.key):
            self._facts().add(Fact(relation, entity, year, end_year))

    def correct_fact(
        self,
        relation: str,
        entity: str,
        *,
        to: str,
        year: int | None = None,
        end_year: int | None = None,
        id: str | None = None,
    ) -> None:
        """Give a fact the entity `to`, a `year` and an `end_year`. `id` picks one of several with this `entity`."""
        with self._data.changing(self.key):
            self._facts().correct(relation, entity, id, Fact(relation, to, year, end_year))

    def hide_fact(self, relation: str, entity: str, *, id: str | None = None) -> None:
        """Hide a fact, through later imports too, or delete an added one. Without `id`, all its periods go."""
        with self._data.changing(self.key):
            self._facts().hide(relation, entity, id)

    def show_fact(self, relation: str, entity: str, *, id: str | None = None) -> None:
        with self._data.changing(self.key):
            self._facts().show(relation, entity, id)

    def data(self) -> dict[str, Any]:
        """All that the workspace holds on the person, ready for JSON."""
        from whomto.privacy.download import held_on

        now = self._data.snapshot()
        data = held_on(self._data.store, now.manifest, now.network, self._data.visible(now), self._row(now.network))
        return data | {"status": self.status()}

    def _row(self, network: Network) -> int:
        if (row := row_of_key(network, self.key)) is None or not network.people["member"][row]:
            raise UnknownPersonError(ABSENT)
        return row

    def _facts(self) -> OwnFacts:
        snapshot = self._data.snapshot()
        me, visible = self._row(snapshot.network), self._data.visible(snapshot)
        absent = AbsentNames(visible.people.filter(pl.col("key") != self.key))
        return OwnFacts(self._data.overrides, self.key, shown_facts(snapshot.network, me, visible), absent)

    def _said(self) -> dict[str, Said]:
        """Return one's own feedback, by the candidate's key."""
        return {said.candidate: said for said in self._data.feedback.said_by([self.key])}

    def _cards(self, network: Network, rows: list[int], said: dict[str, Said]) -> list[Card]:
        return with_contacts(self._data, network, {self.key: cards_at(network, rows, said)})[self.key]

    def _taking_part(self) -> tuple[Network, int]:
        network = self._data.network()
        return network, key_taking_part(network, self.key)

    def _other(self, candidate: str) -> tuple[Network, int]:
        network, _ = self._taking_part()
        return network, row_taking_part(network, candidate)

    def _ranker(self, options: ListOptions) -> tuple["Ranker", int]:
        """Return a ranker for the member's own list, and their row in its network."""
        query, (network, model) = query_of(options), self._data.built()
        me = checked_reader(network, self.key, query)
        return self._data.ranker(query, [me], (network, model)), me
