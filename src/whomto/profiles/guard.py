"""Connections to public addresses only, so that a page or a search result cannot reach the operator's network."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Iterable
from ipaddress import IPv4Address, ip_address, ip_network

import httpx2

Resolver = Callable[[str], Awaitable[list[str]]]
"""From a host's name to its addresses."""

_UNICAST, _NAT64 = ip_network("2000::/3"), ip_network("64:ff9b::/96")
# Ranges that `is_global` lets through in some versions: protocol services, 6to4 tunnels and Azure's host.
_SPECIAL = [ip_network(block) for block in ("192.0.0.0/24", "2002::/16", "168.63.129.16/32")]
_MOST_TRIED = 3


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if ip in _NAT64:
        ip = IPv4Address(ip.packed[-4:])
    is_unicast = ip in _UNICAST if ip.version == 6 else not ip.is_multicast
    return is_unicast and ip.is_global and not any(ip in block for block in _SPECIAL)


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in sorted(found, key=lambda entry: entry[0])))


class Guard(httpx2.AsyncBaseTransport):
    """Looks a host up once and dials the very address that it checked. It uses no proxy.

    `allowed` holds the hosts, as NAME or NAME:PORT, that may have any address.
    """

    def __init__(
        self, allowed: Iterable[str], resolver: Resolver = resolve, transport: httpx2.AsyncBaseTransport | None = None
    ) -> None:
        self._allowed = {host.strip().lower().split("://")[-1].partition("/")[0] for host in allowed}
        self._resolver = resolver
        # The pool knows only addresses, so a kept connection could serve a host that its certificate does not name.
        self._transport = transport or httpx2.AsyncHTTPTransport(limits=httpx2.Limits(max_keepalive_connections=0))

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        *others, last = (await self._addresses(request.url))[:_MOST_TRIED]
        for address in others:
            try:
                return await self._dial(request, address)
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                continue
        return await self._dial(request, last)

    async def _addresses(self, url: httpx2.URL) -> list[str]:
        try:
            addresses = await self._resolver(url.raw_host.decode())
        except OSError as error:
            raise httpx2.ConnectError(f"the host {url.host} was not found") from error
        if self._allowed.isdisjoint({url.host, url.netloc.decode()}) and not all(map(is_public, addresses)):
            raise httpx2.ConnectError(f"{url.host} is not a public address (if it is yours: --allow-host {url.host})")
        return addresses

    async def _dial(self, request: httpx2.Request, address: str) -> httpx2.Response:
        extensions = {**request.extensions, "sni_hostname": request.url.raw_host.decode()}
        pinned = httpx2.Request(
            "GET", request.url.copy_with(host=address), headers=request.headers, extensions=extensions
        )
        return await self._transport.handle_async_request(pinned)

    async def aclose(self) -> None:
        await self._transport.aclose()
