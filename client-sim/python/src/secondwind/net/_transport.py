"""What a link needs of the connection that carries it."""

import socket
from typing import Protocol, get_args

from ..wire.words import Farewell

FAREWELLS: tuple[Farewell, ...] = get_args(Farewell)
"""By their close codes."""

LARGEST_READ = 65536


class Receiver(Protocol):
    """Whoever a transport hands its packets to."""

    def on_control(self, piece: bytes) -> None: ...

    def on_terrain(self, piece: bytes) -> None: ...

    def on_datagram(self, datagram: bytes) -> None: ...

    def on_close(self, why: Farewell, text: str) -> None: ...


class Transport(Protocol):
    """An open connection. The event loop reads it, and so can a caller that blocks the loop."""

    receiver: Receiver
    socket: socket.socket
    """A copy of its socket, for such a caller to wait on."""

    def send(self, frames: bytes = b"", datagram: bytes = b"") -> None: ...

    def say_goodbye(self, why: Farewell, text: str) -> None: ...

    def read(self) -> None:
        """Hands over what has arrived."""

    def serve_timers(self) -> None:
        """Sends again what has been lost, if it is time to."""
