"""What a player can ask for, with `Bot.request`. A `target` is an entity's id."""

from ._codec import U32, Choice
from .space import Cell, Vec
from .words import Block, PlayerOption


class Mark(Choice):
    """What a ping marks."""


class MarkHelp(Mark):
    """A call for help."""


class MarkPlace(Mark):
    """A place."""

    at: Vec


class MarkEnemy(Mark):
    """An enemy in sight."""

    target: U32


class Request(Choice):
    """Each gets exactly one outcome. That of a timed one comes when it ends."""


class Release(Request):
    """Let go of the timed request being held, if any."""


class Break(Request):
    """Break a block. Timed. A gravestone revives its owner, or gives up if it is your own."""

    at: Cell


class Place(Request):
    """Place a block from the inventory."""

    at: Cell
    block: Block


class Equip(Request):
    """Hold this item, or wear it if it is armour."""

    item: str


class Drop(Request):
    """Put items on the ground."""

    item: str
    count: U32


class Strike(Request):
    """Strike once with the held melee weapon, or a fist."""

    target: U32


class Shoot(Request):
    """Fire or throw the held ranged weapon at a point."""

    at: Vec


class Use(Request):
    """Use an item on a player, or on oneself. Timed."""

    item: str
    target: U32 | None = None


class Revive(Request):
    """Revive a downed player, or call a dead one back from the pad at hand. Timed."""

    target: U32


class Finish(Request):
    """Execute a downed enemy. Timed."""

    target: U32


class Drag(Request):
    """Drag a downed teammate. Timed, until released."""

    target: U32


class GiveUp(Request):
    """Die, while down."""


class Ping(Request):
    """Mark something for the team."""

    mark: Mark


class Say(Request):
    """Chat. A leading `/` makes it a command."""

    text: str


class Option(Request):
    """Switch an accessibility option on or off."""

    option: PlayerOption
    on: bool


class SayToTeam(Request):
    """Chat that only the team hears."""

    text: str


class Follow(Request):
    """While dead, see through this teammate's eyes. It needs `visibility.walls`."""

    target: U32


class Ready(Request):
    """In the lobby, say whether one is ready."""

    ready: bool


class ChooseTeam(Request):
    """In the lobby, choose a team, or with `None` leave that to the server."""

    team: str | None


class ChooseClass(Request):
    """In the lobby, choose a class."""

    class_: str


class Lead(Request):
    """Ask the team's bots to stay with this player, or stop asking."""

    on: bool
