import pytest
from playing import act, body, entities, on_flat, on_offer, squad

from secondwind_sim import BLOCKS, parallel_env


def first_sight(env):
    return env.reset(seed=0)[0]["agent_0"]


def test_blocks_are_indexed_by_x_z_and_y_around_the_feet():
    blocks = first_sight(on_flat("setblock 3 65 -1 wood"))["blocks"]
    assert BLOCKS[blocks[4 + 3, 4 - 1, 2 + 1]] == "wood"
    assert (blocks[:, :, :2] == BLOCKS.index("stone")).all()
    assert (blocks[:, :, 2:] != BLOCKS.index("air")).sum() == 1


def test_a_change_to_the_terrain_is_seen_by_one_who_stands_still():
    rules = {"rules.preset": "gravestone", "rules.down.seconds": 1}
    env = on_flat("tp agent_1 2.5 64 0.5", "damage agent_1 500", agents=2, settings=rules)
    assert BLOCKS.index("gravestone") in first_sight(env)["blocks"]
    assert BLOCKS.index("gravestone") not in act(env, steps=30)[0]["blocks"]


def test_walking_round_a_corner_brings_things_into_sight():
    env = on_flat("fill 3 64 -1 3 67 1 wood", "summon dummy 8.5 64 0.5")
    assert not entities(first_sight(env))
    observation, _ = act(env, "run_south", 25)
    assert len(entities(observation)) == 1
    assert BLOCKS.index("wood") not in observation["blocks"]


def test_the_body_says_which_ways_are_clear():
    me = body(first_sight(on_flat("setblock 2 64 0 wood", "damage agent_0 25")))
    assert (me["alive"], me["health"], me["on_ground"]) == (1, 0.75, 1)
    assert (me["clear_east"], me["clear_west"]) == (1.5 / 4, 1)


def test_what_a_wall_hides_changes_nothing_in_the_observation():
    wall = "fill 3 64 -9 3 67 9 stone"
    empty = first_sight(on_flat(wall))
    hidden = first_sight(on_flat(wall, "summon dummy 8.5 64 0.5"))
    assert all((hidden[part] == empty[part]).all() for part in empty)

    [seen] = entities(first_sight(on_flat(wall, "summon dummy -7.5 64 0.5")))
    assert (seen["npc"], seen["dx"], seen["dz"]) == (1, -8 / 32, 0)


def test_enemies_come_first_and_then_the_nearest():
    npcs = ["dummy 2.5 64 0.5", "gunner 30.5 64 0.5", "gunner 0.5 64 20.5"]
    rows = entities(first_sight(on_flat(*(f"summon {npc}" for npc in npcs))))
    assert [(row["enemy"], round(row["distance"] * 32)) for row in rows] == [
        (1, 20),
        (1, 30),
        (0, 2),
    ]


def test_a_downed_teammate_is_shown_first_at_any_distance():
    env = on_flat("tp agent_2 0.5 64 -300.5", "damage agent_2 500", agents=3)
    me, patient, standing = squad(first_sight(env))
    assert (me["downed"], patient["downed"], standing["downed"]) == (0, 1, 0)
    assert (patient["south"], patient["distance"], patient["in_reach"]) == (-1, 1, 0)
    assert squad(act(env, steps=90)[0])[1]["time_left"] == pytest.approx(0.9, abs=0.01)


def test_the_mask_follows_the_server_s_offers():
    env = on_flat("tp agent_1 5.5 64 0.5", "damage agent_1 500", agents=2)
    observations, _ = env.reset(seed=0)
    assert "revive_1" not in on_offer(observations["agent_0"])
    assert {"give_up", "run_west"} <= on_offer(observations["agent_1"])
    assert "jump" not in on_offer(observations["agent_1"])
    assert "revive_1" in on_offer(act(env, "run_east", 12)[0])


def test_a_bad_link_delays_what_an_agent_sees():
    def steps_until_seen(link):
        env = on_flat("damage agent_0 500", agents=2, link=link)
        env.reset(seed=0)
        observation, _ = act(env, "give_up")
        steps = 1
        while not body(observation)["dead"]:
            observation, _ = act(env)
            steps += 1
        return steps

    assert steps_until_seen("perfect") == 1
    assert steps_until_seen("far") >= 3


@pytest.mark.parametrize("world", ["outpost", "ridge", "island", "prison", "graveyard", "arena"])
def test_random_play_stays_inside_the_space(world):
    env = parallel_env(world=world, agents=2, bots=2, ticks_per_step=4, max_ticks=400)
    observations, _ = env.reset(seed=1)
    assert all(body(observation)["alive"] for observation in observations.values())
    space = env.action_space("agent_0")
    space.seed(1)
    while env.agents:
        actions = {agent: space.sample(seen["action_mask"]) for agent, seen in observations.items()}
        observations, *_ = env.step(actions)
        assert all(seen in env.observation_space(agent) for agent, seen in observations.items())


def test_a_step_leaves_earlier_observations_alone():
    env = on_flat()
    before = first_sight(env)
    x = body(before)["x"]
    assert body(act(env, "run_east")[0])["x"] > x
    assert body(before)["x"] == x
