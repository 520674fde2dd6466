"""Scores a plan for the decoy task, written by hand on the observations, beside the baselines.

The plan: draw the brute to the corner that is farthest from the patient, run round it, and
revive before it is back. If the brute goes after the partner instead, revive at once.
"""

import argparse
from collections.abc import Callable

import gymnasium
import numpy as np

from secondwind_sim import ACTIONS, BODY, ENTITY, SQUAD

Observation = dict[str, np.ndarray]
Policy = Callable[[Observation], int]

FIRST_SEED = 1_000_000_000
# What 1 stands for in an observation: in the player's own place, and in any offset.
YARD, FAR = 16, 32
CORNERS = 14 * np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
COMPASS = ["east", "south_east", "south", "south_west", "west", "north_west", "north", "north_east"]
HEADINGS = np.array([[np.cos(turn), np.sin(turn)] for turn in np.arange(8) * np.pi / 4])
# The brute is too near to run past from under this many blocks.
TOO_NEAR = 4
# It may be behind a crate, so it counts as chasing for this long after it was seen to.
WARY_STEPS = 10


def rows(columns: tuple[str, ...], array: np.ndarray) -> list[dict[str, float]]:
    return [dict(zip(columns, row, strict=True)) for row in array if row.any()]


def apart(one: np.ndarray, other: np.ndarray) -> float:
    return float(np.linalg.norm(one - other))


class Plan:
    """One episode's memory: where the patient lies, where the brute was, and what to do next."""

    def __init__(self) -> None:
        self.patient: np.ndarray | None = None
        self.brute = np.zeros(2)
        self.steps_since_chased = WARY_STEPS
        self.is_chased = False
        self.is_returning = False

    def __call__(self, seen: Observation) -> int:
        [body] = rows(BODY, seen["body"][None])
        me = YARD * np.array([body["x"], body["z"]])
        squad = rows(SQUAD, seen["squad"])
        places = [me + FAR * it["distance"] * np.array([it["east"], it["south"]]) for it in squad]
        if self.patient is None:
            self.patient = self.brute = places[1]
        self.watch_brute(me, seen)

        row = min(range(1, len(places)), key=lambda row: apart(places[row], self.patient))
        revive = ACTIONS.index(f"revive_{row}")
        gap = apart(me, self.brute) if self.is_chased else np.inf
        if body["working"] and gap > 2.5:
            return ACTIONS.index("wait")
        if seen["action_mask"][revive] and gap > 6:
            self.is_returning = False
            return revive

        corner = max(CORNERS, key=lambda corner: apart(corner, self.patient))
        if apart(me, corner) < 3 and gap < TOO_NEAR + 1:
            self.is_returning = True
        elif apart(me, self.patient) < 3:
            self.is_returning = False
        goal = corner if self.is_chased and not self.is_returning else self.patient
        return self.run(body, me, goal)

    def watch_brute(self, me: np.ndarray, seen: Observation) -> None:
        self.steps_since_chased += 1
        for entity in rows(ENTITY, seen["entities"]):
            if entity["npc"]:
                self.brute = me + FAR * np.array([entity["dx"], entity["dz"]])
                heading = np.array([entity["vx"], entity["vz"]])
                towards_me = (me - self.brute) / max(apart(me, self.brute), 0.1)
                if heading @ towards_me > 0.3:
                    self.steps_since_chased = 0
        self.is_chased = self.steps_since_chased < WARY_STEPS

    def run(self, body: dict[str, float], me: np.ndarray, goal: np.ndarray) -> int:
        """Run the way that nears the goal, is clear, and keeps out of the brute's reach."""
        if apart(me, goal) < 1:
            return ACTIONS.index("wait")

        def cost(way: int) -> float:
            ahead = me + 1.5 * HEADINGS[way]
            danger = max(0, TOO_NEAR - apart(ahead, self.brute)) if self.is_chased else 0
            is_blocked = body[f"clear_{COMPASS[way]}"] < 0.4
            return apart(ahead, goal) + 2 * danger + 100 * is_blocked

        return ACTIONS.index(f"run_{COMPASS[min(range(8), key=cost)]}")


def score(env: gymnasium.Env, new_policy: Callable[[], Policy], episodes: int) -> int:
    successes = 0
    for seed in range(FIRST_SEED, FIRST_SEED + episodes):
        policy = new_policy()
        observation, info = env.reset(seed=seed)
        while "is_success" not in info:
            observation, _, _, _, info = env.step(policy(observation))
        successes += info["is_success"]
    return successes


def wait() -> Policy:
    return lambda seen: ACTIONS.index("wait")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=200, help="to score each policy on")
    episodes = parser.parse_args().episodes
    for name in ("Decoy-v0", "DecoyWithStrangers-v0"):
        task = f"secondwind_sim:Secondwind/{name}"
        scores = {
            "wait": score(gymnasium.make(task), wait, episodes),
            "medic": score(gymnasium.make(task, autopilot="medic"), wait, episodes),
            "squad": score(gymnasium.make(task, autopilot="squad"), wait, episodes),
            "plan": score(gymnasium.make(task), Plan, episodes),
        }
        print(f"{name}, of {episodes}:", ", ".join(f"{who} {won}" for who, won in scores.items()))


if __name__ == "__main__":
    main()
