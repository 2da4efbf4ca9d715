"""One imported network with people's newest overrides applied.

An override outdates views. The request that makes a change derives them before it answers, and other requests go on
with the earlier network until then. The change holds for every request that starts after that answer. Any other
change, such as another process's, holds at once.

In a large network, deriving takes seconds, so a server does it in the background. Until it is done, lists come from a
**stand-in**: the earlier network, in which those who have changed something are absent. That is quick to make, and it
shows nothing of them, old or new. If all of them are paused or out anyway, it lacks nobody, so deriving is put off.
"""

import math
import threading
import time
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from whomto.engine.graph.network import VIEWS, Network
from whomto.engine.graph.overrides import Overrides, changed_people, with_overrides
from whomto.privacy.overrides import OverrideLog
from whomto.threads import sparing_a_core

LARGE = 5_000
"""From this many people on, a server derives views in the background."""

PUT_OFF_SECONDS = 120
"""How long deriving is put off at most. Whoever returns within that time has cost the server no deriving."""

_KEPT_IN_A_STAND_IN = {"generators.generators", "subjects.nearest_by_subject"}
"""These views are slow to derive, and only propose and score candidates. The candidate filter removes the absent."""


class Applied(NamedTuple):
    overrides: Overrides
    network: Network
    stand_in: Network | None = None
    """Only while the views of `network` are being derived in the background."""
    before: "Applied | None" = None
    """What the stand-in is made from."""


class VisibleNetwork:
    """`unused` are the people whose rows the build has dropped, or None if there is no build."""

    def __init__(self, imported: Network, unused: Collection[int] | None, log: OverrideLog, *, serving: bool) -> None:
        self._imported, self._unused, self._log = imported, unused, log
        self.works_in_background = serving and unused is not None and imported.size >= LARGE
        self._background = ThreadPoolExecutor(1, "whomto-views")
        self._held: Applied | None = None
        self._previous: Applied | None = None
        """The stand-in that was held last. Going back and forth between two states then costs nothing."""
        self._catch_up_at = math.inf
        self._changing: dict[int, str] = {}
        """For each thread that is making a change, the key of its person."""
        self._applying, self._deriving = threading.Lock(), threading.Lock()
        self._changed_people = lru_cache(4)(changed_people)

    def applied(self) -> Applied:
        self._catch_up_if_due()
        changing, held, overrides = self._changing.copy(), self._held, self._log.read()
        if held and held.overrides.digest == overrides.digest:
            return held
        if threading.get_ident() in changing:  # It must see its own change, which is not ready for others.
            return Applied(overrides, self._with(overrides, held))
        if held and self._only_awaits_changes(held, overrides, changing.values()):
            return held
        with self._applying:  # Threads that come at once share one, and so its views.
            self._hold(new := self._after(self._held, self._log.read()))
            return new

    @contextmanager
    def changing(self, key: str) -> Iterator[None]:
        """Go around a change of one person's overrides, and derive the views that others will need next."""
        self.applied()  # An earlier change of this person's must not be taken for part of this one.
        self._changing[threading.get_ident()] = key
        try:
            yield
            with self._deriving:  # Changes that have waited here are then applied together.
                held = self._held
                self._replace(held, self._after(held, self._log.read()))
        finally:
            del self._changing[threading.get_ident()]

    def views_in_use(self) -> list[str]:
        """Return the names of the build's views, and of those that requests have needed since."""
        held = self._held and (self._held.before or self._held)
        names = chain(*self._imported.earlier, held.network.views.copy() if held else ())
        return [name for name in names if name in VIEWS]

    def _only_awaits_changes(self, held: Applied, overrides: Overrides, keys: Collection[str]) -> bool:
        """Return whether `held` differs from `overrides` only for people whose change was under way or still is."""
        people = {*keys, *self._changing.copy().values()}
        return bool(people and (changed := self._changed_people(held.overrides, overrides)) and changed <= people)

    def _after(self, held: Applied | None, overrides: Overrides) -> Applied:
        """Return the network with these overrides. It takes over those views of `held` that are still right."""
        before = held and (held.before or held)
        for known in (held, before, self._previous):
            if known and known.overrides.digest == overrides.digest:
                return known
        network = self._with(overrides, before)
        if not (self.works_in_background and before and (changed := changed_people(before.overrides, overrides))):
            return Applied(overrides, network)
        stand_in = self._with(before.overrides, before, absent=changed)
        derive_views(before.network, kept := _KEPT_IN_A_STAND_IN.intersection(self.views_in_use()))
        stand_in.views |= {name: before.network.views[name] for name in kept}
        return Applied(overrides, network, stand_in, before)

    def _with(self, overrides: Overrides, before: Applied | None, absent: Collection[str] = ()) -> Network:
        unused = overrides.opted_out(self._imported)
        if self._unused is not None:  # Dropping more rows would outdate every stored view, so it waits for a build.
            unused = sorted({*unused} & {*self._unused})
        return with_overrides(self._imported, overrides, unused, before and dict(before.network.views), absent)

    def _replace(self, held: Applied | None, new: Applied) -> None:
        try:
            derive_views(new.stand_in or new.network, self.views_in_use() if new is not held else [])
        finally:  # The next request that needs a failed view reports its error.
            with self._applying:
                if self._held is held:  # Or else a newer change has been applied meanwhile.
                    self._hold(new)

    def _hold(self, new: Applied) -> None:
        if new is (held := self._held):
            return
        self._previous = held if held and held.before is (new.before or new) else None  # Or it would keep old views.
        self._held = new
        if new.stand_in:
            lacks_nobody = (new.stand_in.active == new.network.active).all()
            self._catch_up_at = min(self._catch_up_at, time.monotonic() + (PUT_OFF_SECONDS if lacks_nobody else 0))
            self._catch_up_if_due()

    def _catch_up_if_due(self) -> None:
        if self._catch_up_at <= time.monotonic():
            self._catch_up_at = math.inf
            self._background.submit(self._catch_up)

    def _catch_up(self) -> None:
        """Derive the newest network's views. Then only those who have changed something since need a stand-in."""
        if (started := self._held) and started.stand_in:
            try:
                derive_views(started.network, self.views_in_use())
            finally:  # Nobody may stay absent.
                with self._deriving:
                    if (held := self._held) and held.stand_in:  # Or else the changes have been taken back.
                        self._replace(held, self._after(Applied(started.overrides, started.network), held.overrides))


def derive_views(network: Network, names: Collection[str]) -> None:
    with sparing_a_core():
        for name in names:
            network.view(name, VIEWS[name])
