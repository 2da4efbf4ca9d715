"""`Workspace.programmes`: the admin sets programmes up, and members join, leave or snooze them."""

import time
from dataclasses import asdict, dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any, Literal
from zoneinfo import ZoneInfo

import polars as pl

from whomto.engine.graph.keys import key_at, possible_keys
from whomto.engine.graph.network import Network
from whomto.engine.graph.people import Reference, find, find_taking_part
from whomto.errors import InputError
from whomto.introductions.clock import zone_names
from whomto.introductions.programme import PRESETS, Programme, programme_of
from whomto.introductions.programme_log import ProgrammeLog
from whomto.introductions.roster import by_person, department_named, group_named, newcomers, open_to, roster
from whomto.introductions.round_log import RoundLog
from whomto.lists.live import LiveData

Choice = Literal["in", "host", "out"]

_LONGEST_SNOOZE = timedelta(days=730)
_MOST_NAMES = 2000


@dataclass(frozen=True)
class Membership:
    """A programme as one member sees it."""

    id: int
    name: str
    wording: str
    every_weeks: int
    choice: Choice
    snoozed_until: date | None
    sides: tuple[str, str] | None
    """What guests and hosts are called, if the member may choose their side."""


@dataclass(frozen=True)
class Outlook:
    people: int
    hosts: int
    next_round: datetime | None
    """In the programme's zone. It is None if no more rounds are planned."""
    is_due: bool
    problem: str | None = None
    """Why nobody can be counted, such as a group that is gone."""


class Programmes:
    def __init__(self, data: LiveData) -> None:
        self._data, self._log = data, ProgrammeLog(data.store.database)

    def all(self) -> list[Programme]:
        """Return the programmes, oldest first. The default one is not among them."""
        return self._log.all()

    def get(self, programme: str | int) -> Programme:
        """Return the `programme` with this name or id."""
        return self._log.get(programme)

    def preset(self, preset: str) -> dict[str, Any]:
        """Return the settings that a `preset` starts from here. A repeating one starts next Monday at 9:00."""
        if preset not in PRESETS:
            raise InputError(f"There is no preset '{preset}'. Choose from: {', '.join(PRESETS)}.")
        zones = self._data.network().people["timezone"].drop_nulls().str.to_lowercase().mode().sort()
        zone = zone_names().get(zones[0] if len(zones) else "", "UTC")
        today = datetime.fromtimestamp(time.time(), ZoneInfo(zone)).date()
        monday = datetime.combine(today + timedelta(days=7 - today.weekday()), datetime.min.time()).replace(hour=9)
        settings = asdict(Programme(timezone=zone)) | PRESETS[preset] | {"name": preset.capitalize()}
        return settings | {"starts": monday if settings["every_weeks"] else None}

    def create(self, /, name: str, preset: str = "coffee", **settings: Any) -> Programme:
        """Add a programme. It sends nothing until its setting `on` is true.

        Args:
            name: What members see.
            preset: coffee, mentoring, buddies, dinner or event.
            settings: Fields of `Programme` that differ from the preset's.
        """
        start = self.preset(preset)
        if settings.get("host_group"):
            start["hosts"] = "group"
        if settings.get("group") or settings.get("department"):
            start["sign_up"] = False
        return self._save(start | settings | {"name": name, "id": 0})

    def change(self, programme: str | int, /, **settings: Any) -> Programme:
        """Change some `settings` of a `programme`, such as `on=True`. Rounds that exist keep their seats."""
        before = self._own(programme)
        return self._save(asdict(before) | settings | {"id": before.id})

    def delete(self, programme: str | int) -> None:
        """Forget a `programme` and who signed up for it. Its rounds stay, so that nobody meets twice."""
        self._log.delete(self._own(programme))

    def outlook(self, programme: str | int) -> Outlook:
        """Return how many people are in a `programme` now, and when its next round is due."""
        found = self.get(programme)
        due = RoundLog(self._data.store.database).next_due(found)
        when = None if due is None else datetime.fromtimestamp(due or time.time(), ZoneInfo(found.timezone))
        is_due = due is not None and due <= time.time()
        try:
            inside, hosts = roster(self._data.network(), found, self._log.choices(found))
        except InputError as error:
            return Outlook(0, 0, when, is_due, str(error))
        return Outlook(int(inside.sum()), int(hosts.sum()), when, is_due)

    def names(self) -> dict[str, list[str]]:
        """Return the groups (largest first), departments and time zones that a programme can name."""
        network = self._data.network()
        sizes = network["memberships"]["group"].value_counts().sort("count", "group", descending=[True, False])
        return {
            "groups": network["groups"]["name"].gather(sizes["group"].head(_MOST_NAMES)).to_list(),
            "departments": network.people["department"].drop_nulls().unique().sort().head(_MOST_NAMES).to_list(),
            "zones": list(zone_names().values()),
        }

    def of(self, person: Reference) -> list[Membership]:
        """Return the programmes that are open to `person`, and that are switched on or have had a round."""
        network, records = self._data.network(), RoundLog(self._data.store.database).records()
        row, started = find(network, person), {each.programme.id for each in records if each.published}
        shown = (each for each in (*self.all(), Programme()) if each.on or each.id in started)
        return [membership for each in shown if (membership := self._membership(network, each, row))]

    def choose(
        self, person: Reference, programme: str | int, choice: Choice | None = None, *, until: date | None = None
    ) -> Membership:
        """Join, leave or snooze a programme. That gives up a current introduction, but a snooze ends no lasting pair.

        Args:
            person: Whose choice it is.
            programme: Its name or id.
            choice: in, out, or host where hosts volunteer. None keeps the earlier choice.
            until: Snooze until this day begins. None ends a snooze.
        """
        network, found = self._data.network(), self.get(programme)
        row, today = find_taking_part(network, person), datetime.fromtimestamp(time.time()).date()
        if not (before := self._membership(network, found, row)):
            raise InputError("This programme is for other people.")
        if choice not in (None, "in", "out", *["host"] * bool(before.sides)):
            raise InputError(f"'{choice}' is no choice here. Choose in or out{', or host' * bool(before.sides)}.")
        if until and not today < until <= today + _LONGEST_SNOOZE:
            raise InputError(f"Cannot snooze until {until}. Choose a day in the next two years.")
        end = found.moment(datetime.combine(until, datetime.min.time())) if until else 0
        self._log.choose(found, key_at(network, row), choice, end)
        return replace(before, choice=choice or before.choice, snoozed_until=until)

    def _membership(self, network: Network, programme: Programme, row: int) -> Membership | None:
        try:
            if not open_to(network, programme)[row]:
                return None
            keys = [key_at(network, row), *possible_keys(network).filter(row=row)["key"]]
            chosen = pl.concat(self._log.choices(programme, key) for key in keys)
            inside, hosts = roster(network, programme, chosen.with_columns(until=0))
        except InputError:  # Its group is gone, which the admin's page says.
            return None
        end = max(by_person(network, chosen).filter(row=row)["until"], default=0)
        until = datetime.fromtimestamp(end, ZoneInfo(programme.timezone)).date() if end > time.time() else None
        sides = (programme.guest_title, programme.host_title) if programme.hosts == "volunteers" else None
        choice: Choice = "host" if sides and hosts[row] else "in" if inside[row] else "out"
        return Membership(programme.id, programme.name, programme.wording, programme.every_weeks, choice, until, sides)

    def _own(self, programme: str | int) -> Programme:
        if not (found := self.get(programme)).id:
            raise InputError(f"'{found.name}' holds the rounds that are made by hand. It has no settings.")
        return found

    def _save(self, settings: dict[str, Any]) -> Programme:
        programme, network = programme_of(settings), self._data.network()
        known = {each.id: each for each in self.all()}.get(programme.id, Programme())
        for field, named in (("group", group_named), ("host_group", group_named), ("department", department_named)):
            if (text := getattr(programme, field)) and text != getattr(known, field):
                spelling: dict[str, Any] = {field: named(network, text)}
                programme = replace(programme, **spelling)
        if programme.hosts == "veterans" != known.hosts:
            newcomers(network)
        return self._log.save(programme)
