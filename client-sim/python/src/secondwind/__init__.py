"""Bots for the Secondwind game server. Start with `join`."""

from . import events, hud, movement, requests
from .bot import Bot, join
from .errors import ActionError, Disconnected, Interrupted, NoPath, Refused, WrongFingerprint
from .space import Cell, Vec
from .view import View

__all__ = [
    "ActionError",
    "Bot",
    "Cell",
    "Disconnected",
    "Interrupted",
    "NoPath",
    "Refused",
    "Vec",
    "View",
    "WrongFingerprint",
    "events",
    "hud",
    "join",
    "movement",
    "requests",
]
