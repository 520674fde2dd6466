"""Logging in, even to a server whose certificate has changed since the name was claimed."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from ..errors import Disconnected, WrongFingerprint
from ..state._session import frame
from ..wire import messages
from . import _keyring
from ._link import Link, dial, resolve


@asynccontextmanager
async def log_in(
    address: str,
    name: str,
    pin: bytes | None,
    secret: bytes | None,
    profile: messages.Profile,
    new_link: Callable[..., Link],
    frozen_timeout: float | None,
) -> AsyncIterator[Link]:
    """A link whose player has a body. With no `pin` or no `secret`, the keyring's is used."""
    host, port = await resolve(address)
    async with AsyncExitStack() as stack:
        link = await stack.enter_async_context(_dial_pinned(host, port, pin, new_link))
        found = link.fingerprint
        claim = secret or _keyring.secret_for(found, name)
        refusal = await _say_hello(link, name, claim, profile, frozen_timeout)
        if refusal and not secret:
            for earlier in _earlier_fingerprints(refusal, host, port, found):
                await stack.aclose()
                link = await stack.enter_async_context(_dial_pinned(host, port, found, new_link))
                proof = _keyring.proof(earlier, found, name)
                if not await _say_hello(link, name, proof, profile, frozen_timeout):
                    refusal = None
                    break
        if refusal:
            raise refusal
        yield link


@asynccontextmanager
async def _dial_pinned(
    host: str, port: int, pin: bytes | None, new_link: Callable[..., Link]
) -> AsyncIterator[Link]:
    async with dial(host, port, new_link) as link:
        if pin is None:
            _keyring.check_known(host, port, link.fingerprint)
        elif pin != link.fingerprint:
            raise WrongFingerprint(f"{host}:{port} has the fingerprint {link.fingerprint.hex()}")
        yield link


async def _say_hello(
    link: Link, name: str, secret: bytes, profile: messages.Profile, frozen_timeout: float | None
) -> Disconnected | None:
    """Returns a refusal as `wrong_secret`, and raises any other."""
    hello = messages.Hello(messages.VERSION, name, secret)
    limit = messages.HELLO_FRAME_BYTES
    first = frame(tuple[messages.Hello, messages.Profile], (hello, profile), limit)
    try:
        await link.enter(first, frozen_timeout)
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
