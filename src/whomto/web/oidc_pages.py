"""Signing in through the organisation's OpenID Connect provider."""

import logging
import os
import secrets
from collections.abc import Mapping
from typing import Annotated, Any
from urllib.parse import urlsplit

from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.middleware.sessions import SessionMiddleware

from whomto.errors import InputError, UnknownPersonError
from whomto.web.attempts import count_failure_at_provider, count_sign_in, may_ask_provider
from whomto.web.provider_sessions import ProviderSessions, provider_failures
from whomto.web.routes import Space, router, signed_in

pages = router("public", "/oidc")

_VARIABLES = "WHOMTO_OIDC_ISSUER", "WHOMTO_OIDC_CLIENT_ID", "WHOMTO_OIDC_CLIENT_SECRET"
_DISCOVERY = "/.well-known/openid-configuration"
_GOOGLE = "accounts.google.com"
_log = logging.getLogger("uvicorn.error")


def add_provider(app: FastAPI) -> None:
    """Set up the provider that the environment names, if there is one."""
    issuer, client_id, secret = values = [os.environ.get(name, "").strip() for name in _VARIABLES]
    app.state.provider = None
    if not any(values):
        return
    if missing := [name for name, value in zip(_VARIABLES, values, strict=True) if not value]:
        raise InputError(f"Signing in by OpenID Connect also needs {' and '.join(missing)} in the environment.")
    if not issuer.startswith("https://") and urlsplit(issuer).hostname not in ("localhost", "127.0.0.1", "::1"):
        raise InputError(f"{_VARIABLES[0]} is '{issuer}'. Give the provider's address, starting with https://.")
    from authlib.integrations.starlette_client import OAuth

    url = app.state.workspace.settings().public_url()
    app.state.provider = OAuth().register(
        "provider",
        client_id=client_id,
        client_secret=secret,
        server_metadata_url=issuer.removesuffix(_DISCOVERY).rstrip("/") + _DISCOVERY,
        client_kwargs={"scope": "openid email", "code_challenge_method": "S256", "timeout": 10},
    )
    app.state.principals = ProviderSessions(app.state.provider, app.state.workspace.access, app.state.principals)
    secure = url.startswith("https")
    # Holds state, nonce and verifier while the browser is at the provider.
    app.add_middleware(
        SessionMiddleware,
        secret_key=secrets.token_hex(32),
        session_cookie="__Host-whomto-oidc" if secure else "whomto-oidc",
        max_age=900,
        https_only=secure,
    )


@pages.get("/start")
async def start(request: Request, workspace: Space, then: Annotated[str, Query(alias="next")] = "/") -> Response:
    provider, url = _provider(request), (await run_in_threadpool(workspace.settings)).public_url()
    may_ask_provider(request)
    request.session.clear()
    request.session["next"] = then[:500]
    try:
        return await provider.authorize_redirect(request, f"{url}/oidc/callback")
    except provider_failures() as error:
        raise _failed(request, error, 503, "The sign-in provider cannot be reached. Try again later.") from error


@pages.get("/callback")
async def callback(request: Request, workspace: Space) -> Response:
    provider, then = _provider(request), request.session.get("next", "/")
    may_ask_provider(request)
    try:
        token = await provider.authorize_access_token(request)
        claims = token["userinfo"]
        if "email" not in claims or not {"email_verified", "xms_edov"} & set(claims):
            claims = await _with_userinfo(provider, token, claims)
    except provider_failures() as error:
        raise _failed(request, error, 403, "Signing in was refused, or took too long. Start again.") from error
    finally:
        request.session.clear()
    issuer, subject = provider.server_metadata["issuer"], str(claims["sub"])
    count_sign_in(request, subject)
    try:
        session = await run_in_threadpool(
            workspace.access.sign_in_by_email,
            _verified_email(claims, issuer),
            f"{issuer} {provider.client_id}",
            subject,
        )
    except UnknownPersonError as error:
        raise HTTPException(403, str(error)) from error
    await request.app.state.principals.watch(session, token, subject)
    return await run_in_threadpool(signed_in, request, session, then)


async def _with_userinfo(provider: Any, token: Mapping[str, Any], claims: Mapping[str, Any]) -> Mapping[str, Any]:
    """Some providers, such as Okta, say only there whether the address is verified."""
    if "userinfo_endpoint" not in provider.server_metadata:
        return claims
    more = await provider.userinfo(token=token)
    return more if more.get("sub") == claims["sub"] else claims


def _verified_email(claims: Mapping[str, Any], issuer: str) -> str:
    """Entra has no `email_verified`. Its `xms_edov` says that the owner of the address's domain vouches for it."""
    email, verified = claims.get("email"), claims.get("email_verified", claims.get("xms_edov"))
    if not isinstance(email, str) or str(verified).lower() not in ("true", "1"):
        raise HTTPException(
            403,
            "Your provider did not vouch for your e-mail address. Verify it there, or ask the admin to have the "
            "provider send the claims email and email_verified (in Microsoft Entra: email and xms_edov).",
        )
    # Anybody can open a Google account on an address that they once could read. Only Workspace accounts have `hd`.
    is_google = issuer.removeprefix("https://").rstrip("/") == _GOOGLE
    if is_google and not (claims.get("hd") or email.lower().endswith(("@gmail.com", "@googlemail.com"))):
        raise HTTPException(
            403,
            "This is a private Google account, and Google does not vouch for its address. Sign in with your "
            "organisation's Google account, or use your personal link.",
        )
    return email


def _provider(request: Request) -> Any:
    if request.app.state.provider is None:
        raise HTTPException(404, "Signing in through a provider is not set up here. Use your personal link.")
    return request.app.state.provider


def _failed(request: Request, error: Exception, status: int, message: str) -> HTTPException:
    count_failure_at_provider(request)
    cause = str(getattr(error, "error", None) or type(error).__name__)  # A description might repeat the code.
    _log.warning("Signing in by OpenID Connect failed: %r", cause[:80])
    return HTTPException(status, message)
