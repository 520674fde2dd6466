"""A player that a program controls."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import lru_cache
from math import dist
from typing import TypeVar

from ..errors import Interrupted, NoPath, Refused
from ..movement import Aim, Input, sees
from ..net import _keyring
from ..net._link import Link
from ..net._login import log_in
from ..state.view import View
from ..wire import messages, requests
from ..wire._codec import encode
from ..wire.events import Event
from ..wire.hud import Card
from ..wire.space import Cell, Vec
from . import _aid, _path
from .lockstep import Lockstep

E = TypeVar("E", bound=Event)

_TIMED = (requests.Break, requests.Use, requests.Revive, requests.Finish, requests.Drag)
# These do no harm if the server carries them out twice.
_REPEATABLE = (
    *(requests.Release, requests.Break, requests.Revive, requests.Finish, requests.Drag),
    *(requests.GiveUp, requests.Equip, requests.Option, requests.Follow, requests.Ready),
    *(requests.ChooseTeam, requests.ChooseClass, requests.Lead),
)
# How far inside its range an action is begun, so that a target that moves stays in range.
_MARGIN = 0.7
# A walk that ends short in the same cell this often has no way to go on.
_TRIES = 3
# How long a rescuer who is refused as busy waits before it asks again.
_BUSY_TICKS = 10


@asynccontextmanager
async def join(
    address: str,
    name: str,
    *,
    fingerprint: str | None = None,
    secret: bytes | None = None,
    display_name: str | None = None,
    match: str | None = None,
    world: str | None = None,
    private: bool = False,
    ticket: str | None = None,
    lockstep: Lockstep | None = None,
    frozen_timeout: float | None = 10,
    rejoin: bool = True,
) -> AsyncIterator["Bot"]:
    """Plays on the server at `HOST:PORT` until the `async with` ends.

    An address such as `ws://HOST:PORT/ws` is its WebSocket, which has no fingerprint.

    `fingerprint` is on the server's `ready` line; without it, the first one seen at that address
    is remembered. `secret` is 32 bytes that claim the name; without it, one is derived from the
    user's own. Both are kept in `$SECONDWIND_HOME`, or else `~/.secondwind`. `display_name` is what
    others should see the player called, in any script.

    On a server of many matches, `match` is the code of the one to join. Without it the server
    chooses one, of `world` if that is given, or with `private` starts one that only its code leads
    to. `ticket` is a signed JWT, for a server that asks for one; its `sub` overrules `name`.

    In a world with a lobby it returns in the lobby, where the bot has no body until `view.lobby`
    is `None`.

    A frozen game lets a player in only when it ticks. With `lockstep`, the bot runs that tick and
    all others that it waits for. Without, `join` raises `Frozen` if none comes in `frozen_timeout`
    seconds; `None` waits for ever.

    If the server stops, the bot gives it ten seconds to start again, and then goes on with what it
    was doing. It does not with `rejoin=False`, or in lockstep.

    Raises `WrongFingerprint`, or `Disconnected` if the server is not there or refuses the login.
    """
    pin = None if fingerprint is None else _keyring.parse_hex(fingerprint, "a fingerprint")
    if secret is not None and len(secret) != 32:
        raise ValueError(f"a secret must be 32 bytes, not {len(secret)}")
    profile = messages.Profile(display_name, False, match, world, private, ticket)
    new_link = lockstep._new_link if lockstep else Link
    rejoin = rejoin and not lockstep
    login = log_in(address, name, pin, secret, profile, new_link, frozen_timeout, rejoin)
    async with lockstep._seat(login) if lockstep else login as link:
        bot = Bot(link)
        if not lockstep:
            await bot.sync()
        yield bot


@lru_cache(maxsize=1024, typed=True)
def _checked(controls: Input, aim: Aim | None) -> messages.Controls:
    """A bad value must fail here, and not in the task that sends it."""
    encode(Input, controls)
    x, z, facing, jump, sprint = controls
    sent = messages.Controls(x, z, jump, sprint, *(aim or Aim(facing * 256)))
    encode(messages.Controls, sent)
    return sent


class Bot:
    """A player on a server, made by `join`.

    An action returns when it has succeeded, and otherwise raises an `ActionError`, or
    `Disconnected`. Cancelling one, as `asyncio.timeout` does, stops the walk or lets go.
    """

    def __init__(self, link: Link) -> None:
        self.view: View = link.session.view
        self._link = link
        self._legs = asyncio.Lock()

    async def until(self, holds: Callable[[], object]) -> None:
        """Waits until `holds` is true. It is asked again whenever something arrives."""
        await self._link.until(holds)

    async def wait(self, ticks: int = 1) -> None:
        """Waits for this many ticks of game time. There are 20 in a second."""
        end = self.view.tick + ticks
        await self.until(lambda: self.view.tick >= end)

    async def sync(self) -> None:
        """Waits until the view has all that happened before this call, and the terrain around.

        In lockstep that takes one tick, so that commands which wait for one have run.
        """
        await self._link.catch_up()
        await self.until(lambda: self.view._terrain.surrounds(self.view.position))

    async def next_event(self, kind: type[E]) -> E:
        """Takes the next event of this kind, and drops those before it. `Event` matches all.

        The latest 1,024 events wait to be taken, so none is missed during an action.
        """
        waiting = self._link.session.events
        while True:
            await self.until(lambda: waiting)
            if isinstance(event := waiting.popleft(), kind):
                return event

    async def request(self, request: requests.Request) -> None:
        """Asks from where the bot stands, and waits for the outcome."""
        while not await self._try(request):
            if not isinstance(request, _REPEATABLE):
                raise Interrupted("moot")

    async def _try(self, request: requests.Request) -> bool:
        """Returns false if the server has restarted, and may or may not have carried it out."""
        link = self._link
        await link.until_received(lambda: not link.away.is_set())
        link.check_open()
        number, session = link.send(request), link.session
        session.results[number] = None
        try:
            await self.until(lambda: session.results[number] or link.session is not session)
        finally:
            result = session.results.pop(number)
            if result is None and isinstance(request, _TIMED) and link.session is session:
                link.send(requests.Release())
        if isinstance(result, messages.Refused):
            raise Refused(result.reason)
        if isinstance(result, messages.Interrupted):
            raise Interrupted(result.reason)
        return result is not None

    async def say(self, text: str) -> None:
        """Chats. A leading `/` makes it a command, whose reply goes to `view.notices`."""
        await self.request(requests.Say(text))

    async def say_to_team(self, text: str) -> None:
        """Chats to the team alone."""
        await self.request(requests.SayToTeam(text))

    async def follow(self, player: str) -> None:
        """Sees through a player's eyes, while the bot is dead or has no place in the round."""
        await self.request(requests.Follow(self._player(player).id))

    async def ready(self, ready: bool = True) -> None:
        """Says in the lobby that the bot is ready, or that it no longer is."""
        await self.request(requests.Ready(ready))

    async def choose_team(self, team: str | None) -> None:
        """Chooses one of `view.lobby.teams`, or with `None` leaves that to the server."""
        await self.request(requests.ChooseTeam(team))

    async def choose_class(self, class_: str) -> None:
        """Chooses one of `view.lobby.classes`."""
        await self.request(requests.ChooseClass(class_))

    async def lead(self, on: bool = True) -> None:
        """Asks the team's bots to stay with this one, or stops asking."""
        await self.request(requests.Lead(on))

    async def equip(self, item: str) -> None:
        """Holds an item, or wears it if it is armour."""
        await self.request(requests.Equip(item))

    async def use(self, item: str, on: str | None = None) -> None:
        """Treats or revives a player in range with an item, or the bot itself."""
        await self.request(requests.Use(item, None if on is None else self._player(on).id))

    async def revive(self, player: str) -> None:
        """Holds the revive channel from where the bot stands."""
        await self.request(requests.Revive(self._player(player).id))

    async def give_up(self) -> None:
        """Dies, while down."""
        await self.request(requests.GiveUp())

    async def step(self, controls: Input, aim: Aim | None = None) -> None:
        """Holds the controls for one tick. The bot looks along `aim`, or else `controls.facing`."""
        await self._link.move(_checked(controls, aim))

    async def goto(self, x: float, y: float, z: float, *, sprint: bool = False) -> None:
        """Finds a way to the cell that holds this point, and walks or crawls there."""
        cell = Vec(x, y, z).cell()
        await self._walk(cell.feet, lambda at, _: at.cell() == cell, sprint)

    async def rescue(self, player: str) -> None:
        """Runs to a downed player and does what the server advises, until they stand.

        That is breaking their gravestone, using an item, holding the channel, or treating them.
        If someone else is doing that already, the bot waits for its turn.
        """
        fallen = self._player(player)
        if fallen.state != "downed":
            raise Refused("not_downed")
        if fallen.id == self.view.status.id:
            raise Refused("downed")

        def patient() -> Card:
            card = self.view.players.get(player)
            if not card or card.state != "downed" or card.downs != fallen.downs:
                raise Interrupted("moot")
            return card

        def stands() -> bool:
            card = self.view.players.get(player)
            return card is not None and (card.state, card.deaths) == ("alive", fallen.deaths)

        def place() -> Vec:
            return _aid.place_of(self.view, patient())

        while not stands():
            if offer := _aid.advised(self.view, patient()):
                await self._approach(place, _aid.range_from_feet(offer))
                try:
                    await self._try(offer.request)
                except Refused as refusal:
                    if refusal.reason != "busy":
                        raise
                    await self.wait(_BUSY_TICKS)
                continue
            # Offers cover only the nearest few players, so there may be one from beside them.
            await self._approach(place, self.view.briefing["rules"]["revive"]["range"])
            await self.sync()
            if stands() or _aid.advised(self.view, patient()):
                continue
            if not _aid.can_come_round(self.view, patient()):
                # The rules allow no help, and the server's refusal says why.
                await self.revive(player)

    async def fight(self, target: str | int) -> None:
        """Chases a player, an NPC's tag or an entity's id, and strikes until it is down or gone."""
        view = self.view
        if isinstance(target, str):
            target = (view.npcs.get(target) or self._player(target)).id
        if target not in view.entities:
            raise Refused("no_target")
        combat = view.briefing["rules"]["combat"]

        def card() -> Card | None:
            return next((it for it in view.players.values() if it.id == target), None)

        def place() -> Vec:
            if target not in view.entities or ((it := card()) and it.state == "downed"):
                raise Refused("no_target")
            return view.entities[target].pos

        # The server grants a strike that its rules make harmless, so this would never end.
        if (it := card()) and not combat["friendly_fire" if it.team == view.me.team else "pvp"]:
            raise Refused("not_allowed")
        while True:
            try:
                await self.until(lambda: view.tick + 1 >= view.status.attack_ready)
                await self._approach(place, combat["strike_range"])
                await self._try(requests.Strike(target))
            except Refused as refused:
                if refused.reason == "no_target":
                    return
                if refused.reason not in ("out_of_reach", "cooldown"):
                    raise

    def _player(self, name: str) -> Card:
        if name not in self.view.players:
            raise Refused("no_target")
        return self.view.players[name]

    async def _approach(self, place: Callable[[], Vec], within: float) -> None:
        near = max(within - _MARGIN, within / 2)

        def will_do(at: Vec, goal: Vec) -> bool:
            return dist(at, goal) <= near and sees(self.view.block, at, goal)

        await self._walk(place, will_do, sprint=True)

    async def _walk(
        self, place: Callable[[], Vec], will_do: Callable[[Vec, Vec], bool], sprint: bool
    ) -> None:
        """Walks until `will_do` accepts the bot's position and `place`, which may move."""
        view = self.view
        dead_ends: Counter[tuple[Cell, Cell]] = Counter()

        def check_able() -> None:
            if (state := view.me.state) != "alive" and not ((it := view._own.gait) and it.walk):
                raise Refused(state)

        async with self._legs:
            while not will_do(view.position, goal := place()):
                check_able()
                await self.until(lambda: view._terrain.surrounds(view.position))
                start, own = view.position.cell(), view._own
                path = _path.find(view.block, start, goal, will_do) or [start]
                for controls in _path.follow(view.block, path, own, sprint):
                    check_able()
                    if view.me.state == "downed":
                        controls = controls._replace(jump=False, sprint=False)
                    await self.step(controls)
                    # After a restart of the server, the body has another prediction.
                    has_strayed = dist(place(), goal) > 1 + dist(view.position, goal) / 4
                    if has_strayed or view._own is not own:
                        break
                else:
                    if not will_do(view.position, goal):
                        dead_ends[end := (view.position.cell(), goal.cell())] += 1
                        if dead_ends[end] == _TRIES:
                            raise NoPath(f"no way was found from {end[0]} to {end[1]}")
                        # More terrain may be on its way.
                        await self.sync()
            # The server judges range from its own copy of the body, which is some inputs behind.
            await self.until(lambda: not view._own.unapplied)
