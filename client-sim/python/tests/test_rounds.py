"""The lobby, the ring and the end of a round, on the real server."""

import pytest

from secondwind import Refused, Vec, events, hud

rules = pytest.mark.secondwind
pytestmark = rules("rules.round.enabled=true")

LOBBY = (
    'teams=[{name="red", spawn=[-40.5, 64, 0.5]}, {name="blue", spawn=[40.5, 64, 0.5]}]',
    "rules.round.min_players=2",
    "rules.round.ready_seconds=600",
    "rules.round.countdown_seconds=0.5",
    "rules.round.team_choice=true",
    "rules.round.team_size=1",
    'rules.round.class_choice=["soldier", "medic"]',
)


@rules(*LOBBY, "rules.visibility.walls=true")
async def test_bots_choose_in_the_lobby_and_play_once_all_are_ready(ana, ben):
    assert (ben.view.round.status, ben.view.me.state) == ("waiting", "dead")
    assert (ben.view.lobby.players, ben.view.lobby.teams) == (2, ["red", "blue"])
    await ana.choose_team("blue")
    with pytest.raises(Refused, match="team_full"):
        await ben.choose_team("blue")
    await ana.choose_class("medic")
    await ana.ready()
    assert ana.view.lobby.members[0] == hud.LobbyMember(ana.view.me.id, True, "blue", "medic")

    await ben.ready()
    assert await ana.next_event(events.CountdownStarted) == events.CountdownStarted(0.5)
    await ana.until(lambda: ana.view.lobby is None)
    assert (ana.view.me.team, ana.view.status.class_) == ("blue", "medic")
    await ana.goto(42, 64, 0)
    with pytest.raises(Refused, match="round_underway"):
        await ana.choose_team(None)


@rules(*LOBBY)
async def test_join_returns_in_a_lobby_that_lacks_players(ana):
    assert (ana.view.lobby.players, ana.view.lobby.needed, ana.view.lobby.starts) == (1, 2, None)
    assert ana.view.ring_now is None
    await ana.say("/who")
    assert ana.view.notices[-1] == "1 online\nana (in the lobby)"


@rules(
    "rules.ring.centre=[20.5, 64, 0.5]",
    "rules.ring.radius=30",
    "rules.ring.phases=[{wait_seconds=0.5, close_seconds=2, radius=10, damage=5}]",
)
async def test_the_ring_hurts_once_it_has_passed(ana):
    ring = ana.view.ring
    assert await ana.next_event(events.RingClosing) == events.RingClosing(1, 20.5, 0.5, 10)
    hit = await ana.next_event(events.Damaged)
    assert (hit.cause, hit.amount) == ("ring", 5)
    assert ring.at(hit.tick).depth(ana.view.position) <= 0
    assert ring.at(hit.tick - 20).depth(ana.view.position) > 0
    await ana.until(lambda: ana.view.ring_now == hud.Circle(20.5, 0.5, 10))


@rules("rules.round.limit_seconds=1", "rules.round.restart_seconds=600")
async def test_a_round_ends_when_its_time_is_up(ana):
    start = await ana.next_event(events.RoundStarted)
    end = await ana.next_event(events.RoundEnded)
    assert (end.reason, end.tick - start.tick) == ("time_limit", 20)


def test_the_ring_waits_and_then_moves_evenly():
    start, end = hud.Circle(0, 0, 40), hud.Circle(8, -4, 20)
    ring = hud.ClosingRing(1, 1, start, end, closes=100, closed=140, damage=1)
    assert [ring.at(tick) for tick in (0, 110, 500)] == [start, hud.Circle(2, -1, 35), end]
    assert end.depth(Vec(11, 300, 0)) == 15


async def test_only_the_team_is_told_who_leads(server, ana, ben):
    await ana.lead()
    await ben.until(lambda: ben.view.leaders == [ana.view.me.id])
    server.command("team ben red")
    await ben.sync()
    assert (ana.view.leaders, ben.view.leaders) == ([ana.view.me.id], [])
    await ana.lead(False)
    assert ana.view.leaders == []
