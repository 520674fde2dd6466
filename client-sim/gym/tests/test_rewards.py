import pytest
from playing import act, on_flat

from secondwind_sim import parallel_env

TEAMS = [{"name": "red"}, {"name": "blue"}]


@pytest.mark.parametrize(
    ("pattern", "paid"),
    [
        ("revived", [0, 1, 2, 3]),
        ("revived by=me", [0]),
        ("revived player=me", [2]),
        ("revived player=ally", [0]),
        ("revived by=us method=channel", [0, 2]),
        ("revived by=them", [1, 3]),
        ("revived player=agent_1", []),
        ("revived method=item", []),
        ("downed", []),
    ],
)
def test_a_reward_goes_to_the_agents_whom_its_pattern_fits(pattern, paid):
    # Joiners take turns between the teams, so agent_0 revives a teammate here.
    env = on_flat("damage agent_2 500", agents=4, settings={"teams": TEAMS}, rewards={pattern: 2})
    env.reset(seed=0)
    _, totals = act(env, "revive_1", 70)
    assert list(totals.values()) == [2 if agent in paid else 0 for agent in range(4)]


def test_a_weight_can_be_for_each_unit_of_a_field():
    rewards = {"healed target=me per=amount": 0.5, "treated item=bandage": 100}
    env = on_flat("damage agent_0 50", "give agent_0 bandage", rewards=rewards)
    env.reset(seed=0)
    assert act(env, "bandage_0", 90)[1] == {"agent_0": 110}


def test_approach_pays_for_each_block_and_takes_it_back():
    env = on_flat("tp agent_1 20.5 64 0.5", "damage agent_1 500", agents=2, approach_reward=2)
    env.reset(seed=0)
    assert act(env, "run_east", 20)[1]["agent_0"] == pytest.approx(12)
    assert act(env, "run_west", 20)[1]["agent_0"] == pytest.approx(-12)


@pytest.mark.parametrize(
    ("rewards", "cause"),
    [
        ({"revive": 1}, "no event `revive`"),
        ({"": 1}, "names no event"),
        ({"revived me": 1}, "`me` is not `key=value`"),
        ({"revived who=me": 1}, "no `revived` field `who`"),
        ({"revived by=myself": 1}, "no `myself`; there are me, ally"),
        ({"treated item=plaster": 1}, "no `plaster`"),
        ({"round_ended team=me": 1}, "no `me`; there are us, them"),
        ({"damaged per=cause": 1}, "no number `cause`"),
        ({"revived": float("nan")}, "must be finite"),
    ],
)
def test_a_reward_that_could_never_be_paid_is_refused(rewards, cause):
    with pytest.raises(ValueError, match=cause):
        parallel_env(rewards=rewards)


def test_a_reward_may_name_an_npc_by_kind_or_tag():
    rewards = {"npc_died npc=boss": 1, "npc_died npc=gunner": 1, "npc_died npc=pet": 1}
    parallel_env(world="outpost", commands=["summon bear 0 64 0 --tag pet"], rewards=rewards)
