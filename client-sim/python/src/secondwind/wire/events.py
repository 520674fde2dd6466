"""What happens in a game. `player` is whom it happened to, and `by` is who did it."""

from dataclasses import field
from typing import Annotated

from ._codec import I32, U32, Choice, in_order
from .space import Cell, Vec
from .words import (
    Cause,
    DeathReason,
    EndReason,
    Interruption,
    Method,
    PingKind,
    Refusal,
    RoundOutcome,
    TargetLoss,
)

# An event has a cell's coordinates among its own fields, and not in a record of their own.
_BareCell = Annotated[Cell, in_order((I32, I32, I32), Cell)]


class Event(Choice):
    """Something that happened. Two events that differ only in `tick` are equal."""

    tick: int = field(default=0, kw_only=True, compare=False)


class Joined(Event):
    """A player connected."""

    player: str


class Left(Event):
    """A player disconnected."""

    player: str


class Respawned(Event):
    """A player stands again after a death, or at the start of a round."""

    player: str


class Damaged(Event):
    """A hit got through. `amount` is after debuffs and armour."""

    target: str
    amount: float
    cause: Cause
    by: str | None


class Healed(Event):
    """Health rose."""

    target: str
    amount: float
    by: str | None


class Downed(Event):
    """A player went down at this position."""

    player: str
    cause: Cause
    by: str | None
    at: Vec


class GravestonePlaced(Event):
    """A downed player's stone appeared."""

    player: str
    at: _BareCell


class GravestoneRemoved(Event):
    """The stone went."""

    player: str
    at: _BareCell


class ReviveStarted(Event):
    """A timed revive of any kind began."""

    player: str
    by: str


class ReviveInterrupted(Event):
    """A revive stopped short."""

    player: str
    by: str
    reason: Interruption


class Revived(Event):
    """A player got up, after `seconds` down."""

    player: str
    by: str | None
    method: Method
    seconds: float


class Died(Event):
    """A player died. `cause` and `by` are those of the hit that brought them down."""

    player: str
    cause: Cause
    by: str | None
    reason: DeathReason


class TargetAcquired(Event):
    """An NPC picked a target."""

    npc: str
    player: str


class TargetLost(Event):
    """An NPC let its target go."""

    npc: str
    player: str
    reason: TargetLoss


class NpcDied(Event):
    """An NPC died."""

    npc: str
    by: str | None


class FinisherStarted(Event):
    """A finisher's wind-up began."""

    player: str
    by: str


class FinisherInterrupted(Event):
    """A finisher stopped short."""

    player: str
    by: str
    reason: Interruption


class TreatmentStarted(Event):
    """A treatment began."""

    player: str
    by: str
    item: str


class TreatmentInterrupted(Event):
    """A treatment stopped short."""

    player: str
    by: str
    item: str
    reason: Interruption


class Treated(Event):
    """A treatment was applied."""

    player: str
    by: str
    item: str


class SecondChance(Event):
    """A charge kept a player standing."""

    player: str


class RevivesWarning(Event):
    """Revives are about to stop."""


class RevivesDisabled(Event):
    """Revives have stopped."""


class RevivesEnabled(Event):
    """Revives work again."""


class GraceStarted(Event):
    """The count to an all-unconscious failure began."""


class GraceReset(Event):
    """That count was broken."""


class RoundStarted(Event):
    """A round began."""


class RoundEnded(Event):
    """A round ended. `team` won, and `left_behind` were not standing."""

    outcome: RoundOutcome
    reason: EndReason
    team: str | None
    left_behind: list[str]


class Refused(Event):
    """A request, or a sprint or jump while down, was refused."""

    player: str
    action: str
    reason: Refusal


class Lost(Event):
    """A death cost a player `count` of an item, or this much of its durability."""

    player: str
    item: str
    count: U32
    durability: U32


class Dropped(Event):
    """A stack appeared on the ground."""

    item: str
    count: U32
    at: Vec


class PickedUp(Event):
    """A player took items from the ground."""

    player: str
    item: str
    count: U32


class Chat(Event):
    """A player spoke, or the server did."""

    player: str | None
    text: str


class Pinged(Event):
    """A player marked a position for their team."""

    player: str
    kind: PingKind
    target: str | None
    at: Vec


class Removed(Event):
    """A body was taken out of the game without a death."""

    player: str


class StageReached(Event):
    """The squad reached a checkpoint. Stages count from 1."""

    stage: U32
    name: str


class PhaseStarted(Event):
    """A phase of a stage began."""

    name: str


class Wiped(Event):
    """A team is out of the round."""

    team: str
    reason: EndReason


class DragStarted(Event):
    """A body is being dragged."""

    player: str
    by: str


class DragEnded(Event):
    """A body was set down."""

    player: str
    by: str
    reason: Interruption


class BeaconStarted(Event):
    """A dead player is being called back at this pad."""

    player: str
    by: str
    at: _BareCell


class BeaconInterrupted(Event):
    """The call stopped short."""

    player: str
    by: str
    reason: Interruption


class DuelStarted(Event):
    """Two of the dead began to fight for their return."""

    player: str
    opponent: str


class DuelEnded(Event):
    """A duel was decided. `player` won, unless it was a draw."""

    player: str | None


class Scored(Event):
    """An execution scored points."""

    player: str
    target: str
    points: U32


class TeamChat(Event):
    """A player spoke to their team alone."""

    player: str
    text: str


class CountdownStarted(Event):
    """The lobby's countdown began. The round starts in `seconds`."""

    seconds: float


class CountdownStopped(Event):
    """It stopped, because the round could no longer be played."""


class RingClosing(Event):
    """The ring began to shrink to this circle. Phases count from 1."""

    phase: U32
    x: float
    z: float
    radius: float


class WaveStarted(Event):
    """Another wave of a phase's NPCs came."""

    npcs: U32


class Banner(Event):
    """Words were shown across a player's screen, or with no `player` across everyone's."""

    player: str | None
    text: str


class Told(Event):
    """A script or an operator said something to one player."""

    player: str
    text: str


class ScriptLog(Event):
    """A script printed something, or one of its commands was refused. No bot is sent it."""

    script: str
    text: str


class ScriptFailed(Event):
    """A script went wrong, and has been stopped. No bot is sent it."""

    script: str
    text: str
