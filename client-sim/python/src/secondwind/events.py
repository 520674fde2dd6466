"""What happens in a game."""

from .wire.events import *  # noqa: F403
