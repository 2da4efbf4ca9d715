"""Lists as people read them: by their own ids, with names and reasons."""

from collections.abc import Iterator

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
    explained = (worded != "").to_numpy()  # Nobody is suggested without a reason.
    pairs = ranked.pairs.take(explained)
    columns = [
        network.people["id"].gather(pairs.person),
        pairs.places() + 1,
        network.people["id"].gather(pairs.candidate),
        network.people["name"].gather(pairs.candidate),
        ranked.scores[explained],
        worded.filter(explained),
    ]
    return pl.DataFrame(dict(zip(LIST_SCHEMA, columns, strict=True)), schema=LIST_SCHEMA)
