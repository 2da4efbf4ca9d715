"""From pages to papers and facts, each fact with the passage and address that it came from (RSR, section 5.2)."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from whomto.engine.graph.tables import Tables
from whomto.errors import InputError
from whomto.profiles.extract.facts import page_claims
from whomto.profiles.extract.folder import SavedPages, read_folder
from whomto.profiles.extract.mentions import Mention, PageText, parse_page
from whomto.profiles.extract.merging import PageFacts, merged
from whomto.profiles.extract.references import find_papers
from whomto.profiles.extract.registry import load_registry
from whomto.profiles.extract.relations import Classifier, correction_as_json, load_classifier, shipped_classifier
from whomto.profiles.pages import Page
from whomto.progress import Progress, silent

__all__ = ["SavedPages", "extract_tables", "read_folder", "train_relations"]

_log = logging.getLogger("whomto")


def extract_tables(
    people: pl.DataFrame,
    pages: Iterable[tuple[str, Page]],
    *,
    ror: Path | None = None,
    model: Path | None = None,
    progress: Progress = silent,
) -> Tables:
    """Return the tables `facts` and `papers`.

    Args:
        people: Has the columns `id` and `name`.
        pages: Each page with its owner's id.
        ror: ROR's dump of organisations.
        model: A file with what `train_relations` returned.
        progress: Is told of each page.
    """
    pages, found = list(pages), []
    if (classifier := load_classifier(model)) is None:
        _log.warning("%s is from an earlier whomto, so the model is trained again on these pages.", model)
        classifier, _ = _trained(people, pages, progress)
    for person, url, text in _parsed(people, pages, ror, progress):
        papers = find_papers(text.passages, text.bylines)
        found.append(PageFacts(person, url, list(page_claims(text, papers, classifier)), papers))
    return merged(found, _names(people))


def train_relations(
    people: pl.DataFrame, pages: Iterable[tuple[str, Page]], progress: Progress = silent
) -> tuple[bytes, int]:
    """Adapt the shipped classifier to these pages. Return the model as JSON, and how many mentions had a label.

    A CV is any page with an education or employment section. It labels the names on all its owner's pages.
    """
    classifier, labels = _trained(people, pages, progress)
    if not labels:
        raise InputError("No page has an Education or Employment section to learn from. Add people's CVs.")
    return correction_as_json(classifier), labels


def _trained(people: pl.DataFrame, pages: Iterable[tuple[str, Page]], progress: Progress) -> tuple[Classifier, int]:
    from whomto.profiles.extract.training import adapted, distant_examples

    mentions: dict[str, list[Mention]] = defaultdict(list)
    for person, _, text in _parsed(people, pages, None, progress):
        mentions[person] += text.mentions
    examples = [example for found in mentions.values() for example in distant_examples(found)]
    return adapted(shipped_classifier(), examples) if examples else shipped_classifier(), len(examples)


def _parsed(
    people: pl.DataFrame, pages: Iterable[tuple[str, Page]], ror: Path | None, progress: Progress
) -> Iterator[tuple[str, str, PageText]]:
    registry, names, pages = load_registry(ror), _names(people), list(pages)
    for done, (person, page) in enumerate(pages, 1):
        yield person, page.url, parse_page(page, names.get(person, person), registry)
        progress("Reading pages", done, len(pages))


def _names(people: pl.DataFrame) -> dict[str, str]:
    return dict(people.select("id", pl.coalesce("name", "id").alias("name")).iter_rows())
