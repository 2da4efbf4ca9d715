"""Requests that arrive while others are at work are done together, which costs little more than one of them.

It also keeps them on one thread. Dozens of threads would spend most of their time handing the GIL to each other.
That thread is their own, since slow pages or waiting writes can hold every thread of the routes' pool.
"""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

Key = TypeVar("Key")
Item = TypeVar("Item")
Result = TypeVar("Result")


class Batches(Generic[Key, Item, Result]):
    """`work` gets the items of one kind, and gives each its result or its error.

    After a batch of several items, the next waits `linger` seconds for more. Quick work would otherwise run in many
    tiny batches, each of which takes the GIL from the other threads.
    """

    def __init__(self, work: Callable[[Key, list[Item]], Sequence[Result | Exception]], linger: float = 0) -> None:
        self._linger, self._next_start = linger, 0.0
        self._work, self._turn, self._thread = work, asyncio.Lock(), ThreadPoolExecutor(1, "whomto-batches")
        self._waiting: dict[Key, tuple[list[Item], asyncio.Task[Sequence[Result | Exception]]]] = {}

    async def __call__(self, kind: Key, item: Item) -> Result:
        if kind not in self._waiting:
            self._waiting[kind] = [], asyncio.create_task(self._run(kind))
        items, task = self._waiting[kind]
        place = len(items)
        items.append(item)
        result = (await asyncio.shield(task))[place]
        if isinstance(result, Exception):
            raise result
        return result

    async def _run(self, kind: Key) -> Sequence[Result | Exception]:
        async with self._turn:
            if (early := self._next_start - time.monotonic()) > 0:
                await asyncio.sleep(early)
            items, _ = self._waiting.pop(kind)
            if len(items) > 1:
                self._next_start = time.monotonic() + self._linger
            return await asyncio.get_running_loop().run_in_executor(self._thread, self._work, kind, items)
