"""Logging in, even to a server whose certificate has changed since the name was claimed."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from . import _keyring, _wire
from ._link import Link, dial
from ._session import frame
from .errors import Disconnected, WrongFingerprint


@asynccontextmanager
async def log_in(
    host: str, port: int, name: str, pin: bytes | None, secret: bytes | None, profile: _wire.Profile
) -> AsyncIterator[Link]:
    """A link whose player has a body. With no `pin` or no `secret`, the keyring's is used."""
    async with AsyncExitStack() as stack:
        link = await stack.enter_async_context(_dial_pinned(host, port, pin))
        found = link.fingerprint
        claim = secret or _keyring.secret_for(found, name)
        refusal = await _say_hello(stack, link, name, claim, profile)
        if refusal and not secret:
            for earlier in _earlier_fingerprints(refusal, host, port, found):
                await stack.aclose()
                link = await stack.enter_async_context(_dial_pinned(host, port, found))
                proof = _keyring.proof(earlier, found, name)
                if not await _say_hello(stack, link, name, proof, profile):
                    refusal = None
                    break
        if refusal:
            raise refusal
        yield link


@asynccontextmanager
async def _dial_pinned(host: str, port: int, pin: bytes | None) -> AsyncIterator[Link]:
    async with dial(host, port) as link:
        if pin is None:
            _keyring.check_known(host, port, link.fingerprint)
        elif pin != link.fingerprint:
            raise WrongFingerprint(f"{host}:{port} has the fingerprint {link.fingerprint.hex()}")
        yield link


async def _say_hello(
    stack: AsyncExitStack, link: Link, name: str, secret: bytes, profile: _wire.Profile
) -> Disconnected | None:
    """Returns a refusal as `wrong_secret`, and raises any other. Inputs flow until `stack` ends."""
    hello = _wire.Hello(_wire.VERSION, name, secret)
    link.send(frame(tuple[_wire.Hello, _wire.Profile], (hello, profile)))
    stack.callback(asyncio.create_task(link.send_inputs()).cancel)
    try:
        await link.until(lambda: link.session.snapshot and link.session.snapshot.own)
    except Disconnected as refusal:
        if refusal.why != "wrong_secret":
            raise
        return refusal
    return None


def _earlier_fingerprints(refusal: Disconnected, host: str, port: int, found: bytes) -> list[bytes]:
    """Those under which the name may have been claimed, the likeliest first."""
    named = []
    with suppress(ValueError):
        named.append(_keyring.parse_hex(refusal.text.rpartition(" ")[2], "a fingerprint"))
    if found in named:
        # The certificate is not the cause, so the name is someone else's.
        return []
    return named + [guess for guess in _keyring.guesses(host, port) if guess not in (found, *named)]
