"""The one space in which texts and people are compared: a vector from the text model beside a TF-IDF vector."""

from typing import NamedTuple

import numpy as np

from whomto.engine.graph.network import Network, view
from whomto.engine.kernels.arrays import Array, Csr, Pairs
from whomto.engine.kernels.dense import Vectors, cosines
from whomto.engine.kernels.sparse import arrivals, heaviest
from whomto.engine.text.corpus import corpus
from whomto.engine.text.passages import passages

_TERMS_A_PERSON = 128


class TextVectors(NamedTuple):
    """A row for each text, or for each person. Both parts have length 1, or 0 where there is nothing."""

    meaning: Vectors
    words: Csr
    terms: int
    """How many columns `words` has."""

    def pooled(self, weights: Csr) -> "TextVectors":
        """Return, for each row of `weights`, the direction of the weighted sum of the rows that it names."""
        return TextVectors(self.meaning.pooled(weights), pooled_words(weights, self.words, self.terms), self.terms)


def pooled_words(weights: Csr, words: Csr, terms: int) -> Csr:
    """Return the weightiest terms of each weighted sum of TF-IDF vectors, as a vector of length 1."""
    summed = Csr.from_scipy(weights.to_scipy(words.size) @ words.to_scipy(terms))
    kept = heaviest(summed, _TERMS_A_PERSON, np.zeros(summed.size, np.int32), in_order=False)
    values = kept.values[:, 0]
    unit = values / np.repeat(np.sqrt(kept.sums(values**2)), kept.degrees())
    return Csr.of(kept.rows(), kept.indices, kept.size, unit)


class Tfidf(NamedTuple):
    of_text: Csr
    idf: Array


def tfidf(counts: Csr, terms: int, used: Array) -> Tfidf:
    """Weigh all texts' terms by how rare they are among the `used` texts. Counts are sublinear, the IDF smoothed."""
    if not (terms and len(used)):
        return Tfidf(counts, np.ones(terms, np.float32))
    idf = 1 + np.log((1 + len(used)) / (1 + np.bincount(counts.take(used).indices, minlength=terms)))
    weights = (1 + np.log(counts.values[:, 0])) * idf[counts.indices]
    lengths = np.sqrt(counts.sums(weights**2))
    return Tfidf(counts.weighted(weights / lengths[counts.rows()]), idf.astype(np.float32))


@view
def term_weights(network: Network) -> Tfidf:
    texts, used = corpus(network), passages(network).text
    return tfidf(texts.counts, len(texts.terms), np.unique(used[used >= 0]))


def text_vectors(network: Network) -> TextVectors:
    texts = corpus(network)
    return TextVectors(texts.vectors, term_weights(network).of_text, len(texts.terms))


def shared_words(left: TextVectors, right: TextVectors, pairs: Pairs) -> Array:
    """Return the TF-IDF cosine of each pair of a row of `left` and a row of `right`."""
    return arrivals(left.words.take(pairs.people()), right.words, left.terms, pairs)


def similarity(left: TextVectors, right: TextVectors, pairs: Pairs) -> Array:
    """Return the sum of both cosines of each pair. It is about 0 for unrelated texts, and 2 for equal ones."""
    words = shared_words(left, right, pairs)
    if not left.meaning.codes.shape[1]:
        return 2 * words
    return words + cosines(left.meaning, pairs.person, right.meaning, pairs.candidate)
