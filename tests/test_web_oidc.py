import logging
import os
import shutil
import socket
import subprocess
import time

import httpx2
import pytest
from web import import_staff, serving

from whomto import InputError, Workspace
from whomto.web.app import create_app

# Its last release for Python 3.11 needs an older Authlib than ours, so it gets an environment of its own.
PROVIDER = ["tool", "run", "--with", "authlib==1.6.5", "oidc-provider-mock==0.3.4", "--require-nonce", "true"]


@pytest.fixture(scope="module")
def provider():
    uv = os.environ.get("UV") or shutil.which("uv") or pytest.skip("needs uv, to install the provider")
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    with subprocess.Popen([uv, *PROVIDER, "--port", str(address[1])]) as process:
        try:
            for _ in range(1200):
                with socket.socket() as probe:
                    if process.poll() is not None or probe.connect_ex(address) == 0:
                        break
                time.sleep(0.1)
            assert process.poll() is None
            yield f"http://127.0.0.1:{address[1]}"
        finally:
            process.terminate()


@pytest.fixture
def environment(provider, monkeypatch):
    for name, value in {"ISSUER": provider, "CLIENT_ID": "whomto", "CLIENT_SECRET": "hush"}.items():
        monkeypatch.setenv(f"WHOMTO_OIDC_{name}", value)


@pytest.fixture
def site(environment, tmp_path):
    with serving(import_staff(tmp_path)) as site:
        yield site


@pytest.fixture
def arriving(site, provider):
    """Go to the provider as somebody with these claims. Gives the browser, and the address that leads back."""

    def arriving(subject, then="/tokens", **claims):
        browser = site.anonymous()
        browser.put(f"{provider}/users/{subject}", json=claims).raise_for_status()
        form = browser.get("/oidc/start", params={"next": then})
        assert form.url.params["code_challenge_method"] == "S256" and form.url.params["nonce"]
        return browser, browser.post(form.url, data={"sub": subject}, follow_redirects=False).headers["location"]

    return arriving


def test_a_verified_address_signs_in_and_leads_to_the_page_that_was_asked_for(site, arriving):
    assert "/oidc/start?next=%2Ftokens" in site.anonymous().get("/tokens").text
    browser, back = arriving("1", email="CHLOE@example.org", email_verified=True)
    assert browser.get(back).url.path == "/tokens" and browser.get("/api/me").json()["person"]["id"] == "cho"
    assert browser.get("/admin").status_code == 403


@pytest.mark.parametrize(
    ("claims", "cause"),
    [
        ({"email": "ada@example.org", "email_verified": False}, "did not vouch"),
        ({"email": "ada@example.org", "email_verified": "false"}, "did not vouch"),
        ({"email": "ada@example.org"}, "did not vouch"),
        ({"email": "ada@example.org", "xms_edov": False}, "did not vouch"),
        ({"preferred_username": "ada@example.org", "email_verified": True}, "did not vouch"),
        ({"email": "shared@example.org", "email_verified": True}, "More than one person"),
        ({"email": "stranger@example.org", "email_verified": True}, "Nobody on the list"),
    ],
)
def test_others_stay_out(arriving, claims, cause):
    browser, back = arriving("2", **claims)
    answer = browser.get(back)
    assert answer.status_code == 403 and cause in answer.text and browser.get("/api/me").status_code == 401


def test_entra_vouches_in_its_own_way(arriving):
    browser, back = arriving("3", "//other.example", email="ada@example.org", xms_edov=True)
    assert browser.get(back, follow_redirects=False).headers["location"] == "/"
    assert browser.get("/api/me").json()["person"]["id"] == "ada"


def test_the_way_back_works_once_in_the_browser_that_set_out(site, arriving, caplog):
    browser, back = arriving("4", email="ada@example.org", email_verified=True)
    with caplog.at_level(logging.WARNING):
        logging.getLogger("uvicorn.error").addHandler(caplog.handler)
        assert site.anonymous().get(back).status_code == 403
        logging.getLogger("uvicorn.error").removeHandler(caplog.handler)
    assert "mismatching_state" in caplog.text and httpx2.URL(back).params["code"] not in caplog.text
    assert [browser.get(back).status_code for _ in range(2)] == [200, 403]


def test_an_address_that_passes_to_another_account_gives_no_access(site, arriving):
    browser, back = arriving("ada", email="ada@example.org", email_verified=True)
    assert browser.get(back).status_code == 200
    browser, back = arriving("next", email="ada@example.org", email_verified=True)
    assert "Another account" in browser.get(back).text
    site.workspace.access.revoke(["ada"])
    browser, back = arriving("next", email="ada@example.org", email_verified=True)
    assert browser.get(back).status_code == 200


def test_the_provider_is_asked_again_after_an_hour(arriving, monkeypatch):
    browser, back = arriving("ada", email="ada@example.org", email_verified=True)
    assert browser.get(back).status_code == 200
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 3601)
    assert browser.get("/api/me").status_code == 401


def test_a_session_ends_within_a_minute_once_the_provider_has_closed_its_account(arriving, provider, monkeypatch):
    browsers = []
    for person in ("ada", "ben"):
        browser, back = arriving(person, email=f"{person}@example.org", email_verified=True)
        browsers.append(browser)
        assert browser.get(back).status_code == 200
    browser.post(f"{provider}/users/ada/revoke-tokens").raise_for_status()
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 61)
    assert [browser.get("/api/me").status_code for browser in browsers] == [401, 200]


def test_a_provider_that_fails_is_a_message(environment, provider, tmp_path, monkeypatch):
    monkeypatch.setenv("WHOMTO_OIDC_ISSUER", f"{provider}/nowhere")
    with serving(tmp_path) as site:
        answer = site.anonymous().get("/oidc/start")
    assert answer.status_code == 503 and "cannot be reached" in answer.text


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("CLIENT_SECRET", "", "needs WHOMTO_OIDC_CLIENT_SECRET"),
        ("ISSUER", "http://id.example.org", "https://"),
        ("CLIENT_ID", "whomto", "whomto settings --url"),
    ],
)
def test_half_a_setup_is_refused_at_the_start(environment, tmp_path, monkeypatch, name, value, cause):
    monkeypatch.setenv(f"WHOMTO_OIDC_{name}", value)
    with pytest.raises(InputError, match=cause):
        create_app(Workspace(tmp_path))
