"""Cross-validate the homepage classifier by person, and rebuild the shipped model.

    python scripts/train_homepages.py DIR

DIR holds people.csv (id, name, affiliation, url) with their homepages as pages/ID.html, and other.csv
(id, name, url) with pages that mention `name` but are not that person's homepage, as other/ID.html.
"""

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import polars as pl
from scipy.sparse.csgraph import connected_components
from sklearn.linear_model import LogisticRegression

from whomto.profiles.homepage import LIKELY, MODEL, chance, features
from whomto.profiles.identity import Subject
from whomto.profiles.pages import Page, read_page

FOLDS = 10
STRANGERS = 2  # Other people's homepages for each person.
# A page saved without its theme got its title from whoever saved it, which is no evidence.
BARE_FRAME = re.compile(rb'<html><head><meta charset="utf-8"><title>[^<]*</title></head>')


@dataclass(frozen=True)
class Example:
    subject: Subject
    page: Page
    kind: str
    """homepage, look-alike or stranger."""


def read_examples(folder: Path) -> list[Example]:
    people = pl.read_csv(folder / "people.csv", infer_schema=False)
    affiliations = dict(people.select("name", "affiliation").iter_rows())
    examples = []
    for table, pages, kind in (
        (people, "pages", "homepage"),
        (pl.read_csv(folder / "other.csv", infer_schema=False), "other", "look-alike"),
    ):
        for id_, name, url in table.select("id", "name", "url").iter_rows():
            html = (folder / pages / f"{id_}.html").read_bytes()
            page = read_page(BARE_FRAME.sub(b"", html), url, "html")
            examples.append(Example(Subject(id_, name, affiliations.get(name)), page, kind))
    return examples


def folds(examples: list[Example]) -> Iterator[list[Example]]:
    """Examples that share a person or a site stay together, and strangers are drawn within a fold."""
    names = np.array([example.subject.name for example in examples])
    sites = np.array([urlsplit(example.page.url).netloc for example in examples])
    groups = connected_components((names[:, None] == names) | (sites[:, None] == sites))[1]
    for number in range(FOLDS):
        fold = [example for example, group in zip(examples, groups, strict=True) if group % FOLDS == number]
        homepages = [example for example in fold if example.kind == "homepage"]
        for own in homepages:
            others = [other.page for other in homepages if other is not own]
            others.sort(key=lambda page: not own.subject.is_hinted_in(page.text))  # As a search would find them.
            fold += [Example(own.subject, page, "stranger") for page in others[:STRANGERS]]
        yield fold


def disguises(example: Example) -> Iterator[Page]:
    """The page at a university's addresses and without its title, so that neither a host nor a theme is learned."""
    address = urlsplit(example.page.url)
    handle = address.netloc.partition(".")[0]
    for url in (example.page.url, f"https://example.edu/~{handle}{address.path}", "https://example.edu/p?id=7"):
        yield replace(example.page, url=url)
    yield replace(example.page, title="")


def fit(examples: list[Example]) -> dict[str, float]:
    rows = [(features(e.subject, page), e.kind == "homepage") for e in examples for page in disguises(e)]
    model = LogisticRegression(class_weight="balanced", max_iter=1000)
    model.fit([list(row.values()) for row, _ in rows], [label for _, label in rows])
    weights = zip(["intercept", *rows[0][0]], [*model.intercept_, *model.coef_[0]], strict=True)
    return {name: round(float(weight), 3) for name, weight in weights}


def cross_validate(examples: list[Example]) -> dict[str, pl.DataFrame]:
    """For each test, whether each example is a `homepage`, and whether it was `taken` for one."""
    dealt = list(folds(examples))
    affiliations = sorted({example.subject.affiliation or "" for example in examples} - {""})
    tests: dict[str, list[tuple[bool, bool]]] = {}
    for fold in dealt:
        weights = fit([example for other in dealt if other is not fold for example in other])
        for example in fold:
            subject, is_own = example.subject, example.kind == "homepage"
            likely = [chance(subject, page, weights) >= LIKELY for page in disguises(example)]
            results = dict(zip(("as found", "at ~name", "at a nameless address", "without title"), likely, strict=True))
            if example.kind != "stranger":
                results["as found, look-alikes only"] = likely[0]
            results["accepted without review"] = likely[0] and subject.is_confirmed_by(example.page)
            for test, taken in results.items():
                tests.setdefault(test, []).append((is_own, taken))
            namesakes = [
                replace(subject, affiliation=at) for at in affiliations if is_own and at != subject.affiliation
            ]
            for namesake in namesakes:
                tests.setdefault("namesakes", []).append((False, likely[0] and namesake.is_confirmed_by(example.page)))
    return {test: pl.DataFrame(rows, schema=["homepage", "taken"], orient="row") for test, rows in tests.items()}


def main(folder: Path) -> None:
    examples = read_examples(folder)
    for test, rows in cross_validate(examples).items():
        right, taken, own = rows.filter("homepage", "taken").height, rows["taken"].sum(), rows["homepage"].sum()
        figures = f"precision {right / taken:.2f}, recall {right / own:.2f}; " if own else ""
        print(f"{test}: {figures}took {right} of {own} homepages and {taken - right} of {rows.height - own} others")
    weights = fit([example for fold in folds(examples) for example in fold])
    MODEL.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
