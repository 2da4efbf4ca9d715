"""Rebuild the shipped relation model, or measure extraction on pages that were not trained on.

    python scripts/train_relations.py FOLDER             write the model
    python scripts/train_relations.py FOLDER --measure   cross-validate by person
    python scripts/train_relations.py FOLDER --time      time against the plain Transformers pipeline

FOLDER holds people.csv, pages/, cvs/ and gold.csv (person, relation, entity, aliases). Needs the tagger extra.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import polars as pl
from rapidfuzz import fuzz

from whomto.profiles.extract import SavedPages, extract_facts, read_folder
from whomto.profiles.extract.facts import facts_table, page_facts
from whomto.profiles.extract.mentions import Mention, find_mentions
from whomto.profiles.extract.registry import key, load_registry
from whomto.profiles.extract.relations import SHIPPED, save_weights
from whomto.profiles.extract.tagger import DEFAULT_TAGGER, load_tagger
from whomto.profiles.extract.training import Example, Known, cv_facts, examples, fit

FOLDS = 7
REGISTRY = load_registry(None)

Gold = list[tuple[str, str, set[str]]]
"""Each fact's person, relation, and the keys of its entity's spellings."""


def read_gold(folder: Path) -> Gold:
    rows = pl.read_csv(folder / "gold.csv").select(
        "person", "relation", pl.concat_str("entity", "aliases", separator="|", ignore_nulls=True)
    )
    return [
        (person, relation, {key(form) for name in names.split("|") for form in (name, REGISTRY.usual(name)) if form})
        for person, relation, names in rows.iter_rows()
    ]


def labelled(saved: SavedPages, gold: Gold) -> tuple[dict[str, dict[str, list[Mention]]], dict[str, list[Example]]]:
    """Mentions by person, with the tagger and without, and each person's examples. One model serves both."""
    names = dict(saved.people.select("id", "name").iter_rows())
    known: dict[str, Known] = defaultdict(lambda: defaultdict(set))
    for person, relation, spellings in gold:
        for spelling in spellings:
            known[person][spelling].add(relation)
    mentions: dict[str, dict[str, list[Mention]]] = defaultdict(dict)
    by_person: dict[str, list[Example]] = defaultdict(list)
    for mode, tagger in (("with tagger", load_tagger(True)), ("without", None)):
        for person, page in saved.pages:
            if person in known:
                found = mentions[mode][person] = find_mentions(page, names[person], tagger, REGISTRY)
                by_person[person] += examples(found, known[person], complete=True)
        for person, page in saved.cvs:
            found = find_mentions(page, names.get(person, person), tagger, REGISTRY)
            by_person[person] += examples(found, cv_facts(found), complete=False)
    return mentions, by_person


def measure(saved: SavedPages, gold: Gold) -> dict[str, pl.DataFrame]:
    mentions, by_person = labelled(saved, gold)
    people = sorted({person for person, _, _ in gold})
    rows: dict[str, list[pl.DataFrame]] = defaultdict(list)
    for fold in range(FOLDS):
        tested = people[fold::FOLDS]
        weights = fit([example for person, own in by_person.items() if person not in tested for example in own], {})
        for mode, found in mentions.items():
            rows[mode] += [page_facts(person, found[person], "", weights) for person in tested]
    facts = {mode: facts_table(frames, saved.people["name"]) for mode, frames in rows.items()}
    for mode, table in facts.items():
        career = ("education", "employment")
        for relations in (career, *((relation,) for relation in (*career, "advisor"))):
            print(mode, "+".join(relations), score(table, gold, relations), sep="\t")
        found_gold = [fact for fact in gold if any(fits(m.span.name, fact[2]) for m in mentions[mode][fact[0]])]
        is_gold = [
            any(person == fact[0] and fits(entity, fact[2]) for fact in found_gold)
            for person, entity in table.select("person", "entity").iter_rows()
        ]
        print(mode, "relation of a found entity", score(table.filter(is_gold), found_gold, career), sep="\t")
    return facts


def fits(entity: str, spellings: set[str]) -> bool:
    return any(fuzz.token_sort_ratio(key(entity), spelling) >= 93 for spelling in spellings)


def score(facts: pl.DataFrame, gold: Gold, relations: tuple[str, ...]) -> str:
    wanted = [fact for fact in gold if fact[1] in relations]
    found, wrong = set(), 0
    for person, relation, entity in facts.filter(pl.col("relation").is_in(relations))[:, :3].iter_rows():
        matches = [n for n, fact in enumerate(wanted) if fact[:2] == (person, relation) and fits(entity, fact[2])]
        found.update(matches[:1])
        wrong += not matches
    precision, recall = len(found) / (len(found) + wrong), len(found) / len(wanted)
    return f"precision {precision:.2f}  recall {recall:.2f}  F1 {2 * precision * recall / (precision + recall):.2f}"


def compare_speed(saved: SavedPages) -> None:
    """Every fifth page. Each side loads its model and reads the same pages; the pipeline only tags."""
    from transformers import pipeline

    pages = saved.pages[::5]

    def plain() -> None:
        tag = pipeline("ner", DEFAULT_TAGGER, aggregation_strategy="simple", stride=0)
        for _, page in pages:
            tag(page.text)

    load_tagger(True)
    runs: dict[str, Callable[[], object]] = {
        "plain pipeline": plain,
        "with tagger": lambda: extract_facts(saved.people, pages, tagger=True),
        "without": lambda: extract_facts(saved.people, pages, tagger=False),
    }
    for name, run in runs.items():
        start = time.perf_counter()
        run()
        print(f"{name}\t{len(pages) / (time.perf_counter() - start):.2f} pages a second")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--measure", action="store_true")
    parser.add_argument("--time", action="store_true")
    options = parser.parse_args()
    saved = read_folder(options.folder)
    if options.time:
        compare_speed(saved)
    elif options.measure:
        measure(saved, read_gold(options.folder))
    else:
        _, by_person = labelled(saved, read_gold(options.folder))
        save_weights(fit([example for own in by_person.values() for example in own], {}), SHIPPED)


if __name__ == "__main__":
    main()
