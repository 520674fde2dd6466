"""What the server says of players, NPCs and the round."""

from .wire.hud import *  # noqa: F403
from .wire.space import Circle as Circle
from .wire.space import ClosingRing as ClosingRing
