"""Derive, ahead of time, every view that answering will need."""

from collections.abc import Callable
from functools import partial

import numpy as np

from whomto.explain.lists import lists
from whomto.network.arrays import Pairs
from whomto.network.network import Network
from whomto.progress import Progress
from whomto.ranking.model import Model
from whomto.ranking.query import Query
from whomto.ranking.ranker import Ranker
from whomto.threads import in_parallel


def warm(network: Network, model: Model, progress: Progress) -> None:
    """Fill `network.views` by doing each kind of work once, for one person."""
    person = np.flatnonzero(network.eligible)[:1].astype(np.int32)
    pair = Pairs.of(0, network.size - 1)
    tasks: list[Callable[[], object]] = [
        lambda: Ranker(network, model).candidates(person) if person.size else None,
        *(partial(lambda signal: list(signal.compute(network, pair)), signal) for signal in model.signals),
        *(partial(topic.reason, network, pair) for topic in model.topics if topic.reason),
        lambda: list(lists(Ranker(network, model, Query(goal="discover")), person)),
    ]
    progress("Indexing", 0, len(tasks))
    for done, _ in enumerate(in_parallel(lambda task: task(), tasks), 1):
        progress("Indexing", done, len(tasks))
