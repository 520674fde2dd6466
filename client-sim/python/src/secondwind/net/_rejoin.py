"""Coming back to a server that has stopped, once it has started again."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace

from ..errors import Disconnected, WrongFingerprint
from ..wire.messages import Hello, Profile
from ._link import SERVER_STOP, Link

# How long a server may take to start again and let the player in.
_PATIENCE_SECONDS = 10
# QUIC waits twice as long each time that it repeats a hello, so after this a new one is sooner.
_DIAL_SECONDS = 1.5
_PAUSE_SECONDS = 0.2


@dataclass(frozen=True)
class Login:
    """All that a bot needs to log in again."""

    dial: Callable[[AsyncExitStack, Link], Awaitable[object]]
    """Connects a link until the stack closes."""
    hello: Hello
    profile: Profile


@asynccontextmanager
async def rejoining(link: Link, login: Login) -> AsyncIterator[None]:
    """Brings `link` back after each restart of its server, until the `async with` ends."""
    async with AsyncExitStack() as connection:
        link.outlasts_stop = True
        task = asyncio.create_task(_keep_connected(link, login, connection))
        try:
            yield
        finally:
            task.cancel()
            await asyncio.wait([task])
            link.end("quit", "the player left")


async def _keep_connected(link: Link, login: Login, connection: AsyncExitStack) -> None:
    ending = SERVER_STOP
    try:
        while True:
            await link.away.wait()
            code = link.session.view.match_code
            profile = replace(login.profile, match_code=code, world=None, private=False)
            async with asyncio.timeout(_PATIENCE_SECONDS):
                link.carry_on_as(await _keep_trying(replace(login, profile=profile), connection))
    except Disconnected as refusal:
        ending = refusal.why, refusal.text
    except (TimeoutError, WrongFingerprint):
        pass
    finally:
        link.outlasts_stop = False
        if link.away.is_set():
            link.on_close(*ending)


async def _keep_trying(login: Login, connection: AsyncExitStack) -> Link:
    while True:
        if fresh := await _try(login, connection):
            return fresh
        await asyncio.sleep(_PAUSE_SECONDS)


async def _try(login: Login, connection: AsyncExitStack) -> Link | None:
    """A link that is back in the game, or `None` while no server has started."""
    await connection.aclose()
    fresh = Link()
    try:
        async with asyncio.timeout(_DIAL_SECONDS):
            await login.dial(connection, fresh)
    except (Disconnected, OSError):
        return None
    try:
        await fresh.enter(login.hello, login.profile, None)
        await fresh.catch_up()
        view = fresh.session.view
        await fresh.until(lambda: view._terrain.surrounds(view.position))
    except BaseException as failure:
        fresh.end("quit", "the player left")
        if fresh.ended != SERVER_STOP or not isinstance(failure, Disconnected):
            raise
        # The old server has answered, on its way out.
        return None
    return fresh
