"""A link with no clock of its own. A `Lockstep` says when it sends and reads."""

from collections.abc import Callable

from ..wire.messages import Hello, Profile
from ._link import Link
from ._turns import Turns


class SteppedLink(Link):
    def __init__(self, turns: Turns, admit: Callable[["SteppedLink"], None]) -> None:
        super().__init__()
        self.session.sees_repeats = False
        self._turns = turns
        self._admit = admit
        self._unsent: list[bytes] = []
        # The column and the count of terrain frames with which the view was last found full.
        self._filled: tuple[int, int, int] | None = None

    async def enter(self, hello: Hello, profile: Profile, frozen_timeout: float | None) -> None:
        self._say_hello(hello, profile)
        self._admit(self)
        self.check_open()

    async def until(self, holds: Callable[[], object]) -> None:
        while not holds():
            self.check_open()
            await self._turns.next_tick()

    def _send_frame(self, frame: bytes) -> None:
        self._unsent.append(frame)

    async def catch_up(self) -> None:
        """The view is never behind, but a command may be waiting for a tick."""
        self.check_open()
        await self._turns.next_tick()

    def send_turn(self) -> bool:
        """Sends all that is for the coming tick, and says whether that had any request."""
        frames, self._unsent = self._unsent, []
        self.transport.send(b"".join(frames), self.session.datagram())
        return bool(frames)

    def begin_turn(self) -> None:
        self._may_move = True

    def retry(self) -> None:
        """Sends again what may have been lost. The event loop cannot, since a step blocks it."""
        self.transport.serve_timers()
        if self.is_open():
            self.transport.send(datagram=self.session.datagram())

    def unheard_input(self) -> str | None:
        """`NAME=INPUT`, if an input has been made that the server has not said it has."""
        view = self.session.view
        return None if self.is_heard() else f"{view.me.name}={view._own.newest}"

    def is_heard(self) -> bool:
        """Whether a snapshot has shown that the server has every request and input."""
        snapshot, own = self.session.snapshot, self.session.view._own
        if snapshot is None or snapshot.requests < self._requests - len(self._unsent):
            return False
        return snapshot.own is None or len(own.unapplied) <= snapshot.own.queued

    def is_current(self, tick: int | None) -> bool:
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
