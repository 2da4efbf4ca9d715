"""What the other person works on: the paper of theirs that is closest to the reader's, or else their topics."""

from typing import NamedTuple

import numpy as np
import polars as pl

from whomto.engine.features.vocabulary import vocabulary
from whomto.engine.features.wording import Text, Wording
from whomto.engine.graph.commonplace import is_front_matter
from whomto.engine.graph.factgraph import fact_graph, node_kinds
from whomto.engine.graph.kinds import EntityKind
from whomto.engine.graph.links import authorships
from whomto.engine.graph.network import Network, view
from whomto.engine.graph.telling import holders, is_telling
from whomto.engine.kernels.arrays import Array, Csr, Pairs
from whomto.engine.kernels.dense import cosines
from whomto.engine.kernels.sparse import arrivals, heaviest, lookup, top_entries
from whomto.engine.text.corpus import corpus

_PAPERS_TRIED = 24
_CLOSE = 0.25
"""The least cosine at which two papers are called close. One common word in two titles stays below it."""
_CLOSE_IN_MEANING = 0.3  # By the text model, which is not misled by a phrase such as "end-to-end".
_NOT_WORK = "hobby|hobbies|languages?|sports?"


def has_titles(network: Network) -> bool:
    return network["authorships"].height > 0 and network["papers"]["title"].count() > 0


@view
def latest_papers(network: Network) -> Csr:
    """Each person's latest papers that have a title. A value is near 1 for a new paper with few authors."""
    of_person, authors = authorships(network)
    year = network["papers"]["year"].fill_null(0).to_numpy()[of_person.indices]
    weight = 0.93 ** np.minimum(year.max(initial=0) - year, 20) * authors.degrees()[of_person.indices] ** -0.15
    has_title = network["papers"].select(is_front_matter(pl.col("title")).eq_missing(False)).to_series().to_numpy()
    return heaviest(of_person.weighted(weight).where(has_title[of_person.indices]), _PAPERS_TRIED)


class _Closest(NamedTuple):
    paper: Array
    """-1 where there is none."""
    cosine: Array


def _closest(network: Network, vectors: Csr, author: Array, other: Array) -> _Closest:
    """For each row of `vectors`, the author's paper that is closest to it, among those not written with `other`."""
    _, of_paper, terms = vocabulary(network)
    tried = latest_papers(network).take(author)
    tried = tried.where(lookup(authorships(network).of_person, other[tried.rows()], tried.indices)[0] == 0)
    rows = np.flatnonzero(tried.degrees())
    cosine = arrivals(vectors.take(rows), of_paper, len(terms), Pairs(tried.rows(), tried.indices))
    _, best = top_entries(tried.indptr, tried.indices, (cosine + np.float32(0.02)) * tried.values[:, 0], 1, author)
    found = _Closest(np.full(len(author), -1, np.int32), np.zeros(len(author), np.float32))
    found.paper[rows], found.cosine[rows] = tried.indices[best], cosine[best]
    return found


def their_closest_paper(network: Network, pairs: Pairs) -> Array:
    """Return the candidate's paper that is closest to the reader's work, or -1."""
    return _closest(network, vocabulary(network).of_person.take(pairs.person), pairs.candidate, pairs.person).paper


def _titled(network: Network, papers: Array) -> Text:
    return Text(network["papers"]["title"], papers)


def similar_papers(network: Network, pairs: Pairs) -> Wording:
    """Name a paper of each, where the two are close."""
    wording = Wording(pairs)
    if not has_titles(network):
        return wording
    theirs = their_closest_paper(network, pairs)
    vectors = vocabulary(network).of_paper.take(np.maximum(theirs, 0))
    mine, cosine = _closest(network, vectors, pairs.person, pairs.candidate)
    holds, texts = (theirs >= 0) & (cosine >= _CLOSE), corpus(network)
    if texts.model:
        own, other = (texts.of_paper[papers[holds]].astype(np.int32) for papers in (mine, theirs))
        holds[holds] = cosines(texts.vectors, own, texts.vectors, other) >= _CLOSE_IN_MEANING
    return wording.when(
        holds,
        'their paper "{1}" is close to your "{0}"',
        _titled(network, mine),
        _titled(network, theirs),
        among=5 / np.maximum(cosine, _CLOSE) ** 2,
        relations=("wrote", "close to", "written by"),
    )


@view
def own_topics(network: Network) -> Csr:
    """The topics of each person's facts, the rarest first, as rows of `entities`."""
    facts = network["facts"].filter(~pl.col("relation").str.contains(f"^({_NOT_WORK})$")).unique(["person", "node"])
    person, node = facts["person"].to_numpy(), facts["node"].to_numpy()
    kept = ((node_kinds(network) == EntityKind.TOPIC) & is_telling(network))[node]
    entity = node[kept] - network.size - network["papers"].height
    return heaviest(Csr.of(person[kept], entity, network.size, 1 / (holders(network)[node[kept]] + 1)), 4)


def their_work(network: Network, pairs: Pairs) -> Wording:
    """Say what the candidate works on. This is no tie, so it only ever follows one."""
    wording = Wording(pairs)
    if has_titles(network):
        paper = their_closest_paper(network, pairs)
        year = network["papers"]["year"].gather(np.maximum(paper, 0)).fill_null(0).to_numpy()
        wording.when((paper >= 0) & (year > 0), 'they wrote "{}" ({})', _titled(network, paper), year)
        wording.when(paper >= 0, 'they wrote "{}"', _titled(network, paper))
    if network["facts"].height:
        # A topic that the reader has too is left to the tie, which says that both have it.
        topics, first = own_topics(network).take(pairs.candidate), network.size + network["papers"].height
        topics = topics.where(lookup(fact_graph(network), pairs.person[topics.rows()], topics.indices + first)[0] == 0)
        padded, count = np.append(topics.indices, [0, 0]), topics.degrees()
        one, two = (Text(network["entities"]["name"], padded[topics.indptr[:-1] + place]) for place in (0, 1))
        wording.when(count == 1, "their topics include {}", one)
        wording.when(count > 1, "their topics include {} and {}", one, two)
    return wording
