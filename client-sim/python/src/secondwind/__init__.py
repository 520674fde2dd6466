"""Bots for the Secondwind game server. Start with `join`."""

from . import events, hud, movement, requests
from .bot import Bot, join
from .errors import (
    ActionError,
    CommandError,
    Disconnected,
    Frozen,
    Interrupted,
    NoPath,
    Refused,
    ScriptFailed,
    ServerError,
    WrongFingerprint,
)
from .lockstep import Lockstep
from .space import Cell, Vec
from .view import View

__all__ = [
    "ActionError",
    "Bot",
    "Cell",
    "CommandError",
    "Disconnected",
    "Frozen",
    "Interrupted",
    "Lockstep",
    "NoPath",
    "Refused",
    "ScriptFailed",
    "ServerError",
    "Vec",
    "View",
    "WrongFingerprint",
    "events",
    "hud",
    "join",
    "movement",
    "requests",
]
