"""One connection's protocol, with no socket and no clock: bytes in, a view and outcomes out."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Generic, TypeVar

from ..wire import messages
from ..wire._codec import DecodeError, UnknownVariant, decode, encode
from ..wire.events import Event
from ..wire.requests import Request
from ._snapshot import Snapshot, read_snapshot
from .view import View

T = TypeVar("T")

# The byte that each kind of datagram begins with.
_SNAPSHOT, _CUES, _TEAMMATES = b"\0", b"\1", b"\2"


def frame(kind: type[T], value: T, limit: int = messages.CLIENT_FRAME_BYTES) -> bytes:
    body = encode(kind, value)
    if len(body) > limit:
        raise ValueError(f"{len(body)} bytes are over the limit of {limit}")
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
            if length > messages.SERVER_FRAME_BYTES:
                raise DecodeError(f"a frame of {length} bytes is over the limit")
            if len(self._buffer) < 4 + length:
                return
            body = bytes(self._buffer[4 : 4 + length])
            del self._buffer[: 4 + length]
            self.frames += 1
            with suppress(UnknownVariant):
                yield decode(self._kind, body)


class Session:
    def __init__(self) -> None:
        self.view = View()
        self.events: deque[Event] = deque(maxlen=1024)
        # The requests that someone is waiting for, by number, with their results once known.
        self.results: dict[int, messages.Result | None] = {}
        self.snapshot: Snapshot | None = None
        # A frozen game repeats its tick as often as real time allows, which lockstep must not see.
        self.sees_repeats = True
        self._control = Lane(messages.Message)
        self._terrain = Lane(messages.TerrainUpdate)

    def follow_on_from(self, earlier: "Session") -> None:
        """Moves into the view and the events of an earlier session, which a program may hold."""
        earlier.events.extend(self.events)
        earlier.view.notices.extend(self.view.notices)
        vars(earlier.view).update(vars(self.view), notices=earlier.view.notices)
        self.view, self.events = earlier.view, earlier.events

    def read_control(self, piece: bytes) -> None:
        for message in self._control.read(piece):
            match message:
                case messages.Event(messages.Stamped(tick, event)):
                    self.events.append(replace(event, tick=tick))
                case messages.Outcome(number, result) if number in self.results:
                    self.results[number] = result
                case _:
                    self.view._hear(message)

    def read_terrain(self, piece: bytes) -> None:
        for update in self._terrain.read(piece):
            self.view._terrain.apply(update)

    def read_datagram(self, datagram: bytes) -> None:
        """A kind that a newer server has added is passed over."""
        kind, rest = datagram[:1], datagram[1:]
        if kind == _SNAPSHOT:
            snapshot = read_snapshot(rest)
            if self.snapshot is None or snapshot.number > self.snapshot.number:
                if self.sees_repeats or not self.snapshot or snapshot.tick != self.snapshot.tick:
                    self.view._see(snapshot)
                self.snapshot = snapshot
        elif kind == _CUES:
            self.view._add_cues(decode(messages.Cues, rest))
        elif kind == _TEAMMATES:
            self.view._add_teammates(decode(messages.Teammates, rest))

    def request_frame(self, request: Request) -> bytes:
        """A bot acts on the latest snapshot as it is, so that snapshot's tick is what it saw."""
        saw = self.snapshot.tick if self.snapshot else None
        return frame(
            messages.RequestFrame, messages.RequestFrame(request, saw, self.view._own.last_move)
        )

    def datagram(self) -> bytes:
        return encode(messages.InputBatch, self.view._own.datagram(self._terrain.frames))

    def has_all_up_to(self, snapshot: Snapshot) -> bool:
        """Whether both streams have brought all that was sent before `snapshot`."""
        return (
            self._control.frames >= snapshot.control_frames
            and self._terrain.frames >= snapshot.terrain_frames
        )
