"""Time mailing a made-up company through a real SMTP server on loopback: python -m benchmarks.mail [PEOPLE]"""

import socket
import ssl
import sys
import tempfile
import time
from pathlib import Path

import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Sink

from whomto import Workspace
from whomto.workspace.mail import Server


def main(people: int) -> None:
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    controller = Controller(Sink(), "127.0.0.1", port, server_hostname="bench", tls_context=context)
    with tempfile.TemporaryDirectory() as folder, authority.cert_pem.tempfile() as ca:
        workspace = Workspace(Path(folder) / "workspace")
        workspace.import_demo("company", people)
        workspace.settings(url="https://whomto.example.org")
        workspace.rounds.pair()
        server = Server(host="127.0.0.1", port=port, tls="starttls", sender="whomto@example.org", ca=ca)
        controller.start()
        try:
            for what in ("invitations", "digest", "round"):
                start = time.perf_counter()
                mailed = getattr(workspace.mail, what)(send=True, server=server)
                print(f"{what}: {mailed.mails:,} mails in {time.perf_counter() - start:.1f} s")
        finally:
            controller.stop()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
