"""Load shedding: past its capacity the server refuses at once, so that no queue grows without bound."""

import asyncio
import time
from collections import Counter

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from whomto.web.guard import is_api

MOST_AT_ONCE = 500
"""How many requests of one kind may be waiting or at work. That is room for a rush, such as after a talk."""
MOST_WHEN_OVERLOADED = 150
"""The same, shortly after one was refused. A long queue would then only make every answer late."""
_OVERLOADED_SECONDS = 1
SLOW_DOWN_SECONDS = 0.5
"""How long a 429 is held back. A client that tries again in a loop would otherwise keep a thread busy."""

_BUSY = "whomto is very busy right now, so nothing was done. Try again in a few seconds."
_PAGE = (
    '<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>Busy · whomto</title>'
    f"<main><h1>Very busy</h1><p>{_BUSY}</p></main></html>"
)
"""No template, since filling one would wait for a thread as the refused request would have."""
_RETRY = {"Retry-After": "3"}
_URGENT = ("/me/status", "/api/me/status", "/leave/", "/healthz")


class Shedding:
    """A request holds a place only while the server works on it, not while a slow client sends or reads."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._taken: Counter[str] = Counter()
        self._overloaded_until: dict[str, float] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        kind, now = _kind(scope), time.monotonic()
        is_overloaded = now < self._overloaded_until.get(kind, 0)
        if self._taken[kind] >= (MOST_WHEN_OVERLOADED if is_overloaded else MOST_AT_ONCE):
            self._overloaded_until[kind] = now + _OVERLOADED_SECONDS
            return await _busy(Request(scope))(scope, receive, send)
        places = 0

        def hold(wanted: bool) -> None:
            nonlocal places
            self._taken[kind] += wanted - places
            places = wanted

        async def receive_without_place() -> Message:
            hold(False)
            message = await receive()
            hold(True)
            return message

        async def send_without_place(message: Message) -> None:
            hold(False)
            if message.get("status") == 429:
                await asyncio.sleep(SLOW_DOWN_SECONDS)
            await send(message)

        hold(True)
        try:
            return await self.app(scope, receive_without_place, send_without_place)
        finally:
            hold(False)


def _kind(scope: Scope) -> str:
    """Each kind has places of its own, so that no crowd of readers keeps somebody from answering, or from leaving."""
    if scope["path"].startswith(_URGENT):
        return "urgent"
    return "read" if scope["method"] in ("GET", "HEAD") else "write"


def _busy(request: Request) -> Response:
    return JSONResponse({"detail": _BUSY}, 503, _RETRY) if is_api(request) else HTMLResponse(_PAGE, 503, _RETRY)
