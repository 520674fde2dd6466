"""What the server says of players, NPCs and the round."""

from .wire.hud import *  # noqa: F403
