"""Who has what somebody seeks, and who seeks what they offer."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from whomto.engine.graph.network import Network, view
from whomto.engine.kernels.arrays import Array, Csr, Pairs
from whomto.engine.kernels.sparse import heaviest
from whomto.engine.text.answers import Field
from whomto.engine.text.colleagues import may_see_job_search
from whomto.engine.text.intent_phrases import OPPOSITE, Intent
from whomto.engine.text.nearest import nearest
from whomto.engine.text.passages import is_withheld, may_be_shown, passages
from whomto.engine.text.space import TextVectors
from whomto.engine.text.subjects import SUBJECT_WEIGHTS, closest_passages, field_weights, pooled_passages, subjects

HAS_WHAT_YOU_SEEK, SEEKS_WHAT_YOU_OFFER = -1, -2

_CANDIDATES = 30
_SURE_PLACES = 5  # So many of the best-fitting counterparts come before anybody who only shares the subject.
_FITS = 0.45  # The least similarity of a wish and an offer.
_OFFER_WEIGHTS = {field: weight / 2 for field, weight in SUBJECT_WEIGHTS.items()} | {Field.OFFERS: 1, Field.SEEKS: 0}


class Complements(NamedTuple):
    """An entry for each pair of a reader and somebody who complements them."""

    strength: Csr
    """From 0 to 1, and as a second channel the number of the entry, from 1."""
    kind: Array
    """The other's `Intent`, or HAS_WHAT_YOU_SEEK or SEEKS_WHAT_YOU_OFFER."""
    passage: Array
    """The other's passage that shows it."""


@view
def complements(network: Network) -> Complements:
    found = [*_by_intent(network), *_by_wishes(network)]
    empty = pl.DataFrame(schema=dict.fromkeys(("person", "other", "strength", "kind", "passage"), pl.Int32))
    rows = pl.concat([empty, *found], how="vertical_relaxed").sort("strength", "kind", descending=True)
    rows = rows.unique(["person", "other"], keep="first").sort("person", "other")
    person, other, strength, kind, passage = (column.to_numpy(writable=True) for column in rows)
    return Complements(Csr.of(person, other, network.size, strength, np.arange(len(kind)) + 1), kind, passage)


def _entries(ranked: Csr, kind: int, passage: Array, weight: Array | float = 1) -> pl.DataFrame:
    """Each row of `ranked` has the best first. Strength falls quickly after the sure places."""
    rows = ranked.rows()
    place = np.arange(len(rows)) - ranked.indptr[rows]
    strength = weight / (1 + (place / _SURE_PLACES) ** 4) * np.ones(len(rows))
    columns = {"person": rows, "other": ranked.indices, "strength": strength, "kind": np.full(len(rows), kind)}
    return pl.DataFrame(columns | {"passage": passage}).filter(pl.col("passage") >= 0, pl.col("strength") > 0.02)


def _by_intent(network: Network) -> Iterator[pl.DataFrame]:
    """For each intent, those with the opposite one, by how well their subject fits."""
    found = passages(network)
    shown = may_be_shown(network) & network.eligible[found.person]
    stating = {}
    for intent in Intent:
        stating[intent] = np.full(network.size, -1, np.int32)
        # Backwards, so that the first passage stays, and an answer comes before a title.
        at = np.flatnonzero((found.intent & intent.value > 0) & shown)[::-1]
        stating[intent][found.person[at]] = at
    is_raising, invests = stating[Intent.RAISING] >= 0, stating[Intent.INVESTING] >= 0
    stating[Intent.RAISING] = np.where(is_raising | invests, stating[Intent.RAISING], stating[Intent.FOUNDING])

    for mine, theirs in OPPOSITE.items():
        people, among = np.flatnonzero(stating[mine] >= 0), np.flatnonzero(stating[theirs] >= 0)
        if not (len(people) and len(among)):
            continue
        vectors = subjects(network).vectors
        near = nearest(vectors, people, vectors, among, _CANDIDATES)
        pairs, passage = Pairs(near.rows(), near.indices), stating[theirs][near.indices]
        is_open = ~found.private[passage] | may_see_job_search(network, pairs)
        near = near.where(is_open & ~is_withheld(network, pairs, passage))
        passage = stating[theirs][near.indices]
        yield _entries(near, theirs.value, passage, 0.8 + 0.2 * np.clip(near.values[:, 0], 0, 1))


def _by_wishes(network: Network) -> Iterator[pl.DataFrame]:
    """What one person seeks, other than an intent, against what another offers or works on.

    A private wish counts in its writer's own list, and in the lists of those who may read it.
    """
    found = passages(network)
    is_usable = may_be_shown(network) & network.eligible[found.person] & (found.subject >= 0)
    is_open = (found.intent == 0) | (found.intent & (Intent.GUESSED | Intent.JOB_SEEKING) == Intent.GUESSED)
    is_wish, is_public = is_usable & (found.field == Field.SEEKS) & is_open, is_usable & ~found.private
    if not is_wish.any():
        return
    offer_weights = field_weights(network, _OFFER_WEIGHTS) * (is_public & (found.field != Field.GROUP))
    wishes, offers = pooled_passages(network, is_wish.astype(np.float32)), pooled_passages(network, offer_weights)
    people, among = np.unique(found.person[is_wish]), np.unique(found.person[offer_weights > 0])
    near = nearest(wishes, people, offers, among, _CANDIDATES)
    near = near.where(near.values[:, 0] >= _FITS)

    def entries(ranked: Csr, kind: int, readers: TextVectors, theirs: Array, weight: float) -> pl.DataFrame:
        pairs = Pairs(ranked.rows(), ranked.indices)
        passage, _ = closest_passages(network, readers, pairs, found.by_person(network.size, theirs))
        passage[found.private[passage] & ~may_see_job_search(network, pairs)] = -1
        return _entries(ranked, kind, passage, weight * np.minimum(ranked.values[:, 0], 1))

    yield entries(near, HAS_WHAT_YOU_SEEK, wishes, offer_weights > 0, 1)
    yield entries(heaviest(near.transposed(network.size), _CANDIDATES), SEEKS_WHAT_YOU_OFFER, offers, is_wish, 0.7)
