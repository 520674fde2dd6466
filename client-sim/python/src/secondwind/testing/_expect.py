"""Matches a test's expectations to the server's events, each of which meets at most one."""

from typing import Any

_EVENTS_SHOWN = 10
_TOLERANCE = 0.001
# These fields may name an NPC, as in `bear#12`.
_LABELS = {"by", "npc", "target"}


class Expectations:
    def __init__(self, events: list[dict[str, Any]]) -> None:
        self._events = events
        self._taken: set[int] = set()
        # Where the events of the game that is being played begin.
        self.first = 0

    def take(self, wanted: dict[str, Any], start: int) -> dict[str, Any] | None:
        """The earliest untaken event from `start` on that has all these fields."""
        for place in range(start, len(self._events)):
            if place not in self._taken and _has_fields(self._events[place], wanted):
                self._taken.add(place)
                return self._events[place]
        return None

    def explain(self, wanted: dict[str, Any], within: int) -> str:
        """Why nothing matched: the events of that name, or else the latest of any."""
        events = list(enumerate(self._events))[self.first :]
        alike = [(place, it) for place, it in events if it["event"] == wanted["event"]]
        lines = [f"expected `{_words(wanted)}` within {within} ticks"]
        if alike:
            lines.append(f"the latest `{wanted['event']}` events:")
        else:
            lines.append(f"there was no `{wanted['event']}`; the latest of {len(events)}:")
        for place, event in (alike or events)[-_EVENTS_SHOWN:]:
            lines.append(f"  {_words(event)}{' (taken already)' if place in self._taken else ''}")
        return "\n".join(lines)


def _has_fields(event: dict[str, Any], wanted: dict[str, Any]) -> bool:
    return all(key in event and _matches(key, event[key], value) for key, value in wanted.items())


def _matches(key: str, seen: object, wanted: object) -> bool:
    """Compares as a scenario's `expect` does."""
    if seen == wanted:
        return True
    if isinstance(seen, list):
        return any(_matches(key, each, wanted) for each in seen or [None])
    if isinstance(seen, float) and isinstance(wanted, int | float):
        return abs(seen - wanted) <= _TOLERANCE
    return key in _LABELS and isinstance(seen, str) and seen.partition("#")[0] == wanted


def _words(event: dict[str, Any]) -> str:
    fields = (f"{key}={value!r}" for key, value in event.items() if key != "event")
    return " ".join([event["event"], *fields])
