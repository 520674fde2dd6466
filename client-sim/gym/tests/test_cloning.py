import copy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from secondwind_sim import Sim, parallel_env


def test_a_clone_goes_on_as_its_original_would_and_changes_nothing_of_it():
    sim = Sim("outpost", link="wifi")
    for name in ("ana", "bo"):
        sim.join(name)
        sim.act(name, "behave squad")
    sim.step(300)
    twin, other = sim.clone(), copy.deepcopy(sim)

    other.command("kill ana")
    assert other.state("players.ana.state") == "dead"
    assert twin.step(400) == sim.step(400) != []
    assert twin.state() == sim.state()
    assert sim.state("players.ana.deaths") == 0


def assert_same(first, second):
    assert data_equivalence(first, second, exact=True)


@pytest.mark.parametrize(
    ("make", "action"),
    [
        (lambda: gymnasium.make("Secondwind/Raid-v0"), 1),
        (lambda: gymnasium.make_vec("Secondwind/Raid-v0", 2), np.array([1, 2])),
        (lambda: parallel_env(agents=1), None),
    ],
)
def test_a_copied_environment_keeps_its_episode(make, action):
    env = make()
    env.reset(seed=3)
    if action is None:
        action = dict.fromkeys(env.agents, 1)
    for _ in range(20):
        env.step(action)
    twin = copy.deepcopy(env)

    ahead = [copy.deepcopy(twin.step(action)) for _ in range(20)]
    assert_same(ahead, [copy.deepcopy(env.step(action)) for _ in range(20)])
    twin.close()
    env.step(action)
