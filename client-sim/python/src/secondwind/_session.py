"""One connection's protocol, with no socket and no clock: bytes in, a view and outcomes out."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from typing import Generic, TypeVar

from . import _wire
from ._codec import DecodeError, UnknownVariant, decode, encode, take
from .events import Event
from .view import View

T = TypeVar("T")


def frame(kind: type[T], value: T) -> bytes:
    body = encode(kind, value)
    if len(body) > _wire.CLIENT_FRAME_BYTES:
        raise ValueError(f"{len(body)} bytes are over the limit of {_wire.CLIENT_FRAME_BYTES}")
    return len(body).to_bytes(4, "little") + body


class Lane(Generic[T]):
    """Cuts a stream, which arrives in pieces of any size, into values."""

    def __init__(self, kind: type[T]) -> None:
        self.frames = 0
        self._kind = kind
        self._buffer = bytearray()

    def read(self, piece: bytes) -> Iterator[T]:
        self._buffer += piece
        while len(self._buffer) >= 4:
            length = int.from_bytes(self._buffer[:4], "little")
            if length > _wire.SERVER_FRAME_BYTES:
                raise DecodeError(f"a frame of {length} bytes is over the limit")
            if len(self._buffer) < 4 + length:
                return
            body = bytes(self._buffer[4 : 4 + length])
            del self._buffer[: 4 + length]
            self.frames += 1
            try:
                yield decode(self._kind, body)
            except UnknownVariant as unknown:
                # A newer server may add to these two lists, and to no other.
                if unknown.choice not in (self._kind, Event):
                    raise


class Session:
    def __init__(self) -> None:
        self.view = View()
        self.events: deque[Event] = deque(maxlen=1024)
        # The requests that someone is waiting for, by number, with their results once known.
        self.results: dict[int, _wire.Result | None] = {}
        self.snapshot: _wire.Snapshot | None = None
        self._control = Lane(_wire.Message)
        self._terrain = Lane(_wire.TerrainUpdate)

    def read_control(self, piece: bytes) -> None:
        for message in self._control.read(piece):
            match message:
                case _wire.Event(tick, event):
                    self.events.append(replace(event, tick=tick))
                case _wire.Outcome(number, result) if number in self.results:
                    self.results[number] = result
                case _:
                    self.view._hear(message)

    def read_terrain(self, piece: bytes) -> None:
        for update in self._terrain.read(piece):
            self.view._terrain.apply(update)

    def read_datagram(self, datagram: bytes) -> None:
        source, entities = BytesIO(datagram), []
        snapshot = take(_wire.Snapshot, source)
        while source.tell() < len(datagram):
            entities.append(take(_wire.Entity, source))
        if self.snapshot is None or snapshot.number > self.snapshot.number:
            self.snapshot = snapshot
            self.view._see(snapshot, entities)

    def datagram(self) -> bytes:
        return encode(_wire.Inputs, self.view._own.datagram(self._terrain.frames))

    def has_all_up_to(self, snapshot: _wire.Snapshot) -> bool:
        """Whether both streams have brought all that was sent before `snapshot`."""
        return (
            self._control.frames >= snapshot.control_frames
            and self._terrain.frames >= snapshot.terrain_frames
        )
