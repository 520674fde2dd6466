"""All that a bot has been told."""

import json
from collections import deque
from dataclasses import replace
from typing import Any, NamedTuple

from ..movement import Aim
from ..wire import messages
from ..wire.hud import (
    Card,
    Cue,
    Hurt,
    Lobby,
    NpcCard,
    Offer,
    Round,
    Status,
    Teammate,
)
from ..wire.space import Circle, ClosingRing, Vec
from ..wire.words import Block, Stance, WorkKind
from . import _snapshot
from ._prediction import Prediction
from ._snapshot import Look
from ._terrain import Terrain


class Flight(NamedTuple):
    """What a projectile is, and where it is going."""

    weapon: str | None
    """The item that fired it, or the kind of the NPC that did."""
    owner: int
    velocity: Vec
    """In blocks per second."""


class _Sighting(NamedTuple):
    id: int
    look: Look
    kind: str | None
    """An NPC's kind, or an item's name."""
    pos: Vec
    facing: int
    amount: float
    """A body's health, or the size of a stack."""
    seen: int
    """The tick of the last snapshot that had it."""


class Entity(_Sighting):
    """Something in sight.

    It is a tuple of `id`, `look`, `kind`, `pos`, `facing`, `amount` and `seen`. The rest is read by
    name only, so that a program that unpacks those seven is not broken when more is added.
    """

    aim: Aim = Aim()
    teleports: int = 0
    """Changes whenever a body is put somewhere at once."""
    held: str | None = None
    """The item in a player's hand."""
    stance: Stance = "standing"
    work: WorkKind | None = None
    """The timed action that a body is doing."""
    flight: Flight | None = None


class View:
    """The world as one player knows it. It changes only while the bot's task awaits."""

    status: Status
    round: Round

    def __init__(self) -> None:
        self.tick = 0
        self.briefing: dict[str, Any] = {}
        """`world`, `border`, `spawn`, `body`, `rules`, `items`, `npcs`, `classes` and more."""
        self.players: dict[str, Card] = {}
        """By name, the bot's own included."""
        self.npcs: dict[str, NpcCard] = {}
        """The NPCs that have a tag, by tag."""
        self.entities: dict[int, Entity] = {}
        """All else that is near, by id."""
        self.notices: deque[str] = deque(maxlen=100)
        """The latest texts for this player alone, such as replies to commands."""
        self.offers: list[Offer] = []
        """What the bot can do now to itself and to the nearest in need, or why it cannot."""
        self.teammates: dict[int, Teammate] = {}
        """Where teammates are, by id. The server says so while one of them is out of sight."""
        self.cues: deque[Cue] = deque(maxlen=256)
        """The latest sounds and flashes, as they arrived."""
        self.hurts: deque[Hurt] = deque(maxlen=100)
        """Where the latest hits on the bot came from, oldest first."""
        self.breath_ends: int | None = None
        """The tick on which the bot starts to drown, while its head is under water."""
        self.following: int | None = None
        """The id of the player through whose eyes the bot sees, while it has no body."""
        self.line: str | None = None
        """The line of text that a script or an operator keeps on the bot's HUD."""
        self.lobby: Lobby | None = None
        """Who is waiting for the round and what they may choose, while the lobby is open."""
        self.ring: ClosingRing | None = None
        """The phase that the closing ring is in, while there is one."""
        self.leaders: list[int] = []
        """The ids of those in the team who have asked its bots to stay with them."""
        self.match_code: str | None = None
        """The code by which others can join this match, on a server of many."""
        self.is_maker = False
        """Whether the bot made this private match, and so may send `AddBot` and `RemoveBot`."""
        self._display_names: dict[int, str | None] = {}
        self._terrain = Terrain()
        self._own = Prediction(self._terrain.block)

    @property
    def me(self) -> Card:
        """The bot's own card."""
        return next(card for card in self.players.values() if card.id == self.status.id)

    @property
    def position(self) -> Vec:
        """The bot's feet, after every input it has made."""
        return self._own.body.pos

    @property
    def ring_now(self) -> Circle | None:
        """Where the ring is at `tick`, while there is one."""
        return self.ring.at(self.tick) if self.ring else None

    def block(self, x: int, y: int, z: int) -> Block:
        """The block in a cell. Terrain that has not been sent reads as bedrock."""
        return self._terrain.block(x, y, z)

    def count(self, item: str) -> int:
        """How many of an item the bot carries."""
        return sum(stack.count for stack in self.status.inventory if stack.item == item)

    def display_name(self, player: str) -> str:
        """What to call a player on a screen: their display name, or else their name."""
        card = self.players.get(player)
        return (self._display_names.get(card.id) if card else None) or player

    def _hear(self, message: messages.Message) -> None:
        match message:
            case messages.Briefing(text):
                self.briefing = json.loads(text)
                self._terrain.border = self.briefing["border"]
            case messages.Teleport(number, to):
                self._own.teleport(number, to)
            case messages.Status(status):
                self.status = status
            case messages.Player(card):
                self.players[card.name] = card
            case messages.Npc(npc):
                self.npcs[npc.tag] = npc
            case messages.Forget(gone):
                self.players = {name: it for name, it in self.players.items() if it.id != gone}
                self.npcs = {tag: it for tag, it in self.npcs.items() if it.id != gone}
                self.teammates.pop(gone, None)
                self._display_names.pop(gone, None)
            case messages.Round(round):
                self.round = round
            case messages.Notice(text):
                self.notices.append(text)
            case messages.Offers(offers):
                self.offers = offers
            case messages.DisplayName(id, display_name):
                self._display_names[id] = display_name
            case messages.Breath(ends):
                self.breath_ends = ends
            case messages.Following(followed):
                self.following = followed
            case messages.Line(line):
                self.line = line
            case messages.Hurt(hurt):
                self.hurts.append(hurt)
            case messages.Lobby(lobby):
                self.lobby = lobby
            case messages.Ring(ring):
                self.ring = ring
            case messages.Leaders(leaders):
                self.leaders = leaders
            case messages.Match(code):
                self.match_code = code
            case messages.Maker():
                self.is_maker = True

    def _add_cues(self, heard: messages.Cues) -> None:
        # A datagram can come twice, and a tick has only one of these.
        if all(cue.tick != heard.tick for cue in self.cues):
            self.cues.extend(replace(cue, tick=heard.tick) for cue in heard.cues)

    def _add_teammates(self, told: messages.Teammates) -> None:
        for teammate in told.teammates:
            known = self.teammates.get(teammate.id)
            if known is None or known.seen <= told.tick:
                self.teammates[teammate.id] = replace(teammate, seen=told.tick)

    def _see(self, snapshot: _snapshot.Snapshot) -> None:
        self.tick = snapshot.tick
        if snapshot.own:
            self._own.reconcile(snapshot.own, snapshot.tick)
        stale = self.tick - messages.STALE_TICKS
        self.teammates = {id: it for id, it in self.teammates.items() if it.seen > stale}
        kept = () if snapshot.complete else self.entities.values()
        self.entities = {it.id: it for it in kept if it.seen > stale}
        for sent in snapshot.entities:
            self.entities[sent.id] = self._entity(sent)

    def _entity(self, sent: _snapshot.Entity) -> Entity:
        kind, facing = self._name(sent.kind), sent.aim.facing()
        entity = Entity(sent.id, sent.look, kind, sent.pos, facing, sent.amount, self.tick)
        entity.aim = sent.aim
        entity.teleports = sent.teleports
        entity.held = self._name(sent.held)
        entity.stance = sent.stance
        entity.work = sent.work
        if flight := sent.flight:
            entity.flight = Flight(self._name(flight.weapon), flight.owner, flight.velocity)
        return entity

    def _name(self, entry: _snapshot.Entry | None) -> str | None:
        if entry is None:
            return None
        # A snapshot can overtake the briefing that explains it.
        names: list[str] = sorted(self.briefing.get(entry.table, ()))
        return names[entry.place] if entry.place < len(names) else None
