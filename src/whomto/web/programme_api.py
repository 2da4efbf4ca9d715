"""Matches, requests, programmes and outcomes as JSON."""

from datetime import date
from typing import Any

from fastapi import Response
from pydantic import AwareDatetime

from whomto.errors import InputError
from whomto.introductions.matches import Match, MeetingRequest
from whomto.introductions.outcomes import discreet
from whomto.introductions.programme import Programme
from whomto.introductions.programmes import Choice, Membership
from whomto.members.contact import Occasion
from whomto.web.introduction_pages import calendar_response
from whomto.web.routes import Me, Space, Strict, router

members = router("member", "/api", tag="Introductions")
admins = router("admin", "/api/admin", tag="Programmes")


class NewRequest(Strict):
    candidate: str
    note: str = ""


class Sharing(Strict):
    candidate: str
    shared: bool
    occasion: Occasion = "match"


class NewChoice(Strict):
    choice: Choice | None = None
    """Left out, it stays as it is."""
    until: date | None = None
    """Snooze until this day. Left out, a snooze ends."""


class NewProgramme(Strict):
    name: str
    preset: str = "coffee"
    """coffee, mentoring, buddies, dinner or event."""
    settings: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies it)
    """The fields of a programme that differ from the preset's."""


class Outcome(Strict):
    """A figure that would cover fewer than five people is null."""

    programme: str
    month: str
    took_part: int | None
    answered: int | None
    met: int | None
    useful: int | None
    newcomers: int | None
    new_ties: int | None


@members.get("/matches")
def matches(me: Me, workspace: Space) -> list[Match]:
    """Those who want to meet you as you do them, with their contact and times to meet."""
    return workspace.matches.of(me.person.id)


@members.get("/matches/meeting.ics", response_class=Response)
def match_file(me: Me, workspace: Space, candidate: str, start: AwareDatetime | None = None) -> Response:
    """A calendar file for a match, at `start` or at the first time proposed."""
    return calendar_response(workspace.matches.calendar(me.person.id, candidate, start))


@members.put("/matches/address", status_code=204)
def share_address(me: Me, workspace: Space, sharing: Sharing) -> None:
    """Say whether somebody may see your address once you are matched, or introduced."""
    workspace.matches.share_address(me.person.id, sharing.candidate, sharing.shared, sharing.occasion)


@members.get("/requests")
def requests(me: Me, workspace: Space) -> list[MeetingRequest]:
    """The requests that wait for you. Answer one with the verdict `interested` or `not-interested`."""
    return workspace.matches.requests(me.person.id)


@members.post("/requests", status_code=204)
def send_request(me: Me, workspace: Space, new: NewRequest) -> None:
    """Tell somebody that you want to meet, with a short note. You can send five a day."""
    workspace.matches.request(me.person.id, new.candidate, new.note)


@members.get("/introductions/meeting.ics", response_class=Response)
def introduction_file(me: Me, workspace: Space, round: int, group: int, start: AwareDatetime | None = None) -> Response:
    """A calendar file for an introduction, or for your whole agenda at an event."""
    return calendar_response(workspace.rounds.calendar(me.person.id, round, group, start))


@members.get("/programmes")
def my_programmes(me: Me, workspace: Space) -> list[Membership]:
    """The programmes that are open to you, and your choice in each."""
    return workspace.programmes.of(me.person.id)


@members.put("/programmes/{number}")
def choose(me: Me, workspace: Space, number: int, new: NewChoice) -> Membership:
    """Join, leave or snooze a programme."""
    return workspace.programmes.choose(me.person.id, number, new.choice, until=new.until)


@admins.get("/programmes")
def programmes(workspace: Space) -> list[Programme]:
    """Every programme, with its settings."""
    return workspace.programmes.all()


@admins.post("/programmes")
def create(workspace: Space, new: NewProgramme) -> Programme:
    """Add a programme. It sends nothing until `on` is true."""
    if clash := {"name", "preset"} & new.settings.keys():
        raise InputError(f"'{min(clash)}' does not belong among the settings.")
    return workspace.programmes.create(new.name, new.preset, **new.settings)


@admins.patch("/programmes/{number}")
def change(workspace: Space, number: int, settings: dict[str, Any]) -> Programme:
    """Change some settings, such as `on`."""
    return workspace.programmes.change(number, **settings)


@admins.delete("/programmes/{number}", status_code=204)
def delete(workspace: Space, number: int) -> None:
    """Forget a programme. Its rounds stay."""
    workspace.programmes.delete(number)


@admins.get("/outcomes")
def outcomes(workspace: Space) -> list[Outcome]:
    """Who took part, met and found it useful, by programme and month. Answers are rounded down to fives."""
    return [Outcome(**row) for row in discreet(workspace.outcomes()).to_dicts()]
