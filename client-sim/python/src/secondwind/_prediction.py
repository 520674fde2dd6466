"""The player's own body: moved at once by each input, and put right by each snapshot."""

from collections import deque

from ._wire import INPUTS_PER_DATAGRAM, INPUTS_QUEUED, Inputs, OwnBody
from .movement import Blocks, Body, Gait, Input, step
from .space import Vec

# With more inputs than this waiting at the server, a new one would only add delay.
_EASE_OFF_ABOVE = 3


class Prediction:
    def __init__(self, blocks: Blocks) -> None:
        self.body = Body(Vec(0, 0, 0))
        self.gait: Gait | None = None
        self.unapplied: deque[Input] = deque()
        self._blocks = blocks
        self._newest = 0
        self._teleport = -1
        self._queued = 0

    def has_room(self) -> bool:
        return self._queued <= _EASE_OFF_ABOVE and len(self.unapplied) < INPUTS_QUEUED

    def push(self, controls: Input) -> None:
        self._newest += 1
        self.unapplied.append(controls)
        self._step(controls)

    def teleport(self, number: int, to: Vec) -> None:
        """A teleport comes in a message and in snapshots. Whichever is first counts."""
        if number > self._teleport:
            self._teleport, self.body = number, Body(to)
            self.unapplied.clear()

    def reconcile(self, own: OwnBody) -> None:
        self.teleport(own.teleport, own.body.pos)
        if own.teleport == self._teleport:
            while len(self.unapplied) > max(self._newest - own.input, 0):
                self.unapplied.popleft()
            self.body, self.gait, self._queued = own.body, own.gait, own.queued
            for controls in self.unapplied:
                self._step(controls)

    def datagram(self, terrain_frames: int) -> Inputs:
        inputs = list(self.unapplied)[-INPUTS_PER_DATAGRAM:]
        return Inputs(terrain_frames, max(self._teleport, 0), self._newest, inputs)

    def _step(self, controls: Input) -> None:
        if self.gait:
            self.body = step(self._blocks, self.body, controls, self.gait)
