"""Checks arguments, and puts them in the form that the compiled module takes."""

import json
from collections.abc import Mapping
from numbers import Integral, Real

SEEDS = 2**53
"""A world's `seed` key holds the numbers below this."""

MOST_TICKS = 2**32 - 1


def whole(name: str, value: object, least: int, most: int) -> int:
    """Return `value`, which must be an integer from `least` to `most`."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if not least <= int(value) <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {value}")
    return int(value)


def checked_seed(seed: object) -> int:
    """Return `seed`, which must be one that a world can have."""
    return whole("seed", seed, 0, SEEDS - 1)


def entries(name: str, mapping: object) -> list[tuple[str, object]]:
    """Return the items of `mapping`, which must be None or have strings for keys."""
    if mapping is None:
        return []
    if not isinstance(mapping, Mapping) or not all(isinstance(key, str) for key in mapping):
        raise TypeError(f"{name} must be a dict with strings for keys, not {mapping!r}")
    return list(mapping.items())


def setting_lines(settings: Mapping[str, object] | None) -> list[str]:
    """Write each setting as `KEY=VALUE`, as `--set` takes it."""
    return [f"{key}={_toml(key, value)}" for key, value in entries("settings", settings)]


def _toml(key: str, value: object) -> str:
    match value:
        case None:
            return '"none"'
        case bool() | str():
            return json.dumps(value, ensure_ascii=False)
        case Real():
            return str(value)
        case list() | tuple():
            return "[" + ", ".join(_toml(key, item) for item in value) + "]"
        case Mapping():
            pairs = (f"{_toml(key, name)} = {_toml(key, item)}" for name, item in value.items())
            return "{" + ", ".join(pairs) + "}"
    raise TypeError(f"the setting {key} cannot hold {value!r}")
