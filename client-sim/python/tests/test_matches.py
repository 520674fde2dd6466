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
