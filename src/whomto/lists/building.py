"""A build: train the model if it is stale, derive the views, and store both."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from operator import call
from typing import TYPE_CHECKING, Any

from whomto.encoder import NO_MODEL
from whomto.engine.graph.network import Network
from whomto.engine.graph.overrides import with_overrides
from whomto.ingest.changes import commit, last_build, prepare
from whomto.lists.meetings import with_meetings
from whomto.privacy.overrides import OverrideLog
from whomto.progress import Progress
from whomto.store.derived import ENGINE, DamagedError, open_build, open_network, save_build
from whomto.store.feedback import FeedbackLog
from whomto.store.store import Manifest, Store
from whomto.store.vectors import VECTORS, TextEmbedder
from whomto.threads import in_parallel

if TYPE_CHECKING:
    from whomto.engine.ranking.model import Model


@dataclass(frozen=True)
class Built:
    method: str
    weights: dict[str, float]
    trained: bool
    """False if the earlier model was still fresh, and was kept."""
    people: int
    note: str


class Builder:
    def __init__(self, store: Store, overrides: OverrideLog, feedback: FeedbackLog, progress: Progress) -> None:
        self._store, self._overrides, self._feedback, self._progress = store, overrides, feedback, progress

    def is_built(self) -> bool:
        manifest = self._store.manifest()
        return manifest is not None and manifest.derived.get("engine") == ENGINE and "build" in manifest.derived

    def build(self, method: str | None, weights: Mapping[str, float], full: bool) -> Built:
        """Without a `method`, the last one is kept, and `weights` are added to its last weights."""
        self._store.manifest_with_data()
        with self._store.writing(self._progress) as manifest:
            if method is not None:
                return self._build(manifest, method, dict(weights), full)
            return self._build(manifest, manifest.method, manifest.weights | dict(weights), full)

    def build_if_stale(self) -> None:
        """Build, unless the lists are up to date. If several callers ask at once, only the first builds."""
        with self._store.writing(self._progress) as manifest:
            if not self.is_built():
                self._build(manifest, manifest.method, manifest.weights, full=False)

    def build_if_damaged(self) -> None:
        if self.is_built() and self._last_model(self._store.manifest_with_data()) is None:
            self.build(None, {}, full=False)

    def _build(self, before: Manifest, name: str, weights: dict[str, float], full: bool) -> Built:
        self._progress("Preparing", 0, 1)
        from whomto.engine.explain.lists import share_out
        from whomto.engine.ranking import training
        from whomto.engine.ranking.methods import method_named
        from whomto.engine.ranking.staleness import is_fresh
        from whomto.engine.text.answers import has_text
        from whomto.lists.warming import warm, warm_without_model

        method, weights = method_named(name), {key: float(weight) for key, weight in weights.items()}
        manifest, network = self._whole_network(before)
        manifest = replace(manifest, method=method.name, weights=weights)
        network.embedder = embedder = TextEmbedder(self._store.path / VECTORS, self._progress, download=True)
        overrides = self._overrides.read()
        network = with_overrides(network, overrides, unused := overrides.opted_out(network))
        feedback, people = self._feedback.latest(network), int(network.eligible.sum())
        text_model = (embedder.model() if has_text(network) else None) or NO_MODEL
        full |= text_model != before.derived.get("text_model", text_model)
        model = None if full or weights != before.weights else self._last_model(manifest)
        taught = with_meetings(feedback, network, self._store.database)
        if model is not None and model.overrides == overrides.digest and is_fresh(model, network, method, taught):
            built = Built(method.name, weights, False, people, model.note)
            if "build" in manifest.derived:
                return built
        else:
            model = training.fit(network, method, taught, weights=weights, progress=self._progress)
            built = Built(method.name, weights, True, people, model.note)
        tasks: list[Callable[[], Any]] = [
            partial(share_out, network, model, feedback),
            partial(warm_without_model, network),
        ]
        model, _ = in_parallel(call, tasks)
        warm(network, model, self._progress)
        self._progress("Saving", 0, 1)
        embedder.drop_unused()
        with self._store.new_folder("build") as folder:
            save_build(folder, model._replace(overrides=overrides.digest, unused=unused), network.views)
        derived = {"engine": ENGINE, "network": manifest.derived["network"], "build": folder.name}
        self._store.commit(replace(manifest, derived=derived | {"text_model": text_model}))
        return built

    def _whole_network(self, manifest: Manifest) -> tuple[Manifest, Network]:
        """The stored network; or, if that is damaged or other code made it, a new one."""
        if manifest.derived.get("engine") == ENGINE:
            with suppress(DamagedError):
                stored = open_network(self._store.folder(manifest.derived["network"]))
                return manifest, Network(dict(stored.tables), stored.link_kind)
        self._progress("Joining the tables", 0, 1)
        change = prepare(self._store, manifest, [], {})
        assert change.network  # A build needs tables.
        return commit(self._store, manifest, change, store_network=True), change.network

    def _last_model(self, manifest: Manifest) -> "Model | None":
        with suppress(DamagedError):
            if build := last_build(manifest):
                return open_build(self._store.folder(build))[0]
        return None
