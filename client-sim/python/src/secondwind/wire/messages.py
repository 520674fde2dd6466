"""The values that travel on the three lanes, and the limits that a client must keep."""

from typing import Annotated, NamedTuple

from . import events, hud
from ._codec import I8, I32, U16, U32, U64, Bytes32, Choice, Record, known_items
from .requests import Request
from .space import Cell, Vec
from .words import Block, Interruption, Refusal

VERSION = 2
TICK_SECONDS = 0.05
CLIENT_FRAME_BYTES = 2048
SERVER_FRAME_BYTES = 128 * 1024
INPUTS_PER_DATAGRAM = 8
INPUTS_QUEUED = 20
SILENCE_SECONDS = 10
STALE_TICKS = 100


class Hello(NamedTuple):
    version: U32
    name: str
    secret: Bytes32


class Profile(Record):
    display_name: str | None
    spectate: bool
    match_code: str | None
    world: str | None
    private: bool
    ticket: str | None


class RequestFrame(Record):
    request: Request
    saw: float | None
    after_input: U32


class Result(Choice): ...


class Done(Result): ...


class Refused(Result):
    reason: Refusal


class Interrupted(Result):
    reason: Interruption


class Stamped(Record):
    tick: U64
    event: events.Event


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
    stamped: Stamped


class Outcome(Message):
    number: U32
    result: Result


class Notice(Message):
    text: str


class Offers(Message):
    offers: Annotated[list[hud.Offer], known_items(hud.Offer)]


class DisplayName(Message):
    id: U32
    text: str | None


class Breath(Message):
    ends: U64 | None


class Following(Message):
    id: U32 | None


class Hurt(Message):
    hurt: hud.Hurt


class Lobby(Message):
    lobby: hud.Lobby | None


class Ring(Message):
    ring: hud.ClosingRing | None


class Leaders(Message):
    ids: list[U32]


class Match(Message):
    code: str


class Line(Message):
    text: str | None


class ColumnPos(Record):
    x: I32
    z: I32


class TerrainUpdate(Choice): ...


class Column(TerrainUpdate):
    at: ColumnPos
    compressed: bytes


class Edits(TerrainUpdate):
    edits: list[tuple[Cell, Block]]


class Unload(TerrainUpdate):
    at: ColumnPos


class Section(Record):
    palette: list[Block]
    indices: bytes


class Controls(Record):
    x: I8
    z: I8
    jump: bool
    sprint: bool
    yaw: U16
    pitch: I8


class InputBatch(Record):
    terrain_frames: U32
    teleport: U32
    newest: U32
    inputs: list[Controls]


class Cues(Record):
    tick: U64
    cues: Annotated[list[hud.Cue], known_items(hud.Cue)]


class Teammates(Record):
    tick: U64
    teammates: list[hud.Teammate]
