"""How an action, a connection or a test's server ends, when it does not end well."""

from .wire.words import Farewell, Interruption, Refusal


class ActionError(Exception):
    """An action did not succeed. The bot plays on."""


class Refused(ActionError):
    """The action never began."""

    def __init__(self, reason: Refusal) -> None:
        super().__init__(f"refused: {reason}")
        self.reason: Refusal = reason


class Interrupted(ActionError):
    """The action stopped short."""

    def __init__(self, reason: Interruption) -> None:
        super().__init__(f"interrupted: {reason}")
        self.reason: Interruption = reason


class NoPath(ActionError):
    """No way was found. The bot has walked as near as it could."""


class Disconnected(ConnectionError):
    """The connection is over, or was never made."""

    def __init__(self, why: Farewell, text: str) -> None:
        super().__init__(f"{text!r} ({why})")
        self.why: Farewell = why
        self.text = text


class WrongFingerprint(ConnectionError):
    """The server is not the expected one. Nothing was sent to it."""


class Frozen(ConnectionError):
    """The server took the login, but its game is frozen and no tick came to let the player in."""


class CommandError(Exception):
    """The server refused an admin command."""


class ScriptFailed(Exception):
    """A call to one of the world's scripts failed, and the server has undone it."""

    def __init__(self, script: str, text: str) -> None:
        super().__init__(f"a call to {script} failed: {text}")
        self.script = script
        self.text = text


class ServerError(Exception):
    """A server for a test could not be started or stopped."""
