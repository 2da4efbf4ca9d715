"""The API on a folder that keeps the data, the model and the feedback between runs."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from whomto.errors import WorkspaceError
from whomto.network.network import Network
from whomto.progress import Progress, silent
from whomto.workspace.derived import ENGINE, DamagedError, open_build, open_network, save_build
from whomto.workspace.feedback import FeedbackLog
from whomto.workspace.importing import Importing, last_build
from whomto.workspace.recommender import Recommender
from whomto.workspace.settings import Settings, change_settings, read_settings
from whomto.workspace.store import Pointer, Store

if TYPE_CHECKING:
    from whomto.ranking.model import Model
    from whomto.workspace.access import Access
    from whomto.workspace.mail import Mail
    from whomto.workspace.profiles import Profiles
    from whomto.workspace.rounds import Rounds


@dataclass(frozen=True)
class Built:
    method: str
    weights: dict[str, float]
    trained: bool
    """False if the earlier model was still fresh, and was kept."""
    people: int
    note: str


class _Opened(NamedTuple):
    pointer: Pointer
    network: Network
    model: "Model | None"


class Workspace(Importing, Recommender):
    """Each call sees the latest import, build and feedback, whichever process made it."""

    def __init__(self, path: str | os.PathLike[str] = "whomto-data", *, progress: Progress = silent) -> None:
        self.path = Path(path).expanduser().absolute()
        self._database = self.path / "choices.sqlite"
        super().__init__(FeedbackLog(self._database), progress)
        self._store = Store(self.path)
        self._opened: _Opened | None = None

    @property
    def profiles(self) -> "Profiles":
        """From names to facts: find, review, fetch, extract and train."""
        from whomto.workspace.profiles import Profiles

        return Profiles(self._store, self._network, self._import, self._progress)

    @property
    def access(self) -> "Access":
        """Who may sign in: links, sessions and tokens."""
        from whomto.workspace.access import Access

        return Access(self)

    @property
    def rounds(self) -> "Rounds":
        """Introductions, past and planned."""
        from whomto.workspace.rounds import Rounds

        return Rounds(self)

    @property
    def mail(self) -> "Mail":
        """Invitations, digests and rounds, by mail."""
        from whomto.workspace.mail import Mail

        return Mail(self)

    def settings(self, *, url: str | None = None, opt_in: bool | None = None) -> Settings:
        """Change those that are given, and return all. An empty `url` unsets it."""
        if (url, opt_in) != (None, None):
            with self._store.writing(self._progress):
                change_settings(self._database, url, opt_in)
        return read_settings(self._database) if self._store.pointer() else Settings()

    def build(
        self, method: str | None = None, *, weights: Mapping[str, float] | None = None, full: bool = False
    ) -> Built:
        """Get ready to answer. The model is trained if it is stale, or if `full`.

        The method and its weights are remembered. Naming a method starts it from its own weights.
        """
        self._pointer()
        with self._store.writing(self._progress) as pointer:
            if method is not None:
                return self._build(pointer, method, dict(weights or {}), full)
            return self._build(pointer, pointer.method, pointer.weights | dict(weights or {}), full)

    def _build_if_stale(self) -> None:
        """Of several callers that find it stale at once, only the first builds."""
        with self._store.writing(self._progress) as pointer:
            if pointer.derived.get("engine") != ENGINE or "build" not in pointer.derived:
                self._build(pointer, pointer.method, pointer.weights, full=False)

    def _build(self, before: Pointer, name: str, weights: dict[str, float], full: bool) -> Built:
        self._progress("Preparing", 0, 1)
        from whomto.ranking import training
        from whomto.ranking.methods import method_named
        from whomto.ranking.staleness import is_fresh
        from whomto.workspace.building import warm

        method, weights = method_named(name), {key: float(weight) for key, weight in weights.items()}
        pointer, network = self._whole_network(replace(before, method=method.name, weights=weights))
        choices, people = self._log.choices(network), int(network.eligible.sum())
        model = None if full or weights != before.weights else self._last_model(pointer)
        if model is not None and is_fresh(model, network, method, choices):
            built = Built(method.name, weights, False, people, model.note)
            if "build" in pointer.derived:
                return built
            model = training.refresh(network, model)
        else:
            model = training.fit(network, method, choices, weights=weights, progress=self._progress)
            built = Built(method.name, weights, True, people, model.note)
        warm(network, model, self._progress)
        self._progress("Saving", 0, 1)
        with self._store.new_folder("build") as folder:
            save_build(folder, model, network.views)
        derived = {"engine": ENGINE, "network": pointer.derived["network"], "build": folder.name}
        self._store.commit(replace(pointer, derived=derived))
        return built

    def _whole_network(self, pointer: Pointer) -> tuple[Pointer, Network]:
        """The stored network; or, if that is damaged or other code made it, a new one."""
        if pointer.derived.get("engine") == ENGINE:
            with suppress(DamagedError):
                stored = open_network(self._store.folder(pointer.derived["network"]))
                return pointer, Network(dict(stored.tables), stored.link_kind)
        self._progress("Joining the tables", 0, 1)
        network = self._assemble(pointer.tables)[0]
        return self._with_network(pointer, network), network

    def _last_model(self, pointer: Pointer) -> "Model | None":
        with suppress(DamagedError):
            if build := last_build(pointer):
                return open_build(self._store.folder(build))[0]
        return None

    def _pointer(self) -> Pointer:
        pointer = self._store.pointer()
        if pointer is None or not pointer.tables:
            raise WorkspaceError(
                f"There is no data in {self.path}. Run `whomto import PATH` first, or name your workspace with -w."
            )
        return pointer

    def _open(self) -> _Opened:
        while True:
            pointer, opened = self._pointer(), self._opened
            if opened and opened.pointer == pointer:
                return opened
            if pointer.derived.get("engine") != ENGINE:
                self._build_if_stale()
                continue
            try:
                build = pointer.derived.get("build")
                model, views = open_build(self._store.folder(build)) if build else (None, None)
                network = open_network(self._store.folder(pointer.derived["network"]), views)
            except DamagedError:
                if self._pointer() == pointer:  # Or else a writer has just replaced these folders.
                    raise
            else:
                opened = self._opened = _Opened(pointer, network, model)
                return opened

    def _network(self) -> Network:
        return self._open().network

    def _built(self) -> tuple[Network, "Model"]:
        while (opened := self._open()).model is None:
            self._build_if_stale()
        return opened.network, opened.model
