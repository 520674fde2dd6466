"""Bots for the Secondwind game server. Start with `join`."""

from . import events, hud, movement, requests
from .client.bot import Bot, join
from .client.lockstep import Lockstep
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
from .state.view import View
from .wire.space import Cell, Vec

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
