"""The fixture's hold on the server, and what it says when a test fails."""

import asyncio
import json
import re
from pathlib import Path

import pytest

import secondwind
from secondwind import CommandError, Disconnected
from secondwind.movement import Input
from secondwind.testing._spelling import check_spelling


@pytest.mark.secondwind(frozen=True)
async def test_an_outside_client_is_let_in_by_a_step(server):
    async def play():
        async with secondwind.join(server.address, "ana") as ana:
            await ana.next_event(secondwind.events.Downed)

    client = asyncio.create_task(asyncio.to_thread(asyncio.run, play()))
    await asyncio.sleep(0)
    server.wait_for_players(1)
    assert server.expect("joined", player="ana")["tick"] == 1
    with pytest.raises(AssertionError, match=r"within 3 ticks(?s:.*)ana.*taken already"):
        server.expect("joined", within=3)
    assert server.step(0) == 4
    server.command("damage ana 500")
    assert server.expect("downed")["tick"] == 5
    await client


@pytest.mark.secondwind(frozen=True)
async def test_expect_matches_as_a_scenario_does(secondwind_server):
    server = secondwind_server
    async with server.join("ana"):
        server.command("summon bear 1.5 64 0.5")
        server.command("damage ana 0.3333")
        assert server.expect("damaged", amount=1 / 3)["by"] is None
        assert server.expect("damaged", by="bear")["by"].startswith("bear#")


def test_expect_waits_for_a_running_game_and_step_is_refused(server):
    with pytest.raises(CommandError, match="tick freeze"):
        server.step()
    with pytest.raises(AssertionError, match="there was no `downed`"):
        server.expect("downed", within=1)
    with pytest.raises(ValueError, match="donwed"):
        server.expect("donwed", within=10**6)


@pytest.mark.secondwind(frozen=True, seed=7)
async def test_restart_keeps_the_game_and_reset_does_not(server, ana):
    server.command("give ana dirt 3")
    server.step(9)
    server.restart()
    with pytest.raises(Disconnected, match="stopping"):
        await ana.wait()
    async with server.join("ana") as ana:
        assert (ana.view.tick, ana.view.count("dirt")) == (11, 3)
        assert [server.expect("joined")["tick"] for _ in range(2)] == [1, 11]
        server.reset(seed=8)
        with pytest.raises(Disconnected, match="reset"):
            await ana.wait()
    assert server.events == []
    async with server.join("ana") as ana:
        assert (ana.view.tick, ana.view.count("dirt")) == (1, 0)


@pytest.mark.secondwind("terrain.kind=hills", frozen=True, seed=7)
async def test_the_seed_shapes_the_world(server):
    async def ground():
        async with server.join("ana") as ana:
            return [ana.view.block(x, y, 30) for x in range(-40, 40) for y in range(50, 80)]

    first = await ground()
    server.reset(seed=8)
    assert await ground() != first
    server.reset(seed=7)
    assert await ground() == first


def test_failures_say_why_and_leave_a_report(pytester):
    pytester.makefile(".lua", fault='game.on("joined", function() error("oops") end)')
    pytester.makepyfile("""
        import asyncio
        import pytest
        from pathlib import Path

        pytestmark = pytest.mark.secondwind(f"scripts=['{Path('fault.lua').resolve()}']")

        async def visit(server):
            async with server.join("ana"):
                pass

        @pytest.mark.secondwind(fozen=True)
        def test_typo(secondwind_server): ...

        def test_unnoticed(secondwind_server):
            asyncio.run(visit(secondwind_server))

        @pytest.mark.secondwind(frozen=True)
        def test_stepped(secondwind_server):
            asyncio.run(visit(secondwind_server))

        def test_expected(secondwind_server):
            asyncio.run(visit(secondwind_server))
            secondwind_server.expect("script_failed")
    """)
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(errors=1, failed=2, passed=1)
    result.stdout.fnmatch_lines(["*no keyword `fozen`*frozen*", *["E*ScriptFailed*oops*"] * 2])
    pages = [Path(it) for it in re.findall(r"^report: (.*)", result.stdout.str(), re.MULTILINE)]
    assert sorted(pages) == sorted(pytester.path.glob("secondwind-reports/*.html"))
    assert ["oops" in page.read_text() for page in pages] == [True, True]


@pytest.mark.parametrize(
    ("event", "fields", "words"),
    [
        ("donwed", {}, "did you mean `downed`"),
        ("downed", {"playr": "ana"}, "did you mean `player`"),
        ("died", {"reason": "time_out"}, "did you mean `timeout`"),
    ],
)
def test_a_misspelt_expectation_is_refused(event, fields, words):
    with pytest.raises(ValueError, match=words):
        check_spelling(event, fields)


def test_every_event_that_the_server_writes_can_be_expected():
    golden = Path(__file__).parents[3] / "protocol/tests/golden.json"
    vectors = json.loads(golden.read_text("utf-8"))["vectors"]
    events = [it["value"] for name, it in vectors.items() if name.startswith("Event::")]
    assert len(events) > 50
    for event in events:
        name, fields = (event, {}) if isinstance(event, str) else next(iter(event.items()))
        check_spelling(name, fields)


@pytest.mark.parametrize("transport", ["address", "websocket_address"])
@pytest.mark.secondwind(link="rtt=100,loss=20", flags=["--max-connections", "1"])
async def test_a_link_and_any_flag_hold_for_both_transports(server, transport):
    address = getattr(server, transport)
    async with secondwind.join(address, "ana") as ana:
        await ana.goto(3, 64, 0)
        server.command("give ana dirt 3")
        await ana.sync()
        assert ana.view.count("dirt") == 3
        assert server.state("connections.ana.round_trip_ms") >= 100
        await ana.until(lambda: server.state("connections.ana.loss_percent") > 0)
        with pytest.raises(Disconnected, match="full"):
            async with secondwind.join(address, "ben"):
                pass


@pytest.mark.secondwind(link="wifi", frozen=True)
async def test_lockstep_counts_the_same_ticks_on_a_bad_link(server, ana):
    for _ in range(10):
        await ana.step(Input(x=127))
        server.step()
    assert (ana.view.tick, server.state("players.ana.x")) == (11, pytest.approx(2.5))
