"""One person's homepages and author profiles on their way from found to reviewed to fetched."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Literal

from whomto.profiles.authors import SERVICES, TWIN, author_address
from whomto.profiles.cache import Cache
from whomto.profiles.fetch import as_page, fetch_site, place
from whomto.profiles.find import Candidate, find_homepages, given_addresses
from whomto.profiles.identity import Subject
from whomto.profiles.pages import Page
from whomto.profiles.search import Hit, Search
from whomto.profiles.web import FetchError, Web

ReviewStatus = Literal["given", "sure", "waiting", "accepted", "rejected"]


@dataclass
class Dossier:
    subject: Subject
    cache: Cache
    reviews: Mapping[str, bool]
    """Whether each reviewed address was accepted."""
    has_twin: Callable[[], bool]
    """Whether somebody else on the list has the same name and affiliation. It takes a pass over the list."""
    failure: str | None = None
    """Why this run's search failed."""

    @property
    def _key(self) -> str:
        """The name of the cached results. It changes with the person's name or affiliation."""
        return f"found for {self.subject!r}"

    def _found(self) -> list[Candidate]:
        return [Candidate(**fields) for fields in self.cache.note(self._key) or []]

    def candidates(self) -> list[tuple[Candidate, ReviewStatus]]:
        known: dict[str, tuple[Candidate, ReviewStatus]] = {}
        for found in self._found():
            known[place(found.url)] = found, "waiting" if found.doubt else "sure"
        for url in given_addresses(self.subject)[0]:
            known[place(url)] = Candidate(url), "given"
        return self._reviewed(known, of_authors=False)

    def authors(self) -> list[tuple[Candidate, ReviewStatus]]:
        """The profiles at OpenAlex and ORCID that may be theirs."""
        notes = (self.cache.section("authors").note(f"{service} {self._key}") or [] for service in SERVICES)
        found = (Candidate(**fields) for note in notes for fields in note)
        return self._reviewed({place(c.url): (c, "waiting" if c.doubt else "sure") for c in found}, of_authors=True)

    def keep_authors(self, service: str, found: list[Candidate]) -> None:
        self.cache.section("authors").keep_note(f"{service} {self._key}", [asdict(candidate) for candidate in found])

    def _reviewed(
        self, known: dict[str, tuple[Candidate, ReviewStatus]], of_authors: bool
    ) -> list[tuple[Candidate, ReviewStatus]]:
        for url, accepted in self.reviews.items():
            if place(url) in known or bool(author_address(url)) == of_authors:
                candidate = known[place(url)][0] if place(url) in known else Candidate(url)
                known[place(url)] = candidate, "accepted" if accepted else "rejected"
        return list(known.values())

    def _with_status(self, *wanted: ReviewStatus) -> list[str]:
        return [candidate.url for candidate, status in self.candidates() if status in wanted]

    def homepages(self) -> list[str]:
        return self._with_status("given", "sure", "accepted")

    def waiting(self) -> list[str]:
        return self._with_status("waiting")

    def may_have_used(self, url: str) -> bool:
        """Whether facts may have come from an address. One that is not known here may be a homepage's subpage."""
        statuses = {place(candidate.url): status for candidate, status in self.candidates() + self.authors()}
        return statuses.get(place(url)) not in ("waiting", "rejected")

    def needs(self, search: Search) -> bool:
        """Whether they have no given homepage, and there is a service to ask."""
        urls, orcids = given_addresses(self.subject)
        return set(urls).isdisjoint(self.homepages()) and bool(orcids or search.services.can_search)

    async def find(self, web: Web, search: Search) -> None:
        earlier = [Hit(candidate.url, candidate.title) for candidate in self._found()]
        try:
            found = await find_homepages(web, search, self.cache, self.subject, earlier)
        except FetchError as error:
            self.failure = str(error)
            return
        if self.has_twin():
            found = [replace(one, doubt=one.doubt or TWIN) for one in found]
        self.cache.keep_note(self._key, [asdict(candidate) for candidate in found])

    async def fetch(self, web: Web) -> None:
        for homepage in self.homepages():
            self.cache.keep_note(f"site {homepage}", await fetch_site(web, self.cache, self.subject, homepage))

    def fetched(self) -> dict[str, str | None]:
        """For each address that was tried, None if it was fetched, or else why not."""
        rejected = set(map(place, self._with_status("rejected")))
        sites = (self.cache.note(f"site {homepage}") or {} for homepage in self.homepages())
        return {url: problem for site in sites for url, problem in site.items() if place(url) not in rejected}

    def pages(self) -> Iterator[Page]:
        downloads = (self.cache.download(url) for url, problem in self.fetched().items() if not problem)
        return map(as_page, {place(download.url): download for download in downloads if download}.values())

    def lack(self) -> str:
        """Why they have no homepage, or no page of it."""
        if homepages := self.homepages():
            return self.fetched().get(homepages[0]) or "not fetched yet; run `whomto profiles fetch`"
        if self.waiting():
            return "waiting for `whomto profiles review`"
        if self.candidates():
            return self.failure or "every page was rejected"
        if self.cache.note(self._key) is None:
            return self.failure or "no homepage was given, and no search was made"
        return self.failure or "no result looks like their homepage"
