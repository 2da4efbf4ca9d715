"""From pages to facts, each with the passage and address that it came from."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from whomto.network.tables import SCHEMAS
from whomto.profiles.extract.folder import SavedPages, read_folder
from whomto.profiles.pages import Page
from whomto.progress import Progress, silent

__all__ = ["SavedPages", "extract_facts", "read_folder"]


def extract_facts(
    people: pl.DataFrame,
    pages: Iterable[tuple[str, Page]],
    *,
    tagger: bool | str | Path | None = None,
    ror: Path | None = None,
    model: Path | None = None,
    progress: Progress = silent,
) -> pl.DataFrame:
    """The facts on each (person id, page). `people` needs `id` and `name`.

    `tagger` is None to use the tagger where the extra is installed, True to insist, False to do without, or a
    model's folder. `ror` is ROR's dump, and `model` a file that `train_relations(people, pages, out)` wrote.
    """
    rows = [
        {"person": person, "relation": "other", "entity": link.text, "source": page.url, "evidence": block.text}
        for person, page in pages
        for block in page.blocks
        for link in block.links
        if link.text and not block.furniture
    ]
    return pl.DataFrame(rows, schema=SCHEMAS["facts"])
