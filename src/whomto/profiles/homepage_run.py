"""Find, review and fetch the homepages of many people."""

from collections.abc import Iterable
from dataclasses import astuple

import polars as pl

from whomto.engine.graph.people import Reference
from whomto.engine.graph.tables import NUMBER, TEXT
from whomto.errors import InputError
from whomto.profiles.authors import author_address
from whomto.profiles.crawl import Crawl
from whomto.profiles.dossier import Dossier
from whomto.profiles.find import as_address
from whomto.profiles.listed import ListedPeople
from whomto.profiles.results import Crawled, Missing
from whomto.profiles.reviews import record_reviews
from whomto.profiles.search import Search, Services
from whomto.profiles.services import outage_error
from whomto.profiles.withdrawing import ENRICHED, EXTRACTED, withdraw
from whomto.progress import Progress

_REVIEW_COLUMNS = ("person", "name", "affiliation", "status", "url", "title", "chance", "doubt")
_REVIEW_SCHEMA = {column: NUMBER if column == "chance" else TEXT for column in _REVIEW_COLUMNS}


def find_all(dossiers: list[Dossier], crawl: Crawl, services: Services, *, refresh: bool) -> Crawled:
    web, search = crawl.web(), Search(crawl.services(), services)
    wanted = [dossier for dossier in dossiers if dossier.needs(search)]
    if not wanted and not any(dossier.candidates() for dossier in dossiers):
        raise InputError(
            "No homepage was given, and there is nothing to search with. Give --searxng URL, "
            "set WHOMTO_BRAVE_KEY, give --orcid, or import a homepage column."
        )
    for dossier in wanted if refresh else ():
        dossier.cache.erase_notes()
        dossier.cache.erase_downloads()
    crawl.each("Searching", wanted, lambda dossier: dossier.find(web, search))
    if outage := search.outage():
        raise outage_error(outage)
    return _crawled(dossiers, [len(dossier.homepages()) for dossier in dossiers], {})


def review_pages(
    listed: ListedPeople,
    person: Reference | None,
    accept: str | Iterable[str],
    reject: str | Iterable[str],
    progress: Progress,
    *,
    decided: bool,
) -> pl.DataFrame:
    decisions = dict.fromkeys(_addresses(accept), True) | dict.fromkeys(_addresses(reject), False)
    if decisions:
        if person is None:
            raise InputError("Name the person whose page you accept or reject.")
        key, (dossier,) = listed.key(person), listed.dossiers_to_review(person)
        rejected = (url for url, is_accepted in decisions.items() if not is_accepted and dossier.may_have_used(url))
        for source in {ENRICHED if author_address(url) else EXTRACTED for url in rejected}:
            withdraw(listed.store, source, key, progress)
        record_reviews(listed.store.database, key, decisions)
    rows = [
        (dossier.subject.id, dossier.subject.name, dossier.subject.affiliation, status, *astuple(candidate))
        for dossier in listed.dossiers_to_review(person)
        for candidate, status in dossier.candidates() + dossier.authors()
        if (status in ("accepted", "rejected") if decided else person is not None or status == "waiting")
    ]
    return pl.DataFrame(rows, schema=_REVIEW_SCHEMA, orient="row")


def fetch_all(dossiers: list[Dossier], crawl: Crawl, *, refresh: bool) -> Crawled:
    if not any(dossier.candidates() for dossier in dossiers):
        raise InputError("No homepage is known. Run `whomto profiles find`, or import a homepage column.")
    for dossier in dossiers if refresh else ():
        dossier.cache.erase_downloads()
    web = crawl.web()
    crawl.each("Fetching", dossiers, lambda dossier: dossier.fetch(web))
    fetched = [dossier.fetched() for dossier in dossiers]
    skipped = {url: problem for tried in fetched for url, problem in tried.items() if problem}
    return _crawled(dossiers, [list(tried.values()).count(None) for tried in fetched], skipped)


def _addresses(texts: str | Iterable[str]) -> Iterable[str]:
    for text in [texts] if isinstance(texts, str) else texts:
        if not (url := author_address(text) or as_address(text)):
            raise InputError(f"'{text}' is not a web address. Write it like https://example.org/~name/.")
        yield url


def _crawled(dossiers: list[Dossier], counts: list[int], skipped: dict[str, str]) -> Crawled:
    without = (dossier for dossier, count in zip(dossiers, counts, strict=True) if not count)
    missing = [Missing(dossier.subject.id, dossier.subject.name, dossier.lack()) for dossier in without]
    return Crawled(len(dossiers), sum(counts), sum(len(dossier.waiting()) for dossier in dossiers), missing, skipped)
