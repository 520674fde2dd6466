"""Runs a frozen server tick by tick, and keeps its bots exactly in step with it."""

import operator
import select
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, suppress
from typing import Any, Self

from ..errors import CommandError, ScriptFailed
from ..net._admin import PATIENCE_SECONDS, Admin
from ..net._link import Link
from ..net._stepped_link import SteppedLink
from ..net._turns import Turns

# How long to wait for a packet before asking the server for another snapshot.
_RETRY_SECONDS = 0.001
# With no bot to keep in step, one command runs up to this many ticks.
_TICKS_AT_ONCE = 1000
# How long a goodbye gets to lower the count of players. It never will after a kick.
_GOODBYE_SECONDS = 1


class Lockstep:
    """The clock of a server that was started with `--frozen`, for `join(..., lockstep=)`.

    Ticks run, as fast as they can, in `step` and whenever a task awaits one of its bots. After
    each, every bot's view is up to date. Its methods block; a `with` closes it.

    `admin_address` is on the server's `ready` line, and `token` is in its `admin.token` file.
    On a server of many, `match` is the code of the match to step, which its bots must join.
    """

    def __init__(self, admin_address: str, token: str, *, match: str | None = None) -> None:
        self._admin = Admin(admin_address, token.strip(), match)
        self._turns = Turns(self.step)
        self._links: list[SteppedLink] = []
        self._tick = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._admin.close()

    def command(self, line: str) -> Any:
        """Runs an admin command. One that changes the game waits for the next tick."""
        result = self._ask(line)
        self._catch_up()
        return result

    def step(self, ticks: int = 1) -> int:
        """Runs this many ticks, and returns the number of the last.

        Raises `CommandError` if one refuses a waiting command, or `ScriptFailed`.
        """
        if operator.index(ticks) < 0:
            raise ValueError(f"cannot step {ticks} ticks: time only goes forward")
        while True:
            now = min(ticks, 1 if self._open_links() else _TICKS_AT_ONCE)
            self._run(now)
            if not (ticks := ticks - now):
                return self._tick

    def _run(self, ticks: int) -> None:
        for link in self._open_links():
            # Requests take effect in the order they arrive, so each bot's go before the next's.
            if link.send_turn():
                self._settle("a request to arrive", SteppedLink.is_heard, [link])
        self._settle("the bots' moves to arrive", SteppedLink.is_heard, self._links)
        seen = len(self._admin.events)
        refused = self._ask(f"tick step {ticks}")["refused"]
        self._catch_up()
        if ticks:
            for link in self._links:
                link.begin_turn()
        for event in self._admin.events[seen:]:
            if event["event"] == "script_failed":
                raise ScriptFailed(event["script"], event["text"])
        if refused:
            raise CommandError(f"tick {self._tick} refused a command: {'; '.join(refused)}")
        self._turns.wake()

    def _ask(self, line: str) -> Any:
        result, self._tick = self._admin.command(line)
        return result

    def _online(self) -> int:
        """Also makes the server read its sockets and send snapshots, with no tick."""
        return int(self._ask("tick step 0")["online"])

    def _open_links(self) -> list[SteppedLink]:
        self._links = [link for link in self._links if link.is_open()]
        return self._links

    def _catch_up(self) -> None:
        for link in self._open_links():
            link.read()
        self._settle("a tick's news", lambda link: link.is_current(self._tick), self._links)

    def _settle(
        self, what: str, ready: Callable[[SteppedLink], bool], links: list[SteppedLink]
    ) -> None:
        """Lets packets travel, with no tick, until each of `links` is ready or has ended."""
        deadline, is_retry = time.monotonic() + PATIENCE_SECONDS, False
        while links := [link for link in links if link.is_open() and not ready(link)]:
            if time.monotonic() > deadline:
                raise TimeoutError(f"waited {PATIENCE_SECONDS} s on tick {self._tick} for {what}")
            if is_retry:
                poll = select.poll()
                for link in links:
                    link.retry()
                    poll.register(link.socket, select.POLLIN)
                poll.poll(_RETRY_SECONDS * 1000)
            is_retry = True
            self._online()
            for link in self._open_links():
                link.read()

    def _see_all_off(self) -> None:
        """Waits until the bots have read the goodbye that the server has sent to each."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self._open_links() and time.monotonic() < deadline:
            time.sleep(_RETRY_SECONDS)
            for link in self._links:
                link.retry()
                link.read()
        self._turns.wake()

    def _new_link(self, *args: Any, **kwargs: Any) -> Link:
        return SteppedLink(*args, turns=self._turns, admit=self._admit, **kwargs)

    def _admit(self, link: SteppedLink) -> None:
        """Takes in a link that has said hello, and runs the tick that gives it a body."""
        self._links.append(link)
        self._settle("the server to answer a login", SteppedLink.is_heard, [link])
        if link.is_open():
            self.step()

    @asynccontextmanager
    async def _seat(self, login: AbstractAsyncContextManager[Link]) -> AsyncIterator[Link]:
        """Stops the clock while a bot connects and while it leaves, since those take real time."""
        async with AsyncExitStack() as stack:
            async with self._turns.paused():
                link = await stack.enter_async_context(login)
            try:
                yield link
            finally:
                async with self._turns.paused():
                    # A server that has stopped, or runs by itself, has no tick to hold back.
                    with suppress(ConnectionError, CommandError):
                        self._quit(link)
                    await stack.aclose()

    def _quit(self, link: Link) -> None:
        """Returns once the server knows, so that the player leaves on the next tick."""
        if not link.is_open():
            return
        online, deadline = self._online(), time.monotonic() + _GOODBYE_SECONDS
        link.end("quit", "the player left")
        while self._online() >= online and time.monotonic() < deadline:
            time.sleep(_RETRY_SECONDS)
