"""This client as a COMMAND for `secondwind-sim conform`: `python -m secondwind.conform`.

With `--websocket` it connects by that, in place of QUIC.
"""

import asyncio
import json
import sys
from collections import Counter
from contextlib import suppress
from typing import Any

from .client.bot import Bot, join
from .errors import Disconnected, Interrupted, Refused, WrongFingerprint
from .movement import Aim, Input
from .testing._spelling import name_of
from .wire import requests
from .wire.space import Cell


class _Session:
    """One connection, and the tasks that play on it."""

    def __init__(self, login: dict[str, Any]) -> None:
        self.bot: Bot | None = None
        self.closed: str | None = None
        self.controls = Input(), Aim()
        self.outcomes: list[str | None] = []
        self.tasks = [asyncio.create_task(self._play(login))]

    async def _play(self, login: dict[str, Any]) -> None:
        is_quic = not login["address"].startswith("ws:")
        try:
            async with join(
                login["address"],
                login["name"],
                fingerprint=login["fingerprint"] if is_quic else None,
                secret=bytes.fromhex(login["secret"]),
                display_name=login["display_name"],
                match=login["match_code"],
                ticket=login["ticket"],
                rejoin=False,
            ) as self.bot:
                with suppress(Disconnected):
                    while True:
                        await self.bot.step(*self.controls)
        except Disconnected as error:
            self.closed = error.why
        except WrongFingerprint:
            self.closed = "lost"

    def request(self, request: requests.Request) -> None:
        self.outcomes.append(None)
        self.tasks.append(asyncio.create_task(self._await_outcome(request, len(self.outcomes) - 1)))

    async def _await_outcome(self, request: requests.Request, place: int) -> None:
        assert self.bot
        try:
            await self.bot.request(request)
            self.outcomes[place] = "done"
        except Refused as refusal:
            self.outcomes[place] = f"refused {refusal.reason}"
        except Interrupted as interruption:
            self.outcomes[place] = f"interrupted {interruption.reason}"
        except Disconnected:
            pass

    def quit(self) -> None:
        for task in self.tasks:
            task.cancel()

    def report(self, cells: list[list[int]]) -> dict[str, Any]:
        if not self.bot:
            return {"closed": self.closed, "playing": False}
        view, link = self.bot.view, self.bot._link
        items: Counter[str] = Counter()
        for stack in view.status.inventory:
            items[stack.item] += stack.count
        return {
            "closed": link.ended[0] if link.ended else None,
            "playing": link.is_open(),
            "tick": view.tick,
            "input": view._own.newest,
            "position": view.position,
            "health": view.status.health,
            "items": items,
            "seconds_left": view.status.page.seconds_left if view.status.page else None,
            "players": {
                name: {"state": it.state, "team": it.team, "display_name": view.display_name(name)}
                for name, it in view.players.items()
            },
            "entities": {
                id: {"look": it.look, "kind": it.kind, "position": it.pos, "stance": it.stance}
                for id, it in view.entities.items()
            },
            "blocks": [view.block(*cell) for cell in cells],
            "outcomes": self.outcomes,
            "events": [name_of(type(event)) for event in link.session.events],
            "notices": list(view.notices),
            "offers": [
                {"target": it.target, "kind": it.kind, "refusal": it.refusal, "advised": it.advised}
                for it in view.offers
            ],
            "following": view.following,
            "lobby_players": view.lobby.players if view.lobby else None,
            "ring_radius": ring.radius if (ring := view.ring_now) else None,
            "match_code": view.match_code,
        }


def _request(written: str | dict[str, Any]) -> requests.Request:
    name, value = (written, []) if isinstance(written, str) else next(iter(written.items()))
    if isinstance(value, dict):
        value = Cell(**value)
    request: requests.Request = getattr(requests, name)(*value if type(value) is list else [value])
    return request


async def _obey() -> None:
    session: _Session | None = None
    while line := await asyncio.to_thread(sys.stdin.buffer.readline):
        action = json.loads(line)
        match action["do"], session:
            case "connect", _:
                if session:
                    session.quit()
                session = _Session(action)
            case "report", _Session():
                print(json.dumps(session.report(action["cells"])), flush=True)
            case "hold", _Session():
                held = action["controls"]
                moves = Input(held["x"], held["z"], 0, held["jump"], held["sprint"])
                session.controls = moves, Aim(held["yaw"], held["pitch"])
            case "request", _Session():
                session.request(_request(action["request"]))
            case "take_offer", _Session(bot=Bot(view=view)):
                offers = (it for it in view.offers if it.target == action["target"] and it.advised)
                session.request(next(offers).request)
            case "quit", _Session():
                session.quit()


def main() -> None:
    """Obeys the actions on standard input, until it ends."""
    lacks = ["spectating", *(["quic"] if "--websocket" in sys.argv else [])]
    print(json.dumps({"adapter": 1, "lacks": lacks}), flush=True)
    asyncio.run(_obey())


if __name__ == "__main__":
    main()
