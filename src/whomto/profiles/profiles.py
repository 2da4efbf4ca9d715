"""The API from names to facts: find homepages, review them, fetch them, extract; or ask OpenAlex and ORCID."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path

import polars as pl

from whomto.engine.graph.network import Network
from whomto.engine.graph.people import Reference
from whomto.engine.graph.tables import Tables
from whomto.errors import InputError
from whomto.profiles.crawl import Crawl
from whomto.profiles.enrich_run import EnrichRun, to_stderr
from whomto.profiles.homepage_run import fetch_all, find_all, review_pages
from whomto.profiles.listed import ListedPeople
from whomto.profiles.pages import Page
from whomto.profiles.results import Crawled, Enriched, Extracted, Missing
from whomto.profiles.search import Services
from whomto.profiles.withdrawing import ENRICHED, EXTRACTED
from whomto.progress import Progress
from whomto.store import output
from whomto.store.files import FilePath, replaced
from whomto.store.store import Store


class Profiles:
    """`Workspace.profiles`. It concerns everybody on a list of people or attendees who takes part."""

    def __init__(
        self,
        store: Store,
        network: Callable[[], Network],
        import_: Callable[[Tables, str, pl.DataFrame], object],
        progress: Progress,
    ) -> None:
        self._store, self._import, self._progress = store, import_, progress
        self._listed = ListedPeople(store, network)

    def find(
        self,
        *people: Reference,
        searxng: str | None = None,
        orcid: bool = False,
        allow_hosts: Iterable[str] = (),
        delay: float = 1,
        refresh: bool = False,
    ) -> Crawled:
        """Search for the homepages of those who gave none.

        Args:
            people: Ids, e-mails or names. By default, everybody who takes part.
            searxng: The address of a SearXNG server. By default WHOMTO_SEARXNG_URL, or Brave with WHOMTO_BRAVE_KEY.
            orcid: Also look names up at ORCID.
            allow_hosts: Hosts to download from although their addresses are private.
            delay: The seconds between two requests to one host.
            refresh: Search and download again what is cached.
        """
        crawl = Crawl(allow_hosts, delay, self._progress)
        return find_all(self._listed.dossiers(people), crawl, Services.set_up(searxng, orcid), refresh=refresh)

    def review(
        self,
        person: Reference | None = None,
        *,
        accept: str | Iterable[str] = (),
        reject: str | Iterable[str] = (),
        decided: bool = False,
    ) -> pl.DataFrame:
        """Accept or reject pages, and return those that wait. Author profiles at OpenAlex and ORCID count as pages.

        The columns are person, name, affiliation, status, url, title, chance and doubt.

        Args:
            person: Return all of this person's pages, not only those that wait.
            accept: Addresses that belong to `person`. A later decision replaces an earlier one.
            reject: Addresses that do not belong to `person`. What came from them leaves the lists at once.
            decided: Return the pages that were accepted or rejected.
        """
        return review_pages(self._listed, person, accept, reject, self._progress, decided=decided)

    def fetch(
        self, *people: Reference, allow_hosts: Iterable[str] = (), delay: float = 1, refresh: bool = False
    ) -> Crawled:
        """Download the accepted homepages, with their own about, publications and CV pages.

        Args:
            people: Ids, e-mails or names. By default, everybody who takes part.
            allow_hosts: Hosts to download from although their addresses are private.
            delay: The seconds between two requests to one host.
            refresh: Download again what is cached.
        """
        return fetch_all(self._listed.dossiers(people), Crawl(allow_hosts, delay, self._progress), refresh=refresh)

    def extract(
        self,
        folder: FilePath | None = None,
        *,
        out: FilePath | None = None,
        papers: FilePath | None = None,
        ror: FilePath | None = None,
        model: FilePath | None = None,
    ) -> Extracted:
        """Import the facts and papers on the fetched pages, as the source `profiles`.

        Args:
            folder: Saved pages to read in place of the fetched ones. The workspace is then neither read nor changed.
            out: A file for a copy of the facts.
            papers: A file for a copy of the papers.
            ror: ROR's dump, to give each organisation ROR's name.
            model: A file that `train` wrote.
        """
        from whomto.profiles.extract import extract_tables

        seen = self._listed.network().people if folder is None else None
        with ExitStack() as files:  # Opened first, so that a wrong path is reported before the work is done.
            paths = {"facts": out, "papers": papers}
            writers = {name: files.enter_context(output.opened(path)) for name, path in paths.items() if path}
            people, pages, missing, notes = self._pages(folder)
            options = {name: Path(path) if path else None for name, path in (("ror", ror), ("model", model))}
            tables = extract_tables(people, pages, progress=self._progress, **options)
            for name, write in writers.items():
                write([tables[name]])
        if seen is not None:
            self._import(tables, EXTRACTED, seen)
        return Extracted(tables["facts"], tables["papers"], len(pages), missing, notes)

    def enrich(
        self,
        *people: Reference,
        orcid: bool = False,
        delay: float = 0.1,
        refresh: bool = False,
        dry_run: bool = False,
        announce: Callable[[str], None] = to_stderr,
    ) -> Enriched:
        """Import papers, topics and affiliations from OpenAlex, as the source `enriched`.

        When a quota is spent, it imports what it has, and the next call continues from there.

        Args:
            people: Ids, e-mails or names. By default, everybody who gets lists.
            orcid: Also ask ORCID.
            delay: The seconds between two requests.
            refresh: Ask again for what is cached.
            dry_run: Only announce the plan.
            announce: Gets a text that says who receives the names and how long it takes, before anything is sent.
        """
        run = EnrichRun(self._listed, people, Crawl((), delay, self._progress), orcid=orcid, refresh=refresh)
        announce(run.preview.plan)
        return run.preview if dry_run else run.run(lambda tables, seen: self._import(tables, ENRICHED, seen))

    def train(self, folder: FilePath | None = None, *, out: FilePath) -> int:
        """Adapt the relation classifier to your own pages and CVs. Return how many mentions had a label.

        Args:
            folder: Saved pages to read in place of the fetched ones.
            out: A .json file to write, for the `model` of `extract`.
        """
        from whomto.profiles.extract import train_relations

        with replaced(out, ".json") as file:
            people, pages, _, _ = self._pages(folder, with_cvs=True)
            model, labels = train_relations(people, pages, self._progress)
            file.write(model)
        return labels

    def _pages(
        self, folder: FilePath | None, *, with_cvs: bool = False
    ) -> tuple[pl.DataFrame, list[tuple[str, Page]], list[Missing], list[str]]:
        """The people, each page with its owner's id, who has none, and notes."""
        from whomto.profiles.extract import read_folder

        if folder is not None:
            saved = read_folder(Path(folder))
            unread = saved.people.filter(~pl.col("id").is_in([owner for owner, page in saved.pages if page.blocks]))
            names = unread.select("id", pl.coalesce("name", "id")).iter_rows()
            missing = [Missing(person, name, "the folder has no page of theirs with text") for person, name in names]
            return saved.people, saved.pages + saved.cvs * with_cvs, missing, saved.notes
        dossiers = self._listed.dossiers()
        if not self._store.profiles.exists():
            raise InputError("No page has been fetched. Run `whomto profiles fetch`, or name a folder of saved pages.")
        pages = [(dossier.subject.id, page) for dossier in dossiers for page in dossier.pages()]
        owners = {owner for owner, _ in pages}
        missing = [Missing(d.subject.id, d.subject.name, d.lack()) for d in dossiers if d.subject.id not in owners]
        return self._listed.rows(), pages, missing, []
