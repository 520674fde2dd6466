"""What the server says of players, NPCs and the round. Times are the ticks things end on."""

from dataclasses import field
from math import hypot
from typing import Annotated

from ._codec import F32, U32, U64, Choice, Record, added_later, in_order, in_record
from .requests import Request
from .space import Cell, Vec
from .words import BodyZone, CueKind, LifeState, PlayerOption, Refusal, RoundStatus, WorkKind

_Vec32 = Annotated[Vec, in_order((F32, F32, F32), Vec)]


class Stack(Record):
    """Items of one kind in one slot."""

    item: str
    count: U32
    durability: U32 | None
    equipped: bool


class Page(Record):
    """The page that a downed player sees."""

    seconds_left: U32 | None
    give_up: bool


class Work(Record):
    """A timed action under way."""

    kind: WorkKind
    by: U32
    target: U32 | None
    ends: U64 | None
    total: U32


class Status(Record):
    """What only the player is told about themselves."""

    id: U32
    health: F32
    inventory: list[Stack]
    page: Page | None
    work: Work | None
    invulnerable_until: U64
    wounded_until: U64
    attack_ready: U64
    cast_ready: U64
    self_revives: U32
    class_: str | None
    options: list[PlayerOption]
    watching: bool


class Stun(Record):
    """The cue that pulses on a downed player and on their gravestone."""

    since: U64
    period: U32
    stone: Cell | None


class Countdown(Choice):
    """A bleed-out timer."""


class CountdownRunning(Countdown):
    """It is running."""

    ends: U64
    total: U32


class CountdownPaused(Countdown):
    """It stands still."""

    left: U32
    total: U32


class Marker(Record):
    """Where a rescuer should go, and how long a downed teammate has."""

    at: Cell
    limbo: bool
    countdown: Countdown | None
    progress_kept: F32
    pool: F32 | None


class Vitals(Record):
    """A body under medical rules."""

    health: F32
    blood: F32
    resilience: F32
    bleeding: F32
    zones: dict[BodyZone, F32]
    blood_due: F32
    dosed: bool


class Comeback(Choice):
    """How a dead player comes back."""


class ComebackAt(Comeback):
    """By themselves."""

    tick: U64


class ComebackBeacon(Comeback):
    """When a teammate calls them at a pad."""


class ComebackDuel(Comeback):
    """By a duel."""


class ComebackNever(Comeback):
    """Not in this round."""


class Mate(Record):
    """What only a player's own team is told."""

    marker: Marker | None
    work: list[Work]
    vitals: Vitals | None
    comeback: Comeback | None


class Card(Record):
    """A player, as others know them."""

    id: U32
    name: str
    team: str
    online: bool
    state: LifeState
    stun: Stun | None
    duel: U32 | None
    second_chances: U32
    points: U32
    downs: U32
    deaths: U32
    mate: Mate | None


class NpcCard(Record):
    """An NPC that has a tag."""

    id: U32
    tag: str
    target: str | None


class Revives(Choice):
    """Whether revives work."""


class RevivesOn(Revives):
    """They do."""


class RevivesEnding(Revives):
    """They do, until this tick."""

    tick: U64


class RevivesOff(Revives):
    """They do not."""


class Goal(Choice):
    """What ends a phase."""


@in_record
class GoalReach(Goal):
    """Everyone who stands must be in the box with these corners."""

    min: Cell
    max: Cell


class GoalDefeat(Goal):
    """Enemies must be beaten."""

    near: Cell | None


class GoalSurvive(Goal):
    """Hold out until this tick."""

    tick: U64


class Objective(Record):
    """The present phase of the present stage."""

    stage: str
    phase: str
    goal: Goal


class Pad(Record):
    """A beacon pad that has not been used."""

    at: Cell
    held_by: str | None
    contested: bool


class Round(Record):
    """The round, as one team sees it."""

    number: U32
    status: RoundStatus
    why: str
    ends: U64 | None
    """When the grace period or else the round's time runs out, or when the next round starts."""
    lives: U32 | None
    revives: Revives
    objective: Objective | None
    pads: list[Pad]


class LobbyMember(Record):
    """What one player in the lobby has chosen."""

    id: U32
    ready: bool
    team: str | None
    """With none, they are put in a team when the round starts."""
    class_: str | None


class Lobby(Record):
    """The lobby, while it is open. Nobody has a body until it closes."""

    players: U32
    needed: U32
    starts: U64 | None
    """When the round starts at the latest. It is not known until there are enough players."""
    counting_down: bool
    asks_ready: bool
    teams: list[str]
    """The teams that may be chosen."""
    team_size: U32 | None
    classes: list[str]
    """The classes that may be chosen."""
    members: list[LobbyMember]
    """The first 100 players, lowest id first."""


class Circle(Record):
    """A circle on the map, at every height."""

    x: float
    z: float
    radius: float

    def depth(self, pos: Vec) -> float:
        """How far inside it a position is. It is 0 or less for one that is outside."""
        return self.radius - hypot(pos.x - self.x, pos.z - self.z)


class ClosingRing(Record):
    """One phase of the ring. It shrinks evenly between the ticks `closes` and `closed`."""

    phase: U32
    phases: U32
    from_: Circle
    to: Circle
    closes: U64
    closed: U64
    damage: float
    """What it deals each second to whoever is outside it."""

    def at(self, tick: int) -> Circle:
        """Where it is on a tick of this phase."""
        if tick >= self.closed:
            return self.to
        if tick <= self.closes:
            return self.from_
        share = (tick - self.closes) / (self.closed - self.closes)
        start, end = self.from_, self.to
        return Circle(
            start.x + (end.x - start.x) * share,
            start.z + (end.z - start.z) * share,
            start.radius + (end.radius - start.radius) * share,
        )


class Offer(Record):
    """A timed action on a player, and what the server would answer if it were asked for now."""

    request: Request
    kind: WorkKind
    target: U32
    item: str | None
    """The item that it uses up."""
    cell: Cell | None
    """The gravestone or the pad to go to. With none, go to the target."""
    range: F32
    refusal: Refusal | None
    """Why it would be refused. With none, it would begin."""
    advised: bool
    """Whether it is the help that the target needs first."""
    reason: Annotated[str | None, added_later(str)] = None
    """With the refusal `not_allowed`: why a script would refuse it, if the script said."""


class Hurt(Record):
    """Where a hit on the player came from."""

    tick: U64
    direction: _Vec32
    """The unit vector from the player towards the attacker or the blast."""
    zone: BodyZone


class Cue(Record):
    """A sound, or a flash."""

    kind: CueKind
    at: _Vec32
    body: U32 | None
    """The body that made it or, for a `hit`, took it."""
    tick: int = field(default=0, kw_only=True)


class Teammate(Record):
    """A teammate's body, at any distance."""

    id: U32
    pos: _Vec32
    health: F32
    seen: int = field(default=0, kw_only=True)
    """The tick on which they were there."""
