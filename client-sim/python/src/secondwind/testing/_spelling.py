"""Refuses an expectation that no event could ever meet."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from typing import Any, Literal, get_args, get_origin, get_type_hints

from ..wire.events import Event
from ..wire.space import Cell, Vec


def name_of(kind: type[Event]) -> str:
    """What the server's JSON calls an event."""
    return re.sub(r"(?<=.)(?=[A-Z])", "_", kind.__name__).lower()


def check_spelling(event: str, fields: dict[str, Any]) -> None:
    """Raises `ValueError` for an unknown event, field or word."""
    __tracebackhide__ = True
    _check(event, _events(), "an event")
    for field, value in fields.items():
        _check(field, _events()[event], f"a field of `{event}`")
        if get_origin(kind := _events()[event][field]) is Literal:
            _check(value, get_args(kind), f"a word for `{field}`")


def _check(word: object, known: Iterable[str], what: str) -> None:
    __tracebackhide__ = True
    if word not in (known := list(known)):
        near = get_close_matches(str(word), known, 1)
        hint = f"did you mean `{near[0]}`?" if near else f"there are {', '.join(known)}"
        raise ValueError(f"`{word}` is not {what}; {hint}")


@cache
def _events() -> dict[str, dict[str, object]]:
    """The type of each field of each event, as the server's JSON has them."""
    events = {}
    for kind in Event.__subclasses__():
        fields: dict[str, object] = {"match": str}
        for name, hint in get_type_hints(kind).items():
            fields |= dict.fromkeys("xyz", float) if hint in (Vec, Cell) else {name: hint}
        events[name_of(kind)] = fields
    return events
