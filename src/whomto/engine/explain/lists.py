"""Lists as people read them: by their own ids, with names and reasons."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import polars as pl

from whomto.engine.candidates.query import Goal, Query
from whomto.engine.explain.reasons import has_reason, reasons, sentence, told
from whomto.engine.explain.search import evidence
from whomto.engine.graph.feedback import Feedback
from whomto.engine.graph.network import Network
from whomto.engine.kernels.arrays import Array, Pairs
from whomto.engine.kernels.sparse import top_pairs
from whomto.engine.ranking import exposure
from whomto.engine.ranking.model import Model, warm_up
from whomto.engine.ranking.ranker import Ranked, Ranker
from whomto.engine.text.passages import is_withheld
from whomto.threads import in_parallel

_SPARE = 3

LIST_SCHEMA = {
    "person": pl.String,
    "rank": pl.Int32,
    "candidate": pl.String,
    "name": pl.String,
    "score": pl.Float32,
    "reason": pl.String,
}


def lists(ranker: Ranker, people: Array) -> Iterator[tuple[int, pl.DataFrame]]:
    """For ascending `people`, block by block on all threads: how many are done, and their lists."""
    return in_parallel(lambda block: (len(block), _lists(ranker, block)), ranker.blocks(people))


def suggestions(ranker: Ranker, people: Array) -> tuple[Pairs, Array, Array]:
    """Return the list of each of ascending `people`: the pairs, their scores from 0 to 1, and their reasons."""
    scored, k = ranker.scored(people), ranker.query.k
    # Most people's best k all have a reason. Wording those at once spares a look for ties beforehand.
    listed = best = within_limits(ranker, _best_with_room(ranker, scored, k if ranker.query.subject is None else 0))
    worded = first_worded = reasons_in_list(ranker, best)
    if (short := _short(ranker, people, best, worded.astype(bool))).size:
        rest = listed_for(ranker, short, scored.where(np.isin(scored.pairs.person, short)))
        listed = Ranked.joined(best.where(~np.isin(best.pairs.person, short)), rest)
        _, known, first = np.intersect1d(listed.pairs.keys(), best.pairs.keys(), True, return_indices=True)
        new, worded = np.delete(np.arange(listed.pairs.size), known), np.empty(listed.pairs.size, object)
        worded[known], worded[new] = first_worded[first], reasons_in_list(ranker, listed.take(new))
    return listed.pairs, ranker.model.scale.apply(listed.scores), worded


def listed_for(ranker: Ranker, people: Array, scored: Ranked | None = None) -> Ranked:
    """Return the list of each of ascending `people`, before its reasons are worded."""
    scored, k = scored or ranker.scored(people), ranker.query.k
    # For most people the best few have enough reasons, so the other candidates need not be looked at.
    found = _best_with_room(ranker, scored, k + _SPARE)
    usable = _may_be_listed(ranker, found)
    short, found = _short(ranker, people, found, usable), found.where(usable)
    if short.size:
        rest = with_reasons(ranker, short, scored.where(np.isin(scored.pairs.person, short)))
        found = Ranked.joined(found.where(~np.isin(found.pairs.person, short)), rest)
    found = within_limits(ranker, found)
    return found.where(found.pairs.places() < k)


def _best_with_room(ranker: Ranker, scored: Ranked, most: int) -> Ranked:
    has_room = ranker.has_room(scored)
    best = top_pairs(scored.pairs, np.where(has_room, scored.scores, -np.inf), most)
    return scored.take(best[has_room[best]])


def _short(ranker: Ranker, people: Array, found: Ranked, usable: Array) -> Array:
    """Return those whose `usable` pairs do not fill a list, or hold nobody who may head it."""
    person = found.pairs.person
    is_full = np.bincount(np.searchsorted(people, person[usable]), minlength=len(people)) >= ranker.query.k
    return people[~(is_full & np.isin(people, person[usable & ranker.may_lead(found)]))]


def _may_be_listed(ranker: Ranker, ranked: Ranked) -> Array:
    """Knowing about the subject that was asked for is reason enough."""
    if ranker.query.subject is None:
        return has_reason(ranker.network, ranker.model, ranked)
    return _subject_evidence(ranker, ranked.pairs) >= 0


def _subject_evidence(ranker: Ranker, pairs: Pairs) -> Array:
    """Return the passage that shows each candidate's knowledge of the subject, or -1 if the reader may see none."""
    passage = ranker.candidate_filter.subject_evidence[pairs.candidate]
    return np.where(is_withheld(ranker.network, pairs, passage), -1, passage)


def reasons_in_list(ranker: Ranker, ranked: Ranked) -> Array:
    """Return each pair's reason. In a list that is narrowed by a subject, it opens with the evidence for that."""
    network, subject = ranker.network, ranker.query.subject
    worded = reasons(network, ranker.model, ranked)
    if subject is None or not ranked.pairs.size:
        return worded
    ties = told(network, ranker.model.topics, ranked.pairs).tie
    shown = _subject_evidence(ranker, ranked.pairs)
    for row, candidate in enumerate(ranked.pairs.candidate.tolist()):
        if (passage := shown[row]) >= 0:
            worded[row] = sentence(evidence(network, candidate, passage, subject), ties[row] * ('"' not in ties[row]))
    return worded


def with_reasons(ranker: Ranker, people: Array, scored: Ranked | None = None) -> Ranked:
    """Return all of these people's candidates for whom there is a reason, best first, before the limits on exposure."""
    scored = scored or ranker.scored(people)
    return ranker.best(people, scored, ranker.count, partial(_may_be_listed, ranker))


def within_limits(ranker: Ranker, ranked: Ranked) -> Ranked:
    """Drop those without a place, and move each person's best candidate who may head the list to its top."""
    if not (has_room := ranker.has_room(ranked)).all():
        ranked = ranked.where(has_room)
    if (may_lead := ranker.may_lead(ranked)).all():
        return ranked
    person = ranked.pairs.person
    heads = np.flatnonzero(may_lead)[np.unique(person[may_lead], return_index=True)[1]]
    highest = np.full(ranker.network.size, np.inf, np.float32)
    highest[person[heads]] = ranked.scores[heads]
    order = np.lexsort((~np.isin(np.arange(len(person)), heads), person))
    return ranked._replace(scores=np.minimum(ranked.scores, highest[person])).take(order)


def share_out(network: Network, model: Model, feedback: Feedback | None = None) -> Model:
    """Return the model with the places in this network's lists assigned.

    The papers' methods keep their own `connect` lists, so only those of `auto` have a limit on first places.
    """
    model = model._replace(exposure=exposure.Exposure(), first_places=exposure.Exposure())
    if not (readers := exposure.readers_of(network)).size:
        return model
    warm_up(network, model)

    def ranked_for(goal: Goal, rank: Callable[[Ranker, Array], Ranked]) -> tuple[Pairs, Array]:
        ranker = Ranker(network, model, Query(goal=goal), feedback)
        blocks = in_parallel(lambda block: rank(ranker, block)[:2], ranker.blocks(readers))
        person, candidate, scores = map(np.concatenate, zip(*((*pairs, s) for pairs, s in blocks), strict=True))
        return Pairs(person, candidate), scores

    if model.method == "auto":
        model = model._replace(first_places=exposure.assign_first_places(network, *ranked_for("connect", listed_for)))
    return model._replace(exposure=exposure.assign(network, *ranked_for("discover", with_reasons)))


def _lists(ranker: Ranker, people: Array) -> pl.DataFrame:
    network, (pairs, scores, worded) = ranker.network, suggestions(ranker, people)
    listed = network.people[["id", "name"]][pairs.candidate]
    columns = [
        network.people["id"][pairs.person],
        pl.Series((pairs.places() + 1).astype(np.int32)),
        *listed,
        pl.Series(scores),
        pl.Series(worded.tolist(), dtype=pl.String),
    ]
    return pl.DataFrame([column.alias(name) for name, column in zip(LIST_SCHEMA, columns, strict=True)])
