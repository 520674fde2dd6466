"""The three lanes over QUIC."""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any, cast

from aioquic.asyncio.client import connect
from aioquic.asyncio.protocol import QuicConnectionProtocol
from aioquic.quic import events as quic
from aioquic.quic.configuration import QuicConfiguration
from cryptography.hazmat.primitives.hashes import SHA256

from ..errors import Disconnected
from ..wire.messages import SILENCE_SECONDS
from ..wire.words import Farewell
from ._transport import FAREWELLS, LARGEST_READ, Receiver

_CONTROL_STREAM = 0
_CONNECTION_REFUSED = 2
# QUIC's refusal has no room for a reason, so these are all that a server can have.
_REFUSED = (
    "the server refused the connection: it is full or overloaded, or this address is at its limit"
)


class Quic(QuicConnectionProtocol):
    def __init__(self, *args: Any, receiver: Receiver, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fingerprint = b""
        self.failure: tuple[Farewell, str] | None = None
        self.has_answered = asyncio.Event()
        self.receiver = receiver

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self.socket: socket.socket = transport.get_extra_info("socket").dup()
        self.socket.setblocking(False)

    def connection_lost(self, exc: Exception | None) -> None:
        self.socket.close()

    def send(self, frames: bytes = b"", datagram: bytes = b"") -> None:
        if frames:
            self.quic_connection.send_stream_data(_CONTROL_STREAM, frames)
        if datagram:
            self.quic_connection.send_datagram_frame(datagram)
        self.transmit()

    def say_goodbye(self, why: Farewell, text: str) -> None:
        self.close(FAREWELLS.index(why), text)

    def read(self) -> None:
        # The acknowledgement goes with whatever is sent next.
        now = self._loop.time()
        with suppress(BlockingIOError):
            while True:
                self.quic_connection.receive_datagram(*self.socket.recvfrom(LARGEST_READ), now=now)
        self._process_events()

    def serve_timers(self) -> None:
        self.quic_connection.handle_timer(self._loop.time())
        self._process_events()

    def quic_event_received(self, event: quic.QuicEvent) -> None:
        match event:
            case quic.DatagramFrameReceived():
                self.receiver.on_datagram(event.data)
            case quic.StreamDataReceived() if event.stream_id == _CONTROL_STREAM:
                self.receiver.on_control(event.data)
            case quic.StreamDataReceived():
                self.receiver.on_terrain(event.data)
            case quic.HandshakeCompleted():
                certificate = self.quic_connection.tls.peer_certificates[0]
                self.fingerprint = certificate.fingerprint(SHA256())
                self.has_answered.set()
            case quic.ConnectionTerminated():
                # A close that names a frame type is QUIC's own, with codes of its own.
                known = event.frame_type is None and event.error_code < len(FAREWELLS)
                why = FAREWELLS[event.error_code] if known else "lost"
                refused = not known and event.error_code == _CONNECTION_REFUSED
                self.failure = why, _REFUSED if refused else event.reason_phrase
                self.has_answered.set()
                self.receiver.on_close(*self.failure)


@asynccontextmanager
async def dial(host: str, port: int, receiver: Receiver) -> AsyncIterator[Quic]:
    """A connection that has shaken hands. The caller must check its fingerprint before sending."""
    # With no chain to check, aioquic still checks that the server holds the certificate's key.
    configuration = QuicConfiguration(
        alpn_protocols=["secondwind"],
        verify_mode=ssl.CERT_NONE,
        max_datagram_frame_size=1500,
        idle_timeout=SILENCE_SECONDS,
    )
    create = partial(Quic, receiver=receiver)
    async with connect(
        host, port, configuration=configuration, create_protocol=create, wait_connected=False
    ) as protocol:
        connection = cast(Quic, protocol)
        connection.transmit()
        await connection.has_answered.wait()
        if connection.failure and not connection.fingerprint:
            why, text = connection.failure
            raise Disconnected(why, f"cannot reach {host}:{port}: {text}")
        yield connection
