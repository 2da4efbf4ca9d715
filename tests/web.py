"""A real server on loopback, and clients that are signed in to it.

with serving(folder) as site:
    ada = site.member("ada")            # An httpx2.Client that follows redirects, and sends the CSRF token.
    page.goto(site.link("ada"))         # In a browser, then press "Sign in". Without a person: the admin's.
"""

import re
import shutil
import threading
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2

from whomto import Workspace
from whomto.web.server import address_of, listen, server_for


def csrf_of(page):
    return re.search(r'name="csrf" value="(\w+)"', page.text)[1]


class Site:
    def __init__(self, workspace, url, stack):
        self.workspace, self.url, self._stack = workspace, url, stack

    def link(self, person=None):
        access = self.workspace.access
        return access.admin_link(self.url) if person is None else access.links([person])["link"][0]

    def anonymous(self, **options):
        defaults = {"base_url": self.url, "follow_redirects": True, "timeout": 120, "trust_env": False, "verify": False}
        client = httpx2.Client(**defaults | options)
        self._stack.callback(client.close)
        return client

    def member(self, person):
        client, link = self.anonymous(), self.link(person)
        assert client.post(link, data={"csrf": csrf_of(client.get(link))}, follow_redirects=False).status_code == 303
        client.headers["X-CSRF-Token"] = csrf_of(client.get("/no-such-page"))
        return client

    def admin(self):
        return self.member(None)

    def api(self, person=None):
        """A client with the API token of a member, or of the admin."""
        return self.anonymous(headers={"Authorization": f"Bearer {self.workspace.access.new_token(person)}"})


@contextmanager
def serving(folder, *, proxies=(), url=None):
    """Sets the workspace's public address: to `url`, or else to the server's own."""
    with listen("127.0.0.1", 0) as listener, ExitStack() as stack:
        workspace, address = Workspace(folder, serving=True), address_of(listener)
        workspace.settings(url=url or address)
        server = server_for(workspace, proxies)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        yield Site(workspace, address, stack)


STAFF = """id,name,email,department,manager_id
ada,Ada Okoro,ada@example.org,Sales,
ben,Ben Ito,ben@example.org,Sales,ada
cho,Chloé Núñez,Chloe@Example.org,Sales,ada
dev/1,Dev Rao,dev@example.org,Legal,ada
eve,<script>alert(1)</script>,shared@example.org,Legal,dev/1
fay,Fay Lund,shared@example.org,Legal,dev/1
"""


def import_staff(folder, text=None):
    """Import and build a few people over those who were there; by default, copy STAFF. Returns the workspace's path."""
    (folder / "people.csv").write_text(text or STAFF, encoding="utf-8")
    if text is None:
        return shutil.copytree(Path(_built_once().name, "workspace"), folder / "workspace")
    workspace = Workspace(folder / "workspace")
    workspace.import_(folder / "people.csv")
    workspace.build()
    return workspace.path


@cache
def _built_once():
    import_staff(Path((folder := TemporaryDirectory()).name), STAFF)
    return folder
