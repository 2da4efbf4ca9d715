"""The API on a folder that keeps the data, the model and the feedback between runs."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from whomto.errors import WorkspaceError
from whomto.network.network import Network
from whomto.network.wishes import as_wished
from whomto.progress import Progress, silent
from whomto.workspace.building.handover import Handover
from whomto.workspace.building.jobs import Runner
from whomto.workspace.importing import sources
from whomto.workspace.importing.changes import last_build, with_network
from whomto.workspace.importing.verbs import Importing
from whomto.workspace.members.member import Member
from whomto.workspace.people import Reference
from whomto.workspace.recommender import Recommender
from whomto.workspace.records.feedback import Feedback, FeedbackLog
from whomto.workspace.records.settings import Settings, change_settings, read_settings
from whomto.workspace.records.totals import Totals, totals
from whomto.workspace.records.wishes import WishLog
from whomto.workspace.storage.database import kept_open, same_ids
from whomto.workspace.storage.derived import ENGINE, DamagedError, open_build, open_network, save_build
from whomto.workspace.storage.files import FilePath
from whomto.workspace.storage.store import Pointer, Store

if TYPE_CHECKING:
    from whomto.ranking.model import Model
    from whomto.workspace.mail import Mail
    from whomto.workspace.members.access import Access
    from whomto.workspace.members.forgetting import Forgotten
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


@dataclass(frozen=True, eq=False)
class Opened:
    pointer: Pointer
    network: Network
    """As imported, without people's wishes."""
    model: "Model | None"


class Workspace(Importing, Recommender):
    """Each call sees the latest import, build, feedback and opt-out, whichever process made it.

    One that is `serving` answers from the last build while another process builds on a newer import.
    """

    def __init__(self, path: FilePath = "whomto-data", *, progress: Progress = silent, serving: bool = False) -> None:
        self.path = Path(path).expanduser().absolute()
        self._store = Store(self.path)
        self._database = self._store.database
        super().__init__(FeedbackLog(self._database), progress)
        self._wishes = WishLog(self._database)
        self.builds, self.evaluations = Runner("build", self._store), Runner("evaluation", self._store)
        self._handover = Handover(self._store, self.builds) if serving else None
        self._connections = kept_open(self._database)  # It works by being held.
        self._lock = threading.RLock()
        self._opened: Opened | None = None
        self._wished: tuple[Opened, str, Network] | None = None

    def member(self, person: Reference) -> Member:
        """All that one person may see and do, even if they are out by choice."""
        return Member(self, person)

    def feedback(
        self, person: Reference, candidate: Reference, verdict: str | None = None, *, comment: str | None = None
    ) -> Feedback:
        """Record knows, interested, not-interested or clear, or a comment. Returns what now holds for the pair."""
        with same_ids(self._database):
            return super().feedback(person, candidate, verdict, comment=comment)

    def has_data(self) -> bool:
        return bool((pointer := self._store.pointer()) and pointer.tables)

    def is_built(self) -> bool:
        """Whether the lists are made from the latest data."""
        pointer = self._store.pointer()
        return pointer is not None and pointer.derived.get("engine") == ENGINE and "build" in pointer.derived

    def totals(self) -> Totals:
        """How many take part, and how much feedback they gave."""
        network = self._network()
        statuses = self._wishes.read().status_of_all(network).filter(network.people["member"])
        return totals(statuses, self._log.rows())

    def forget(self, person: Reference, *, dry_run: bool = False) -> "Forgotten":
        """Erase somebody from every file, and keep them out of later imports. A `dry_run` only counts the rows."""
        from whomto.workspace.members.forgetting import forget

        return forget(self, person, dry_run)

    @property
    def profiles(self) -> "Profiles":
        """From names to facts: find, review, fetch, extract and train."""
        from whomto.workspace.profiles import Profiles

        return Profiles(self._store, self._network, self._import, self._progress)

    @property
    def access(self) -> "Access":
        """Who may sign in: links, sessions and tokens."""
        from whomto.workspace.members.access import Access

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
            if not self.is_built():
                self._build(pointer, pointer.method, pointer.weights, full=False)

    def _build(self, before: Pointer, name: str, weights: dict[str, float], full: bool) -> Built:
        self._progress("Preparing", 0, 1)
        from whomto.ranking import training
        from whomto.ranking.methods import method_named
        from whomto.ranking.staleness import is_fresh
        from whomto.workspace.building.warming import warm

        method, weights = method_named(name), {key: float(weight) for key, weight in weights.items()}
        pointer, network = self._whole_network(replace(before, method=method.name, weights=weights))
        wishes = self._wishes.read()
        network = as_wished(network, wishes, unused := wishes.opted_out(network))
        choices, people = self._log.choices(network), int(network.eligible.sum())
        model = None if full or weights != before.weights else self._last_model(pointer)
        if model is not None and model.wishes == wishes.digest and is_fresh(model, network, method, choices):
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
            save_build(folder, model._replace(wishes=wishes.digest, unused=unused), network.views)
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
        network = sources.joined(self._store, pointer.tables)
        return with_network(self._store, pointer, network), network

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

    def _open(self) -> Opened:
        while True:
            pointer, opened = self._pointer(), self._opened
            if opened and opened.pointer == pointer:
                return opened
            if opened and self._handover and self._handover.is_under_way(opened.pointer, opened.network, pointer):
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
                with self._lock:  # Threads that open it at once share one, and so its views.
                    if self._opened is None or self._opened is opened:
                        self._opened = Opened(pointer, network, model)

    def _as_wished(self, opened: Opened) -> Network:
        if (held := self._wished) and held[:2] == (opened, self._wishes.read().digest):
            return held[2]
        with self._lock:  # Threads that come at once share one, and so its views.
            wishes, held = self._wishes.read(), self._wished
            if held and held[:2] == (opened, wishes.digest):
                return held[2]
            unused = wishes.opted_out(opened.network)
            if opened.model:  # Dropping more rows would outdate every stored view, so it waits for a build.
                unused = sorted({*unused} & {*opened.model.unused})
            earlier = dict(held[2].views) if held and held[0] is opened else None
            self._wished = opened, wishes.digest, as_wished(opened.network, wishes, unused, earlier)
            return self._wished[2]

    def _network(self) -> Network:
        return self._as_wished(self._open())

    def _built(self) -> tuple[Network, "Model"]:
        while (opened := self._open()).model is None:
            self._build_if_stale()
        return self._as_wished(opened), opened.model
