"""Let a server go on with its build while a child process builds on a newer import."""

import subprocess
import sys
import threading
from contextlib import suppress

from whomto.network.network import Network
from whomto.workspace.derived import DamagedError, open_network
from whomto.workspace.store import Pointer, Store

_BUILD = "import sys, whomto; whomto.Workspace(sys.argv[1]).build()"


class Handover:
    def __init__(self, store: Store) -> None:
        self._store, self._lock = store, threading.Lock()
        self._awaited: Pointer | None = None
        self._child: threading.Thread | None = None

    def is_under_way(self, old: Pointer, network: Network, new: Pointer) -> bool:
        """Starts the build. False if `new` needs none, if it failed, or if the old one must not answer any more."""
        if "build" not in old.derived or "build" in new.derived or new.derived.get("earlier") != old.derived["build"]:
            return False
        with self._lock:
            if new != self._awaited:
                self._awaited, self._child = new, None
                with suppress(DamagedError):
                    if _ids_mean_the_same(network, open_network(self._store.folder(new.derived["network"]))):
                        self._child = threading.Thread(target=self._build, daemon=True)
                        self._child.start()
            return self._child is not None and self._child.is_alive()

    def _build(self) -> None:
        # If it fails, the next request builds, and reports why.
        subprocess.run([sys.executable, "-P", "-c", _BUILD, self._store.path], capture_output=True, check=False)


def _ids_mean_the_same(old: Network, new: Network) -> bool:
    """Or else sign-ins and opt-outs, which have followed the new ids, would reach the wrong people."""
    before, now = old.people.select("id", "name", "email"), new.people.select("id", "name", "email")
    moved = before.join(now, on=["id", "name"], how="anti")
    arrived = now.join(before, on=["id", "name"], how="anti")
    return all(moved.join(arrived, on=column).is_empty() for column in moved.columns)
