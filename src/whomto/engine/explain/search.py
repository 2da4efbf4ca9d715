"""Search by name, role, topic and meaning, with the evidence for each result."""

from typing import NamedTuple

import numpy as np
import polars as pl

from whomto.engine.graph.name_search import NameMatch, name_matches
from whomto.engine.graph.names import well_formed
from whomto.engine.graph.network import Network
from whomto.engine.kernels.arrays import Array
from whomto.engine.text.answers import Field
from whomto.engine.text.passages import passages, passages_of, quotation, with_rest_of_answer
from whomto.engine.text.search import may_see, votes_for
from whomto.errors import InputError

_BY_SUBJECT = 0.8  # The most that a subject can score, so that whole names come first.
_NAME_SCORES = {NameMatch.NEARLY: 0.25, NameMatch.STARTS: 0.35, NameMatch.WORDS: 0.9, NameMatch.WHOLE: 1.0}

_EVIDENCE = {
    Field.ABOUT: 'they say "{}"',
    Field.SEEKS: 'what they seek: "{}"',
    Field.OFFERS: 'what they offer: "{}"',
    Field.TITLE: "their title is {}",
    Field.DEPARTMENT: "they work in {}",
    Field.TOPIC: "their topics include {}",
    Field.PAPER: 'they wrote "{}"',
    Field.GROUP: "you are both in the group {}",
    Field.FACT: "their profile has {}",
}
_TELLS_APART = (Field.ABOUT, Field.PAPER, Field.TOPIC, Field.OFFERS, Field.FACT)


class Matches(NamedTuple):
    """An entry for each person who was found, with the best first."""

    person: Array
    score: Array
    """From 0 to 1."""
    passage: Array
    """The evidence, or -1 for somebody who was found by name."""


def matches(network: Network, text: str, reader: int | None = None) -> Matches:
    """Return everybody who matches, on the evidence that `reader` may see. Whole names come first."""
    by_name = name_matches(network, well_formed(text))
    score = np.array([_NAME_SCORES.get(match, 0) for match in NameMatch], np.float32)[by_name]
    # To the text model a name means its language or country, so only exact words count beside one.
    person, votes, evidence = votes_for(network, text, reader, by_meaning=not by_name.any())
    by_subject, passage = _BY_SUBJECT * votes / (votes + 1), np.full(network.size, -1)
    is_better = by_subject > score[person]
    score[person[is_better]], passage[person[is_better]] = by_subject[is_better], evidence[is_better]
    people = np.flatnonzero(score)
    people = people[np.argsort(-score[people], kind="stable")]
    named = np.flatnonzero(passage[people] < 0)
    alphabetical = pl.DataFrame([pl.Series("score", -score[people[named]]), network.people["name"][people[named]]])
    people[named] = people[named][alphabetical.select(pl.arg_sort_by("score", "name", maintain_order=True)).to_series()]
    return Matches(people, score[people], passage[people])


def evidence(network: Network, person: int, passage: int, text: str = "", reader: int | None = None) -> str:
    """Return the clause that shows why somebody matches `text`. For a name, it tells them from a namesake."""
    found = passages(network)
    if passage < 0 and (passage := _most_telling(network, person, reader)) < 0:
        return "their name matches"
    field = Field(found.column[passage])
    quoted = quotation(network, with_rest_of_answer(network, passage), around=text)
    clause = _EVIDENCE[field].format(quoted)
    year = network["papers"]["year"][int(found.source[passage])] if field == Field.PAPER else None
    return f"{clause} ({year})" if year else clause


def _most_telling(network: Network, person: int, reader: int | None) -> int:
    """Return the person's own description, or else their latest paper, or another passage; -1 if there is none."""
    found, theirs = passages(network), passages_of(network, person)
    theirs = theirs[may_see(network, theirs, None) & may_see(network, theirs, reader)]
    for field in _TELLS_APART:
        if (some := theirs[found.field[theirs] == field]).size:
            return int(some[found.recency[some].argmax()])
    return -1


def search_frame(network: Network, text: str, k: int) -> pl.DataFrame:
    """Return candidate, name, score and reason for the best `k` matches."""
    if k < 1:
        raise InputError(f"A search cannot return {k} people. Ask for 1 or more.")
    person, score, passage = (column[:k] for column in matches(network, text))
    clauses = [evidence(network, *row, text) for row in zip(person.tolist(), passage.tolist(), strict=True)]
    reasons = pl.Series([clause[0].upper() + clause[1:] for clause in clauses], dtype=pl.String)
    return network.people[person].select(candidate="id", name="name", score=pl.Series(score), reason=reasons)
