"""Decides when a game in lockstep ticks: once tasks wait for it, and have all had their turn."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

# asyncio does not tell when it is idle. So a tick follows this many passes of the event loop in
# which no task began to wait: enough for a result to climb through several nested `gather`s.
# Counting passes, and not time, gives the same order on every run.
_QUIET_PASSES = 12


class Turns:
    def __init__(self, run_tick: Callable[[], object]) -> None:
        self._run_tick = run_tick
        self._waiting: list[asyncio.Future[None]] = []
        self._countdown: asyncio.Handle | None = None
        self._pauses = 0
        self._pausing = asyncio.Lock()

    async def next_tick(self) -> None:
        self._waiting.append(waiter := asyncio.get_running_loop().create_future())
        self._count_down(_QUIET_PASSES)
        await waiter

    def wake(self, error: BaseException | None = None) -> None:
        """Ends every wait, in the order they began."""
        waiting, self._waiting = self._waiting, []
        for waiter in waiting:
            if waiter.done():
                continue
            if error:
                waiter.set_exception(error)
            else:
                waiter.set_result(None)

    @asynccontextmanager
    async def paused(self) -> AsyncIterator[None]:
        """Keeps ticks from running during work that takes real time. Such work takes turns."""
        self._pauses += 1
        try:
            async with self._pausing:
                yield
        finally:
            self._pauses -= 1
            self._count_down(_QUIET_PASSES)

    def _count_down(self, passes: int) -> None:
        if self._countdown:
            self._countdown.cancel()
        if passes:
            self._countdown = asyncio.get_running_loop().call_soon(self._count_down, passes - 1)
        elif not self._pauses and not all(waiter.done() for waiter in self._waiting):
            try:
                self._run_tick()
            except (KeyboardInterrupt, SystemExit):
                raise
            except BaseException as error:
                # The loop would only log it, and pytest's timeouts are not `Exception`s.
                self.wake(error)
