"""What each member works on, as one point in the text space, and who is nearest to it."""

from typing import NamedTuple

import numpy as np

from whomto.engine.graph.network import Network, view
from whomto.engine.kernels.arrays import Array, Csr, Pairs
from whomto.engine.kernels.sparse import heaviest, top_entries
from whomto.engine.text.answers import Field
from whomto.engine.text.corpus import corpus
from whomto.engine.text.nearest import nearest
from whomto.engine.text.passages import is_withheld, passages
from whomto.engine.text.space import TextVectors, similarity, text_vectors

SUBJECT_WEIGHTS = {
    Field.ABOUT: 1.0,
    Field.SEEKS: 0.4,
    Field.OFFERS: 0.7,
    Field.TITLE: 0.25,
    Field.TOPIC: 1.0,
    Field.PAPER: 1.0,
    Field.GROUP: 0.25,
}
"""How much each field says of a person's subject. Many passages of a field count as much as one."""

_MOST_NEAREST = 200
_NEIGHBOURS = 8
_NEIGHBOURS_WEIGHT = 2.0  # Of all of them together, where the person has one passage. More passages need less help.
_FULL_CLAUSE = 8  # A clause with fewer terms counts for less.


class Subjects(NamedTuple):
    vectors: TextVectors
    near: Csr
    """Each member's nearest other members, with the nearest first."""


def pooled_passages(network: Network, weights: Array) -> TextVectors:
    """Return each person's vector, from the subjects of their passages with these weights."""
    found = passages(network)
    used = (weights > 0) & (found.subject >= 0)
    person, field, text = found.person[used], found.field[used], found.subject[used]
    length = np.minimum(corpus(network).counts.degrees()[text] / _FULL_CLAUSE, 1)
    within = found.recency[used] * np.where(field <= Field.OFFERS, np.sqrt(length), 1)
    group = person.astype(np.int64) * len(Field) + field
    within = within / np.sqrt(np.bincount(group, within**2)[group] + 1e-30)
    return text_vectors(network).pooled(Csr.of(person, text, network.size, weights[used] * within))


def field_weights(network: Network, weights: dict[Field, float]) -> Array:
    """Return the weight of each passage's field."""
    return np.array([weights.get(field, 0.0) for field in Field], np.float32)[passages(network).field]


@view
def subjects(network: Network) -> Subjects:
    """A few words say little, so each person's meaning is moved towards that of their nearest neighbours."""
    found, weights = passages(network), field_weights(network, SUBJECT_WEIGHTS)
    weights = np.where((found.intent > 0) & (found.field <= Field.OFFERS), 1, weights)
    own = pooled_passages(network, weights)
    people = np.flatnonzero(own.words.degrees())
    near = nearest(own, people, own, people, _most_nearest(network))
    neighbours = heaviest(near.where(near.values[:, 0] > 0), _NEIGHBOURS)
    rows, evidence = neighbours.rows(), np.bincount(found.person, found.field == Field.PAPER, network.size)
    # In a small workspace, the nearest are not near. Dividing by no less than this keeps their pull small.
    pull = neighbours.values[:, 0] ** 2 / np.maximum(neighbours.sums(neighbours.values[:, 0] ** 2), 1)[rows]
    pull *= _NEIGHBOURS_WEIGHT / np.sqrt(1 + evidence[rows])
    everybody = np.append(rows, people), np.append(neighbours.indices, people)
    mixed = Csr.of(*everybody, network.size, np.append(pull, np.ones(len(people))))
    vectors = own._replace(meaning=own.meaning.pooled(mixed))
    scores = similarity(vectors, vectors, Pairs(near.rows(), near.indices))
    return Subjects(vectors, heaviest(near.weighted(scores).where(scores > 0), _MOST_NEAREST))


def _most_nearest(network: Network) -> int:
    return min(network.candidates_per_person, _MOST_NEAREST)


@view
def nearest_by_subject(network: Network) -> Csr:
    """For each person, the nearest who take part, sorted by row. The values are the similarity, and the rank from 1."""
    vectors, near = subjects(network)
    people = np.flatnonzero(vectors.words.degrees())
    if len(present := people[network.eligible[people]]) < len(people) / 2:
        near = nearest(vectors, present, vectors, present, _most_nearest(network))
    near = near.where(network.eligible[near.indices] & (near.values[:, 0] > 0))
    rows = near.rows()
    return Csr.of(rows, near.indices, network.size, near.values[:, 0], np.arange(len(rows)) - near.indptr[rows] + 1)


def closest_passages(network: Network, readers: TextVectors, pairs: Pairs, of_person: Csr) -> tuple[Array, Array]:
    """Return, for each pair, which of the candidate's passages in `of_person` is most like the reader, and how much.

    Where the candidate has none, they are -1 and 0. The values of `of_person` weigh the choice.
    """
    theirs = of_person.take(pairs.candidate)
    theirs = theirs.where(~is_withheld(network, pairs.take(theirs.rows()), theirs.indices))
    texts = Pairs(pairs.person[theirs.rows()], passages(network).subject[theirs.indices])
    scores = similarity(readers, text_vectors(network), texts)
    bounds, best = top_entries(theirs.indptr, theirs.indices, scores * theirs.values[:, 0], 1, pairs.candidate)
    passage, closeness = np.full(pairs.size, -1, np.int32), np.zeros(pairs.size, np.float32)
    passage[np.diff(bounds) > 0], closeness[np.diff(bounds) > 0] = theirs.indices[best], scores[best]
    return passage, closeness
