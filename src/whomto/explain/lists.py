"""Lists as people read them: by their own ids, with names and reasons."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from whomto.explain.reasons import reasons
from whomto.network.arrays import Array
from whomto.ranking.ranker import Ranker
from whomto.threads import in_parallel

LIST_SCHEMA = {
    "person": pl.String,
    "rank": pl.Int32,
    "candidate": pl.String,
    "name": pl.String,
    "score": pl.Float32,
    "reason": pl.String,
}


def lists(ranker: Ranker, people: Array) -> Iterator[tuple[int, pl.DataFrame]]:
    """Block by block, on all threads: the number of people done, and their lists in `LIST_SCHEMA`."""
    return in_parallel(lambda block: (len(block), _lists(ranker, block)), ranker.blocks(people))


def _lists(ranker: Ranker, people: Array) -> pl.DataFrame:
    network, ranked = ranker.network, ranker.rank(people)
    worded = reasons(network, ranker.model, ranked)
    explained = worded.astype(bool)  # Nobody is suggested without a reason.
    pairs = ranked.pairs.take(explained)
    listed = network.people[["id", "name"]][pairs.candidate]
    columns = [
        network.people["id"][pairs.person],
        pl.Series((pairs.places() + 1).astype(np.int32)),
        *listed,
        pl.Series(ranked.scores[explained]),
        pl.Series(worded[explained].tolist(), dtype=pl.String),
    ]
    return pl.DataFrame([column.alias(name) for name, column in zip(LIST_SCHEMA, columns, strict=True)])
