"""All that a bot has been told."""

import json
from collections import deque
from typing import Any, Literal, NamedTuple

from . import _wire
from ._prediction import Prediction
from ._terrain import Terrain
from .hud import Card, NpcCard, Round, Status
from .space import Vec
from .words import Block

_Look = Literal["player", "npc", "item", "projectile"]


class Entity(NamedTuple):
    """Something in sight."""

    id: int
    look: _Look
    kind: str | None
    """An NPC's kind, or an item's name."""
    pos: Vec
    facing: int
    amount: float
    """A body's health, or the size of a stack."""
    seen: int
    """The tick of the last snapshot that had it."""


class View:
    """The world as one player knows it. It changes only while the bot's task awaits."""

    status: Status
    round: Round

    def __init__(self) -> None:
        self.tick = 0
        self.briefing: dict[str, Any] = {}
        """`world`, `border`, `spawn`, `rules`, `items`, `npcs` and `classes`."""
        self.players: dict[str, Card] = {}
        """By name, the bot's own included."""
        self.npcs: dict[str, NpcCard] = {}
        """Those that have a tag, by tag."""
        self.entities: dict[int, Entity] = {}
        """All else that is near, by id."""
        self.notices: deque[str] = deque(maxlen=100)
        """The latest texts for this player alone, such as replies to commands."""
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

    def block(self, x: int, y: int, z: int) -> Block:
        """The block in a cell. Terrain that has not been sent reads as bedrock."""
        return self._terrain.block(x, y, z)

    def count(self, item: str) -> int:
        """How many of an item the bot carries."""
        return sum(stack.count for stack in self.status.inventory if stack.item == item)

    def _hear(self, message: _wire.Message) -> None:
        match message:
            case _wire.Briefing(text):
                self.briefing = json.loads(text)
                self._terrain.border = self.briefing["border"]
            case _wire.Teleport(number, to):
                self._own.teleport(number, to)
            case _wire.Status(status):
                self.status = status
            case _wire.Player(card):
                self.players[card.name] = card
            case _wire.Npc(npc):
                self.npcs[npc.tag] = npc
            case _wire.Forget(gone):
                self.players = {name: it for name, it in self.players.items() if it.id != gone}
                self.npcs = {tag: it for tag, it in self.npcs.items() if it.id != gone}
            case _wire.Round(round):
                self.round = round
            case _wire.Notice(text):
                self.notices.append(text)

    def _see(self, snapshot: _wire.Snapshot, entities: list[_wire.Entity]) -> None:
        self.tick = snapshot.tick
        if snapshot.own:
            self._own.reconcile(snapshot.own)
        kept = () if snapshot.complete else self.entities.values()
        self.entities = {it.id: it for it in kept if self.tick - it.seen < _wire.STALE_TICKS}
        for id, look, pos, facing, amount in entities:
            self.entities[id] = Entity(id, *self._name(look), Vec(*pos), facing, amount, self.tick)

    def _name(self, look: _wire.Look) -> tuple[_Look, str | None]:
        def kind(table: str, place: int) -> str | None:
            # A snapshot can overtake the briefing that explains it.
            names = sorted(self.briefing.get(table, ()))
            return names[place] if place < len(names) else None

        match look:
            case _wire.LookNpc(place):
                return "npc", kind("npcs", place)
            case _wire.LookItem(place):
                return "item", kind("items", place)
            case _wire.LookPlayer():
                return "player", None
        return "projectile", None
