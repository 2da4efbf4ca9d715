"""End a session when the OpenID provider has closed its account. The provider's tokens are held only in memory."""

import time
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, NamedTuple

from fastapi.concurrency import run_in_threadpool

from whomto.auth.access import PROVIDER_SECONDS, Access, KeyKind, Principal

_ASK_EVERY = 60  # Seconds.


class _Watched(NamedTuple):
    token: Mapping[str, Any]
    subject: str
    started: float
    asked: float


class ProviderSessions:
    """Looks keys up with `principals`. For a session from the provider, it first asks there, once a minute."""

    def __init__(
        self, provider: Any, access: Access, principals: Callable[[KeyKind, str], Awaitable[Principal | None]]
    ) -> None:
        self._provider, self._access, self._principals = provider, access, principals
        self._watched: dict[str, _Watched] = {}

    async def watch(self, session: str, token: Mapping[str, Any], subject: str) -> None:
        """A provider that does not confirm the account even now is not asked again."""
        now, token = time.time(), {name: token.get(name) for name in ("access_token", "token_type", "expires_at")}
        self._watched = {key: one for key, one in self._watched.items() if one.started + PROVIDER_SECONDS > now}
        if await self._is_open(watched := _Watched(token, subject, now, now)):
            self._watched[session] = watched

    async def __call__(self, kind: KeyKind, key: str) -> Principal | None:
        if (watched := self._watched.get(key)) and watched.asked + _ASK_EVERY < time.time():
            self._watched[key] = watched._replace(asked=time.time())
            if await self._is_open(watched) is False:
                await run_in_threadpool(self._access.drop, "session", key)
        return await self._principals(kind, key)

    async def _is_open(self, watched: _Watched) -> bool | None:
        """Return None if the provider cannot say, as when it is down or its token has expired."""
        try:
            return (await self._provider.userinfo(token=watched.token)).get("sub") == watched.subject
        except provider_failures() as error:
            status = getattr(getattr(error, "response", None), "status_code", None)
            return False if status in (400, 401, 403) else None


def provider_failures() -> tuple[type[Exception], ...]:
    """Return the errors that a provider causes when it refuses, is down or answers nonsense."""
    from authlib.common.errors import AuthlibBaseError
    from httpx2 import HTTPError
    from joserfc.errors import JoseError

    return AuthlibBaseError, JoseError, HTTPError, KeyError, ValueError, RuntimeError
