"""Signing in by link, signing out, and opting out by link. Mail scanners open links, so only a POST does anything."""

import logging
from collections.abc import Callable
from typing import Annotated, Any

from fastapi import BackgroundTasks, Form, Query, Request, Response

from whomto.delivery.sending import Mailed
from whomto.errors import WhomtoError
from whomto.web.attempts import count_sign_in, may_mail_link, refuse
from whomto.web.guard import cookie_of, csrf_token, new_cookie, principal_of, set_cookie
from whomto.web.routes import Space, redirect, render, router, signed_in, who_is_here
from whomto.workspace import Workspace

pages = router("public")
one_click = router("open")  # A mail program posts with no cookie (RFC 8058). The key in the address is the proof.

Next = Annotated[str, Query(alias="next")]

_DEAD_LINK = (
    "This link has expired or been revoked, or was cut short.\n"
    "An admin's own link works once; `whomto invite --admin` makes another."
)
_DEAD_LEAVE_LINK = "This link has expired, or was cut short. Sign in and opt out under My data, or ask the admin."


@pages.get("/sign-in")
def sign_in_page(
    request: Request, workspace: Space, then: Next = "/", unsaved: bool = False, asked: bool = False
) -> Response:
    if principal_of(request).member and not then.startswith("/admin"):
        return redirect(then)
    return render(request, "sign_in.html", then=then, unsaved=unsaved, asked=asked, **_ways_in(request, workspace))


@pages.post("/sign-in")
def ask_for_link(
    request: Request, workspace: Space, later: BackgroundTasks, email: Annotated[str, Form(max_length=320)]
) -> Response:
    """The mail goes after the answer, so neither its words nor its speed tell who is on the list."""
    if may_mail_link(request, email):
        later.add_task(_mail_link, workspace, lambda: workspace.mail.new_link(email))
    return redirect("/sign-in?asked=true")


def _ways_in(request: Request, workspace: Workspace) -> dict[str, Any]:
    return {"has_provider": request.app.state.provider is not None, "can_mail": _can_mail(workspace)}


def _can_mail(workspace: Workspace) -> bool:
    return bool(workspace.settings().url) and workspace.has_data() and workspace.mail.problem() is None


def _mail_link(workspace: Workspace, send: Callable[[], Mailed]) -> None:
    try:
        causes = [each.answer for each in send().refused] if _can_mail(workspace) else []
    except WhomtoError as error:
        causes = [str(error)]
    for cause in causes:
        logging.getLogger("uvicorn.error").error("A new sign-in link was not sent: %s", cause)


@pages.get("/session")
def session(request: Request) -> dict[str, str]:
    """A page asks this before it sends a form. Other sites cannot read the answer."""
    return {"who": who_is_here(request), "csrf": csrf_token(cookie_of(request) or "")}


@pages.get("/link/{key}")
def confirm_link(request: Request, workspace: Space, key: str, then: Next = "/") -> Response:
    principal, signed = workspace.access.principal("link", key), principal_of(request)
    if principal is None and (signed.member or signed.admin):  # People come back through their first mail.
        return redirect(then)
    is_own = principal and principal.member and signed.member and signed.member.key == principal.member.key
    is_stale = principal is not None and workspace.access.is_stale(key)
    if is_own and (is_stale or then != "/"):
        return redirect(then)
    if is_stale:
        return render(request, "stale_link.html", then=then, **_ways_in(request, workspace))
    return render(request, "confirm_link.html", principal=principal or refuse(request, _DEAD_LINK))


@pages.post("/link/{key}")
def use_link(request: Request, workspace: Space, later: BackgroundTasks, key: str, then: Next = "/") -> Response:
    principal = workspace.access.principal("link", key) or refuse(request, _DEAD_LINK)
    count_sign_in(request, key)
    if workspace.access.is_stale(key):
        later.add_task(_mail_link, workspace, lambda: workspace.mail.renew_link(key, then[:200]))
        return render(request, "stale_link.html", is_sent=True)
    session = workspace.access.sign_in(key) or refuse(request, _DEAD_LINK)
    return signed_in(request, session, then if principal.member else "/admin")


@pages.post("/sign-out")
def sign_out(request: Request, workspace: Space) -> Response:
    principal = principal_of(request)
    if principal.member or principal.admin:
        workspace.access.drop("session", cookie_of(request) or "")
    set_cookie(request, response := redirect("/sign-in"), new_cookie())
    return response


@pages.get("/leave/{key}")
def confirm_leaving(request: Request, workspace: Space, key: str) -> Response:
    principal = workspace.access.principal("leave", key)
    member = (principal and principal.member) or refuse(request, _DEAD_LEAVE_LINK)
    return render(request, "leave.html", name=member.person.name, out=member.status() == "out")


@one_click.post("/leave/{key}")
def leave(request: Request, workspace: Space, key: str) -> Response:
    principal = workspace.access.principal("leave", key)
    member = (principal and principal.member) or refuse(request, _DEAD_LEAVE_LINK)
    if member.status() != "out":
        member.set_status("out")
    return render(request, "leave.html", name=member.person.name, out=True)
