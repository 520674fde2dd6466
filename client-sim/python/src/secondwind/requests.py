"""What a player can ask for, with `Bot.request`."""

from .wire.requests import *  # noqa: F403
