"""Let a server go on with its build while a child process builds on a newer import."""

import threading
from contextlib import suppress

import polars as pl

from whomto.engine.graph.network import Network
from whomto.lists.jobs import Runner
from whomto.store.derived import DamagedError, open_network
from whomto.store.store import Manifest, Store


class Handover:
    def __init__(self, store: Store, builds: Runner) -> None:
        self._store, self.builds, self._lock = store, builds, threading.Lock()
        self._awaited: Manifest | None = None
        self._may_wait = False

    def is_under_way(self, old: Manifest, network: Network, new: Manifest) -> bool:
        """Starts the build. False if `new` needs none, if it failed, or if the old one must not answer any more."""
        if "build" not in old.derived or "build" in new.derived or new.derived.get("earlier") != old.derived["build"]:
            return False
        with self._lock:
            if new != self._awaited:
                self._awaited, self._may_wait = new, False
                with suppress(DamagedError):
                    if _nothing_has_passed_on(network, open_network(self._store.folder(new.derived["network"]))):
                        self.builds.start()  # If it fails, the next request builds, and reports why.
                        self._may_wait = True
            return self._may_wait and self.builds.job.state == "running"

    def may_prepare(self, old: Manifest, new: Manifest) -> bool:
        """Return whether the old build may answer while `new` is opened: it is of the same import, or was awaited."""
        with self._lock:
            known = [old, self._awaited] if self._awaited and self._may_wait else [old]
        return "build" in new.derived and any(
            (each.derived["network"], each.revision) == (new.derived["network"], new.revision) for each in known
        )


def _nothing_has_passed_on(old: Network, new: Network) -> bool:
    """Return whether no id or address has a new owner, who would otherwise be taken for the earlier one."""
    before, now = (each.people.select("key", "id", pl.col("email").str.to_lowercase()) for each in (old, new))
    return all(
        now.join(before, on=[column, "key"], how="anti").join(before, on=column).is_empty()
        for column in ("id", "email")
    )
