"""The input clock, against a server that applies one input a tick. Times are in milliseconds."""

from collections import deque

from secondwind.movement import Input
from secondwind.state._input_clock import InputClock


def play(arrival_of):
    """When each of 400 inputs was made, and how early it was."""
    clock, inputs, reports = InputClock(), [], deque()
    now, tick = 7, 0
    for number in range(1, 401):
        while reports and reports[0][2] * 50 < now:
            clock.note_report(*reports.popleft())
        clock.note_input(number)
        arrival = arrival_of(now, number)
        tick = max(tick + 1, int(arrival // 50) + 1)
        early = tick * 50 - arrival
        reports.append((number, round(early * 1000), tick))
        inputs.append((now, early))
        now += clock.end_tick(number + 1) * 1000
    return inputs


def earliest_from(time, inputs):
    return max(early for now, early in inputs if now >= time)


def test_inputs_land_just_before_the_tick_and_again_three_seconds_after_a_stall():
    inputs = play(lambda now, _: 10_010 if 9700 < now < 10_000 else now + 10)
    assert earliest_from(10_000, inputs) > 200
    assert earliest_from(13_000, inputs) < 3


def test_the_margin_covers_the_jitter_and_no_more():
    assert 20 < earliest_from(5000, play(lambda now, number: now + number * 8 % 21)) < 23


async def test_a_walk_sends_each_input_in_a_datagram_of_its_own(ana, monkeypatch):
    own, newest = ana.view._own, []
    datagram = own.datagram
    monkeypatch.setattr(own, "datagram", lambda n: newest.append(own.newest) or datagram(n))
    for _ in range(5):
        await ana.step(Input(127, 0))
    await ana.until(lambda: not own.unapplied)
    assert set(newest) >= {1, 2, 3, 4, 5}
