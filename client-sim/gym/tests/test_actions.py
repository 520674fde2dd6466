import pytest
from playing import act, body, named, on_flat, on_offer, squad

from secondwind_sim import ACTIONS


@pytest.fixture
def beside_patient():
    env = on_flat("damage agent_1 500", agents=2)
    env.reset(seed=0)
    return env


@pytest.mark.parametrize("then", ["revive_1", "wait", "attack_0"])
def test_a_revive_is_held_through_repeats_waits_and_what_is_not_on_offer(beside_patient, then):
    act(beside_patient, "revive_1")
    assert body(act(beside_patient, then, 30)[0])["progress"] == pytest.approx(0.5, abs=0.02)
    act(beside_patient, then, 30)
    assert len(named(beside_patient.episode.events, "revive_started")) == 1
    assert beside_patient.episode.state("players.agent_1.state") == "alive"


def test_a_revive_can_be_released_and_begun_again(beside_patient):
    act(beside_patient, "revive_1", 5)
    act(beside_patient, "release", 40)
    assert named(beside_patient.episode.events, "revive_interrupted")[0]["reason"] == "released"
    act(beside_patient, "revive_1", 61)
    assert beside_patient.episode.state("players.agent_1.state") == "alive"


def test_a_drag_lasts_through_a_run():
    env = on_flat("damage agent_1 500", agents=2, settings={"rules.preset": "tactical"})
    env.reset(seed=0)
    act(env, "drag_1")
    act(env, "run_east", 60)
    assert env.episode.state("players.agent_1.x") > 3


def test_a_downed_enemy_can_be_finished():
    rules = {"rules.preset": "royale", "teams": [{"name": "red"}, {"name": "blue"}]}
    env = on_flat("damage agent_1 500", agents=4, settings=rules)
    env.reset(seed=0)
    act(env, "finish", 80)
    assert named(env.episode.events, "died")[0]["reason"] == "finished"


def test_a_jump_keeps_the_run_going_over_a_step():
    env = on_flat("fill 2 64 -2 9 64 2 stone")
    env.reset(seed=0)
    act(env, "run_east", 20)
    assert env.episode.state("players.agent_0.x") < 2
    act(env, "jump", 10)
    assert env.episode.state("players.agent_0.x") > 2


def test_attacks_go_at_the_weapon_s_pace_and_are_never_refused():
    loadout = [{"item": "sword"}, {"item": "rifle"}, {"item": "bullet", "count": 9}]
    env = on_flat("summon gunner 15.5 64 0.5", settings={"loadout": loadout})
    assert "attack_0" not in on_offer(env.reset(seed=0)[0]["agent_0"])
    assert "attack_0" in on_offer(act(env, "next_weapon")[0])
    act(env, "attack_0", 80)
    assert named(env.episode.events, "npc_died")[0]["by"] == "agent_0"
    assert not named(env.episode.events, "refused")


def test_following_the_advice_brings_a_casualty_round():
    supplies = [f"give agent_0 {item} 4" for item in ("bandage", "saline", "epinephrine")]
    wound = "damage agent_1 90 --cause projectile --zone torso"
    env = on_flat(*supplies, wound, agents=2, settings={"rules.preset": "casualty"})
    env.reset(seed=0)
    observation, _ = act(env, steps=800)
    aids = {
        "needs_bandage": "bandage_1",
        "needs_transfusion": "transfuse_1",
        "needs_dose": "dose_1",
    }
    for _ in range(200):
        advised = [aid for need, aid in aids.items() if squad(observation)[1][need]]
        observation, _ = act(env, *advised, steps=5)
    items = [event["item"] for event in named(env.episode.events, "treated")]
    assert list(dict.fromkeys(items)) == ["bandage", "saline", "epinephrine"]
    assert named(env.episode.events, "revived")[0]["method"] == "woke"


@pytest.mark.parametrize("action", [-1, len(ACTIONS), 2**70, 1.5, "wait", None])
def test_a_bad_action_is_refused_before_anything_moves(beside_patient, action):
    tick = beside_patient.episode.state("tick")
    with pytest.raises(ValueError, match="agent_1: an action is an integer from 0 to 37"):
        beside_patient.step({"agent_0": 0, "agent_1": action})
    assert beside_patient.episode.state("tick") == tick


def test_every_agent_needs_an_action(beside_patient):
    with pytest.raises(ValueError, match="an action for each of"):
        beside_patient.step({"agent_0": 0})
