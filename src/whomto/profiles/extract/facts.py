"""From classified mentions to rows of the facts table."""

import re
from collections.abc import Iterable, Sequence

import polars as pl

from whomto.network.tables import SCHEMAS
from whomto.profiles.extract.mentions import Mention
from whomto.profiles.extract.relations import Weights, classify
from whomto.profiles.extract.resolve import Namesakes
from whomto.profiles.extract.spans import INSTITUTIONS
from whomto.profiles.extract.years import years

_SCHEMA = SCHEMAS["facts"] | {"chance": pl.Float64()}
_TAGGED = {"PER": "person", "ORG": "organization", "LOC": "location"}
_SHORT_PASSAGE = 60


def page_facts(person: str, mentions: Sequence[Mention], url: str, weights: Weights) -> pl.DataFrame:
    """A row for each mention that is a fact, with the classifier's `chance`."""
    rows = []
    for mention, (relation, chance) in zip(mentions, classify(mentions, weights), strict=True):
        if entity_type := _entity_type(mention, relation):
            dates = years(mention) if relation in ("education", "employment") else (None, None)
            rows.append((person, relation, mention.span.name, entity_type, *dates, url, _evidence(mention), chance))
    return pl.DataFrame(rows, schema=_SCHEMA, orient="row")


def facts_table(frames: Iterable[pl.DataFrame], listed: Iterable[str]) -> pl.DataFrame:
    """Each fact once, from its surest mention, a dated one if any. "other" stays where nothing more is known."""
    rows = pl.concat([pl.DataFrame(schema=_SCHEMA), *frames])
    entity, is_person = pl.col("entity"), pl.col("entity_type") == "person"
    mentioned = rows.filter(is_person)["entity"].unique()
    namesakes = Namesakes(listed, mentioned)
    whole = {name: namesakes.whole(name) for name in mentioned}
    rows = rows.with_columns(pl.when(is_person).then(entity.replace(whole)).otherwise(entity).alias("entity"))
    is_other = pl.col("relation") == "other"
    rows = rows.filter(~is_other | is_other.all().over("person", "entity"))
    fact = ["person", "relation", "entity"]
    undated = pl.col("year").is_null() & pl.col("end_year").is_null()
    rows = rows.sort(*fact, undated, -pl.col("chance"), "source", "evidence")
    return rows.unique(fact, keep="first", maintain_order=True).drop("chance")


def _entity_type(mention: Mention, relation: str) -> str | None:
    """None for capitalised words that nothing shows to be a name, and for units, which many institutions share."""
    span, features = mention.span, mention.features
    if relation == "advisor":
        return "person" if span.form == "person" else None
    if span.form == "unit":
        return None
    if span.form == "place":
        return "location" if relation == "other" else None
    if relation in ("education", "employment") or span.form in INSTITUTIONS:
        return "organization"
    if mention.is_author:
        return "person"
    if span.form == "title":
        return "paper" if relation == "publication" else None
    if span.form == "acronym" and re.match(r"[ '\u2019]{1,2}(20|19)?\d\d\b", mention.passage.text[span.end :]):
        return "venue"
    if "names a subject" in features:
        return None
    if span.form == "person" and not span.tag and (span.linked or {"before=prof", "before=dr"} & set(features)):
        return "person"
    return _TAGGED.get(span.tag) or ("other" if span.text in mention.passage.links and relation == "other" else None)


def _evidence(mention: Mention) -> str:
    """The passage; a short line that says nothing by itself comes with the one above it in its section."""
    passage, text = mention.passage, mention.passage.text
    above = mention.passages[max(mention.place - 1, 0)]
    is_bare = len(text) < _SHORT_PASSAGE and not passage.cues
    if is_bare and above.cues and above.section == passage.section and len(above.text) < 2 * _SHORT_PASSAGE:
        text = f"{above.text} {text}"
    return text.replace("\t", " ")
