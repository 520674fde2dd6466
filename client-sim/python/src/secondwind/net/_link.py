"""Carries a session over QUIC, and wakes whoever is waiting on it."""

import asyncio
import logging
import socket
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from itertools import count
from typing import Any, cast, get_args

from aioquic.asyncio.client import connect
from aioquic.asyncio.protocol import QuicConnectionProtocol
from aioquic.quic import events as quic
from aioquic.quic.configuration import QuicConfiguration
from cryptography.hazmat.primitives.hashes import SHA256

from ..errors import Disconnected, Frozen
from ..movement import TICK_SECONDS
from ..state._session import Session
from ..wire.messages import SILENCE_SECONDS, Controls
from ..wire.words import Farewell

_CONTROL_STREAM = 0
_CONNECTION_REFUSED = 2
# QUIC's refusal has no room for a reason, so these are all that a server can have.
_REFUSED = (
    "the server refused the connection: it is full or overloaded, or this address is at its limit"
)
_FAREWELLS: tuple[Farewell, ...] = get_args(Farewell)
# A game whose snapshots have had the same tick for this long counts as frozen.
_FROZEN_SECONDS = 1
_FROZEN_ADVICE = (
    "run `secondwind ctl tick resume` or `tick step N`, or let the bot run the ticks: pass "
    "`lockstep=` to `join`, or `frozen=True` to the pytest marker"
)

_log = logging.getLogger("secondwind")


class Link(QuicConnectionProtocol):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.session = Session()
        self.fingerprint = b""
        self._ended: tuple[Farewell, str] | None = None
        self._changed = asyncio.Event()
        self._may_move = False
        self._pings = count(1)
        self._answered = 0
        self._sender: asyncio.Task[None] | None = None
        # The latest tick, when it was first seen, and for how long snapshots have repeated it.
        self._tick = -1
        self._ticked_at = 0.0
        self._frozen_for = 0.0
        self._has_warned = False

    async def enter(self, hello: bytes, frozen_timeout: float | None) -> None:
        """Says hello, and waits for the tick that lets the player in."""

        def is_in() -> bool:
            if self.session.snapshot and self.session.snapshot.own:
                return True
            if frozen_timeout is not None and self._frozen_for > frozen_timeout:
                raise Frozen(f"no tick let the player in for {frozen_timeout} s: {self._why()}")
            return False

        self.send(hello)
        self._sender = asyncio.create_task(self._send_inputs())
        await self.until(is_in)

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
        return not self._ended

    def check_open(self) -> None:
        if self._ended:
            raise Disconnected(*self._ended)

    def send(self, frame: bytes) -> None:
        if not self._ended:
            self.quic_connection.send_stream_data(_CONTROL_STREAM, frame)
            self.transmit()

    async def catch_up(self) -> None:
        """Waits until all that the server sent before this call has been read."""
        self.check_open()
        # Only a round trip tells a new snapshot from one that has been lying in the socket.
        self.quic_connection.send_ping(ping := next(self._pings))
        self.transmit()
        await self.until_received(lambda: self._answered >= ping)
        old = self.session.snapshot
        await self.until_received(lambda: self.session.snapshot is not old)
        if snapshot := self.session.snapshot:
            await self.until_received(lambda: self.session.has_all_up_to(snapshot))

    async def move(self, controls: Controls) -> None:
        """Makes the input of the next tick to begin. Made later, it would wait for a whole tick."""
        self.check_open()
        own = self.session.view._own
        await self.until(lambda: self._may_move and own.has_room())
        self._may_move = False
        own.push(controls)

    def send_datagram(self) -> None:
        self.quic_connection.send_datagram_frame(self.session.datagram())
        self.transmit()

    async def _send_inputs(self) -> None:
        """Sends a datagram every tick, in step with the server's."""
        loop = asyncio.get_running_loop()
        due = loop.time()
        while not self._ended:
            self._may_move = True
            self._wake()
            # Lets a waiting `move` put its input into this datagram.
            await asyncio.sleep(0)
            self._may_move = False
            self.send_datagram()
            due += self.session.view._own.end_tick()
            # Ticks that were missed are skipped whole, which keeps the rest in step.
            while due < loop.time():
                due += TICK_SECONDS
            await asyncio.sleep(due - loop.time())

    def end(self, why: Farewell, text: str) -> None:
        if self._sender:
            self._sender.cancel()
        if not self._ended:
            self._ended = why, text
            self.close(_FAREWELLS.index(why), text)
            self._wake()

    def quic_event_received(self, event: quic.QuicEvent) -> None:
        if self._ended:
            return
        try:
            match event:
                case quic.HandshakeCompleted():
                    certificate = self.quic_connection.tls.peer_certificates[0]
                    self.fingerprint = certificate.fingerprint(SHA256())
                case quic.StreamDataReceived() if event.stream_id == _CONTROL_STREAM:
                    self.session.read_control(event.data)
                case quic.StreamDataReceived():
                    self.session.read_terrain(event.data)
                case quic.DatagramFrameReceived():
                    old = self.session.snapshot
                    self.session.read_datagram(event.data)
                    if self.session.snapshot is not old:
                        self._time_tick(self.session.view.tick)
                case quic.PingAcknowledged():
                    self._answered = max(self._answered, event.uid)
                case quic.ConnectionTerminated():
                    # A close that names a frame type is QUIC's own, with codes of its own.
                    known = event.frame_type is None and event.error_code < len(_FAREWELLS)
                    why = _FAREWELLS[event.error_code] if known else "lost"
                    refused = not known and event.error_code == _CONNECTION_REFUSED
                    self._ended = why, _REFUSED if refused else event.reason_phrase
        except (ValueError, OverflowError) as error:
            self.end("malformed", f"the server sent a malformed message: {error}")
        self._wake()

    def _time_tick(self, tick: int) -> None:
        now = self._loop.time()
        if tick != self._tick:
            self._tick, self._ticked_at, self._has_warned = tick, now, False
        self._frozen_for = now - self._ticked_at

    def _why(self) -> str:
        return f"the game is frozen at tick {self._tick}; {_FROZEN_ADVICE}"

    def _wake(self) -> None:
        self._changed.set()
        self._changed.clear()


async def resolve(address: str) -> tuple[str, int]:
    """The IP address and port of `HOST:PORT`. IPv4 comes first, as it does for the server."""
    host, _, port = address.rpartition(":")
    if not (host and port.isdecimal() and int(port) < 1 << 16):
        raise ValueError(f"{address!r} is not HOST:PORT, such as 127.0.0.1:5520")
    loop = asyncio.get_running_loop()
    found = await loop.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_DGRAM)
    return str(min(found, key=lambda it: it[0] != socket.AF_INET)[4][0]), int(port)


@asynccontextmanager
async def dial(host: str, port: int, new_link: Callable[..., Link] = Link) -> AsyncIterator[Link]:
    """A link that has shaken hands. The caller must check its fingerprint before sending."""
    # With no chain to check, aioquic still checks that the server holds the certificate's key.
    configuration = QuicConfiguration(
        alpn_protocols=["secondwind"],
        verify_mode=ssl.CERT_NONE,
        max_datagram_frame_size=1500,
        idle_timeout=SILENCE_SECONDS,
    )
    async with connect(
        host, port, configuration=configuration, create_protocol=new_link, wait_connected=False
    ) as protocol:
        link = cast(Link, protocol)
        link.transmit()
        try:
            await link.until_received(lambda: link.fingerprint)
        except Disconnected as error:
            raise Disconnected(error.why, f"cannot reach {host}:{port}: {error.text}") from None
        try:
            yield link
        finally:
            link.end("quit", "the player left")
