"""Logging in and leaving, and the fixture as its users meet it."""

import pytest

import secondwind
from secondwind import Disconnected, WrongFingerprint, events, requests
from secondwind.movement import Aim, Input
from secondwind.pytest_plugin import CommandError


async def test_a_bot_that_has_joined_knows_itself_and_the_world(server, ana):
    view = ana.view
    assert (view.me.name, view.status.health, view.position) == ("ana", 100, (0.5, 64, 0.5))
    assert (view.briefing["world"], view.round.number) == ("flat", 0)
    assert [view.block(-9, y, 9) for y in (63, 64)] == ["stone", "air"]
    async with server.join("ben") as ben:
        await ben.say("naïve ☃")
    assert await ana.next_event(events.Chat) == events.Chat("ben", "naïve ☃")
    assert await ana.next_event(events.Left) == events.Left("ben")
    assert list(view.players) == ["ana"]


async def test_a_server_with_another_fingerprint_hears_no_hello(server):
    with pytest.raises(WrongFingerprint, match=server.fingerprint):
        async with secondwind.join(server.address, "ana", fingerprint="0" * 64):
            pass
    assert server.state("players") == {}


async def test_the_keyring_keeps_the_name_and_notices_a_changed_server(server, home):
    async with secondwind.join(server.address, "ana"):
        pass
    pin = home / "servers" / server.address.replace(":", "_")
    pin.write_bytes(b"\xef\xbb\xbf" + pin.read_bytes().strip() + b"\r\n")
    async with secondwind.join(server.address, "ana"):
        pass
    pin.write_text("0" * 64)
    with pytest.raises(WrongFingerprint, match="delete"):
        async with secondwind.join(server.address, "ana"):
            pass


@pytest.mark.parametrize(("name", "why"), [("ana", "wrong_secret"), ("a b", "bad_name")])
async def test_a_refused_login_says_why(server, ana, name, why):
    with pytest.raises(Disconnected) as ended:
        async with secondwind.join(server.address, name):
            pass
    assert ended.value.why == why


async def test_a_display_name_is_shown_unless_it_is_someone_else_s_name(server, ana):
    async with server.join("ben", display_name="Бен ☃"):
        await ana.sync()
        assert [ana.view.display_name(name) for name in ("ana", "ben")] == ["ana", "Бен ☃"]
    with pytest.raises(Disconnected, match="bad_name"):
        async with server.join("cat", display_name="ana"):
            pass


async def test_a_kick_ends_a_walk_and_every_later_action(server, ana):
    server.command("kick ana")
    for action in ana.goto(400, 64, 0), ana.say("hello?"), ana.next_event(events.Died):
        with pytest.raises(Disconnected) as ended:
            await action
        assert ended.value.why == "kicked"


async def test_what_cannot_be_sent_fails_without_costing_the_connection(ana):
    for action in (
        ana.say("x" * 3000),
        ana.request(requests.Drop("dirt", -1)),
        ana.request(requests.Place(secondwind.Cell(0, 64, 2), "cheese")),
        ana.step(Input(x=200)),
        ana.step(Input(), Aim(yaw=-1)),
    ):
        with pytest.raises(ValueError, match=r"limit|is not"):
            await action
    await ana.say("still here")
    assert (await ana.next_event(events.Chat)).text == "still here"


async def test_an_operator_gets_the_reply_to_a_command(server, ana):
    server.command("op ana")
    await ana.say("/state players.ana.health")
    await ana.until(lambda: ana.view.notices)
    assert float(ana.view.notices[0]) == 100


def test_a_refused_command_raises(server):
    with pytest.raises(CommandError, match="nobody"):
        server.command("kill nobody")


def test_the_fixture_shows_why_a_server_did_not_start(pytester):
    pytester.makepyfile("""
        import pytest

        @pytest.mark.secondwind("rules.down.secnods=3")
        def test_it(secondwind_server): ...
    """)
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines(["*did not start*", "*secnods*"])
