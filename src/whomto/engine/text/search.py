"""Who knows about a subject: each passage that matches a question votes for the person it belongs to."""

import re
from typing import NamedTuple

import numpy as np

from whomto.engine.graph.links import groups
from whomto.engine.graph.names import well_formed
from whomto.engine.graph.network import Network, view
from whomto.engine.kernels.arrays import Array, Csr, Pairs
from whomto.engine.kernels.dense import Vectors, cosines
from whomto.engine.text.answers import Field
from whomto.engine.text.colleagues import may_see_job_search
from whomto.engine.text.corpus import corpus
from whomto.engine.text.intent_phrases import Intent
from whomto.engine.text.passages import is_withheld, may_be_shown, passages
from whomto.engine.text.space import term_weights
from whomto.engine.text.words import spelled_out, stop_words, words
from whomto.errors import InputError

_FIELD_WEIGHTS = {Field.SEEKS: 0.3, Field.OFFERS: 1.2, Field.DEPARTMENT: 0.5, Field.GROUP: 0.3, Field.FACT: 0.5}
_WORDS_WEIGHT = 1.2
_POWER = 2.5  # One close passage outvotes many loose ones.
_LEAST = 0.3  # The least similarity of a passage that matches.
_LEAST_BY_MEANING = 0.36  # The same for one that has none of the words.
_FAINT = 0.02  # Whoever has less than this share of the best votes, or of one full vote, is left out.
_CLEAR = 0.12  # A list that is narrowed by a subject asks for a larger share.
_LONGEST = 1000
_WITH_ALL_WORDS = 0.6  # A passage with all of a question's words has at least this, however long it is.
_MOST_TEXTS = 1000
_SHORT_QUESTION, _ROLE_QUESTION = 3, 5  # In terms, and in words.
_ASKING = re.compile(
    r"(?i)^\s*(?:who|anybody|anyone|somebody|someone|people)(?: who| here)? (?:knows?|works?|is|are|can help|does|has)"
    r"(?: (?:working|good|an expert|interested|experience|anything|me))?(?: (?:about|on|with|in|at))? "
)
_ROLES = {
    "investor": Intent.INVESTING,
    "vc": Intent.INVESTING,
    "hiring": Intent.HIRING,
    "recruiter": Intent.HIRING,
    "mentor": Intent.MENTORING,
    "founder": Intent.FOUNDING,
}
"""Somebody with the intent answers a question with the word, in whatever words they put it."""


class SearchIndex(NamedTuple):
    texts_with: Csr
    """For each term, the texts that have it, with its TF-IDF weight there."""
    passages_of: Csr
    """For each text, the passages that have it."""
    stop_words: Array


class Votes(NamedTuple):
    """An entry for each person who matches, with the best first."""

    person: Array
    votes: Array
    passage: Array
    """The person's passage that matches best."""


@view
def search_index(network: Network) -> SearchIndex:
    texts, text = corpus(network), passages(network).text
    return SearchIndex(
        term_weights(network).of_text.transposed(len(texts.terms)),
        Csr.of(text[text >= 0], np.flatnonzero(text >= 0), texts.counts.size),
        np.array(sorted(stop_words())),
    )


def votes_for(network: Network, question: str, reader: int | None = None, *, by_meaning: bool = True) -> Votes:
    """Return those who take part and whose texts answer the question. Only what `reader` may see counts.

    Without a reader, that leaves out all groups and job searches.
    """
    if len(question) > _LONGEST:
        raise InputError(f"A search has at most {_LONGEST:,} characters. Shorten it.")
    found, question = passages(network), _ASKING.sub("", well_formed(question)).strip(" ?")
    intents = sum({_ROLES.get(word, 0) for word in words(question)}) if len(question.split()) <= _ROLE_QUESTION else 0
    stating = np.flatnonzero(found.intent & intents) if intents else np.zeros(0, int)
    rest = " ".join(word for word in question.split() if not _ROLES.keys() & words(word))
    has_field = bool(stating.size and _terms(network, rest))  # As in "investors in farming".
    scores, has_all = _text_scores(network, rest if has_field else question, by_meaning)
    texts = np.flatnonzero(scores >= _LEAST)
    if len(texts) > _MOST_TEXTS:
        texts = texts[has_all[texts] | (scores[texts] >= np.partition(scores[texts], -_MOST_TEXTS)[-_MOST_TEXTS])]
    passage = search_index(network).passages_of.take(texts).indices
    weights = np.array([_FIELD_WEIGHTS.get(field, 1.0) for field in Field])
    vote = scores[found.text[passage]] ** _POWER * weights[found.field[passage]] * found.recency[passage]
    if stating.size:
        vote = np.where(np.isin(found.person[passage], found.person[stating]), vote, vote / 40)
        passage, vote = (
            np.append(passage, stating),
            np.append(vote, np.full(len(stating), _FAINT if has_field else 1.0)),
        )

    is_seen = may_see(network, passage, reader)
    passage, vote = passage[is_seen], vote[is_seen]
    person = found.person[passage]
    totals, best, evidence = (
        np.bincount(person, vote, network.size),
        np.zeros(network.size),
        np.zeros(network.size, int),
    )
    np.maximum.at(best, person, vote)
    evidence[person[vote == best[person]]] = passage[vote == best[person]]
    people = np.flatnonzero(totals > _FAINT * min(totals.max(), 1))
    people = people[np.argsort(-totals[people], kind="stable")]
    return Votes(people, totals[people], evidence[people])


def knowing_about(network: Network, subject: str) -> tuple[Array, Array]:
    """Return those who clearly match, best first, and for every person the passage that shows it, or -1."""
    people, votes, passage = votes_for(network, subject)
    is_clear = votes >= _CLEAR * min(votes.max(initial=0), 2)
    evidence = np.full(network.size, -1)
    evidence[people[is_clear]] = passage[is_clear]
    return people[is_clear].astype(np.int32), evidence


def may_see(network: Network, passage: Array, reader: int | None) -> Array:
    """Return whether the reader may see each passage. Without a reader, whether everybody may."""
    found = passages(network)
    person, is_private, is_group = found.person[passage], found.private[passage], found.field[passage] == Field.GROUP
    is_seen = network.eligible[person] & may_be_shown(network)[passage]
    if reader is None:
        return is_seen & ~is_private & ~is_group
    is_seen[is_private] &= may_see_job_search(network, Pairs.of([reader] * is_private.sum(), person[is_private]))
    is_seen[is_group] &= np.isin(found.source[passage[is_group]], groups(network).of_person.row(reader))
    return is_seen & ~is_withheld(network, Pairs.of(np.full(len(person), reader), person), passage)


def _text_scores(network: Network, question: str, by_meaning: bool) -> tuple[Array, Array]:
    """Return each text's similarity to the question, and whether it has all of the question's words."""
    texts, index, idf = corpus(network), search_index(network), term_weights(network).idf
    abbreviations = dict(texts.abbreviations.tolist())
    if len(question.split()) <= _SHORT_QUESTION:  # People type these in lower case.
        spellings = {short.lower(): short for short in abbreviations if short.lower() not in index.stop_words}
        question = " ".join(spellings.get(word, word) for word in question.split())
    typed = _terms(network, question)
    question = spelled_out(question, abbreviations)
    asked = _terms(network, question)

    weight = np.array([idf[term] if term >= 0 else idf.max(initial=1) for term in asked.values()])
    scores, count = np.zeros(texts.counts.size, np.float32), np.zeros(texts.counts.size, np.int16)
    for (word, term), share in zip(asked.items(), weight / np.linalg.norm(weight), strict=True):
        if term >= 0:
            entries = slice(*index.texts_with.indptr[term : term + 2])
            scores[index.texts_with.indices[entries]] += _WORDS_WEIGHT * share * index.texts_with.values[entries, 0]
            count[index.texts_with.indices[entries]] += word in typed

    if len(typed) <= _SHORT_QUESTION:  # "Robots that walk" does not ask for random walks.
        scores *= np.maximum(count, len(asked) > len(typed)) / np.float32(max(len(typed), 1))

    embedder = network.embedder
    if not (texts.model and embedder and embedder.model() == texts.model):
        scores *= 1.5
    elif asked:
        rows = np.arange(len(scores), dtype=np.int32) if by_meaning else np.flatnonzero(scores).astype(np.int32)
        vector = embedder.question(question)[None]
        meaning = cosines(Vectors.of(vector - texts.centres), texts.kind[rows], texts.vectors, rows)
        # Less the centre, a question from another field is like every odd text. As it stands, it is like none.
        close = rows[is_close := meaning > _LEAST / 2]
        as_it_stands = cosines(Vectors.of(vector), np.zeros_like(close), texts.vectors, close)
        meaning[is_close] = np.minimum(meaning[is_close], 2 * as_it_stands)
        scores[rows] += meaning * ((scores[rows] > 0) | (meaning >= _LEAST_BY_MEANING))
    has_all = count == max(len(typed), 1)
    scores[has_all] = np.maximum(scores[has_all], _WITH_ALL_WORDS)
    return scores, has_all


def _terms(network: Network, question: str) -> dict[str, int]:
    """Return the number of each of the question's terms, or -1 if no text has it.

    In a short question, the start of a word stands for the commonest word that starts so.
    """
    known, index = corpus(network).terms, search_index(network)
    asked = [word for word in words(question) if word not in index.stop_words and not word.isdigit()]
    numbers = {}
    for word in asked:
        start, end = np.searchsorted(known, [word.encode(), word.encode() + b"\xff"])
        if start < end and known[start] == word.encode():
            numbers[word] = int(start)
        elif start < end and len(word) > 3 and len(asked) <= _SHORT_QUESTION:
            numbers[word] = int(start + np.diff(index.texts_with.indptr[start : end + 1]).argmax())
        else:
            numbers[word] = -1
    return numbers
