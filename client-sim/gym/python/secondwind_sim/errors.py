"""What the test bed raises. An argument that could never be right is a ValueError or TypeError."""


class SimError(Exception):
    """The test bed could not do what it was asked."""


class WorldError(SimError, ValueError):
    """A world, or a setting laid over it, cannot be loaded."""


class CommandError(SimError):
    """The server refused an admin command."""


class ActionError(SimError):
    """A player's action was refused, was interrupted or did not end in time."""


class Disconnected(SimError):
    """The player's connection has ended, or the server never let them in."""


class NoSuchPath(SimError, LookupError):
    """The state has nothing at that path."""


class ExpectationError(SimError, AssertionError):
    """An expected event did not come in time."""
