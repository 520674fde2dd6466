"""The values that travel on the three lanes, and the limits that a client must keep."""

from typing import NamedTuple

from . import events, hud
from ._codec import F32, I32, U8, U32, U64, Bytes32, Choice, Record
from .movement import Body, Gait, Input
from .space import Cell, Vec
from .words import Block, Interruption, Refusal

VERSION = 1
TICK_SECONDS = 0.05
CLIENT_FRAME_BYTES = 2048
SERVER_FRAME_BYTES = 128 * 1024
INPUTS_PER_DATAGRAM = 8
INPUTS_QUEUED = 20
SILENCE_SECONDS = 10
STALE_TICKS = 100


class Hello(Record):
    version: U32
    name: str
    secret: Bytes32


class Result(Choice): ...


class Done(Result): ...


class Refused(Result):
    reason: Refusal


class Interrupted(Result):
    reason: Interruption


class Message(Choice): ...


class Welcome(Message):
    uuid: bytes


class Briefing(Message):
    json: str


class Teleport(Message):
    number: U32
    to: Vec


class Status(Message):
    status: hud.Status


class Player(Message):
    card: hud.Card


class Npc(Message):
    card: hud.NpcCard


class Forget(Message):
    id: U32


class Round(Message):
    round: hud.Round


class Event(Message):
    tick: U64
    event: events.Event


class Outcome(Message):
    number: U32
    result: Result


class Notice(Message):
    text: str


class TerrainUpdate(Choice): ...


class Column(TerrainUpdate):
    at: tuple[I32, I32]
    compressed: bytes


class Edits(TerrainUpdate):
    edits: list[tuple[Cell, Block]]


class Unload(TerrainUpdate):
    at: tuple[I32, I32]


class Section(Record):
    palette: list[Block]
    indices: bytes


class Inputs(Record):
    terrain_frames: U32
    teleport: U32
    newest: U32
    inputs: list[Input]


class OwnBody(Record):
    teleport: U32
    input: U32
    queued: U8
    body: Body
    gait: Gait | None


class Snapshot(Record):
    number: U32
    tick: U64
    control_frames: U32
    terrain_frames: U32
    requests: U32
    own: OwnBody | None
    complete: bool


class Look(Choice): ...


class LookPlayer(Look): ...


class LookNpc(Look):
    kind: U32


class LookItem(Look):
    kind: U32


class LookProjectile(Look): ...


class Entity(NamedTuple):
    id: U32
    look: Look
    pos: tuple[F32, F32, F32]
    facing: U8
    amount: F32
