"""Mail to a made-up company, through a real SMTP server on loopback."""

import ssl
import time
from collections.abc import Iterator

import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Sink

from benchmarks.measure import Bench, duration, table
from benchmarks.product import free_port
from whomto import Workspace
from whomto.workspace.mail import Server

_PEOPLE = 1000


def run(bench: Bench) -> None:
    table(f"Mail to {_PEOPLE:,} people, over TLS", ["mail", "sent", "time"], _rows(bench))


def _rows(bench: Bench) -> Iterator[list[str]]:
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    port = free_port()
    controller = Controller(Sink(), "127.0.0.1", port, server_hostname="bench", tls_context=context)
    with authority.cert_pem.tempfile() as ca:
        workspace = Workspace(bench.scratch / "mailed")
        workspace.import_demo("company", _PEOPLE)
        workspace.settings(url="https://whomto.example.org")
        workspace.rounds.pair()
        server = Server(host="127.0.0.1", port=port, tls="starttls", sender="whomto@example.org", ca=ca)
        controller.start()
        try:
            for what in ("invitations", "digest", "round"):
                start = time.perf_counter()
                mailed = getattr(workspace.mail, what)(send=True, server=server)
                yield [what, f"{mailed.mails:,}", duration(time.perf_counter() - start)]
        finally:
            controller.stop()
