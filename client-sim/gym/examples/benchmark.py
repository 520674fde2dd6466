"""Measures the environments with four agents who act at random in `outpost`.

Each rate is given by the wall clock and by this process's CPU time. On a machine that is doing
other work, only the second means much.
"""

import argparse
import resource
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

import secondwind_sim

AGENTS = 4


@contextmanager
def rate(what: str, ticks: int) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{what}: {ticks / wall:,.0f} ticks/s by the clock, {ticks / cpu:,.0f} per CPU second")


def random_actions(steps: int, rows: int) -> np.ndarray:
    return np.random.default_rng(0).integers(len(secondwind_sim.ACTIONS), size=(steps, rows))


def measure_one_game(ticks: int) -> None:
    env = secondwind_sim.parallel_env(world="outpost", agents=AGENTS)
    env.reset(seed=0)
    with rate("parallel_env", ticks):
        for actions in random_actions(ticks, AGENTS).tolist():
            if not env.agents:
                env.reset()
            env.step(dict(zip(env.agents, actions, strict=True)))


def measure_batch(ticks: int, games: int, threads: int | None) -> None:
    env = secondwind_sim.vector_env(games, threads=threads, world="outpost", agents=AGENTS)
    env.reset(seed=0)
    steps = max(ticks // games, 1)
    with rate(f"vector_env, {games} games, threads={threads}", steps * games):
        for actions in random_actions(steps, env.num_envs):
            env.step(actions)


def measure_episodes(name: str, env: secondwind_sim.ParallelEnv, episodes: int) -> None:
    """Time each reset of many short episodes, and see whether the peak memory grows."""
    resets, peaks = [], []
    actions = random_actions(10, len(env.possible_agents)).tolist()
    for seed in range(episodes):
        start = time.process_time()
        env.reset(seed=seed)
        resets.append(1000 * (time.process_time() - start))
        for chosen in actions:
            env.step(dict(zip(env.agents, chosen, strict=True)))
        if seed in (episodes // 10, episodes - 1):
            peaks.append(f"{peak_megabytes():.1f} MB after {seed + 1:,}")
    median, slow = statistics.median(resets), np.percentile(resets, 99)
    print(f"{name}: a reset takes {median:.2f} ms of CPU at the median, {slow:.2f} ms at p99")
    print(f"{name}: peak memory is {' and '.join(peaks)} episodes")


def measure_clones() -> None:
    """Clone a raid by four bots after each of its first 90 seconds."""
    sim = secondwind_sim.Sim("outpost")
    for number in range(AGENTS):
        sim.join(f"bot{number}")
        sim.act(f"bot{number}", "behave squad")
    clones = []
    for _ in range(90):
        sim.step(20)
        start = time.process_time()
        sim.clone()
        clones.append(1000 * (time.process_time() - start))
    median, slowest = statistics.median(clones), max(clones)
    print(f"a clone of a raid takes {median:.2f} ms of CPU at the median, {slowest:.2f} at most")


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ticks", type=int, default=100_000, help="for each rate")
    parser.add_argument("--games", type=int, default=16, help="in the batch")
    parser.add_argument("--episodes", type=int, default=10_000, help="for resets and memory")
    args = parser.parse_args()
    if min(args.ticks, args.games, args.episodes) < 1:
        parser.error("--ticks, --games and --episodes must each be at least 1")

    # Memory comes first, since the batch would set a peak that hides any growth.
    measure_episodes("rescue", secondwind_sim.parallel_env(task="rescue"), args.episodes)
    outpost = secondwind_sim.parallel_env(world="outpost", agents=AGENTS)
    measure_episodes("outpost", outpost, args.episodes)
    measure_clones()
    measure_one_game(args.ticks)
    measure_batch(args.ticks, args.games, threads=1)
    measure_batch(args.ticks, args.games, threads=None)


if __name__ == "__main__":
    main()
