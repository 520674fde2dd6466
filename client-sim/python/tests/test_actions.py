"""Each thing that a bot can do, against the real server."""

import asyncio
from contextlib import AsyncExitStack
from math import dist

import pytest

from secondwind import Cell, Interrupted, NoPath, Refused, events, requests
from secondwind.movement import Input

rules = pytest.mark.secondwind
SQUAD = rules("rules.preset=squad", "rules.revive.channel_seconds=0.5")


def position(server, name):
    return tuple(server.state(f"players.{name}")[axis] for axis in "xyz")


async def refusal(action):
    with pytest.raises(Refused) as refused:
        await action
    return refused.value.reason


async def test_terrain_follows_edits_and_comes_whole_after_a_teleport(server, ana):
    kinds = ["dirt", "wood", "sand", "water", "grass"]
    for x, kind in enumerate(kinds):
        server.command(f"setblock {x} 70 -3 {kind}")
        server.command(f"fill {300 + x} {63 + 16 * x} 3 {300 + x} 140 3 {kind}")
    await ana.sync()
    assert [ana.view.block(x, 70, -3) for x in range(5)] == kinds
    server.command("tp ana 300.5 64 0.5")
    await ana.sync()
    for top in range(5):
        row = [ana.view.block(300 + x, 63 + 16 * top, 3) for x in range(top + 1)]
        assert row == kinds[: top + 1]
    assert ana.view.block(0, 70, -3) == "bedrock"


async def test_entities_come_with_their_kinds_and_go(server, ana):
    server.command("summon dummy 5.5 64 0.5 --tag bob")
    server.command("give ana arrow 5")
    await ana.request(requests.Drop("arrow", 3))
    await ana.sync()
    seen = {(it.look, it.kind, it.amount) for it in ana.view.entities.values()}
    assert seen == {("npc", "dummy", 100), ("item", "arrow", 3)}
    bob = ana.view.entities[ana.view.npcs["bob"].id]
    assert bob.pos == (5.5, 64, 0.5)
    server.command("remove bob")
    await ana.sync()
    assert (bob.id in ana.view.entities, ana.view.npcs) == (False, {})


async def test_the_server_ends_a_walk_exactly_where_it_was_predicted_to(server, ana):
    server.command("fill 2 64 -5 2 66 5 wood")
    await ana.sync()
    for _ in range(12):
        await ana.step(Input.toward(3, 1))
    predicted = ana.view.position
    assert predicted.x == 1.7
    await ana.until(lambda: position(server, "ana") == predicted)


async def test_a_path_goes_round_lava_through_water_and_over_a_wall(server, ana):
    for box in (
        "-2 60 -2 12 68 3 stone",
        "0 64 0 10 68 1 air",
        "2 63 0 2 63 0 lava",
        "4 61 0 5 63 1 water",
        "7 64 0 7 64 1 dirt",
        "8 64 0 8 65 1 dirt",
    ):
        server.command(f"fill {box}")
    server.command("tp ana 0.5 64 0.5")
    await ana.sync()
    await ana.goto(10, 64, 0, sprint=True)
    assert dist(position(server, "ana"), (10.5, 64, 0.5)) < 1
    assert ana.view.status.health == 100


@rules("rules.player.walk_speed=19", "rules.player.sprint_speed=19")
async def test_a_fast_bot_walks_beyond_the_terrain_that_it_began_with(server, ana):
    await ana.goto(-100, 64, 7)
    assert dist(position(server, "ana"), (-99.5, 64, 7.5)) < 1


async def test_a_place_with_no_way_to_it_is_no_path(server, ana):
    server.command("fill 3 64 -1 5 66 1 stone")
    server.command("fill 4 64 0 4 65 0 air")
    await ana.sync()
    with pytest.raises(NoPath):
        await ana.goto(4, 64, 0)


async def test_a_bot_digs_and_builds(server, ana):
    await ana.request(requests.Break(Cell(2, 63, 0)))
    await ana.request(requests.Place(Cell(0, 64, 2), "stone"))
    assert [server.state(f"blocks.{cell}") for cell in ("2,63,0", "0,64,2")] == ["air", "stone"]
    assert await refusal(ana.request(requests.Break(Cell(20, 63, 0)))) == "out_of_reach"


async def test_a_bot_fights_a_bear_to_the_death(server, ana):
    server.command("give ana sword")
    server.command("summon bear 8.5 64 3.5 --tag bruno")
    await ana.equip("sword")
    await ana.sync()
    await ana.fight("bruno")
    assert await ana.next_event(events.NpcDied) == events.NpcDied("bruno", "ana")
    assert server.state("players.ana.durability.sword") == 97


async def test_a_fight_that_could_do_no_harm_is_refused(ana, ben):
    assert await refusal(ben.fight("ana")) == "not_allowed"
    assert await refusal(ben.fight("nobody")) == "no_target"


@rules("rules.preset=royale", "rules.combat.friendly_fire=true", "rules.combat.fist_damage=60")
async def test_a_fight_with_a_player_ends_when_they_are_down(server, ana, ben):
    async with server.join("cat"):
        await ben.fight("ana")
        assert server.state("players.ana.state") == "downed"


async def test_a_down_in_limbo_cannot_walk_and_can_give_up(server, ana):
    assert await refusal(ana.give_up()) == "not_downed"
    server.command("damage ana 500")
    await ana.next_event(events.Downed)
    assert (ana.view.position.y, ana.view.status.page.seconds_left) == (318, 60)
    assert await refusal(ana.goto(5, 64, 5)) == "downed"
    await ana.give_up()
    assert (await ana.next_event(events.Died)).reason == "gave_up"
    await ana.next_event(events.Respawned)
    await ana.goto(2, 64, 0)
    assert dist(position(server, "ana"), (2.5, 64, 0.5)) < 1


@SQUAD
async def test_a_downed_bot_crawls_into_range_and_is_revived(server, ana, ben):
    server.command("tp ana 3.5 64 0.5")
    server.command("damage ana 500")
    await ana.next_event(events.Downed)
    assert await refusal(ben.revive("ana")) == "out_of_reach"
    await ana.goto(2, 64, 0)
    await ben.revive("ana")
    revived = await ana.next_event(events.Revived)
    assert (revived.by, revived.method, ana.view.status.health) == ("ben", "channel", 40)


@rules("rules.preset=squad", "rules.revive.channel_seconds=30")
async def test_a_hit_interrupts_a_revive_and_cancelling_lets_go(server, ana, ben):
    server.command("damage ana 500")
    reviving = asyncio.create_task(ben.revive("ana"))
    await ana.next_event(events.ReviveStarted)
    server.command("damage ben 1")
    with pytest.raises(Interrupted, match="damaged"):
        await reviving
    reviving = asyncio.create_task(ben.revive("ana"))
    await ana.next_event(events.ReviveStarted)
    reviving.cancel()
    assert (await ana.next_event(events.ReviveInterrupted)).reason == "released"


@rules("rules.preset=squad", "rules.self_revive.seconds=0.2")
async def test_a_bot_revives_itself_with_a_kit(server, ana):
    server.command("damage ana 500")
    assert await refusal(ana.use("revive_kit")) == "no_item"
    server.command("give ana revive_kit")
    await ana.use("revive_kit")
    assert (ana.view.me.state, ana.view.count("revive_kit")) == ("alive", 0)


@rules("items.bandage.treatment.seconds=0.2")
async def test_a_bot_bandages_another(server, ana, ben):
    server.command("give ben bandage")
    server.command("damage ana 50")
    await ben.use("bandage", on="ana")
    assert server.state("players.ana.health") == 70


@rules(
    "rules.preset=casualty",
    "items.bandage.treatment.seconds=0.2",
    "items.epinephrine.treatment.seconds=0.2",
    "items.epinephrine.treatment.resilience.seconds=1",
)
async def test_a_rescue_treats_an_unconscious_player_until_they_wake(server, ana, ben):
    server.command("damage ana 500")
    await ben.next_event(events.Downed)
    assert await refusal(ben.rescue("ana")) == "no_item"
    server.command("give ben bandage 5")
    server.command("give ben epinephrine")
    await ben.sync()
    await ben.rescue("ana")
    assert (await ana.next_event(events.Revived)).method == "woke"
    assert (ben.view.count("bandage"), ben.view.count("epinephrine")) == (3, 0)


@SQUAD
@pytest.mark.parametrize(
    ("command", "method"),
    [
        ("give ben syringe", "item"),
        pytest.param("class ben medic", "skill", marks=rules("classes.medic.revive.seconds=0.2")),
    ],
)
async def test_a_rescue_uses_what_the_rescuer_has(server, ana, ben, command, method):
    for line in command, "tp ana 6.5 64 0.5", "damage ana 500":
        server.command(line)
    await ben.next_event(events.Downed)
    await ben.rescue("ana")
    assert (await ana.next_event(events.Revived)).method == method


@rules("rules.preset=squad", "rules.revive.channel_seconds=2")
async def test_a_rescue_that_is_refused_as_busy_waits_for_its_turn(server, ana, ben):
    async with server.join("cat") as cat:
        server.command("damage ana 500")
        await cat.next_event(events.Downed)
        hogging = asyncio.create_task(cat.revive("ana"))
        await ben.next_event(events.ReviveStarted)
        rescuing = asyncio.create_task(ben.rescue("ana"))
        assert (await ben.next_event(events.Refused)).reason == "busy"
        await cat.request(requests.Release())
        with pytest.raises(Interrupted):
            await hogging
        await rescuing
        assert (await ana.next_event(events.Revived)).by == "ben"


@SQUAD
async def test_a_rescue_that_the_rules_do_not_allow_says_why(server, ana, ben):
    server.command("team ana red")
    server.command("damage ana 500")
    await ben.sync()
    assert await refusal(ben.rescue("ana")) == "not_teammate"


@SQUAD
async def test_a_rescue_reaches_a_patient_who_is_too_far_down_the_list_for_an_offer(
    server, ana, ben
):
    async with AsyncExitStack() as others:
        for name in "cdefghij":
            await others.enter_async_context(server.join(name))
            server.command(f"damage {name} 500")
        server.command("tp ana 9.5 64 0.5")
        server.command("damage ana 500")
        await ben.sync()
        assert ana.view.me.id not in {offer.target for offer in ben.view.offers}
        await ben.rescue("ana")
        assert server.state("players.ana.state") == "alive"


async def test_a_rescue_is_moot_once_the_patient_has_died(server, ana, ben):
    server.command("tp ana 100.5 64 0.5")
    server.command("damage ana 500")
    await ben.next_event(events.Downed)
    rescuing = asyncio.create_task(ben.rescue("ana"))
    await ben.until(lambda: ben.view.position.x > 1)
    await ana.give_up()
    with pytest.raises(Interrupted, match="moot"):
        await rescuing
