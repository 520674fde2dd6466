"""When to make each input, so that it reaches the server just before the tick that applies it.

docs/program/netcode.md explains the method. Times are in seconds, on a clock that counts the
client's ticks as long as they were meant to be. So a late timer is just more jitter.
"""

from collections import deque

from ..movement import TICK_SECONDS

# How many of the latest lags are kept: two seconds' worth.
_WINDOW = 40
# An input that arrives within this of the one before it was held up with it, and tells nothing new.
_TOGETHER = 0.002
# Added to the margin that the jitter needs.
_SAFETY = 0.002
# The share of its error that the clock makes up on each tick.
_GAIN = 0.25
# More than can be unapplied at once.
_REMEMBERED = 32
_HALF_A_TICK = TICK_SECONDS / 2


class InputClock:
    def __init__(self) -> None:
        self._now = 0.0
        self._made_at = [0.0] * _REMEMBERED
        # The latest input to be reported, and its arrival on the server's clock.
        self._reported = 0
        self._arrived_at = 0.0
        # Arrivals on the server's clock, less the times of making on this one.
        self._lags: deque[float] = deque(maxlen=_WINDOW)
        # Input `n` is best made `n` ticks after this time.
        self._origin: float | None = None

    def note_input(self, number: int) -> None:
        self._made_at[number % _REMEMBERED] = self._now

    def note_report(self, number: int, early: int, tick: int) -> None:
        """Takes the news that input `number` was `early` microseconds early for `tick`."""
        if not early or number <= self._reported:
            return
        ticked_at = tick * TICK_SECONDS
        arrived_at = ticked_at - early / 1e6
        lag = arrived_at - self._made_at[number % _REMEMBERED]
        # After a freeze the two clocks differ by another amount, so the old lags mean nothing.
        if all(old > lag + _HALF_A_TICK for old in self._lags):
            self._lags.clear()
        if not self._lags or arrived_at - self._arrived_at > _TOGETHER:
            self._lags.append(lag)
        self._reported, self._arrived_at = number, arrived_at
        allowed = max(self._lag_to_allow(), lag) + _SAFETY
        self._origin = ticked_at - allowed - number * TICK_SECONDS

    def end_tick(self, next_input: int) -> float:
        """Moves on to the next tick, and returns how long after the present one that is."""
        error = 0.0
        if self._origin is not None:
            error = self._origin + next_input * TICK_SECONDS - (self._now + TICK_SECONDS)
            # An input that is far too late for its tick aims for a later one.
            error = max(error, (error + _HALF_A_TICK) % TICK_SECONDS - _HALF_A_TICK)
        length = TICK_SECONDS + min(_GAIN * error, TICK_SECONDS)
        self._now += length
        return length

    def _lag_to_allow(self) -> float:
        """The longest recent lag, but for the one in twenty that a loss or stall drew out."""
        lags = sorted(self._lags, reverse=True)
        usual = lags[len(lags) // 20]
        return next(lag for lag in lags if lag <= usual + _HALF_A_TICK)
