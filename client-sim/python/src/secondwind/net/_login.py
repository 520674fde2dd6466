"""Logging in, even to a server whose certificate has changed since the name was claimed."""

import asyncio
import hashlib
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial

from websockets.exceptions import InvalidURI
from websockets.uri import parse_uri

from ..errors import Disconnected, WrongFingerprint
from ..wire.messages import VERSION, Hello, Profile
from . import _keyring, _quic, _web_socket
from ._link import Link
from ._rejoin import Login, rejoining


@asynccontextmanager
async def log_in(
    address: str,
    name: str,
    pin: bytes | None,
    secret: bytes | None,
    profile: Profile,
    new_link: Callable[[], Link],
    frozen_timeout: float | None,
    rejoin: bool,
) -> AsyncIterator[Link]:
    """A link whose player has a body. With no `pin` or no `secret`, the keyring's is used."""
    async with AsyncExitStack() as stack:

        async def say_hello(link: Link, claim: bytes) -> Disconnected | None:
            stack.callback(link.end, "quit", "the player left")
            return await _say_hello(link, Hello(VERSION, name, claim), profile, frozen_timeout)

        link = new_link()
        if "://" in address:
            dial = partial(_dial_web_socket, address=address, pin=pin)
            stand_in = await dial(stack, link)
            claim = secret or _keyring.secret_for(stand_in, name)
            refusal = await say_hello(link, claim)
        else:
            host, port = await _resolve(address)
            found = await _dial_pinned(stack, link, host, port, pin)
            dial = partial(_dial_pinned, host=host, port=port, pin=found)
            claim = secret or _keyring.secret_for(found, name)
            refusal = await say_hello(link, claim)
            if refusal and not secret:
                for earlier in _earlier_fingerprints(refusal, host, port, found):
                    await stack.aclose()
                    await dial(stack, link := new_link())
                    claim = _keyring.proof(earlier, found, name)
                    if not await say_hello(link, claim):
                        refusal = None
                        break
        if refusal:
            raise refusal
        if rejoin:
            login = Login(dial, Hello(VERSION, name, claim), profile)
            await stack.enter_async_context(rejoining(link, login))
        yield link


async def _resolve(address: str) -> tuple[str, int]:
    """The IP address and port of `HOST:PORT`. IPv4 comes first, as it does for the server."""
    host, _, port = address.rpartition(":")
    if not (host and port.isdecimal() and int(port) < 1 << 16):
        raise ValueError(f"{address!r} is not HOST:PORT, such as 127.0.0.1:5520")
    loop = asyncio.get_running_loop()
    found = await loop.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_DGRAM)
    return str(min(found, key=lambda it: it[0] != socket.AF_INET)[4][0]), int(port)


async def _dial_pinned(
    stack: AsyncExitStack, link: Link, host: str, port: int, pin: bytes | None
) -> bytes:
    """Connects `link` by QUIC until `stack` closes, and returns the server's fingerprint."""
    link.transport = quic = await stack.enter_async_context(_quic.dial(host, port, link))
    if pin is None:
        _keyring.check_known(host, port, quic.fingerprint)
    elif pin != quic.fingerprint:
        raise WrongFingerprint(f"{host}:{port} has the fingerprint {quic.fingerprint.hex()}")
    return quic.fingerprint


async def _dial_web_socket(
    stack: AsyncExitStack, link: Link, address: str, pin: bytes | None
) -> bytes:
    """The same by a WebSocket. That has no fingerprint, so a hash of its address stands in."""
    if pin:
        raise ValueError("a WebSocket has no fingerprint to check")
    try:
        uri = parse_uri(address)
    except InvalidURI:
        uri = None
    if not uri or uri.secure:
        raise ValueError(f"{address!r} is not like ws://127.0.0.1:5522/ws, and wss is not spoken")
    link.transport = await stack.enter_async_context(_web_socket.dial(uri, link))
    return hashlib.sha256(f"ws://{uri.host}:{uri.port}{uri.path}".encode()).digest()


async def _say_hello(
    link: Link, hello: Hello, profile: Profile, frozen_timeout: float | None
) -> Disconnected | None:
    """Returns a refusal as `wrong_secret`, and raises any other."""
    try:
        await link.enter(hello, profile, frozen_timeout)
    except Disconnected as refusal:
        if refusal.why != "wrong_secret":
            raise
        return refusal
    return None


def _earlier_fingerprints(refusal: Disconnected, host: str, port: int, found: bytes) -> list[bytes]:
    """The fingerprints under which the name may have been claimed, likeliest first."""
    named = []
    with suppress(ValueError):
        named.append(_keyring.parse_hex(refusal.text.rpartition(" ")[2], "a fingerprint"))
    if found in named:
        # The certificate is not the cause, so the name is someone else's.
        return []
    return named + [guess for guess in _keyring.guesses(host, port) if guess not in (found, *named)]
