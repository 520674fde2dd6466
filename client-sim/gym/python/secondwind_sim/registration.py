"""The tasks that `gymnasium.make` and `gymnasium.make_vec` know by name."""

from typing import Any

import gymnasium

from .options import Options
from .vector import VectorEnv

TASKS: dict[str, Options] = {
    "Secondwind/Rescue-v0": {"task": "rescue"},
    "Secondwind/RescueUnderFire-v0": {"task": "rescue_under_fire"},
    "Secondwind/Triage-v0": {"task": "triage"},
    "Secondwind/Decoy-v0": {"task": "decoy", "partners": ["idle", "medic", "fighter"]},
    # For scoring alone: none of these partners is met in the task above.
    "Secondwind/DecoyWithStrangers-v0": {"task": "decoy", "partners": ["wander", "squad", "chaos"]},
    "Secondwind/Raid-v0": {"world": "outpost", "bots": 3, "ticks_per_step": 4},
}


def make_vector(num_envs: int, **options: Any) -> VectorEnv:
    """Make a vector environment from the keywords that `gymnasium.make_vec` passes."""
    return VectorEnv(num_envs, **options)


def register_tasks() -> None:
    """Register every task with Gymnasium."""
    for name, options in TASKS.items():
        gymnasium.register(
            name,
            entry_point="secondwind_sim:Env",
            vector_entry_point=f"{__name__}:make_vector",
            kwargs=dict(options),
        )
