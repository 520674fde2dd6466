"""Runs a frozen server tick by tick, and keeps its bots exactly in step with it."""

import operator
import selectors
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
# More would not fit in a command.
_MOST_CONDITIONS = 40
_MAIN = "main"


class Lockstep:
    """The clock of a server that was started with `--frozen`, for `join(..., lockstep=)`.

    Ticks run, as fast as they can, in `step` and whenever a task awaits one of its bots. After
    each, every bot's view is up to date. Its methods block; a `with` closes it.

    `admin_address` is on the server's `ready` line, and `token` is in its `admin.token` file.
    On a server of many, a tick moves every match that is running, or else only `match`.
    """

    def __init__(self, admin_address: str, token: str, *, match: str | None = None) -> None:
        self._admin = Admin(admin_address, token.strip(), match)
        self._turns = Turns(self.step)
        self._links: list[SteppedLink] = []
        # The latest tick of each match that it steps, by its code in lowercase.
        self._ticks: dict[str, int] = {}
        self._has_many: bool | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._admin.close()

    def command(self, line: str) -> Any:
        """Runs an admin command. One that changes the game waits for the next tick."""
        result = self._ask(line, self._admin.match)
        self._catch_up()
        return result

    def step(self, ticks: int = 1) -> int:
        """Runs this many ticks, and returns the number of the last: of many matches, the highest.

        Raises `CommandError` if one refuses a waiting command, or `ScriptFailed`.
        """
        if operator.index(ticks) < 0:
            raise ValueError(f"cannot step {ticks} ticks: time only goes forward")
        while True:
            now = min(ticks, 1 if self._open_links() else _TICKS_AT_ONCE)
            self._run(now)
            if not (ticks := ticks - now):
                return max(self._ticks.values(), default=0)

    def _run(self, ticks: int) -> None:
        for link in self._open_links():
            # Requests take effect in the order they arrive, so each bot's go before the next's.
            if link.send_turn():
                self._settle("a request to arrive", SteppedLink.is_heard, [link])
        seen = len(self._admin.events)
        refused = [why for code in self._codes() for why in self._run_match(code, ticks)]
        self._catch_up()
        if ticks:
            for link in self._open_links():
                link.begin_turn()
        for event in self._admin.events[seen:]:
            if event["event"] == "script_failed":
                raise ScriptFailed(event["script"], event["text"])
        if refused:
            raise CommandError("; ".join(refused))
        self._turns.wake()

    def _run_match(self, code: str | None, ticks: int) -> list[str]:
        """Runs ticks once the match has its bots' inputs, and returns what they refused."""
        links = [link for link in self._open_links() if not code or _code_of(link) == code.lower()]
        # The inputs have nearly always arrived, so asking first would waste a round trip.
        heard = [f" --if-heard {it}" for link in links if (it := link.unheard_input())]
        is_short = len(heard) <= _MOST_CONDITIONS
        stepped = self._ask(f"tick step {ticks}{''.join(heard)}", code) if is_short else None
        if not stepped or stepped["ran"] < ticks:
            self._settle("the bots' moves to arrive", SteppedLink.is_heard, links)
            stepped = self._ask(f"tick step {ticks}", code)
        return [f"tick {stepped['tick']} refused a command: {why}" for why in stepped["refused"]]

    def _codes(self) -> list[str | None]:
        """The matches that a tick moves. That of a server of one game has no code."""
        if self._admin.match or self._has_many is False:
            return [self._admin.match]
        try:
            # Its first word is how many are running, and those are listed first.
            count, *codes = (it.split()[0] for it in self._ask("match list", None).splitlines())
        except CommandError:
            self._has_many = False
            return [None]
        self._has_many = True
        running = [code.lower() for code in codes[: int(count)]]
        self._ticks = {code: self._ticks.get(code, 0) for code in running}
        return [*running]

    def _ask(self, line: str, code: str | None) -> Any:
        result, tick = self._admin.command(line, code)
        if code or not self._has_many:
            self._ticks[(code or _MAIN).lower()] = tick
        return result

    def _online(self) -> int:
        """Also makes the server read its sockets and send snapshots, with no tick."""
        return sum(self._ask("tick step 0", code)["online"] for code in self._codes())

    def _open_links(self) -> list[SteppedLink]:
        """The bots in its matches, and those that have yet to be told theirs."""
        self._links[:] = [link for link in self._links if link.is_open()]
        own = self._admin.match
        return [it for it in self._links if not own or _code_of(it) in (own.lower(), _MAIN)]

    def _catch_up(self) -> None:
        def is_current(link: SteppedLink) -> bool:
            return link.is_current(self._ticks.get(_code_of(link)))

        self._settle("a tick's news", is_current, self._open_links())

    def _settle(
        self, what: str, ready: Callable[[SteppedLink], bool], links: list[SteppedLink]
    ) -> None:
        """Lets packets travel, with no tick, until each of `links` is ready or has ended."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        for link in links:
            link.transport.read()
        while links := [link for link in links if link.is_open() and not ready(link)]:
            if time.monotonic() > deadline:
                raise TimeoutError(f"waited {PATIENCE_SECONDS} s for {what}")
            with selectors.DefaultSelector() as selector:
                for link in links:
                    selector.register(link.transport.socket, selectors.EVENT_READ)
                readable = selector.select(_RETRY_SECONDS)
            if not readable:
                for link in links:
                    link.retry()
                self._online()
            for link in self._open_links():
                link.transport.read()

    def _see_all_off(self) -> None:
        """Waits until the bots have read the goodbye that the server has sent to each."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (links := self._open_links()) and time.monotonic() < deadline:
            time.sleep(_RETRY_SECONDS)
            for link in links:
                link.retry()
                link.transport.read()
        self._turns.wake()

    def _new_link(self) -> Link:
        return SteppedLink(self._turns, self._admit)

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


def _code_of(link: SteppedLink) -> str:
    return (link.session.view.match_code or _MAIN).lower()
