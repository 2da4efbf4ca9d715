"""From pages to facts, each with the passage and address that it came from (RSR, section 5.2)."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from whomto.errors import InputError
from whomto.profiles.extract.facts import facts_table, page_facts
from whomto.profiles.extract.folder import SavedPages, read_folder
from whomto.profiles.extract.mentions import Mention, find_mentions
from whomto.profiles.extract.registry import load_registry
from whomto.profiles.extract.relations import load_weights, save_weights
from whomto.profiles.extract.tagger import load_tagger
from whomto.profiles.pages import Page
from whomto.progress import Progress, silent

__all__ = ["SavedPages", "extract_facts", "read_folder", "train_relations"]


def extract_facts(
    people: pl.DataFrame,
    pages: Iterable[tuple[str, Page]],
    *,
    tagger: bool | str | Path | None = None,
    ror: Path | None = None,
    model: Path | None = None,
    progress: Progress = silent,
) -> pl.DataFrame:
    """The facts on each (person id, page), one row for a person, relation and entity. `people` has `id` and `name`.

    `tagger` is None to use the tagger where the extra is installed, True to insist, False to do without, or a
    model's folder. `ror` is ROR's dump, and `model` a file that `train_relations` wrote.
    """
    weights, registry, tag = load_weights(model), load_registry(ror), load_tagger(tagger)
    names, pages = _names(people), list(pages)
    frames = []
    for done, (person, page) in enumerate(pages, 1):
        mentions = find_mentions(page, names.get(person, person), tag, registry)
        frames.append(page_facts(person, mentions, page.url, weights))
        progress("Extracting facts", done, len(pages))
    return facts_table(frames, names.values())


def train_relations(
    people: pl.DataFrame,
    pages: Iterable[tuple[str, Page]],
    out: Path,
    *,
    tagger: bool | str | Path | None = None,
    progress: Progress = silent,
) -> int:
    """Adapt the shipped model to these pages, write it to `out`, and return how many mentions had a label.

    A CV is any page with an education or employment section. It labels the names on all its owner's pages.
    """
    from whomto.profiles.extract.training import Example, cv_facts, examples, fit

    registry, tag = load_registry(None), load_tagger(tagger)
    names, pages = _names(people), list(pages)
    mentions: dict[str, list[Mention]] = defaultdict(list)
    for done, (person, page) in enumerate(pages, 1):
        mentions[person] += find_mentions(page, names.get(person, person), tag, registry)
        progress("Labelling pages", done, len(pages))
    labelled: list[Example] = []
    for found in mentions.values():
        if any((known := cv_facts(found)).values()):
            labelled += examples(found, known, complete=False)
    if not labelled:
        raise InputError("No page has an Education or Employment section to learn from. Add people's CVs.")
    save_weights(fit(labelled, load_weights(None)), out)
    return len(labelled)


def _names(people: pl.DataFrame) -> dict[str, str]:
    return dict(people.select("id", pl.coalesce("name", "id").alias("name")).iter_rows())
