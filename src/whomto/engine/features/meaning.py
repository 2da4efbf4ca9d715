"""Signals from people's texts: a subject like the reader's, and what the reader seeks or offers."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from whomto.engine.features.signal import Signal, Topic
from whomto.engine.features.wording import Text, Wording
from whomto.engine.graph.commonplace import most_sharing
from whomto.engine.graph.factgraph import fact_graph
from whomto.engine.graph.network import Network, view
from whomto.engine.kernels.arrays import Array, Csr, Pairs
from whomto.engine.kernels.sparse import lookup
from whomto.engine.text.answers import Field, has_answers, has_text
from whomto.engine.text.complements import HAS_WHAT_YOU_SEEK, SEEKS_WHAT_YOU_OFFER, complements
from whomto.engine.text.corpus import corpus
from whomto.engine.text.intent_phrases import Intent
from whomto.engine.text.passages import may_be_shown, passages, quotation, with_rest_of_answer
from whomto.engine.text.space import similarity
from whomto.engine.text.subjects import closest_passages, nearest_by_subject, subjects

_CLOSE = 0.25  # The least similarity of the reader and a passage that is quoted as close to their subject.
_CLOSE_IN_WORDS = 0.12  # The same without a model. It takes one rare word in common.
_AFTER_OTHER_TIES = 40
_SAME_TOPIC = "you are both interested in {}"

_SUBJECT_CLAUSES = {
    Field.ABOUT: 'their subject is close to yours: "{}"',
    Field.SEEKS: 'they ask about a subject close to yours: "{}"',
    Field.OFFERS: 'they offer something close to your subject: "{}"',
    Field.TOPIC: "they are interested in {}, which is close to your interests",
    Field.PAPER: 'they wrote "{}", which is close to your subject',
}
_COMPLEMENT_CLAUSES = {
    Intent.RAISING: "they are raising money",
    Intent.INVESTING: "they invest",
    Intent.HIRING: "they are hiring",
    Intent.JOB_SEEKING: "they are open to a new job",
    Intent.BUYING: "they want to buy",
    Intent.SELLING: "they are looking for customers",
    Intent.MENTORING: "they offer to mentor",
    Intent.WANTING_A_MENTOR: "they would like a mentor",
    HAS_WHAT_YOU_SEEK: "they may have what you are looking for",
    SEEKS_WHAT_YOU_OFFER: "you may have what they are looking for",
}


def _subject(network: Network, pairs: Pairs) -> list[Array]:
    vectors = subjects(network).vectors
    return [np.maximum(similarity(vectors, vectors, pairs), 0) ** 2]


@view
def quotable_passages(network: Network) -> Csr:
    """Each person's passages that say what they work on, and that anybody may see, with a weight."""
    found = passages(network)
    has_subject = np.isin(found.field, list(_SUBJECT_CLAUSES)) & (found.subject >= 0)
    theirs = found.by_person(network.size, has_subject & may_be_shown(network) & ~found.private)
    # A sentence or a title gives more to talk about than a topic does, and a new paper more than an old one.
    return theirs.weighted(np.where(found.field[theirs.indices] == Field.TOPIC, 0.75, theirs.values[:, 0] ** 0.1))


def same_subject(network: Network, pairs: Pairs) -> Wording:
    """Quote the candidate's passage that is closest to the reader's subject, if the two people are near."""
    found, quotable = passages(network), quotable_passages(network)
    rank = lookup(nearest_by_subject(network), *pairs)[1]
    near = (rank > 0) & (rank <= most_sharing(int(np.count_nonzero(network.eligible))))
    passage, closeness = np.full(pairs.size, -1, np.int32), np.zeros(pairs.size, np.float32)
    passage[near], closeness[near] = closest_passages(network, subjects(network).vectors, pairs.take(near), quotable)

    @cache
    def quote(best: int) -> str:
        return quotation(network, with_rest_of_answer(network, best))

    def quotes(rows: Array) -> Iterator[str]:
        return map(quote, passage[rows].tolist())

    def words(rows: Array) -> Iterator[str]:
        return map(str.format, map(_SUBJECT_CLAUSES.__getitem__, found.column[passage[rows]].tolist()), quotes(rows))

    field, source = np.full((2, pairs.size), -1)
    is_close = closeness >= (_CLOSE if corpus(network).model else _CLOSE_IN_WORDS)
    field[is_close], source[is_close] = found.field[passage[is_close]], found.source[passage[is_close]]
    is_topic = field == Field.TOPIC
    node = (source + network.size + network["papers"].height).astype(np.int32)
    is_shared = is_topic & (lookup(fact_graph(network), pairs.person, node)[0] > 0)
    # Other ties name a paper of each, or a topic that both have. Those are the better ones.
    among = rank + 3 + _AFTER_OTHER_TIES * (is_topic | (field == Field.PAPER))
    topic = Text(network["entities"]["name"], source)
    wording = Wording(pairs).when(is_shared, _SAME_TOPIC, topic, among=among, relations=("topic", "topic"))
    return wording.when_worded(is_close, words, quotes, among=among, relations=("close to", "theirs"))


def _complement(network: Network, pairs: Pairs) -> list[Array]:
    """What people seek holds for today, and past links cannot show its worth. So the past has none to learn from."""
    if network.present:
        return [np.zeros(pairs.size, np.float32)]
    return [lookup(complements(network).strength, *pairs)[0]]


def complement(network: Network, pairs: Pairs, *, with_jobs: bool = True) -> Wording:
    """Quote what the candidate seeks or offers, with what they work on. The reader's own words are never told.

    What several people read together must be without jobs: "they are hiring" hints at the reader's job search.
    """
    found, matches = passages(network), complements(network)
    strength, entry = lookup(matches.strength, *pairs)
    entry, holds = entry.astype(np.int64) - 1, entry > 0
    if not with_jobs:
        is_job = np.isin(matches.kind[entry[holds]], [Intent.HIRING, Intent.JOB_SEEKING])
        has_private = np.isin(pairs.person[holds], found.person[found.private])
        is_job |= has_private & (matches.kind[entry[holds]] == HAS_WHAT_YOU_SEEK)
        holds[holds] = ~is_job & ~found.private[matches.passage[entry[holds]]]

    def openings(rows: Array) -> Iterator[str]:
        for kind, stated in zip(matches.kind[entry[rows]], matches.passage[entry[rows]], strict=True):
            is_founder = kind == Intent.RAISING and not found.intent[stated] & Intent.RAISING
            is_guess = kind > 0 and found.intent[stated] & Intent.GUESSED
            yield "they are a founder" if is_founder else _COMPLEMENT_CLAUSES[HAS_WHAT_YOU_SEEK if is_guess else kind]

    def quotes(rows: Array) -> Iterator[str]:
        closest, _ = closest_passages(network, subjects(network).vectors, pairs.take(rows), quotable_passages(network))
        for kind, stated, work in zip(matches.kind[entry[rows]], matches.passage[entry[rows]], closest, strict=True):
            quoted = with_rest_of_answer(network, stated)
            if work >= 0 and found.field[stated] == Field.TITLE and found.field[work] == Field.TOPIC:
                quoted.add(work)  # A bare topic would not show why they are said to invest or hire.
            elif work >= 0 and found.field[stated] == Field.TITLE:  # A title stands on the card already.
                quoted = with_rest_of_answer(network, work)
            elif work >= 0 and kind > 0 and found.column[work] == Field.ABOUT:
                quoted.add(work)
            yield quotation(network, quoted)

    def words(rows: Array) -> Iterator[str]:
        return map('{}: "{}"'.format, openings(rows), quotes(rows))

    among = 1 / np.maximum(strength, 0.1)
    return Wording(pairs).when_worded(holds, words, quotes, among=among, relations=("fits", "their words"))


SUBJECT = Signal("subject", Topic("Similar subjects", same_subject), ("subject",), _subject, has_text)
COMPLEMENT = Signal(
    "complement", Topic("What you seek and offer", complement), ("complement",), _complement, has_answers
)
