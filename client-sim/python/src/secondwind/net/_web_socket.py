"""The three lanes over a WebSocket, which costs Python less than QUIC does."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import cast

from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.protocol import State
from websockets.uri import WebSocketURI

from ..errors import Disconnected
from ..wire.messages import SILENCE_SECONDS
from ..wire.words import Farewell
from ._transport import FAREWELLS, LARGEST_READ, Receiver

# The first byte of a message names its lane.
_CONTROL, _TERRAIN, _DATAGRAM = b"\0", b"\1", b"\2"
_FIRST_CLOSE_CODE = 4000
_REASON_BYTES = 123


class WebSocket(asyncio.Protocol):
    def __init__(self, uri: WebSocketURI, receiver: Receiver) -> None:
        self.has_answered = asyncio.Event()
        # One message may hold the cards of thousands of players.
        self.protocol = ClientProtocol(uri, max_size=None)
        self.receiver = receiver
        self._message = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._stream = cast(asyncio.Transport, transport)
        self.socket: socket.socket = transport.get_extra_info("socket").dup()
        self.socket.setblocking(False)
        self.protocol.send_request(self.protocol.connect())
        self._flush()

    def connection_lost(self, exc: Exception | None) -> None:
        self.socket.close()
        self.has_answered.set()
        self.receiver.on_close("lost", str(exc or "the connection broke"))

    def data_received(self, data: bytes) -> None:
        self.protocol.receive_data(data)
        for event in self.protocol.events_received():
            if not isinstance(event, Frame):
                self.has_answered.set()
            elif event.opcode in (Opcode.BINARY, Opcode.CONT):
                self._message += event.data
                if event.fin:
                    message, self._message = self._message, b""
                    self._hand_over(message[:1], message[1:])
        if close := self.protocol.close_rcvd:
            code = close.code - _FIRST_CLOSE_CODE
            why = FAREWELLS[code] if 0 <= code < len(FAREWELLS) else "lost"
            self.receiver.on_close(why, close.reason)
        self._flush()

    def _hand_over(self, lane: bytes, data: bytes) -> None:
        if lane == _CONTROL:
            self.receiver.on_control(data)
        elif lane == _TERRAIN:
            self.receiver.on_terrain(data)
        elif lane == _DATAGRAM:
            self.receiver.on_datagram(data)

    def send(self, frames: bytes = b"", datagram: bytes = b"") -> None:
        if self.protocol.state is not State.OPEN:
            return
        # A message has a limit, which one frame never passes.
        while frames:
            end = 4 + int.from_bytes(frames[:4], "little")
            self.protocol.send_binary(_CONTROL + frames[:end])
            frames = frames[end:]
        if datagram:
            self.protocol.send_binary(_DATAGRAM + datagram)
        self._flush()

    def say_goodbye(self, why: Farewell, text: str) -> None:
        if self.protocol.state is State.OPEN:
            reason = text.encode()[:_REASON_BYTES].decode(errors="ignore")
            self.protocol.send_close(_FIRST_CLOSE_CODE + FAREWELLS.index(why), reason)
            self._flush()

    def read(self) -> None:
        with suppress(BlockingIOError):
            try:
                data = self.socket.recv(LARGEST_READ)
            except ConnectionError:
                data = b""
            if data:
                self.data_received(data)
            else:
                self.receiver.on_close("lost", "the connection broke")

    def serve_timers(self) -> None:
        """The system does that for TCP."""

    def _flush(self) -> None:
        if data := b"".join(self.protocol.data_to_send()):
            self._stream.write(data)


@asynccontextmanager
async def dial(uri: WebSocketURI, receiver: Receiver) -> AsyncIterator[WebSocket]:
    """A WebSocket that is open."""
    connection, stream = WebSocket(uri, receiver), None
    try:
        try:
            async with asyncio.timeout(SILENCE_SECONDS):
                loop = asyncio.get_running_loop()
                stream, _ = await loop.create_connection(lambda: connection, uri.host, uri.port)
                await connection.has_answered.wait()
            if connection.protocol.state is State.CONNECTING:
                raise ConnectionError(connection.protocol.handshake_exc or "it is no WebSocket")
        except OSError as error:
            why = f"cannot reach {uri.host}:{uri.port}: {error or 'it timed out'}"
            raise Disconnected("lost", why) from None
        yield connection
    finally:
        if stream:
            stream.close()
