"""The Secondwind test bed in process, and environments for training agents on it.

`Sim` plays a game one call at a time. `parallel_env` and `vector_env` make environments, and
importing this module registers the tasks with Gymnasium, as `Secondwind/Rescue-v0` and so on.
`connect` puts an agent on a running server.
"""

from . import registration
from .errors import (
    ActionError,
    CommandError,
    Disconnected,
    ExpectationError,
    NoSuchPath,
    SimError,
    WorldError,
)
from .games import Episode
from .live import LiveEnv, connect
from .options import Options
from .parallel import ParallelEnv, parallel_env
from .sim import Event, Sim
from .single import Env
from .spaces import ACTIONS, BLOCKS, BODY, ENTITY, SQUAD, Observation
from .vector import VectorEnv, vector_env

__all__ = [
    "ACTIONS",
    "BLOCKS",
    "BODY",
    "ENTITY",
    "SQUAD",
    "ActionError",
    "CommandError",
    "Disconnected",
    "Env",
    "Episode",
    "Event",
    "ExpectationError",
    "LiveEnv",
    "NoSuchPath",
    "Observation",
    "Options",
    "ParallelEnv",
    "Sim",
    "SimError",
    "VectorEnv",
    "WorldError",
    "connect",
    "parallel_env",
    "vector_env",
]

registration.register_tasks()
