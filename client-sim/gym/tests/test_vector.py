import os
import sys
import threading

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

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
