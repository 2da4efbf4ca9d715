"""Which texts belong to whom: each member's own words, title, topics, papers, groups and other facts."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from whomto.engine.graph.kinds import EntityKind
from whomto.engine.graph.links import used_memberships
from whomto.engine.graph.network import Network, view
from whomto.engine.kernels.arrays import Array, Csr, Pairs
from whomto.engine.text.answers import ANSWERS, Field
from whomto.engine.text.colleagues import are_colleagues_at_an_event
from whomto.engine.text.corpus import corpus
from whomto.engine.text.words import words

_HALF_LIFE = 3  # In years, of a paper's weight.
_QUOTED_CHARACTERS = 140


class Passages(NamedTuple):
    """Sorted by person. `column`, `text`, `subject`, `intent` and `private` are as in `OwnPassages`."""

    person: Array
    field: Array
    column: Array
    source: Array
    """A row of the corpus's own words, or of the papers, entities or groups, as `field` says."""
    text: Array
    subject: Array
    intent: Array
    private: Array
    recency: Array
    """1, or less for an older paper."""

    def by_person(self, people: int, keep: Array) -> Csr:
        """Return a row for each person, with the numbers of their passages for which `keep` holds."""
        kept = np.flatnonzero(keep).astype(np.int32)
        return Csr(np.searchsorted(self.person[kept], np.arange(people + 1)), kept, self.recency[kept, None])


@view
def passages(network: Network) -> Passages:
    texts, entities, papers = corpus(network), network["entities"], network["papers"]
    own = pl.DataFrame({name: values for name, values in texts.own._asdict().items() if name != "as_written"})

    def part(rows: pl.DataFrame, field: Field | pl.Expr, source: pl.Series, text: Array) -> pl.DataFrame:
        numbers = pl.Series(text[source.to_numpy()])
        field = field if isinstance(field, pl.Expr) else pl.lit(field.value)
        return rows.select("person", field=field, source=source, text=numbers, subject=numbers)

    wrote, joined = network["authorships"], used_memberships(network)
    year = papers["year"].gather(wrote["paper"])
    recency = (0.5 ** ((pl.lit(year).max() - year) / _HALF_LIFE)).fill_null(0.5)
    facts = network["facts"].select("person", entity=pl.col("node") - network.size - papers.height)
    facts = facts.filter(pl.col("entity") >= 0).unique()
    is_topic = entities["kind"].gather(facts["entity"]) == EntityKind.TOPIC
    kind_of_fact = pl.when(is_topic).then(Field.TOPIC.value).otherwise(Field.FACT.value)
    parts = [
        own.with_columns(source=pl.int_range(pl.len())),
        part(wrote, Field.PAPER, wrote["paper"], texts.of_paper).with_columns(recency=recency),
        part(facts, kind_of_fact, facts["entity"], texts.of_entity),
        part(joined, Field.GROUP, joined["group"], texts.of_group),
    ]
    rows = pl.concat(parts, how="diagonal_relaxed")
    is_member = (network.people["member"] & network.people["exists"]).gather(rows["person"])
    rows = rows.filter(is_member, (pl.col("text") >= 0) | (pl.col("intent") > 0))
    rows = rows.with_columns(column=pl.coalesce("column", "field"))
    columns = rows.sort("person", "column", "source").select(
        pl.col("person", "source", "text", "subject").cast(pl.Int32),
        pl.col("field", "column").cast(pl.Int8),
        pl.col("intent").fill_null(0).cast(pl.Int16),
        pl.col("private").fill_null(False),
        pl.col("recency").fill_null(1).cast(pl.Float32),
    )
    return Passages(*(columns[name].to_numpy(writable=True) for name in Passages._fields))


@view
def may_be_shown(network: Network) -> Array:
    """For each passage, False if it is from the answers of a person whose answers name somebody who is absent."""
    people, found = network.people, passages(network)
    absent = people.filter(pl.lit(~network.active) & pl.col("name").str.contains(" "))["name"]
    names_one = pl.col(*ANSWERS).str.contains_any(pl.lit(absent).implode(), ascii_case_insensitive=True)
    silenced = network.answers.select(pl.any_horizontal(names_one).fill_null(False)).to_series().to_numpy()
    return ~(silenced[found.person] & (found.field <= Field.OFFERS))


def is_withheld(network: Network, pairs: Pairs, passage: Array) -> Array:
    """Return whether each passage of a pair's candidate is an answer that they wrote for others than that reader."""
    withheld = (passage >= 0) & are_colleagues_at_an_event(network, pairs)
    withheld[withheld] = passages(network).column[passage[withheld]] <= Field.OFFERS
    return withheld


def passages_of(network: Network, person: int) -> Array:
    return np.arange(*np.searchsorted(passages(network).person, np.array([person, person + 1], np.int32)))


def as_written(network: Network, passage: int) -> str:
    """Return a passage as its source has it. Of a paper, that is the title."""
    found = passages(network)
    field, source = Field(found.field[passage]), int(found.source[passage])
    if field <= Field.DEPARTMENT:
        return corpus(network).own.as_written.at(source)
    return str(network[{Field.PAPER: "papers", Field.GROUP: "groups"}.get(field, "entities")]["name"][source])


def with_rest_of_answer(network: Network, passage: int) -> set[int]:
    """Return the passage with those around it in the same answer, while they are short. None is more private."""
    found, bounds = passages(network), corpus(network).own.as_written.bounds
    first = last = passage

    def may_join(other: int, start: int, end: int) -> bool:
        if not (0 <= other < len(found.person) and found.column[other] == found.column[passage] <= Field.OFFERS):
            return False
        is_short = bounds[found.source[end] + 1] - bounds[found.source[start]] <= _QUOTED_CHARACTERS
        return (
            found.person[other] == found.person[passage] and is_short and found.private[other] <= found.private[passage]
        )

    while may_join(first - 1, first - 1, last):
        first -= 1
    while may_join(last + 1, first, last + 1):
        last += 1
    return {*range(first, last + 1)}


def quotation(network: Network, chosen: Iterable[int], around: str = "") -> str:
    """Return some of one person's passages as one short text, in the order in which they wrote them.

    Of a long passage it has the start, or the part with the longest of the words in `around`.
    """
    found, text, last = passages(network), "", 0
    for passage in sorted(chosen):
        part = _excerpt(" ".join(as_written(network, passage).split()), around)
        runs_on = found.source[passage] - 1 == found.source[last] and found.column[passage] == found.column[last]
        text = part if not text else f"{text} {part}" if runs_on else f"{closed(text)} ... {part}"
        last = passage
    return closed(text)


def _excerpt(text: str, around: str) -> str:
    if len(text) <= _QUOTED_CHARACTERS:
        return text
    places = (text.lower().find(word) for word in sorted(words(around), key=len, reverse=True) if len(word) > 2)
    at = next((place for place in places if place >= 0), 0)
    start = 0 if at < _QUOTED_CHARACTERS - 30 else text.find(" ", at - _QUOTED_CHARACTERS // 2, at) + 1
    part = text[start : start + _QUOTED_CHARACTERS]
    part = part.rsplit(" ", 1)[0] + "..." if start + _QUOTED_CHARACTERS < len(text) else part
    return "..." + part if start else part


def closed(text: str) -> str:
    """Return a clause without the mark or word that led to the next."""
    return text if text.endswith("...") else text.removesuffix(" and").removesuffix(" but").rstrip(".,; -|\u2013\u2014")
