"""The app on a port."""

import errno
import gc
import os
import socket
from collections.abc import Sequence
from contextlib import suppress

import uvicorn

from whomto.errors import InputError
from whomto.web.app import create_app
from whomto.workspace import Workspace


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any that is free."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"Port {port} is in use. Stop what uses it, or choose another with --port.") from error
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "No such host"
        raise InputError(f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port.") from error


def address_of(listener: socket.socket) -> str:
    """As a browser on this machine reaches it."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def prepared(workspace: Workspace, proxies: Sequence[str] = ()) -> tuple[uvicorn.Server, Workspace]:
    """A server, and the workspace that it answers from. No member will wait for a build, or for kernels to load."""
    served = Workspace(workspace.path, serving=True)
    server = server_for(served, proxies)
    if workspace.has_data():
        if not workspace.is_built():
            with suppress(InputError):  # A sheet of bare names gives no lists, but is enough for introductions.
                workspace.build()
        for person in served.people()["id"].head(1):
            member = served.member(person)
            for card in [*member.suggestions(goal="discover"), *member.suggestions(goal="connect")][:1]:
                member.why(card.person.id)
    gc.freeze()  # What is loaded stays, and a collection that walks it would hold up every request.
    gc.set_threshold(50_000)  # At Python's 700 new objects, it would keep walking the requests that wait.
    return server, served


def server_for(workspace: Workspace, proxies: Sequence[str] = ()) -> uvicorn.Server:
    """`proxies` are the addresses or networks whose X-Forwarded-For and X-Forwarded-Proto are believed."""
    config = uvicorn.Config(
        create_app(workspace),
        proxy_headers=bool(proxies),
        forwarded_allow_ips=list(proxies),
        access_log=False,  # Paths hold the keys of links, and tell who looked at whom.
        log_level="warning",
        server_header=False,
        ws="none",
        timeout_keep_alive=75,  # Longer than a proxy keeps an idle connection.
        timeout_graceful_shutdown=10,
    )
    return uvicorn.Server(config)
