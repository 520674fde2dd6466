"""A link with no clock of its own. A `Lockstep` says when it sends and reads."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ._link import Link
from ._turns import Turns

_LARGEST_PACKET = 65536


class SteppedLink(Link):
    def __init__(
        self, *args: Any, turns: Turns, admit: Callable[["SteppedLink"], None], **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self.session.sees_repeats = False
        self._turns = turns
        self._admit = admit
        self._unsent: list[bytes] = []
        self._requests = 0
        # The column and the count of terrain frames with which the view was last found full.
        self._filled: tuple[int, int, int] | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        # A step blocks the event loop, so it reads the socket for itself.
        self.socket: socket.socket = transport.get_extra_info("socket").dup()
        self.socket.setblocking(False)

    def connection_lost(self, exc: Exception | None) -> None:
        self.socket.close()

    async def enter(self, hello: bytes, frozen_timeout: float | None) -> None:
        super().send(hello)
        self._admit(self)
        self.check_open()

    async def until(self, holds: Callable[[], object]) -> None:
        while not holds():
            self.check_open()
            await self._turns.next_tick()

    def send(self, frame: bytes) -> None:
        self._unsent.append(frame)

    async def catch_up(self) -> None:
        """The view is never behind, but a command may be waiting for a tick."""
        self.check_open()
        await self._turns.next_tick()

    def send_turn(self) -> bool:
        """Sends all that is for the coming tick, and says whether that had any request."""
        frames, self._unsent = self._unsent, []
        self._requests += len(frames)
        if frames:
            super().send(b"".join(frames))
        self.send_datagram()
        return bool(frames)

    def begin_turn(self) -> None:
        self._may_move = True

    def read(self) -> None:
        """Takes what has arrived. Its acknowledgement goes with whatever is sent next."""
        quic, now = self.quic_connection, self._loop.time()
        with suppress(BlockingIOError):
            while True:
                quic.receive_datagram(*self.socket.recvfrom(_LARGEST_PACKET), now=now)
        self._process_events()

    def retry(self) -> None:
        """Sends again what may have been lost, and serves QUIC's timer as the event loop would."""
        self.quic_connection.handle_timer(self._loop.time())
        self._process_events()
        if self.is_open():
            self.send_datagram()

    def is_heard(self) -> bool:
        """Whether a snapshot has shown that the server has every request and input."""
        snapshot, own = self.session.snapshot, self.session.view._own
        if snapshot is None or snapshot.requests < self._requests:
            return False
        return snapshot.own is None or len(own.unapplied) <= snapshot.own.queued

    def is_current(self, tick: int) -> bool:
        """Whether it has all there is to know on `tick`. A path depends on the far terrain too."""
        snapshot, terrain = self.session.snapshot, self.session.view._terrain
        if snapshot is None or snapshot.tick != tick or not self.session.has_all_up_to(snapshot):
            return False
        if snapshot.own is None:
            return True
        x, _, z = snapshot.own.body.pos.cell()
        state = x >> 4, z >> 4, snapshot.terrain_frames
        if state != self._filled and terrain.fills_view(x >> 4, z >> 4):
            self._filled = state
        return state == self._filled
