import os
import sys
import threading

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from secondwind_sim import ACTIONS, SimError, VectorEnv, parallel_env, vector_env


@pytest.mark.parametrize("threads", [1, 3])
def test_each_game_of_a_batch_is_the_game_that_its_seed_gives_alone(threads):
    options = {"task": "rescue_under_fire", "agents": 2}
    batch = vector_env(3, threads=threads, **options)
    alone = parallel_env(**options)
    batch.reset(seed=10)
    alone.reset(seed=12)
    for actions in np.random.default_rng(0).integers(len(ACTIONS), size=(30, 6)):
        observations, rewards, *_ = batch.step(actions)
        expected, paid, *_ = alone.step({"agent_0": actions[4], "agent_1": actions[5]})
        assert observations in batch.observation_space
        last_row = {name: array[5] for name, array in observations.items()}
        assert data_equivalence(last_row, expected["agent_1"], exact=True)
        assert list(rewards[4:]) == list(paid.values())
    assert batch.episode(2).events == alone.episode.events


def test_a_game_that_has_ended_starts_again_on_the_next_step():
    env = gymnasium.make_vec("secondwind_sim:Secondwind/Rescue-v0", num_envs=2, max_ticks=4)
    assert isinstance(env, VectorEnv)
    env.reset(seed=0)
    _, _, _, truncated, infos = env.step([0, 0])
    assert truncated.all()
    assert list(infos["is_success"]) == [False, False]
    assert env.episode(1).seed == 1

    observations, rewards, _, truncated, infos = env.step([7, 7])
    assert (truncated.any(), rewards.any(), infos) == (False, False, {})
    assert len({0, 1, env.episode(0).seed, env.episode(1).seed}) == 4
    fresh, _ = parallel_env(task="rescue").reset(seed=env.episode(1).seed)
    assert (observations["squad"][1] == fresh["agent_0"]["squad"]).all()


def test_other_python_threads_run_during_a_step():
    env = vector_env(2, world="outpost", ticks_per_step=200)
    env.reset(seed=0)
    go, ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: go.wait() and ran.set())
    other.start()
    interval = sys.getswitchinterval()
    # With this, the other thread gets a turn only when this one gives up the GIL.
    sys.setswitchinterval(1000)
    try:
        go.set()
        assert any(env.step([0, 0]) and ran.is_set() for _ in range(50))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_bad_input_is_refused_with_the_cause():
    env = vector_env(2, task="rescue")
    env.reset()
    with pytest.raises(ValueError, match=r"shape \(2,\), not \(3,\)"):
        env.step([0, 0, 0])
    with pytest.raises(ValueError, match="an action is an integer"):
        env.step([0, 99])
    with pytest.raises(ValueError, match="game must be from 0 to 1"):
        env.episode(2)
    with pytest.raises(ValueError, match="games must be from 1"):
        vector_env(0)


def test_each_game_may_be_given_its_own_seed():
    env = vector_env(2, task="rescue")
    env.reset(seed=[9, 4])
    assert [env.episode(game).seed for game in range(2)] == [9, 4]
    with pytest.raises(ValueError, match="each of 2 games"):
        env.reset(seed=[9])


def test_a_forked_process_is_told_that_it_lacks_the_threads(monkeypatch):
    env = vector_env(2, threads=2, task="rescue")
    child = os.getpid() + 1
    monkeypatch.setattr(os, "getpid", lambda: child)
    with pytest.raises(SimError, match="after a fork"):
        env.reset()


def seeds_of(env, games):
    return [env.unwrapped.episode(game).seed for game in range(games)]


def test_seeds_may_be_given_by_row_and_none_goes_on_with_a_game_s_own_series():
    env = gymnasium.make_vec("secondwind_sim:Secondwind/Rescue-v0", 2, agents=2)
    env.reset(seed=[5, 6, None, 8])
    assert seeds_of(env, 2) == [5, 8]
    env.reset(seed=[1, None])
    first, follower = seeds_of(env, 2)
    assert (first, follower != 8) == (1, True)
    env.reset(seed=[3, 8])
    env.reset(seed=[2, None])
    assert seeds_of(env, 2) == [2, follower]


def test_a_reset_mask_starts_only_the_chosen_games_again():
    env = vector_env(2, task="rescue", agents=2)
    env.reset(seed=0)
    before, *_ = env.step([7] * 4)
    after, _ = env.reset(seed=20, options={"reset_mask": np.array([False, False, True, True])})
    assert seeds_of(env, 2) == [0, 21]
    assert (after["body"][:2] == before["body"][:2]).all()
    with pytest.raises(ValueError, match="all 2 rows of a game"):
        env.reset(options={"reset_mask": np.array([True, False, True, True])})


@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_each_autoreset_mode_ends_an_episode_as_gymnasium_s_own_batch_does(mode):
    task, limit = "secondwind_sim:Secondwind/Rescue-v0", {"max_episode_steps": 2}
    ours = gymnasium.make_vec(task, 2, autoreset_mode=mode, **limit)
    theirs = SyncVectorEnv([lambda: gymnasium.make(task, **limit)] * 2, autoreset_mode=mode)
    endings = []
    for env in (ours, theirs):
        env.reset(seed=3)
        env.step([7, 8])
        observations, rewards, _, truncated, infos = env.step([7, 8])
        assert truncated.all()
        last = infos["final_obs"][1]["body"] if "final_obs" in infos else observations["body"][1]
        endings.append((last, rewards, "final_obs" in infos))
        assert env.metadata["autoreset_mode"] is mode
    assert data_equivalence(*endings, exact=True)
    assert (seeds_of(ours, 2) == [3, 4]) == (mode is not AutoresetMode.SAME_STEP)
    if mode is AutoresetMode.DISABLED:
        with pytest.raises(ResetNeeded, match="reset_mask"):
            ours.step([0, 0])
