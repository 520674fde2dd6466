"""The Python client with one mistake planted in it, as a COMMAND for `conform`."""

import sys

from secondwind import conform, movement
from secondwind.state import _prediction, _session, _snapshot, _terrain
from secondwind.state._prediction import Prediction
from secondwind.state._session import Session
from secondwind.state.view import View
from secondwind.wire import _codec, messages


def after(owner, name, change):
    """Has `change` see each call's result and arguments, and give the result."""
    right = getattr(owner, name)
    setattr(owner, name, lambda *args: change(right(*args), *args))


def send_each_input_once():
    def only_newest(batch, *_):
        return messages.InputBatch(
            batch.terrain_frames, batch.teleport, batch.newest, batch.inputs[-1:]
        )

    after(Prediction, "datagram", only_newest)


def keep_inputs_through_a_teleport():
    def teleport(own, number, to):
        if number > own._teleport:
            own._teleport, own.body = number, movement.Body(to)

    Prediction.teleport = teleport


def multiply_in_another_order():
    def step(blocks, body, controls, gait):
        right = movement.step(blocks, body, controls, gait)
        length = max((controls.x**2 + controls.z**2) ** 0.5, 127)
        x = body.pos.x + (gait.sprint if controls.sprint else gait.walk) * controls.x / length / 20
        return right._replace(
            pos=right.pos._replace(x=x if abs(x - right.pos.x) < 1e-9 else right.pos.x)
        )

    _prediction.step = step


def believe_any_snapshot():
    right = Session.read_datagram

    def read_datagram(session, datagram):
        session.snapshot = session.snapshot and session.snapshot._replace(number=0)
        right(session, datagram)

    Session.read_datagram = read_datagram


def take_every_snapshot_as_complete():
    right = View._see
    View._see = lambda view, snapshot: right(view, snapshot._replace(complete=True))


def read_coordinates_as_signed():
    _snapshot._nearest = lambda bits, _: ((bits + 32768) % 65536 - 32768) / 256


def never_unload():
    right = _terrain.Terrain.apply
    _terrain.Terrain.apply = lambda it, update: (
        isinstance(update, messages.Unload) or right(it, update)
    )


def have_no_stand_ins():
    _codec.stand_in = lambda number: number


def count_only_known_frames():
    def read(lane, piece):
        known = list(right(lane, piece))
        lane.frames = lane.known = getattr(lane, "known", 0) + len(known)
        return known

    right, _session.Lane.read = _session.Lane.read, read


def leave_out_what_was_seen():
    Session.request_frame = lambda _, request: _session.frame(
        messages.RequestFrame, messages.RequestFrame(request, None, 0)
    )


# Each mistake, by the case that names it.
MISTAKES = {
    "moving-repeats-unapplied-inputs": send_each_input_once,
    "moving-teleports-by-message": keep_inputs_through_a_teleport,
    "prediction-walks-and-sprints": multiply_in_another_order,
    "links-ignores-an-older-snapshot": believe_any_snapshot,
    "entities-take-turns-and-go-stale": take_every_snapshot_as_complete,
    "entities-are-placed-near-the-player": read_coordinates_as_signed,
    "terrain-unloads-columns": never_unload,
    "future-words-have-stand-ins": have_no_stand_ins,
    "future-terrain-frames-are-counted": count_only_known_frames,
    "requests-say-what-was-seen": leave_out_what_was_seen,
}

if __name__ == "__main__":
    MISTAKES[sys.argv[1]]()
    conform.main()
