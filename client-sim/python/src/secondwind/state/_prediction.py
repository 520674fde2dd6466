"""The player's own body: moved at once by each input, and put right by each snapshot."""

from collections import deque

from ..movement import Blocks, Body, Gait, Input, step
from ..wire.messages import INPUTS_PER_DATAGRAM, INPUTS_QUEUED, Controls, InputBatch
from ..wire.space import Vec
from ._input_clock import InputClock
from ._snapshot import OwnBody

# No link needs more inputs than this to wait at the server. They pile up in a stall or a freeze.
_MOST_QUEUED = 3


class Prediction:
    def __init__(self, blocks: Blocks) -> None:
        self.body = Body(Vec(0, 0, 0))
        self.gait: Gait | None = None
        self.unapplied: deque[Controls] = deque()
        # The number of the last unapplied input that moves the body, or 0.
        self.last_move = 0
        self._blocks = blocks
        self.newest = 0
        self._teleport = -1
        self._queued = 0
        self._clock = InputClock()

    def has_room(self) -> bool:
        return self._queued <= _MOST_QUEUED and len(self.unapplied) < INPUTS_QUEUED

    def end_tick(self) -> float:
        """Returns how many seconds after this tick the next one is."""
        return self._clock.end_tick(self.newest + 1)

    def push(self, controls: Controls) -> None:
        self.newest += 1
        self._clock.note_input(self.newest)
        self.unapplied.append(controls)
        self._step(self.newest, controls)

    def teleport(self, number: int, to: Vec) -> None:
        """A teleport comes in a message and in snapshots. Whichever is first counts."""
        if number > self._teleport:
            self._teleport, self.body = number, Body(to)
            self.unapplied.clear()
            self.last_move = 0

    def reconcile(self, own: OwnBody, tick: int) -> None:
        self.teleport(own.teleport, own.body.pos)
        if own.teleport == self._teleport:
            self._clock.note_report(own.input, own.early, tick)
            while len(self.unapplied) > max(self.newest - own.input, 0):
                self.unapplied.popleft()
            self.body, self.gait, self._queued = own.body, own.gait, own.queued
            self.last_move = 0
            first = self.newest - len(self.unapplied) + 1
            for number, controls in enumerate(self.unapplied, first):
                self._step(number, controls)

    def datagram(self, terrain_frames: int) -> InputBatch:
        inputs = list(self.unapplied)[-INPUTS_PER_DATAGRAM:]
        return InputBatch(terrain_frames, max(self._teleport, 0), self.newest, inputs)

    def _step(self, number: int, controls: Controls) -> None:
        if self.gait is None:
            return
        before = self.body.pos
        held = Input(controls.x, controls.z, jump=controls.jump, sprint=controls.sprint)
        self.body = step(self._blocks, self.body, held, self.gait)
        if self.body.pos != before:
            self.last_move = number
