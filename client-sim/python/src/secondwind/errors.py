"""How an action or a connection ends, when it does not end well."""

from .words import Farewell, Interruption, Refusal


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
