"""A real server is replaced while bots play on it."""

import asyncio

import pytest

import secondwind
from secondwind import Disconnected, Interrupted
from secondwind.events import Revived


@pytest.mark.secondwind("rules.preset=squad")
@pytest.mark.parametrize("transport", ["address", "websocket_address"])
async def test_bots_come_back_and_finish_a_revive(server, transport):
    def join(name):
        return secondwind.join(getattr(server, transport), name, secret=bytes(32))

    async with join("ana") as ana, join("bo") as bo:
        view = ana.view
        server.command("damage ana 500")
        await bo.until(lambda: bo.view.players["ana"].state == "downed")
        # Freezing keeps the revive from ending before the server does.
        server.command("tick freeze")
        rescue = asyncio.create_task(bo.rescue("ana"))
        for _ in range(2):
            await bo.sync()
            await asyncio.to_thread(server.restart)
            await asyncio.gather(ana.sync(), bo.sync())
        await rescue
        assert (await ana.next_event(Revived)).by == "bo"
        await ana.goto(5, view.position.y, 5)
        assert (view.me.state, view.me.deaths, view.position.cell().x) == ("alive", 0, 5)


async def test_a_request_that_may_have_been_carried_out_is_not_sent_again(server):
    async with secondwind.join(server.address, "ana", secret=bytes(32)) as ana:
        server.command("tick freeze")
        saying = asyncio.create_task(ana.say("once"))
        await ana.sync()
        await asyncio.to_thread(server.restart)
        with pytest.raises(Interrupted, match="moot"):
            await saying
        await ana.say("back")
        assert (await ana.next_event(secondwind.events.Chat)).text == "back"


async def test_a_bot_that_may_not_come_back_says_why(server):
    async with secondwind.join(server.address, "ana", secret=bytes(32)) as ana:
        server.command("ban ana")
        with pytest.raises(Disconnected, match="banned"):
            await ana.until(lambda: False)
    async with secondwind.join(server.address, "bo", secret=bytes(32), rejoin=False) as bo:
        await asyncio.to_thread(server.restart)
        with pytest.raises(Disconnected, match="stopping"):
            await bo.until(lambda: False)
