"""Trains Stable-Baselines3's PPO on a rescue, and compares it with the baselines.

With `--connect`, the trained rescuer then joins a running server and revives whoever is downed.
It needs `pip install stable-baselines3`.
"""

import argparse
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import gymnasium
import torch
from gymnasium.wrappers import FilterObservation, FlattenObservation
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

import secondwind_sim

# The arrays that each task needs. `body` and `squad` say which ways are clear, and where to go.
ARRAYS = {
    "Rescue-v0": ["body", "squad"],
    "RescueUnderFire-v0": ["body", "squad", "action_mask"],
}
GAMES = 32
# Training plays the seeds from `--seed` to `--seed + GAMES`, and then ones drawn from 2**53.
FIRST_UNSEEN_SEED = 1_000_000_000


def flatten(env: gymnasium.Env, arrays: list[str]) -> FlattenObservation:
    return FlattenObservation(FilterObservation(env, arrays))


def evaluate(name: str, env: gymnasium.Env, policy: Callable[[Any], Any], episodes: int) -> None:
    env.action_space.seed(0)
    successes = 0
    for seed in range(FIRST_UNSEEN_SEED, FIRST_UNSEEN_SEED + episodes):
        observation, info = env.reset(seed=seed)
        while "is_success" not in info:
            observation, _, _, _, info = env.step(policy(observation))
        successes += info["is_success"]
    print(f"{name}: {successes} of {episodes} ({successes / episodes:.1%})")


def rescue_live(model: PPO, live: gymnasium.Env, arrays: list[str]) -> None:
    """Stand by until a teammate is downed, which is all that the policy has ever seen."""
    flat = flatten(live, arrays)
    is_downed = secondwind_sim.SQUAD.index("downed")
    while True:
        seen, info = live.reset()
        while "is_success" not in info:
            action = secondwind_sim.ACTIONS.index("wait")
            if seen["squad"][1, is_downed]:
                action, _ = model.predict(flat.observation(flat.env.observation(seen)))
            seen, revives, _, _, info = live.step(action)
            if revives:
                print("revived a teammate", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", choices=ARRAYS, default="Rescue-v0")
    parser.add_argument("--steps", type=int, default=120_000, help="to train for")
    parser.add_argument("--seed", type=int, default=0, help="for training")
    parser.add_argument("--episodes", type=int, default=500, help="to test each policy on")
    parser.add_argument("--report", metavar="FILE", help="write the last test as an HTML page")
    parser.add_argument("--connect", metavar="ADDRESS", help="then play there, until Ctrl-C")
    args = parser.parse_args()
    if min(args.steps, args.episodes) < 1:
        parser.error("--steps and --episodes must each be at least 1")

    task, arrays = f"secondwind_sim:Secondwind/{args.task}", ARRAYS[args.task]
    # A wrong address should not wait for the training to be found out.
    live = None
    if args.connect:
        live = secondwind_sim.connect(args.connect, "rescuer", rewards={"revived by=me": 1})

    # The network is too small for a second thread to help.
    torch.set_num_threads(1)
    model = PPO(
        "MlpPolicy",
        make_vec_env(lambda: flatten(gymnasium.make(task), arrays), n_envs=GAMES, seed=args.seed),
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

    env = flatten(gymnasium.make(task), arrays)
    evaluate("PPO", env, lambda seen: model.predict(seen)[0], args.episodes)
    if args.report:
        env.unwrapped.episode.save_report(args.report)

    plain = gymnasium.make(task)
    sample = plain.action_space.sample
    evaluate("random", plain, lambda seen: sample(), args.episodes)
    evaluate("random, on offer", plain, lambda seen: sample(seen["action_mask"]), args.episodes)
    evaluate("medic", gymnasium.make(task, autopilot="medic"), lambda seen: 0, args.episodes)

    if live:
        print(f"playing on {args.connect}", flush=True)
        with live, suppress(KeyboardInterrupt):
            rescue_live(model, live, arrays)


if __name__ == "__main__":
    main()
