"""A workspace's newest network and model, whichever process imported or built them."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from whomto.engine.graph.network import Network
from whomto.lists.building import Builder
from whomto.lists.data import ListData
from whomto.lists.handover import Handover
from whomto.lists.visible import VisibleNetwork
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

    def snapshot(self) -> Snapshot:
        """Return the latest import and its build. It is the same object until either changes."""
        if read := _READ_ONCE.get():
            return read[0]
        while True:
            manifest, snapshot = self.store.manifest_with_data(), self._snapshot
            if snapshot and snapshot.manifest == manifest:
                return snapshot
            if (
                snapshot
                and self._handover
                and self._handover.is_under_way(snapshot.manifest, snapshot.network, manifest)
            ):
                return snapshot
            if manifest.derived.get("engine") != ENGINE:
                self.builder.build_if_stale()
                continue
            try:
                build = manifest.derived.get("build")
                model, views = open_build(self.store.folder(build)) if build else (None, None)
                network = open_network(self.store.folder(manifest.derived["network"]), views)
                network.embedder = TextEmbedder(self.store.path / VECTORS)
            except DamagedError:
                if self.store.manifest_with_data() == manifest:  # Or else a writer has just replaced these folders.
                    raise
            else:
                with self._lock:  # Threads that open it at once share one, and so its views.
                    if self._snapshot is None or self._snapshot is snapshot:
                        visible = VisibleNetwork(network, model.unused if model else None, self.overrides)
                        self._snapshot = Snapshot(manifest, network, model, visible)

    def visible(self, snapshot: Snapshot) -> Network:
        """Return the snapshot's network with people's current overrides applied."""
        if (read := _READ_ONCE.get()) and read[0] is snapshot:
            return read[1]
        return snapshot.visible.network()

    def network(self) -> Network:
        return read[1] if (read := _READ_ONCE.get()) else self.visible(self.snapshot())

    @contextmanager
    def read_once(self) -> Iterator[None]:
        """Look for changes only at the start of the block. It must change no override, and use no other workspace."""
        snapshot = self.snapshot()
        token = _READ_ONCE.set((snapshot, self.visible(snapshot)))
        try:
            yield
        finally:
            _READ_ONCE.reset(token)

    def changing(self, key: str) -> AbstractContextManager[None]:
        """Go around a change of one person's overrides. In a server, no other request then waits for it."""
        return self.snapshot().visible.changing(key) if self._handover else nullcontext()

    def built(self) -> tuple[Network, "Model"]:
        while (snapshot := self.snapshot()).model is None:
            self.builder.build_if_stale()
        return self.visible(snapshot), snapshot.model

    def members(self) -> pl.DataFrame:
        """Return the id, key, name, email and status of everybody on the list, whether they take part or not."""
        network = self.network()
        status = self.overrides.read().status_of_all(network)
        return (
            network.people.with_columns(status=status).filter("member").select("id", "key", "name", "email", "status")
        )
