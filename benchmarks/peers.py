"""Everybody's top 10 by other means: bare scores from the follows alone, each peer in a process of its own.

Only the peer's own work is timed. Its start-up, reading the CSV and writing lists are free.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import scipy.sparse as sp
from threadpoolctl import threadpool_limits

from benchmarks.measure import Cost, check, process, seconds

K = 10
_BLOCK = 500
_SAMPLE = 500


@cache
def peer(name: str, tables: Path, threads: int) -> Cost:
    cost = process("benchmarks.peers", name, tables, threads)
    return cost._replace(seconds=float(cost.output))


def read_links(tables: Path) -> sp.csr_matrix:
    """Who follows whom; where there are no follows, who wrote with whom."""
    if path := next(tables.glob("follows.csv*"), None):
        links = pl.read_csv(path, columns=["source", "target"], infer_schema=False)
    else:
        papers = pl.read_csv(next(tables.glob("papers.csv*")), infer_schema=False)
        wrote = papers.select("id", source=pl.col("authors").str.split(";")).explode("source")
        links = wrote.join(wrote.rename({"source": "target"}), on="id")
    links = links.select("source", "target").filter(pl.col("source") != pl.col("target")).unique()
    source, target = (pl.concat(links.get_columns()).rank("dense").to_numpy() - 1).reshape(2, -1)
    size = max(source.max(), target.max()) + 1
    return sp.csr_matrix((np.ones(links.height, np.float32), (source, target)), (size, size))


def als(follows: sp.csr_matrix, threads: int) -> float:
    """implicit asks for one BLAS thread while it fits. Its top 10 is a matrix product, which gets them all."""
    from implicit.cpu.als import AlternatingLeastSquares

    start = time.perf_counter()
    model = AlternatingLeastSquares(num_threads=threads, random_state=0)
    model.fit(follows, show_progress=False)
    with threadpool_limits(threads, "blas"):
        model.recommend(np.arange(follows.shape[0]), follows, N=K)
    return time.perf_counter() - start


def _adamic_adar_factors(follows: sp.csr_matrix) -> tuple[sp.csr_matrix, sp.csr_matrix]:
    graph = follows.maximum(follows.T).tocsr()
    return graph, (sp.diags(1 / np.log(np.maximum(graph.getnnz(1), 2), dtype=np.float32)) @ graph).tocsr()


def scipy_adamic_adar(follows: sp.csr_matrix, threads: int) -> float:
    start = time.perf_counter()
    graph, weighted = _adamic_adar_factors(follows)
    known = (follows + sp.identity(follows.shape[0], np.float32)).tocsr()

    def top(first: int) -> list[np.ndarray]:
        scores, lists = graph[first : first + _BLOCK] @ weighted, []
        for row in range(scores.shape[0]):
            entries = slice(*scores.indptr[row : row + 2])
            candidates, values = scores.indices[entries], scores.data[entries]
            skipped = set(known.indices[known.indptr[first + row] : known.indptr[first + row + 1]].tolist())
            enough = K + len(skipped)
            best = np.argpartition(-values, enough)[:enough] if len(values) > enough else np.arange(len(values))
            ranked = candidates[best[np.argsort(-values[best])]].tolist()
            lists.append(np.array([candidate for candidate in ranked if candidate not in skipped][:K]))
        return lists

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(top, range(0, follows.shape[0], _BLOCK)))
    return time.perf_counter() - start


def networkit_adamic_adar(follows: sp.csr_matrix, threads: int) -> float:
    """Only the scoring, scaled by the number of people. It is given the pairs, and need not pick the best."""
    import networkit as nk

    nk.setNumberOfThreads(threads)
    size, (graph, weighted) = follows.shape[0], _adamic_adar_factors(follows)
    network = nk.Graph(size)
    network.addEdges(tuple(ends.astype(np.uint64) for ends in sp.triu(graph).nonzero()))
    sample = np.sort(np.random.default_rng(0).choice(size, min(_SAMPLE, size), replace=False))
    expected = (graph[sample] @ weighted).sorted_indices().tocoo()
    person, candidate = sample[expected.row], expected.col
    wanted = (person != candidate) & (np.asarray(follows[person, candidate]).ravel() == 0)
    pairs = list(zip(person[wanted].tolist(), candidate[wanted].tolist(), strict=True))
    index, found = nk.linkprediction.AdamicAdarIndex(network), []
    taken = seconds(lambda: found.extend(index.runOn(pairs)))
    scores = [score for _, score in sorted(found)]
    check(np.allclose(scores, expected.data[wanted], rtol=1e-3), "NetworKit and SciPy give the same Adamic-Adar")
    return taken * size / len(sample)


if __name__ == "__main__":
    peers = {"als": als, "scipy": scipy_adamic_adar, "networkit": networkit_adamic_adar}
    print(peers[sys.argv[1]](read_links(Path(sys.argv[2])), int(sys.argv[3])))
