"""Trains Stable-Baselines3's PPO on the rescue task, and compares it with two baselines.

It needs `pip install stable-baselines3`.
"""

import argparse
import time
from collections.abc import Callable
from typing import Any

import gymnasium
import torch
from gymnasium.wrappers import FilterObservation, FlattenObservation
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

TASK = "secondwind_sim:Secondwind/Rescue-v0"
GAMES = 32
# Training plays the seeds from `--seed` to `--seed + GAMES`, and then ones drawn from 2**53.
FIRST_UNSEEN_SEED = 1_000_000_000


def make_env() -> gymnasium.Env:
    """Keep the two small arrays, which say where the patient is and which ways are clear."""
    return FlattenObservation(FilterObservation(gymnasium.make(TASK), ["body", "squad"]))


def evaluate(name: str, env: gymnasium.Env, policy: Callable[[Any], Any], episodes: int) -> None:
    env.action_space.seed(0)
    successes = 0
    for seed in range(FIRST_UNSEEN_SEED, FIRST_UNSEEN_SEED + episodes):
        observation, info = env.reset(seed=seed)
        while "is_success" not in info:
            observation, _, _, _, info = env.step(policy(observation))
        successes += info["is_success"]
    print(f"{name}: {successes} of {episodes} ({successes / episodes:.1%})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=120_000, help="to train for")
    parser.add_argument("--seed", type=int, default=0, help="for training")
    parser.add_argument("--episodes", type=int, default=500, help="to test each policy on")
    parser.add_argument("--report", metavar="FILE", help="write the last test as an HTML page")
    args = parser.parse_args()
    if min(args.steps, args.episodes) < 1:
        parser.error("--steps and --episodes must each be at least 1")

    # The network is too small for a second thread to help.
    torch.set_num_threads(1)
    model = PPO(
        "MlpPolicy",
        make_vec_env(make_env, n_envs=GAMES, seed=args.seed),
        n_steps=64,
        batch_size=256,
        n_epochs=6,
        learning_rate=1e-3,
        gamma=0.97,
        ent_coef=0.01,
        seed=args.seed,
        device="cpu",
    )
    wall, cpu = time.perf_counter(), time.process_time()
    model.learn(args.steps)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"trained for {model.num_timesteps:,} steps in {wall:.0f} s ({cpu:.0f} s of CPU)")

    env = make_env()
    evaluate("PPO", env, lambda seen: model.predict(seen)[0], args.episodes)
    if args.report:
        env.unwrapped.episode.save_report(args.report)

    plain = gymnasium.make(TASK)
    sample = plain.action_space.sample
    evaluate("random", plain, lambda seen: sample(), args.episodes)
    evaluate("random, on offer", plain, lambda seen: sample(seen["action_mask"]), args.episodes)
    evaluate("medic", gymnasium.make(TASK, autopilot="medic"), lambda seen: 0, args.episodes)


if __name__ == "__main__":
    main()
