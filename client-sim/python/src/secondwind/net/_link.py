"""Carries a session over a transport, and wakes whoever is waiting on it."""

import asyncio
import logging
import time
from collections.abc import Callable

from ..errors import Disconnected, Frozen
from ..movement import TICK_SECONDS
from ..state._session import Session, frame
from ..wire.messages import HELLO_FRAME_BYTES, SILENCE_SECONDS, Controls, Hello, Profile
from ..wire.requests import Follow, Request
from ..wire.words import Farewell
from ._transport import Transport

SERVER_STOP: tuple[Farewell, str] = ("stopping", "the server is stopping")
"""What a server says to everyone as it stops. A reset has the same code."""

# The server refuses this at once, frozen or not, and tells nobody else. So it serves as a ping.
_PING = Follow(2**32 - 1)
# A game whose snapshots have had the same tick for this long counts as frozen. After a restart,
# any game may stand still for two seconds.
_FROZEN_SECONDS = 2.5
_FROZEN_ADVICE = (
    "run `secondwind ctl tick resume` or `tick step N`, or let the bot run the ticks: pass "
    "`lockstep=` to `join`, or `frozen=True` to the pytest marker"
)

_log = logging.getLogger("secondwind")


class Link:
    transport: Transport

    def __init__(self) -> None:
        self.session = Session()
        self.ended: tuple[Farewell, str] | None = None
        # Whether a stop of the server only makes the link wait, and whether it is waiting.
        self.outlasts_stop = False
        self.away = asyncio.Event()
        self._requests = 0
        self._changed = asyncio.Event()
        self._may_move = False
        # Counted in the link's own ticks, so that a blocked event loop does not blame the server.
        self._silent_ticks = 0
        self._sender: asyncio.Task[None] | None = None
        # The latest tick, when it was first seen, and for how long snapshots have repeated it.
        self._tick = -1
        self._ticked_at = 0.0
        self._frozen_for = 0.0
        self._has_warned = False

    async def enter(self, hello: Hello, profile: Profile, frozen_timeout: float | None) -> None:
        """Says hello, and waits for the tick that lets the player in."""

        def is_in() -> bool:
            if self.session.snapshot and self.session.snapshot.own:
                return True
            if frozen_timeout is not None and self._frozen_for > frozen_timeout:
                raise Frozen(f"no tick let the player in for {frozen_timeout} s: {self._why()}")
            return False

        self._say_hello(hello, profile)
        self._sender = asyncio.create_task(self._send_inputs())
        await self.until(is_in)

    def _say_hello(self, hello: Hello, profile: Profile) -> None:
        self.transport.send(frame(tuple[Hello, Profile], (hello, profile), HELLO_FRAME_BYTES))

    def carry_on_as(self, fresh: "Link") -> None:
        """Goes on over the connection of `fresh`, which has logged in as the same player."""
        fresh._stop_sending()
        fresh.session.follow_on_from(self.session)
        self.session, self._requests = fresh.session, fresh._requests
        # The old transport may yet report its end, which now concerns only the link that is let go.
        self.transport.receiver, fresh.transport.receiver = fresh, self
        self.transport = fresh.transport
        self.away.clear()
        self._silent_ticks = 0
        self._sender = asyncio.create_task(self._send_inputs())

    async def until(self, holds: Callable[[], object]) -> None:
        """Waits for the game. A freeze is no error, since an operator may end it, but is told."""
        while not holds():
            self.check_open()
            if self._frozen_for > _FROZEN_SECONDS and not self._has_warned:
                self._has_warned = True
                _log.warning("a bot is waiting because %s", self._why())
            try:
                await self._changed.wait()
            except asyncio.CancelledError as cancelled:
                if self._frozen_for:
                    cancelled.add_note(f"the bot was waiting because {self._why()}")
                raise

    async def until_received(self, holds: Callable[[], object]) -> None:
        """Waits for something that needs no tick."""
        while not holds():
            self.check_open()
            await self._changed.wait()

    def is_open(self) -> bool:
        return not self.ended

    def check_open(self) -> None:
        if self.ended:
            raise Disconnected(*self.ended)

    def send(self, request: Request) -> int:
        """Returns the request's number."""
        self._send_frame(self.session.request_frame(request))
        self._requests += 1
        return self._requests

    def _send_frame(self, frame: bytes) -> None:
        if not self.ended and not self.away.is_set():
            self.transport.send(frame)

    async def catch_up(self) -> None:
        """Waits until all that the server sent before this call has been read."""
        self.check_open()
        # Only a round trip tells a new snapshot from one that is already on its way.
        session, ping = self.session, self.send(_PING)

        async def until(holds: Callable[[], object]) -> None:
            # A session that replaces this one has caught up already.
            await self.until_received(lambda: holds() or self.session is not session)

        await until(lambda: session.snapshot and session.snapshot.requests >= ping)
        if snapshot := session.snapshot:
            await until(lambda: session.has_all_up_to(snapshot))

    async def move(self, controls: Controls) -> None:
        """Makes the input of the next tick to begin. Made later, it would wait for a whole tick."""
        self.check_open()
        view = self.session.view
        await self.until(lambda: self._may_move and view._own.has_room())
        self._may_move = False
        view._own.push(controls)

    async def _send_inputs(self) -> None:
        """Sends a datagram every tick, in step with the server's."""
        loop = asyncio.get_running_loop()
        due = loop.time()
        while not self.ended:
            self._may_move = True
            self._wake()
            # Lets a waiting `move` put its input into this datagram.
            await asyncio.sleep(0)
            self._may_move = False
            self.transport.send(datagram=self.session.datagram())
            self._silent_ticks += 1
            if self._silent_ticks * TICK_SECONDS > SILENCE_SECONDS:
                return self.end("silent", f"nothing was heard for {SILENCE_SECONDS} s")
            due += self.session.view._own.end_tick()
            # Ticks that were missed are skipped whole, which keeps the rest in step.
            while due < loop.time():
                due += TICK_SECONDS
            await asyncio.sleep(due - loop.time())

    def end(self, why: Farewell, text: str) -> None:
        if not self.ended:
            self.on_close(why, text)
            self.transport.say_goodbye(why, text)

    def on_close(self, why: Farewell, text: str) -> None:
        self._stop_sending()
        # A transport may report its end twice, the second time without the reason.
        if self.outlasts_stop and (self.away.is_set() or (why, text) == SERVER_STOP):
            self.away.set()
        else:
            self.ended = self.ended or (why, text)
        self._wake()

    def _stop_sending(self) -> None:
        self._may_move = False
        if self._sender:
            self._sender.cancel()

    def on_control(self, piece: bytes) -> None:
        self._read(self.session.read_control, piece)

    def on_terrain(self, piece: bytes) -> None:
        self._read(self.session.read_terrain, piece)

    def on_datagram(self, datagram: bytes) -> None:
        old = self.session.snapshot
        self._read(self.session.read_datagram, datagram)
        if self.session.snapshot is not old:
            self._time_tick(self.session.view.tick)

    def _read(self, read: Callable[[bytes], None], data: bytes) -> None:
        if self.ended:
            return
        self._silent_ticks = 0
        try:
            read(data)
        except (ValueError, OverflowError) as error:
            self.end("malformed", f"the server sent a malformed message: {error}")
        self._wake()

    def _time_tick(self, tick: int) -> None:
        now = time.monotonic()
        if tick != self._tick:
            self._tick, self._ticked_at, self._has_warned = tick, now, False
        self._frozen_for = now - self._ticked_at

    def _why(self) -> str:
        return f"the game is frozen at tick {self._tick}; {_FROZEN_ADVICE}"

    def _wake(self) -> None:
        self._changed.set()
        self._changed.clear()
