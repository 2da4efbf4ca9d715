"""Derive, ahead of time, every view that answering will need."""

from collections.abc import Callable
from functools import partial
from operator import call

import numpy as np

from whomto.engine.candidates.query import Query
from whomto.engine.explain.introducers import known_by
from whomto.engine.explain.lists import lists
from whomto.engine.explain.search import search_frame
from whomto.engine.explain.why import explain
from whomto.engine.features.quotations import quotable
from whomto.engine.features.work import their_work
from whomto.engine.graph.network import Network
from whomto.engine.kernels.arrays import Pairs
from whomto.engine.ranking.model import Model, warm_up
from whomto.engine.ranking.ranker import Ranker
from whomto.progress import Progress
from whomto.threads import in_parallel

_SAMPLE = 8


def warm_without_model(network: Network) -> None:
    """Derive the views of search and of introducers. That is mostly one thread's work, so it suits a spare one."""
    search_frame(network, "a", 1)
    known_by(network)


def warm(network: Network, model: Model, progress: Progress) -> None:
    """Fill `network.views` by doing each kind of work once, for a few people."""
    progress("Indexing", 0, 1)
    warm_up(network, model)
    eligible = np.flatnonzero(network.eligible).astype(np.int32)
    people = eligible[:: max(len(eligible) // _SAMPLE, 1)]
    ranker = Ranker(network, model)
    # Real suggestions, since some views are needed only where there is something to say.
    pairs = ranker.rank(people).pairs
    pairs = pairs if pairs.size else Pairs.of(0, network.size - 1)
    tasks: list[Callable[[], object]] = [
        *(partial(tie, network, pairs) for topic in model.topics for tie in (topic.tie, topic.distant_tie) if tie),
        partial(their_work, network, pairs),
        partial(warm_without_model, network),
        partial(quotable, network),
        partial(explain, ranker, int(pairs.person[0]), int(pairs.candidate[0])),
        lambda: list(lists(Ranker(network, model, Query(goal="discover")), people)),
    ]
    for done, _ in enumerate(in_parallel(call, tasks), 1):
        progress("Indexing", done, len(tasks))
