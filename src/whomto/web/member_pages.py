"""The pages on which a member finds people: the list, search, and a profile with how the two are connected."""

from contextlib import suppress
from typing import Annotated, Any, Literal
from urllib.parse import parse_qsl

from fastapi import Form, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from whomto.engine.candidates.query import ATTRIBUTES, Goal, ListOptions
from whomto.errors import UnknownPersonError
from whomto.members.finding import PAGE, Results
from whomto.members.list_pages import ListPage
from whomto.members.member import Card, Member
from whomto.web.answering import answered_in_place, save_answer
from whomto.web.connections import connections
from whomto.web.facts import by_relation
from whomto.web.routes import Me, Page, Space, list_page, redirect, render, router
from whomto.web.wording import address, anchor

pages = router("member")

_PAGE, _LONGEST_LIST, _LONG_PAGE = 10, 100, 50

Limit = Literal["", "same", "other"]


class View(BaseModel):
    """What the list's address asks for."""

    goal: Goal = "discover"
    department: Limit = ""
    country: Limit = ""
    institution: Limit = ""
    group: str = ""
    subject: str = Field("", max_length=200)
    k: int = Field(_PAGE, ge=1, le=_LONGEST_LIST)

    def options(self) -> ListOptions:
        same, other = ([name for name in ATTRIBUTES if getattr(self, name) == limit] for limit in ("same", "other"))
        limits: ListOptions = {"same": same, "other": other, "group": self.group or None, "subject": self.subject}
        return {"k": self.k, "goal": self.goal, **limits}

    def limits(self) -> int:
        return sum(bool(getattr(self, name)) for name in (*ATTRIBUTES, "group", "subject"))

    def changed(self, **changes: object) -> str:
        return address("/", **self.model_copy(update=changes).model_dump(exclude_defaults=True))


@pages.get("/")
async def my_list(request: Request, me: Me, view: Annotated[View, Query()]) -> Response:
    try:
        page = await list_page(request, me, view.options())
    except UnknownPersonError:
        return await run_in_threadpool(_not_in, request, me)
    if page.cards and "answered" not in request.query_params:  # It reads nothing more, so it needs no thread.
        return _list_page(request, me, view, page)
    return await run_in_threadpool(_list_page, request, me, view, page)


def _list_page(request: Request, me: Member, view: View, page: ListPage) -> Response:
    cards = page.cards
    context = {
        "view": view,
        "page_size": _PAGE,
        "filters": page.filters,
        "banners": page.banners,
        "more": len(cards) == view.k < _LONGEST_LIST and view.changed(k=min(view.k + _PAGE, _LONGEST_LIST)),
        "words": None if cards or view.limits() else me.words(),
        "alone": not cards and me.is_alone(),
    }
    return _cards(request, me, "list.html", cards, **context)


@pages.get("/known")
def known(request: Request, me: Me, page: Page = 1) -> Response:
    if me.status() != "in":
        return _not_in(request, me)
    return _paged(request, me, "known.html", me.known(), page)


@pages.get("/answers")
def answers(request: Request, me: Me, page: Page = 1) -> Response:
    if me.status() != "in":
        return _not_in(request, me)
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
        card = save_answer(request, me, candidate, verdict, new_comment, share_address)
        if in_place:
            return answered_in_place(request, me, card, back, commented=not verdict, draft=draft)
    path, _, query = back.partition("?")
    return redirect(f"{address(path, **dict(parse_qsl(query), answered=candidate))}#{anchor(candidate)}")


@pages.get("/search")
def search(request: Request, me: Me, q: Annotated[str, Query(max_length=200)] = "", page: Page = 1) -> Response:
    if me.status() != "in":
        return _not_in(request, me)
    found = me.search(q, page=page) if q.strip() else Results()
    return render(request, "search.html", text=q.strip(), found=found, page=page, page_size=PAGE)


@pages.get("/person")
def person(request: Request, me: Me, candidate: Annotated[str, Query(alias="id")]) -> Response:
    """The id is not in the path, where a browser would tidy its dots and slashes."""
    if me.status() != "in":
        return _not_in(request, me)
    if candidate == me.person.id:
        return redirect("/me")
    profile, why = me.profile(candidate), me.why(candidate)
    return render(
        request,
        "person.html",
        profile=profile,
        facts=by_relation(profile.facts),
        joined=connections(why, profile.person),
    )


def _not_in(request: Request, me: Member) -> Response:
    status = me.status()
    return render(request, "welcome.html" if status == "undecided" else "away.html", status=status)


def _paged(request: Request, me: Member, template: str, cards: list[Card], page: int) -> Response:
    shown = cards[(page - 1) * _LONG_PAGE : page * _LONG_PAGE]
    return _cards(request, me, template, shown, page=page, has_next=len(cards) > page * _LONG_PAGE)


def _cards(request: Request, me: Member, template: str, cards: list[Card], **context: Any) -> Response:
    """Without JavaScript, an answer reloads the page. If its card has left, it is shown once more, to be undone."""
    just, gone = request.query_params.get("answered"), None
    if just and all(card.person.id != just for card in cards):
        with suppress(UnknownPersonError):
            gone = me.profile(just).card
    return render(request, template, cards=cards, gone=gone, **context)
