"""Reads a snapshot, whose head and entities are packed more tightly than other values.

Every bot reads one on every tick, so this goes to `struct` directly and not through the codec.
"""

from struct import Struct
from typing import Literal, NamedTuple, get_args

from ..movement import Aim, Body, Gait
from ..wire._codec import DecodeError, stand_in
from ..wire.space import Vec
from ..wire.words import Stance, WorkKind

Look = Literal["player", "npc", "item", "projectile"]

_LOOKS: dict[int, Look] = dict(enumerate(get_args(Look)))
_STANCES: dict[int, Stance] = dict(enumerate(get_args(Stance)))
_WORK_KINDS: dict[int, WorkKind] = dict(enumerate(get_args(WorkKind), 1))

# The bits of the head's flags.
_COMPLETE, _HAS_OWN, _HAS_GAIT, _JUMPS = 1, 2, 4, 8
_STEPS_PER_BLOCK = 256
# As many bytes as the fields of any packed record that is read here.
_PADDING = bytes(96)
_GAIT, _BODY = Struct("<ff"), Struct("<5d")
_POSITION, _HEALTH_YAW_TELEPORTS = Struct("<HHH"), Struct("<fHB")
_POSE_PITCH, _SPEED_YAW_PITCH = Struct("<Bb"), Struct("<BHb")


class OwnBody(NamedTuple):
    teleport: int
    input: int
    queued: int
    body: Body
    gait: Gait | None
    early: int
    dropped: int


class Entry(NamedTuple):
    """An item or a kind of NPC, by its place in a table of the briefing."""

    table: Literal["items", "npcs"]
    place: int


class Flight(NamedTuple):
    weapon: Entry
    owner: int
    velocity: Vec


class Entity(NamedTuple):
    id: int
    look: Look
    pos: Vec
    kind: Entry | None = None
    amount: float = 0.0
    aim: Aim = Aim()
    teleports: int = 0
    held: Entry | None = None
    stance: Stance = "standing"
    work: WorkKind | None = None
    flight: Flight | None = None


class Snapshot(NamedTuple):
    number: int
    tick: int
    control_frames: int
    terrain_frames: int
    requests: int
    own: OwnBody | None
    complete: bool
    entities: list[Entity]


def read_snapshot(data: bytes) -> Snapshot:
    """Reads all that follows the datagram's first byte. Entities of unknown looks are left out."""
    head, end = _packed_record(data, 0)
    (number, tick, control_frames, terrain_frames, requests), at = _numbers(head, 0, 5)
    flags = head[at]
    own = _own_body(head, at + 1, flags) if flags & _HAS_OWN else None

    near = own.body.pos if own else Vec(0, 0, 0)
    origin = [round(coordinate * _STEPS_PER_BLOCK) for coordinate in near]
    entities = []
    while end < len(data):
        look_number, at = _number(data, end)
        fields, end = _packed_record(data, at)
        if look := _LOOKS.get(stand_in(look_number)):
            entities.append(_entity(look, fields, origin))
    complete = bool(flags & _COMPLETE)
    return Snapshot(number, tick, control_frames, terrain_frames, requests, own, complete, entities)


def _number(data: bytes, at: int) -> tuple[int, int]:
    """The number at this offset, and the offset after it."""
    if at >= len(data) or (first := data[at]) > 253:
        raise DecodeError(f"a snapshot has no number at byte {at}")
    if first < 251:
        return first, at + 1
    end = at + 1 + (2 << first - 251)
    return int.from_bytes(data[at + 1 : end], "little"), end


def _numbers(data: bytes, at: int, count: int) -> tuple[list[int], int]:
    numbers = []
    for _ in range(count):
        number, at = _number(data, at)
        numbers.append(number)
    return numbers, at


def _packed_record(data: bytes, at: int) -> tuple[bytes, int]:
    """The server leaves out the zeros at the end of the fields, so they are put back."""
    length, start = _number(data, at)
    if start + length > len(data):
        raise DecodeError(f"a snapshot's record at byte {at} ends too soon")
    return data[start : start + length] + _PADDING, start + length


def _own_body(fields: bytes, at: int, flags: int) -> OwnBody:
    (teleport, applied), at = _numbers(fields, at, 2)
    queued, at, gait = fields[at], at + 1, None
    if flags & _HAS_GAIT:
        walk, sprint = _GAIT.unpack_from(fields, at)
        gait, at = Gait(walk, sprint, bool(flags & _JUMPS)), at + _GAIT.size
    x, y, z, rise, fallen = _BODY.unpack_from(fields, at)
    (early, dropped), _ = _numbers(fields, at + _BODY.size, 2)
    body = Body(Vec(x, y, z), rise, fallen)
    return OwnBody(teleport, applied, queued, body, gait, early, dropped)


def _entity(look: Look, fields: bytes, origin: list[int]) -> Entity:
    id, at = _number(fields, 0)
    pos = Vec(*map(_nearest, _POSITION.unpack_from(fields, at), origin))
    at += _POSITION.size
    if look == "projectile":
        return Entity(id, look, pos, flight=_flight(fields, at))
    if look == "item":
        (place, count), _ = _numbers(fields, at, 2)
        return Entity(id, look, pos, Entry("items", place), float(count))
    kind = None
    if look == "npc":
        place, at = _number(fields, at)
        kind = Entry("npcs", place)
    health, yaw, teleports = _HEALTH_YAW_TELEPORTS.unpack_from(fields, at)
    held, at = _number(fields, at + _HEALTH_YAW_TELEPORTS.size)
    pose, pitch = _POSE_PITCH.unpack_from(fields, at)
    item = Entry("items", held - 1) if held else None
    stance, work = _STANCES.get(pose & 15, "standing"), _WORK_KINDS.get(pose >> 4)
    return Entity(id, look, pos, kind, health, Aim(yaw, pitch), teleports, item, stance, work)


def _nearest(low_bits: int, steps: int) -> float:
    """The coordinate with these low 16 bits that is nearest to `steps` 256ths of a block."""
    ahead = (low_bits - steps + 32768) % 65536 - 32768
    return (steps + ahead) / _STEPS_PER_BLOCK


def _flight(fields: bytes, at: int) -> Flight:
    (weapon, owner), at = _numbers(fields, at, 2)
    speed, yaw, pitch = _SPEED_YAW_PITCH.unpack_from(fields, at)
    velocity = Vec(*(speed * part for part in Aim(yaw, pitch).direction()))
    return Flight(Entry("npcs" if weapon % 2 else "items", weapon // 2), owner, velocity)
