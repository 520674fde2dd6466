"""Bots that run a frozen server's ticks, and bots that meet one unawares."""

import asyncio

import pytest

import secondwind
from secondwind import CommandError, Disconnected, Frozen, Lockstep, events
from secondwind.movement import Input

pytestmark = pytest.mark.secondwind(
    "rules.preset=squad", "rules.revive.channel_seconds=1", frozen=True, seed=7
)


async def skirmish(server, dawdle):
    """Three bots walk, talk and rescue at once. `dawdle` shifts them against the real clock."""
    async with server.join("ana") as ana, server.join("ben") as ben:
        async with server.join("cat") as cat:
            await asyncio.gather(ana.goto(17, 64, 3, sprint=True), cat.goto(-3, 64, 4))
            await asyncio.sleep(dawdle)
            await asyncio.gather(cat.say("one"), ben.say("two"), ana.say("three"))
            server.command("damage ana 500")
            await ben.next_event(events.Downed)
            rescue = asyncio.create_task(ben.rescue("ana"))
            await cat.goto(2, 64, -2)
        await rescue
        return server.events, server.state("players"), ben.view.tick, ben.view.position


async def test_the_same_script_gives_the_same_game(server):
    first = await skirmish(server, 0)
    assert {"chat", "downed", "left", "revived"} <= {event["event"] for event in first[0]}
    server.reset()
    assert await skirmish(server, 0.07) == first


async def test_each_thing_takes_the_ticks_that_it_should(server, ana):
    assert ana.view.tick == 1
    await ana.say("hello")
    assert server.expect("chat", player="ana")["tick"] == ana.view.tick == 2
    await ana.wait(5)
    assert server.step(3) == ana.view.tick == 10
    for _ in range(4):
        await ana.step(Input(x=127))
        server.step()
        assert server.state("players.ana.x") == ana.view.position.x
    async with server.join("ben"):
        assert ana.view.tick == 15
    assert server.expect("left", player="ben")["tick"] == 16


async def test_a_waiting_bot_hears_of_a_refused_command_and_of_a_kick(server, ana):
    server.command("kill nobody")
    with pytest.raises(CommandError, match="nobody"):
        await ana.wait(5)
    await ana.say("still here")
    server.command("kick ana")
    with pytest.raises(Disconnected, match="kicked"):
        await ana.wait()
    with pytest.raises(Disconnected, match="bad_name"):
        async with server.join("a b"):
            pass


async def test_what_a_timeout_raises_during_a_tick_reaches_the_test(server, ana, monkeypatch):
    monkeypatch.setattr(server._lockstep, "_ask", lambda *_: pytest.fail("time is up"))
    with pytest.raises(pytest.fail.Exception, match="time is up"):
        await ana.wait()
    monkeypatch.undo()


async def test_a_lockstep_drives_a_server_that_someone_else_started(server):
    with Lockstep(server.admin_address, (server.data / "admin.token").read_text()) as lockstep:
        async with secondwind.join(server.address, "ana", lockstep=lockstep) as ana:
            lockstep.command("tp ana 200 64 0")
            assert lockstep.step() == 2
            assert ana.view.block(260, 63, 0) == "stone"
    with Lockstep(server.admin_address, "wrong") as lockstep:  # noqa: SIM117
        with pytest.raises(CommandError, match=r"admin\.token"):
            lockstep.step()


async def test_join_gives_up_on_a_game_that_nobody_steps(server):
    with pytest.raises(Frozen, match=r"frozen at tick 0.*tick resume"):
        async with secondwind.join(server.address, "ana", frozen_timeout=0.1):
            pass


@pytest.mark.secondwind(frozen=False)
async def test_an_action_says_that_it_waits_for_a_frozen_game_and_then_goes_on(server, ana, caplog):
    server.command("tick freeze")
    kept, cancelled = (asyncio.create_task(ana.say(text)) for text in ("one", "two"))
    await ana.until(lambda: "the game is frozen at tick" in caplog.text)
    cancelled.cancel()
    with pytest.raises(asyncio.CancelledError, match="frozen"):
        await cancelled
    server.command("tick resume")
    await kept
    assert caplog.text.count("frozen at") == 1
