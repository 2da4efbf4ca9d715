"""The page with a member's list. It is asked for far more often than any other, so it does as little as it can."""

from typing import Any, Literal

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from markupsafe import Markup
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from whomto.engine.candidates.query import ATTRIBUTES, Goal, ListOptions
from whomto.errors import UnknownPersonError
from whomto.members.list_pages import ListPage
from whomto.members.member import Member
from whomto.web.card_lists import not_in, page_of_cards, person_cards
from whomto.web.guard import cookie_of, csrf_token, principal_of
from whomto.web.routes import list_page, member_of, router, who_is_here
from whomto.web.stencils import filled, templates
from whomto.web.wording import address

pages = router("member")

_PAGE, _LONGEST_LIST = 10, 100

Limit = Literal["", "same", "other"]


class View(BaseModel):
    """What the list's address asks for."""

    model_config = ConfigDict(frozen=True)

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

    def longer(self) -> str:
        return self.changed(k=min(self.k + _PAGE, _LONGEST_LIST))


@pages.get("/")
async def my_list(request: Request) -> Response:
    # FastAPI would take a tenth of the page's time to hand over these two as parameters.
    me, view = member_of(request), _view(request)
    try:
        page = await list_page(request, me, view.options())
    except UnknownPersonError:
        return await run_in_threadpool(not_in, request, me)
    if page.cards and "answered" not in request.query_params:
        return _usual_page(request, me, view, page)
    return await run_in_threadpool(_any_page, request, me, view, page)


def _view(request: Request) -> View:
    try:
        return View.model_validate(dict(request.query_params))
    except ValidationError as error:
        raise RequestValidationError([item | {"loc": ("query", *item["loc"])} for item in error.errors()]) from error


def _usual_page(request: Request, me: Member, view: View, page: ListPage) -> Response:
    """Return what `_any_page` would. It reads nothing more, so it needs no thread."""
    texts = _parts(request, me, view, page)
    texts |= {"csrf": csrf_token(cookie_of(request) or ""), "who_is_here": who_is_here(request)}
    fixed = _form(view, page) | {"here": "/", "me": True, "is_admin": principal_of(request).admin, "cards": True}
    return HTMLResponse(filled("list.html", texts, **fixed))


def _any_page(request: Request, me: Member, view: View, page: ListPage) -> Response:
    context = _parts(request, me, view, page) | _form(view, page)
    if not page.cards:
        context |= {"words": None if view.limits() else me.words(), "alone": me.is_alone()}
    return page_of_cards(request, me, "list.html", page.cards, **context)


def _parts(request: Request, me: Member, view: View, page: ListPage) -> dict[str, str]:
    """Return the markup that differs from member to member."""
    first_new, banners = min(view.k - _PAGE, len(page.cards)), page.banners
    options = (
        filled("group_option.html", {"group": name}, selected=name == view.group) for name in page.filters.groups
    )
    has_banners = banners.matches or banners.asking
    return {
        "people": person_cards(request, me, page.cards, first_new),
        "group_options": Markup("".join(options)),
        "banners": Markup(templates.get_template("banners.html").render(banners=banners) if has_banners else ""),
    }


def _form(view: View, page: ListPage) -> dict[str, Any]:
    """Return what decides the rest of the page."""
    return {
        "view": view,
        "has_more": len(page.cards) == view.k < _LONGEST_LIST,
        **{name: tuple(getattr(page.filters, name)) for name in ("attributes", "same", "other")},
    }
