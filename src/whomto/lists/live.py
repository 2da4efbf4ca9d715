"""A workspace's newest network and model, whichever process imported or built them."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from whomto.engine.graph.network import Network, row_of
from whomto.errors import WhomtoError
from whomto.lists.building import Builder
from whomto.lists.data import ListData
from whomto.lists.handover import Handover
from whomto.lists.visible import VisibleNetwork, derive_views
from whomto.privacy.overrides import OverrideLog
from whomto.progress import Progress
from whomto.store.database import kept_open
from whomto.store.derived import ENGINE, DamagedError, open_build, open_network
from whomto.store.feedback import FeedbackLog
from whomto.store.store import Manifest, Store
from whomto.store.vectors import VECTORS, TextEmbedder

if TYPE_CHECKING:
    from whomto.engine.ranking.model import Model


@dataclass(frozen=True, eq=False)
class Snapshot:
    manifest: Manifest
    network: Network
    """As imported, without people's overrides."""
    model: "Model | None"
    visible: VisibleNetwork


_READ_ONCE: ContextVar[tuple[Snapshot, Network] | None] = ContextVar("read_once", default=None)


class LiveData(ListData):
    """With a `handover`, it answers from the last build while another process builds on a newer import."""

    def __init__(self, store: Store, progress: Progress, handover: Handover | None = None) -> None:
        super().__init__(FeedbackLog(store.database))
        self.store, self.overrides = store, OverrideLog(store.database)
        self.builder = Builder(store, self.overrides, self.feedback, progress)
        self._handover = handover
        self._connections = kept_open(store.database)  # Connections are reused for as long as this is held.
        self._lock = threading.Lock()
        self._snapshot: Snapshot | None = None
        self._preparing: tuple[Manifest, threading.Thread] | None = None

    def snapshot(self) -> Snapshot:
        """Return the latest import and its build. It is the same object until either changes."""
        return read[0] if (read := _READ_ONCE.get()) else self._latest()

    def _latest(self) -> Snapshot:
        while True:
            manifest, snapshot = self.store.manifest_with_data(), self._snapshot
            if snapshot and (snapshot.manifest == manifest or self._goes_on(snapshot, manifest)):
                return snapshot
            if manifest.derived.get("engine") != ENGINE:
                self.builder.build_if_stale()
                continue
            try:
                self._swap(snapshot, self._open(manifest))
            except DamagedError:
                if self.store.manifest_with_data() == manifest:  # Or else a writer has just replaced these folders.
                    raise

    def _open(self, manifest: Manifest) -> Snapshot:
        build = manifest.derived.get("build")
        model, views = open_build(self.store.folder(build)) if build else (None, None)
        network = open_network(self.store.folder(manifest.derived["network"]), views)
        network.embedder = TextEmbedder(self.store.path / VECTORS)
        visible = VisibleNetwork(network, model.unused if model else None, self.overrides, serving=bool(self._handover))
        return Snapshot(manifest, network, model, visible)

    def _swap(self, old: Snapshot | None, new: Snapshot) -> None:
        with self._lock:  # Threads that open it at once share one, and so its views.
            if self._snapshot is None or self._snapshot is old:
                self._snapshot = new

    def _goes_on(self, old: Snapshot, new: Manifest) -> bool:
        """Return whether a server still answers from `old`, since `new` is being built or, if large, opened."""
        if self._handover is None:
            return False
        if not (old.visible.works_in_background and self._handover.may_prepare(old.manifest, new)):
            return self._handover.is_under_way(old.manifest, old.network, new)
        with self._lock:
            if self._preparing is None or self._preparing[0] != new:
                self._preparing = new, threading.Thread(target=self._prepare, args=(old, new))
                self._preparing[1].start()
            return self._preparing[1].is_alive()

    def _prepare(self, old: Snapshot, manifest: Manifest) -> None:
        """Open a new build, and derive the views that changes made during the build have outdated."""
        with suppress(WhomtoError):  # The next request then tries, and reports the error.
            new = self._open(manifest)
            derive_views(new.visible.applied().network, old.visible.views_in_use())
            self._swap(old, new)

    def visible(self, snapshot: Snapshot) -> Network:
        """Return the snapshot's network with people's current overrides applied."""
        if (read := _READ_ONCE.get()) and read[0] is snapshot:
            return read[1]
        return snapshot.visible.applied().network

    def network(self) -> Network:
        return read[1] if (read := _READ_ONCE.get()) else self.visible(self.snapshot())

    def read_once(self) -> AbstractContextManager[None]:
        """Look for changes only at the start of the block. It must change no override, and use no other workspace."""
        snapshot = self.snapshot()
        return _reading(snapshot, self.visible(snapshot))

    def without_waiting(self, *needed: str) -> AbstractContextManager[None]:
        """Like `read_once`, but with the stand-in while there is one, unless it lacks somebody with a `needed` id."""
        if _READ_ONCE.get() or (snapshot := self.snapshot()).model is None:
            return nullcontext()
        _, network, stand_in, _ = snapshot.visible.applied()
        rows = (row_of(network.people, person) for person in needed)
        if stand_in and all(row is None or stand_in.eligible[row] == network.eligible[row] for row in rows):
            return _reading(snapshot, stand_in)
        return _reading(snapshot, network)

    def changing(self, key: str) -> AbstractContextManager[None]:
        """Go around a change of one person's overrides. In a server, no other request then waits for it."""
        return self.snapshot().visible.changing(key) if self._handover else nullcontext()

    def built(self) -> tuple[Network, "Model"]:
        snapshot = self.snapshot()
        while snapshot.model is None:
            self.builder.build_if_stale()
            snapshot = self._latest()
        return self.visible(snapshot), snapshot.model

    def build_again(self) -> None:
        """Build on the same import. A server with a large network does not wait for that."""
        if self._handover and self.snapshot().visible.works_in_background:
            self._handover.builds.start()
        else:
            self.builder.build(None, {}, full=False)

    def members(self) -> pl.DataFrame:
        """Return the id, key, name, email and status of everybody on the list, whether they take part or not."""
        network = self.network()
        status = self.overrides.read().status_of_all(network)
        return (
            network.people.with_columns(status=status).filter("member").select("id", "key", "name", "email", "status")
        )


@contextmanager
def _reading(snapshot: Snapshot, network: Network) -> Iterator[None]:
    token = _READ_ONCE.set((snapshot, network))
    try:
        yield
    finally:
        _READ_ONCE.reset(token)
