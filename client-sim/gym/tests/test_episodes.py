import gymnasium
import pytest
from gymnasium.error import ResetNeeded
from playing import named, play_out, read_events

import secondwind_sim
from secondwind_sim import parallel_env


@pytest.mark.parametrize(
    ("task", "autopilot"),
    [("rescue", "medic"), ("rescue_under_fire", "squad"), ("triage", "medic")],
)
def test_a_built_in_bot_can_do_each_task_and_waiting_cannot(task, autopilot):
    env = parallel_env(task=task, autopilot=autopilot)
    assert any(play_out(env, seed) == (True, False, True) for seed in range(5))
    assert not play_out(parallel_env(task=task), 0)[2]


def test_a_rescue_fails_when_the_patient_dies_and_is_truncated_when_time_runs_out():
    env = parallel_env(task="rescue")
    assert play_out(env, 0) == (True, False, False)
    assert env.episode.events[-1]["event"] == "died"
    assert play_out(parallel_env(task="rescue", max_ticks=10), 0) == (False, True, False)


def test_a_bot_teammate_can_do_the_rescue():
    assert play_out(parallel_env(task="rescue", bots=["medic"]), 0) == (True, False, True)


def test_each_seed_lays_the_yard_out_differently():
    env = parallel_env(task="rescue")
    assert len({env.reset(seed=seed)[0]["agent_0"]["squad"].tobytes() for seed in range(9)}) == 9


def test_an_episode_s_seed_starts_it_again():
    env = parallel_env(task="rescue")
    env.reset()
    events = env.episode.events
    env.reset(seed=env.episode.seed)
    assert env.episode.events == events


def test_bots_can_take_the_other_side_and_only_the_winners_succeed():
    teams = {"agent_0": "blue", "agent_1": "blue", "agent_2": "red", "bot_0": "red"}
    env = parallel_env(
        world="arena", agents=3, bots=["squad strong"], teams=teams, ticks_per_step=100
    )
    env.reset(seed=0)
    players = env.episode.state("players")
    assert {name: player["team"] for name, player in players.items()} == teams
    assert all((player["x"] > 0) == (player["team"] == "blue") for player in players.values())
    while env.agents:
        _, rewards, _, _, infos = env.step(dict.fromkeys(env.agents, 0))
    assert [info["is_success"] for info in infos.values()] == [False, False, True]
    assert rewards["agent_2"] == 10


def test_any_episode_can_be_saved_afterwards(tmp_path, run_program):
    env = gymnasium.make("secondwind_sim:Secondwind/Raid-v0", link="wifi")
    env.reset()
    for _ in range(100):
        env.step(env.action_space.sample())
    episode = env.unwrapped.episode
    assert named(episode.events, "damaged")

    episode.save_recording(tmp_path / "raid")
    run_program("secondwind", "replay", tmp_path / "raid", "--events", tmp_path / "events")
    assert read_events(tmp_path / "events") == episode.events

    episode.save_report(tmp_path / "raid.html")
    page = (tmp_path / "raid.html").read_text()
    assert f"outpost, seed {episode.seed}" in page
    assert '"event":"damaged"' in page


def test_an_episode_that_has_been_replaced_is_not_mistaken_for_the_next(tmp_path):
    env = secondwind_sim.Env(task="rescue")
    env.reset(seed=1)
    kept = env.episode
    env.reset(seed=2)
    assert kept.seed == 1
    with pytest.raises(secondwind_sim.SimError, match="seed 1 is gone"):
        kept.save_report(tmp_path / "wrong.html")


def test_a_step_needs_a_running_episode():
    env = secondwind_sim.Env(task="rescue", max_ticks=1)
    with pytest.raises(ResetNeeded):
        env.step(0)
    with pytest.raises(secondwind_sim.SimError, match="call reset"):
        env.episode.state()
    env.reset()
    env.step(0)
    with pytest.raises(ResetNeeded):
        env.step(0)
    env.close()
    with pytest.raises(secondwind_sim.SimError, match="closed"):
        env.reset()


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"agent": 2}, TypeError, "no option `agent`"),
        ({"agents": 0}, ValueError, "agents must be from 1"),
        ({"agents": 4, "bots": 1}, ValueError, "`outpost` has 4 places"),
        ({"bots": "medic"}, TypeError, "bots must be a list"),
        ({"bots": ["doctor"]}, ValueError, "bots: `doctor` is not one of"),
        ({"task": "heist"}, ValueError, "no task `heist`"),
        ({"task": "rescue", "world": "flat"}, ValueError, "a world of its own"),
        ({"world": "moon"}, secondwind_sim.WorldError, "no such world"),
        ({"world": "arena", "teams": {"agent_0": "green"}}, ValueError, "no `green`"),
        ({"world": "arena", "teams": {"ana": "red"}}, ValueError, "no `ana`"),
        ({"world": "island"}, secondwind_sim.SimError, "does not start"),
        ({"ticks_per_step": 0}, ValueError, "ticks_per_step must be from 1"),
        ({"commands": ["damage ana 5"]}, secondwind_sim.CommandError, "ana"),
        ({"commands": ["kick agent_0"]}, secondwind_sim.Disconnected, "agent_0"),
        ({"render_mode": "human"}, TypeError, "save_report"),
        ({"task": "rescue", "commands": ["revive patient_0"]}, secondwind_sim.SimError, "is over"),
        ({"task": "rescue", "commands": ["kill patient_0"]}, secondwind_sim.SimError, "is over"),
    ],
)
def test_bad_options_are_refused_with_the_cause(options, error, cause):
    with pytest.raises(error, match=cause):
        parallel_env(**options).reset()


def test_the_options_of_a_reset_last_for_one_episode():
    env = gymnasium.make("secondwind_sim:Secondwind/Rescue-v0").unwrapped
    env.reset(seed=0, options={"bots": ["medic"]})
    assert "bot_0" in env.episode.state("players")
    env.reset(seed=0)
    assert "bot_0" not in env.episode.state("players")
    with pytest.raises(ValueError, match="reset has no option `bot`"):
        env.reset(options={"bot": 1})


def test_the_state_holds_what_each_agent_sees():
    env = parallel_env(task="rescue", agents=2)
    env.reset(seed=0)
    observations, *_ = env.step({"agent_0": 7, "agent_1": 9})
    assert env.state() in env.state_space
    for agent, row in zip(env.agents, env.state().reshape(2, -1), strict=True):
        assert (row[: len(secondwind_sim.BODY)] == observations[agent]["body"]).all()


def test_the_seed_draws_the_partner():
    env = parallel_env(task="rescue", partners=["idle", "medic"])
    assert {play_out(env, seed)[2] for seed in range(8)} == {False, True}
