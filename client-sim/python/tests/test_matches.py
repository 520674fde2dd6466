"""A server of many matches."""

import pytest

from secondwind import Disconnected


@pytest.mark.secondwind(matches=3)
async def test_a_private_match_is_joined_by_its_code_until_it_closes(server):
    async with server.join("ana", world="flat", private=True) as ana:
        code = ana.view.match_code
        async with server.join("ben", match=code) as ben, server.join("cat") as cat:
            assert ben.view.match_code == code != cat.view.match_code
            assert set(ben.view.players) == {"ana", "ben"}
        server.command(f"match close {code}")
        with pytest.raises(Disconnected, match="match_closed"):
            await ana.until(lambda: False)
    with pytest.raises(Disconnected, match="no_such_match"):
        async with server.join("ana", match=code):
            pass


@pytest.mark.secondwind(matches=2, frozen=True)
async def test_each_match_is_stepped_in_lockstep_on_its_own(server):
    red, blue = (
        server.in_match(server.command(f"match create flat --id {code}"))
        for code in ("red", "blue")
    )
    async with red.join("ana") as ana, blue.join("ben"):
        red.command("damage ana 500")
        assert red.step(10) == 11
        assert ana.view.me.state == "downed"
        red.expect("downed", player="ana")
        assert (blue.state("tick"), [event["event"] for event in blue.events]) == (1, ["joined"])


@pytest.mark.secondwind(matches=3, frozen=True)
async def test_a_frozen_server_steps_all_its_matches_however_they_were_joined(server):
    async with server.join("ana", private=True) as ana, server.join("ben") as ben:
        assert ana.view.match_code != ben.view.match_code
        assert (ana.view.tick, ben.view.tick) == (2, 1)
        await ana.goto(3, 64, 0)
        assert ben.view.tick == ana.view.tick - 1

        bens = server.in_match(ben.view.match_code)
        bens.command("damage ben 500")
        before = ana.view.tick
        bens.step(5)
        assert (ana.view.tick, ben.view.me.state) == (before, "downed")
        assert server.step(2) == ben.view.tick == before + 6
        assert server.expect("downed", match=ben.view.match_code)["player"] == "ben"
