"""What a page or a JSON route is written with.

Every module here whose name ends in `_pages` or `_api` is part of the app, with each router at its top level:

    pages = router("member")
    api = router("admin", "/api/admin", tag="Admin")

    @pages.post("/me/status")
    def set_status(me: Me, status: Annotated[str, Form()]) -> Response:
        me.set_status(status)
        return redirect("/me")

The guard has checked the caller, and the CSRF token of anything but a GET, before a route reads its body. Forms send
the token as the field `csrf`; scripts may send the header `X-CSRF-Token`. A route that takes uploads passes
`max_body_size=UPLOAD_LIMIT` to its decorator. Raise a WhomtoError or an HTTPException, and it becomes a page, or
JSON under /api. A GET must change nothing. Pages can have no inline script and no `style` attribute.
"""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Security
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict

from whomto.engine.candidates.query import ListOptions, query_of
from whomto.errors import UnknownPersonError
from whomto.members.list_pages import ListPage
from whomto.members.member import Member
from whomto.web.guard import ROUTE_CLASSES, Audience, cookie_of, csrf_token, new_cookie, principal_of, set_cookie
from whomto.web.stencils import templates
from whomto.workspace import Workspace

BODY_LIMIT, UPLOAD_LIMIT = 256 * 2**10, 2 * 2**30

_BEARER = Security(HTTPBearer(auto_error=False, scheme_name="token"))  # For the schema; the guard does the checking.


class Strict(BaseModel):
    # With a length to check, pydantic also refuses half a surrogate pair, which JSON can spell and SQLite cannot store.
    model_config = ConfigDict(
        extra="forbid", use_attribute_docstrings=True, from_attributes=True, str_max_length=100_000
    )


class Failure(Strict):
    detail: str
    """The cause, and the fix."""


def router(audience: Audience, prefix: str = "", *, tag: str | None = None) -> APIRouter:
    """Routes for one audience. Those with a prefix under /api are in the OpenAPI schema, in the section `tag`."""
    is_api = prefix.startswith("/api")
    return APIRouter(
        prefix=prefix,
        route_class=ROUTE_CLASSES[audience],
        include_in_schema=is_api,
        tags=[tag or audience.capitalize()],
        dependencies=[_BEARER] if is_api else [],
        responses={"4XX": {"model": Failure, "description": "Refused"}},
    )


async def _workspace(request: Request) -> Workspace:
    return request.app.state.workspace


async def _member(request: Request) -> Member:
    return member_of(request)


def member_of(request: Request) -> Member:
    member = principal_of(request).member
    assert member is not None, "Only a route for members can ask for one."
    return member


Space = Annotated[Workspace, Depends(_workspace)]
Me = Annotated[Member, Depends(_member)]
Page = Annotated[int, Query(ge=1, le=10**6)]


async def list_page(request: Request, me: Member, options: ListOptions) -> ListPage:
    """`me.list_page`, together with whoever else is asking."""
    try:
        return await request.app.state.lists(query_of(options), me)
    except UnknownPersonError:  # They may be absent only until their own change is ready. Others must not wait for it.
        return await run_in_threadpool(me.list_page, **options)


def render(request: Request, template: str, /, *, status_code: int = 200, **context: Any) -> HTMLResponse:
    """The template also gets `request`, `here` (its path), `csrf`, `me` (a Member or None) and `is_admin`."""
    principal, cookie = principal_of(request), cookie_of(request) or new_cookie()
    given = {"request": request, "csrf": csrf_token(cookie), "me": principal.member, "is_admin": principal.admin}
    given |= {"here": request.url.path, "who_is_here": who_is_here(request)}
    response = HTMLResponse(templates.get_template(template).render(given | context), status_code)
    if not cookie_of(request) and request.method == "GET":  # A POST from another site hides the cookie that there is.
        set_cookie(request, response, cookie)
    return response


def who_is_here(request: Request) -> str:
    """Return a text that tells one signed-in reader from another, or "" if nobody is signed in."""
    principal = principal_of(request)
    return f"member {principal.member.id}" if principal.member else "admin" * principal.admin


def redirect(path: str) -> RedirectResponse:
    """To a page of this site, or else to its first, so `path` may come from a form."""
    is_ours = path.startswith("/") and not path.startswith(("//", "/\\")) and path.isprintable()
    return RedirectResponse(path if is_ours else "/", 303)


def signed_in(request: Request, session: str, path: str) -> RedirectResponse:
    """Hand the browser its new session, and end the one that it had."""
    principal = principal_of(request)
    if principal.member or principal.admin:
        request.app.state.workspace.access.drop("session", cookie_of(request))
    set_cookie(request, response := redirect(path), session)
    return response
