"""Which pages are a person's homepages: given, sure, or to be reviewed."""

import asyncio
import re
from dataclasses import dataclass, replace
from itertools import combinations
from urllib.parse import urlsplit

from whomto.profiles.cache import Cache
from whomto.profiles.fetch import get_page, is_within, place
from whomto.profiles.homepage import LIKELY, chance
from whomto.profiles.identity import Subject, lead, words
from whomto.profiles.pages import Page
from whomto.profiles.search import Hit, Search, orcid_id
from whomto.profiles.web import FetchError, Web, web_address

_WORTH_A_LOOK = 0.15
_MANY_NAMESAKES = 2
# Sites that have a page for everybody, with little on it that the person wrote.
_DIRECTORY = re.compile(
    r"(^|\.)(scholar\.google|dblp|linkedin|researchgate|orcid|semanticscholar|wikipedia|twitter|facebook|instagram"
    r"|youtube|arxiv|openreview|scopus|webofscience|researcherid)\.[\w.-]+$|^(www\.)?(x|github)\.com$|^dl\.acm\.org$"
)


@dataclass(frozen=True)
class Candidate:
    url: str
    title: str = ""
    chance: float | None = None
    doubt: str | None = None
    """Why it needs review; None if it is sure."""


def as_address(text: str) -> str | None:
    """An address as people type it, perhaps without http://."""
    is_bare = re.match(r"([\w-]+\.)+\w{2,}(:\d+)?(/|$)", text.strip())
    return web_address(f"http://{text.strip()}" if is_bare else text)


def given_addresses(subject: Subject) -> tuple[list[str], list[str]]:
    """The web addresses and the ORCID iDs in their homepage cell."""
    entries = re.split(r"[,;|]?\s+|[,;|](?=https?://|www\.)", (subject.homepage or "").strip())
    urls = [url for entry in entries if not orcid_id(entry) and (url := as_address(entry))]
    return urls, list(filter(None, map(orcid_id, entries)))


async def find_homepages(
    web: Web, search: Search, cache: Cache, subject: Subject, earlier: list[Hit]
) -> list[Candidate]:
    """Those in the person's own ORCID record, or else a search's results and `earlier` ones. Raises FetchError."""
    orcids = given_addresses(subject)[1]
    own = [url for orcid in orcids for text in await search.listed(orcid, cache) if (url := as_address(text))]
    hits = [Hit(url) for url in own if not _is_directory(url)]
    if not (vouched := bool(hits)):
        found = dict([*earlier, *await search.hits(subject, cache)])
        hits = [Hit(url, title) for url, title in found.items() if not _is_directory(url)]
    judged = await asyncio.gather(*(_judge(web, cache, subject, hit, vouched) for hit in hits))
    distinct: dict[str, tuple[Candidate, Page]] = {}
    for candidate, page in sorted(judged, key=lambda pair: (bool(pair[0].doubt), -(pair[0].chance or 0))):
        is_covered = any(not kept.doubt and is_within(subject, at.url, page.url) for kept, at in distinct.values())
        has_surname = subject.name_words[-1] in words(f"{page.title} {lead(page)}")
        if not is_covered and (vouched or (has_surname and (candidate.chance or 0) >= _WORTH_A_LOOK)):
            distinct.setdefault(place(page.url), (candidate, page))
    sure = [pair for pair in distinct.values() if not pair[0].doubt]
    doubt = None if vouched or _are_linked(sure) else "another site fits as well, and neither links to the other"
    # Where several others have the name, somebody at the same institution may have it too.
    others = [page for found, page in distinct.values() if found.doubt and (found.chance or 0) >= LIKELY]
    is_common = sum(subject.is_named_in(page.title) for page in others) >= _MANY_NAMESAKES
    if is_common and not vouched and not any(subject.has_address_on(page) for _, page in sure):
        doubt = "several people have this name, and it does not show their e-mail"
    return [replace(candidate, doubt=candidate.doubt or doubt) for candidate, _ in distinct.values()]


def _is_directory(url: str) -> bool:
    return bool(_DIRECTORY.search(urlsplit(url).hostname or ""))


async def _judge(web: Web, cache: Cache, subject: Subject, hit: Hit, vouched: bool) -> tuple[Candidate, Page]:
    try:
        page, doubt = await get_page(web, cache, hit.url), None
    except FetchError as error:
        page, doubt = Page(hit.url, hit.title), f"not read: {error}"
    likelihood = chance(subject, page)
    if likelihood < LIKELY:
        doubt = doubt or "it may be another kind of page"
    elif not (vouched or subject.is_confirmed_by(page)):
        lack = (
            "their name with their affiliation, or has another e-mail"
            if subject.affiliation
            else "their e-mail, and no affiliation is known"
        )
        doubt = doubt or f"it may be a namesake's: it does not show {lack}"
    return Candidate(hit.url, page.title[:200], round(likelihood, 2), doubt), page


def _are_linked(found: list[tuple[Candidate, Page]]) -> bool:
    """Whether links join all these pages. One person's pages usually link to each other, but namesakes' do not."""
    places = [{place(candidate.url), place(page.url)} for candidate, page in found]
    links = [{place(url) for link in page.links if (url := web_address(link.url))} for _, page in found]
    group = list(range(len(found)))
    for a, b in combinations(range(len(found)), 2):
        if places[a] & links[b] or places[b] & links[a] or found[a][1].text == found[b][1].text:
            group = [group[a] if number == group[b] else number for number in group]
    return len(set(group)) <= 1
