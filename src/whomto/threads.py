"""How many cores to use, and the one way in which work is spread over them.

Kernels are serial and release the GIL. Blocks of work go to a thread pool and come back in order,
so results do not depend on the number of threads.
"""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from threading import local
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_CGROUP = Path("/sys/fs/cgroup")
_QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])  # cgroup v2, v1
_LIBRARY_VARIABLES = (
    "POLARS_MAX_THREADS",
    "NUMBA_NUM_THREADS",
    "OMP_NUM_THREADS",
)
_BLAS_VARIABLES = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_worker = local()
_sparing = 0


def available_cores(cgroup: Path = _CGROUP) -> int:
    """The cores that this process may run on, within a container's CPU limit."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for files in _QUOTA_FILES:
        with suppress(OSError, ValueError):  # No such file, or "max" for no limit.
            quota, period = map(int, " ".join((cgroup / file).read_text() for file in files).split())
            if quota > 0:
                return min(cores, math.ceil(quota / period))
    return cores


def thread_count() -> int:
    return int(os.environ.get("WHOMTO_THREADS") or available_cores())


def set_threads(count: int | None = None) -> None:
    """Limit whomto and its libraries. Polars and BLAS obey only if they have not been imported yet."""
    limit = str(count or thread_count())
    os.environ.update(dict.fromkeys(("WHOMTO_THREADS", *_LIBRARY_VARIABLES), limit))
    os.environ.update(dict.fromkeys(_BLAS_VARIABLES, "1"))  # It is called from whomto's own threads.


@contextmanager
def sparing_a_core() -> Iterator[None]:
    """Have `in_parallel` use one thread fewer in this whole process, so that a server's requests find a free core."""
    global _sparing
    _sparing += 1
    try:
        yield
    finally:
        _sparing -= 1


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, on all threads, holding only a few finished results at a time.

    Inside such work it shares the threads of the outer call, so their number is never exceeded.
    """
    items = iter(items)
    first = list(islice(items, 2))
    if len(first) < 2 or (threads := thread_count() - bool(_sparing)) <= 1:
        yield from map(work, chain(first, items))
    elif shared := getattr(_worker, "pool", None):
        yield from _with_help(shared, work, chain(first, items), threads)
    else:
        pool: ThreadPoolExecutor = ThreadPoolExecutor(threads, "whomto-worker", lambda: setattr(_worker, "pool", pool))
        with pool:
            pending: deque[Future[Result]] = deque()
            for item in chain(first, items):
                pending.append(pool.submit(work, item))
                if len(pending) > 4 * threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()


def _with_help(
    pool: ThreadPoolExecutor, work: Callable[[Item], Result], items: Iterator[Item], threads: int
) -> Iterator[Result]:
    """Offer the items to the pool's idle threads, and do here each one that none of them has started."""
    while batch := list(islice(items, 8 * threads)):
        offers = [pool.submit(work, item) for item in batch]
        own = {at: work(item) for at, item in enumerate(batch) if offers[at].cancel()}
        yield from (own.pop(at) if at in own else offer.result() for at, offer in enumerate(offers))
