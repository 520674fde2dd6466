"""Reads a snapshot, whose head and entities are packed more tightly than other values."""

from io import BytesIO
from typing import Literal, NamedTuple, get_args

from ..movement import Aim, Body, Gait
from ..wire._codec import F32, I8, U8, U16, U32, U64, Fixed16, stand_in, take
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
_PACKED_BYTES = 96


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
    source = BytesIO(data)
    head = _packed_fields(source)
    counts = take(tuple[U32, U64, U32, U32, U32], head)
    flags = take(U8, head)
    own = _own_body(head, flags) if flags & _HAS_OWN else None

    near = own.body.pos if own else Vec(0, 0, 0)
    entities = []
    while source.tell() < len(data):
        look = _LOOKS.get(stand_in(take(U32, source)))
        fields = _packed_fields(source)
        if look:
            entities.append(_entity(look, fields, near))
    return Snapshot(*counts, own, bool(flags & _COMPLETE), entities)


def _packed_fields(source: BytesIO) -> BytesIO:
    """The server leaves out the zeros at the end, so they are put back."""
    return BytesIO(take(bytes, source).ljust(_PACKED_BYTES, b"\0"))


def _own_body(fields: BytesIO, flags: int) -> OwnBody:
    teleport, applied, queued = take(tuple[U32, U32, U8], fields)
    gait = None
    if flags & _HAS_GAIT:
        walk, sprint = take(tuple[F32, F32], fields)
        gait = Gait(walk, sprint, bool(flags & _JUMPS))
    body, early, dropped = take(tuple[Body, U32, U32], fields)
    return OwnBody(teleport, applied, queued, body, gait, early, dropped)


def _entity(look: Look, fields: BytesIO, near: Vec) -> Entity:
    id = take(U32, fields)
    pos = Vec(*(_nearest(take(Fixed16, fields), coordinate) for coordinate in near))
    if look == "projectile":
        return Entity(id, look, pos, flight=_flight(fields))
    if look == "item":
        place, count = take(tuple[U16, U16], fields)
        return Entity(id, look, pos, Entry("items", place), float(count))
    kind = Entry("npcs", take(U16, fields)) if look == "npc" else None
    health, yaw, teleports, held, pose, pitch = take(tuple[F32, Fixed16, U8, U32, U8, I8], fields)
    item = Entry("items", held - 1) if held else None
    stance, work = _STANCES.get(pose & 15, "standing"), _WORK_KINDS.get(pose >> 4)
    return Entity(id, look, pos, kind, health, Aim(yaw, pitch), teleports, item, stance, work)


def _nearest(low_bits: int, near: float) -> float:
    """The coordinate with these low 16 bits that is nearest to `near`."""
    steps = round(near * _STEPS_PER_BLOCK)
    ahead = (low_bits - steps + 32768) % 65536 - 32768
    return (steps + ahead) / _STEPS_PER_BLOCK


def _flight(fields: BytesIO) -> Flight:
    weapon, owner, speed, yaw, pitch = take(tuple[U32, U32, U8, Fixed16, I8], fields)
    velocity = Vec(*(speed * part for part in Aim(yaw, pitch).direction()))
    return Flight(Entry("npcs" if weapon % 2 else "items", weapon // 2), owner, velocity)
