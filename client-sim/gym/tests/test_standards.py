"""The checks that Gymnasium and PettingZoo make of anything written for them."""

import pickle

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

from secondwind_sim import parallel_env


@pytest.mark.parametrize("task", ["Rescue", "RescueUnderFire", "Triage", "Decoy", "Raid"])
def test_gymnasium_accepts_each_task(task):
    check_env(gymnasium.make(f"secondwind_sim:Secondwind/{task}-v0").unwrapped)


@pytest.mark.parametrize(
    "options",
    [
        {"world": "outpost", "agents": 4, "bots": 0},
        {"world": "arena", "agents": 2, "bots": 2, "link": "wifi"},
        {"task": "triage", "agents": 2},
    ],
)
def test_pettingzoo_accepts_the_parallel_environment(options):
    parallel_api_test(parallel_env(max_ticks=150, **options), num_cycles=200)
    parallel_seed_test(lambda: parallel_env(max_ticks=150, **options))


def test_an_environment_keeps_its_options_through_pickle():
    env = pickle.loads(pickle.dumps(parallel_env(world="arena", agents=3)))
    assert len(env.reset(seed=0)[0]) == 3
    assert env.episode.state("world") == "arena"
