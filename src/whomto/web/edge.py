"""What every request and every answer passes through: the Host check, and the headers that restrict a browser."""

from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from whomto.web.failures import with_worded_limit
from whomto.workspace import Workspace

_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "referrer-policy": "no-referrer",  # The address of a link's page holds its key.
    "x-content-type-options": "nosniff",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "x-robots-tag": "noindex",
    "cache-control": "no-store",
}
_PLAIN = Headers(_HEADERS).raw
_SECURE = [*_PLAIN, (b"strict-transport-security", b"max-age=31536000")]
_UNKNOWN_HOST = (
    "whomto does not answer to this host name. If it should, run: whomto settings --url https://THIS-HOST-NAME\n"
)


class Edge:
    def __init__(self, app: ASGIApp, workspace: Workspace) -> None:
        self.app, self._workspace = app, workspace
        self._public = urlsplit(workspace.settings().url or "")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        host = _host_of(scope)
        known = host == self._public.hostname or _cannot_be_rebound(host)
        if not known:  # The address may have been set since.
            self._public = urlsplit((await run_in_threadpool(self._workspace.settings)).url or "")
        if host and host == self._public.hostname:
            known = True
            if self._public.scheme == "https":  # So cookies are secure whatever the proxy tells.
                scope["scheme"] = "https"
        wanted = _SECURE if scope["scheme"] == "https" else _PLAIN

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                present = {name for name, _ in message["headers"]}
                message["headers"] = [*message["headers"], *(pair for pair in wanted if pair[0] not in present)]
            await send(message)

        if not known:
            return await PlainTextResponse(_UNKNOWN_HOST, 400)(scope, receive, send_with_headers)
        return await with_worded_limit(self.app, scope, receive, send_with_headers)


def _host_of(scope: Scope) -> str:
    with suppress(ValueError):
        address = urlsplit("//" + Headers(scope=scope).get("host", ""))
        if address.port != 0:  # Reading the port checks it.
            return address.hostname or ""
    return ""


def _cannot_be_rebound(host: str) -> bool:
    """Another site can point its own name at this server, but not a number. Health checks come by number."""
    with suppress(ValueError):
        return host == "localhost" or bool(ip_address(host))
    return False
