import csv
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx2
import pytest
from fastapi import APIRouter
from fastapi.routing import iter_route_contexts
from test_cli import run  # noqa: F401
from web import STAFF, csrf_of, import_staff, serving

from whomto import Workspace
from whomto.web import app as web_app
from whomto.web.routes import BODY_LIMIT

ANYBODY = {"/healthz", "/static/{name}", "/sign-in", "/sign-out", "/link/{key}", "/leave/{key}"}
ANYBODY |= {"/oidc/start", "/oidc/callback", "/session", "/link/{key}/met"}
MEMBERS = {"ada", "ben", "opted out"}
ROLES = {"ada": "ada", "ben": "ben", "opted out": "cho", "leaver": "fay", "admin": None}
SIGNED_IN = "/tokens", "/api/tokens", "/api/docs", "/api/openapi.json"


@pytest.fixture
def site(tmp_path):
    with serving(import_staff(tmp_path)) as site:
        yield site


def routes_of(site):
    """Every method and path that the app has, with who may use it. That goes by the path, not by what it declares."""
    for route in iter_route_contexts(web_app.routed_app(site.workspace).routes):
        allowed = {"admin"} if route.path.startswith(("/admin", "/api/admin")) else MEMBERS
        if route.path.startswith(SIGNED_IN):
            allowed = {*MEMBERS, "admin"}
        for method in route.methods:
            yield method, route.path, None if route.path in ANYBODY else allowed


def filled(path):
    """With a round, a programme and a person that exist, so that a route which lets one in does its work."""
    return re.sub(r"{[^}]*}", "ada", path.replace("{number}", "1")) + "?id=ada&candidate=ada&person=ada"


def turned_away(response):
    """By the guard, for who one is."""
    if response.status_code == 303:
        return response.headers["location"].startswith("/sign-in") or response.url.path == "/"
    return response.status_code == 401 or (response.status_code == 403 and "This is for" in response.text)


def test_every_route_as_everybody(site, tmp_path):
    clients = {who: site.member(person) for who, person in ROLES.items()} | {"nobody": site.anonymous()}
    clients["ada"].post("/api/feedback/ben", json={"verdict": "interested", "comment": "Ada's-secret"})
    clients["ada"].post("/tokens", data={"label": "Ada's-secret"})
    assert "-secret" in clients["ada"].get("/api/feedback").text
    site.workspace.programmes.create("Coffee")
    site.workspace.rounds.pair()
    site.workspace.member("cho").set_status("out")
    import_staff(tmp_path, STAFF.replace("fay,Fay Lund,shared@example.org,Legal,dev/1\n", ""))
    routes = list(routes_of(site))
    assert len(routes) > 100 and {path for _, path, allowed in routes if not allowed} == ANYBODY
    for method, path, allowed in routes:
        for who, client in clients.items():
            # Without its CSRF token, a change that is allowed stops at the guard's next step.
            headers = {"X-CSRF-Token": "wrong"} if who in (allowed or clients) else {}
            response = client.request(method, filled(path), headers=headers, follow_redirects=False)
            seen = f"{who}: {method} {path}: {response.status_code}"
            assert not allowed or turned_away(response) == (who not in allowed), seen
            assert response.status_code < 500, seen
            if method != "GET" and who in (allowed or clients) and path != "/leave/{key}":
                assert response.status_code == 403 and "out of date" in response.text, seen
            if who != "ada":
                assert not re.search(r"s-secret|/(link|leave)/\w", response.text), seen
            assert "default-src 'none'" in response.headers["content-security-policy"], seen


def test_every_route_with_a_token(site):
    clients = {
        "ada": site.api("ada"),
        "admin": site.api(),
        "nobody": site.anonymous(headers={"Authorization": "Bearer x"}),
    }
    for method, path, allowed in routes_of(site):
        for who, client in clients.items() if allowed else ():
            may = who in allowed and path.startswith("/api/")
            if method == "GET" or not may:
                response = client.request(method, filled(path), follow_redirects=False)
                assert turned_away(response) != may, f"{who}: {method} {path}: {response.status_code}"


def test_no_web_code_makes_a_members_link():
    for module in Path(web_app.__file__).parent.glob("*.py"):
        assert not re.search(r"\.(links|write_links|leave_links|admin_link)\(", module.read_text()), module.name


def test_a_route_without_an_audience_stops_the_app(tmp_path, monkeypatch):
    forgotten = APIRouter()
    forgotten.get("/forgotten")(lambda: "secret")
    monkeypatch.setattr(web_app, "_routers", lambda: [forgotten])
    with pytest.raises(TypeError, match="/forgotten has no audience"):
        web_app.create_app(Workspace(tmp_path))


def test_opening_a_link_changes_nothing_until_it_is_confirmed(site):
    link, (leave,), scanner = site.link("ada"), site.workspace.access.leave_links(["ada"]), site.anonymous()
    for address in (link, leave, site.link()):
        page = scanner.get(address)
        assert page.status_code == scanner.head(address).status_code == 200
        assert page.headers["referrer-policy"] == "no-referrer" and page.headers["cache-control"] == "no-store"
    assert scanner.get("/api/me").status_code == 401 and site.workspace.member("ada").status() == "in"
    assert (
        scanner.post(link).status_code == site.anonymous().post(link, data={"csrf": csrf_of(page)}).status_code == 403
    )
    before = dict(scanner.cookies)
    cookie = scanner.post(link, data={"csrf": csrf_of(page)}, follow_redirects=False).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and dict(scanner.cookies) != before
    assert scanner.get("/api/me").json()["person"]["id"] == "ada"
    assert site.anonymous().get(link).status_code == 200  # For the phone too.


def test_the_admins_link_works_once(site):
    link, client = site.link(), site.anonymous()
    assert client.post(link, data={"csrf": csrf_of(client.get(link))}, follow_redirects=False).status_code == 303
    assert site.anonymous().get(link).status_code == 404 and client.get(link).url.path == "/admin"


def test_a_leave_link_opts_out_in_one_click_and_does_nothing_else(site):
    (link,), key = site.workspace.access.leave_links(["ben"]), site.link("ben").rpartition("/")[2]
    assert site.anonymous().get(link.replace("/leave/", "/link/")).status_code == 404
    for wrong_kind in (key, link.rpartition("/")[2]):
        assert site.anonymous(headers={"Authorization": f"Bearer {wrong_kind}"}).get("/api/me").status_code == 401
    answer = site.anonymous().post(link, data={"List-Unsubscribe": "One-Click"}, follow_redirects=False)
    assert answer.status_code == 200 and "set-cookie" not in answer.headers
    assert site.workspace.member("ben").status() == "out"
    assert "ben" not in site.workspace.access.links()["person"]
    assert site.member("ben").put("/api/me/status", json={"status": "in"}).json()["status"] == "in"


def test_signing_out_ends_the_session(site):
    ada = site.member("ada")
    copy = site.anonymous(cookies=dict(ada.cookies))
    assert copy.get("/api/me").status_code == 200
    assert ada.post("/sign-out").url.path == "/sign-in"
    assert copy.get("/api/me").status_code == 401


def test_keys_expire(site, monkeypatch):
    link, session, token, now = site.link("ada"), site.member("ada"), site.api("ada"), time.time()
    for days, expected in {13: [200, 200, 200], 15: [404, 200, 200], 31: [404, 401, 200], 366: [404, 401, 401]}.items():
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 86_400)
        answers = site.anonymous().get(link), session.get("/api/me"), token.get("/api/me")
        assert [answer.status_code for answer in answers] == expected


def test_revoking_ends_one_persons_keys(site):
    link, session, token, ben, admin = (
        site.link("ada"),
        site.member("ada"),
        site.api("ada"),
        site.api("ben"),
        site.api(),
    )
    assert site.workspace.access.revoke(["Ada Okoro"]) == 4
    assert site.anonymous().get(link).status_code == 404
    assert [client.get("/api/tokens").status_code for client in (session, token, ben, admin)] == [401, 401, 200, 200]
    site.workspace.access.revoke(everybody=True)
    assert [client.get("/api/tokens").status_code for client in (ben, admin)] == [401, 200]
    site.workspace.access.revoke(admin=True)
    assert admin.get("/api/tokens").status_code == 401


def test_keys_belong_to_people_who_are_still_on_the_list(site, tmp_path):
    clients = [(site.member(person), site.api(person)) for person in ("ada", "ben", "cho")]
    changed = STAFF.replace("Ada Okoro", "Ada Married").replace("Chloé Núñez,Chloe@", "Somebody New,new@")
    import_staff(tmp_path, changed.replace("ben,Ben Ito,ben@example.org,Sales,ada\n", ""))
    assert [[client.get("/api/me").status_code for client in pair] for pair in clients] == [[200] * 2, *[[401] * 2] * 2]


def test_only_hashes_are_stored(site):
    keys = [site.link("ada")[-40:], *site.member("ada").cookies.values(), site.workspace.access.new_token("ada")]
    stored = b"".join(file.read_bytes() for file in site.workspace.path.glob("choices.sqlite*"))
    assert not any(key.encode() in stored for key in keys)


def test_wrong_links_are_limited_without_locking_out_the_address(site):
    client = site.anonymous()
    answers = [client.get(f"/link/{number:040}") for number in range(25)]
    assert [answer.status_code for answer in answers] == [404] * 20 + [429] * 5 and answers[-1].headers["retry-after"]
    for link in (site.link("ada") for _ in range(25)):
        assert client.post(link, data={"csrf": csrf_of(client.get(link))}, follow_redirects=False).status_code == 303
    uses = [client.post(link, data={"csrf": csrf_of(client.get(link))}, follow_redirects=False) for _ in range(21)]
    assert uses[-1].status_code == 429


@pytest.mark.parametrize(("proxies", "believed"), [((), False), (("10.0.0.1",), False), (("127.0.0.0/8",), True)])
def test_proxy_headers_count_only_from_a_named_proxy(tmp_path, proxies, believed):
    with serving(tmp_path, proxies=proxies) as site:
        client = site.anonymous(headers={"X-Forwarded-Proto": "https"})
        answers = [client.get("/link/wrong", headers={"X-Forwarded-For": f"192.0.2.{n}"}) for n in range(21)]
    assert ("Secure" in answers[0].headers["set-cookie"]) == (answers[-1].status_code == 404) == believed


def test_host_names_and_cookies_behind_tls(tmp_path):
    with serving(tmp_path, url="https://whomto.example.org") as site:

        def get(host):
            return site.anonymous().get("/sign-in", headers={"Host": host})

        assert {get(host).status_code for host in ("other.example", "localhost.example", "[", "localhost:x", "")} == {
            400
        }
        assert {get(host).status_code for host in ("localhost:1", "[::1]", "10.1.2.3:8000")} == {200}
        headers = get("WHOMTO.example.org").headers
        assert re.fullmatch("__Host-whomto=.*Path=/.*Secure", headers["set-cookie"])
        assert "strict-transport-security" in headers
        site.workspace.settings(url="https://other.example")
        assert get("other.example").status_code == 200 and get("whomto.example.org").status_code == 400


@pytest.mark.parametrize("chunked", [False, True])
def test_bodies_are_limited(site, chunked):
    def post(client, path, kind):
        body = b"a" * (BODY_LIMIT + 1)
        return client.post(path, content=iter([body]) if chunked else body, headers={"Content-Type": kind})

    answer = post(site.api("ada"), "/api/feedback/ben", "application/json")
    assert answer.status_code == 413 and "256 KB" in answer.json()["detail"]
    assert post(site.anonymous(), "/link/x", "application/x-www-form-urlencoded").status_code == 413


def test_only_the_admin_may_send_more_and_others_are_not_waited_for(site):
    routes = iter_route_contexts(web_app.routed_app(site.workspace).routes)
    large = [route.path for route in routes if (route.max_body_size or 0) > BODY_LIMIT]
    assert large and all(path.startswith(("/admin", "/api/admin")) for path in large)
    for path in large:
        upload = {"files": ("people.csv", b"a" * 4 * BODY_LIMIT)}
        answer = site.anonymous(cookies=dict(site.admin().cookies)).post(path, files=upload, data={"csrf": "wrong"})
        assert answer.status_code == 403 and "out of date" in answer.text  # It was read to its end.
        with socket.create_connection(("127.0.0.1", httpx2.URL(site.url).port), timeout=10) as connection:
            connection.sendall(f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999999\r\n\r\n".encode())
            assert connection.recv(12)[-3:] in (b"303", b"401", b"413")


@pytest.mark.parametrize("then", ["//other.example", "https://other.example", "/\\other.example", "/\t/other.example"])
def test_no_redirect_leaves_the_site(site, then):
    assert site.member("ada").get("/sign-in", params={"next": then}, follow_redirects=False).headers["location"] == "/"


def test_markup_stays_text_and_files_stay_inside(site):
    assert "<script>alert" not in (page := site.anonymous().get(site.link("eve")).text) and "&lt;script&gt;" in page
    for name in ("..%2fapp.py", "%2e%2e", "%00", "x" * 5000):
        assert site.anonymous().get(f"/static/{name}").status_code == 404


def test_a_demos_link_is_also_a_member_only_while_all_is_made_up(tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    workspace.import_demo("company", 30)
    first = workspace.people().row(0, named=True)
    session = workspace.access.sign_in(workspace.access.admin_link("", demo_member=first["id"])[-40:])
    principal = workspace.access.principal("session", session)
    assert principal.admin and principal.member.person.id == first["id"]
    workspace.import_(people=workspace.people().select("id", "name"), force=True)
    principal = workspace.access.principal("session", session)
    assert principal.admin and principal.member is None


def test_invite(run, tmp_path):  # noqa: F811
    def invite(words):
        return run(f"invite {words} -w workspace")

    assert "no workspace" in invite("--admin")[2] and not Path("workspace").exists()
    access = Workspace(import_staff(tmp_path, STAFF.replace("Fay Lund", "=1+1"))).access
    assert "whomto settings --url" in invite("--out links.csv")[2] and not Path("links.csv").exists()
    Workspace("workspace").settings(url="https://whomto.example.org")
    assert invite("--out links.csv")[0] == 0 and Path("links.csv").stat().st_mode & 0o077 == 0
    rows = list(csv.DictReader(Path("links.csv").read_text().splitlines()))
    assert list(rows[0]) == ["person", "name", "email", "link"] and rows[-1]["name"] == "'=1+1"
    assert [access.principal("link", row["link"][-40:]).member.person.id for row in rows] == [
        row["person"] for row in rows
    ]
    assert invite("'ben ito'")[1].startswith("https://whomto.example.org/link/")
    assert access.principal("token", invite("--admin --token")[1].strip()).admin
    assert json.loads(invite("--revoke ben@example.org --json")[1]) == {"revoked": 2}
    for words in ("", "--revoke", "--token", "ada --admin", "ada --days 0", "nobody", "--out links.txt"):
        code, out, error = invite(words)
        assert (code, out) == (1, "") and error.startswith("Error: "), words


def test_a_port_in_use_is_a_message(run):  # noqa: F811
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, _, error = run(f"serve --port {taken.getsockname()[1]}")
    assert code == 1 and "in use" in error and "--port" in error


@contextmanager
def running(*words, **streams):
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name} | {"BROWSER": "true"}
    with subprocess.Popen([sys.executable, "-m", "whomto", *words], env=environment, text=True, **streams) as process:
        try:
            yield process
        finally:
            process.kill()


def test_serve_starts_an_empty_workspace_and_logs_no_key(tmp_path):
    with running("serve", "--port", "0", "-w", tmp_path / "new", stdout=-1, stderr=-1) as process:
        link = process.stdout.readline().strip()
        with httpx2.Client(base_url=link.partition("/link/")[0], trust_env=False, timeout=60) as client:
            assert client.get("/healthz").json() == {"status": "ok"}
            page = client.post(link, data={"csrf": csrf_of(client.get(link))}, follow_redirects=True)
            assert page.status_code == 200 and page.url.path.startswith("/admin")
        invite = [sys.executable, "-m", "whomto", "invite", "--admin", "-w", tmp_path / "new"]
        assert subprocess.check_output(invite, text=True).startswith(link[:-40])  # With the server's own port.
        process.send_signal(signal.SIGINT)
        out, log = process.communicate(timeout=30)
    assert process.returncode == 0 and link[-40:] not in out + log and "Traceback" not in log


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_in_a_terminal_the_demo_ends_in_the_app(tmp_path):
    ours, theirs = os.openpty()
    with running("demo", "--people", "40", "-w", tmp_path, stdin=theirs, stdout=theirs), os.fdopen(ours) as screen:
        os.close(theirs)
        link = next(line for line in screen if "/link/" in line).strip()
        with httpx2.Client(base_url=link.partition("/link/")[0], trust_env=False, timeout=60) as client:
            client.post(link, data={"csrf": csrf_of(client.get(link))})
            assert client.get("/api/recommend").json()["suggestions"] and client.get("/admin").status_code == 200
