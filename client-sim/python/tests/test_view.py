"""What a bot is told about a fight, by the real server."""

import asyncio
from math import dist
from pathlib import Path

import pytest

from secondwind import Vec, events, requests
from secondwind.movement import Aim, Input

rules = pytest.mark.secondwind


async def test_others_see_where_a_bot_looks_and_what_it_holds(server, ana, ben):
    server.command("give ana sword")
    await ana.equip("sword")
    aim = Aim.toward(1, 2, -3)
    await ana.step(Input(), aim)
    await ben.until(lambda: (it := ben.view.entities.get(ana.view.me.id)) and it.aim == aim)
    seen = ben.view.entities[ana.view.me.id]
    assert (seen.held, seen.stance, seen.facing) == ("sword", "standing", aim.facing())
    server.command("tp ana 5.5 64 0.5")
    await ben.sync()
    assert ben.view.entities[seen.id].teleports != seen.teleports


@rules("rules.preset=squad", "rules.revive.channel_seconds=30")
async def test_an_offer_says_why_not_until_it_can_be_taken(server, ana, ben):
    def advised():
        (offer,) = (it for it in ben.view.offers if it.advised)
        return offer

    server.command("tp ana 6.5 64 0.5")
    server.command("damage ana 500")
    await ben.sync()
    assert (advised().target, advised().refusal) == (ana.view.me.id, "out_of_reach")
    assert ben.view.entities[ana.view.me.id].stance == "crawling"
    await ben.goto(5, 64, 0)
    await ben.until(lambda: advised().refusal is None)
    reviving = asyncio.create_task(ben.request(advised().request))
    await ana.until(lambda: ana.view.entities[ben.view.me.id].work == "revive")
    reviving.cancel()


@rules("rules.combat.pvp=true", "items.bow.weapon.shot.speed=10")
async def test_a_shot_is_seen_heard_and_felt(server, ana, ben):
    for line in "team ana red", "tp ben 10.5 64 0.5", "give ana bow", "give ana arrow":
        server.command(line)
    await ana.equip("bow")
    await ana.request(requests.Shoot(Vec(10.5, 65.6, 0.5)))

    def flights():
        return [it.flight for it in ben.view.entities.values() if it.flight]

    await ben.until(flights)
    assert flights() == [("bow", ana.view.me.id, (10, 0, 0))]
    await ben.until(lambda: ben.view.hurts and len(ben.view.cues) == 2)
    heard = [(cue.kind, cue.body) for cue in ben.view.cues]
    assert heard == [("shot", ana.view.me.id), ("hit", ben.view.me.id)]
    (hurt,) = ben.view.hurts
    assert hurt.zone == "head"
    assert dist(hurt.direction, (-1, 0, 0)) < 0.2


async def test_breath_runs_only_under_water(server, ana):
    server.command("fill 0 64 0 0 66 0 water")
    await ana.until(lambda: ana.view.breath_ends)
    assert 0 < ana.view.breath_ends - ana.view.tick <= 201
    server.command("tp ana 5.5 64 0.5")
    await ana.until(lambda: ana.view.breath_ends is None)


async def test_a_teammate_is_known_at_any_distance(server, ana, ben):
    server.command("damage ben 30")
    server.command("tp ben 300.5 64 0.5")
    await ana.until(lambda: ben.view.me.id in ana.view.teammates)
    far = ana.view.teammates[ben.view.me.id]
    assert (far.pos, far.health) == ((300.5, 64, 0.5), 70)


async def test_only_the_team_hears_team_chat(server, ana, ben):
    async with server.join("cat") as cat:
        server.command("team cat red")
        await ana.say_to_team("left")
        await ben.say("hello")
        assert await ben.next_event(events.TeamChat) == events.TeamChat("ana", "left")
        assert await cat.next_event((events.TeamChat, events.Chat)) == events.Chat("ben", "hello")


@rules("rules.death.respawn_seconds=60")
async def test_the_dead_follow_the_teammate_they_choose(server, ana, ben):
    async with server.join("cat") as cat:
        server.command("tp cat 100.5 64 0.5")
        server.command("kill ana")
        for teammate in cat, ben:
            await ana.follow(teammate.view.me.name)
            await ana.sync()
            assert ana.view.following == teammate.view.me.id
            assert ana.view.position == teammate.view.position


async def test_an_operator_s_words_reach_only_those_they_are_for(server, ana, ben):
    for line in "line ana Shield: 60", "tell ana psst", "banner Run":
        server.command(line)
    words = events.Told, events.Banner
    assert await ana.next_event(words) == events.Told("ana", "psst")
    assert await ben.next_event(words) == events.Banner(None, "Run")
    assert (ana.view.line, ben.view.line) == ("Shield: 60", None)
    server.command("line ana")
    await ana.until(lambda: ana.view.line is None)


@rules("rules.preset=squad", f"scripts=['{Path(__file__).with_name('not-yet.lua')}']")
async def test_an_offer_gives_a_script_s_reason(server, ana, ben):
    server.command("damage ana 500")
    await ben.sync()
    (offer,) = (it for it in ben.view.offers if isinstance(it.request, requests.Revive))
    assert (offer.refusal, offer.reason) == ("not_allowed", "not yet, ben")
