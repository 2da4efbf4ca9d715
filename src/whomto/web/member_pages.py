"""A member's pages beside the list: whom they know, their answers, search, and a profile with how two are connected."""

from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import Form, Query, Request, Response

from whomto.engine.candidates.query import Goal
from whomto.members.finding import PAGE, Results
from whomto.members.member import Card, Member
from whomto.web.answering import answered_in_place
from whomto.web.card_lists import not_in, page_of_cards
from whomto.web.connections import connections
from whomto.web.facts import by_relation
from whomto.web.routes import Me, Page, Space, redirect, render, router
from whomto.web.wording import address, anchor

pages = router("member")

_LONG_PAGE = 50


@pages.get("/known")
def known(request: Request, me: Me, page: Page = 1) -> Response:
    if me.status() != "in":
        return not_in(request, me)
    return _paged(request, me, "known.html", me.known(), page)


@pages.get("/answers")
def answers(request: Request, me: Me, page: Page = 1) -> Response:
    if me.status() != "in":
        return not_in(request, me)
    return _paged(request, me, "answers.html", me.answered(), page)


@pages.post("/answer")
def answer(
    request: Request,
    workspace: Space,
    me: Me,
    candidate: Annotated[str, Form()],
    back: Annotated[str, Form()] = "/",
    verdict: Annotated[str | None, Form()] = None,
    comment: Annotated[str, Form()] = "",
    shown: Annotated[str, Form()] = "",
    share_address: Annotated[bool, Form()] = False,
    in_place: Annotated[bool, Form()] = False,
) -> Response:
    """Save a verdict, and the comment if it differs from the one `shown`. Undo takes back both."""
    comment, shown = (text.replace("\r\n", "\n").strip() for text in (comment, shown))
    is_undo = verdict == "clear"
    new_comment = "" if is_undo else None if verdict and comment == shown else comment
    draft = comment if verdict and comment and (is_undo or comment != shown) else None  # Its field stays open.
    with workspace.read_once():
        card = me.feedback(candidate, verdict, comment=new_comment, share_address=share_address)
        if in_place:
            return answered_in_place(request, me, card, back, commented=not verdict, draft=draft)
    path, _, query = back.partition("?")
    return redirect(f"{address(path, **dict(parse_qsl(query), answered=candidate))}#{anchor(candidate)}")


@pages.get("/search")
def search(request: Request, me: Me, q: Annotated[str, Query(max_length=200)] = "", page: Page = 1) -> Response:
    if me.status() != "in":
        return not_in(request, me)
    found = me.search(q, page=page) if q.strip() else Results()
    return render(request, "search.html", text=q.strip(), found=found, page=page, page_size=PAGE)


@pages.get("/person")
def person(request: Request, me: Me, candidate: Annotated[str, Query(alias="id")], goal: Goal = "discover") -> Response:
    """The id is not in the path, where a browser would tidy its dots and slashes.

    The goal is that of the list that led here, so that the reason is the same as on the card.
    """
    if me.status() != "in":
        return not_in(request, me)
    if candidate == me.person.id:
        return redirect("/me")
    profile, why = me.profile(candidate), me.why(candidate, goal=goal)
    return render(
        request,
        "person.html",
        profile=profile,
        facts=by_relation(profile.facts),
        joined=connections(why, profile.person),
    )


def _paged(request: Request, me: Member, template: str, cards: list[Card], page: int) -> Response:
    shown = cards[(page - 1) * _LONG_PAGE : page * _LONG_PAGE]
    return page_of_cards(request, me, template, shown, page=page, has_next=len(cards) > page * _LONG_PAGE)
